//! An app with one world, stepped by hand.

use crate::{row::ensure, timing::Pace};
use bevy::{
    app::PluginsState,
    ecs::{
        schedule::{Schedules, SingleThreadedExecutor},
        system::SystemState,
    },
    prelude::*,
    tasks::tick_global_task_pools_on_main_thread,
};
use bevy_strata::{
    horizon::VoxelHorizonPlugin,
    internals::update_time,
    prelude::*,
    schedule::FrameBudget,
    streaming::{StatusView, WorldStats},
};

pub struct Game {
    pub app: App,
    status: SystemState<WorldStatus<'static, 'static>>,
    voxels: SystemState<VoxelsMut<'static, 'static>>,
}

impl Game {
    /// A headless game.
    pub fn new(settings: VoxelSettings, source: WorldSource) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin));
        Self::in_app(app, settings, source)
    }

    /// Adds a world to `app`. Its budget is that of a loading screen.
    pub fn in_app(mut app: App, settings: VoxelSettings, source: WorldSource) -> Self {
        app.add_plugins(VoxelPlugins.set(VoxelHorizonPlugin::without_renderer()))
            .insert_resource(settings)
            .insert_resource(FrameBudget::generous())
            .insert_on_default_world(source);
        finish_building(&mut app);
        Self { status: SystemState::new(app.world_mut()), voxels: SystemState::new(app.world_mut()), app }
    }

    /// A headless game with the built-in terrain, meshed around the origin.
    pub fn settled(view_distance: u32) -> Result<Self> {
        let mut game = Self::new(VoxelSettings::default().with_view_distance(view_distance), WorldSource::default());
        game.load_view(Pace::Brisk)?;
        Ok(game)
    }

    /// Keeps the frame's systems off Bevy's compute pool, so that the main thread's clock sees them all.
    pub fn run_systems_on_main_thread(&mut self) {
        for (_, schedule) in self.app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
    }

    pub fn move_east(&mut self, loader: Entity, blocks: f32) -> Result {
        self.app.world_mut().get_mut::<Transform>(loader).ok_or("a loader is gone")?.translation.x += blocks;
        Ok(())
    }

    /// Fails unless the land `distance` blocks east of `loader` is there. A world that ignored it would be fast.
    pub fn ensure_loaded_ahead(&mut self, loader: Entity, distance: u32) -> Result {
        let place = self.app.world().get::<Transform>(loader).ok_or("a loader is gone")?.translation;
        let ahead = BlockPos::containing(place) + IVec3::X * distance as i32;
        ensure(self.status(|status| status.is_loaded(ahead))?, || format!("{ahead} is not loaded"))
    }

    /// Puts a loader at the origin. Returns the seconds until all that it wants is meshed.
    pub fn load_view(&mut self, pace: Pace) -> Result<f64> {
        self.app.world_mut().spawn(ChunkLoader::default());
        self.settle(pace)
    }

    /// Loads `area`, without meshes.
    pub fn hold(&mut self, area: BlockBox) -> Result<f64> {
        self.app.world_mut().spawn(KeepLoaded(area));
        self.settle(Pace::Brisk)
    }

    /// Returns the seconds until the world has nothing left to do.
    pub fn settle(&mut self, pace: Pace) -> Result<f64> {
        pace.until(|| {
            self.app.update();
            self.is_settled()
        })
    }

    /// Whether all that is wanted is there, and the world has nothing left to do.
    pub fn is_settled(&mut self) -> Result<bool> {
        self.status(|status| status.is_idle() && status.progress().is_complete())
    }

    /// Runs one frame, and returns the seconds of it that the plugin's systems took.
    pub fn frame(&mut self) -> f64 {
        self.app.update();
        update_time(self.app.world()).as_secs_f64()
    }

    pub fn status<T>(&mut self, read: impl FnOnce(StatusView) -> T) -> Result<T> {
        let status = self.status.get_mut(self.app.world_mut())?;
        Ok(read(status.default_world()))
    }

    pub fn stats(&mut self) -> Result<WorldStats> {
        self.status(|status| status.stats())
    }

    pub fn registry(&self) -> BlockRegistry {
        self.app.world().resource::<BlockRegistry>().clone()
    }

    pub fn voxels<T>(&mut self, access: impl FnOnce(VoxelsMut) -> Result<T, AccessError>) -> Result<T> {
        let result = access(self.voxels.get_mut(self.app.world_mut())?);
        self.voxels.apply(self.app.world_mut());
        Ok(result?)
    }
}

/// Does what `App::run` does before the first frame.
pub fn finish_building(app: &mut App) {
    while app.plugins_state() == PluginsState::Adding {
        tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
}
