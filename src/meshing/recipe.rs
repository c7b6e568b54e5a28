//! Turns snapshots of subchunks, or of some of their tiles, into meshes.

use super::{
    biomes::CornerBiomes, connectivity::FaceConnectivity, layer_mesh::LayerMesh, mesher::Mesher, quality::Quality,
};
use crate::{
    block::Tables,
    coords::{BlockBox, BlockPos, ChunkLayout, ChunkPos, SubchunkPos, TilePos},
    storage::{TileGrid, Tiles},
    world::{Surroundings, WorldView},
};
use core::cell::RefCell;
use smallvec::SmallVec;
use std::sync::Arc;

thread_local!(static MESHER: RefCell<Mesher> = RefCell::default());

pub(crate) type Layers = [Option<LayerMesh>; 3];

/// The registry's look revision, and the quality. When either changes, every chunk is meshed again.
pub(super) type Look = (u64, Quality);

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
    /// Its chunk's, which the other subchunks can share.
    Whole(Arc<Surroundings>),
    Tiles {
        old: Box<Layers>,
        tiles: Vec<(TilePos, TileGrid)>,
        biomes: CornerBiomes,
    },
}

impl Snapshot {
    /// `old` is the subchunk's mesh, which must be made to the present recipe. None if a neighbour is gone.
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
    pub fn look(&self) -> Look {
        (self.tables.look_revision, self.quality)
    }

    pub fn build_chunk(&self, chunk: ChunkPos, surroundings: &Surroundings) -> Vec<Built> {
        (0..self.layout.levels()).map(|level| self.build_whole(SubchunkPos { chunk, level }, surroundings)).collect()
    }

    pub fn build(&self, pos: SubchunkPos, snapshot: &Snapshot) -> Built {
        let (old, tiles, biomes) = match snapshot {
            Snapshot::Whole(surroundings) => return self.build_whole(pos, surroundings),
            Snapshot::Tiles { old, tiles, biomes } => (old, tiles, biomes),
        };
        let area = self.layout.subchunk_box(pos);
        let layers =
            MESHER.with_borrow_mut(|mesher| mesher.remesh_tiles(old, tiles, area, biomes, &self.tables, self.quality));
        let connectivity = tiles.iter().map(|(tile, grid)| self.connectivity(*tile, grid)).collect();
        Built { pos, snapshot_version: self.snapshot_version, layers, connectivity }
    }

    fn build_whole(&self, pos: SubchunkPos, surroundings: &Surroundings) -> Built {
        let area = self.layout.subchunk_box(pos);
        let layers = MESHER.with_borrow_mut(|mesher| mesher.mesh(surroundings, area, &self.tables, self.quality));
        let connectivity = area.tiles().map(|tile| self.connectivity(tile, surroundings)).collect();
        Built { pos, snapshot_version: self.snapshot_version, layers, connectivity }
    }

    fn connectivity(&self, tile: TilePos, grid: &impl Tiles) -> (TilePos, FaceConnectivity) {
        // Only cave culling asks for it.
        if cfg!(feature = "render") {
            (tile, FaceConnectivity::of(&grid.tile(tile).blocks, &self.tables))
        } else {
            (tile, FaceConnectivity::OPEN)
        }
    }
}
