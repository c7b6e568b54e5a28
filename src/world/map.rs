use crate::{
    coords::{BlockPos, ChunkLayout, ChunkPos, ColumnPos, TILE, TilePos},
    journal::JournalCursor,
    settings::VoxelSettings,
};
use bevy::{platform::collections::HashMap, prelude::*};
use std::collections::BTreeMap;

/// A world's index of its chunks and block entities.
#[derive(Component, Default)]
pub(crate) struct ChunkMap {
    /// Absent until the world has started.
    pub active: Option<ActiveSettings>,
    pub chunks: HashMap<ChunkPos, Entity>,
    pub block_entities: BlockEntityIndex,
}

/// What a world is running with.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ActiveSettings {
    /// Validated, and with the seed that is really in use.
    pub settings: VoxelSettings,
    pub layout: ChunkLayout,
    /// Counts the times the world has started, or dropped all its chunks and started over.
    pub restarts: u32,
    /// Where its journal stood at the last of those.
    pub restarted_at: JournalCursor,
}

/// The loaded block entities, by column and then by height, so that those of a tile are together.
#[derive(Default)]
pub(crate) struct BlockEntityIndex(HashMap<ColumnPos, BTreeMap<[i32; 3], Entity>>);

fn key_of(pos: BlockPos) -> [i32; 3] {
    [pos.y, pos.z, pos.x]
}

fn entry_of((&[y, z, x], &entity): (&[i32; 3], &Entity)) -> (BlockPos, Entity) {
    (BlockPos::new(x, y, z), entity)
}

impl BlockEntityIndex {
    pub fn get(&self, pos: BlockPos) -> Option<Entity> {
        self.0.get(&pos.column())?.get(&key_of(pos)).copied()
    }

    pub fn insert(&mut self, pos: BlockPos, entity: Entity) {
        self.0.entry(pos.column()).or_default().insert(key_of(pos), entity);
    }

    pub fn remove(&mut self, pos: BlockPos) {
        let Some(column) = self.0.get_mut(&pos.column()) else { return };
        column.remove(&key_of(pos));
        if column.is_empty() {
            self.0.remove(&pos.column());
        }
    }

    /// The columns that have any.
    pub fn columns(&self) -> impl Iterator<Item = ColumnPos> {
        self.0.keys().copied()
    }

    pub fn all(&self) -> impl Iterator<Item = (BlockPos, Entity)> {
        self.0.values().flatten().map(entry_of)
    }

    pub fn in_column(&self, pos: ColumnPos) -> impl Iterator<Item = (BlockPos, Entity)> {
        self.0.get(&pos).into_iter().flatten().map(entry_of)
    }

    pub fn in_tile(&self, tile: TilePos) -> impl Iterator<Item = (BlockPos, Entity)> {
        let bottom = tile.origin().y;
        let heights = [bottom, i32::MIN, i32::MIN]..[bottom + TILE, i32::MIN, i32::MIN];
        self.0.get(&tile.column()).map(|column| column.range(heights)).into_iter().flatten().map(entry_of)
    }

    pub fn take_column(&mut self, pos: ColumnPos) -> Vec<(BlockPos, Entity)> {
        self.0.remove(&pos).unwrap_or_default().iter().map(entry_of).collect()
    }
}
