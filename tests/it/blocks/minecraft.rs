//! The shipped looks of Minecraft's blocks.

use super::info;
use bevy_strata::{anvil::define_minecraft_blocks, prelude::*};

fn minecraft() -> BlockRegistry {
    let registry = BlockRegistry::default();
    define_minecraft_blocks(&registry);
    registry
}

#[test]
fn a_bare_name_is_the_default_state() {
    let registry = minecraft();
    // All that is known of a state but its name. Equal faces have equal ids.
    let look = |state: &str| format!("{:?}", info(&registry, state)).replacen(state, "", 1);
    for (name, properties) in [
        ("piston_head", "facing=north,short=false,type=normal"),
        ("piston", "extended=false,facing=north"),
        ("sticky_piston", "extended=false,facing=north"),
        ("barrel", "facing=north,open=false"),
        ("tube_coral_wall_fan", "facing=north,waterlogged=true"),
        ("dead_horn_coral_wall_fan", "facing=north,waterlogged=true"),
        ("tube_coral_fan", "waterlogged=true"),
        ("candle_cake", "lit=false"),
        ("red_candle_cake", "lit=false"),
        ("cake", "bites=0"),
        ("sunflower", "half=lower"),
        ("rose_bush", "half=lower"),
        ("end_rod", "facing=up"),
        ("amethyst_cluster", "facing=up,waterlogged=false"),
    ] {
        assert_eq!(look(&format!("minecraft:{name}")), look(&format!("minecraft:{name}[{properties}]")), "{name}");
    }
    assert_ne!(look("minecraft:piston_head"), look("minecraft:piston_head[facing=up]"));
    assert_ne!(look("minecraft:candle_cake"), look("minecraft:cake"));
}

#[test]
fn blocks_collide_as_in_the_game() {
    let registry = minecraft();
    let is_solid = |name: &str| info(&registry, &format!("minecraft:{name}")).is_solid();
    for name in ["barrier", "lily_pad", "scaffolding", "ladder", "amethyst_cluster", "pointed_dripstone"] {
        assert!(is_solid(name), "{name}");
    }
    for name in ["light", "structure_void", "tube_coral_fan", "tube_coral_wall_fan", "leaf_litter", "vine"] {
        assert!(!is_solid(name), "{name}");
    }
    let barrier = info(&registry, "minecraft:barrier");
    assert_eq!((barrier.is_air(), barrier.opacity()), (false, 0));
}
