//! Gathers the faces of a patch, and makes its meshes of them.

use super::{
    cells::{CELLS, ROW, SIDE, cells_in},
    faces::Shaded,
    ground::Ground,
    relief::Relief,
    scene::{Part, Scene},
    sheets::{QuadsByLayer, Sheet, Sheets},
};
use crate::{
    coords::Face,
    meshing::{FarQuad, LayerMesh, LayerMeshKind, Layers, LongQuad},
    simd::vectorized,
};
use bevy::math::Vec3;

/// Blocks of slack around a mesh's bounds.
const BOUNDS_MARGIN: f32 = 1.0;
/// Few patches have more.
const OPAQUE_QUADS_PER_CELL: usize = 4;

impl Scene {
    pub fn mesh(&self) -> Layers {
        let grounds: Vec<_> = (0..CELLS).map(|cell| self.ground(cell)).collect();
        self.mesh_with(&grounds)
    }

    /// A cell without a [`Ground`] gets the same faces, but slowly.
    pub fn mesh_with(&self, grounds: &[Option<Ground>]) -> Layers {
        let mut mesher = Mesher {
            scene: self,
            grounds,
            relief: Relief::new(grounds),
            of_ground: Sheet::default(),
            of_fluid: Sheet::default(),
            rest: Sheets::default(),
            quads: [Vec::with_capacity(CELLS * OPAQUE_QUADS_PER_CELL), Vec::new(), Vec::new()],
        };
        vectorized(
            #[inline(always)]
            |_| {
                mesher.add_tops();
                mesher.add_undersides_and_posts();
                for side in Face::SIDES {
                    mesher.add_walls(side);
                }
            },
        );
        // They are blended in this order, and most are seen from above.
        let [.., translucent] = &mut mesher.quads;
        translucent.sort_by_key(top_of);
        mesher.quads.map(|quads| layer_mesh(&quads, self.cell_size, bounds(&quads, self.cell_size)?))
    }
}

struct Mesher<'a> {
    scene: &'a Scene,
    grounds: &'a [Option<Ground>],
    relief: Relief,
    /// The highest piece of each cell's ground.
    of_ground: Sheet,
    of_fluid: Sheet,
    rest: Sheets,
    quads: QuadsByLayer,
}

impl<'a> Mesher<'a> {
    #[inline(always)]
    fn add_tops(&mut self) {
        let scene = self.scene;
        for z in 0..ROW {
            let (plain, rises) = (self.relief.plain_tops(z), self.relief.rises(z, scene.cell_size));
            for cell in cells_in(z, plain) {
                self.of_ground.put(cell, scene.ground_top(cell, self.ground(cell), rises[cell % ROW]));
            }
            for cell in cells_in(z, plain & self.relief.wet[z]) {
                self.of_fluid.put(cell, scene.fluid_top(cell, self.ground(cell)));
            }
            for cell in cells_in(z, !plain | self.relief.has_more[z]) {
                let parts = self.parts_left(cell, plain);
                scene.add_level_faces(cell, parts, Face::PosY, &mut |piece| self.rest.add(cell, piece));
            }
        }
        self.merge(Face::PosY);
        self.of_fluid.drain(Face::PosY, &mut self.quads);
    }

    fn add_undersides_and_posts(&mut self) {
        let scene = self.scene;
        for z in 0..ROW {
            for cell in cells_in(z, self.relief.has_more[z]) {
                let parts = self.parts_left(cell, u32::MAX);
                scene.add_level_faces(cell, parts, Face::NegY, &mut |piece| self.rest.add(cell, piece));
                scene.add_posts(cell, |layer, quad| self.quads[layer].push(quad));
            }
        }
        self.merge(Face::NegY);
    }

    #[inline(always)]
    fn add_walls(&mut self, side: Face) {
        let scene = self.scene;
        let to_next = (side.normal().z * SIDE + side.normal().x) as isize;
        for z in 0..ROW {
            let plain = self.relief.plain_sides(z, side);
            for cell in cells_in(z, plain & self.relief.drops(z, side)) {
                let grounds = [self.ground(cell), self.ground(cell.wrapping_add_signed(to_next))];
                let mut is_highest = true;
                scene.add_ground_wall(cell, side, grounds, &mut |piece: Shaded| {
                    if core::mem::take(&mut is_highest) {
                        self.of_ground.put(cell, piece);
                    } else {
                        self.rest.add(cell, piece);
                    }
                });
            }
            for cell in cells_in(z, !plain | self.relief.has_more[z]) {
                let parts = self.parts_left(cell, plain);
                scene.add_walls(cell, parts, side, &mut |piece| self.rest.add(cell, piece));
            }
        }
        self.merge(side);
    }

    #[inline(always)]
    fn ground(&self, cell: usize) -> &'a Ground {
        self.grounds[cell].as_ref().expect("the relief picks only cells with ground")
    }

    /// A cell's parts, without those of its ground if it is one of the `plain` ones of its row.
    #[inline(always)]
    fn parts_left(&self, cell: usize, plain: u32) -> &'a [Part] {
        let ground = self.grounds[cell].as_ref().filter(|_| plain >> (cell % ROW) & 1 == 1);
        &self.scene.parts.of(cell)[ground.map_or(0, Ground::part_count)..]
    }

    fn merge(&mut self, face: Face) {
        self.of_ground.drain(face, &mut self.quads);
        self.rest.drain(face, &mut self.quads);
    }
}

/// None if there are no quads.
pub(super) fn layer_mesh(quads: &[LongQuad], cell_size: i32, bounds: [Vec3; 2]) -> Option<LayerMesh> {
    LayerMesh::new(LayerMeshKind::Far { cell_size: cell_size as u32 }, quads, &[], &[], bounds)
}

/// A box as wide as the patch that holds `quads`, if there are any.
pub(super) fn bounds(quads: &[LongQuad], cell_size: i32) -> Option<[Vec3; 2]> {
    let low = quads.iter().map(|quad| FarQuad::unpack(quad).cell.y).min()?;
    let high = quads.iter().map(top_of).max()?;
    let width = (SIDE * cell_size) as f32;
    Some([Vec3::new(0.0, low as f32, 0.0) - BOUNDS_MARGIN, Vec3::new(width, high as f32, width) + BOUNDS_MARGIN])
}

#[inline]
fn top_of(quad: &LongQuad) -> i32 {
    let quad = FarQuad::unpack(quad);
    quad.cell.y + quad.extent.y
}
