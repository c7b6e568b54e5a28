//! Cubes whose look depends on their position. They are culled and lit as other cubes are, but never merged.

use super::{quad::Place, tile_mesher::TileMesher};
use crate::{
    coords::{Face, cell_offset},
    storage::CellMask,
};

impl<const PAIRS: usize> TileMesher<'_, PAIRS> {
    /// Draws their faces among `visible`, and takes those out of it.
    #[inline(never)]
    pub fn varied_cubes(&mut self, visible: &mut [CellMask; 6]) {
        let neighborhood = self.neighborhood;
        let is_varied = |block| neighborhood.tables.traits(block).varied_cube;
        let blocks = &neighborhood.middle().blocks;
        if !blocks.holds(is_varied) {
            return;
        }
        let cells = blocks.select(is_varied) & visible.iter().fold(CellMask::EMPTY, |any, side| any | *side);
        self.samples.prepare(&cells, neighborhood, self.opaque);
        for cell in cells.cells() {
            let at = cell_offset(cell);
            let info = neighborhood.info(at);
            let variant = info.choices[0].pick(neighborhood.block_pos(at), 0);
            let sides = variant.sides.expect("the first choice of a varied cube has its sides");
            for face in Face::ALL.into_iter().filter(|&face| visible[face as usize].get(cell)) {
                let shade = self.samples.shade(at + face.normal(), face, self.quality);
                self.out[info.layer as usize].push(Place::of(self.origin + at), sides[face as usize], shade);
            }
        }
        *visible = visible.map(|side| side & !cells);
    }
}
