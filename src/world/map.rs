use crate::{
    coords::{BlockPos, ChunkLayout, ChunkPos, ColumnPos, TilePos},
    settings::VoxelSettings,
    storage::BlockTile,
};
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

/// A world's index of its chunks, and its record of what has been edited.
#[derive(Component, Default)]
pub(crate) struct ChunkMap {
    /// Absent until the world has started.
    pub setup: Option<Setup>,
    pub chunks: HashMap<ChunkPos, Entity>,
    pub block_entities: HashMap<ColumnPos, HashMap<BlockPos, Entity>>,
    /// The tiles written since light last looked, each as it was before.
    pub edited: HashMap<TilePos, BlockTile>,
    /// Loaded columns that have changed since the store last took them.
    pub unsaved: HashSet<ColumnPos>,
    /// Counts the writes to blocks.
    pub edit_count: u64,
}

/// What a world is running with.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    /// Validated, and with the seed that is really in use.
    pub settings: VoxelSettings,
    pub layout: ChunkLayout,
    /// Counts the times the world has dropped all its chunks and started over.
    pub restarts: u32,
    /// False when the source owns the truth, so that edits must not outlive their chunk.
    pub keeps_edits: bool,
}
