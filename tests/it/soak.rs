//! A long seeded run of everything at once. It reads the whole process's log and memory, so run it alone:
//! `cargo test --test it soak -- --ignored --nocapture`. `SOAK_SECONDS` changes its length.

use crate::{
    footprint::Footprints,
    support::{Game, WIDTHS, logged, record, recorded, settings},
};
use bevy::prelude::*;
use bevy_strata::{
    coords::ColumnPos,
    generation::{NoiseTerrain, Survey},
    horizon::VoxelHorizonPlugin,
    prelude::*,
    schedule::FrameBudget,
    store::{MemoryStore, WorldSaved},
    streaming::ColumnFailed,
    world::BlockEntity,
};
use fastrand::Rng;
use std::{
    collections::HashMap,
    env, panic,
    path::Path,
    thread,
    time::{Duration, Instant},
};

const PANIC: &str = "the soak's generator panics on purpose";
const CHECKPOINTS: u32 = 12;
/// A check visits every chunk, so one in each frame would leave little time for the rest.
const FRAMES_PER_CHECK: u64 = 50;
/// Loaders roam this far from the origin. The bound lets the edited columns level off too.
const ARENA: i32 = 256;
/// Only markers are placed at this height, so what must be there is known.
const MARKER_Y: i32 = 124;
const BLOCKS: [&str; 9] = ["air", "air", "stone", "water", "glass", "leaves", "lamp", "torch", "stairs"];

/// The built-in terrain, with a panic in one column out of every 17×17.
struct Unreliable;

fn is_doomed(column: ColumnPos) -> bool {
    column.x.rem_euclid(17) == 2 && column.z.rem_euclid(17) == 2
}

impl Generator for Unreliable {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        if is_doomed(column.pos()) {
            // Unlike `panic!`, this prints nothing.
            panic::resume_unwind(Box::new(PANIC));
        }
        NoiseTerrain::default().fill(column)
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        NoiseTerrain::default().decorate(area)
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        NoiseTerrain::default().survey(survey)
    }
}

#[derive(Debug, Default)]
struct Tally {
    frames: u64,
    teleports: u64,
    edits: u64,
    settings_changes: u64,
    worlds: u64,
    saves: usize,
    failed_columns: usize,
}

struct Soak {
    game: Game,
    rng: Rng,
    /// Each loader and its world. The first two serve the default world.
    loaders: Vec<(Entity, Entity)>,
    markers: HashMap<BlockPos, Block>,
    tally: Tally,
}

#[cfg(feature = "save")]
fn open_store(folder: &Path) -> WorldStore {
    WorldStore::open(folder.join("soak.strata")).unwrap()
}

#[cfg(not(feature = "save"))]
fn open_store(_: &Path) -> WorldStore {
    WorldStore::new(MemoryStore::default()).unwrap()
}

fn random_settings(rng: &mut Rng) -> VoxelSettings {
    let width = WIDTHS[rng.usize(..WIDTHS.len())];
    settings(width)
        .with_chunk_size(width, if rng.bool() { 128 } else { 192 })
        .with_sky(rng.u8(..4) > 0)
        .with_view_distance(rng.u32(16..80))
        .with_horizon_distance(if rng.bool() { 0 } else { 600 })
}

impl Soak {
    fn new(store: WorldStore) -> Self {
        let plugins = VoxelPlugins.set(VoxelHorizonPlugin::without_renderer());
        let game = Game::with_plugins(plugins, settings(16), WorldSource::generator(Unreliable), |app| {
            app.insert_on_default_world(store).insert_resource(FrameBudget::default());
            record::<ColumnFailed>(app);
            record::<WorldSaved>(app);
        });
        Self { game, rng: Rng::with_seed(10), loaders: Vec::new(), markers: HashMap::new(), tally: default() }
    }

    fn add_loader(&mut self, world: Entity) {
        let loader = self.game.world_mut().spawn((ChunkLoader::default(), InWorld(world), ChildOf(world))).id();
        self.loaders.push((loader, world));
    }

    fn add_or_remove_world(&mut self) {
        if self.loaders.len() > self.rng.usize(2..4) {
            let (_, world) = self.loaders.remove(2);
            self.game.world_mut().despawn(world);
            return;
        }
        let settings = random_settings(&mut self.rng).with_seed(self.rng.u64(..));
        let store = if self.rng.bool() { WorldStore::new(MemoryStore::default()).unwrap() } else { default() };
        let placement = Transform::from_xyz(0.0, 300.0, 0.0).with_rotation(Quat::from_rotation_y(self.rng.f32()));
        let parts = (VoxelWorld::new(settings), WorldSource::generator(Unreliable), store, placement);
        let world = self.game.world_mut().spawn(parts).id();
        self.add_loader(world);
        self.tally.worlds += 1;
    }

