//! Meshes a patch: flat tops, with walls between them, and skirts down to the floor at every edge.

use crate::{
    block::{Form, Layer, Tables},
    coords::Face,
    generation::{Surface, Survey},
    meshing::{FarQuad, LayerMesh, LayerMeshKind},
    storage::MAX_LIGHT,
};
use bevy::math::{IVec2, IVec3, Vec3, Vec3Swizzles};
use core::ops::Range;

const SIDE: i32 = Survey::SIDE;
/// The most cells that a [`FarQuad`] can span along x or z.
const MAX_RUN: i32 = 16;
/// Blocks of slack around a mesh's bounds.
const BOUNDS_MARGIN: f32 = 1.0;

/// Indexed by [`Layer`].
type QuadsByLayer = [Vec<FarQuad>; 3];

/// A piece of quad that one cell contributes. Equal neighbours merge.
#[derive(Clone, Copy, PartialEq)]
struct Piece {
    /// An index into the table of faces.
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
        let covered: Vec<bool> = all_cells().map(self.is_covered).collect();
        let mut quads = QuadsByLayer::default();
        merge(IVec2::ONE, &mut quads, |cell| self.ground_top(self.shown(cell, &covered)?));
        merge(IVec2::ONE, &mut quads, |cell| self.fluid_top(self.shown(cell, &covered)?));
        for face in [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ] {
            let along_wall = IVec2::ONE - face.normal().xz().abs();
            merge(along_wall, &mut quads, |cell| {
                if covered[index(cell)] { self.rim_wall(cell, face, &covered) } else { self.wall(cell, face, &covered) }
            });
        }
        quads.map(|quads| self.pack(&quads))
    }

    /// The surface that this patch draws in a cell.
    #[inline]
    fn shown(&self, cell: IVec2, covered: &[bool]) -> Option<Surface> {
        if is_inside(cell) && !covered[index(cell)] { self.cells[index(cell)] } else { None }
    }

    /// One side of a cell, from the ground beside it up, or from the floor where the patch draws none there.
    fn wall(&self, cell: IVec2, face: Face, covered: &[bool]) -> Option<Piece> {
        let surface = self.shown(cell, covered)?;
        let bottom = match self.shown(cell + face.normal().xz(), covered) {
            Some(beside) => beside.y + 1,
            None => self.heights.start,
        };
        self.piece(surface, face, bottom)
    }

    /// One side of a covered cell. Full-detail meshes have no wall where they end, so one is put there for them.
    fn rim_wall(&self, cell: IVec2, face: Face, covered: &[bool]) -> Option<Piece> {
        let beside = cell + face.normal().xz();
        let is_covered_beside = if is_inside(beside) { covered[index(beside)] } else { (self.is_covered)(beside) };
        if is_covered_beside {
            return None;
        }
        let surface = (self.real_edge)(cell, face)?;
        self.piece(surface, face, self.heights.start)
    }

    fn ground_top(&self, surface: Surface) -> Option<Piece> {
        self.piece(surface, Face::PosY, surface.y)
    }

    /// One face of the surface's block, from `bottom` up. Even leaves are opaque, since nothing is behind them.
    fn piece(&self, surface: Surface, face: Face, bottom: i32) -> Option<Piece> {
        if !self.tables.contains(surface.block) {
            return None;
        }
        let Form::Cube(faces) = &self.tables.info(surface.block).form else { return None };
        let Range { start: floor, end: ceiling } = self.heights;
        // Ground that rises past the ceiling gets a top there, but no wall above it.
        let highest_bottom = if face == Face::PosY { ceiling - 1 } else { ceiling };
        let bottom = bottom.clamp(floor, highest_bottom);
        let top = surface.y.min(ceiling - 1);
        if bottom > top {
            return None;
        }
        Some(Piece {
            face: faces[face as usize],
            layer: Layer::Opaque,
            biome: surface.biome.index() as u32,
            sky: self.sky_light_on(surface),
            bottom: bottom - floor,
            height: top + 1 - bottom,
        })
    }

    /// The sea bed darkens with depth, as it does in full detail.
    fn sky_light_on(&self, surface: Surface) -> u8 {
        match surface.fluid {
            Some((fluid_y, fluid)) if self.tables.contains(fluid) => {
                let depth = fluid_y.saturating_sub(surface.y);
                let dimming = depth.saturating_mul(self.tables.traits(fluid).opacity.into());
                MAX_LIGHT - dimming.clamp(0, MAX_LIGHT.into()) as u8
            }
            _ => MAX_LIGHT,
        }
    }

    fn fluid_top(&self, surface: Surface) -> Option<Piece> {
        let (y, block) = surface.fluid?;
        if !self.heights.contains(&y) || !self.tables.contains(block) {
            return None;
        }
        // The traits count fluids from 1. A generator may name a block that is no fluid, which has 0.
        let fluid_index = usize::from(self.tables.traits(block).fluid).checked_sub(1)?;
        let fluid = self.tables.fluids.get(fluid_index)?;
        Some(Piece {
            face: fluid.faces[Face::PosY as usize],
            layer: fluid.layer,
            biome: surface.biome.index() as u32,
            sky: MAX_LIGHT,
            bottom: y - self.heights.start,
            height: 1,
        })
    }

    /// The mesh of one layer, unless it has no quads.
    fn pack(&self, quads: &[FarQuad]) -> Option<LayerMesh> {
        let low = quads.iter().map(|quad| quad.cell.y).min()?;
        let high = quads.iter().map(|quad| quad.cell.y + quad.extent.y).max()?;
        let width = (SIDE as u32 * self.cell_size) as f32;
        let min = Vec3::new(0.0, low as f32, 0.0) - BOUNDS_MARGIN;
        let max = Vec3::new(width, high as f32, width) + BOUNDS_MARGIN;
        let packed: Vec<_> = quads.iter().map(FarQuad::pack).collect();
        LayerMesh::new(LayerMeshKind::Far { cell_size: self.cell_size }, &packed, &[], &[], [min, max])
    }
}

/// Merges equal pieces into rectangles, along the axes that are 1 in `grows`.
fn merge(grows: IVec2, quads: &mut QuadsByLayer, piece_at: impl Fn(IVec2) -> Option<Piece>) {
    let longest = 1 + grows * (MAX_RUN - 1);
    let mut unmerged: Vec<_> = all_cells().map(piece_at).collect();
    for cell in all_cells() {
        let Some(piece) = unmerged[index(cell)] else { continue };
        let room = (SIDE - cell).min(longest);
        let matches = |x, z| unmerged[index(cell + IVec2::new(x, z))] == Some(piece);
        let width = (0..room.x).take_while(|&x| matches(x, 0)).count() as i32;
        let depth = 1 + (1..room.y).take_while(|&z| (0..width).all(|x| matches(x, z))).count() as i32;
        for z in 0..depth {
            let row_start = index(cell + IVec2::Y * z);
            unmerged[row_start..][..width as usize].fill(None);
        }
        quads[piece.layer as usize].push(FarQuad {
            cell: IVec3::new(cell.x, piece.bottom, cell.y),
            extent: IVec3::new(width, piece.height, depth),
            face: piece.face,
            biome: piece.biome,
            sky: piece.sky,
        });
    }
}
