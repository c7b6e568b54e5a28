//! Actions that cause much work must spread it over frames. These tests count the work, and never time it.

use crate::{
    counting::Work,
    revisable::RevisableFloor,
    support::{Game, WIDTHS, flat, record, recorded, settings},
};
use bevy::{ecs::system::SystemState, platform::collections::HashSet, prelude::*};
use bevy_strata::{
    horizon::VoxelHorizonPlugin, meshing::TerrainMesh, prelude::*, streaming::ChunkUnloaded, world::Chunk,
};

/// In steps of work.
const BUDGETS: [u32; 2] = [0, 100];

/// Chunks that are quick to make.
fn shallow() -> VoxelSettings {
    settings(16).with_chunk_size(16, 32)
}

#[test]
fn loaders_that_cross_a_border_cost_only_their_own_rims() {
    // Such a loader has the blocks of 3×3 chunks.
    const RIM: u32 = 3;
    for count in [1, 10, 100] {
        let floor = RevisableFloor::default();
        let mut game = Game::new(shallow(), floor.source());
        let home = |number: u32| Vec3::new(8.0, 0.0, number as f32 * 1024.0);
        let loader = |number| (ChunkLoader::headless().with_distance(0), Transform::from_translation(home(number)));
        let loaders: Vec<_> = (0..count).map(|number| game.world_mut().spawn(loader(number)).id()).collect();
        game.settle();
        floor.take_loads();

        game.teleport(loaders[0], home(0) + Vec3::X * 16.0);
        let work = Work::to_settle(&mut game, 100, |_| {});
        assert_eq!([work.total("plan"), work.total("start_loads"), floor.take_loads()], [1, RIM, RIM]);

        for (number, &loader) in (0..).zip(&loaders) {
            game.teleport(loader, home(number) - Vec3::X * 16.0);
        }
        Work::to_settle(&mut game, 100, |_| {});
        assert_eq!(floor.take_loads(), count * RIM);
    }
}

#[test]
fn a_huge_fill_is_relit_in_groups_and_shown_a_part_at_a_time() {
    const MOST_MESHES_IN_A_FRAME: usize = 256;
    let area = BlockBox::new((-144, 8, -144), (143, 23, 143));
    let mut game = Game::new(shallow(), flat(8));
    game.loader(Vec3::ZERO, 208);
    game.settle();
    let mut changed = SystemState::<Query<(), Changed<TerrainMesh>>>::new(game.world_mut());
    _ = changed.get(game.world()).unwrap();
    game.fill(area, "stone");

    let mut shown = Vec::new();
    let work = Work::to_settle(&mut game, 100, |game| shown.push(changed.get(game.world()).unwrap().iter().count()));
    assert_eq!([work.total("light_small_edits"), work.total("mesh_small_edits")], [0, 0]);
    assert!(work.total("light_large_edits") > 8 && work.total("mesh_large_edits") > 8);
    assert!(shown.iter().sum::<usize>() >= area.columns().count(), "{shown:?}");
    assert!(shown.iter().all(|&count| count <= MOST_MESHES_IN_A_FRAME), "{shown:?}");
}

#[test]
fn many_revised_columns_are_taken_in_over_several_frames() {
    let area = BlockBox::new((0, 0, 0), (191, 0, 191));
    for budget in BUDGETS {
        let floor = RevisableFloor::default();
        let mut game = Game::new(shallow(), floor.source());
        game.hold(area);
        floor.take_loads();
        floor.revise(area, "sand");

        let mut loads = Vec::new();
        Work::to_settle(&mut game, budget, |_| loads.push(floor.take_loads()));
        assert!(loads.iter().all(|&count| count <= budget / 2 + 1), "{loads:?}");
        assert_eq!(loads.iter().sum::<u32>() as usize, area.columns().count());
        assert!(area.columns().all(|column| game.state_at(column.corner(0)) == "sand"));
    }
}

