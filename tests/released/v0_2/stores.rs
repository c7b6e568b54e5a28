//! What a store keeps besides blocks, and stores of a game's own.

use crate::support::{Log, Purse, SPOT, app_with, default_world, flat, listen, load, put, save_now, small, state_at, store_of, take, until, wait_for};
use bevy::{prelude::*, tasks::BoxedFuture};
use bevy_strata::{
    coords::ColumnPos,
    prelude::*,
    store::{
        AsyncStore, ChunkStore, DataError, DataErrorKind, EntityRestored, MemoryStore, SaveFailed, SaveTrigger, StoreError, StoreKey,
        Unloading,
    },
    streaming::EntitiesFailed,
};
use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

fn game_in(store: impl ChunkStore) -> App {
    app_with(small(), (flat(), WorldStore::new(store).unwrap().with_autosave(None)))
}

fn records_of(store: &MemoryStore) -> Vec<(StoreKey, Vec<u8>)> {
    store.keys().unwrap().into_iter().map(|key| (key, store.read(key).unwrap().unwrap())).collect()
}

fn holding(records: &[(StoreKey, Vec<u8>)]) -> MemoryStore {
    let store = MemoryStore::default();
    store.commit(records).unwrap();
    store
}

pub fn keyed_values() {
    let memory = MemoryStore::default();
    let mut app = game_in(memory.clone());
    assert_eq!(store_of(&mut app).seed(), None);
    load(&mut app, SPOT.into());
    for (key, score) in [("score/bob", 3_u32), ("score/alice", 12), ("score/eve", 1)] {
        store_of(&mut app).set_data(key, &score).unwrap();
    }
    store_of(&mut app).set_data("motto", "dig deep").unwrap();
    store_of(&mut app).remove_data("score/eve");
    save_now(&mut app);
    let records = records_of(&memory);
    assert!(records.iter().any(|(key, _)| matches!(key, StoreKey::Data(_))));
    for (key, numbers) in [(StoreKey::Data(5), [2, 0, 5]), (StoreKey::Entities(ColumnPos::new(3, 4), 1), [-2, 3, 4])] {
        assert_eq!((key.to_numbers(), StoreKey::from_numbers(numbers)), (numbers, Some(key)));
    }

    let mut later = WorldStore::new(holding(&records)).unwrap();
    assert_eq!((later.seed(), later.terrain()), (Some(small().seed), Some("game:flat".to_owned())));
    assert_eq!(later.data_keys("score/"), ["score/alice", "score/bob"]);
    assert_eq!((later.data::<u32>("score/alice"), later.data::<u32>("score/eve")), (Ok(Some(12)), Ok(None)));
    let error: DataError = later.data::<u32>("motto").unwrap_err();
    assert_eq!(error.key, "motto");
    assert!(matches!(error.kind, DataErrorKind::WrongType { wanted, cause, .. } if !wanted.is_empty() && !cause.is_empty()));
    assert_eq!(later.set_data("", &0_u8).unwrap_err().kind, DataErrorKind::BadKey);
    let _ = [DataErrorKind::Damaged(String::new()), DataErrorKind::Unwritable(String::new()), DataErrorKind::TooLarge];
}

struct Faraway(MemoryStore);

impl AsyncStore for Faraway {
    fn commit<'a>(&'a self, records: &'a [(StoreKey, Vec<u8>)]) -> BoxedFuture<'a, io::Result<()>> {
        Box::pin(async move { ChunkStore::commit(&self.0, records) })
    }
}

pub fn async_store() {
    let memory = MemoryStore::default();
    for (before, after) in [("air", "bricks"), ("bricks", "planks")] {
        let store: Result<WorldStore, StoreError> = WorldStore::new_async(Faraway(memory.clone()), &records_of(&memory));
        let mut app = app_with(small(), (flat(), store.unwrap()));
        load(&mut app, SPOT.into());
        assert_eq!(state_at(&mut app, SPOT), before);
        put(&mut app, SPOT, after);
        save_now(&mut app);
    }
}

