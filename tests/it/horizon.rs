//! The meshes of the far terrain, built without a renderer.

use crate::{
    meshes::{extent, quads},
    support::{Game, WIDTHS, flat, settings},
};
use bevy::prelude::*;
use bevy_strata::{
    generation::{Surface, Survey},
    horizon::VoxelHorizonPlugin,
    meshing::TerrainMesh,
    prelude::*,
    store::MemoryStore,
};
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

pub const GROUND: i32 = 8;

/// Flat stone that answers surveys, and counts what it is asked.
#[derive(Clone, Default)]
struct Plain {
    columns: Arc<AtomicUsize>,
    surveys: Arc<AtomicUsize>,
}

impl Generator for Plain {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        self.columns.fetch_add(1, Ordering::Relaxed);
        column.fill_layers(0..GROUND, column.context().registry().get("stone")?);
        Ok(())
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        self.surveys.fetch_add(1, Ordering::Relaxed);
        let stone = survey.context().registry().get("stone")?;
        survey.answer(|_, _| Some(Surface::new(GROUND - 1, stone)));
        Ok(())
    }
}

pub fn with_horizon(settings: VoxelSettings, source: WorldSource) -> Game {
    Game::with_plugins(VoxelPlugins.set(VoxelHorizonPlugin::without_renderer()), settings, source, |_| {})
}

fn plain(width: u32) -> Game {
    with_horizon(settings(width).with_horizon_distance(512), WorldSource::generator(Plain::default()))
}

/// The height and texture of each far surface over `(x, z)`, lowest first.
pub fn skyline(game: &mut Game, x: i32, z: i32) -> Vec<(i32, String)> {
    let mut tops = Vec::new();
    for (origin, quad) in quads(game, TerrainMesh::is_horizon) {
        let [low, high] = extent(origin, &quad);
        if quad.normal.y > 0.5 && (low.x..high.x).contains(&x) && (low.z..high.z).contains(&z) {
            tops.push((high.y, quad.texture.to_string()));
        }
    }
    tops.sort();
    tops
}

pub fn top(y: i32, texture: &str) -> (i32, String) {
    (y, texture.to_owned())
}

/// Checks every second block within 192 of the origin, near and far meshes together.
fn assert_covered_once(game: &mut Game) {
    const SIDE: i32 = 192;
    let mut layers = vec![0; (SIDE * SIDE) as usize];
    for (origin, quad) in quads(game, |_| true).into_iter().filter(|(_, quad)| quad.normal.y > 0.5) {
        let corners = extent(origin, &quad);
        assert_eq!(corners[0].y, GROUND);
        let [low, high] = corners.map(|corner| ((corner.xz() + SIDE + 1) / 2).clamp(IVec2::ZERO, IVec2::splat(SIDE)));
        for z in low.y..high.y {
            (low.x..high.x).for_each(|x| layers[(z * SIDE + x) as usize] += 1);
        }
    }
    for (index, count) in (0..).zip(layers) {
        assert_eq!(count, 1, "surfaces over ({}, {})", index % SIDE * 2 - SIDE, index / SIDE * 2 - SIDE);
    }
}

#[test]
fn four_kilometres_cost_at_most_three_times_the_near_quads_and_256_megabytes() {
    let near = VoxelSettings::default().with_view_distance(256);
    let mut game = with_horizon(near.clone(), WorldSource::default());
    game.world_mut().spawn(ChunkLoader::default());
    game.settle();
    let alone = game.status(|status| status.stats());
    game.insert_resource(near.with_horizon_distance(4096));
    game.settle();
    let all = game.status(|status| status.stats());
    assert!(all.quads > alone.quads && all.quads <= 3 * alone.quads, "{all:?} against {alone:?}");
    assert!(all.storage_bytes + all.quad_bytes <= 256_000_000, "{all:?}");
    assert_eq!(all.chunks, alone.chunks);

    let mut textures = Vec::new();
    let mut reach = [IVec3::ZERO; 2];
    for (origin, quad) in quads(&mut game, TerrainMesh::is_horizon) {
        let [low, high] = extent(origin, &quad);
        reach = [reach[0].min(low), reach[1].max(high)];
        if !textures.contains(&quad.texture) {
            textures.push(quad.texture);
        }
    }
    assert!(reach[0].xz().max_element() <= -4096 && reach[1].xz().min_element() >= 4096, "{reach:?}");
    for texture in ["water", "leaves", "grass_top", "sand", "snow"] {
        assert!(textures.contains(&texture.into()), "the horizon has no {texture}");
    }
}