#[test]
fn as_many_scattered_edits_are_meshed_in_their_own_frame_at_every_width() {
    let area = BlockBox::new((-64, 0, -48), (63, 15, 47));
    assert_eq!(area.columns().count(), 48);
    for width in WIDTHS {
        let mut game = Game::new(settings(width).with_chunk_size(width, 64), flat(8));
        game.loader(Vec3::ZERO, 96);
        game.settle();
        for column in area.columns() {
            game.place(column.corner(8) + ivec3(8, 0, 8), "planks");
        }
        let work = Work::to_settle(&mut game, 0, |game| assert!(game.status(|status| status.is_meshed(area))));
        assert_eq!([work.total("mesh_small_edits"), work.total("mesh_large_edits")], [1, 0], "width {width}");
    }
}

#[test]
fn a_restart_hides_every_chunk_at_once_and_despawns_them_over_several_frames() {
    for budget in BUDGETS {
        let mut game = Game::with(shallow(), flat(8), record::<ChunkUnloaded>);
        game.loader(Vec3::ZERO, 64);
        game.settle();
        let ecs = game.world_mut();
        let mut chunks = ecs.query::<(Entity, &Chunk)>();
        let old: Vec<_> = chunks.iter(ecs).map(|(entity, _)| entity).collect();
        let ready = chunks.iter(ecs).filter(|(_, chunk)| chunk.is_ready()).count();
        game.insert_resource(shallow().with_seed(77));

        let mut left = vec![old.len()];
        Work::to_settle(&mut game, budget, |game| {
            if left.len() == 1 {
                assert_eq!(recorded::<ChunkUnloaded>(game).len(), ready);
                assert!(chunks.iter(game.world()).all(|(_, chunk)| !chunk.is_ready()));
                assert!(matches!(game.read(|voxels| voxels.block((0, 0, 0))), Err(AccessError::Unloaded(_))));
                assert_eq!(game.status(|status| status.stats()).quads, 0);
            }
            let places: HashSet<_> = chunks.iter(game.world()).map(|(_, chunk)| chunk.pos()).collect();
            assert_eq!(places.len(), game.count::<Chunk>(), "two chunks are in one place");
            left.push(old.iter().filter(|&&chunk| game.world().get_entity(chunk).is_ok()).count());
        });
        let most = budget as usize * 2 / 5 + 1;
        assert!(old.len() > 2 * most && left[0] - left[1] <= most, "{left:?}");
        // From then on, each new chunk also despawns the one in its place.
        assert!(left.windows(2).all(|pair| pair[0] - pair[1] <= budget as usize + 2), "{left:?}");
        assert_eq!((left.last(), game.count::<Chunk>()), (Some(&0), old.len()));
        game.assert_consistent();
    }
}

#[test]
fn stale_patches_of_the_horizon_are_remeshed_within_a_quarter_of_the_budget() {
    let plugins = VoxelPlugins.set(VoxelHorizonPlugin::without_renderer());
    let mut game = Game::with_plugins(plugins, shallow().with_horizon_distance(256), flat(8), |_| {});
    let registry = game.world().resource::<BlockRegistry>().clone();
    registry.define(BlockDefinition::new("marble")).unwrap();
    game.loader(Vec3::ZERO, 32);
    game.settle();
    let ecs = game.world_mut();
    let patches = ecs.query::<&TerrainMesh>().iter(ecs).filter(|mesh| mesh.is_horizon()).count() as u32;
    assert!(patches > 4);
    for (budget, layer) in [(0, Layer::Cutout), (12, Layer::Opaque), (100, Layer::Cutout)] {
        // A new look for any block makes every patch stale.
        registry.define(BlockDefinition::new("marble").layer(layer)).unwrap();
        let work = Work::to_settle(&mut game, budget, |_| {});
        assert!(work.total("refine_horizon") >= patches);
        assert!(work.most_in_a_frame("refine_horizon") <= budget / 4 + 1);
    }
}