    fn edit_near(&mut self, loader: Entity, world: Entity) {
        let (rng, is_default) = (&mut self.rng, world == self.game.world_entity());
        let at = BlockPos::containing(self.game.world().get::<Transform>(loader).unwrap().translation);
        let pos = at + ivec3(rng.i32(-24..24), rng.i32(56..80), rng.i32(-24..24));
        let block = self.game.block(BLOCKS[rng.usize(..BLOCKS.len())]);
        let result = self.game.edit(|mut voxels| {
            let mut voxels = voxels.in_world_mut(world);
            match rng.u8(..40) {
                0 => voxels.fill(BlockBox::around(pos, 12), block).map(drop),
                1..=4 => voxels.fill_sphere(pos, rng.f32() * 6.0, block).map(drop),
                5..=14 => {
                    let marker = pos.column().corner(MARKER_Y);
                    voxels.set(marker, block)?;
                    self.markers.extend(is_default.then_some((marker, block)));
                    voxels.attach(marker, Name::new("marker")).map(drop)
                }
                _ => voxels.set(pos, block).map(drop),
            }
        });
        match result {
            Ok(()) => self.tally.edits += 1,
            Err(AccessError::Unloaded(_)) => {}
            Err(AccessError::Damaged(pos)) => assert!(is_doomed(pos.column()), "{pos} is damaged"),
            Err(error) => panic!("an edit was refused: {error}"),
        }
    }

    fn frame(&mut self) {
        let (loader, world) = self.loaders[self.rng.usize(..self.loaders.len())];
        let is_default = world == self.game.world_entity();
        match self.rng.u32(..1000) {
            0..10 => {
                let to = ivec3(self.rng.i32(-ARENA..ARENA), 0, self.rng.i32(-ARENA..ARENA));
                self.game.teleport(loader, to.as_vec3());
                self.tally.teleports += 1;
            }
            10..12 => {
                let settings = random_settings(&mut self.rng);
                if is_default {
                    self.game.insert_resource(settings);
                } else {
                    self.game.world_mut().get_mut::<VoxelWorld>(world).unwrap().settings = settings;
                }
                self.tally.settings_changes += 1;
            }
            12..15 => self.add_or_remove_world(),
            15..20 => self.game.world_mut().get_mut::<WorldStore>(world).unwrap().request_save(),
            20..400 => self.edit_near(loader, world),
            _ => {}
        }
        self.game.update();
        let failures = recorded::<ColumnFailed>(&mut self.game);
        assert!(failures.iter().all(|failure| is_doomed(failure.pos)), "{failures:?}");
        self.tally.failed_columns += failures.len();
        self.tally.saves += recorded::<WorldSaved>(&mut self.game).len();
        self.tally.frames += 1;
        if self.tally.frames.is_multiple_of(FRAMES_PER_CHECK) {
            self.game.assert_consistent();
        }
    }

    /// Goes back to one small settled world, and returns its entities, apart from those of markers.
    fn reset(&mut self) -> usize {
        let default_world = self.game.world_entity();
        for (loader, world) in self.loaders.drain(..) {
            self.game.world_mut().despawn(if world == default_world { loader } else { world });
        }
        self.game.insert_resource(settings(16));
        self.game.settle();
        (0..2).for_each(|_| self.add_loader(default_world));
        self.game.settle();
        self.game.assert_consistent();
        self.game.world().entity_count() as usize - self.game.count::<BlockEntity>()
    }

    fn assert_markers_are_kept(&mut self) {
        self.game.hold(BlockBox::around((0, 0, 0), ARENA as u32 + 32));
        self.game.read(|voxels| {
            for (&pos, &block) in &self.markers {
                assert_eq!(voxels.block(pos), Ok(block), "the marker at {pos}");
                assert!(voxels.block_entity(pos).unwrap().is_some(), "the marker at {pos} has lost its entity");
            }
        });
    }
}

#[test]
#[ignore = "it runs for 20 minutes"]
fn nothing_breaks_or_grows_in_a_long_run() {
    let length = Duration::from_secs(env::var("SOAK_SECONDS").map_or(1200, |seconds| seconds.parse().unwrap()));
    let folder = tempfile::tempdir().unwrap();
    let (mut soak, started) = (Soak::new(open_store(folder.path())), Instant::now());
    let mut footprints = Footprints::default();
    soak.reset();
    for checkpoint in 1..=CHECKPOINTS {
        while started.elapsed() < length * checkpoint / CHECKPOINTS {
            soak.frame();
            thread::sleep(Duration::from_millis(4));
        }
        let footprint = footprints.take(soak.reset());
        println!("{:>5} s: {footprint}, {:?}", started.elapsed().as_secs(), soak.tally);
    }
    soak.assert_markers_are_kept();
    println!("all {} markers are kept", soak.markers.len());

    let unexpected: Vec<_> = logged("ERROR").into_iter().filter(|line| !line.contains(PANIC)).collect();
    assert!(unexpected.is_empty(), "{unexpected:#?}");
    assert!(soak.tally.edits > 0 && soak.tally.failed_columns > 0, "{:?}", soak.tally);
    footprints.assert_level();
}
