//! Merges the faces of a patch into quads, and packs them.

use super::{
    cells::{CELLS, PerCell, SIDE, cell_at, place_of},
    faces::{Piece, Shaded},
    scene::Scene,
};
use crate::{
    coords::Face,
    meshing::{FarQuad, LayerMesh, LayerMeshKind, Layers, LongQuad},
};
use bevy::math::{IVec2, Vec3, Vec3Swizzles};

/// The most cells that a [`FarQuad`] can span along x or z.
const MAX_RUN: i32 = 16;
/// Blocks of slack around a mesh's bounds.
const BOUNDS_MARGIN: f32 = 1.0;

/// Indexed by [`Layer`](crate::block::Layer).
type QuadsByLayer = [Vec<FarQuad>; 3];

impl Scene {
    pub fn mesh(&self) -> Layers {
        let mut quads = QuadsByLayer::default();
        for face in Face::ALL {
            let across = face.normal().xz().abs();
            let pieces = PerCell::from_fn(CELLS, |cell, pieces| {
                let mut add = |piece: Shaded| pieces.push(Some(piece));
                if across == IVec2::ZERO {
                    self.add_level_faces(cell, face, &mut add);
                } else {
                    self.add_walls(cell, face, &mut add);
                }
            });
            merge(pieces, IVec2::ONE - across, &mut quads);
        }
        for cell in 0..CELLS {
            self.add_posts(cell, |layer, quad| quads[layer as usize].push(quad));
        }
        // They are blended in this order, and most are seen from above.
        let [.., translucent] = &mut quads;
        translucent.sort_by_key(|quad| quad.cell.y + quad.extent.y);
        quads.map(|quads| {
            let packed: Vec<_> = quads.iter().map(FarQuad::pack).collect();
            layer_mesh(&packed, self.cell_size, bounds(&quads, self.cell_size)?)
        })
    }
}

/// None if there are no quads.
pub(super) fn layer_mesh(quads: &[LongQuad], cell_size: i32, bounds: [Vec3; 2]) -> Option<LayerMesh> {
    LayerMesh::new(LayerMeshKind::Far { cell_size: cell_size as u32 }, quads, &[], &[], bounds)
}

/// A box as wide as the patch that holds `quads`, if there are any.
pub(super) fn bounds(quads: &[FarQuad], cell_size: i32) -> Option<[Vec3; 2]> {
    let low = quads.iter().map(|quad| quad.cell.y).min()?;
    let high = quads.iter().map(|quad| quad.cell.y + quad.extent.y).max()?;
    let width = (SIDE * cell_size) as f32;
    Some([Vec3::new(0.0, low as f32, 0.0) - BOUNDS_MARGIN, Vec3::new(width, high as f32, width) + BOUNDS_MARGIN])
}

/// Merges equal pieces into rectangles, along the axes that are 1 in `grows`.
fn merge(mut unmerged: PerCell<Option<Shaded>>, grows: IVec2, quads: &mut QuadsByLayer) {
    let longest = 1 + grows * (MAX_RUN - 1);
    for cell in 0..CELLS {
        for item in unmerged.range(cell) {
            let Some((piece, _)) = unmerged.items[item] else { continue };
            let corner = place_of(cell);
            let room = (SIDE - corner).min(longest);
            let matches = |x, z| find(&unmerged, corner + IVec2::new(x, z), piece).is_some();
            let width = 1 + (1..room.x).take_while(|&x| matches(x, 0)).count() as i32;
            let depth = 1 + (1..room.y).take_while(|&z| (0..width).all(|x| matches(x, z))).count() as i32;
            let mut occlusion = 0;
            for z in 0..depth {
                for x in 0..width {
                    let (item, share) = find(&unmerged, corner + IVec2::new(x, z), piece).expect("it has just matched");
                    unmerged.items[item] = None;
                    occlusion += share;
                }
            }
            let mean_occlusion = occlusion / (width * depth) as u32;
            quads[piece.layer as usize].push(piece.quad(corner, IVec2::new(width, depth), mean_occlusion));
        }
    }
}

/// The index and the occlusion of a piece like `wanted` in one cell.
#[inline]
fn find(unmerged: &PerCell<Option<Shaded>>, place: IVec2, wanted: Piece) -> Option<(usize, u32)> {
    unmerged.range(cell_at(place)).find_map(|item| match unmerged.items[item] {
        Some((piece, occlusion)) if piece == wanted => Some((item, occlusion)),
        _ => None,
    })
}
