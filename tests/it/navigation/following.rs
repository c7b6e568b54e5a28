//! Characters walk the paths that are found for them.

use super::search;
use crate::{
    motion::{GROUND, TICK, run_for, state_of, yard},
    support::Game,
};
use bevy::{ecs::entity_disabling::Disabled, math::DVec3, prelude::*};
use bevy_strata::{motion::*, navigation::*, prelude::*, schedule::FrameBudget};

/// Walks `path` with no plugin, and fails if the character loses its way.
fn walk(game: &mut Game, character: &Character, path: Path) {
    let (mut state, goal) = (CharacterState::at(path.point(0)), path.point(path.cells().len() - 1));
    let mut route = Route::new(path, state.position);
    game.read(|voxels| {
        let mut shapes = BlockShapes::default();
        let mut mover = Mover::new(voxels.view(), &mut shapes);
        while !route.is_finished() {
            let input = route.steer(character, &state, TICK);
            mover.step(character, &mut state, input, TICK).unwrap();
            assert!(!route.is_lost(), "it is lost at {state:?} on {route:?}");
        }
    });
    assert!(state.position.distance(goal) < 1.5, "it ends at {state:?}, and not at {goal}");
}

fn status(game: &Game, mob: Entity) -> FollowerStatus {
    game.world().get::<PathFollower>(mob).unwrap().status()
}

fn send(game: &mut Game, mob: Entity, x: f64, z: f64) {
    game.world_mut().get_mut::<PathFollower>(mob).unwrap().go_to(DVec3::new(x, GROUND.into(), z));
}

fn spawn_mob(game: &mut Game) -> Entity {
    game.world_mut().spawn((PathFollower::default(), Transform::from_xyz(3.5, GROUND as f32, 10.5))).id()
}

#[test]
fn a_route_leads_through_a_door_a_moat_and_over_a_tower() {
    let mut game = yard();
    game.fill(BlockBox::new((0, GROUND, 4), (31, GROUND + 12, 6)), "stone");
    game.fill(BlockBox::new((1, GROUND, 5), (30, GROUND + 12, 5)), "air");
    let course = [
        ((3, GROUND), (3, GROUND), "slab"),
        ((5, GROUND), (5, GROUND), "planks"),
        ((7, GROUND), (7, GROUND + 1), "door[facing=east,open=true]"),
        ((10, 1), (14, GROUND - 1), "water"),
        ((17, GROUND), (17, GROUND + 5), "ladder[facing=west]"),
        ((18, GROUND), (20, GROUND + 5), "stone"),
        ((21, GROUND), (21, GROUND + 5), "ladder[facing=east]"),
        ((24, GROUND), (24, GROUND), "stairs[facing=east]"),
        ((26, GROUND), (27, GROUND), "snow_layer"),
    ];
    for ((x0, y0), (x1, y1), state) in course {
        game.fill(BlockBox::new((x0, y0, 5), (x1, y1, 5)), state);
    }
    for (from, to) in [(1, 30), (30, 1)] {
        let path = search(&mut game, &Walker::default(), (from, GROUND, 5), (to, GROUND, 5)).unwrap();
        assert_eq!(path.outcome(), PathOutcome::Reached);
        walk(&mut game, &Character::default(), path);
    }
}

#[test]
fn characters_of_many_sizes_walk_their_paths_over_rough_ground() {
    let (mut game, mut rng) = (yard(), fastrand::Rng::with_seed(24));
    for _ in 0..70 {
        let corner = IVec3::new(rng.i32(5..24), GROUND, rng.i32(0..29));
        game.fill(
            BlockBox::new(corner, corner + IVec3::new(rng.i32(0..3), rng.i32(-2..3).max(0), rng.i32(0..3))),
            "stone",
        );
    }
    let mut reached = 0;
    for (width, height) in [(0.3, 0.5), (0.6, 1.8), (0.9, 0.9), (1.4, 2.7)] {
        for speed in [1.5, 4.3, 6.0].into_iter().cycle().take(12) {
            let character = Character::default().with_size(width, height).with_walk_speed(speed);
            let (start, goal) = ((1, GROUND, rng.i32(1..29)), (28, GROUND, rng.i32(1..29)));
            let path = search(&mut game, &Walker::from(&character), start, goal).unwrap();
            reached += usize::from(path.outcome() == PathOutcome::Reached);
            walk(&mut game, &character, path);
        }
    }
    assert!(reached > 24, "only {reached} paths got there");
}

