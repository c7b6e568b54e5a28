//! Saves keep every confirmed edit, through exits, crashes, failures and changes to the game.

mod changes;
mod copies;
mod crashes;
mod damage;
mod endings;
mod entities;
mod faults;
mod fields;
mod format;
mod locks;
mod menu;
mod moments;
mod paths;
#[cfg(unix)]
mod replaced;
mod serializing;
mod values;
pub mod writer;

use crate::support::{Game, flat, record, recorded, settings};
use bevy::{ecs::component::Mutable, prelude::*};
use bevy_strata::{
    prelude::*,
    store::{ChunkStore, CopyFailed, SaveFailed, StoreKey, WorldCopied, WorldSaved},
};
use std::{any::type_name, fs, io, path::PathBuf};
use tempfile::TempDir;

/// The height of the first block above the ground.
const GROUND: i32 = 16;

/// Its path is fixed, because the frozen save names it.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component)]
#[type_path = "game"]
struct Chest {
    coins: u32,
}

/// What is saved with its chunk.
#[derive(Component, Reflect)]
#[reflect(Component)]
struct Cart {
    coins: u32,
}

/// A save file in a folder of its own.
struct Slot {
    path: PathBuf,
    folder: TempDir,
}

impl Slot {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().join("world.strata"), folder }
    }

    fn store(&self) -> WorldStore {
        WorldStore::open(&self.path).unwrap().with_autosave(None)
    }

    fn play(&self, width: u32) -> Game {
        play(settings(width), flat(GROUND), self.store())
    }

    /// What the file holds right now. Closing its game to look would save once more.
    fn copy(&self) -> Self {
        let copy = Self::new();
        fs::copy(&self.path, &copy.path).unwrap();
        copy
    }

    fn states_at<const N: usize>(&self, spots: [BlockPos; N]) -> [String; N] {
        let copy = self.copy();
        let mut game = copy.play(16);
        spots.map(|pos| visit(&mut game, pos))
    }
}

/// A store that runs a hook before each commit, which may delay or fail it.
struct Hooked<S, F>(S, F);

impl<S: ChunkStore, F: Fn(&[(StoreKey, Vec<u8>)]) -> io::Result<()> + Send + Sync + 'static> ChunkStore
    for Hooked<S, F>
{
    fn keys(&self) -> io::Result<Vec<StoreKey>> {
        self.0.keys()
    }

    fn read(&self, key: StoreKey) -> io::Result<Option<Vec<u8>>> {
        self.0.read(key)
    }

    fn commit(&self, records: &[(StoreKey, Vec<u8>)]) -> io::Result<()> {
        (self.1)(records).and_then(|()| self.0.commit(records))
    }
}

fn hooked(
    store: impl ChunkStore,
    before_commit: impl Fn(&[(StoreKey, Vec<u8>)]) -> io::Result<()> + Send + Sync + 'static,
) -> WorldStore {
    WorldStore::new(Hooked(store, before_commit)).unwrap().with_autosave(None)
}

fn play(settings: VoxelSettings, source: WorldSource, store: WorldStore) -> Game {
    Game::with(settings, source, |app| {
        app.register_type::<Chest>().register_type::<Cart>().insert_on_default_world(store);
        record::<WorldSaved>(app);
        record::<SaveFailed>(app);
        record::<WorldCopied>(app);
        record::<CopyFailed>(app);
    })
}

/// A narrow world of flat ground.
fn play_in(store: WorldStore) -> Game {
    play(settings(16), flat(GROUND), store)
}

fn store_of(game: &mut Game) -> Mut<'_, WorldStore> {
    let world = game.world_entity();
    game.world_mut().get_mut::<WorldStore>(world).unwrap()
}

fn await_save(game: &mut Game) {
    game.until("the save is durable", |game| !store_of(game).is_saving());
}

fn save(game: &mut Game) {
    store_of(game).request_save();
    await_save(game);
}

/// Updates until a recorded message has come, and returns the latest.
fn await_message<M: Message>(game: &mut Game) -> M {
    let mut latest = None;
    game.until(&format!("a {} is sent", type_name::<M>()), |game| {
        latest = recorded::<M>(game).pop();
        latest.is_some()
    });
    latest.unwrap()
}

/// Asks for a save that must fail, and must not be announced as well.
fn fail_to_save(game: &mut Game) -> SaveFailed {
    recorded::<WorldSaved>(game);
    store_of(game).request_save();
    let mut failure = None;
    game.until("the save has failed", |game| {
        assert!(recorded::<WorldSaved>(game).is_empty(), "the save was announced");
        failure = recorded::<SaveFailed>(game).pop();
        failure.is_some()
    });
    failure.unwrap()
}

/// Runs one last frame, as Bevy's runners do.
fn exit(mut game: Game) {
    game.world_mut().write_message(AppExit::Success);
    game.update();
}

/// Unloads everything that `hold` keeps.
fn leave(game: &mut Game, hold: Entity) {
    let area = game.world().get::<KeepLoaded>(hold).unwrap().0;
    game.release(hold);
    assert!(!game.status(|status| status.is_loaded(area)));
}

/// Loads the block if need be.
fn visit(game: &mut Game, pos: BlockPos) -> String {
    game.hold(pos.into());
    game.state_at(pos)
}

/// Loads the block, sets it, and returns the hold.
fn build(game: &mut Game, pos: BlockPos, state: &str) -> Entity {
    let hold = game.hold(pos.into());
    game.place(pos, state);
    hold
}

fn place_chest(game: &mut Game, pos: BlockPos, coins: u32) {
    game.place(pos, "chest");
    game.edit(|mut voxels| voxels.attach(pos, Chest { coins })).unwrap();
}

/// The coins and the place of every cart that is spawned, sorted by the coins.
fn carts(game: &mut Game) -> Vec<(u32, Vec3, Entity)> {
    let ecs = game.world_mut();
    let mut query = ecs.query::<(&Cart, &Transform, Entity)>();
    let mut carts: Vec<_> = query.iter(ecs).map(|(cart, at, entity)| (cart.coins, at.translation, entity)).collect();
    carts.sort_by_key(|&(coins, ..)| coins);
    carts
}

fn chest_at(game: &mut Game, pos: BlockPos) -> Mut<'_, Chest> {
    data_at(game, pos)
}

fn data_at<C: Component<Mutability = Mutable>>(game: &mut Game, pos: BlockPos) -> Mut<'_, C> {
    let entity = game.read(|voxels| voxels.block_entity(pos)).unwrap().expect("the block has an entity");
    game.world_mut().get_mut::<C>(entity).expect("the entity has its data")
}
