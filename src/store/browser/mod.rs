//! Saves in a browser's `IndexedDB`. See [the manual](crate::manual::browser).

mod database;
mod js;
mod lock;

use super::{AsyncStore, SaveTrigger, StoreError, StoreKey, WorldStore};
use bevy::tasks::BoxedFuture;
use database::Database;
use lock::TabLock;
use std::io;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::Window;

struct BrowserSave {
    name: String,
    database: Database,
    /// None if another tab had it. It is not asked for again, since that tab may have saved what this one has not read.
    lock: Option<TabLock>,
}

impl WorldStore {
    /// Keeps the world in this site's `IndexedDB` under `name`, and also saves whenever the page is hidden.
    ///
    /// If another tab has the save open, this one reads it, and its saves give [`SaveFailed`](super::SaveFailed).
    pub async fn open_in_browser(name: &str) -> Result<Self, StoreError> {
        let explain = |error| explain(name, error);
        let window = web_sys::window().ok_or_else(|| explain("it must be opened by a page, not by a worker".into()))?;
        let full_name = format!("bevy_strata/{name}");
        // First, so that nobody writes after the records are read.
        let lock = TabLock::acquire(&window, &full_name).await.map_err(explain)?;
        let database = Database::open(&window, &full_name).await.map_err(explain)?;
        let records = database.read_all().await.map_err(explain)?;
        let mut store = Self::new_async(BrowserSave { name: name.to_owned(), database, lock }, &records)?;
        save_when_hidden(&window, store.save_trigger()).map_err(explain)?;
        Ok(store)
    }
}

impl AsyncStore for BrowserSave {
    fn commit<'a>(&'a self, records: &'a [(StoreKey, Vec<u8>)]) -> BoxedFuture<'a, io::Result<()>> {
        Box::pin(async move {
            let written = match self.lock {
                Some(_) => self.database.write(records).await,
                None => Err("it was opened in another tab first; close that tab and reload this one".into()),
            };
            written.map_err(|error| explain(&self.name, error))
        })
    }
}

/// A hidden page gets no more frames, and one that is closed gets no `AppExit`.
fn save_when_hidden(window: &Window, trigger: SaveTrigger) -> Result<(), JsValue> {
    let document = window.document().ok_or("the page has no document")?;
    let watched = document.clone();
    let listener = Closure::<dyn FnMut()>::new(move || {
        if watched.hidden() {
            trigger.save();
        }
    });
    document.add_event_listener_with_callback("visibilitychange", listener.into_js_value().unchecked_ref())
}

fn explain(name: &str, error: JsValue) -> io::Error {
    let (kind, cause) = match js::error_name(&error).as_deref() {
        Some("QuotaExceededError") => {
            (io::ErrorKind::QuotaExceeded, "the browser's storage quota for this site is full; free some space".into())
        }
        Some("VersionError") => (io::ErrorKind::Other, "it comes from a later release; update the game".into()),
        Some("SecurityError") => {
            (io::ErrorKind::PermissionDenied, "the browser forbids this site to store data; allow it to".into())
        }
        _ => (io::ErrorKind::Other, js::error_text(&error)),
    };
    io::Error::new(kind, format!("the save `{name}`: {cause}"))
}
