//! A fenced yard of models that are more than upright boxes: a glTF urn, turned parts, and variants.

use crate::plan::Plan;
use bevy_strata::{
    block::{BlockError, BlockSet},
    prelude::*,
};

/// The height of the lawn, which the paving replaces.
const FLOOR: i32 = 32;

const PROPS: &str = r##"(
    blocks: [
        (name: "urn", model: "urn", texture: "concrete"),
        (name: "signpost", model: "signpost", texture: "planks"),
        (name: "lectern", model: "lectern", texture: "planks"),
        (name: "pebbles", model: "pebbles", texture: "stone", collides: false),
        (name: "old_paving", model: "old_paving"),
    ],
    models: {
        "urn": (
            parts: [(mesh: "models/urn.gltf#Mesh0/Primitive0")],
            outline: [(from: (2, 0, 2), to: (14, 19, 14))],
            collision: [(from: (2, 0, 2), to: (14, 19, 14))],
        ),
        "signpost": (
            parts: [
                (from: (6.5, 0, 6.5), to: (9.5, 32, 9.5), texture: (top: "log_top", all: "log_side")),
                (from: (2, 25, 7.25), to: (24, 30, 8.75), rotation: (y: 25)),
                (from: (-8, 18, 7.25), to: (14, 23, 8.75), rotation: (origin: (8, 20, 8), y: -30, z: 8)),
            ],
            outline: [(from: (6, 0, 6), to: (10, 32, 10))],
            collision: [(from: (6, 0, 6), to: (10, 32, 10))],
        ),
        "lectern": (
            parts: [
                (from: (3, 0, 3), to: (13, 2, 13), texture: "smooth_stone"),
                (from: (6, 2, 6), to: (10, 13, 10), texture: "log_side"),
                (
                    from: (0, 12, 2), to: (16, 14, 14), rotation: (origin: (8, 13, 8), x: -22.5),
                    texture: (top: "workbench_top"), faces: (top: (uv: (0, 0, 16, 16))),
                ),
            ],
        ),
        "pebbles": (
            parts: [
                (from: (3, 0, 4), to: (8, 3, 8), rotation: (y: 20)),
                (from: (10, 0, 9), to: (13, 2, 12), rotation: (y: -15), texture: "pale_rock"),
            ],
            variants: [
                (),
                (y: 70, offset: (1, 0, -2)),
                (y: 160, parts: [(from: (4, 0, 11), to: (6, 1, 13))]),
                (y: 250, parts: [(cross: true, from: (1, 0, 7), to: (9, 8, 15), texture: "red_flower", layer: Cutout)]),
            ],
        ),
        "old_paving": (
            variants: [
                (weight: 3, parts: [(texture: "cobblestone")]),
                (weight: 3, parts: [(texture: "cobblestone")], y: 180),
                (weight: 2, parts: [(texture: "mossy_cobblestone")]),
                (weight: 1, parts: [(texture: "gravel")]),
            ],
        ),
    },
)"##;

pub fn build(plan: &mut Plan, registry: &BlockRegistry) -> Result<(), BlockError> {
    registry.define(BlockSet::from_ron(PROPS)?)?;
    let y = FLOOR + 1;
    plan.fill((33, FLOOR, 27), (43, FLOOR, 35), "old_paving");
    plan.fill((33, y, 27), (43, y, 35), "tall_fence");
    plan.fill((34, y, 28), (42, y, 35), "air");
    plan.set((38, y, 29), "stone_bricks");
    for pos in [(38, y + 1, 29), (40, y, 29), (41, y, 30)] {
        plan.set(pos, "urn");
    }
    plan.set((35, y, 29), "signpost");
    plan.set((36, y, 31), "lectern");
    plan.fill((38, y, 31), (40, y, 32), "pebbles");
    Ok(())
}
