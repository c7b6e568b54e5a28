//! What the real streams do not show: timing, lava, drying, plants, waterlogging and a game's own fluids.

use super::{GROUND, in_yard, yard};
use crate::support::{Game, record, recorded};
use bevy::prelude::*;
use bevy_strata::{prelude::*, simulation::BlockDropped};

fn level_at(game: &mut Game, pos: impl Into<BlockPos>) -> Option<u8> {
    game.read(|voxels| voxels.registry().info(voxels.block(pos).unwrap()).fluid_level())
}

fn levels_eastward(game: &mut Game) -> Vec<u8> {
    (1..).map_while(|x| level_at(game, (x, GROUND, 0))).collect()
}

/// A ditch one block wide, from the origin to the east.
fn ditch(setup: impl FnOnce(&mut App)) -> Game {
    let mut game = in_yard(setup);
    game.fill(BlockBox::new((-1, GROUND, -1), (20, GROUND, 1)), "stone");
    game.fill(BlockBox::new((0, GROUND, 0), (19, GROUND, 0)), "air");
    game
}

#[test]
fn a_fluid_takes_one_step_in_each_delay() {
    for (fluid, delay, levels) in [("water", 5, &[1, 2, 3, 4, 5, 6, 7][..]), ("lava", 30, &[2, 4, 6])] {
        let mut game = in_yard(|_| {});
        game.place((0, GROUND, 0), fluid);
        for steps in 0..=levels.len() {
            game.tick(delay - 1);
            assert_eq!(levels_eastward(&mut game), levels[..steps]);
            game.tick(1);
            assert_eq!(levels_eastward(&mut game), levels[..levels.len().min(steps + 1)]);
        }
        game.place((0, GROUND, 0), "air");
        game.tick(delay * 10);
        assert_eq!(game.things_in(yard()), []);
    }
}

#[test]
fn reach_and_delay_come_from_the_block_file() {
    for reach in 1..=7 {
        let mut game = in_yard(|_| {});
        let levels = r#"["1", "2", "3", "4", "5", "6", "7", "8"]"#;
        game.define(&format!(
            r#"(fluids: {{"oil": (flow: (reach: {reach}, delay: 2))}}, blocks: [
                (name: "oil", model: "none", fluid: "oil"),
                (name: "flowing_oil", model: "none", fluid: "oil", properties: {{"level": {levels}}}),
            ])"#
        ));
        game.place((0, GROUND, 0), "oil");
        game.tick(2 * reach);
        let levels = levels_eastward(&mut game);
        assert!(levels.len() == reach as usize && levels.is_sorted_by(|a, b| a < b), "{levels:?}");
        game.tick(20);
        assert_eq!(levels_eastward(&mut game), levels);
    }
}

#[test]
fn only_water_breeds_sources() {
    for (fluid, between) in [("water", "water"), ("lava", "flowing_lava[level=2]")] {
        let mut game = ditch(|_| {});
        game.place((0, GROUND, 0), fluid);
        game.place((2, GROUND, 0), fluid);
        game.tick(100);
        assert_eq!(game.state_at((1, GROUND, 0)), between);
    }
}

#[test]
fn lava_and_water_make_three_kinds_of_rock() {
    let mut game = ditch(|_| {});
    game.place((0, GROUND, 0), "lava");
    game.tick(100);
    game.place((7, GROUND, 0), "water");
    game.tick(30);
    assert_eq!(game.state_at((3, GROUND, 0)), "cobblestone");

    game.place((0, GROUND + 1, 0), "water");
    game.tick(1);
    assert_eq!(game.state_at((0, GROUND, 0)), "obsidian");

    game.place((7, GROUND + 3, 0), "lava");
    game.tick(100);
    assert_eq!(game.state_at((7, GROUND, 0)), "stone");
}

#[test]
fn a_flow_washes_plants_away_and_says_so() {
    let mut game = ditch(record::<BlockDropped>);
    game.place((2, GROUND, 0), "red_flower");
    game.place((4, GROUND, 0), "torch");
    game.place((0, GROUND, 0), "water");
    game.tick(50);
    assert_eq!(levels_eastward(&mut game), [1, 2, 3, 4, 5, 6, 7]);
    let dropped: Vec<_> = recorded::<BlockDropped>(&mut game).iter().map(|it| (it.pos.x, it.block)).collect();
    assert_eq!(dropped, [(2, game.block("red_flower")), (4, game.block("torch"))]);
}

#[test]
fn a_flow_fills_waterloggable_blocks_and_leaves_them_dry_again() {
    let mut game = ditch(|_| {});
    game.fill(BlockBox::new((2, GROUND, 0), (3, GROUND, 0)), "fence");
    game.place((5, GROUND, 0), "slab");
    let before = game.things_in(yard());
    game.place((0, GROUND, 0), "water");
    game.tick(100);
    assert_eq!(game.state_at((3, GROUND, 0)), "fence[waterlogged=true]");
    assert_eq!(game.state_at((5, GROUND, 0)), "slab[type=bottom,waterlogged=true]");
    assert_eq!([4, 6, 7, 8].map(|x| level_at(&mut game, (x, GROUND, 0))), [Some(4), Some(6), Some(7), None]);

    game.place((0, GROUND, 0), "air");
    game.tick(200);
    assert_eq!(game.things_in(yard()), before);
}

