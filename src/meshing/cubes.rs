//! The fast path: faces of whole cubes.

use super::{
    greedy::{Rectangle, Repeats, merge},
    hood::Bordered,
    mesher::TileMesher,
    quad::Place,
};
use crate::{
    block::{Form, Layer},
    coords::{Face, TILE_CELLS, cell_offset},
    storage::{CellMask, Planes, set_bits},
};

impl TileMesher<'_> {
    #[inline(always)]
    pub fn cubes(&mut self) {
        let (tables, blocks) = (self.hood.tables, &self.hood.middle().blocks);
        let mut visible = [self.opaque.inner | blocks.select(|block| tables.traits(block).clear_cube); 6];
        self.opaque.hide_faces(&CellMask::FULL, &mut visible);
        self.looks.clear();
        for (block, count) in blocks.palette() {
            let info = tables.info(block);
            self.looks.push((if let Form::Cube(faces) = info.form { faces } else { [0; 6] }, info.layer));
            if count > 0 && info.traits.clear_cube && info.traits.hides_inner_faces {
                let same = Bordered::new(self.hood, |other| other == block);
                same.hide_faces(&same.inner, &mut visible);
            }
        }
        self.hide_covered(&mut visible);
        let any = visible[0] | visible[1] | visible[2] | visible[3] | visible[4] | visible[5];
        if any.is_empty() {
            return;
        } else if self.quality.reads_neighbors() {
            self.samples.cover(&any, self.hood, self.opaque);
        } else {
            self.even_light.unpack(self.hood.middle());
        }
        // Spelled out, so that each face gets its own loops with constant strides.
        let ([west, east, down, up, north, south], repeats) = (&visible, Repeats::of(blocks.planes()));
        self.cube_faces(Face::NegX, west, &repeats);
        self.cube_faces(Face::PosX, east, &repeats);
        self.cube_faces(Face::NegY, down, &repeats);
        self.cube_faces(Face::PosY, up, &repeats);
        self.cube_faces(Face::NegZ, north, &repeats);
        self.cube_faces(Face::PosZ, south, &repeats);
    }

    /// Drops the faces that an opaque model covers whole, as a slab does the block beneath it.
    pub fn hide_covered(&self, visible: &mut [CellMask; 6]) {
        if !self.hood.any_nearby(|traits| traits.covers) {
            return;
        }
        let mut uncovered = *visible;
        Bordered::new(self.hood, |block| self.hood.tables.traits(block).covers)
            .hide_faces(&CellMask::FULL, &mut uncovered);
        for (face, visible) in Face::ALL.into_iter().zip(visible) {
            for cell in (*visible & !uncovered[face as usize]).cells() {
                let cover = self.hood.info(cell_offset(cell) + face.normal()).opaque_cover(face.opposite());
                visible.set(cell, !cover.is_full());
            }
        }
    }

    #[inline(always)]
    fn cube_faces(&mut self, face: Face, visible: &CellMask, repeats: &Repeats) {
        let (hood, looks, corner) = (self.hood, &self.looks[..], Place::of(self.origin));
        let (planes, out) = (Planes::new(hood.middle().blocks.planes()), &mut *self.out);
        if self.quality.reads_neighbors() {
            for (word, &bits) in visible.0.iter().enumerate() {
                for cell in set_bits(bits).map(|bit| word << 6 | bit) {
                    self.shades[cell % TILE_CELLS] =
                        self.samples.shade(cell_offset(cell) + face.normal(), face, self.quality);
                }
            }
            let shades = &*self.shades;
            for &rectangle in merge(face, visible, repeats, |cell| shades[cell % TILE_CELLS], self.rectangles) {
                let (faces, layer) = &looks[planes.index(rectangle.cell())];
                out[*layer as usize].push(corner.at(rectangle), faces[face as usize], shades[rectangle.cell()]);
            }
            return;
        }
        let light = self.even_light.in_front(visible, face, hood);
        let rectangles = merge(face, visible, repeats, light, self.rectangles);
        let quad = |rectangle: &Rectangle| {
            let (faces, layer) = &looks[planes.index(rectangle.cell())];
            (*layer, corner.at(*rectangle).evenly_lit(faces[face as usize], light(rectangle.cell())))
        };
        // Nearly all are opaque, so they are written there without a check for room, and the others move out.
        let [opaque, others @ ..] = out;
        let mut count = opaque.short.len();
        opaque.short.resize(count + rectangles.len(), [0; 2]);
        let room = &mut opaque.short[..];
        for (layer, quad) in rectangles.iter().map(quad) {
            if layer == Layer::Opaque {
                room[count] = quad;
                count += 1;
            } else {
                others[layer as usize - 1].short.push(quad);
            }
        }
        opaque.short.truncate(count);
    }
}
