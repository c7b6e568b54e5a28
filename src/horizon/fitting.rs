//! Meshes a patch around the chunks that have meshes of their own.

use super::{
    coverage::Coverage,
    cutting::cut,
    looks::Kind,
    measuring::Shafts,
    merging::{Width, merge},
    patch::Shape,
    scene::{Scene, Style},
    tree::PatchPos,
};
use crate::{
    block::Tables,
    coords::{BlockBox, BlockPos, ChunkPos, Face, TILE, TILE_EDGE},
    generation::{Profile, Span},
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
    pub style: Style,
}

impl Fitting<'_> {
    /// None if that is what it gave the last time.
    pub fn mesh(&self, patch: PatchPos, shape: &mut Shape) -> Option<TerrainMesh> {
        let Shape { cells, layers, scene, real_edges, coverage: last_coverage, .. } = shape;
        let (coverage, cell_size) = (self.coverage(patch), patch.cell_size());
        // A wider cell reads columns away from the rim, whose edits outdate no patch.
        let may_remember = cell_size <= TILE;
        if may_remember && last_coverage.as_ref() == Some(&coverage) {
            return None;
        }
        let mut known_edges = core::mem::replace(real_edges, HashMap::with_capacity(real_edges.len()));
        let real_edge = |cell: IVec2, side: Face| {
            let known = known_edges.remove(&(cell, side));
            let profile = known.or_else(|| self.real_edge(patch, cell, side)).unwrap_or_default();
            if may_remember {
                real_edges.insert((cell, side), profile.clone());
            }
            profile
        };
        let walls = if coverage.has_seam() {
            let scene = scene.get_or_insert_with(|| Scene::new(cells, cell_size, self.style, &self.tables));
            scene.walls_around(&coverage, &self.tables, real_edge)
        } else {
            *scene = None;
            Vec::new()
        };
        let layers = cut(layers, cell_size, last_coverage.insert(coverage), &walls);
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

    /// The real blocks along one side of a cell, within the first column there.
    fn real_edge(&self, patch: PatchPos, cell: IVec2, side: Face) -> Option<Profile> {
        let corner = self.corner_of(patch, cell);
        let across = IVec3::new(1, 0, 1) * (patch.cell_size() - 1);
        let first = corner + side.normal().max(IVec3::ZERO) * across;
        let last = corner + across + side.normal().min(IVec3::ZERO) * across;
        let edge = || BlockBox::new(first, last).iter().take(TILE_EDGE);

        let storage = self.view.column_storage(first.column())?;
        let tiles = storage.iter().map(|&((blocks, _, biomes), slot)| (&blocks.0[slot], &biomes.0[slot]));
        let shafts = Shafts::new(tiles, corner.y, &self.tables);
        let profile_at = |pos: BlockPos| shafts.profile(IVec2::new(pos.x, pos.z));
        let heights = &self.view.column_state(first.column())?.heights;
        let highest = profile_at(edge().max_by_key(|&pos| heights.top(pos))?);
        // Plain ground has all that is lower within it.
        if let [Span { bottom, block, .. }] = *highest.spans()
            && bottom == corner.y
            && Kind::of(block, &self.tables) == Some(Kind::Solid)
        {
            return Some(highest);
        }
        Some(merge(&edge().map(profile_at).collect::<Vec<_>>(), Width::Block, &self.tables))
    }
}
