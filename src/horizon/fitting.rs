//! Meshes a patch around the chunks that have meshes of their own.

use super::{
    coverage::Coverage,
    cutting::{Walls, cut},
    looks::Kind,
    measuring::{BODY_DEPTH, Shafts},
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
use bevy::prelude::*;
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
        let cell_size = patch.cell_size();
        // A wider cell reads columns away from the rim, whose edits outdate no patch.
        if cell_size > TILE {
            shape.forget_fitting();
        }
        let Shape { cells, layers, scene, walls, coverage: last_coverage, .. } = shape;
        let coverage = last_coverage.clone().map_or_else(|| self.coverage(patch), |last| self.follow(patch, last));
        debug_assert_eq!(coverage, self.coverage(patch), "a shown patch is told of every chunk that comes or goes");
        if last_coverage.as_ref() == Some(&coverage) {
            return None;
        }
        if coverage.has_seam() {
            let scene = scene.get_or_insert_with(|| Scene::new(cells, cell_size, self.style, &self.tables));
            let real_edge = |cell: IVec2, side: Face, hidden_below: i32| {
                self.real_edge(patch, cell, side, hidden_below).unwrap_or_default()
            };
            let before = last_coverage.as_ref().unwrap_or(&Coverage::NONE);
            scene.move_walls(walls, [before, &coverage], &self.tables, real_edge);
        } else {
            (*scene, *walls) = (None, Walls::default());
        }
        let layers = cut(layers, cell_size, last_coverage.insert(coverage), walls);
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

    /// Brings the coverage of an earlier frame up to date. No cell may be wider than a chunk.
    fn follow(&self, patch: PatchPos, mut coverage: Coverage) -> Coverage {
        let (layout, corner) = (self.view.layout, patch.corner());
        for &chunk in &self.meshes.chunks.coverage_changes {
            let first = layout.first_column(chunk).corner(0);
            let cell = (IVec2::new(first.x, first.z) >> patch.level) - (corner >> patch.level);
            coverage.set(cell, layout.width() as i32 >> patch.level, || self.meshes.is_shown(chunk));
        }
        coverage
    }

    /// The real blocks along one side of a cell, within the first column there. None unless any reach `hidden_below`.
    ///
    /// It reads only the tiles that can show, which are seldom more than two.
    fn real_edge(&self, patch: PatchPos, cell: IVec2, side: Face, hidden_below: i32) -> Option<Profile> {
        let corner = self.corner_of(patch, cell);
        let across = IVec3::new(1, 0, 1) * (patch.cell_size() - 1);
        let first = corner + side.normal().max(IVec3::ZERO) * across;
        let last = corner + across + side.normal().min(IVec3::ZERO) * across;
        let edge = || BlockBox::new(first, last).iter().take(TILE_EDGE);

        let (floor, heights) = (corner.y, &self.view.column_state(first.column())?.heights);
        let highest = edge().max_by_key(|&pos| heights.top(pos))?;
        let top = Some(floor + i32::from(heights.top(highest)?)).filter(|&top| top >= hidden_below)?;
        let bottom = floor + (hidden_below - BODY_DEPTH - floor).max(0) / TILE * TILE;
        let tile_at = |y: i32| self.view.storage(BlockPos::new(first.x, y, first.z).tile());
        let storage = (bottom..=top).step_by(TILE_EDGE).map_while(tile_at);
        let tiles = storage.map(|((blocks, _, biomes), slot)| (&blocks.0[slot], &biomes.0[slot]));
        let shafts = Shafts::new(tiles, bottom, &self.tables);

        let is_ground = |span: &Span| span.bottom == bottom && Kind::of(span.block, &self.tables) == Some(Kind::Solid);
        let profile_at = |pos: BlockPos| shafts.profile(IVec2::new(pos.x, pos.z));
        let mut profile = profile_at(highest);
        // Plain ground has all that is lower within it.
        if !matches!(profile.spans(), [span] if is_ground(span)) {
            profile = merge(&edge().map(profile_at).collect::<Vec<_>>(), Width::Block, &self.tables);
        }
        let down_to_floor = |span: &Span| if is_ground(span) { Span { bottom: floor, ..*span } } else { *span };
        Some(profile.spans().iter().map(down_to_floor).collect())
    }
}
