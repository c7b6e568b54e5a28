//! The `IndexedDB` side of a save: one object store, with the bytes of each record under its key's three numbers.

use super::js::{call, comes_first, option};
use crate::store::StoreKey;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{IdbDatabase, IdbRequest, IdbTransaction, Window};

const VERSION: u32 = 1;
const RECORDS: &str = "records";

pub(super) struct Database(IdbDatabase);

impl Database {
    /// Opens or creates it.
    pub async fn open(window: &Window, name: &str) -> Result<Self, JsValue> {
        let request = window.indexed_db()?.ok_or("the browser has no IndexedDB")?.open_with_u32(name, VERSION)?;
        let opening = request.clone();
        let create = Closure::once_into_js(move || -> Result<(), JsValue> {
            opening.result()?.unchecked_into::<IdbDatabase>().create_object_store(RECORDS).map(drop)
        });
        request.set_onupgradeneeded(Some(create.unchecked_ref()));
        if !comes_first(&request, "success", "error").await? {
            return Err(request.error()?.into());
        }
        Ok(Self(request.result()?.unchecked_into()))
    }

    /// Every record, as of one commit.
    pub async fn read_all(&self) -> Result<Vec<(StoreKey, Vec<u8>)>, JsValue> {
        let transaction = self.0.transaction_with_str(RECORDS)?;
        let store = transaction.object_store(RECORDS)?;
        let (keys, values) = (store.get_all_keys()?, store.get_all()?);
        finish(&transaction).await?;
        let items = |request: IdbRequest| request.result().map(|list| list.unchecked_into::<Array>().to_vec());
        // Whatever is not bytes becomes an empty record, which counts as damaged.
        let bytes_of = |value: JsValue| value.dyn_ref::<Uint8Array>().map(Uint8Array::to_vec).unwrap_or_default();
        let records = items(keys)?.into_iter().zip(items(values)?);
        Ok(records.filter_map(|(key, value)| Some((key_of(&key)?, bytes_of(value)))).collect())
    }

    /// Writes all of `records` in one transaction, which ends only once they are on disk.
    pub async fn write(&self, records: &[(StoreKey, Vec<u8>)]) -> Result<(), JsValue> {
        let strict = option("durability", &"strict".into())?;
        let transaction: IdbTransaction =
            call(&self.0, "transaction", &[&RECORDS.into(), &"readwrite".into(), &strict])?.unchecked_into();
        // Left alone, it would commit the records before the one that failed.
        put_all(&transaction, records).inspect_err(|_| _ = transaction.abort())?;
        finish(&transaction).await
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.0.close();
    }
}

fn put_all(transaction: &IdbTransaction, records: &[(StoreKey, Vec<u8>)]) -> Result<(), JsValue> {
    let store = transaction.object_store(RECORDS)?;
    for (key, bytes) in records {
        let key: Array = key.to_numbers().into_iter().map(JsValue::from).collect();
        store.put_with_key(&Uint8Array::from(bytes.as_slice()), &key)?;
    }
    // Otherwise it waits for the page to see each answer, and a page that is closing never does.
    call(transaction, "commit", &[]).map(drop)
}

async fn finish(transaction: &IdbTransaction) -> Result<(), JsValue> {
    if comes_first(transaction, "complete", "abort").await? {
        return Ok(());
    }
    Err(transaction.error().map_or_else(|| "the transaction was aborted".into(), JsValue::from))
}

fn key_of(key: &JsValue) -> Option<StoreKey> {
    let numbers = key.dyn_ref::<Array>()?;
    let number = |index: u32| numbers.get(index).as_f64().map(|number| number as i32);
    StoreKey::from_numbers([number(0)?, number(1)?, number(2)?])
}