#[test]
fn a_follower_goes_around_a_wall_that_is_built_in_its_way() {
    let mut game = yard();
    let mob = spawn_mob(&mut game);
    assert_eq!(status(&game, mob), FollowerStatus::Idle);
    // At no speed it is never stuck, so only the journal can tell it of the wall.
    game.world_mut().entity_mut(mob).insert(Character::default().with_walk_speed(0.0));
    send(&mut game, mob, 28.5, 10.5);
    game.until("it has a path", |game| status(game, mob) == FollowerStatus::Walking);
    let wall = BlockBox::new((24, GROUND, 5), (24, GROUND + 2, 15));
    let heads_into_wall = |game: &Game| {
        let route = game.world().get::<PathFollower>(mob).unwrap().route().unwrap();
        route.path().cells().iter().any(|&pos| wall.contains(pos))
    };
    assert!(heads_into_wall(&game));
    game.fill(wall, "stone");
    game.until("it has another", |game| !heads_into_wall(game));
    game.world_mut().entity_mut(mob).insert(Character::default());
    game.until("it arrives", |game| status(game, mob) == FollowerStatus::Arrived);
    assert!(state_of(&game, mob).position.distance(DVec3::new(28.5, GROUND.into(), 10.5)) < 0.5);

    send(&mut game, mob, 28.5, 20.5);
    assert_eq!(status(&game, mob), FollowerStatus::Searching);
    game.until("it arrives again", |game| status(game, mob) == FollowerStatus::Arrived);
    assert!(state_of(&game, mob).position.z > 20.0);
}

#[test]
fn a_follower_that_is_disabled_while_it_waits_to_search_goes_on_afterwards() {
    let mut game = yard();
    // One search at a time, so the second has to wait.
    game.world_mut().resource_mut::<FrameBudget>().tasks_per_thread = 0;
    let mobs = [spawn_mob(&mut game), spawn_mob(&mut game)];
    run_for(&mut game, 0.5);
    mobs.into_iter().for_each(|mob| send(&mut game, mob, 8.5, 10.5));
    game.update();
    mobs.into_iter().for_each(|mob| _ = game.world_mut().entity_mut(mob).insert(Disabled));
    game.update();
    mobs.into_iter().for_each(|mob| _ = game.world_mut().entity_mut(mob).remove::<Disabled>());
    game.until("both arrive", |game| mobs.iter().all(|&mob| status(game, mob) == FollowerStatus::Arrived));
}

#[test]
fn a_blocked_follower_waits_as_near_as_it_can_until_the_way_opens() {
    let mut game = yard();
    let (mob, wall) = (spawn_mob(&mut game), BlockBox::new((10, GROUND, -40), (10, GROUND + 2, 70)));
    let wall = game.read(|voxels| wall.iter().filter(|&pos| voxels.block(pos).is_ok()).collect::<Vec<_>>());
    wall.iter().for_each(|&pos| game.place(pos, "stone"));
    send(&mut game, mob, 14.5, 10.5);
    game.until("it gives up", |game| status(game, mob) == FollowerStatus::Blocked);
    assert!(state_of(&game, mob).position.x > 9.0);
    game.fill(BlockBox::new((10, GROUND, 20), (10, GROUND + 2, 20)), "air");
    game.until("it arrives", |game| status(game, mob) == FollowerStatus::Arrived);

    send(&mut game, mob, f64::NAN, 0.0);
    run_for(&mut game, 1.0);
    assert_eq!(game.world().get::<PathFollower>(mob).unwrap().error(), Some(&PathError::NotFinite));
}
