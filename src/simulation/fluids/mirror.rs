//! Unpacked copies of the tiles in which fluids move. A flow reads some 40 cells for each that it writes.

use crate::{
    access::{AccessError, EditVoxels, ReadVoxels, VoxelViewMut},
    block::Block,
    coords::{BlockPos, TilePos},
    journal::{Change, ColumnEvent, JournalCursor},
    simulation::{Simulation, cells::index_of},
};
use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};

/// A mirror with more tiles starts over. They take 16 MiB.
const MOST_TILES: usize = 2048;
/// So does one that has missed more of the journal, since unpacking again is quicker than reading that.
const MOST_ENTRIES: u64 = 4096;
/// A mirror is freed once no fluid has moved for this many ticks.
const IDLE_TICKS: u64 = 100;
/// Four tiles along each axis never share a slot.
const SLOTS: usize = 64;
/// The index of a tile that cannot be read.
const UNREADABLE: u32 = u32::MAX;
/// No block lies this far out.
const NOWHERE: TilePos = TilePos(IVec3::MAX);

/// By world.
#[derive(Resource, Default)]
pub(super) struct Mirrors(EntityHashMap<Mirror>);

#[derive(Default)]
struct Mirror {
    /// Only those in `indices` are up to date.
    tiles: Vec<Box<[Block; 4096]>>,
    indices: HashMap<TilePos, u32>,
    /// They show the world as it was here.
    cursor: JournalCursor,
    /// Those that are not committed yet.
    writes: Vec<(BlockPos, Block)>,
    was_used: bool,
    last_used: u64,
}

/// A world behind its mirror. Writes read back at once, and reach the world when they are committed.
pub(super) struct Mirrored<'a> {
    pub voxels: VoxelViewMut<'a>,
    mirror: &'a mut Mirror,
    /// The indices of the tiles last read.
    slots: [(TilePos, u32); SLOTS],
}

impl Mirrors {
    /// `voxels` is a view of `world`.
    pub fn open<'a>(&'a mut self, world: Entity, voxels: VoxelViewMut<'a>) -> Mirrored<'a> {
        let mirror = self.0.entry(world).or_default();
        mirror.follow(&voxels);
        mirror.was_used = true;
        Mirrored { voxels, mirror, slots: [(NOWHERE, UNREADABLE); SLOTS] }
    }
}

pub(super) fn free_idle_mirrors(mut mirrors: ResMut<Mirrors>, simulations: Query<&Simulation>) {
    mirrors.0.retain(|&world, mirror| {
        let Ok(now) = simulations.get(world).map(Simulation::now) else { return false };
        if core::mem::take(&mut mirror.was_used) {
            mirror.last_used = now;
        }
        now.abs_diff(mirror.last_used) < IDLE_TICKS
    });
}

impl Mirror {
    fn follow(&mut self, voxels: &VoxelViewMut) {
        let (Some(journal), Some(layout)) = (voxels.journal(), voxels.layout()) else { return self.clear() };
        let end = journal.end();
        let is_worth_keeping = self.tiles.len() <= MOST_TILES && end.seq().abs_diff(self.cursor.seq()) <= MOST_ENTRIES;
        let Some(Ok(entries)) = is_worth_keeping.then(|| journal.read(&mut self.cursor)) else {
            self.cursor = end;
            return self.clear();
        };
        for entry in entries {
            match entry.change {
                Change::Cell(cell) => {
                    if let Some(&index) = self.indices.get(&cell.pos.tile()) {
                        self.tiles[index as usize][usize::from(index_of(cell.pos))] = cell.new;
                    }
                }
                Change::Tile(change) => _ = self.indices.remove(&change.area().min().tile()),
                Change::Column { pos, event: ColumnEvent::Unloaded, .. } => {
                    layout.y_range().step_by(16).for_each(|y| _ = self.indices.remove(&pos.corner(y).tile()));
                }
                Change::Reset => self.clear(),
                _ => {}
            }
        }
    }

