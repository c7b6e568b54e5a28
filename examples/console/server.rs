//! The headless app, which runs only as far as each command needs.

use crate::{Outcome, network::NetworkOptions, options::ChosenWorld};
use bevy::{
    app::{TerminalCtrlCHandlerPlugin, ctrlc},
    ecs::system::SystemState,
    log::{Level, LogPlugin},
    prelude::*,
};
use bevy_strata::{
    anvil::{AnvilExport, AnvilSource, define_minecraft_blocks},
    bevy_rapier3d::prelude::{NoUserData, RapierPhysicsPlugin, TimestepMode},
    coords::ChunkLayout,
    origin::VoxelOriginPlugin,
    prefab::VoxelPrefabPlugin,
    prelude::*,
    schedule::FrameBudget,
    simulation::{Simulation, VoxelSimulationPlugins},
    store::SaveFailed,
    undo::{UndoError, UndoHistory, VoxelUndoPlugin},
};
use std::{
    collections::VecDeque,
    thread::sleep,
    time::{Duration, Instant},
};

/// The longest that the app goes without an update.
pub const TICK: Duration = Duration::from_millis(250);
/// Each update is one step of physics, however long it takes.
pub const STEPS_PER_SECOND: u32 = 60;
/// The most 16×16 columns that one command may touch, and that stay loaded for later ones.
const MOST_COLUMNS: u64 = 4500;
const MOST_HOLDS: usize = 64;
/// Enough to undo a fill of [`MOST_COLUMNS`].
const MOST_UNDO_BYTES: usize = 1 << 30;
const PATIENCE: Duration = Duration::from_secs(600);
/// Leaves the processor to the worker threads between updates.
const REST: Duration = Duration::from_millis(1);

/// A world, and the areas that recent commands have touched.
pub struct Server {
    pub app: App,
    pub layout: ChunkLayout,
    voxels: SystemState<VoxelsMut<'static, 'static>>,
    steps: SystemState<(Query<'static, 'static, &'static mut UndoHistory>, VoxelsMut<'static, 'static>)>,
    status: SystemState<WorldStatus<'static, 'static>>,
    /// Each `KeepLoaded` entity with the whole chunks that it covers, least recently used first.
    holds: VecDeque<(Entity, BlockBox)>,
    original: Option<AnvilSource>,
    has_save: bool,
    last_update: Instant,
}

impl Server {
    pub fn start(world: ChosenWorld, has_save: bool, network: &NetworkOptions) -> Result<Self, String> {
        let (layout, original) = (world.settings.layout().map_err(|error| error.to_string())?, world.anvil.clone());
        // The plugin alone handles no signal at all if one is ignored, as in a script's background job.
        ctrlc::set_handler(TerminalCtrlCHandlerPlugin::gracefully_exit)
            .map_err(|error| format!("cannot handle Ctrl+C: {error}"))?;
        let mut app = App::new();
        app.add_plugins(MinimalPlugins.set(task_pools_for_terrain()))
            .add_plugins((TransformPlugin, LogPlugin { level: Level::WARN, ..default() }))
            .add_plugins((TerminalCtrlCHandlerPlugin, VoxelPlugins, RapierPhysicsPlugin::<NoUserData>::default()))
            .add_plugins((VoxelUndoPlugin::default(), VoxelSimulationPlugins, VoxelPrefabPlugin::default()))
            .add_plugins(VoxelOriginPlugin::default())
            .insert_on_default_world(Simulation::paused())
            .insert_resource(TimestepMode::Fixed { dt: 1.0 / STEPS_PER_SECOND as f32, substeps: 1 })
            .insert_resource(FrameBudget::generous());
        define_minecraft_blocks(app.world().resource::<BlockRegistry>());
        world.install(&mut app)?;
        app.world_mut().spawn(UndoHistory::default().with_max_bytes(MOST_UNDO_BYTES));
        network.install(&mut app)?;
        app.finish();
        app.cleanup();
        app.update();
        let (voxels, status) = (SystemState::new(app.world_mut()), SystemState::new(app.world_mut()));
        let (steps, last_update) = (SystemState::new(app.world_mut()), Instant::now());
        Ok(Self { app, layout, voxels, steps, status, holds: default(), original, has_save, last_update })
    }

    /// Runs `work` with access to the blocks.
    pub fn voxels<T>(&mut self, work: impl FnOnce(VoxelsMut) -> T) -> T {
        let result = work(self.voxels.get_mut(self.app.world_mut()).expect("VoxelPlugins is added"));
        self.voxels.apply(self.app.world_mut());
        result
    }

    /// Runs `edit` as one step that can be undone.
    pub fn step<T, E>(&mut self, name: &str, edit: impl FnOnce(&mut VoxelsMut) -> Result<T, E>) -> Result<T, E> {
        self.history(|history, voxels| history.record(voxels, name, edit))
    }

    /// Undoes or redoes a step, and returns once the world shows that.
    pub fn replay(&mut self, request: fn(&mut UndoHistory) -> Result<(), UndoError>) -> Outcome<()> {
        self.history(|history, _| request(history))?;
        self.until(|server| !server.history(|history, _| history.is_busy()))?;
        self.until(|server| {
            server.status.get(server.app.world()).expect("VoxelPlugins is added").default_world().is_idle()
        })
    }

