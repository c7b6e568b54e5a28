//! A save opens whole after the game has changed around it.

use super::{GROUND, Slot, chest_at, exit, place_chest, play, visit};
use crate::{
    network::contents::Contents,
    support::{Game, WIDTHS, flat, settings},
};
use bevy::prelude::*;
use bevy_strata::prelude::*;

#[test]
fn blocks_biomes_and_light_are_the_same_after_the_chunk_width_changes() {
    let (slot, area) = (Slot::new(), BlockBox::new((0, 0, 0), (47, 127, 31)));
    let mut game = play(settings(32), WorldSource::default(), slot.store());
    game.hold(area);
    let mut rng = fastrand::Rng::with_seed(7);
    // The last sixteen blocks of the area are lit and shaded by the edits, but hold none.
    for _ in 0..60 {
        let center = BlockPos::new(rng.i32(2..30), rng.i32(40..90), rng.i32(2..30));
        let state = rng.choice(["air", "air", "lamp", "water", "leaves", "stairs[facing=east]"]).unwrap();
        game.fill(BlockBox::around(center, rng.u32(..3)), state);
    }
    let before = Contents::of(&mut game, area);
    exit(game);
    for width in WIDTHS {
        let mut game = play(settings(width), WorldSource::default(), slot.store());
        Contents::of(&mut game, area).assert_same_as(&before);
    }
}

#[test]
fn blocks_may_be_added_reordered_removed_and_brought_back() {
    let (slot, spots) = (Slot::new(), [1, 2, 3].map(|x| BlockPos::new(x, GROUND, 1)));
    let play_with = |names: &[&str]| {
        let mut game = slot.play(16);
        for &name in names {
            let block = BlockDefinition::new(name).property("cut", ["rough", "smooth"]);
            game.world().resource::<BlockRegistry>().define(block).unwrap();
        }
        game.hold(spots[0].into());
        game
    };
    let is_placeholder = |game: &mut Game, pos: BlockPos| {
        game.read(|voxels| voxels.registry().info(voxels.block(pos).unwrap()).is_placeholder())
    };
    let states = ["marble[cut=smooth]", "basalt[cut=rough]", "slate[cut=smooth]"];

    let mut game = play_with(&["marble", "basalt"]);
    game.place(spots[0], states[0]);
    game.place(spots[1], states[1]);
    exit(game);

    let mut game = play_with(&["basalt", "slate"]);
    game.place(spots[2], states[2]);
    assert_eq!(spots.map(|pos| game.state_at(pos)), states);
    assert_eq!(spots.map(|pos| is_placeholder(&mut game, pos)), [true, false, false]);
    exit(game);

    let mut game = play_with(&["slate", "basalt", "marble"]);
    assert_eq!(spots.map(|pos| game.state_at(pos)), states);
    assert_eq!(spots.map(|pos| is_placeholder(&mut game, pos)), [false; 3]);
}

#[test]
fn what_lies_outside_a_reduced_height_stays_in_the_file() {
    let (slot, [low, middle, high]) = (Slot::new(), [3, 20, 100].map(|y| BlockPos::new(5, y, 5)));
    let mut game = slot.play(16);
    game.hold(low.into());
    game.place(low, "gold_ore");
    place_chest(&mut game, high, 9);
    exit(game);

    let mut game = play(settings(16).with_chunk_size(16, 32).with_min_y(16), flat(GROUND), slot.store());
    game.hold(middle.into());
    assert!(matches!(game.read(|voxels| voxels.block(high)), Err(AccessError::OutOfBounds { .. })));
    game.place(middle, "bricks");
    exit(game);

    let mut game = slot.play(16);
    assert_eq!([low, middle, high].map(|pos| visit(&mut game, pos)), ["gold_ore", "bricks", "chest"]);
    assert_eq!(chest_at(&mut game, high).coins, 9);
}

#[test]
fn a_greater_height_is_filled_out_by_the_generator() {
    let (slot, [deep, edited]) = (Slot::new(), [-20, GROUND].map(|y| BlockPos::new(5, y, 5)));
    let mut game = slot.play(16);
    game.hold(edited.into());
    game.place(edited, "bricks");
    exit(game);

    let mut game = play(settings(16).with_min_y(-32), flat(GROUND), slot.store());
    assert_eq!([deep, edited].map(|pos| visit(&mut game, pos)), ["stone", "bricks"]);
}

#[test]
fn the_seed_in_the_save_wins_over_the_settings() {
    let (slot, area) = (Slot::new(), BlockBox::new((400, 0, 400), (415, 127, 415)));
    let mut game = play(settings(16).with_seed(11), WorldSource::default(), slot.store());
    let before = Contents::of(&mut game, area);
    exit(game);

    let mut game = play(settings(16).with_seed(22), WorldSource::default(), slot.store());
    Contents::of(&mut game, area).assert_same_as(&before);
    assert_eq!(game.status(|status| status.settings().unwrap().seed), 11);
}

#[test]
fn a_game_that_lacks_a_component_keeps_it_for_one_that_has_it() {
    let (slot, pos) = (Slot::new(), BlockPos::new(5, GROUND, 5));
    let mut game = slot.play(16);
    game.hold(pos.into());
    place_chest(&mut game, pos, 4);
    exit(game);

    // This game does not register the type.
    let mut game = Game::new(settings(16), flat(GROUND));
    game.insert_on_default_world(slot.store());
    game.hold(pos.into());
    game.place(pos + IVec3::X, "bricks");
    exit(game);

    let mut game = slot.play(16);
    assert_eq!(visit(&mut game, pos + IVec3::X), "bricks");
    assert_eq!(chest_at(&mut game, pos).coins, 4);
}
