//! Paths, and characters that follow them.

use super::support::{FLOOR, GROUND, Game, STEP};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{
    block::BlockFilter,
    motion::{BlockShapes, Character, CharacterInput, CharacterState, Mover},
    navigation::{
        FollowerStatus, NavigationSystems, Path, PathError, PathFollower, PathOutcome, PathSearch, Route, Swimming,
        VoxelNavigationPlugin, Walker,
    },
    prelude::*,
};

const START: BlockPos = BlockPos::new(4, GROUND, 4);
const GOAL: BlockPos = BlockPos::new(16, GROUND, 4);
const START_POINT: DVec3 = DVec3::new(4.5, FLOOR, 4.5);
const GOAL_POINT: DVec3 = DVec3::new(16.5, FLOOR, 4.5);

/// A wall stands between the start and the goal.
fn walled(setup: impl FnOnce(&mut App)) -> Game {
    let mut game = Game::in_yard(setup);
    game.fill((10, GROUND, 1), (10, GROUND + 3, 8), "stone");
    game
}

fn search(
    game: &mut Game,
    walker: &Walker,
    start: impl Into<BlockPos>,
    goal: impl Into<BlockPos>,
) -> Result<Path, PathError> {
    let search: PathSearch = game.read(|voxels| PathSearch::new(voxels, walker, start, goal))?;
    std::thread::spawn(move || search.run()).join().unwrap()
}

pub fn by_hand() {
    let character = Character::default();
    let w: Walker = Walker::from(&character).with_size(1, 2).with_swimming(Swimming::Never);
    let _: ([u32; 4], [bool; 2], f32) = ([w.width, w.height, w.climb, w.drop], [w.diagonals, w.ladders], w.slack);
    let _: [u32; 3] = [w.max_work, w.detour, w.range];
    assert!(w.max_work <= Walker::MAX_WORK && w.detour <= Walker::MAX_DETOUR && w.range <= Walker::MAX_RANGE);
    assert_eq!([w.swimming, Walker::default().swimming], [Swimming::Never, Swimming::Surface]);
    assert_eq!(Walker::default().with_swimming(Swimming::Dive).swimming, Swimming::Dive);
    let area: BlockBox = w.search_area(START, GOAL);
    assert!(area.contains(START) && area.contains(GOAL));

    let mut game = walled(|_| {});
    let mut path = search(&mut game, &w, START, GOAL).unwrap();
    let (cells, cost, work): (Vec<BlockPos>, f32, u32) = (path.cells().to_vec(), path.cost(), path.work());
    assert_eq!((path.outcome(), cells[0], cells[cells.len() - 1]), (PathOutcome::Reached, START, GOAL));
    assert!(cost > 12.0 && work > 0 && cells.iter().all(|&cell| game.has(cell, "air")));
    assert_eq!(path.point(0), START_POINT);
    let between = game.read(|voxels| PathSearch::between_points(voxels, &w, START_POINT, GOAL_POINT)).unwrap();
    assert_eq!(between.run().unwrap().cells().to_vec(), cells);
    let dear =
        w.clone().with_cost("stone", 2.0).with_cost(BlockFilter::new(|info| info.has_tag("log")), Walker::MAX_COST);
    assert!(search(&mut game, &dear, START, GOAL).unwrap().cost() > cost);

    let mut state = CharacterState::at(START_POINT);
    let mut route = Route::new(path.clone(), state.position);
    game.read(|voxels| {
        let mut shapes = BlockShapes::default();
        let mut mover = Mover::new(voxels.view(), &mut shapes);
        while !route.is_finished() {
            let input: CharacterInput = route.steer(&character, &state, STEP);
            mover.step(&character, &mut state, input, STEP).unwrap();
            assert!(!route.is_lost());
        }
    });
    assert_eq!(route.next_index(), route.path().cells().len());
    assert!(state.position.distance(GOAL_POINT) < 1.0);

    assert!(!game.read(|voxels| path.is_stale(voxels.journal().unwrap())));
    game.put(cells[cells.len() / 2], "stone");
    assert!(game.read(|voxels| path.is_stale(voxels.journal().unwrap())));

    game.fill((20, GROUND, 20), (26, GROUND + 4, 26), "stone");
    game.fill((22, GROUND, 22), (24, GROUND + 2, 24), "air");
    let mut hasty = w.clone();
    hasty.max_work = 2;
    assert_eq!(search(&mut game, &w, (23, GROUND, 23), GOAL).unwrap().outcome(), PathOutcome::Unreachable);
    assert_eq!(search(&mut game, &w, START, (500, GROUND, 4)).unwrap().outcome(), PathOutcome::OutOfArea);
    assert_eq!(search(&mut game, &hasty, START, GOAL).unwrap().outcome(), PathOutcome::OutOfWork);

    let (buried, aloft) = (BlockPos::new(4, 2, 4), BlockPos::new(4, 30, 4));
    assert_eq!(search(&mut game, &w, buried, GOAL).err(), Some(PathError::StartBlocked(buried)));
    assert_eq!(search(&mut game, &w, aloft, GOAL).err(), Some(PathError::StartInAir(aloft)));
    let unloaded = search(&mut game, &w, (5000, GROUND, 0), GOAL);
    assert!(matches!(unloaded, Err(PathError::Access(AccessError::Unloaded(_)))));
    let nowhere = game.read(|voxels| PathSearch::between_points(voxels, &w, DVec3::NAN, GOAL_POINT));
    assert_eq!(nowhere.err(), Some(PathError::NotFinite));
    match search(&mut game, &w.with_size(0, 2), START, GOAL) {
        Err(PathError::OutOfRange { field, min, max, .. }) => {
            assert!(field == "width" && min == 1.0_f64 && max >= 16.0_f64)
        }
        other => panic!("{other:?}"),
    }
}

