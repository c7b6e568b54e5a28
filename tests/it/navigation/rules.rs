//! Costs, fluids, panels, limits and staleness.

use super::search;
use crate::{
    motion::{GROUND, yard},
    support::Game,
};
use bevy::math::DVec3;
use bevy_strata::{block::BlockSet, navigation::*, prelude::*};

const WEST: BlockPos = BlockPos::new(5, GROUND, 10);
const EAST: BlockPos = BlockPos::new(15, GROUND, 10);

fn across(game: &mut Game, walker: &Walker) -> Path {
    search(game, walker, WEST, EAST).unwrap()
}

fn gets_across(game: &mut Game, walker: &Walker) -> bool {
    across(game, walker).outcome() == PathOutcome::Reached
}

/// All the land between the two ends, at these heights.
fn divide(from: i32, to: i32) -> BlockBox {
    BlockBox::new((10, from, 0), (11, to, 31))
}

/// The yard, with a wall around it that keeps searches off the unloaded land.
fn pen() -> Game {
    let mut game = yard();
    game.fill(BlockBox::new((0, GROUND, 0), (31, GROUND + 9, 31)), "stone");
    game.fill(BlockBox::new((1, GROUND, 1), (30, GROUND + 9, 30)), "air");
    game
}

#[test]
fn a_cost_turns_it_aside_once_that_is_cheaper() {
    let mut game = pen();
    game.fill(BlockBox::new((10, GROUND - 1, 8), (10, GROUND - 1, 12)), "dirt");
    for (blocks, cost) in ["dirt", "#soil"].into_iter().flat_map(|blocks| (1..12).map(move |cost| (blocks, cost))) {
        let mut walker = Walker::default().with_cost(blocks, cost as f32);
        (walker.diagonals, walker.slack) = (false, 0.0);
        assert_eq!(across(&mut game, &walker).cost(), (9 + cost).min(16) as f32);
    }
    game.fill(divide(GROUND - 1, GROUND - 1), "lava");
    assert_eq!(across(&mut game, &Walker::default()).outcome(), PathOutcome::Unreachable);
    assert!(gets_across(&mut game, &Walker::default().with_cost("lava", 5.0)));
}

#[test]
fn each_kind_of_swimmer_crosses_what_it_should() {
    let mut game = pen();
    let mut crosses_after = |area: BlockBox, state: &str| {
        game.fill(area, state);
        let kinds = [Swimming::Never, Swimming::Surface, Swimming::Dive];
        kinds.map(|swimming| gets_across(&mut game, &Walker::default().with_swimming(swimming)))
    };
    let moat = |depth: i32| BlockBox::new((8, GROUND - depth, 1), (13, GROUND - 1, 30));
    assert_eq!(crosses_after(moat(1), "water"), [true, true, true]);
    assert_eq!(crosses_after(moat(3), "water"), [false, true, true]);
    assert_eq!(crosses_after(divide(GROUND - 1, GROUND + 9), "stone"), [false, false, true]);
}

#[test]
fn doors_ladders_and_slabs_count_by_their_shapes() {
    let (mut game, walker) = (pen(), Walker::default());
    game.fill(divide(GROUND, GROUND + 1), "stone");
    assert!(!gets_across(&mut game, &walker));
    // From the slab, the wall is still a block and a half high.
    for (step, is_enough) in [("slab", false), ("planks", true), ("air", false)] {
        game.place((9, GROUND, 20), step);
        assert_eq!(gets_across(&mut game, &walker), is_enough, "{step}");
    }

    let doorway = BlockBox::new((10, GROUND, 4), (11, GROUND + 1, 4));
    for is_open in [true, false] {
        game.fill(doorway, &format!("door[facing=east,open={is_open}]"));
        assert_eq!(gets_across(&mut game, &walker), is_open);
    }

    game.fill(BlockBox::new((9, GROUND, 20), (9, GROUND + 1, 20)), "ladder[facing=west]");
    let mut clumsy = walker.clone();
    clumsy.ladders = false;
    assert!(gets_across(&mut game, &walker) && !gets_across(&mut game, &clumsy));
}

