//! Cuts the near terrain out of a patch's mesh, and closes the gap with walls.
//!
//! This must happen in the frame in which chunks come or go, so it reuses the quads of the whole patch.

use super::{
    cells::{SIDES, beside, cell_at, overlap},
    coverage::Coverage,
    faces::Shaded,
    looks::Kind,
    mesher::{bounds, layer_mesh},
    scene::{Part, Scene},
};
use crate::{
    block::Tables,
    coords::Face,
    generation::Profile,
    meshing::{FarQuad, LayerMesh, Layers},
};
use bevy::math::{IVec2, IVec3, Vec3Swizzles};

impl Scene {
    /// The walls on both sides of the seam. `real_edge` gives the real blocks along one side of a covered cell.
    pub fn walls_around(
        &mut self,
        coverage: &Coverage,
        tables: &Tables,
        mut real_edge: impl FnMut(IVec2, Face) -> Profile,
    ) -> Vec<FarQuad> {
        let mut walls = Vec::new();
        for side in SIDES {
            for place in coverage.borders(side) {
                let cell = cell_at(place);
                let mut add = |(piece, occlusion): Shaded| walls.push(piece.quad(place, IVec2::ONE, occlusion));
                if coverage.contains(place) {
                    self.add_real_walls(cell, side, &real_edge(place, side), tables, &mut add);
                } else {
                    self.add_hidden_walls(cell, side, &mut add);
                }
            }
        }
        walls
    }

    /// Full-detail meshes have no wall where they end, so one is put there for them. Leaves have their inner faces.
    fn add_real_walls(
        &mut self,
        cell: usize,
        side: Face,
        real: &Profile,
        tables: &Tables,
        out: &mut impl FnMut(Shaded),
    ) {
        for span in real.spans() {
            let part = Part::of(span, self.style.floor, &mut self.looks, tables);
            if let Some(part) = part.filter(|part| part.kind == Kind::Solid && !part.is_post) {
                self.add_spare_wall(cell, &part, side, part.heights(), out);
            }
        }
    }

    /// What the mesh lacks of a cell's side, because the next cell hides it.
    fn add_hidden_walls(&self, cell: usize, side: Face, out: &mut impl FnMut(Shaded)) {
        let Some(next) = beside(cell, side) else { return };
        for part in self.parts.of(cell).iter().filter(|part| part.is_opaque()) {
            for hiding in self.parts.of(next).iter().filter(|part| part.is_opaque()) {
                let hidden = overlap(part.heights(), hiding.heights());
                if !hidden.is_empty() {
                    self.add_spare_wall(cell, part, side, hidden, out);
                }
            }
        }
    }
}

/// `whole` is [`Scene::mesh`], and `walls` are [`Scene::walls_around`].
pub(super) fn cut(whole: &Layers, cell_size: i32, coverage: &Coverage, walls: &[FarQuad]) -> Layers {
    if coverage.has_none_inside() {
        return whole.clone();
    }
    let [opaque, cutout, translucent] = whole;
    [(opaque, walls), (cutout, &[]), (translucent, &[])]
        .map(|(mesh, walls)| cut_layer(mesh.as_ref(), cell_size, coverage, walls))
}

fn cut_layer(whole: Option<&LayerMesh>, cell_size: i32, coverage: &Coverage, walls: &[FarQuad]) -> Option<LayerMesh> {
    let quads = whole.map_or(&[][..], LayerMesh::long_quads);
    let mut kept = quads.to_vec();
    let mut kept_count = 0;
    let mut parts = Vec::new();
    for packed in quads {
        let quad = FarQuad::unpack(packed);
        let (is_uncovered, is_covered) = coverage.has_none_and_all(quad.cell.xz(), quad.extent.xz());
        // Writing every quad spares a branch that would often be mispredicted.
        kept[kept_count] = *packed;
        kept_count += usize::from(is_uncovered);
        if !(is_uncovered | is_covered) {
            parts.extend(uncovered_parts(quad, coverage));
        }
    }
    kept.truncate(kept_count);
    kept.extend(parts.iter().chain(walls).map(FarQuad::pack));
    let boxes = whole.map(|mesh| mesh.bounds).into_iter().chain(bounds(walls, cell_size));
    layer_mesh(&kept, cell_size, boxes.reduce(|[min, max], [low, high]| [min.min(low), max.max(high)])?)
}

/// The runs of cells along x that a quad keeps.
fn uncovered_parts(quad: FarQuad, coverage: &Coverage) -> Vec<FarQuad> {
    let mut parts: Vec<FarQuad> = Vec::new();
    for z in 0..quad.extent.z {
        let cells = (0..quad.extent.x).map(|x| quad.cell + IVec3::new(x, 0, z));
        for cell in cells.filter(|cell| !coverage.contains(cell.xz())) {
            match parts.last_mut() {
                Some(run) if run.cell + IVec3::X * run.extent.x == cell => run.extent.x += 1,
                _ => parts.push(FarQuad { cell, extent: IVec3::new(1, quad.extent.y, 1), ..quad }),
            }
        }
    }
    parts
}
