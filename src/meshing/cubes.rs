//! The fast path: faces of whole cubes.

use super::{
    greedy::{Joins, Repeats},
    hood::Bordered,
    mesher::TileMesher,
    quad::Place,
};
use crate::{
    block::{BlockInfo, Form, Inner, Layer},
    coords::{Face, TILE_CELLS, cell_offset},
    storage::{CellMask, Planes, set_bits},
};
use smallvec::SmallVec;

impl TileMesher<'_> {
    #[inline(always)]
    pub fn cubes(&mut self) {
        let (tables, blocks) = (self.hood.tables, &self.hood.middle().blocks);
        let mut visible = [self.opaque.inner | blocks.select(|block| tables.traits(block).clear_cube); 6];
        self.opaque.hide_faces(&CellMask::FULL, &mut visible);
        self.looks.clear();
        let mut kinds = SmallVec::<[&BlockInfo; 4]>::new();
        for (block, count) in blocks.palette() {
            let info = tables.info(block);
            self.looks.push((if let Form::Cube(faces) = info.form { faces } else { [0; 6] }, info.layer));
            if count > 0 && info.traits.fuses && !kinds.iter().any(|kind| kind.fuses_with(info)) {
                kinds.push(info);
            }
        }
        for kind in kinds {
            let same =
                Bordered::new(self.hood, |other| tables.traits(other).fuses && kind.fuses_with(tables.info(other)));
            same.hide_faces(&same.inner, &mut visible);
            if let Inner::Shared(faces) = kind.inner {
                self.shared_faces(&same, faces, kind.layer);
            }
        }
        self.hide_covered(&mut visible);
        let any = visible[0] | visible[1] | visible[2] | visible[3] | visible[4] | visible[5];
        if any.is_empty() {
            return;
        } else if self.quality.reads_neighbors() {
            self.samples.cover(&any, self.hood, self.opaque);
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

    /// Puts one two-sided quad between each pair of `cells`. It belongs to the one with the lower coordinate.
    fn shared_faces(&mut self, cells: &Bordered, ids: [u32; 3], layer: Layer) {
        let (mut outer, corner) = ([cells.inner; 6], Place::of(self.origin));
        cells.hide_faces(&CellMask::FULL, &mut outer);
        for (face, id) in [Face::PosX, Face::PosY, Face::PosZ].into_iter().zip(ids) {
            let faces = cells.inner & !outer[face as usize];
            let mut joins = Joins::new(face, &faces, &Repeats::EVERYWHERE);
            // They are seen only through holes, and even light lets far more of them merge.
            let light = self.even_light.part(&mut joins, &faces, face, self.hood);
            joins.for_each_rectangle(|rectangle| {
                self.out[layer as usize].short.push(corner.at(rectangle).evenly_lit(id, light(rectangle.cell())));
            });
        }
    }

    #[inline(always)]
    fn cube_faces(&mut self, face: Face, visible: &CellMask, repeats: &Repeats) {
        let (corner, planes) = (Place::of(self.origin), Planes::new(self.hood.middle().blocks.planes()));
        let mut joins = Joins::new(face, visible, repeats);
        if self.quality.reads_neighbors() {
            for word in set_bits(visible.occupied_words()) {
                for cell in set_bits(visible.0[word]).map(|bit| word << 6 | bit) {
                    self.shades[cell % TILE_CELLS] =
                        self.samples.shade(cell_offset(cell) + face.normal(), face, self.quality);
                }
            }
            self.part_by_shade(&mut joins);
            let (looks, shades, out) = (&self.looks[..], &*self.shades, &mut *self.out);
            joins.for_each_rectangle(
                #[inline(always)]
                |rectangle| {
                    let (faces, layer) = &looks[planes.index(rectangle.cell())];
                    out[*layer as usize].push(corner.at(rectangle), faces[face as usize], shades[rectangle.cell()]);
                },
            );
        } else {
            let light = self.even_light.part(&mut joins, visible, face, self.hood);
            let (looks, out) = (&self.looks[..], &mut *self.out);
            joins.for_each_rectangle(
                #[inline(always)]
                |rectangle| {
                    let (faces, layer) = &looks[planes.index(rectangle.cell())];
                    let quad = corner.at(rectangle).evenly_lit(faces[face as usize], light(rectangle.cell()));
                    out[*layer as usize].short.push(quad);
                },
            );
        }
    }
}