#[test]
fn the_ground_is_covered_exactly_once_in_every_frame_of_a_flight() {
    for width in WIDTHS {
        let mut game = plain(width);
        let path = |frame: i32| vec3(frame as f32 * 2.0 - 120.0, 30.0, frame as f32 - 60.0);
        let (loader, mut frame) = (game.loader(path(0), 32), 0_i32);
        game.settle();
        game.until("the flight has ended", |game| {
            assert_covered_once(game);
            frame += 1;
            game.teleport(loader, path(frame.min(120)));
            frame > 120 && game.is_idle()
        });
        assert!(game.status(|status| status.is_meshed(BlockPos::containing(path(120)))));
    }
}

#[test]
fn a_longer_view_opens_no_hole_in_the_horizon() {
    let near = settings(16).with_horizon_distance(1024);
    let mut game = with_horizon(near.clone(), WorldSource::generator(Plain::default()));
    game.world_mut().spawn(ChunkLoader::default());
    game.settle();
    game.insert_resource(near.with_view_distance(128));
    game.until("the view has grown", |game| {
        assert_eq!(skyline(game, 1000, 10), [top(GROUND, "stone")]);
        game.is_idle()
    });
}

#[test]
fn a_tower_stays_on_the_skyline_after_leaving_and_after_reopening() {
    for width in WIDTHS {
        let (store, away) = (MemoryStore::default(), Vec3::X * 400.0);
        let open = |at: Vec3| {
            let mut game = plain(width);
            game.insert_on_default_world(WorldStore::new(store.clone()).unwrap());
            let loader = game.loader(at, 32);
            game.settle();
            (game, loader)
        };
        let (mut game, loader) = open(Vec3::ZERO);
        game.fill(BlockBox::new((5, GROUND, 5), (5, 59, 5)), "bricks");
        game.settle();
        assert!(skyline(&mut game, 5, 5).is_empty());
        game.teleport(loader, away);
        game.settle();
        assert_eq!(skyline(&mut game, 5, 5), [top(60, "bricks")]);
        assert!(!game.status(|status| status.is_loaded(BlockPos::new(5, 59, 5))));

        let world = game.world_entity();
        game.world_mut().get_mut::<WorldStore>(world).unwrap().request_save();
        game.until("it is saved", |game| !game.world().get::<WorldStore>(world).unwrap().is_saving());
        let (mut reopened, _) = open(away);
        assert_eq!(skyline(&mut reopened, 5, 5), [top(60, "bricks")]);
        assert_eq!(skyline(&mut reopened, 40, 5), [top(GROUND, "stone")]);
    }
}

#[test]
fn a_generator_without_a_survey_gets_a_horizon_that_gameplay_never_sees() {
    let mut game = with_horizon(settings(16).with_horizon_distance(256), flat(20));
    game.loader(Vec3::ZERO, 32);
    game.settle();
    for (x, z) in [(100, 0), (-250, 0), (150, -150)] {
        assert_eq!(skyline(&mut game, x, z), [top(20, "stone")]);
        game.read(|voxels| {
            assert!(matches!(voxels.block((x, 19, z)), Err(AccessError::Unloaded(_))));
            let down = Ray3d::new(BlockPos::new(x, 50, z).center(), Dir3::NEG_Y);
            assert!(matches!(voxels.raycast(down, 100.0), RayResult::Unloaded { .. }));
        });
    }
    game.insert_resource(settings(16));
    game.settle();
    assert!(quads(&mut game, TerrainMesh::is_horizon).is_empty());
}

#[test]
fn a_survey_needs_no_columns_and_a_headless_world_asks_for_neither() {
    let work = |make: fn(VoxelSettings, WorldSource) -> Game, horizon_distance: u32, loader: ChunkLoader| {
        let plain = Plain::default();
        let mut game =
            make(settings(16).with_horizon_distance(horizon_distance), WorldSource::generator(plain.clone()));
        game.world_mut().spawn(loader);
        game.settle();
        let is_meshed = !quads(&mut game, TerrainMesh::is_horizon).is_empty();
        (plain.columns.load(Ordering::Relaxed), plain.surveys.load(Ordering::Relaxed) > 0, is_meshed)
    };
    let (near_columns, ..) = work(Game::new, 0, ChunkLoader::default());
    assert_eq!(work(with_horizon, 1024, ChunkLoader::default()), (near_columns, true, true));
    assert_eq!(work(Game::new, 1024, ChunkLoader::default()), (near_columns, false, false));
    assert_eq!(work(with_horizon, 1024, ChunkLoader::headless()), (near_columns, false, false));
}
