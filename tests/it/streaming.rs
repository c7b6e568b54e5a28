//! Loaders, the life cycle of chunks, and what a game is told about it.

use crate::support::{Game, WIDTHS, flat, logged, record, recorded, settings};
use bevy::{
    diagnostic::{DiagnosticPath, DiagnosticsStore},
    prelude::*,
};
use bevy_strata::{
    block::PendingBlocks,
    coords::{ChunkPos, ColumnPos},
    generation::ChunkSource,
    meshing::{ChunkMeshed, TerrainMesh},
    prelude::*,
    schedule::FrameBudget,
    streaming::{ChunkLoaded, ChunkUnloaded, VoxelDiagnosticsPlugin},
    world::{Chunk, Subchunk},
};
use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering},
};

/// An empty world that notes what it loads, and can hold everything back.
#[derive(Clone, Default)]
struct Watched {
    loaded: Arc<Mutex<Vec<ColumnPos>>>,
    stalled: Arc<AtomicBool>,
}

impl ChunkSource for Watched {
    fn load(&self, column: &mut ColumnBuilder) -> Result {
        self.loaded.lock().unwrap().push(column.pos());
        Ok(())
    }

    fn poll(&self, _: ColumnPos) -> bool {
        !self.stalled.load(Ordering::Relaxed)
    }
}

fn recording(width: u32) -> Game {
    Game::with(settings(width), flat(8), |app| {
        record::<ChunkLoaded>(app);
        record::<ChunkMeshed>(app);
        record::<ChunkUnloaded>(app);
    })
}

fn positions<M: Message>(game: &mut Game, pos: impl Fn(&M) -> ChunkPos) -> Vec<ChunkPos> {
    let mut positions: Vec<_> = recorded::<M>(game).iter().map(pos).collect();
    positions.sort();
    positions
}

#[test]
fn a_loader_just_below_zero_is_in_chunk_minus_one() {
    for width in WIDTHS {
        let mut game = recording(width);
        game.loader(Vec3::new(-0.5, 20.0, 0.5), 0);
        game.settle();
        assert_eq!(positions::<ChunkLoaded>(&mut game, |loaded| loaded.pos), [ChunkPos::new(-1, 0)]);
        let width = width as i32;
        let readable = [0, -1, -width, -width - 1].map(|x| game.read(|voxels| voxels.block((x, 0, 0)).is_ok()));
        assert_eq!(readable, [false, true, true, false]);
    }
}

#[test]
fn the_nearest_chunks_load_first() {
    for width in WIDTHS {
        let source = Watched::default();
        let mut game = Game::new(settings(width), WorldSource::new(source.clone()));
        // With one task at a time, the source sees the order of the queue.
        game.world_mut().resource_mut::<FrameBudget>().tasks_per_thread = 0;
        game.loader(Vec3::splat(8.0), 48);
        game.settle();
        let layout = game.status(|status| status.layout()).unwrap();
        let distance = |column: &ColumnPos| {
            let chunk = layout.chunk_box(layout.chunk_at(column.corner(0)));
            (chunk.min().as_ivec3() - 15).max(-chunk.max().as_ivec3()).max(IVec3::ZERO).length_squared()
        };
        let distances: Vec<_> = source.loaded.lock().unwrap().iter().map(distance).collect();
        assert!(distances.is_sorted() && distances.last() > Some(&(48 * 48)), "{distances:?}");
    }
}

#[test]
fn two_distant_loaders_each_get_terrain_and_only_one_wants_meshes() {
    for width in WIDTHS {
        let mut game = Game::new(settings(width), flat(8));
        let [here, between, there] = [0, 1000, 2000].map(|x| BlockBox::around((x, 20, 0), 10));
        let viewer = game.loader(Vec3::ZERO, 32);
        game.world_mut().spawn((ChunkLoader::headless(), Transform::from_xyz(2000.0, 0.0, 0.0)));
        game.settle();
        let states = |game: &mut Game| {
            game.status(|status| [here, between, there].map(|area| (status.is_loaded(area), status.is_meshed(area))))
        };
        assert_eq!(states(&mut game), [(true, true), (false, false), (true, false)]);
        game.release(viewer);
        assert_eq!(states(&mut game), [(false, false), (false, false), (true, false)]);
        assert_eq!(game.count::<TerrainMesh>(), 0);
    }
}