#[test]
fn a_block_placed_waterlogged_is_a_source_and_a_closed_side_holds_it_back() {
    let mut game = ditch(|_| {});
    game.place((4, GROUND, 0), "stairs[facing=west,waterlogged=true]");
    game.tick(100);
    assert_eq!([3, 5].map(|x| level_at(&mut game, (x, GROUND, 0))), [None, Some(1)]);
}

#[test]
fn a_flow_sees_edits_of_every_size_in_land_that_it_has_read() {
    let dams =
        [(4, 4, 0), (4, 8, 3), (4, 20, 30)].map(|(west, east, up)| ((west, GROUND, -up), (east, GROUND + up, up)));
    for (from, to) in dams {
        let mut game = ditch(|_| {});
        game.place((0, GROUND, 0), "water");
        game.tick(10);
        game.fill(BlockBox::new(from, to), "bricks");
        game.tick(40);
        assert_eq!(levels_eastward(&mut game), [1, 2, 3]);
    }
}

#[test]
fn a_game_reads_height_and_flow() {
    let mut game = ditch(|_| {});
    game.place((0, GROUND + 2, 0), "water");
    game.fill(BlockBox::new((-1, GROUND + 2, -1), (1, GROUND + 2, 1)), "stone");
    game.place((0, GROUND + 2, 0), "water");
    game.tick(100);
    let mut fluid = |x, up| game.read(|voxels| voxels.fluid((x, GROUND + up, 0)).unwrap());
    assert_eq!(fluid(0, 2).map(|cell| (cell.height, cell.flow)), Some((0.875, Vec3::ZERO)));
    assert_eq!(fluid(0, 1).map(|cell| (cell.height, cell.flow)), Some((1.0, Vec3::NEG_Y)));
    let stream: Vec<_> = (1..=6).map(|x| fluid(x, 0).unwrap()).collect();
    assert!(stream.iter().all(|cell| cell.flow == Vec3::X) && stream.is_sorted_by(|a, b| a.height > b.height));
    assert_eq!(fluid(8, 0), None);
}

#[test]
fn without_the_plugins_nothing_flows() {
    let mut game = Game::new(crate::support::settings(16), crate::support::flat(GROUND));
    game.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(std::time::Duration::from_millis(100)));
    game.hold(yard());
    game.place((0, GROUND + 5, 0), "water");
    game.place((3, GROUND + 5, 0), "sand");
    (0..30).for_each(|_| game.update());
    assert_eq!(game.things_in(yard()).iter().map(|(pos, _)| pos.y).collect::<Vec<_>>(), [GROUND + 5; 2]);
}

#[test]
fn a_fluid_does_not_inherit_the_wait_of_a_slower_one() {
    for waited in [1, 10, 20] {
        let mut game = ditch(|_| {});
        game.place((0, GROUND, 0), "lava");
        game.tick(waited);
        game.place((0, GROUND, 0), "water");
        game.tick(5);
        assert_eq!(levels_eastward(&mut game), [1], "after {waited} ticks");
    }
}

#[test]
fn a_block_placed_waterlogged_is_a_source_where_a_flow_had_filled_another() {
    let mut game = ditch(|_| {});
    game.place((2, GROUND, 0), "fence");
    game.place((0, GROUND, 0), "water");
    game.tick(50);
    game.fill(BlockBox::new((0, GROUND, 0), (19, GROUND, 0)), "air");
    game.tick(10);
    game.place((2, GROUND, 0), "fence[waterlogged=true]");
    game.tick(50);
    assert_eq!([1, 2, 3].map(|x| level_at(&mut game, (x, GROUND, 0))), [Some(1), Some(0), Some(1)]);
}

#[test]
fn a_block_that_drops_off_leaves_a_source_only_if_it_was_one() {
    for (fence, spring, remains) in [("fence", "water", "air"), ("fence[waterlogged=true]", "air", "water")] {
        let mut game = ditch(|_| {});
        game.define(r#"(rules: [(names: ["fence"], needs: [(side: Above)])])"#);
        game.place((2, GROUND + 1, 0), "stone");
        game.place((2, GROUND, 0), fence);
        game.place((0, GROUND, 0), spring);
        game.tick(50);
        assert_eq!(game.state_at((2, GROUND, 0)), "fence[waterlogged=true]");
        game.place((2, GROUND + 1, 0), "air");
        game.tick(10);
        game.place((0, GROUND, 0), "stone");
        game.tick(200);
        assert_eq!(game.state_at((2, GROUND, 0)), remains);
    }
}
