//! Turns snapshots of subchunks, or of some of their tiles, into meshes.

use super::{
    biomes::CornerBiomes, connectivity::FaceConnectivity, layer_mesh::LayerMesh, mesher::Mesher, quality::Quality,
};
use crate::{
    block::Tables,
    coords::{BlockBox, BlockPos, ChunkLayout, SubchunkPos, TilePos},
    storage::TileGrid,
    world::WorldView,
};
use core::cell::RefCell;
use smallvec::SmallVec;
use std::sync::Arc;

thread_local!(static MESHER: RefCell<Mesher> = RefCell::default());

pub(crate) type Layers = [Option<LayerMesh>; 3];

/// What meshes depend on besides blocks and light.
#[derive(Clone)]
pub(super) struct Recipe {
    pub tables: Arc<Tables>,
    pub layout: ChunkLayout,
    pub quality: Quality,
    /// Of the snapshots that it is used on. It rises, so that an older result never replaces a newer one.
    pub snapshot_version: u64,
}

/// A subchunk's new mesh.
pub(super) struct Built {
    pub pos: SubchunkPos,
    pub snapshot_version: u64,
    pub layers: Layers,
    /// Of the tiles that were meshed.
    pub connectivity: SmallVec<[(TilePos, FaceConnectivity); 1]>,
}

/// What it takes to mesh one subchunk again.
pub(super) enum Snapshot {
    Whole(TileGrid),
    Tiles { old: Box<Layers>, tiles: Vec<(TilePos, TileGrid)>, biomes: CornerBiomes },
}

impl Snapshot {
    /// None if a neighbour is no longer in memory.
    pub fn of_whole(pos: SubchunkPos, view: WorldView) -> Option<Self> {
        view.grid(view.layout.subchunk_box(pos).grown(1)).map(Self::Whole)
    }

    /// `old` is the subchunk's mesh, which must be made to the present recipe.
    pub fn of_tiles(
        pos: SubchunkPos,
        tiles: impl Iterator<Item = TilePos>,
        old: Layers,
        view: WorldView,
    ) -> Option<Self> {
        let tiles = tiles.map(|tile| Some((tile, view.grid(BlockBox::of_tile(tile).grown(1))?)));
        let biome_at = |corner: BlockPos| Some(view.biomes(corner.tile())?.get(corner.cell()));
        let biomes = CornerBiomes::gather(view.layout.subchunk_box(pos), biome_at)?;
        Some(Self::Tiles { old: Box::new(old), tiles: tiles.collect::<Option<_>>()?, biomes })
    }
}

impl Recipe {
    pub fn build(&self, pos: SubchunkPos, snapshot: &Snapshot) -> Built {
        let (old, tiles, biomes) = match snapshot {
            Snapshot::Whole(grid) => return self.build_whole(pos, grid),
            Snapshot::Tiles { old, tiles, biomes } => (old, tiles, biomes),
        };
        let area = self.layout.subchunk_box(pos);
        let layers =
            MESHER.with_borrow_mut(|mesher| mesher.remesh_tiles(old, tiles, area, biomes, &self.tables, self.quality));
        let connectivity = tiles.iter().map(|(tile, grid)| self.connectivity(*tile, grid)).collect();
        Built { pos, snapshot_version: self.snapshot_version, layers, connectivity }
    }

    pub fn build_whole(&self, pos: SubchunkPos, grid: &TileGrid) -> Built {
        let area = self.layout.subchunk_box(pos);
        let layers = MESHER.with_borrow_mut(|mesher| mesher.mesh(grid, area, &self.tables, self.quality));
        let connectivity = area.tiles().map(|tile| self.connectivity(tile, grid)).collect();
        Built { pos, snapshot_version: self.snapshot_version, layers, connectivity }
    }

    fn connectivity(&self, tile: TilePos, grid: &TileGrid) -> (TilePos, FaceConnectivity) {
        // Only cave culling asks for it.
        if cfg!(feature = "render") {
            (tile, FaceConnectivity::of(&grid.tile(tile).blocks, &self.tables))
        } else {
            (tile, FaceConnectivity::OPEN)
        }
    }
}
