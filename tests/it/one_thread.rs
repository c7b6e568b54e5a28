//! A world with no worker threads, as in a browser: its tasks keep to the budget, and nothing waits for its store.

use crate::{
    counting::{Work, limit_steps},
    meshes::{assert_same, drawn},
    support::{Game, flat, record, recorded, settings},
};
use bevy::{prelude::*, tasks::BoxedFuture};
use bevy_strata::{
    prelude::*,
    schedule::{FrameBudget, FrameClock, VoxelSystems, VoxelUpdate, spawn_task},
    store::{AsyncStore, ChunkStore, MemoryStore, SaveFailed, StoreKey, WorldSaved},
};
use std::{
    future::poll_fn,
    io,
    sync::{Arc, Mutex, MutexGuard},
    task::{Poll, Waker},
    thread::{self, ThreadId},
    time::Duration,
};

const STEPS: u32 = 12;
const SPOT: (i32, i32, i32) = (3, 20, 3);
const FAR_SPOT: (i32, i32, i32) = (-20, 20, 20);

fn area() -> BlockBox {
    BlockBox::new((-24, 0, -24), (23, 127, 23))
}

fn start(settings: VoxelSettings, source: WorldSource, store: WorldStore, main_thread_only: bool) -> Game {
    let mut game = Game::with(settings, source, |app| {
        app.insert_on_default_world(store.with_autosave(None));
        app.world_mut().resource_mut::<FrameBudget>().main_thread_only = main_thread_only;
        record::<WorldSaved>(app);
        record::<SaveFailed>(app);
    });
    game.loader(Vec3::ZERO, 48);
    game
}

fn store_of(game: &mut Game) -> Mut<'_, WorldStore> {
    let world = game.world_entity();
    game.world_mut().get_mut::<WorldStore>(world).unwrap()
}

fn contents(game: &mut Game) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    game.read(|voxels| {
        let state = |pos| voxels.registry().info(voxels.block(pos).unwrap()).state().to_owned();
        area().iter().map(|pos| (state(pos), voxels.light(pos).unwrap())).collect::<Vec<_>>()
    })
}

#[test]
fn a_world_streams_is_edited_and_is_saved_as_with_workers() {
    let play = |store: &MemoryStore, main_thread_only: bool, builds: bool| {
        let store = WorldStore::new(store.clone()).unwrap();
        let mut game = start(settings(16), WorldSource::default(), store, main_thread_only);
        game.settle();
        if builds {
            game.fill(BlockBox::new((-20, 10, -20), (20, 90, 20)), "air");
            game.fill(BlockBox::new((-18, 60, -18), (18, 60, 18)), "stone");
            game.place(SPOT, "log");
            game.settle();
        }
        game.assert_consistent();
        let result = (contents(&mut game), drawn(&mut game, area()));
        game.exit();
        result
    };
    let (blocks, quads) = play(&MemoryStore::default(), false, true);
    assert!(!quads.is_empty());
    let store = MemoryStore::default();
    for (builds, context) in [(true, "as built"), (false, "as saved")] {
        let (found_blocks, found_quads) = play(&store, true, builds);
        assert_same(&found_blocks, &blocks, context);
        assert_same(&found_quads, &quads, context);
    }
}

#[test]
fn chunks_are_made_on_the_main_thread_in_counted_steps() {
    struct Witness(Arc<Mutex<Vec<ThreadId>>>);

    impl Generator for Witness {
        fn fill(&self, column: &mut ColumnBuilder) -> Result {
            self.0.lock().unwrap().push(thread::current().id());
            let stone = column.context().registry().get("stone")?;
            column.fill_layers(0..8, stone);
            Ok(())
        }
    }

    let threads = Arc::new(Mutex::new(Vec::new()));
    let source = WorldSource::generator(Witness(threads.clone()));
    let mut game = start(settings(16), source, WorldStore::default(), true);
    game.world_mut().resource_mut::<FrameBudget>().task_time = Duration::from_millis(STEPS.into());
    let work = Work::to_settle(&mut game, 4 * STEPS, |_| {});

    let meshed = work.total("show_meshes");
    assert!(meshed >= 25, "{meshed}");
    assert!(work.total("tasks") >= 3 * meshed, "each chunk is loaded, joined and meshed");
    let threads = threads.lock().unwrap();
    assert!(!threads.is_empty() && threads.iter().all(|&id| id == thread::current().id()));
}

