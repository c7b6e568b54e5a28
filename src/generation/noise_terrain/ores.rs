//! Veins of ore.

use super::materials::Materials;
use crate::{
    block::Block,
    coords::{BlockPos, ColumnPos, Face, TILE, TILE_EDGE},
    generation::SourceContext,
    split_mix::{Random, hash},
};
use bevy::math::IVec3;
use core::ops::Range;

/// No vein starts in a tile at or above this height.
const HIGHEST_CEILING: i32 = 176;
/// Where a vein may start along each axis of its tile: anywhere but in the outermost cells.
const VEIN_START: Range<i32> = 1..TILE - 1;

struct Ore {
    block: Block,
    /// Its veins start in the tiles below this height.
    ceiling: i32,
    /// The chance of a vein in each of those tiles.
    chance: f32,
    /// The steps of a vein's random walk.
    length: u32,
}

/// Calls `visit` with each step of each vein that starts in a column, and its ore. A step may leave the column.
pub(super) fn walk_veins(
    pos: ColumnPos,
    context: &SourceContext,
    materials: &Materials,
    mut visit: impl FnMut(BlockPos, Block),
) {
    let ores = [
        Ore { block: materials.coal_ore, ceiling: HIGHEST_CEILING, chance: 0.9, length: 12 },
        Ore { block: materials.copper_ore, ceiling: 80, chance: 0.6, length: 9 },
        Ore { block: materials.iron_ore, ceiling: 64, chance: 0.9, length: 7 },
        Ore { block: materials.gold_ore, ceiling: 32, chance: 0.6, length: 6 },
        Ore { block: materials.diamond_ore, ceiling: 16, chance: 0.5, length: 4 },
    ];
    let seed = context.seed();
    let heights = context.y_range();
    for bottom in (heights.start..heights.end.min(HIGHEST_CEILING)).step_by(TILE_EDGE) {
        // Each tile has its own sequence, so that its veins do not depend on where the floor is.
        let seed_at_height = seed ^ hash(0, bottom, 2);
        let mut random = Random(hash(seed_at_height, pos.x, pos.z));
        for ore in ores.iter().filter(|ore| bottom < ore.ceiling) {
            if !random.chance(ore.chance) {
                continue;
            }
            let start = IVec3::new(random.range(VEIN_START), random.range(VEIN_START), random.range(VEIN_START));
            let mut at = pos.corner(bottom) + start;
            for _ in 0..ore.length {
                visit(at, ore.block);
                let direction = random.range(0..Face::ALL.len() as i32);
                at = at.neighbor(Face::ALL[direction as usize]);
            }
        }
    }
}