#[test]
fn each_chunk_is_announced_once_when_loaded_meshed_and_unloaded() {
    for width in WIDTHS {
        let mut game = recording(width);
        let loader = game.loader(Vec3::ZERO, 40);
        game.settle();
        let loaded = positions::<ChunkLoaded>(&mut game, |loaded| loaded.pos);
        assert!(loaded.is_sorted_by(|a, b| a < b));
        assert_eq!(loaded.len(), game.status(|status| status.progress()).wanted);
        assert_eq!(positions::<ChunkMeshed>(&mut game, |meshed| meshed.pos), loaded);
        assert_eq!(positions::<ChunkUnloaded>(&mut game, |unloaded| unloaded.pos), []);
        game.release(loader);
        assert_eq!(positions::<ChunkUnloaded>(&mut game, |unloaded| unloaded.pos), loaded);
        assert_eq!((game.count::<Chunk>(), game.count::<Subchunk>()), (0, 0));
    }
}

#[test]
fn a_loaded_chunk_knows_its_subchunks_and_neighbours() {
    for width in WIDTHS {
        let mut game = recording(width);
        game.hold(BlockPos::default().into());
        let (entity, world) = (recorded::<ChunkLoaded>(&mut game)[0].chunk, game.world_entity());
        let chunk_of = |entity: Entity| game.world().get::<Chunk>(entity).unwrap();
        let chunk = chunk_of(entity);
        assert_eq!((chunk.world(), chunk.is_ready(), chunk.is_modified()), (world, true, false));
        let level = |&entity: &Entity| game.world().get::<Subchunk>(entity).unwrap().pos().level;
        assert!(chunk.subchunks().iter().map(level).eq(0..128 / width));
        for face in Face::ALL {
            let step = face.normal();
            let neighbor = chunk.neighbor(face).map(|entity| chunk_of(entity).pos());
            assert_eq!(neighbor, (step.y == 0).then_some(ChunkPos::new(step.x, step.z)));
        }
    }
}

#[test]
fn progress_and_readiness_follow_the_loading() {
    for width in WIDTHS {
        let (source, area) = (Watched::default(), BlockBox::around((0, 20, 0), 16));
        source.stalled.store(true, Ordering::Relaxed);
        let mut game = Game::new(settings(width), WorldSource::new(source.clone()));
        let readiness = |game: &mut Game| {
            game.status(|status| {
                [status.is_loaded(area), status.is_lit(area), status.is_meshed(area), status.progress().is_complete()]
            })
        };
        assert_eq!(readiness(&mut game), [false; 4]);
        game.loader(Vec3::ZERO, 40);
        (0..20).for_each(|_| game.update());
        let mut last = game.status(|status| status.progress());
        assert!(last.wanted > 0 && last.done == 0 && !game.is_idle());
        assert_eq!(readiness(&mut game), [false; 4]);

        source.stalled.store(false, Ordering::Relaxed);
        game.until("loading is complete", |game| {
            let progress = game.status(|status| status.progress());
            assert!(progress.wanted == last.wanted && progress.done >= last.done);
            last = progress;
            progress.is_complete()
        });
        assert_eq!((readiness(&mut game), last.fraction()), ([true; 4], 1.0));
    }
}

#[test]
fn turning_and_wobbling_over_a_border_unloads_nothing() {
    for width in WIDTHS {
        let mut game = recording(width);
        let loader = game.loader(Vec3::splat(0.5), 40);
        game.settle();
        for frame in 0..300 {
            let side = if frame % 2 == 0 { -0.5 } else { 0.5 };
            let pose = Transform::from_xyz(side, 20.0, side).with_rotation(Quat::from_rotation_y(frame as f32));
            game.world_mut().entity_mut(loader).insert(pose);
            game.update();
        }
        game.settle();
        assert_eq!(positions::<ChunkUnloaded>(&mut game, |unloaded| unloaded.pos), []);
    }
}

