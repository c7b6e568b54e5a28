//! Meshes a patch around the chunks that have meshes of their own.

use super::{
    coverage::Coverage,
    mesher::PatchMesher,
    patch::{Cells, Shape},
    sampling::surface_in,
    tree::PatchPos,
};
use crate::{
    block::Tables,
    coords::{BlockBox, BlockPos, ChunkPos, Face, TILE, TILE_EDGE},
    generation::Surface,
    meshing::{MeshQueue, TerrainMesh},
    world::WorldView,
};
use bevy::{platform::collections::HashMap, prelude::*};
use std::sync::Arc;

/// The near terrain of one world, in one frame.
pub(super) struct Fitting<'a> {
    pub world: Entity,
    pub view: WorldView<'a, 'a>,
    pub meshes: &'a MeshQueue,
    pub tables: Arc<Tables>,
}

impl Fitting<'_> {
    pub fn shape(&self, patch: PatchPos, cells: Cells) -> Shape {
        Shape::new(cells, patch.cell_size() as u32, self.view.layout.y_range(), &self.tables)
    }

    /// None if that is what it gave the last time.
    pub fn mesh(&self, patch: PatchPos, shape: &mut Shape) -> Option<TerrainMesh> {
        let Shape { cells, layers, real_edges, coverage: last_coverage, .. } = shape;
        let coverage = self.coverage(patch);
        // A wider cell reads columns away from the rim, whose edits outdate no patch.
        let may_remember = patch.cell_size() <= TILE;
        if may_remember && last_coverage.as_ref() == Some(&coverage) {
            return None;
        }
        let known_edges = core::mem::replace(real_edges, HashMap::with_capacity(real_edges.len()));
        let real_edge = |cell, side| {
            let known = known_edges.get(&(cell, side)).copied();
            let surface = known.unwrap_or_else(|| self.highest_on_edge(patch, cell, side));
            if may_remember {
                real_edges.insert((cell, side), surface);
            }
            surface
        };
        let cell_size = patch.cell_size() as u32;
        let mesher = PatchMesher { cells, cell_size, heights: self.view.layout.y_range(), tables: &self.tables };
        let layers = mesher.cut(layers, last_coverage.insert(coverage), real_edge);
        let origin = self.corner_of(patch, IVec2::ZERO);
        Some(TerrainMesh { world: self.world, restarts: self.view.active.restarts, origin, layers })
    }

    /// The lowest block of a cell.
    fn corner_of(&self, patch: PatchPos, cell: IVec2) -> BlockPos {
        let corner = patch.corner() + cell * patch.cell_size();
        BlockPos::new(corner.x, self.view.layout.y_range().start, corner.y)
    }

    /// The cells whose middles lie in chunks that are meshed.
    fn coverage(&self, patch: PatchPos) -> Coverage {
        let chunk_of = |cell| {
            let chunk = self.view.layout.chunk_at(self.corner_of(patch, cell) + IVec3::splat(patch.cell_size() / 2));
            IVec2::new(chunk.x, chunk.z)
        };
        Coverage::new(chunk_of, |chunk| self.meshes.is_shown(ChunkPos::new(chunk.x, chunk.y)))
    }

    /// The highest real surface along one side of a cell, within the first column there.
    fn highest_on_edge(&self, patch: PatchPos, cell: IVec2, side: Face) -> Option<Surface> {
        let corner = self.corner_of(patch, cell);
        let across = IVec3::new(1, 0, 1) * (patch.cell_size() - 1);
        let first = corner + side.normal().max(IVec3::ZERO) * across;
        let last = corner + across + side.normal().min(IVec3::ZERO) * across;
        let storage = self.view.column_storage(first.column())?;
        let tiles = storage.iter().map(|&((blocks, _, biomes), slot)| (&blocks.0[slot], &biomes.0[slot]));
        let heights = &self.view.column_state(first.column())?.heights;
        let mut highest: Option<Surface> = None;
        for pos in BlockBox::new(first, last).iter().take(TILE_EDGE) {
            let Some(top) = heights.top(pos) else { continue };
            let is_above_highest = |y: i32| highest.is_none_or(|highest| y > highest.y);
            if is_above_highest(corner.y + i32::from(top)) {
                let below_top = tiles.clone().take(usize::from(top) / TILE_EDGE + 1);
                let surface = surface_in(below_top, corner.y, pos.x, pos.z, &self.tables);
                highest = surface.filter(|surface| is_above_highest(surface.y)).or(highest);
            }
        }
        highest
    }
}