#[test]
fn tasks_get_their_own_time_and_no_more() {
    let mut game = start(settings(16), flat(8), WorldStore::default(), true);
    game.settle();
    limit_steps(&mut game, 0);
    game.world_mut().resource_mut::<FrameBudget>().task_time = Duration::from_millis(STEPS.into());
    let done = Arc::new(Mutex::new(0_u32));
    let counter = done.clone();
    let start_many = move || {
        for _ in 0..30 {
            let counter = counter.clone();
            spawn_task(async move { *counter.lock().unwrap() += 1 }).detach();
        }
    };
    game.add_systems(VoxelUpdate, start_many.run_if(run_once).in_set(VoxelSystems::Stream));
    for expected in [STEPS, 2 * STEPS, 30] {
        game.update();
        assert_eq!(*done.lock().unwrap(), expected);
    }
}

#[test]
fn with_no_time_a_world_still_loads_at_one_task_a_frame() {
    let mut game = start(settings(16), flat(8), WorldStore::default(), true);
    limit_steps(&mut game, 0);
    game.world_mut().resource_mut::<FrameBudget>().task_time = Duration::ZERO;
    let mut most = 0;
    game.until("the middle is meshed", |game| {
        let reports = game.world().resource::<FrameClock>().last_frame();
        most = reports.iter().filter(|report| report.stage.name() == "tasks").fold(most, |most, it| it.steps.max(most));
        game.status(|status| status.is_meshed(BlockBox::around(SPOT, 1)))
    });
    assert_eq!(most, 1);
}

/// Commits only while it is not held.
#[derive(Clone, Default)]
struct SlowStore {
    durable: MemoryStore,
    gate: Arc<Mutex<Gate>>,
}

#[derive(Default)]
struct Gate {
    is_held: bool,
    is_full: bool,
    begun: u32,
    ended: u32,
    waker: Option<Waker>,
}

impl AsyncStore for SlowStore {
    fn commit<'a>(&'a self, records: &'a [(StoreKey, Vec<u8>)]) -> BoxedFuture<'a, io::Result<()>> {
        self.gate().begun += 1;
        Box::pin(poll_fn(move |context| {
            let mut gate = self.gate();
            if gate.is_held {
                gate.waker = Some(context.waker().clone());
                return Poll::Pending;
            }
            gate.ended += 1;
            Poll::Ready(if gate.is_full { Err(io::Error::other("it is full")) } else { self.durable.commit(records) })
        }))
    }
}

impl SlowStore {
    fn gate(&self) -> MutexGuard<'_, Gate> {
        self.gate.lock().unwrap()
    }

    fn release(&self) {
        let mut gate = self.gate();
        gate.is_held = false;
        gate.waker.take().into_iter().for_each(Waker::wake);
    }

    fn open(&self) -> WorldStore {
        let with_bytes = |key| (key, self.durable.read(key).unwrap().unwrap());
        let records: Vec<_> = self.durable.keys().unwrap().into_iter().map(with_bytes).collect();
        WorldStore::new_async(self.clone(), &records).unwrap()
    }

    fn play(&self) -> Game {
        let mut game = start(settings(16), flat(8), self.open(), true);
        game.settle();
        game
    }

    /// A game with a block at `SPOT`, whose save of that is under way.
    fn play_until_saving(&self) -> Game {
        let mut game = self.play();
        game.place(SPOT, "stone");
        self.gate().is_held = true;
        store_of(&mut game).request_save();
        game.until("the commit begins", |_| self.gate().begun == 1);
        game
    }

    /// Needs no frame of the game that commits.
    fn await_commits(&self, count: u32) {
        Game::new(settings(16), flat(8)).until("the commits end", |_| self.gate().ended >= count);
    }

    /// What a game would find at the two spots if the power failed now.
    fn blocks(&self) -> [String; 2] {
        let mut game = Self { durable: self.durable.clone(), ..default() }.play();
        [SPOT, FAR_SPOT].map(|spot| game.state_at(spot))
    }
}

