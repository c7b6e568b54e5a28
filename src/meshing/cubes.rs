//! The fast path: faces of whole cubes.

use super::{
    face_shade::{FaceShade, WHITE},
    greedy::MergeMasks,
    padded_mask::PaddedMask,
    quad::Place,
    repeats::Repeats,
    tile_mesher::TileMesher,
};
use crate::{
    block::{BlockInfo, Form, Inner, Layer, Tables},
    coords::{Face, TILE_ROWS, cell_offset},
    simd::{Simd, vectorized},
    storage::{BlockTile, CellMask, IndexRows, Indices, layers_of},
};
use smallvec::SmallVec;

/// Scratch space, which is filled anew for each tile.
pub(super) struct CubeScratch {
    /// By palette index.
    looks: Vec<CubeLook>,
    repeats: Repeats,
    index_rows: IndexRows,
}

impl CubeScratch {
    pub const EMPTY: Self = Self { looks: Vec::new(), repeats: Repeats::EVERYWHERE, index_rows: [[0; 4]; TILE_ROWS] };
}

/// What a quad needs to know of its block. Aligned so that indexing takes one shift.
#[repr(align(32))]
struct CubeLook {
    face_ids: [u32; 6],
    layer: Layer,
}

/// What the six directions of a tile share.
struct VisibleCubes<'a> {
    /// For each [`Face`], the cubes that show it.
    visible: &'a [CellMask; 6],
    looks: &'a [CubeLook],
    repeats: &'a Repeats,
    indices: Indices<'a>,
}

