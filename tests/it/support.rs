//! A headless app to drive, and the other things that most tests need.

use bevy::{
    app::Plugins,
    ecs::{message::MessageRegistry, system::SystemState},
    log::{
        tracing::{self, Subscriber, field::Field},
        tracing_subscriber::{self, filter::LevelFilter, layer, prelude::*},
    },
    prelude::*,
    tasks::{AsyncComputeTaskPool, TaskPool},
};
use bevy_strata::{
    prelude::*,
    schedule::FrameBudget,
    streaming::{StatusView, check_consistency},
};
use std::{
    env, fmt, fs,
    io::{self, Write},
    ops::{Deref, DerefMut},
    path::{Path, PathBuf},
    process::Command,
    sync::{Mutex, Once},
    thread,
    time::{Duration, Instant},
};

pub const WIDTHS: [u32; 3] = [16, 32, 64];

/// Long enough that only a hang reaches it, even on a busy machine.
const HANG_GUARD: Duration = Duration::from_secs(120);

/// A headless app with a generous frame budget, ready to be updated.
pub struct Game {
    pub app: App,
}

impl Deref for Game {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut App {
        &mut self.app
    }
}

impl Game {
    pub fn new(settings: VoxelSettings, source: WorldSource) -> Self {
        Self::with(settings, source, |_| {})
    }

    /// `setup` runs after `VoxelPlugins` is added, and before the plugins finish.
    pub fn with(settings: VoxelSettings, source: WorldSource, setup: impl FnOnce(&mut App)) -> Self {
        Self::with_plugins(VoxelPlugins, settings, source, setup)
    }

    /// `plugins` must include `VoxelPlugins`.
    pub fn with_plugins<M>(
        plugins: impl Plugins<M>,
        settings: VoxelSettings,
        source: WorldSource,
        setup: impl FnOnce(&mut App),
    ) -> Self {
        install_log();
        // All tests share the pool, and Bevy would give it a quarter of the cores.
        AsyncComputeTaskPool::get_or_init(TaskPool::new);
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin))
            .add_plugins(plugins)
            .insert_resource(settings)
            .insert_resource(FrameBudget::generous())
            .insert_on_default_world(source);
        setup(&mut app);
        app.finish();
        app.cleanup();
        Self { app }
    }

    /// The default world.
    pub fn world_entity(&mut self) -> Entity {
        let ecs = self.world_mut();
        ecs.query_filtered::<Entity, With<DefaultWorld>>().single(ecs).unwrap()
    }

    pub fn block(&self, state: &str) -> Block {
        self.world().resource::<BlockRegistry>().get(state).unwrap()
    }

    /// Spawns a loader that wants meshes.
    pub fn loader(&mut self, at: Vec3, distance: u32) -> Entity {
        self.world_mut().spawn((ChunkLoader::default().with_distance(distance), Transform::from_translation(at))).id()
    }

    pub fn teleport(&mut self, entity: Entity, to: Vec3) {
        self.world_mut().get_mut::<Transform>(entity).unwrap().translation = to;
    }

    /// Keeps `area` loaded, and settles.
    pub fn hold(&mut self, area: BlockBox) -> Entity {
        let hold = self.world_mut().spawn(KeepLoaded(area)).id();
        self.settle();
        hold
    }

    /// Moves a loader far away and back, so that its chunks are loaded, lit and meshed from scratch.
    pub fn round_trip(&mut self, loader: Entity) {
        let home = self.world().get::<Transform>(loader).unwrap().translation;
        for place in [home + Vec3::X * 5000.0, home] {
            self.teleport(loader, place);
            self.settle();
        }
    }

    /// Despawns a loader, a hold or a world, and settles.
    pub fn release(&mut self, entity: Entity) {
        assert!(self.world_mut().despawn(entity));
        self.settle();
    }

    /// Updates at least once, and until `done`.
    pub fn until(&mut self, what: &str, mut done: impl FnMut(&mut Game) -> bool) {
        let started = Instant::now();
        self.update();
        while !done(self) {
            assert!(started.elapsed() < HANG_GUARD, "gave up waiting until {what}");
            // Leaves the cores to the tasks that are being waited for.
            thread::sleep(Duration::from_millis(1));
            self.update();
        }
    }

    /// Updates at least once, and until every world is idle.
    pub fn settle(&mut self) {
        self.until("every world is idle", Self::is_idle);
    }

    pub fn is_idle(&mut self) -> bool {
        let ecs = self.world_mut();
        let mut state = SystemState::<(WorldStatus, Query<Entity, With<VoxelWorld>>)>::new(ecs);
        let (status, worlds) = state.get_mut(ecs).unwrap();
        worlds.iter().all(|world| status.world(world).is_idle())
    }

    pub fn read<T>(&mut self, f: impl FnOnce(Voxels) -> T) -> T {
        let ecs = self.world_mut();
        let mut state = SystemState::<Voxels>::new(ecs);
        f(state.get_mut(ecs).unwrap())
    }

    /// Applies commands afterwards.
    pub fn edit<T>(&mut self, f: impl FnOnce(VoxelsMut) -> T) -> T {
        let ecs = self.world_mut();
        let mut state = SystemState::<VoxelsMut>::new(ecs);
        let result = f(state.get_mut(ecs).unwrap());
        state.apply(ecs);
        result
    }

    /// Sets one block of the default world.
    pub fn place(&mut self, pos: impl Into<BlockPos>, state: &str) {
        let block = self.block(state);
        self.edit(|mut voxels| voxels.set(pos, block)).unwrap();
    }

    /// Fills a box of the default world.
    pub fn fill(&mut self, area: BlockBox, state: &str) {
        let block = self.block(state);
        self.edit(|mut voxels| voxels.fill(area, block)).unwrap();
    }

    /// The status of the default world.
    pub fn status<T>(&mut self, f: impl FnOnce(StatusView) -> T) -> T {
        let ecs = self.world_mut();
        let mut state = SystemState::<WorldStatus>::new(ecs);
        let status = state.get_mut(ecs).unwrap();
        f(status.default_world())
    }

    pub fn state_at(&mut self, pos: impl Into<BlockPos>) -> String {
        self.read(|voxels| voxels.registry().info(voxels.block(pos).unwrap()).state().to_owned())
    }

    #[track_caller]
    pub fn assert_consistent(&mut self) {
        assert_eq!(check_consistency(self.world_mut()), Ok(()));
    }

    /// Ends the app in order, which saves.
    pub fn exit(mut self) {
        self.world_mut().write_message(AppExit::Success);
        self.update();
    }

    /// The number of entities with a `C`.
    pub fn count<C: Component>(&mut self) -> usize {
        let ecs = self.world_mut();
        ecs.query_filtered::<(), With<C>>().iter(ecs).count()
    }
}

