//! The blocks of a Minecraft world behave as the built-in ones do.

use super::{GROUND, in_yard, yard};
use crate::support::Game;
use bevy_strata::{anvil::define_minecraft_blocks, prelude::*, simulation::open_or_close};

fn minecraft() -> Game {
    in_yard(|app| define_minecraft_blocks(app.world().resource::<BlockRegistry>()))
}

#[test]
fn sand_and_its_kin_fall() {
    let mut game = minecraft();
    for (x, name) in (0..).zip(["sand", "red_sand", "gravel", "lime_concrete_powder", "anvil"]) {
        let name = format!("minecraft:{name}");
        game.place((x, GROUND + 4, 0), &name);
        game.tick(10);
        assert_eq!(game.state_at((x, GROUND, 0)), name);
    }
}

#[test]
fn water_washes_plants_away_and_leaves_their_pots() {
    let mut game = minecraft();
    game.place((2, GROUND, 0), "minecraft:poppy");
    game.place((0, GROUND, 2), "minecraft:potted_red_tulip");
    game.place((0, GROUND, 0), "minecraft:water[level=0]");
    game.tick(50);
    assert_eq!(game.state_at((2, GROUND, 0)), "flowing_water[level=2]");
    assert_eq!(game.state_at((0, GROUND, 2)), "minecraft:potted_red_tulip");
}

#[test]
fn what_stands_on_the_ground_stays_until_that_goes() {
    let mut game = minecraft();
    let stacks: [&[&str]; 5] = [
        &["torch"],
        &["wheat[age=3]"],
        &["sugar_cane", "sugar_cane"],
        &["rose_bush[half=lower]", "rose_bush[half=upper]"],
        &["oak_door[half=lower,open=false]", "oak_door[half=upper,open=false]"],
    ];
    for stack in stacks {
        game.place((0, GROUND, 0), "minecraft:dirt");
        for (y, name) in (GROUND + 1..).zip(stack) {
            game.place((0, y, 0), &format!("minecraft:{name}"));
        }
        game.tick(5);
        assert_eq!(game.things_in(yard()).len(), 1 + stack.len(), "{stack:?}");
        game.place((0, GROUND, 0), "air");
        game.tick(5);
        assert_eq!(game.things_in(yard()), [], "{stack:?}");
    }
}

#[test]
fn wooden_doors_open_and_iron_ones_do_not() {
    let mut game = minecraft();
    for (name, opens) in [("oak_door", true), ("birch_trapdoor", true), ("iron_door", false)] {
        game.place((0, GROUND, 0), &format!("minecraft:{name}[open=false]"));
        assert_eq!(game.edit(|mut voxels| open_or_close(&mut voxels, (0, GROUND, 0))), Ok(opens));
        assert_eq!(game.state_at((0, GROUND, 0)), format!("minecraft:{name}[open={opens}]"));
    }
}
