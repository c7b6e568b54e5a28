//! Fluids. Cells that share a corner share its height, so the surface slopes and has no gaps.

use super::{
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
use bevy::math::IVec3;
use smallvec::SmallVec;

/// The `fluid` of a block that has none. Any other is an index into the fluid table, plus one.
const NO_FLUID: u8 = 0;
/// The drop of a cell without the fluid. It is more than any real one, so it never decides a corner.
const DRY: u8 = u8::MAX;
/// Among 3×3 cells, the 2×2 that share a corner, counted from the first of them.
const CELLS_AT_CORNER: [usize; 4] = [0, 1, 3, 4];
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
        let covering_models = neighborhood.middle().blocks.select(|block| tables.traits(block).covers);
        let flat = FlatSurface::find(neighborhood, fluid, &(wet.inner & !exposed[Face::PosY as usize]));
        let running = neighborhood.middle().blocks.select(|block| {
            tables.traits(block).fluid == fluid && tables.info(block).fluid_level().is_some_and(|level| level > 0)
        });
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
                let drops = if is_flat { flat.drops } else { drops(neighborhood, fluid, at, face) };
                self.shades[cell] = light.with_occlusion_of(drops);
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
    /// What [`drops`] gives for the top of each.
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

/// How far each corner of a face lies below the top of its cell, in place of occlusion.
fn drops(neighborhood: &Neighborhood, fluid: u8, at: IVec3, face: Face) -> Shade {
    let is_submerged = |cell: IVec3| neighborhood.traits(cell + IVec3::Y).fluid == fluid;
    if face == Face::NegY || is_submerged(at) {
        return Shade::default();
    }
    // The drops of the 3×3 cells around `at`, with x running fastest.
    let around: [u8; 9] = core::array::from_fn(|index| {
        let cell = at + IVec3::new(index as i32 % 3 - 1, 0, index as i32 / 3 - 1);
        let traits = neighborhood.traits(cell);
        if traits.fluid != fluid {
            DRY
        } else if is_submerged(cell) {
            0
        } else {
            traits.fluid_drop
        }
    });
    let [u, v] = face.plane_axes();
    Shade::from_corners(core::array::from_fn(|corner| {
        // The corner's place in the cell: 0 or 1 along each axis.
        let mut vertex = face.normal().max(IVec3::ZERO);
        vertex[u] = (corner % 2) as i32;
        vertex[v] = (corner / 2) as i32;
        let first = (vertex.z * 3 + vertex.x) as usize;
        let least_drop = CELLS_AT_CORNER.iter().fold(DRY, |least, step| least.min(around[first + step]));
        // The lower corners of a side stay on the cell's floor.
        CornerShade { sky: 0, block: 0, occlusion: least_drop * vertex.y as u8 }
    }))
}
