use crate::coords::{ChunkPos, ColumnPos};
use bevy::prelude::*;

/// Sent when a chunk is lit, and can be read and edited.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ChunkLoaded {
    /// The world it belongs to.
    pub world: Entity,
    /// The [`Chunk`](crate::world::Chunk) entity.
    pub chunk: Entity,
    /// Its position.
    pub pos: ChunkPos,
}

/// Sent when a loaded chunk can no longer be read. Despawning a whole world sends none.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ChunkUnloaded {
    /// The world it belonged to.
    pub world: Entity,
    /// Its position.
    pub pos: ChunkPos,
}

/// Sent when a column cannot be loaded. It shows as air, refuses edits, and is never saved over.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ColumnFailed {
    /// The world it belongs to.
    pub world: Entity,
    /// Its position.
    pub pos: ColumnPos,
    /// The cause.
    pub error: String,
}

/// Sent when a record of a column's [saved entities](crate::store::SavedWithChunk) cannot be read. The column and any
/// other entities in it load as usual. The record is never saved over, and is tried again whenever the column loads.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct EntitiesFailed {
    /// The world it belongs to.
    pub world: Entity,
    /// The column.
    pub pos: ColumnPos,
    /// The cause.
    pub error: String,
}
