//! The displays: a stand with every block, a lawn with every model, and coloured glass in the lake.

use crate::plan::Plan;
use bevy::prelude::*;
use bevy_strata::{
    block::{BlockError, BlockSet},
    prelude::*,
};

/// The first height above the lawn.
const Y: i32 = 33;
const BLOCKS_PER_ROW: i32 = 13;
const STAINS: [(&str, Color); 3] = [
    ("amber_glass", Color::srgb(1.0, 0.72, 0.15)),
    ("green_glass", Color::srgb(0.25, 0.9, 0.35)),
    ("violet_glass", Color::srgb(0.7, 0.3, 1.0)),
];

/// Sets out one state of each block in the registry, on terraces that rise to the north.
pub fn every_block(plan: &mut Plan, registry: &BlockRegistry) {
    let mut blocks: Vec<_> =
        registry.blocks().map(|block| registry.info(block)).filter(|info| !info.is_air()).collect();
    blocks.dedup_by(|a, b| a.name() == b.name());
    for row in 0..=(blocks.len() as i32 - 1) / BLOCKS_PER_ROW + 1 {
        plan.fill((30, Y, -9 - 2 * row), (30 + 2 * BLOCKS_PER_ROW, Y + row, -8 - 2 * row), "planks");
    }
    for (info, index) in blocks.iter().zip(0..) {
        let (row, place) = (index / BLOCKS_PER_ROW, index % BLOCKS_PER_ROW);
        // This way a wall torch hangs on the step behind it.
        let state = if info.name() == "wall_torch" { "wall_torch[facing=south]" } else { info.state() };
        plan.set((31 + 2 * place, Y + 1 + row, -9 - 2 * row), state);
    }
}

/// Shows the states that change a model, with the tallest at the back.
pub fn every_model(plan: &mut Plan) {
    stairs(plan);
    fences_and_panes(plan);
    slabs_and_torches(plan);
    levels(plan);
}

/// Which way the tall sides of a ring of stairs point.
#[derive(Clone, Copy)]
enum Rise {
    Inward,
    Outward,
}

/// Eight stairs around a block. `more` is further properties, each after a comma.
fn stair_ring(plan: &mut Plan, (x, y, z): (i32, i32, i32), name: &str, rise: Rise, more: &str) {
    let (sign, corner) = match rise {
        Rise::Inward => (-1, "outer"),
        Rise::Outward => (1, "inner"),
    };
    for (east, south) in [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)] {
        let facing = match (east * sign, south * sign) {
            (_, -1) => "north",
            (_, 1) => "south",
            (-1, _) => "west",
            _ => "east",
        };
        let shape = match east * south {
            0 => "straight".to_owned(),
            1 => format!("{corner}_left"),
            _ => format!("{corner}_right"),
        };
        plan.set((x + east, y, z + south), &format!("{name}[facing={facing},shape={shape}{more}]"));
    }
}

fn stairs(plan: &mut Plan) {
    stair_ring(plan, (33, Y, 13), "stone_stairs", Rise::Inward, "");
    plan.fill((33, Y, 13), (33, Y + 1, 13), "stone_bricks");
    plan.set((33, Y + 2, 13), "lamp");

    stair_ring(plan, (38, Y + 2, 13), "stairs", Rise::Inward, ",half=top");
    plan.fill((38, Y, 13), (38, Y + 2, 13), "birch_log");
    plan.set((38, Y + 3, 13), "chest");

    stair_ring(plan, (39, Y, 18), "stone_stairs", Rise::Outward, ",waterlogged=true");
    plan.set((39, Y, 18), "fence[waterlogged=true]");
}

fn fences_and_panes(plan: &mut Plan) {
    plan.fill((32, Y, 16), (36, Y, 19), "fence");
    for (x, flower) in [(33, "red_flower"), (34, "yellow_flower"), (35, "blue_flower")] {
        plan.fill((x, Y, 17), (x, Y, 18), flower);
    }
    plan.set((36, Y + 1, 19), "torch");

    plan.fill((42, Y, 12), (48, Y + 2, 12), "log");
    plan.fill((43, Y, 12), (47, Y + 2, 12), "glass_pane");
    plan.fill((45, Y, 13), (45, Y + 1, 14), "glass_pane");
    plan.fill((42, Y + 3, 12), (48, Y + 3, 12), "log[axis=x]");
    plan.fill((42, Y, 13), (42, Y, 14), "log[axis=z]");
}

fn slabs_and_torches(plan: &mut Plan) {
    for (x, kind) in [(42, "bottom"), (43, "top"), (44, "double")] {
        plan.set((x, Y, 17), &format!("slab[type={kind}]"));
    }
    plan.fill((47, Y, 17), (47, Y + 1, 17), "bricks");
    for (x, z, facing) in [(47, 16, "north"), (47, 18, "south"), (46, 17, "west"), (48, 17, "east")] {
        plan.set((x, Y + 1, z), &format!("wall_torch[facing={facing}]"));
    }
    plan.set((49, Y - 1, 15), "sand");
    plan.fill((49, Y, 15), (49, Y + 2, 15), "cactus");
}

fn levels(plan: &mut Plan) {
    for layers in 1..=8 {
        plan.set((31 + layers, Y, 22), &format!("snow_layer[layers={layers}]"));
    }
    for (z, source, fluid) in [(20, "lava", "lava"), (22, "stone_slab[waterlogged=true]", "water")] {
        plan.fill((41, Y - 1, z), (48, Y - 1, z), "sandstone");
        plan.set((41, Y, z), source);
        for level in 1..=7 {
            plan.set((41 + level, Y, z), &format!("flowing_{fluid}[level={level}]"));
        }
    }
}

/// Columns that rise through the surface from a lit floor, so that glass and water show through each other.
pub fn glass_in_water(plan: &mut Plan, registry: &BlockRegistry) -> Result<(), BlockError> {
    registry.define(BlockSet::from_iter(STAINS.map(|(name, color)| {
        BlockDefinition::new(name).texture("stained_glass").color(color).layer(Layer::Translucent).opacity(0)
    })))?;
    plan.fill((-12, 24, -15), (-4, 27, -9), "sandstone");
    for (x, z, top, name) in [
        (-11, -11, 32, "green_glass"),
        (-10, -14, 34, "violet_glass"),
        (-8, -12, 33, "red_glass"),
        (-6, -14, 33, "amber_glass"),
        (-5, -12, 32, "glass"),
    ] {
        plan.set((x, 27, z), "lamp");
        plan.fill((x, 28, z), (x, top, z), name);
    }
    plan.fill((-9, 28, -10), (-6, 29, -10), "glass_pane[waterlogged=true]");
    plan.fill((-10, 28, -9), (-9, 28, -9), "stone_slab[waterlogged=true]");
    plan.set((-5, 28, -9), "amber_glass");
    plan.set((-9, 31, -9), "ice");
    Ok(())
}
