//! Cuts the near terrain out of a patch's mesh, and closes the gap with walls.
//!
//! This must happen in the frame in which chunks come or go, so it reuses the quads of the whole patch.

use super::{
    coverage::Coverage,
    mesher::{PatchMesher, SIDES},
};
use crate::{
    coords::Face,
    generation::Surface,
    meshing::{FarQuad, LayerMesh, Layers},
};
use bevy::math::{IVec2, IVec3, Vec3Swizzles};

impl PatchMesher<'_> {
    /// `whole` is [`Self::mesh`]. `real_edge` gives the highest real block along one side of a covered cell.
    pub fn cut(
        &self,
        whole: &Layers,
        coverage: &Coverage,
        mut real_edge: impl FnMut(IVec2, Face) -> Option<Surface>,
    ) -> Layers {
        if coverage.has_none_inside() {
            return whole.clone();
        }
        let mut walls = Vec::new();
        for face in SIDES {
            for cell in coverage.borders(face) {
                // Full-detail meshes have no wall where they end, so one is put there for them.
                let wall = if coverage.contains(cell) {
                    real_edge(cell, face).and_then(|surface| self.wall_from_floor(surface, cell, face))
                } else {
                    self.foot_of_wall(cell, face)
                };
                walls.extend(wall);
            }
        }
        let [opaque, cutout, translucent] = whole;
        [(opaque, &walls[..]), (cutout, &[]), (translucent, &[])]
            .map(|(mesh, walls)| self.cut_layer(mesh.as_ref(), coverage, walls))
    }

    fn cut_layer(&self, whole: Option<&LayerMesh>, coverage: &Coverage, walls: &[FarQuad]) -> Option<LayerMesh> {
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
        let bounds = whole.map(|mesh| mesh.bounds).into_iter().chain(self.bounds(walls));
        self.layer_mesh(&kept, bounds.reduce(|[min, max], [low, high]| [min.min(low), max.max(high)])?)
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        block::{Biome, BlockRegistry},
        generation::Survey,
    };

    /// Each block-high piece of a cell that the meshes draw, with its layer and look.
    fn pieces(layers: &Layers) -> Vec<(usize, [i32; 3], u32, u8)> {
        let mut pieces = Vec::new();
        for (layer, mesh) in layers.iter().enumerate() {
            for quad in mesh.iter().flat_map(LayerMesh::long_quads).map(|words| FarQuad::unpack(words)) {
                let bounds = mesh.as_ref().unwrap().bounds;
                assert!(bounds[0].y < quad.cell.y as f32 && (quad.cell.y + quad.extent.y) as f32 <= bounds[1].y);
                let area = crate::coords::BlockBox::new(quad.cell, quad.cell + quad.extent - 1);
                pieces.extend(area.iter().map(|pos| (layer, [pos.x, pos.y, pos.z], quad.face, quad.sky)));
            }
        }
        pieces
    }

    #[test]
    fn cutting_equals_meshing_what_is_left_with_walls_for_the_near_terrain() {
        let registry = BlockRegistry::default();
        let [stone, dirt, water] = ["stone", "dirt", "water"].map(|name| registry.get(name).unwrap());
        let tables = registry.tables();
        let all_cells = || (0..Survey::SIDE.pow(2)).map(|index| IVec2::new(index % Survey::SIDE, index / Survey::SIDE));
        for seed in 0..24 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let roughness = [1, 3, 60][seed as usize % 3];
            let surface = |y: i32, block| Surface { y, block, fluid: Some((40, water)), biome: Biome::default() };
            let cells: Vec<_> =
                all_cells().map(|_| (rng.u8(..40) > 0).then(|| surface(rng.i32(0..roughness), stone))).collect();
            let cells_per_chunk = 1 << (seed % 4);
            let chunk_of = |cell: IVec2| cell.div_euclid(IVec2::splat(cells_per_chunk));
            let is_shown = |chunk: IVec2| fastrand::Rng::with_seed(seed + (chunk.x * 99 + chunk.y + 999) as u64).bool();
            let is_covered = |cell| is_shown(chunk_of(cell));
            let real_edge = |cell: IVec2, _| Some(surface(cell.x + cell.y, dirt));

            let mesher =
                PatchMesher { cells: &cells, cell_size: 4, heights: 8 * (seed as i32 % 2) - 8..48, tables: &tables };
            let mut cut = pieces(&mesher.cut(&mesher.mesh(), &Coverage::new(chunk_of, is_shown), real_edge));

            let left: Vec<_> =
                all_cells().zip(&cells).map(|(cell, surface)| surface.filter(|_| !is_covered(cell))).collect();
            let mut expected = pieces(&PatchMesher { cells: &left, heights: mesher.heights.clone(), ..mesher }.mesh());
            for (cell, face) in all_cells().flat_map(|cell| SIDES.map(|face| (cell, face))) {
                if is_covered(cell) && !is_covered(cell + face.normal().xz()) {
                    let wall = mesher.wall_from_floor(real_edge(cell, face).unwrap(), cell, face);
                    expected.extend(pieces(&[mesher.pack(wall.as_slice()), None, None]));
                }
            }
            cut.sort_unstable();
            expected.sort_unstable();
            assert!(cut == expected, "seed {seed}: {} pieces against {}", cut.len(), expected.len());
        }
    }
}
