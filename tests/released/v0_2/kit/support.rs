//! A headless game on flat land, in which each update is one fixed step.

use bevy::{ecs::system::SystemState, prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{prelude::*, schedule::FrameBudget, streaming::StatusView};
use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

/// The first height above the stone.
pub const GROUND: i32 = 8;
pub const FLOOR: f64 = GROUND as f64;
/// The seconds of one update.
pub const STEP: f64 = 1.0 / 64.0;

pub struct Flat;

impl Generator for Flat {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let stone = column.context().registry().get("stone")?;
        column.fill_layers(0..GROUND, stone);
        Ok(())
    }
}

pub fn small() -> VoxelSettings {
    VoxelSettings::default().with_chunk_size(16, 64).with_view_distance(32)
}

pub fn yard() -> BlockBox {
    BlockBox::new((0, 0, 0), (31, 63, 31))
}

#[track_caller]
pub fn near(found: f64, wanted: f64, within: f64) {
    assert!((found - wanted).abs() <= within, "{found} is not {wanted}");
}

/// What has been heard, and not yet taken.
pub struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T> Log<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }

    pub fn push(&self, item: T) {
        self.0.lock().unwrap().push(item);
    }

    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut *self.0.lock().unwrap())
    }
}

pub struct Game {
    pub app: App,
}

impl Game {
    /// `setup` runs after `VoxelPlugins` is added. Nothing is loaded.
    pub fn new(source: WorldSource, setup: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin)).add_plugins(VoxelPlugins);
        app.insert_resource(small()).insert_resource(FrameBudget::generous());
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.insert_on_default_world(source);
        setup(&mut app);
        app.finish();
        app.cleanup();
        Self { app }
    }

    /// Flat land, with the yard loaded.
    pub fn in_yard(setup: impl FnOnce(&mut App)) -> Self {
        let mut game = Self::new(WorldSource::generator(Flat), setup);
        game.load(yard());
        game
    }

    pub fn ecs(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.ecs().spawn(bundle).id()
    }

    pub fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.app.world().get::<C>(entity)
    }

    pub fn count<C: Component>(&mut self) -> usize {
        let ecs = self.ecs();
        ecs.query_filtered::<Entity, With<C>>().iter(ecs).count()
    }

    pub fn default_world(&mut self) -> Entity {
        let ecs = self.ecs();
        ecs.query_filtered::<Entity, With<DefaultWorld>>().single(ecs).unwrap()
    }

    /// Updates at least once, and until `done`.
    #[track_caller]
    pub fn until(&mut self, mut done: impl FnMut(&mut Game) -> bool) {
        let start = Instant::now();
        loop {
            self.app.update();
            if done(self) {
                return;
            }
            assert!(start.elapsed() < Duration::from_secs(60), "timed out");
            std::thread::sleep(Duration::from_micros(300));
        }
    }

    #[track_caller]
    pub fn load(&mut self, area: BlockBox) {
        self.spawn(KeepLoaded(area));
        self.until(|game| game.status(|status| status.is_lit(area) && status.is_idle()));
    }

    pub fn status<T>(&mut self, f: impl FnOnce(StatusView) -> T) -> T {
        let mut state = SystemState::<WorldStatus>::new(self.ecs());
        let status = state.get(self.app.world()).unwrap();
        f(status.default_world())
    }

    pub fn read<T>(&mut self, f: impl FnOnce(&Voxels) -> T) -> T {
        let mut state = SystemState::<Voxels>::new(self.ecs());
        f(&state.get(self.app.world()).unwrap())
    }

    pub fn edit<T>(&mut self, f: impl FnOnce(&mut VoxelsMut) -> T) -> T {
        let mut state = SystemState::<VoxelsMut>::new(self.ecs());
        let out = f(&mut state.get_mut(self.app.world_mut()).unwrap());
        state.apply(self.ecs());
        out
    }

    pub fn registry(&self) -> BlockRegistry {
        self.app.world().resource::<BlockRegistry>().clone()
    }

    #[track_caller]
    pub fn block(&self, state: &str) -> Block {
        self.registry().get(state).unwrap()
    }

    /// Whether the block at `pos` is loaded, and is `state`.
    pub fn has(&mut self, pos: impl Into<BlockPos>, state: &str) -> bool {
        let block = self.block(state);
        self.read(|voxels| voxels.block(pos) == Ok(block))
    }

    pub fn put(&mut self, pos: impl Into<BlockPos>, state: &str) {
        let block = self.block(state);
        self.edit(|voxels| voxels.set(pos, block)).unwrap();
    }

    pub fn fill(&mut self, from: (i32, i32, i32), to: (i32, i32, i32), state: &str) {
        let block = self.block(state);
        self.edit(|voxels| voxels.fill(BlockBox::new(from, to), block)).unwrap();
    }

    /// A component of the entity of the block at `pos`.
    pub fn attached<C: Component + Clone>(&mut self, pos: impl Into<BlockPos>) -> Option<C> {
        let entity = self.read(|voxels| voxels.block_entity(pos)).ok()??;
        self.get::<C>(entity).cloned()
    }

    pub fn messages<M: Message + Clone>(&mut self) -> Log<M> {
        let log = Log::<M>::new();
        let sink = log.share();
        self.app.add_systems(Last, move |mut messages: MessageReader<M>| {
            messages.read().for_each(|message| sink.push(message.clone()));
        });
        log
    }

    pub fn events<E: Event + Clone>(&mut self) -> Log<E> {
        let log = Log::<E>::new();
        let sink = log.share();
        self.app.add_observer(move |event: On<E>| sink.push(event.event().clone()));
        log
    }
}
