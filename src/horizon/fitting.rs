//! Meshes a patch around the chunks that have meshes of their own.

use super::{mesher::PatchMesher, sampling::surface_in, tree::PatchPos};
use crate::{
    block::Tables,
    coords::{BlockBox, BlockPos, ChunkPos, Face, TILE_EDGE},
    generation::Surface,
    meshing::{MeshQueue, TerrainMesh},
    world::WorldView,
};
use bevy::prelude::*;
use core::cell::Cell;
use std::sync::Arc;

/// The near terrain of one world, in one frame.
pub(super) struct Fitting<'a> {
    pub world: Entity,
    pub view: WorldView<'a, 'a>,
    pub meshes: &'a MeshQueue,
    pub tables: Arc<Tables>,
}

impl Fitting<'_> {
    pub fn mesh(&self, patch: PatchPos, cells: &[Option<Surface>]) -> TerrainMesh {
        // Cells that follow each other mostly lie in one chunk.
        let last_answer = Cell::new(None);
        let mesher = PatchMesher {
            cells,
            is_covered: &|cell| self.is_covered(patch, cell, &last_answer),
            real_edge: &|cell, face| self.highest_on_edge(patch, cell, face),
            cell_size: patch.cell_size() as u32,
            heights: self.view.layout.y_range(),
            tables: &self.tables,
        };
        let origin = self.corner_of(patch, IVec2::ZERO);
        TerrainMesh { world: self.world, restarts: self.view.active.restarts, origin, layers: mesher.mesh() }
    }

    /// The lowest block of a cell.
    fn corner_of(&self, patch: PatchPos, cell: IVec2) -> BlockPos {
        let corner = patch.corner() + cell * patch.cell_size();
        BlockPos::new(corner.x, self.view.layout.y_range().start, corner.y)
    }

    /// Whether the middle of a cell lies in a chunk that is meshed.
    fn is_covered(&self, patch: PatchPos, cell: IVec2, last_answer: &Cell<Option<(ChunkPos, bool)>>) -> bool {
        let chunk = self.view.layout.chunk_at(self.corner_of(patch, cell) + IVec3::splat(patch.cell_size() / 2));
        let is_shown = match last_answer.get() {
            Some((last, is_shown)) if last == chunk => is_shown,
            _ => self.meshes.is_shown(chunk),
        };
        last_answer.set(Some((chunk, is_shown)));
        is_shown
    }

    /// The highest real surface along one side of a cell, within the first column there.
    fn highest_on_edge(&self, patch: PatchPos, cell: IVec2, side: Face) -> Option<Surface> {
        let corner = self.corner_of(patch, cell);
        let across = IVec3::new(1, 0, 1) * (patch.cell_size() - 1);
        let first = corner + side.normal().max(IVec3::ZERO) * across;
        let last = corner + across + side.normal().min(IVec3::ZERO) * across;
        let storage = self.view.column_storage(first.column())?;
        let tiles = storage.iter().map(|&((blocks, _, biomes), slot)| (&blocks.0[slot], &biomes.0[slot]));
        let surface = |pos: BlockPos| surface_in(tiles.clone(), corner.y, pos.x, pos.z, &self.tables);
        BlockBox::new(first, last).iter().take(TILE_EDGE).filter_map(surface).max_by_key(|surface| surface.y)
    }
}