pub fn with_a_follower() {
    let mut game = walled(|app| {
        app.add_plugins(VoxelNavigationPlugin::default());
        app.add_systems(Update, (|| {}).before(NavigationSystems::Plan));
        app.add_systems(FixedUpdate, (|| {}).after(NavigationSystems::Steer));
    });
    let mut follower: PathFollower = PathFollower::new(Walker::default()).with_stop_distance(1.0);
    assert_eq!((follower.status(), follower.stop_distance, follower.walker.height), (FollowerStatus::Idle, 1.0, 2));
    follower.go_to(GOAL_POINT);
    assert_eq!((follower.status(), follower.destination()), (FollowerStatus::Searching, Some(GOAL_POINT)));

    let mob = game.spawn((follower, CharacterState::at(START_POINT)));
    let status = |game: &Game| game.get::<PathFollower>(mob).unwrap().status();
    game.until(|game| status(game) == FollowerStatus::Walking);
    let route: Option<&Route> = game.get::<PathFollower>(mob).unwrap().route();
    assert_eq!(route.unwrap().path().outcome(), PathOutcome::Reached);
    game.until(|game| status(game) == FollowerStatus::Arrived);
    assert!(game.get::<CharacterState>(mob).unwrap().position.distance(GOAL_POINT) < 1.5);

    game.ecs().get_mut::<PathFollower>(mob).unwrap().stop();
    assert_eq!(status(&game), FollowerStatus::Idle);

    let mut misfit = PathFollower::new(Walker::default().with_size(0, 2));
    misfit.go_to(GOAL_POINT);
    let misfit = game.spawn((misfit, CharacterState::at(START_POINT)));
    game.until(|game| game.get::<PathFollower>(misfit).unwrap().status() == FollowerStatus::Blocked);
    let error: Option<&PathError> = game.get::<PathFollower>(misfit).unwrap().error();
    assert!(matches!(error, Some(PathError::OutOfRange { .. })));
}
