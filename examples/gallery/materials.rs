//! A paved court with a wall of bumpy, gleaming and glowing blocks, and three metals.

use crate::plan::Plan;
use bevy_strata::{
    block::{BlockError, BlockSet},
    prelude::*,
};

/// The height of the lawn, which the paving replaces.
const FLOOR: i32 = 32;
const WALL_Z: i32 = 23;

/// The maps are built in. The cottage and the crypt, which are of the same stone, get them too.
const MATERIALS: &str = r##"(
    textures: {
        "cobblestone": (normal: "cobblestone_normal", roughness: 0.7),
        "stone_bricks": (normal: "stone_bricks_normal"),
        "bricks": (normal: "bricks_normal"),
        "gold_ore": (
            normal: "gold_ore_normal", roughness: "gold_ore_finish", metallic: "gold_ore_finish", varies: true,
        ),
        "magma": (normal: "magma_normal", emission: "magma_emission"),
        "metal": (normal: "metal_normal", roughness: "metal_roughness", metallic: 1),
        "obsidian": (roughness: 0.15),
    },
    blocks: [
        (name: "magma", emission: (9, 5, 1)),
        (name: "steel_block", texture: "metal"),
        (name: "gold_block", texture: "metal", color: "#ffd25a"),
        (name: "copper_block", texture: "metal", color: "#ff9a68"),
    ],
)"##;

pub fn build(plan: &mut Plan, registry: &BlockRegistry) -> Result<(), BlockError> {
    registry.define(BlockSet::from_ron(MATERIALS)?)?;
    plan.fill((16, FLOOR, WALL_Z), (29, FLOOR, 32), "stone_bricks");
    for (x, panel) in [(18, "cobblestone"), (20, "bricks"), (22, "magma"), (24, "gold_ore"), (26, "obsidian")] {
        plan.fill((x, FLOOR + 1, WALL_Z), (x + 1, FLOOR + 3, WALL_Z), panel);
    }
    plan.fill((18, FLOOR + 4, WALL_Z), (27, FLOOR + 4, WALL_Z), "stone_slab");
    for (x, metal) in [(20, "steel_block"), (22, "gold_block"), (24, "copper_block")] {
        plan.set((x, FLOOR + 1, WALL_Z + 4), metal);
    }
    Ok(())
}