impl<const PAIRS: usize> TileMesher<'_, PAIRS> {
    #[inline(always)]
    pub fn cubes(&mut self, CubeScratch { looks, repeats, index_rows }: &mut CubeScratch, has_models: bool) {
        let tables = self.neighborhood.tables;
        let blocks = &self.neighborhood.middle().blocks;
        let mut visible = [self.opaque.inner | blocks.select(|block| tables.traits(block).clear_cube); 6];
        self.opaque.hide_faces(&CellMask::FULL, &mut visible);
        let mut fusing = SmallVec::new();
        read_palette(blocks, tables, looks, &mut fusing);
        for kind in fusing {
            self.fuse(kind, &mut visible);
        }
        self.hide_covered(&mut visible);
        if has_models {
            self.varied_cubes(&mut visible);
        }

        let any_visible = visible[0] | visible[1] | visible[2] | visible[3] | visible[4] | visible[5];
        let heights = layers_of(any_visible.occupied_words());
        if heights.is_empty() {
            return;
        }
        if self.needs_samples() {
            self.samples.prepare(&any_visible, self.neighborhood, self.opaque);
        }
        repeats.read(blocks.planes(), heights.clone());
        let indices = Indices::new(blocks.planes(), heights, index_rows);
        let cubes = &VisibleCubes { visible: &visible, looks, repeats, indices };
        // Spelled out, so that each face gets its own loops with constant strides.
        self.cube_faces::<0>(cubes);
        self.cube_faces::<1>(cubes);
        self.cube_faces::<2>(cubes);
        self.cube_faces::<3>(cubes);
        self.cube_faces::<4>(cubes);
        self.cube_faces::<5>(cubes);
    }

    /// The shortcut for evenly lit faces knows only white light.
    #[inline(always)]
    fn needs_samples(&self) -> bool {
        PAIRS != WHITE || self.quality.reads_neighbors()
    }

    /// Hides the faces between cubes that fuse with `kind`, and puts shared faces there if it has them.
    #[inline(always)]
    fn fuse(&mut self, kind: &BlockInfo, visible: &mut [CellMask; 6]) {
        let tables = self.neighborhood.tables;
        let is_alike = |other| tables.traits(other).fuses && kind.fuses_with(tables.info(other));
        let alike = PaddedMask::new(self.neighborhood, is_alike);
        alike.hide_faces(&alike.inner, visible);
        if let Inner::Shared(face_ids) = kind.inner {
            vectorized(
                #[inline(always)]
                |simd| self.shared_faces(&alike, face_ids, kind.layer, simd),
            );
        }
    }

    /// Puts one two-sided quad between each pair of `cells`. It belongs to the one with the lower coordinate.
    #[inline(always)]
    fn shared_faces(&mut self, cells: &PaddedMask, face_ids: [u32; 3], layer: Layer, simd: Simd) {
        let tile = Place::of(self.origin);
        let mut outer = [cells.inner; 6];
        cells.hide_faces(&CellMask::FULL, &mut outer);
        for (face, face_id) in [Face::PosX, Face::PosY, Face::PosZ].into_iter().zip(face_ids) {
            let shared = cells.inner & !outer[face as usize];
            let mut merges = MergeMasks::new(face, &shared, &Repeats::EVERYWHERE, self.merge_scratch);
            let out = &mut self.out[layer as usize];
            // They are seen only through holes, and even light lets far more of them merge.
            if PAIRS == WHITE {
                let light_of = self.even_light.retain_equal_light(&mut merges, face, self.neighborhood, simd);
                merges.for_each_rectangle(|rectangle| {
                    out.short.push(rectangle.place.within(tile).evenly_lit(face_id, light_of(rectangle.cell)));
                });
            } else {
                let neighborhood = self.neighborhood;
                let light_of = |cell: usize| neighborhood.light(cell_offset(cell) + face.normal());
                merges.retain_among(&CellMask::FULL, |cell, next, _| light_of(cell) == light_of(next));
                merges.for_each_rectangle(|rectangle| {
                    out.push(rectangle.place.within(tile), face_id, FaceShade::<PAIRS>::even(light_of(rectangle.cell)));
                });
            }
        }
    }

    fn cube_faces<const FACE: usize>(&mut self, cubes: &VisibleCubes) {
        if self.needs_samples() {
            vectorized(
                #[inline(always)]
                |simd| self.shaded_faces(Face::ALL[FACE], cubes, simd),
            );
        } else {
            vectorized(
                #[inline(always)]
                |simd| self.evenly_lit_faces(Face::ALL[FACE], cubes, simd),
            );
        }
    }

    #[inline(always)]
    fn shaded_faces(
        &mut self,
        face: Face,
        &VisibleCubes { visible, looks, repeats, indices }: &VisibleCubes,
        simd: Simd,
    ) {
        let tile = Place::of(self.origin);
        let visible = &visible[face as usize];
        let mut merges = MergeMasks::new(face, visible, repeats, self.merge_scratch);
        if merges.occupied_words == 0 {
            return;
        }
        self.shaded.fill(self.cell_list.fill(visible, merges.occupied_words), face, self.samples, self.quality);
        // Locals stay in registers, where fields would be read again after each store.
        let (shaded, cell_list) = (&*self.shaded, &*self.cell_list);
        let shade_of = |cell: usize| shaded.get(cell_list.position(visible, cell));
        // With smooth light, two faces that touch have the same shade at the corners they share, since both average
        // the same four cells there. So if each is constant along the edge, they are equal.
        merges.retain_stretching(
            #[inline(always)]
            |edge, word| shaded.can_stretch(edge, word, simd),
        );
        if !self.quality.smooth_lighting {
            // Without it there are no half levels, so packing has lost nothing.
            merges.retain_among(&CellMask::FULL, |cell, next, _| shade_of(cell) == shade_of(next));
        }
        let out = &mut *self.out;
        merges.for_each_rectangle(
            #[inline(always)]
            |rectangle| {
                let CubeLook { face_ids, layer } = &looks[indices.get(rectangle.cell)];
                let place = rectangle.place.within(tile);
                out[*layer as usize].push_packed(place, face_ids[face as usize], shade_of(rectangle.cell));
            },
        );
    }

    #[inline(always)]
    fn evenly_lit_faces(
        &mut self,
        face: Face,
        &VisibleCubes { visible, looks, repeats, indices }: &VisibleCubes,
        simd: Simd,
    ) {
        let mut merges = MergeMasks::new(face, &visible[face as usize], repeats, self.merge_scratch);
        if merges.occupied_words == 0 {
            return;
        }
        let light_of = self.even_light.retain_equal_light(&mut merges, face, self.neighborhood, simd);
        let tile = Place::of(self.origin);
        let mut staged = self.staging.start();
        merges.for_each_rectangle(
            #[inline(always)]
            |rectangle| {
                let CubeLook { face_ids, layer } = &looks[indices.get(rectangle.cell)];
                let place = rectangle.place.within(tile);
                staged.push(*layer, place.evenly_lit(face_ids[face as usize], light_of(rectangle.cell)));
            },
        );
        staged.finish(self.out);
    }
}

/// Fills `looks` for each palette index, and gives `fusing` one block of each kind that fuses in the tile.
#[inline(always)]
fn read_palette<'a>(
    blocks: &BlockTile,
    tables: &'a Tables,
    looks: &mut Vec<CubeLook>,
    fusing: &mut SmallVec<[&'a BlockInfo; 4]>,
) {
    looks.clear();
    for (block, count) in blocks.palette() {
        let info = tables.info(block);
        // Only cubes have visible faces here, so the ids of any other form are never read.
        let face_ids = if let Form::Cube(face_ids) = info.form { face_ids } else { [0; 6] };
        looks.push(CubeLook { face_ids, layer: info.layer });
        if count > 0 && info.traits.fuses && !fusing.iter().any(|kind| kind.fuses_with(info)) {
            fusing.push(info);
        }
    }
}
