//! The fast path: faces of whole cubes.

use super::{
    greedy::{key, merge},
    hood::Bordered,
    mesher::TileMesher,
    quad::NearQuad,
    shading::{constant_shade, even_shade},
};
use crate::{
    block::{Form, Layer},
    coords::{Face, cell_offset},
    storage::CellMask,
};
use smallvec::SmallVec;

impl TileMesher<'_> {
    pub fn cubes(&mut self) {
        let (tables, blocks) = (self.hood.tables, &self.hood.middle().blocks);
        let cubes = self.opaque.inner | blocks.select(|block| tables.traits(block).clear_cube);
        let mut visible = Face::ALL.map(|face| cubes & !self.opaque.toward(face));
        for block in
            blocks.blocks().filter(|&block| tables.traits(block).clear_cube && tables.traits(block).hides_inner_faces)
        {
            let same = Bordered::new(self.hood, |other| other == block);
            for (face, visible) in Face::ALL.into_iter().zip(&mut visible) {
                *visible = *visible & !(same.inner & same.toward(face));
            }
        }
        let any = visible.iter().fold(CellMask::EMPTY, |any, visible| any | *visible);
        if any.is_empty() {
            return;
        }
        self.hide_covered(&mut visible);
        if self.quality.reads_neighbors() {
            self.samples.cover(&any, self.hood, self.opaque);
        }
        let look = |(block, _)| match tables.info(block).form {
            Form::Cube(faces) => (faces, tables.info(block).layer),
            _ => ([0; 6], Layer::Opaque),
        };
        let looks: SmallVec<[_; 32]> = blocks.palette().map(look).collect();
        // Spelled out, so that each face gets its own loops with constant strides.
        let [west, east, down, up, north, south] = &mut visible;
        self.cube_faces(Face::NegX, west, &looks);
        self.cube_faces(Face::PosX, east, &looks);
        self.cube_faces(Face::NegY, down, &looks);
        self.cube_faces(Face::PosY, up, &looks);
        self.cube_faces(Face::NegZ, north, &looks);
        self.cube_faces(Face::PosZ, south, &looks);
    }

    /// Drops the faces that an opaque model covers whole, as a slab does the block beneath it.
    pub fn hide_covered(&self, visible: &mut [CellMask; 6]) {
        if !self.hood.any_nearby(|traits| traits.covers) {
            return;
        }
        let covering = Bordered::new(self.hood, |block| self.hood.tables.traits(block).covers);
        for (face, visible) in Face::ALL.into_iter().zip(visible) {
            for cell in (*visible & covering.toward(face)).cells() {
                visible.set(
                    cell,
                    !self.hood.info(cell_offset(cell) + face.normal()).opaque_cover(face.opposite()).is_full(),
                );
            }
        }
    }

    #[inline(always)]
    fn cube_faces(&mut self, face: Face, visible: &mut CellMask, looks: &[([u32; 6], Layer)]) {
        let (blocks, front) = (&self.hood.middle().blocks, |cell| cell_offset(cell) + face.normal());
        if self.quality.reads_neighbors() {
            visible.cells().for_each(|cell| {
                self.keys[cell] = key(blocks.index(cell), self.samples.shade(front(cell), face, self.quality))
            });
        } else if let Some(shade) = constant_shade(self.hood, face) {
            visible.cells().for_each(|cell| self.keys[cell] = key(blocks.index(cell), shade));
        } else {
            visible
                .cells()
                .for_each(|cell| self.keys[cell] = key(blocks.index(cell), even_shade(self.hood, front(cell))));
        }
        merge(face, visible, self.keys, |cell, size, index, shade| {
            let (faces, layer) = looks[index];
            self.out[layer as usize].push(NearQuad {
                cell: self.origin + cell_offset(cell),
                size,
                face: faces[face as usize],
                shade,
            });
        });
    }
}
