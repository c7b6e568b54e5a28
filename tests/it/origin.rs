//! The floating origin, and what must not notice it.

use crate::{
    console::replies,
    support::{Game, flat, logged, settings},
};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{origin::*, prelude::*};

const FAR: [f64; 5] = [5000.0, 1e6, -1e8, 999_990_017.0, 0.0];

fn floating() -> Game {
    Game::with(settings(16), flat(8), |app| _ = app.add_plugins(VoxelOriginPlugin::default()))
}

fn traveller(game: &mut Game) -> Entity {
    game.world_mut().spawn((OriginFocus, AbsolutePosition::default(), ChunkLoader::headless().with_distance(16))).id()
}

fn travel(game: &mut Game, entity: Entity, to: DVec3) {
    game.world_mut().get_mut::<AbsolutePosition>(entity).unwrap().set(to);
    game.settle();
}

fn shown_at(game: &Game, entity: Entity) -> Vec3 {
    game.world().get::<GlobalTransform>(entity).unwrap().translation()
}

fn absolute(game: &Game, entity: Entity) -> DVec3 {
    game.world().resource::<FloatingOrigin>().to_absolute(shown_at(game, entity))
}

#[test]
fn the_focus_stays_near_the_origin_and_finds_its_blocks() {
    let mut game = floating();
    let focus = traveller(&mut game);
    for x in FAR {
        let place = DVec3::new(x + 0.125, 20.0, 0.875 - x);
        travel(&mut game, focus, place);
        let eye = shown_at(&game, focus);
        assert!(eye.abs().max_element() <= 256.0, "{eye}");
        assert_eq!(game.world().get::<AbsolutePosition>(focus).unwrap().get(), place);
        let hit = game.read(|voxels| voxels.raycast(Ray3d::new(eye, Dir3::NEG_Y), 30.0)).hit().unwrap();
        assert_eq!((hit.pos, hit.point), (BlockPos::containing_exactly(place.with_y(7.0)), eye.with_y(8.0)));
    }
}

#[test]
fn what_is_left_behind_returns_to_the_very_same_place() {
    #[derive(Resource, Default)]
    struct Total(DVec3);

    let mut game = floating();
    game.init_resource::<Total>()
        .add_observer(|shifted: On<OriginShifted>, mut total: ResMut<Total>| total.0 += shifted.offset.as_dvec3());
    let focus = traveller(&mut game);
    let start = Vec3::new(3.125, 9.5, -7.0625);
    let left = game.world_mut().spawn(Transform::from_translation(start)).id();
    let overlay = game.world_mut().spawn((Transform::from_translation(start), IgnoresOrigin)).id();
    let part = game.world_mut().spawn((Transform::IDENTITY, ChildOf(overlay))).id();
    for x in FAR {
        travel(&mut game, focus, DVec3::new(x, 20.0, x));
        assert_eq!(shown_at(&game, part), start);
        assert_eq!(game.world().resource::<Total>().0, -game.world().resource::<FloatingOrigin>().position());
    }
    assert_eq!(shown_at(&game, left), start);
}

#[test]
fn a_saved_entity_returns_to_where_it_stood() {
    let mut game = floating();
    let focus = traveller(&mut game);
    let places = FAR.map(|x| DVec3::new(x + 0.375, 8.5, 2.25));
    for place in places {
        travel(&mut game, focus, place);
        game.world_mut().spawn((SavedWithChunk, AbsolutePosition::new(place)));
        game.settle();
    }
    for place in places {
        travel(&mut game, focus, place);
        game.until("only the one that stood here is there", |game| game.count::<SavedWithChunk>() == 1);
        game.update();
        let ecs = game.world_mut();
        let entity = ecs.query_filtered::<Entity, With<SavedWithChunk>>().single(ecs).unwrap();
        assert_eq!(absolute(&game, entity), place);
    }
}

#[test]
fn a_far_block_entity_is_shown_at_its_block() {
    let mut game = floating();
    let focus = traveller(&mut game);
    for x in FAR {
        let middle = DVec3::new(x + 3.5, 7.5, 0.5);
        travel(&mut game, focus, middle);
        let pos = BlockPos::containing_exactly(middle);
        let chest = game.edit(|mut voxels| voxels.attach(pos, Name::new("chest"))).unwrap();
        let lid = game.world_mut().spawn((Transform::from_xyz(0.25, 0.5, 0.0), ChildOf(chest))).id();
        for _ in 0..2 {
            game.update();
            assert_eq!((absolute(&game, chest), absolute(&game, lid)), (middle, middle + DVec3::new(0.25, 0.5, 0.0)));
        }
    }
}

#[test]
fn a_position_that_is_not_finite_moves_nothing() {
    let mut game = floating();
    let focus = traveller(&mut game);
    let place = DVec3::new(1e6, 20.0, 0.0);
    travel(&mut game, focus, place);
    for bad in [f64::NAN, f64::INFINITY] {
        game.world_mut().resource_mut::<FloatingOrigin>().move_to(DVec3::splat(bad));
        travel(&mut game, focus, DVec3::splat(bad));
        assert_eq!(absolute(&game, focus), place);
    }
    assert_eq!(logged("is not moved, because its AbsolutePosition").len(), 2);
}

#[test]
fn the_console_drops_a_box_anywhere() {
    for x in [0, 100_000_000, -999_999_000] {
        let fill = |top: i32, state: &str| format!("fill {x} 119 0 {} {top} 3 {state}", x + 3);
        let reply =
            replies(&[], &[&fill(127, "air"), &fill(119, "stone"), &format!("drop {}.25 123 1.5", x + 2)]).remove(2);
        let found: Vec<f64> = reply.split(' ').filter_map(|word| word.parse().ok()).collect();
        let wanted = DVec3::new(format!("{}.25", x + 2).parse().unwrap(), 120.5, 1.5);
        assert!(found.len() == 3 && DVec3::from_slice(&found).abs_diff_eq(wanted, 0.01), "{reply}");
    }
}
