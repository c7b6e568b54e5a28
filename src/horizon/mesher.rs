//! Meshes a patch: flat tops, with walls between them, and skirts down to the floor at every edge.

use crate::{
    block::{Form, Layer, Tables},
    coords::Face,
    generation::{Surface, Survey},
    meshing::{FarQuad, LayerMesh, LayerMeshKind, Layers, LongQuad},
    storage::MAX_LIGHT,
};
use bevy::math::{IVec2, IVec3, Vec3, Vec3Swizzles};
use core::ops::Range;

pub(super) const SIDES: [Face; 4] = [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ];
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

impl Piece {
    fn quad(self, corner: IVec2, size: IVec2) -> FarQuad {
        FarQuad {
            cell: IVec3::new(corner.x, self.bottom, corner.y),
            extent: IVec3::new(size.x, self.height, size.y),
            face: self.face,
            biome: self.biome,
            sky: self.sky,
        }
    }
}

pub(super) struct PatchMesher<'a> {
    pub cells: &'a [Option<Surface>],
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
    pub fn mesh(&self) -> Layers {
        let mut quads = QuadsByLayer::default();
        merge(IVec2::ONE, &mut quads, |cell| self.ground_top(self.surface(cell)?));
        merge(IVec2::ONE, &mut quads, |cell| self.fluid_top(self.surface(cell)?));
        for face in SIDES {
            let along_wall = IVec2::ONE - face.normal().xz().abs();
            merge(along_wall, &mut quads, |cell| self.wall(cell, face));
        }
        quads.map(|quads| self.pack(&quads))
    }

    /// One side of a cell that has `surface`, from the floor up.
    pub fn wall_from_floor(&self, surface: Surface, cell: IVec2, face: Face) -> Option<FarQuad> {
        Some(self.piece(surface, face, self.heights.start)?.quad(cell, IVec2::ONE))
    }

    /// The part of a cell's side that the mesh lacks, because the ground beside it hides that.
    pub fn foot_of_wall(&self, cell: IVec2, face: Face) -> Option<FarQuad> {
        let hidden_height = self.surface(cell + face.normal().xz())?.y + 1 - self.heights.start;
        let mut wall = self.wall_from_floor(self.surface(cell)?, cell, face)?;
        wall.extent.y = wall.extent.y.min(hidden_height);
        (hidden_height > 0).then_some(wall)
    }

    #[inline]
    fn surface(&self, cell: IVec2) -> Option<Surface> {
        if is_inside(cell) { self.cells[index(cell)] } else { None }
    }

    /// One side of a cell, from the ground beside it up, or from the floor where the patch has none there.
    fn wall(&self, cell: IVec2, face: Face) -> Option<Piece> {
        let bottom = self.surface(cell + face.normal().xz()).map_or(self.heights.start, |beside| beside.y + 1);
        self.piece(self.surface(cell)?, face, bottom)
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
    pub fn pack(&self, quads: &[FarQuad]) -> Option<LayerMesh> {
        let packed: Vec<_> = quads.iter().map(FarQuad::pack).collect();
        self.layer_mesh(&packed, self.bounds(quads)?)
    }

    pub fn layer_mesh(&self, quads: &[LongQuad], bounds: [Vec3; 2]) -> Option<LayerMesh> {
        LayerMesh::new(LayerMeshKind::Far { cell_size: self.cell_size }, quads, &[], &[], bounds)
    }

    /// A box as wide as the patch that holds `quads`, if there are any.
    pub fn bounds(&self, quads: &[FarQuad]) -> Option<[Vec3; 2]> {
        let low = quads.iter().map(|quad| quad.cell.y).min()?;
        let high = quads.iter().map(|quad| quad.cell.y + quad.extent.y).max()?;
        let width = (SIDE as u32 * self.cell_size) as f32;
        Some([Vec3::new(0.0, low as f32, 0.0) - BOUNDS_MARGIN, Vec3::new(width, high as f32, width) + BOUNDS_MARGIN])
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
        quads[piece.layer as usize].push(piece.quad(cell, IVec2::new(width, depth)));
    }
}
