//! Cuts the near terrain out of a patch's mesh, and closes the gap with walls.
//!
//! This must happen in the frame in which chunks come or go, so it reuses the quads of the whole patch.

use super::{
    cells::{beside, cell_at, overlap},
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
    meshing::{FarQuad, LayerMesh, Layers, LongQuad},
};
use bevy::math::{IVec2, IVec3, Vec3Swizzles};

/// The walls on both sides of the seam, for each of [`Face::SIDES`]. Each is one cell wide.
pub(super) type Walls = [Vec<LongQuad>; 4];

impl Scene {
    /// Makes the walls of one coverage into those of another. Only those of new borders are built.
    ///
    /// `real_edge` gives the real blocks along one side of a covered cell. It may leave out those below the height that
    /// it is given, which the next cell hides.
    pub fn move_walls(
        &mut self,
        walls: &mut Walls,
        [before, coverage]: [&Coverage; 2],
        tables: &Tables,
        real_edge: impl Fn(IVec2, Face, i32) -> Profile,
    ) {
        for (side, walls) in Face::SIDES.into_iter().zip(walls) {
            walls.retain(|wall| coverage.keeps_border(before, FarQuad::unpack(wall).cell.xz(), side));
            for place in coverage.new_borders(before, side) {
                let cell = cell_at(place);
                let mut add = |(piece, occlusion): Shaded| walls.push(piece.quad(place, IVec2::ONE, occlusion));
                if coverage.contains(place) {
                    let real = real_edge(place, side, self.hidden_below(cell, side));
                    self.add_real_walls(cell, side, &real, tables, &mut add);
                } else {
                    self.add_hidden_walls(cell, side, &mut add);
                }
            }
        }
    }

    /// The height up to which the next cell's ground hides one side of a cell.
    fn hidden_below(&self, cell: usize, side: Face) -> i32 {
        let lowest = beside(cell, side).and_then(|next| self.parts.of(next).first());
        let ground = lowest.filter(|part| part.is_opaque() && part.bottom == self.style.floor);
        ground.map_or(self.style.floor, |ground| ground.top)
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

/// `whole` is [`Scene::mesh`].
pub(super) fn cut(whole: &Layers, cell_size: i32, coverage: &Coverage, walls: &Walls) -> Layers {
    if coverage.has_none_inside() {
        return whole.clone();
    }
    let [opaque, cutout, translucent] = whole;
    let walls = walls.concat();
    [(opaque, walls.as_slice()), (cutout, &[]), (translucent, &[])]
        .map(|(mesh, walls)| cut_layer(mesh.as_ref(), cell_size, coverage, walls))
}

fn cut_layer(whole: Option<&LayerMesh>, cell_size: i32, coverage: &Coverage, walls: &[LongQuad]) -> Option<LayerMesh> {
    let quads = whole.filter(|_| !coverage.has_all_inside()).map_or(&[][..], LayerMesh::long_quads);
    let mut kept = Vec::with_capacity(quads.len() + walls.len());
    kept.extend_from_slice(quads);
    let mut kept_count = 0;
    let mut parts = Vec::new();
    for packed in quads {
        let quad = FarQuad::unpack(packed);
        let (is_uncovered, is_covered) = coverage.has_none_and_all(quad.cell.xz(), quad.extent.xz());
        // Writing every quad spares a branch that would often be mispredicted.
        kept[kept_count] = *packed;
        kept_count += usize::from(is_uncovered);
        if !(is_uncovered | is_covered) {
            add_uncovered_parts(packed, coverage, &mut parts);
        }
    }
    kept.truncate(kept_count);
    kept.append(&mut parts);
    kept.extend_from_slice(walls);
    let boxes = whole.map(|mesh| mesh.bounds).into_iter().chain(bounds(walls, cell_size));
    layer_mesh(&kept, cell_size, boxes.reduce(|[min, max], [low, high]| [min.min(low), max.max(high)])?)
}

/// The runs of cells along x that a quad keeps.
fn add_uncovered_parts(packed: &LongQuad, coverage: &Coverage, parts: &mut Vec<LongQuad>) {
    let quad = FarQuad::unpack(packed);
    for z in quad.cell.z..quad.cell.z + quad.extent.z {
        for run in coverage.uncovered_runs(z, quad.cell.x..quad.cell.x + quad.extent.x) {
            let cell = IVec3::new(run.start, quad.cell.y, z);
            parts.push(FarQuad { cell, extent: IVec3::new(run.end - run.start, quad.extent.y, 1), ..quad }.pack());
        }
    }
}
