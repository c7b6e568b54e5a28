//! A save names the numbers of its Highlands, and they must give the same land for good.
//!
//! `highlands_never_changes_by_one_block` holds the hashes for the default numbers.

use super::whole_height;
use crate::{
    released::checksums,
    structures::nearest,
    support::{Game, settings},
};
use bevy_strata::{highlands::Highlands, prelude::*};

const TERRAIN_NAME: &str = "bevy_strata:highlands(mountain_height:220,cliff_height:50,scale_percent:70,\
                            tree_percent:180,cave_percent:140,village_spacing:256,dungeon_spacing:320)";
/// Of the blocks and of the biomes around the origin, the nearest village and the nearest dungeon.
const LAND_CHECKSUMS: [[u32; 2]; 3] =
    [[0x75e9_dca0, 0xdc9a_4652], [0x15c9_c934, 0x17eb_b006], [0x1b16_9725, 0x955d_0f3c]];

#[test]
fn highlands_with_other_numbers_is_that_of_the_release() {
    let highlands = Highlands::new(Highlands::settings_of(TERRAIN_NAME).unwrap()).unwrap();
    assert_eq!(highlands.terrain_name(), Some(TERRAIN_NAME));
    let mut game = Game::new(settings(16).with_seed(7), WorldSource::generator(highlands));
    let [village, dungeon] = ["village", "dungeon"].map(|name| nearest(&mut game, name).start());
    let found = [BlockPos::new(0, 0, 0), village, dungeon].map(|center| {
        let area = whole_height(BlockBox::around(center, 24));
        game.hold(area);
        checksums(&mut game, area)
    });
    assert!(found == LAND_CHECKSUMS, "this build gives LAND_CHECKSUMS = {found:?}");
}