#[test]
fn despawning_a_world_with_work_under_way_leaves_nothing_behind() {
    for width in WIDTHS {
        let (mut game, mut rng) = (Game::new(settings(width), flat(8)), fastrand::Rng::with_seed(9));
        let loader = game.loader(Vec3::ZERO, 48);
        game.settle();
        game.fill(BlockBox::new((-20, 0, -20), (20, 30, 20)), "lamp");
        for _ in 0..60 {
            game.update();
            game.teleport(loader, Vec3::new(rng.f32(), 0.0, rng.f32()) * 300.0);
        }
        game.until("chunks are still arriving", |game| game.count::<Chunk>() > 0);
        game.teleport(loader, Vec3::splat(-900.0));
        game.update();
        assert!(!game.is_idle());
        let world = game.world_entity();
        game.release(world);
        (0..20).for_each(|_| game.update());
        let left = [game.count::<Chunk>(), game.count::<Subchunk>(), game.count::<TerrainMesh>()];
        assert_eq!((left, game.count::<ChildOf>()), ([0; 3], 0));
        assert_eq!(game.read(|voxels| voxels.block((0, 0, 0))), Err(AccessError::NoWorld));
    }
}

#[test]
fn a_world_without_a_loader_warns_once() {
    let mut game = Game::new(settings(16), flat(8));
    // The log is shared, so these worlds need entities that no other test's world has.
    game.world_mut().spawn_batch((0..50_000).map(|_| Name::new("filler")));
    let [lonely, served] = [(); 2].map(|()| game.world_mut().spawn((VoxelWorld::new(settings(16)), flat(8))).id());
    game.world_mut().spawn((ChunkLoader::headless(), InWorld(served)));
    (0..400).for_each(|_| game.update());
    let warnings = [lonely, served].map(|world| logged(&format!("world {world} has no loader")).len());
    assert_eq!(warnings, [1, 0]);
}

#[test]
fn queues_and_memory_are_diagnostics() {
    type Paths = VoxelDiagnosticsPlugin;
    let mut game = Game::with(settings(16), flat(8), |app| _ = app.add_plugins(VoxelDiagnosticsPlugin::default()));
    let value =
        |game: &Game, path: DiagnosticPath| game.world().resource::<DiagnosticsStore>().get(&path).unwrap().value();
    game.loader(Vec3::ZERO, 32);
    game.update();
    assert!(value(&game, Paths::LOAD_QUEUE) > Some(0.0));
    game.settle();
    for queue in [Paths::LOAD_QUEUE, Paths::LIGHT_QUEUE, Paths::MESH_QUEUE] {
        assert_eq!(value(&game, queue), Some(0.0));
    }
    let stats = game.status(|status| status.stats());
    assert_eq!((stats.chunks, stats.subchunks), (game.count::<Chunk>(), game.count::<Subchunk>()));
    assert!(stats.quads > 0 && stats.quad_bytes <= 12 * stats.quads);
    game.until("the diagnostics show the settled world", |game| {
        [Paths::CHUNKS, Paths::STORAGE_BYTES, Paths::QUADS, Paths::QUAD_BYTES].map(|path| value(game, path))
            == [stats.chunks, stats.storage_bytes, stats.quads, stats.quad_bytes].map(|count| Some(count as f64))
    });
}

#[test]
fn a_world_waits_while_a_game_holds_its_blocks_pending() {
    let hold = |app: &mut App| app.world_mut().resource_mut::<PendingBlocks>().hold("gems");
    let mut game = Game::with(settings(16), flat(20), hold);
    for _ in 0..3 {
        game.update();
    }
    assert!(game.status(|status| status.layout().is_none()));

    game.world_mut().resource_mut::<PendingBlocks>().release("gems");
    game.until("the world starts", |game| game.status(|status| status.layout().is_some()));
}