    fn history<T>(&mut self, work: impl FnOnce(&mut UndoHistory, &mut VoxelsMut) -> T) -> T {
        let (mut histories, mut voxels) = self.steps.get_mut(self.app.world_mut()).expect("VoxelPlugins is added");
        let result = work(histories.single_mut().expect("there is one history").into_inner(), &mut voxels);
        self.steps.apply(self.app.world_mut());
        result
    }

    pub fn update(&mut self) {
        self.app.update();
        self.last_update = Instant::now();
    }

    /// Lets timed saves happen, and signals be noticed, between commands.
    pub fn keep_ticking(&mut self) {
        if self.last_update.elapsed() >= self.update_period() {
            self.update();
        }
    }

    /// Updates the app, if need be, until `is_done`.
    pub fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) -> Outcome<()> {
        let (started, mut rest) = (Instant::now(), Duration::ZERO);
        while !is_done(self) {
            self.check_connection()?;
            if started.elapsed() > PATIENCE {
                return Err(format!("the world gave no answer in {} seconds", PATIENCE.as_secs()).into());
            }
            // Most edits settle in one update, so the first comes at once.
            sleep(std::mem::replace(&mut rest, REST));
            self.update();
        }
        Ok(())
    }

    /// Waits until `area` is loaded, and no light is left to spread.
    pub fn settle(&mut self, area: BlockBox) -> Outcome<()> {
        self.until(|server| {
            let status = server.status.get(server.app.world()).expect("VoxelPlugins is added");
            status.default_world().is_lit(area) && status.default_world().is_idle()
        })
    }

    /// Brings `area` in, and keeps it for the commands that follow.
    pub fn load(&mut self, area: BlockBox) -> Outcome<()> {
        self.check(area)?;
        self.check_connection()?;
        let held = self.holds.iter().position(|(_, held)| held.contains(area.min()) && held.contains(area.max()));
        if let Some(hold) = held.and_then(|index| self.holds.remove(index)) {
            self.holds.push_back(hold);
        } else {
            self.hold(area);
            self.update();
        }
        self.settle(area)
    }

    fn check(&self, area: BlockBox) -> Outcome<()> {
        let bounds = self.layout.bounds();
        if let Some(pos) = [area.min(), area.max()].into_iter().find(|&pos| !bounds.contains(pos)) {
            return Err(format!("{pos} is out of bounds, which run from {} to {}", bounds.min(), bounds.max()).into());
        }
        let widest = area.max().x.abs_diff(area.min().x).max(area.max().z.abs_diff(area.min().z));
        if widest >= KeepLoaded::MAX_WIDTH || count_columns(area) > MOST_COLUMNS {
            let width = KeepLoaded::MAX_WIDTH;
            let limit = format!("{width} blocks along x or z, and {MOST_COLUMNS} columns of 16 by 16 in all");
            return Err(format!("the area is too large: the limit is {limit}").into());
        }
        Ok(())
    }

    fn hold(&mut self, area: BlockBox) {
        let [first, last] = [area.min(), area.max()].map(|pos| self.layout.chunk_box(self.layout.chunk_at(pos)));
        let covered = BlockBox::new(first.min(), last.max());
        let mut columns: u64 = self.holds.iter().map(|&(_, held)| count_columns(held)).sum();
        while (self.holds.len() >= MOST_HOLDS || columns + count_columns(covered) > MOST_COLUMNS)
            && let Some((oldest, held)) = self.holds.pop_front()
        {
            columns -= count_columns(held);
            self.app.world_mut().despawn(oldest);
        }
        self.holds.push_back((self.app.world_mut().spawn(KeepLoaded(area)).id(), covered));
    }

    /// Returns once every edit is on disk.
    pub fn save(&mut self) -> Outcome<()> {
        if !self.has_save {
            return Err("there is no save file; start the console with --save FILE".into());
        }
        self.take_save_failure();
        self.store().request_save();
        let mut failure = None;
        self.until(|server| {
            failure = server.take_save_failure();
            failure.is_some() || !server.store().is_saving()
        })?;
        failure.map_or(Ok(()), |failure| Err(format!("saving failed: {}", failure.error).into()))
    }

    fn store(&mut self) -> Mut<'_, WorldStore> {
        let world = self.app.world_mut();
        let mut stores = world.query_filtered::<&mut WorldStore, With<DefaultWorld>>();
        stores.single_mut(world).expect("the default world has a store")
    }

    fn take_save_failure(&mut self) -> Option<SaveFailed> {
        self.app.world_mut().resource_mut::<Messages<SaveFailed>>().drain().last()
    }

    /// Writes the whole height of `footprint` as an Anvil world.
    pub fn export(&mut self, folder: &str, footprint: BlockBox) -> Outcome<()> {
        let (min, max, heights) = (footprint.min(), footprint.max(), self.layout.y_range());
        let area = BlockBox::new((min.x, heights.start, min.z), (max.x, heights.end - 1, max.z));
        self.load(area)?;
        let mut export = AnvilExport::new(folder);
        if let Some(original) = &self.original {
            export = export.with_original(original.clone());
        }
        export.write(&self.voxels(|voxels| voxels.snapshot(area))?)?;
        Ok(())
    }
}

fn count_columns(area: BlockBox) -> u64 {
    let (first, last) = (area.min().column(), area.max().column());
    u64::from(last.x.abs_diff(first.x) + 1) * u64::from(last.z.abs_diff(first.z) + 1)
}
