//! Fluids. Cells that share a corner share its height, so the surface slopes and has no gaps.

use super::{
    greedy::{MergeMasks, Repeats},
    neighborhood::{Neighborhood, PaddedMask},
    quad::{Place, Shade},
    tile_mesher::TileMesher,
};
use crate::{
    coords::{Face, cell_offset},
    storage::CellMask,
};
use bevy::math::IVec3;
use smallvec::SmallVec;

impl TileMesher<'_> {
    pub fn fluids(&mut self) {
        let present =
            self.neighborhood.middle().blocks.blocks().map(|block| self.neighborhood.tables.traits(block).fluid);
        let mut fluids: SmallVec<[u8; 4]> = present.filter(|&fluid| fluid > 0).collect();
        fluids.sort_unstable();
        fluids.dedup();
        fluids.into_iter().for_each(|fluid| self.fluid(fluid));
    }

    fn fluid(&mut self, fluid: u8) {
        let (neighborhood, entry) = (self.neighborhood, &self.neighborhood.tables.fluids[usize::from(fluid) - 1]);
        let cells = PaddedMask::new(neighborhood, |block| neighborhood.tables.traits(block).fluid == fluid);
        let mut exposed = [cells.inner; 6];
        cells.hide_faces(&CellMask::FULL, &mut exposed);
        let mut visible = exposed;
        self.opaque.hide_faces(&CellMask::FULL, &mut visible);
        self.hide_covered(&mut visible);
        // The surface lies below the cell's top, so a ceiling does not hide it.
        visible[Face::PosY as usize] = exposed[Face::PosY as usize];

        let any = visible.iter().fold(CellMask::EMPTY, |any, visible| any | *visible);
        self.samples.cover(&any, neighborhood, self.opaque);
        let (corner, layer) = (Place::of(self.origin), entry.layer as usize);
        let walled = neighborhood.middle().blocks.select(|block| neighborhood.tables.traits(block).covers);
        for (face, visible) in Face::ALL.into_iter().zip(&mut visible) {
            for cell in (*visible & walled).cells() {
                visible.set(cell, !neighborhood.info(cell_offset(cell)).opaque_cover(face).is_full());
            }
            for cell in visible.cells() {
                let (at, front) = (cell_offset(cell), cell_offset(cell) + face.normal());
                let light =
                    self.samples.shade(if self.samples.is_open(front) { front } else { at }, face, self.quality);
                self.shades[cell] = light.with_occlusion_of(drops(neighborhood, fluid, at, face));
            }
            let mut joins = MergeMasks::new(face, visible, &Repeats::EVERYWHERE, self.merge_scratch);
            joins.part_by_shade(self.shades);
            joins.for_each_rectangle(|rectangle| {
                self.out[layer].push(corner.at(rectangle), entry.faces[face as usize], self.shades[rectangle.cell]);
            });
        }
    }
}

/// How far each corner of a face lies below the top of its cell, in place of occlusion.
fn drops(neighborhood: &Neighborhood, fluid: u8, at: IVec3, face: Face) -> Shade {
    if face == Face::NegY || neighborhood.traits(at + IVec3::Y).fluid == fluid {
        return Shade::default();
    }
    let around: [u8; 9] = core::array::from_fn(|index| {
        let cell = at + IVec3::new(index as i32 % 3 - 1, 0, index as i32 / 3 - 1);
        match neighborhood.traits(cell) {
            traits if traits.fluid != fluid => u8::MAX,
            _ if neighborhood.traits(cell + IVec3::Y).fluid == fluid => 0,
            traits => traits.fluid_drop,
        }
    });
    let [u, v] = face.plane_axes();
    Shade::from_corners(core::array::from_fn(|corner| {
        let mut vertex = face.normal().max(IVec3::ZERO);
        (vertex[u], vertex[v]) = (corner as i32 & 1, corner as i32 >> 1);
        let first = (vertex.z * 3 + vertex.x) as usize;
        let highest = [0, 1, 3, 4].iter().fold(u8::MAX, |drop, step| drop.min(around[first + step]));
        [0, 0, highest * vertex.y as u8]
    }))
}