/// Keeps every `M` from here on for [`recorded`], where Bevy would drop it after two frames.
pub fn record<M: Message>(app: &mut App) {
    let ecs = app.world_mut();
    // The queue is put back, so that readers keep their places in it.
    let mut messages = ecs.remove_resource::<Messages<M>>().unwrap_or_default();
    MessageRegistry::deregister_messages::<M>(ecs);
    messages.clear();
    ecs.insert_resource(messages);
}

/// Takes the messages sent since the last call.
pub fn recorded<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

pub fn settings(width: u32) -> VoxelSettings {
    VoxelSettings::default().with_chunk_size(width, 128).with_view_distance(32)
}

/// Stone below `y = top`.
pub fn flat(top: i32) -> WorldSource {
    struct Flat(i32);

    impl Generator for Flat {
        fn fill(&self, column: &mut ColumnBuilder) -> Result {
            let (floor, stone) = (column.context().y_range().start, column.context().registry().get("stone")?);
            column.fill_layers(floor..self.0, stone);
            Ok(())
        }
    }

    WorldSource::generator(Flat(top))
}

/// One block in each of the 5×5 chunks around `center`: forward, reversed and shuffled.
pub fn load_orders(center: BlockPos, width: u32) -> [Vec<BlockPos>; 3] {
    let steps = BlockBox::new((-2, 0, -2), (2, 0, 2)).iter();
    let forward: Vec<_> = steps.map(|step| center + step.as_ivec3() * width as i32).collect();
    let (reversed, mut shuffled) = (forward.iter().rev().copied().collect(), forward.clone());
    fastrand::Rng::with_seed(width.into()).shuffle(&mut shuffled);
    [forward, reversed, shuffled]
}

/// The folder of real Anvil worlds.
pub fn samples() -> Option<PathBuf> {
    sample_path("ANVIL_SAMPLES")
}

/// The folder of real files that `variable` names, if it is set. With `STRATA_REQUIRE_SAMPLES` set, it must be.
pub fn sample_path(variable: &str) -> Option<PathBuf> {
    let folder = env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    if folder.is_none() {
        assert!(env::var_os("STRATA_REQUIRE_SAMPLES").is_none(), "{variable} is not set");
        // The test harness would hide what `eprintln!` writes.
        _ = writeln!(io::stderr(), "skipped {}: {variable} is not set", thread::current().name().unwrap_or("a test"));
    }
    folder
}

static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Capture;

impl<S: Subscriber> layer::Layer<S> for Capture {
    fn on_event(&self, event: &tracing::Event<'_>, _: layer::Context<'_, S>) {
        let mut line = format!("{} {}:", event.metadata().level(), event.metadata().target());
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            if field.name() == "message" {
                line.push_str(&format!(" {value:?}"));
            }
        });
        eprintln!("{line}");
        LOG.lock().unwrap().push(line);
    }
}

/// Starts collecting warnings and errors for [`logged`]. Apps in this process must leave out `LogPlugin`.
pub fn install_log() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| _ = tracing_subscriber::registry().with(LevelFilter::WARN).with(Capture).try_init());
}

/// The matching warnings and errors of the whole process so far, each as `LEVEL target: message`.
pub fn logged(containing: &str) -> Vec<String> {
    LOG.lock().unwrap().iter().filter(|line| line.contains(containing)).cloned().collect()
}

/// The example that `cargo test` built beside this binary.
pub fn example(name: &str) -> Command {
    let tests = env::current_exe().unwrap();
    let path = tests.ancestors().nth(2).unwrap().join("examples").join(format!("{name}{}", env::consts::EXE_SUFFIX));
    assert!(path.exists(), "{} is missing; build it with `cargo build --examples`", path.display());
    Command::new(path)
}

/// What a folder holds, in order.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The Rust files at or under `path`, in order.
pub fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        entries(path).iter().flat_map(|entry| rust_files(entry)).collect()
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        vec![path.to_owned()]
    } else {
        Vec::new()
    }
}
