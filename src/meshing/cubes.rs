//! The fast path: faces of whole cubes.

use super::{
    greedy::{MergeMasks, Repeats},
    neighborhood::PaddedMask,
    quad::Place,
    tile_mesher::TileMesher,
};
use crate::{
    block::{BlockInfo, Form, Inner, Layer},
    coords::{Face, TILE_CELLS, cell_offset},
    simd::{Simd, vectorized},
    storage::{CellMask, IndexRows, Indices, layers_of, set_bits},
};
use smallvec::SmallVec;

/// Scratch space, which is filled anew for each tile.
pub(super) struct CubeScratch {
    /// By palette index.
    looks: Vec<Look>,
    repeats: Repeats,
    index_rows: IndexRows,
}

impl CubeScratch {
    pub const EMPTY: Self = Self { looks: Vec::new(), repeats: Repeats::EVERYWHERE, index_rows: [[0; 4]; 256] };
}

/// Aligned so that indexing takes one shift.
#[repr(align(32))]
struct Look {
    faces: [u32; 6],
    layer: Layer,
}

/// What the six directions of a tile share.
struct Cubes<'a> {
    visible: &'a [CellMask; 6],
    looks: &'a [Look],
    repeats: &'a Repeats,
    indices: Indices<'a>,
}

impl TileMesher<'_> {
    #[inline(always)]
    pub fn cubes(&mut self, CubeScratch { looks, repeats, index_rows }: &mut CubeScratch) {
        let (tables, blocks) = (self.neighborhood.tables, &self.neighborhood.middle().blocks);
        let mut visible = [self.opaque.inner | blocks.select(|block| tables.traits(block).clear_cube); 6];
        self.opaque.hide_faces(&CellMask::FULL, &mut visible);
        looks.clear();
        let mut kinds = SmallVec::<[&BlockInfo; 4]>::new();
        for (block, count) in blocks.palette() {
            let info = tables.info(block);
            looks.push(Look {
                faces: if let Form::Cube(faces) = info.form { faces } else { [0; 6] },
                layer: info.layer,
            });
            if count > 0 && info.traits.fuses && !kinds.iter().any(|kind| kind.fuses_with(info)) {
                kinds.push(info);
            }
        }
        for kind in kinds {
            let same = PaddedMask::new(self.neighborhood, |other| {
                tables.traits(other).fuses && kind.fuses_with(tables.info(other))
            });
            same.hide_faces(&same.inner, &mut visible);
            if let Inner::Shared(faces) = kind.inner {
                vectorized(
                    #[inline(always)]
                    |simd| self.shared_faces(&same, faces, kind.layer, simd),
                );
            }
        }
        self.hide_covered(&mut visible);
        let any = visible[0] | visible[1] | visible[2] | visible[3] | visible[4] | visible[5];
        let layers = layers_of(any.occupied_words());
        if layers.is_empty() {
            return;
        } else if self.quality.reads_neighbors() {
            self.samples.cover(&any, self.neighborhood, self.opaque);
        }
        repeats.read(blocks.planes(), layers.clone());
        let cubes =
            &Cubes { visible: &visible, looks, repeats, indices: Indices::new(blocks.planes(), layers, index_rows) };
        // Spelled out, so that each face gets its own loops with constant strides.
        self.cube_faces::<0>(cubes);
        self.cube_faces::<1>(cubes);
        self.cube_faces::<2>(cubes);
        self.cube_faces::<3>(cubes);
        self.cube_faces::<4>(cubes);
        self.cube_faces::<5>(cubes);
    }

    /// Drops the faces that an opaque model covers whole, as a slab does the block beneath it.
    pub fn hide_covered(&self, visible: &mut [CellMask; 6]) {
        if !self.neighborhood.any_nearby(|traits| traits.covers) {
            return;
        }
        let mut uncovered = *visible;
        PaddedMask::new(self.neighborhood, |block| self.neighborhood.tables.traits(block).covers)
            .hide_faces(&CellMask::FULL, &mut uncovered);
        for (face, visible) in Face::ALL.into_iter().zip(visible) {
            for cell in (*visible & !uncovered[face as usize]).cells() {
                let cover = self.neighborhood.info(cell_offset(cell) + face.normal()).opaque_cover(face.opposite());
                visible.set(cell, !cover.is_full());
            }
        }
    }

    /// Puts one two-sided quad between each pair of `cells`. It belongs to the one with the lower coordinate.
    #[inline(always)]
    fn shared_faces(&mut self, cells: &PaddedMask, ids: [u32; 3], layer: Layer, simd: Simd) {
        let (mut outer, corner) = ([cells.inner; 6], Place::of(self.origin));
        cells.hide_faces(&CellMask::FULL, &mut outer);
        for (face, id) in [Face::PosX, Face::PosY, Face::PosZ].into_iter().zip(ids) {
            let faces = cells.inner & !outer[face as usize];
            let mut joins = MergeMasks::new(face, &faces, &Repeats::EVERYWHERE, self.merge_scratch);
            // They are seen only through holes, and even light lets far more of them merge.
            let light = self.even_light.part(&mut joins, face, self.neighborhood, simd);
            joins.for_each_rectangle(|rectangle| {
                self.out[layer as usize].short.push(corner.at(rectangle).evenly_lit(id, light(rectangle.cell)));
            });
        }
    }

    fn cube_faces<const FACE: usize>(&mut self, cubes: &Cubes) {
        if self.quality.reads_neighbors() {
            vectorized(
                #[inline(always)]
                |_| self.shaded_faces(Face::ALL[FACE], cubes),
            );
        } else {
            vectorized(
                #[inline(always)]
                |simd| self.evenly_lit_faces(Face::ALL[FACE], cubes, simd),
            );
        }
    }

    #[inline(always)]
    fn shaded_faces(&mut self, face: Face, &Cubes { visible, looks, repeats, indices }: &Cubes) {
        let (corner, visible) = (Place::of(self.origin), &visible[face as usize]);
        let (shades, samples, quality) = (&mut *self.shades, &*self.samples, self.quality);
        for word in set_bits(visible.occupied_words()) {
            for cell in set_bits(visible.0[word]).map(|bit| word << 6 | bit) {
                shades[cell % TILE_CELLS] = samples.shade(cell_offset(cell) + face.normal(), face, quality);
            }
        }
        let mut joins = MergeMasks::new(face, visible, repeats, self.merge_scratch);
        joins.part_by_shade(shades);
        let out = &mut *self.out;
        joins.for_each_rectangle(
            #[inline(always)]
            |rectangle| {
                let Look { faces, layer } = &looks[indices.get(rectangle.cell)];
                out[*layer as usize].push(corner.at(rectangle), faces[face as usize], shades[rectangle.cell]);
            },
        );
    }

    #[inline(always)]
    fn evenly_lit_faces(&mut self, face: Face, &Cubes { visible, looks, repeats, indices }: &Cubes, simd: Simd) {
        let mut joins = MergeMasks::new(face, &visible[face as usize], repeats, self.merge_scratch);
        let light = self.even_light.part(&mut joins, face, self.neighborhood, simd);
        let (corner, mut staged) = (Place::of(self.origin), self.staging.start());
        joins.for_each_rectangle(
            #[inline(always)]
            |rectangle| {
                let Look { faces, layer } = &looks[indices.get(rectangle.cell)];
                staged.push(*layer, corner.at(rectangle).evenly_lit(faces[face as usize], light(rectangle.cell)));
            },
        );
        staged.finish(self.out);
    }
}
