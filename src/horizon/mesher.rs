//! Meshes a patch: flat tops, with walls between them, and skirts down to the floor at every edge.

use crate::{
    block::{Block, Form, Layer, Tables},
    coords::Face,
    generation::{Surface, Survey},
    meshing::{FarQuad, LayerMesh, LayerMeshKind},
};
use bevy::math::{IVec2, IVec3, Vec3, Vec3Swizzles};
use core::ops::Range;

const SIDE: i32 = Survey::SIDE;
const MAX_RUN: i32 = 16;

/// A piece of quad that one cell contributes. Equal neighbours merge.
#[derive(Clone, Copy, PartialEq)]
struct Piece {
    face: u32,
    layer: Layer,
    biome: u32,
    sky: u8,
    /// From the floor.
    bottom: i32,
    height: i32,
}

pub(super) struct PatchMesher<'a> {
    pub cells: &'a [Option<Surface>],
    /// Whether full-detail chunks stand in a cell's place. It is also asked about the ring of cells outside.
    pub is_covered: &'a dyn Fn(IVec2) -> bool,
    /// The highest real block along one side of a covered cell.
    pub real_edge: &'a dyn Fn(IVec2, Face) -> Option<Surface>,
    pub cell_size: u32,
    pub heights: Range<i32>,
    pub tables: &'a Tables,
}

fn index(cell: IVec2) -> usize {
    (cell.y * SIDE + cell.x) as usize
}

fn is_inside(cell: IVec2) -> bool {
    cell.min_element() >= 0 && cell.max_element() < SIDE
}

fn all_cells() -> impl Iterator<Item = IVec2> {
    (0..SIDE * SIDE).map(|index| IVec2::new(index % SIDE, index / SIDE))
}

impl PatchMesher<'_> {
    pub fn mesh(&self) -> [Option<LayerMesh>; 3] {
        let mut quads: [Vec<FarQuad>; 3] = Default::default();
        let covered: Vec<bool> = all_cells().map(self.is_covered).collect();
        let shown =
            |cell: IVec2| is_inside(cell).then(|| self.cells[index(cell)].filter(|_| !covered[index(cell)])).flatten();
        merge(IVec2::ONE, &mut quads, |cell| self.piece(shown(cell)?, Face::PosY, shown(cell)?.y));
        merge(IVec2::ONE, &mut quads, |cell| self.fluid_top(shown(cell)?));
        for face in [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ] {
            let step = face.normal().xz();
            merge(IVec2::ONE - step.abs(), &mut quads, |cell| {
                if !covered[index(cell)] {
                    return self.piece(
                        shown(cell)?,
                        face,
                        shown(cell + step).map_or(self.heights.start, |beside| beside.y + 1),
                    );
                }
                // Full-detail meshes have no wall where they end, so one is put there for them.
                let is_rim =
                    !if is_inside(cell + step) { covered[index(cell + step)] } else { (self.is_covered)(cell + step) };
                self.piece(is_rim.then(|| (self.real_edge)(cell, face))??, face, self.heights.start)
            });
        }
        quads.map(|quads| {
            let width = (SIDE as u32 * self.cell_size) as f32;
            let [low, high] = [
                quads.iter().map(|quad| quad.cell.y).min()?,
                quads.iter().map(|quad| quad.cell.y + quad.extent.y).max()?,
            ];
            let bounds = [Vec3::new(0.0, low as f32, 0.0) - 1.0, Vec3::new(width, high as f32, width) + 1.0];
            LayerMesh::new(
                LayerMeshKind::Far { cell_size: self.cell_size },
                &quads.iter().map(FarQuad::pack).collect::<Vec<_>>(),
                &[],
                &[],
                bounds,
            )
        })
    }

    /// One face of the surface's block, from `bottom` up. Even leaves are opaque, since nothing is behind them.
    fn piece(&self, surface: Surface, face: Face, bottom: i32) -> Option<Piece> {
        let Form::Cube(faces) = self.tables.contains(surface.block).then(|| &self.tables.info(surface.block).form)?
        else {
            return None;
        };
        let (bottom, top) = (
            bottom.clamp(self.heights.start, self.heights.end - i32::from(face == Face::PosY)),
            surface.y.min(self.heights.end - 1),
        );
        let biome = surface.biome.index() as u32;
        // The sea bed darkens with depth, as it does in full detail.
        let dimming = |(y, fluid): (i32, Block)| {
            y.saturating_sub(surface.y).saturating_mul(self.tables.traits(fluid).opacity.into())
        };
        let sky =
            15 - surface.fluid.filter(|(_, fluid)| self.tables.contains(*fluid)).map_or(0, dimming).clamp(0, 15) as u8;
        (bottom <= top).then(|| Piece {
            sky,
            face: faces[face as usize],
            layer: Layer::Opaque,
            biome,
            bottom: bottom - self.heights.start,
            height: top + 1 - bottom,
        })
    }

    fn fluid_top(&self, surface: Surface) -> Option<Piece> {
        let (y, block) = surface.fluid.filter(|(y, block)| self.heights.contains(y) && self.tables.contains(*block))?;
        let fluid = self.tables.fluids.get(usize::from(self.tables.traits(block).fluid).checked_sub(1)?)?;
        let biome = surface.biome.index() as u32;
        Some(Piece {
            face: fluid.faces[Face::PosY as usize],
            layer: fluid.layer,
            sky: 15,
            biome,
            bottom: y - self.heights.start,
            height: 1,
        })
    }
}

/// Merges equal pieces along the axes that are 1 in `grows`.
fn merge(grows: IVec2, quads: &mut [Vec<FarQuad>; 3], piece_at: impl Fn(IVec2) -> Option<Piece>) {
    let mut pieces: Vec<_> = all_cells().map(piece_at).collect();
    for cell in all_cells() {
        let Some(piece) = pieces[index(cell)] else { continue };
        let room = (SIDE - cell).min(1 + grows * (MAX_RUN - 1));
        let matches = |x, z| pieces[index(cell + IVec2::new(x, z))] == Some(piece);
        let width = (0..room.x).take_while(|&x| matches(x, 0)).count() as i32;
        let depth = 1 + (1..room.y).take_while(|&z| (0..width).all(|x| matches(x, z))).count() as i32;
        (0..depth).for_each(|z| pieces[index(cell + IVec2::Y * z)..][..width as usize].fill(None));
        let (cell, extent) = (IVec3::new(cell.x, piece.bottom, cell.y), IVec3::new(width, piece.height, depth));
        quads[piece.layer as usize].push(FarQuad {
            cell,
            extent,
            face: piece.face,
            biome: piece.biome,
            sky: piece.sky,
        });
    }
}
