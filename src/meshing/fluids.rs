//! Fluids. Cells that share a corner share its height, so the surface slopes and has no gaps.

use super::{
    fluid_drops::Drops,
    greedy::MergeMasks,
    neighborhood::Neighborhood,
    padded_mask::PaddedMask,
    quad::Place,
    repeats::Repeats,
    shade::{CornerShade, Shade},
    shifts::{next_in_y_layer, previous_in_y_layer},
    tile_bits::{ROW_CELLS, X, YLayer, Z},
    tile_mesher::TileMesher,
};
use crate::{
    coords::{Face, cell_offset},
    simd::{each, vectorized},
    storage::{CellMask, EAST_EDGE, WEST_EDGE},
};
use smallvec::SmallVec;

/// The `fluid` of a block that has none. Any other is an index into the fluid table, plus one.
const NO_FLUID: u8 = 0;
/// The cells of a y-layer whose eight neighbours in it are all in the tile.
const AWAY_FROM_SIDES: YLayer = {
    let inner = !(WEST_EDGE | EAST_EDGE);
    // The shifts empty the first and the last row.
    [inner << ROW_CELLS, inner, inner, inner >> ROW_CELLS]
};

impl<const PAIRS: usize> TileMesher<'_, PAIRS> {
    pub fn fluids(&mut self) {
        let tables = self.neighborhood.tables;
        let present = self.neighborhood.middle().blocks.blocks().map(|block| tables.traits(block).fluid);
        let mut fluids: SmallVec<[u8; 4]> = present.filter(|&fluid| fluid != NO_FLUID).collect();
        fluids.sort_unstable();
        fluids.dedup();
        for fluid in fluids {
            vectorized(
                #[inline(always)]
                |_| self.fluid(fluid),
            );
        }
    }

    #[inline(always)]
    fn fluid(&mut self, fluid: u8) {
        let neighborhood = self.neighborhood;
        let tables = neighborhood.tables;
        let entry = &tables.fluids[usize::from(fluid) - 1];
        let wet = PaddedMask::new(neighborhood, |block| tables.traits(block).fluid == fluid);
        let mut exposed = [wet.inner; 6];
        wet.hide_faces(&CellMask::FULL, &mut exposed);
        let mut visible = exposed;
        self.opaque.hide_faces(&CellMask::FULL, &mut visible);
        self.hide_covered(&mut visible);
        // The surface lies below the cell's top, so a ceiling does not hide it.
        visible[Face::PosY as usize] = exposed[Face::PosY as usize];

        let any_visible = visible.iter().fold(CellMask::EMPTY, |any, visible| any | *visible);
        if any_visible.is_empty() {
            return;
        }
        self.samples.prepare(&any_visible, neighborhood, self.opaque);
        let tile = Place::of(self.origin);
        let layer = entry.layer as usize;
        let covering_models = neighborhood.middle().blocks.select(|block| tables.traits(block).covers_a_side);
        let flat = FlatSurface::find(neighborhood, fluid, &(wet.inner & !exposed[Face::PosY as usize]));
        let running = neighborhood.middle().blocks.select(|block| {
            tables.traits(block).fluid == fluid && tables.info(block).fluid_level().is_some_and(|level| level > 0)
        });
        let mut drops = Drops::new(neighborhood, fluid);
        for (face, visible) in Face::ALL.into_iter().zip(&mut visible) {
            // Still water shows only its surface.
            if visible.is_empty() {
                continue;
            }
            // A model that stands in the fluid hides the sides of its own cell that it covers.
            for cell in (*visible & covering_models).cells() {
                let cover = neighborhood.info(cell_offset(cell)).opaque_cover(face);
                visible.set(cell, !cover.is_full());
            }
            for cell in visible.cells() {
                let at = cell_offset(cell);
                let front = at + face.normal();
                // Under a ceiling, the surface takes the light of its own cell.
                let lit_from = if self.samples.is_open(front) { front } else { at };
                let light = self.samples.shade(lit_from, face, self.quality);
                let is_flat = face == Face::PosY && flat.cells.get(cell);
                self.shades[cell] = light.with_occlusion_of(if is_flat { flat.drops } else { drops.of_face(at, face) });
            }
            let mut merges = MergeMasks::new(face, visible, &Repeats::EVERYWHERE, self.merge_scratch);
            merges.retain_equal_shades(self.shades);
            // The texture runs down the side of a fall, and not down that of a source beside it.
            if entry.face(face, true) != entry.face(face, false) && !running.is_empty() {
                merges.retain_among(&CellMask::FULL, |cell, next, _| running.get(cell) == running.get(next));
            }
            merges.for_each_rectangle(|rectangle| {
                let place = rectangle.place.within(tile);
                let face_id = entry.face(face, running.get(rectangle.cell));
                self.out[layer].push(place, face_id, self.shades[rectangle.cell]);
            });
        }
    }
}

/// The part of a fluid's surface whose height is known without a look at each cell's neighbours.
struct FlatSurface {
    cells: CellMask,
    /// What [`Drops::of_face`] gives for the top of each.
    drops: Shade,
}

impl FlatSurface {
    /// A corner is as high as the highest cell that shares it. So the fullest cells of a tile are flat, unless one
    /// beside them is `submerged` or lies in another tile.
    #[inline(always)]
    fn find(neighborhood: &Neighborhood, fluid: u8, submerged: &CellMask) -> Self {
        let tables = neighborhood.tables;
        let blocks = &neighborhood.middle().blocks;
        let wet = blocks.blocks().map(|block| tables.traits(block)).filter(|traits| traits.fluid == fluid);
        let least_drop = wet.map(|traits| traits.fluid_drop).min().expect("the tile holds the fluid");
        let mut cells = blocks.select(|block| {
            let traits = tables.traits(block);
            traits.fluid == fluid && traits.fluid_drop == least_drop
        });
        for (cells, &submerged) in cells.layers_mut().iter_mut().zip(submerged.layers()) {
            let raised = widened(widened(submerged, X), Z);
            *cells = each(|word| cells[word] & AWAY_FROM_SIDES[word] & !raised[word]);
        }
        Self { cells, drops: Shade::from_corners([CornerShade { sky: 0, block: 0, occlusion: least_drop }; 4]) }
    }
}

/// `cells` with their two neighbours along x or z. It is right only for [`AWAY_FROM_SIDES`].
#[inline(always)]
fn widened(cells: YLayer, axis: usize) -> YLayer {
    let next = next_in_y_layer(cells, axis);
    let previous = previous_in_y_layer(cells, axis);
    each(|word| previous[word] | cells[word] | next[word])
}