#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(SavedWithChunk)]
struct Sheep;

#[test]
fn a_save_counts_only_once_its_commit_has_ended() {
    let store = SlowStore::default();
    let mut game = store.play_until_saving();
    game.place(FAR_SPOT, "stone");
    (0..20).for_each(|_| game.update());
    assert!(recorded::<WorldSaved>(&mut game).is_empty() && store_of(&mut game).is_saving());
    assert!(store.durable.keys().unwrap().is_empty());

    store.release();
    game.until("it is saved", |game| !recorded::<WorldSaved>(game).is_empty());
    assert_eq!(store.blocks(), ["stone", "air"]);
    assert_eq!(store.gate().begun, 1);
}

#[test]
fn a_failed_commit_is_reported_and_loses_nothing() {
    let store = SlowStore::default();
    let mut game = store.play_until_saving();
    store.gate().is_full = true;
    store.release();
    let mut failures = Vec::new();
    game.until("the save fails", |game| {
        failures = recorded::<SaveFailed>(game);
        !failures.is_empty()
    });
    assert_eq!(failures[0].error.to_string(), "it is full");
    assert!(recorded::<WorldSaved>(&mut game).is_empty() && store.durable.keys().unwrap().is_empty());

    let ecs = game.world_mut();
    let loader = ecs.query_filtered::<Entity, With<ChunkLoader>>().single(ecs).unwrap();
    game.round_trip(loader);
    assert_eq!(game.state_at(SPOT), "stone");
    store.gate().is_full = false;
    game.until("it is saved", |game| !recorded::<WorldSaved>(game).is_empty());
    assert_eq!(store.blocks(), ["stone", "air"]);
}

#[test]
fn no_way_of_quitting_waits_for_a_commit_or_loses_later_edits() {
    let despawn = |mut game: Game| {
        let world = game.world_entity();
        game.world_mut().despawn(world);
        game.update();
    };
    let ways: [fn(Game); 3] = [despawn, Game::exit, drop];
    for quit in ways {
        let store = SlowStore::default();
        let mut game = store.play_until_saving();
        game.place(FAR_SPOT, "stone");
        quit(game);
        assert_eq!(store.gate().begun, 1);
        store.release();
        store.await_commits(2);
        assert_eq!(store.blocks(), ["stone", "stone"]);
    }
}

#[test]
fn a_trigger_saves_blocks_values_and_entities_without_another_frame() {
    let store = SlowStore::default();
    let mut game = store.play_until_saving();
    game.register_type::<Sheep>();
    let trigger = store_of(&mut game).save_trigger();
    game.place(FAR_SPOT, "stone");
    store_of(&mut game).set_data("score", &7_u32).unwrap();
    game.world_mut().spawn((Sheep, Transform::from_xyz(1.5, 9.0, 1.5)));
    (0..2).for_each(|_| game.update());

    trigger.save();
    store.release();
    store.await_commits(2);
    assert_eq!(store.blocks(), ["stone", "stone"]);
    assert_eq!(store.open().data::<u32>("score").unwrap(), Some(7));
    let mut later =
        start(settings(16), flat(8), SlowStore { durable: store.durable.clone(), ..default() }.open(), true);
    later.register_type::<Sheep>();
    later.until("the sheep returns", |later| later.count::<Sheep>() == 1);
}