#[derive(Clone, Default)]
struct Removable {
    records: MemoryStore,
    is_gone: Arc<AtomicBool>,
}

impl ChunkStore for Removable {
    fn keys(&self) -> io::Result<Vec<StoreKey>> {
        self.records.keys()
    }
    fn read(&self, key: StoreKey) -> io::Result<Option<Vec<u8>>> {
        self.records.read(key)
    }
    fn commit(&self, records: &[(StoreKey, Vec<u8>)]) -> io::Result<()> {
        self.verify()?;
        self.records.commit(records)
    }
    fn verify(&self) -> io::Result<()> {
        if self.is_gone.load(SeqCst) { Err(io::Error::other("gone on purpose")) } else { Ok(()) }
    }
}

fn unsaved_column(error: &StoreError) -> Option<(ColumnPos, &StoreError)> {
    match error {
        StoreError::Column { pos, cause, .. } => Some((*pos, &**cause)),
        _ => None,
    }
}

pub fn trigger_and_verify() {
    let store = Removable::default();
    let mut app = game_in(store.clone());
    let failed = listen(&mut app, |m: &SaveFailed| unsaved_column(&m.error).is_some());
    let trigger: SaveTrigger = store_of(&mut app).save_trigger();
    load(&mut app, SPOT.into());
    put(&mut app, SPOT, "bricks");
    app.update();
    trigger.save();
    let mut later = game_in(holding(&records_of(&store.records)));
    load(&mut later, SPOT.into());
    assert_eq!(state_at(&mut later, SPOT), "bricks");

    save_now(&mut app);
    store.is_gone.store(true, SeqCst);
    store_of(&mut app).request_save();
    until(&mut app, |_| take(&failed).contains(&false));
    store.is_gone.store(false, SeqCst);
    save_now(&mut app);
}

pub fn entities() {
    let memory = MemoryStore::default();
    let mut app = game_in(memory.clone());
    let (removed, restored) = (Log::<bool>::default(), Log::<(Entity, Entity)>::default());
    let (removals, returns) = (removed.clone(), restored.clone());
    app.add_observer(move |e: On<Remove, Purse>, unloading: Query<Has<Unloading>>| {
        removals.lock().unwrap().push(unloading.get(e.entity).unwrap());
    });
    app.add_observer(move |e: On<EntityRestored>| returns.lock().unwrap().push((e.entity, e.world)));
    let keep = load(&mut app, SPOT.into());
    let dropped = app.world_mut().spawn((Purse { coins: 9 }, SavedWithChunk, Transform::from_translation(SPOT.center()))).id();
    app.update();
    app.world_mut().despawn(keep);
    until(&mut app, |app| app.world().get_entity(dropped).is_err());
    assert_eq!(take(&removed), [true]);

    app.world_mut().spawn(KeepLoaded(SPOT.into()));
    let (back, world) = wait_for(&mut app, |_| take(&restored).pop());
    assert_eq!(world, default_world(&mut app));
    assert_eq!(app.world().get::<Purse>(back), Some(&Purse { coins: 9 }));
    assert_eq!(app.world().get::<Transform>(back).unwrap().translation, SPOT.center());

    save_now(&mut app);
    let mut records = records_of(&memory);
    for (_, bytes) in records.iter_mut().filter(|(key, _)| matches!(key, StoreKey::Entities(..))) {
        *bytes.last_mut().unwrap() ^= 0xff;
    }
    let mut damaged = game_in(holding(&records));
    let failed = listen(&mut damaged, |m: &EntitiesFailed| (m.world, m.pos, m.error.clone()));
    load(&mut damaged, SPOT.into());
    let (world, pos, error): (Entity, ColumnPos, String) = wait_for(&mut damaged, |_| take(&failed).pop());
    assert!(world == default_world(&mut damaged) && pos == SPOT.column() && !error.is_empty());
}
