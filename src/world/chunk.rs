use crate::{
    coords::{ChunkPos, Face, SubchunkPos},
    storage::{Column, Heightmap},
};
use bevy::prelude::*;
use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

/// A full-height column of subchunks. Its [`Transform`] is at its lowest corner.
///
/// Despawning it, or one of its subchunks, unloads it with its edits kept. It loads again if it is still wanted.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct Chunk {
    pub(crate) pos: ChunkPos,
    pub(crate) world: Entity,
    pub(crate) subchunks: Vec<Entity>,
    /// In the order of [`ChunkPos::around`], so the chunk itself is in the middle.
    pub(crate) around: [Option<Entity>; 9],
    pub(crate) columns: Vec<ColumnState>,
    pub(crate) ready: bool,
    /// Changes whenever its light is brought up to date with edits.
    pub(crate) light_version: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct ColumnState {
    pub heights: Heightmap,
    pub provenance: Provenance,
    pub keeps_light: bool,
    pub data: ColumnData,
    /// Its tiles, as a snapshot. Nine joins and nine meshes read each column, and this spares gathering it for each.
    /// Writing to a tile empties it.
    pub snapshot: OnceLock<Arc<Column>>,
}

/// The game's own bytes, by key.
pub(crate) type ColumnData = BTreeMap<String, Arc<[u8]>>;

/// Where a column's blocks came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Provenance {
    Source,
    /// The source has nothing here, so it is air.
    Absent,
    /// It is as the source gave it, with block entities. Once one of them changes it must be saved whole, or the source
    /// would give that one again.
    Furnished,
    /// It differs from what the source gives.
    Modified,
    /// It failed to load. It is drawn as air, and never edited or saved over.
    Damaged,
}

impl Provenance {
    /// Whether a record of the column must hold its blocks.
    pub fn is_saved_whole(self) -> bool {
        matches!(self, Self::Furnished | Self::Modified)
    }
}

impl Chunk {
    /// The index in `around` of the chunk at these offsets, each from -1 to 1.
    pub(super) const fn index_around(x: i32, z: i32) -> usize {
        ((z + 1) * 3 + x + 1) as usize
    }

    /// Makes the joins that have read its light stale.
    pub(crate) fn note_relit(&mut self) {
        self.light_version = self.light_version.wrapping_add(1);
    }

    /// Notes that the chunk at `pos`, which is this one or a neighbour, has come or gone.
    pub(crate) fn link(&mut self, pos: ChunkPos, entity: Option<Entity>) {
        self.around[Self::index_around(pos.x - self.pos.x, pos.z - self.pos.z)] = entity;
    }

    /// Its position.
    pub fn pos(&self) -> ChunkPos {
        self.pos
    }

    /// The world it belongs to.
    pub fn world(&self) -> Entity {
        self.world
    }

    /// Its subchunks, from the floor up.
    pub fn subchunks(&self) -> &[Entity] {
        &self.subchunks
    }

    /// The chunk on one of its four sides, if that is in memory.
    pub fn neighbor(&self, face: Face) -> Option<Entity> {
        let step = face.normal();
        if step.y == 0 { self.around[Self::index_around(step.x, step.z)] } else { None }
    }

    /// Whether it is lit and can be read and edited.
    ///
    /// A ring of chunks that are not ready surrounds the ready ones, to give them light and borders.
    pub fn is_ready(&self) -> bool {
        self.ready
    }

    /// Whether it holds edits, from this run or from its save. A revision by its source replaces them.
    ///
    /// A block entity that its source has generated counts as one.
    pub fn is_modified(&self) -> bool {
        self.columns.iter().any(|column| column.provenance.is_saved_whole())
    }
}

/// A cube as wide as its chunk. It has [`BlockStorage`](crate::storage::BlockStorage),
/// [`LightStorage`](crate::storage::LightStorage) and [`BiomeStorage`](crate::storage::BiomeStorage).
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Debug)]
pub struct Subchunk {
    pub(crate) pos: SubchunkPos,
}

impl Subchunk {
    /// Its position.
    pub fn pos(&self) -> SubchunkPos {
        self.pos
    }
}