    fn clear(&mut self) {
        self.tiles.clear();
        self.indices.clear();
    }
}

#[inline(always)]
fn slot_of(TilePos(tile): TilePos) -> usize {
    ((tile.x & 3) + 4 * (tile.y & 3) + 16 * (tile.z & 3)) as usize
}

impl Mirrored<'_> {
    /// None wherever [`ReadVoxels::block`] gives an error.
    #[inline(always)]
    pub fn block(&mut self, pos: BlockPos) -> Option<Block> {
        self.place_of(pos).copied()
    }

    /// Brings the blocks around `positions` into the cache. These misses overlap, where an update waits for each.
    pub fn fetch_around(&mut self, positions: &[BlockPos]) {
        const ROW: isize = 16;
        const LAYER: isize = 256;

        let mut sum = 0;
        for run in positions.chunk_by(|a, b| a.tile() == b.tile()) {
            let index = self.index_of_tile(run[0].tile());
            let Some(blocks) = self.mirror.tiles.get(index as usize) else { continue };
            for cell in run.iter().map(|&pos| usize::from(index_of(pos))) {
                for offset in [-LAYER - ROW, -LAYER + ROW, -ROW, ROW, LAYER] {
                    sum ^= blocks[cell.wrapping_add_signed(offset) % blocks.len()].index();
                }
            }
        }
        core::hint::black_box(sum);
    }

    /// Sets a block that can be read, and returns the one that was there.
    pub fn set(&mut self, pos: BlockPos, block: Block) -> Block {
        let old = core::mem::replace(self.place_of(pos).expect("fluids write only what they have read"), block);
        self.mirror.writes.extend((old != block).then_some((pos, block)));
        old
    }

    /// Makes the writes so far in the world, as one edit.
    pub fn commit(&mut self) -> Result<(), AccessError> {
        if self.mirror.writes.is_empty() {
            return Ok(());
        }
        // The sort is stable, so the last write to a cell stays the last.
        self.mirror.writes.sort_by_key(|(pos, _)| pos.tile());
        let outcome = self.voxels.set_each(&self.mirror.writes);
        let end = self.voxels.journal().map(|journal| journal.end()).unwrap_or_default();
        // A source's revision that the edit has let in may have made some of the writes already.
        if outcome != Ok(self.mirror.writes.len() as u64) {
            self.mirror.clear();
            self.slots = [(NOWHERE, UNREADABLE); SLOTS];
        } else if end.seq() == self.mirror.cursor.seq() + self.mirror.writes.len() as u64 {
            // The journal has gained nothing but these writes, which the mirror has already.
            self.mirror.cursor = end;
        }
        self.mirror.writes.clear();
        outcome.map(drop)
    }

    #[inline(always)]
    fn place_of(&mut self, pos: BlockPos) -> Option<&mut Block> {
        let index = self.index_of_tile(pos.tile());
        Some(&mut self.mirror.tiles.get_mut(index as usize)?[usize::from(index_of(pos))])
    }

    #[inline(always)]
    fn index_of_tile(&mut self, tile: TilePos) -> u32 {
        let (remembered, index) = self.slots[slot_of(tile)];
        if remembered == tile { index } else { self.look_up(tile) }
    }

    #[cold]
    #[inline(never)]
    fn look_up(&mut self, tile: TilePos) -> u32 {
        let index = self.mirror.indices.get(&tile).copied().or_else(|| self.unpack(tile)).unwrap_or(UNREADABLE);
        self.slots[slot_of(tile)] = (tile, index);
        index
    }

    fn unpack(&mut self, tile: TilePos) -> Option<u32> {
        let index = self.mirror.tiles.len() as u32;
        self.mirror.tiles.push(self.voxels.tile_blocks(tile).ok()?);
        self.mirror.indices.insert(tile, index);
        Some(index)
    }
}
