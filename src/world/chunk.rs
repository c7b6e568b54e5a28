use crate::{
    coords::{ChunkPos, Face, SubchunkPos},
    storage::Heightmap,
};
use bevy::prelude::*;

/// A full-height column of subchunks. Its [`Transform`] is at its lowest corner.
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
    /// Changes with every edit that can reach this chunk's light, to expose stale results.
    pub(crate) light_version: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct ColumnState {
    pub heights: Heightmap,
    pub origin: Origin,
    pub keeps_light: bool,
}

/// Where a column's blocks came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Source,
    /// The source has nothing here, so it is air.
    Absent,
    /// It differs from what the source gives.
    Modified,
    /// It failed to load. It is drawn as air, and never edited or saved over.
    Damaged,
}

impl Chunk {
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
        self.around[(4 + step.x + 3 * step.z) as usize].filter(|_| step.y == 0)
    }

    /// Whether it is lit and can be read and edited.
    ///
    /// A ring of chunks that are not ready surrounds the ready ones, to give them light and borders.
    pub fn is_ready(&self) -> bool {
        self.ready
    }

    /// Whether it has ever been edited, in this run or in the save it came from.
    pub fn is_modified(&self) -> bool {
        self.columns.iter().any(|column| column.origin == Origin::Modified)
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