#[test]
fn a_post_that_is_taller_than_its_cell_counts_with_its_whole_height() {
    const POST: &str = r#"(
        blocks: [(name: "tall_post", model: "tall_post", texture: "planks")],
        models: {"tall_post": (parts: [(to: (16, 16, 16))], collision: [(from: (6, 0, 6), to: (10, 24, 10))])},
    )"#;
    let (mut game, mut walker) = (pen(), Walker::default());
    game.world().resource::<BlockRegistry>().define(BlockSet::from_ron(POST).unwrap()).unwrap();
    game.settle();
    game.fill(divide(GROUND, GROUND), "tall_post");
    assert!(!gets_across(&mut game, &walker));
    walker.climb = 2;
    assert!(gets_across(&mut game, &walker));
}

#[test]
fn a_search_that_cannot_finish_says_why_and_leads_nearer() {
    let mut game = yard();
    game.hold(BlockBox::new((0, 0, 0), (79, 0, 79)));
    let mut hasty = Walker::default();
    hasty.max_work = 4;
    let partial = across(&mut game, &hasty);
    assert_eq!((partial.outcome(), partial.work()), (PathOutcome::OutOfWork, 4));
    assert_eq!(partial.cells().last(), Some(&BlockPos::new(9, GROUND, 10)));

    let walker = Walker::default();
    let beyond = search(&mut game, &walker, WEST, (5, GROUND, -500)).unwrap();
    assert!(beyond.outcome() == PathOutcome::OutOfArea && beyond.cells().last().unwrap().z <= 0);
    for goal in [(15, 1, 10), (15, 20, 10)] {
        let path = search(&mut game, &walker, WEST, goal).unwrap();
        assert!(path.outcome() == PathOutcome::Unreachable && path.work() < 300, "{path:?}");
        assert_eq!(path.cells().last(), Some(&EAST));
    }
    game.fill(BlockBox::around((40, GROUND, 40), 3), "stone");
    game.fill(BlockBox::new((39, GROUND, 39), (41, GROUND + 1, 41)), "air");
    let walled_in = search(&mut game, &walker, (30, GROUND, 30), (40, GROUND, 40)).unwrap();
    assert!(walled_in.outcome() == PathOutcome::Unreachable && walled_in.work() <= 1024, "{walled_in:?}");
}

#[test]
fn a_bad_start_or_walker_is_named() {
    let (mut game, walker) = (yard(), Walker::default());
    for (walker, start, cause) in [
        (walker.clone(), (5, 1, 5), "inside the ground"),
        (walker.clone(), (5, 30, 5), "in the air"),
        (walker.clone(), (900, GROUND, 5), "not loaded"),
        (walker.clone(), (i32::MAX, i32::MIN, 5), "out of bounds"),
        (walker.clone().with_size(0, 2), (5, GROUND, 5), "`width`"),
        (walker.clone().with_cost("stone", f32::NAN), (5, GROUND, 5), "`cost`"),
    ] {
        let error = search(&mut game, &walker, start, EAST).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let from_nan = game.read(|voxels| PathSearch::between_points(&voxels, &walker, DVec3::NAN, DVec3::ZERO).err());
    assert_eq!(from_nan, Some(PathError::NotFinite));
}

#[test]
fn a_path_goes_stale_only_by_changes_along_it() {
    let mut game = yard();
    let is_stale = |game: &mut Game, path: &mut Path| game.read(|voxels| path.is_stale(voxels.journal().unwrap()));
    for pos in BlockBox::new((10, GROUND - 2, 9), (10, GROUND + 2, 11)).iter() {
        let (mut path, old) = (across(&mut game, &Walker::default()), game.state_at(pos));
        assert!(!is_stale(&mut game, &mut path));
        game.place(pos, "glass");
        let matters = pos.z == 10 && (GROUND - 1..=GROUND + 1).contains(&pos.y);
        assert_eq!(is_stale(&mut game, &mut path), matters, "{pos}");
        game.place(pos, &old);
    }
    let mut path = across(&mut game, &Walker::default());
    game.fill(BlockBox::new((0, GROUND, 0), (15, GROUND + 3, 9)), "glass");
    assert!(!is_stale(&mut game, &mut path));
    game.fill(BlockBox::new((0, GROUND, 0), (15, GROUND + 3, 10)), "bricks");
    assert!(is_stale(&mut game, &mut path));
}
