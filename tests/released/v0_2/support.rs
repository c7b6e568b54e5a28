//! A small headless game.

use bevy::{app::PluginsState, ecs::system::SystemState, prelude::*, tasks::futures::check_ready, time::TimeUpdateStrategy};
use bevy_strata::{
    prelude::*,
    schedule::{FrameBudget, spawn_task},
};
use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

/// The air just over the ground of [`flat`].
pub const SPOT: BlockPos = BlockPos::new(3, 10, 3);

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
pub struct Purse {
    pub coins: u32,
}

pub fn small() -> VoxelSettings {
    VoxelSettings::default().with_chunk_size(16, 64).with_view_distance(32)
}

/// Stone up to y = 8, and grass at y = 9.
pub fn flat() -> WorldSource {
    struct Flat;
    impl Generator for Flat {
        fn fill(&self, column: &mut ColumnBuilder) -> Result {
            let registry = column.context().registry();
            let (stone, grass) = (registry.get("stone")?, registry.get("grass")?);
            column.fill_layers(0..9, stone);
            column.fill_layers(9..10, grass);
            Ok(())
        }
        fn terrain_name(&self) -> Option<&str> {
            Some("game:flat")
        }
    }
    WorldSource::generator(Flat)
}

pub fn home() -> BlockBox {
    BlockBox::new((-16, 0, -16), (31, 63, 31))
}

pub fn app_with(settings: VoxelSettings, bundle: impl Bundle) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins.set(task_pools_for_terrain()), TransformPlugin, VoxelPlugins))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 60.0)))
        .insert_resource(settings)
        .insert_resource(FrameBudget::generous())
        .register_type::<Purse>()
        .insert_on_default_world(bundle);
    app
}

/// A flat world with [`home`] loaded.
pub fn at_home() -> App {
    let mut app = app_with(small(), flat());
    load(&mut app, home());
    app
}

#[track_caller]
pub fn until(app: &mut App, mut done: impl FnMut(&mut App) -> bool) {
    if app.plugins_state() == PluginsState::Ready {
        app.finish();
        app.cleanup();
    }
    let start = Instant::now();
    loop {
        app.update();
        if done(app) {
            return;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "timed out");
        std::thread::sleep(Duration::from_micros(300));
    }
}

/// Updates until `find` has something.
#[track_caller]
pub fn wait_for<T>(app: &mut App, mut find: impl FnMut(&mut App) -> Option<T>) -> T {
    let mut found = None;
    until(app, |app| {
        found = find(app);
        found.is_some()
    });
    found.unwrap()
}

#[track_caller]
pub fn run_task<T: Send + 'static>(app: &mut App, work: impl Future<Output = T> + Send + 'static) -> T {
    let mut task: bevy::tasks::Task<T> = spawn_task(work);
    wait_for(app, |_| check_ready(&mut task))
}

pub fn read<T>(app: &mut App, f: impl FnOnce(&Voxels) -> T) -> T {
    let mut state = SystemState::<Voxels>::new(app.world_mut());
    f(&state.get(app.world()).unwrap())
}

pub fn edit<T>(app: &mut App, f: impl FnOnce(&mut VoxelsMut) -> T) -> T {
    let mut state = SystemState::<VoxelsMut>::new(app.world_mut());
    let out = f(&mut state.get_mut(app.world_mut()).unwrap());
    state.apply(app.world_mut());
    out
}

pub fn status<T>(app: &mut App, f: impl FnOnce(&WorldStatus) -> T) -> T {
    let mut state = SystemState::<WorldStatus>::new(app.world_mut());
    f(&state.get(app.world()).unwrap())
}

#[track_caller]
pub fn lit(app: &mut App, area: BlockBox) {
    until(app, |app| status(app, |s| s.default_world().is_lit(area)));
}

#[track_caller]
pub fn load(app: &mut App, area: BlockBox) -> Entity {
    let keep = app.world_mut().spawn(KeepLoaded(area)).id();
    lit(app, area);
    keep
}

pub fn reg(app: &App) -> BlockRegistry {
    app.world().resource::<BlockRegistry>().clone()
}

pub fn block(app: &App, state: &str) -> Block {
    reg(app).get(state).unwrap()
}

pub fn state_at(app: &mut App, pos: impl Into<BlockPos>) -> String {
    read(app, |v| v.registry().info(v.block(pos).unwrap()).state().to_owned())
}

pub fn put(app: &mut App, pos: impl Into<BlockPos>, state: &str) {
    let new = block(app, state);
    edit(app, |v| v.set(pos, new).unwrap());
}

pub fn place_chest(app: &mut App, pos: BlockPos, coins: u32) -> Entity {
    put(app, pos, "chest");
    edit(app, |v| v.attach(pos, Purse { coins }).unwrap())
}

pub fn coins_at(app: &mut App, pos: impl Into<BlockPos>) -> Option<u32> {
    let entity = read(app, |v| v.block_entity(pos).unwrap())?;
    app.world().get::<Purse>(entity).map(|purse| purse.coins)
}

pub fn default_world(app: &mut App) -> Entity {
    app.world_mut().query_filtered::<Entity, With<DefaultWorld>>().single(app.world()).unwrap()
}

pub fn store_of(app: &mut App) -> Mut<'_, WorldStore> {
    let world = default_world(app);
    app.world_mut().get_mut::<WorldStore>(world).unwrap()
}

#[track_caller]
pub fn save_now(app: &mut App) {
    store_of(app).request_save();
    until(app, |app| !store_of(app).is_saving());
}

pub type Log<T> = Arc<Mutex<Vec<T>>>;

pub fn listen<M: Message, T: Send + 'static>(app: &mut App, keep: fn(&M) -> T) -> Log<T> {
    let log = Log::<T>::default();
    let sink = log.clone();
    app.add_systems(Last, move |mut messages: MessageReader<M>| sink.lock().unwrap().extend(messages.read().map(keep)));
    log
}

pub fn take<T>(log: &Log<T>) -> Vec<T> {
    std::mem::take(&mut *log.lock().unwrap())
}
