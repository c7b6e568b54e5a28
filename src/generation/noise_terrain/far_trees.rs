//! Trees for the horizon: near the seam the very ones that [`plants`](super::plants) grows, and further out a canopy.

use super::{
    land::{Region, SEA_LEVEL, Site},
    materials::Materials,
    plants::{
        BIRCH_CHANCE, BROADLEAF_HEIGHTS, CACTUS_CHANCE, CACTUS_HEIGHTS, CROWN_SQUASH_ABOVE, CROWN_TENTHS, LOWEST_TIER,
        PINE_HEIGHTS, PLOT_EDGE, PLOTS_PER_EDGE, fringe_blocks, is_desert_sand, tree_chance, tree_line,
    },
};
use crate::{
    block::Block,
    coords::{BlockPos, ColumnPos},
    generation::{SourceContext, Span, Surface},
    split_mix::{Random, hash},
};
use bevy::math::IVec2;
use core::hint::select_unpredictable;
use std::sync::LazyLock;

/// Biomes are kept for squares of this width, from the place in the middle of each.
const BIOME_EDGE: i32 = 4;

/// The draws that a crown of each radius takes.
static FRINGE_DRAWS: LazyLock<Vec<usize>> = LazyLock::new(|| CROWN_TENTHS.map(fringe_blocks).collect());

pub(super) struct Tree {
    /// The lowest block of its trunk.
    pub root: BlockPos,
    pub log: Block,
    leaves: Block,
    height: i32,
    /// A pine has none.
    radius: Option<f32>,
}

impl Tree {
    /// No leaves are further from the trunk, along x or z.
    pub const REACH: i32 = 3;

    /// Its leaves at a distance from the trunk. A flat underside takes fewer quads.
    pub fn crown(&self, distance: f32) -> Option<Span> {
        let heights = match self.radius {
            Some(radius) if distance >= radius => return None,
            Some(radius) => {
                let rise = ((radius * radius - distance * distance).sqrt() / CROWN_SQUASH_ABOVE) as i32;
                self.height - 1..self.height + 1 + rise.min(2)
            }
            None if distance > Self::REACH as f32 => return None,
            // The cone widens by one every three tiers.
            None => LOWEST_TIER..self.height + 1 - (3.0 * distance - 2.0).max(0.0) as i32,
        };
        (!heights.is_empty()).then(|| Span::new(self.root.y + heights.start..self.root.y + heights.end, self.leaves))
    }
}

/// Makes the same draws as the column's features do. It does not know where a cave has taken the ground away.
pub(super) fn trees_of(
    column: ColumnPos,
    context: &SourceContext,
    materials: &Materials,
    mut site_at: impl FnMut(i32, i32) -> Site,
    mut found: impl FnMut(Tree),
) {
    let (corner, mut random) = (column.corner(0), Random(hash(context.seed(), column.x, column.z)));
    let dry_ground = (SEA_LEVEL - 1).max(context.y_range().start)..tree_line(context);
    for plot in 0..PLOTS_PER_EDGE * PLOTS_PER_EDGE {
        let x = corner.x + plot % PLOTS_PER_EDGE * PLOT_EDGE + random.range(0..PLOT_EDGE - 1);
        let z = corner.z + plot / PLOTS_PER_EDGE * PLOT_EDGE + random.range(0..PLOT_EDGE - 1);
        let site = site_at(x, z);
        if !dry_ground.contains(&(site.height - 1)) {
            continue;
        }
        let middle = |along: i32| along - along.rem_euclid(BIOME_EDGE) + BIOME_EDGE / 2;
        let ((block, _), biome) = (materials.ground(&site), materials.biome(&site_at(middle(x), middle(z))));
        let root = BlockPos::new(x, site.height, z);
        if block == materials.grass && random.chance(tree_chance(biome, materials)) {
            found(if materials.is_region(biome, Region::Mountains) {
                let height = random.range(PINE_HEIGHTS);
                Tree { root, log: materials.log, leaves: materials.pine_leaves, height, radius: None }
            } else {
                broadleaf(root, &mut random, materials)
            });
        } else if is_desert_sand(block, biome, materials) && random.chance(CACTUS_CHANCE) {
            random.range(CACTUS_HEIGHTS);
        }
    }
}

fn broadleaf(root: BlockPos, random: &mut Random, materials: &Materials) -> Tree {
    let log = if random.chance(BIRCH_CHANCE) { materials.birch_log } else { materials.log };
    let height = random.range(BROADLEAF_HEIGHTS);
    let tenths = random.range(CROWN_TENTHS);
    // The real crown draws for each block of its fringe, and the next plot's draws come after those.
    for _ in 0..FRINGE_DRAWS[(tenths - CROWN_TENTHS.start) as usize] {
        random.range(0..1);
    }
    Tree { root, log, leaves: materials.leaves, height, radius: Some(tenths as f32 / 10.0) }
}

/// `ground`, or a treetop above it, for cells that are wider than a tree.
#[inline]
pub(super) fn canopy(ground: Surface, materials: &Materials, seed: u64, at: IVec2, cell_size: i32) -> Surface {
    const LOWEST_TREETOP: i32 = 5;
    const TREETOP_HEIGHTS: u8 = 4;
    /// The one height of treetops in cells too wide to show a difference.
    const FAR_TREETOP: i32 = 6;
    const BYTE_VALUES: f32 = 256.0;

    if ground.block != materials.grass {
        return ground;
    }
    let is_pine = materials.is_region(ground.biome, Region::Mountains);
    let [cover_roll, height_roll, ..] = hash(seed, at.x, at.y).to_le_bytes();
    let share_of_plot: f32 = if is_pine { 0.5 } else { 0.75 };
    // Lone trees would swell into boulders, and from far away a forest's gaps do not show.
    let cover = (tree_chance(ground.biome, materials) * share_of_plot - 0.04) * 1.4;
    let is_covered = f32::from(cover_roll) < cover * BYTE_VALUES;
    let height =
        if cell_size > PLOT_EDGE { FAR_TREETOP } else { LOWEST_TREETOP + i32::from(height_roll % TREETOP_HEIGHTS) };
    let leaves = if is_pine { materials.pine_leaves } else { materials.leaves };
    let y = select_unpredictable(is_covered, ground.y + height, ground.y);
    Surface { y, block: select_unpredictable(is_covered, leaves, ground.block), ..ground }
}
