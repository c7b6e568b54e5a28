//! Turns edited cells into neighbour updates and timers.

use super::{
    agenda::Agenda,
    cells::{CellIndex, Halo, index_of, position},
    handlers::Handlers,
    pending::{Subject, Timer},
};
use crate::{
    access::{ReadVoxels, VoxelViewMut},
    block::Block,
    coords::{BlockPos, TilePos},
    storage::CellSet,
};
use core::convert::identity;

/// Up to this many edited cells of a tile are quicker to follow one by one than as a set.
const FEW_CELLS: usize = 128;
/// Finding a tile takes about as long as looking at this many cells.
const WORK_PER_TILE: usize = 16;

/// Memory that waking uses again and again.
#[derive(Default)]
pub(super) struct Scratch {
    halo: Halo,
    cells: Vec<CellIndex>,
    blocks: Vec<Block>,
    listeners: Vec<BlockPos>,
    timers: Vec<Timer>,
}

/// Wakes the `edited` cells and their neighbours. Returns the work that it took, in cells looked at.
///
/// A block that comes to want an update has been edited, which wakes it again. So others can be left out here.
pub(super) fn wake(
    edited: &CellSet,
    scratch: &mut Scratch,
    agenda: &mut Agenda,
    voxels: &mut VoxelViewMut,
    handlers: &Handlers,
    now: u64,
) -> usize {
    let Scratch { halo, cells, blocks, listeners, timers } = scratch;
    let mut waker = Waker { agenda, handlers, now, blocks, listeners, timers, work: 0 };
    if edited.len() <= FEW_CELLS {
        edited.iter().for_each(|pos| halo.add(index_of(pos)));
        halo.drain(edited.tile(), cells, |tile, cells| waker.wake(voxels, tile, cells));
        return waker.work;
    }
    for mut near in edited.with_neighbors() {
        let Ok(reacting) = voxels.select(near.tile(), |block| handlers.reacts_to_neighbors(block)) else { continue };
        near &= &reacting;
        cells.clear();
        cells.extend(near.iter().map(index_of));
        waker.wake(voxels, near.tile(), cells);
    }
    waker.work
}

struct Waker<'a> {
    agenda: &'a mut Agenda,
    handlers: &'a Handlers,
    now: u64,
    blocks: &'a mut Vec<Block>,
    listeners: &'a mut Vec<BlockPos>,
    timers: &'a mut Vec<Timer>,
    work: usize,
}

impl Waker<'_> {
    fn wake(&mut self, voxels: &mut VoxelViewMut, tile: TilePos, cells: &[CellIndex]) {
        self.work += WORK_PER_TILE + cells.len();
        self.sort_out(voxels, tile, cells);
        if self.listeners.is_empty() && self.timers.is_empty() {
            return;
        }
        let Some(pending) = self.agenda.pending_mut(voxels, tile.column(), self.now) else { return };
        if !self.listeners.is_empty() {
            pending.woken.insert_all(tile, self.listeners.iter().copied());
        }
        if let Some(channel) = self.handlers.bulk_channel() {
            pending.schedule(tile, Subject::Channel(channel), self.timers.iter().copied());
        }
    }

    fn sort_out(&mut self, voxels: &VoxelViewMut, tile: TilePos, cells: &[CellIndex]) {
        self.listeners.clear();
        self.timers.clear();
        // Reading all first lets their cache misses overlap, which the branches below would prevent.
        self.blocks.clear();
        self.blocks.extend(voxels.block_each(cells.iter().map(|&cell| position(tile, cell))).map_while(identity));
        for (&cell, &block) in cells.iter().zip(&*self.blocks) {
            if self.handlers.wants_neighbor_updates(block) {
                self.listeners.push(position(tile, cell));
            }
            if let Some(delay) = self.handlers.fixed_delay(block) {
                self.timers.push(Timer::after(delay, self.now, cell));
            }
        }
    }
}
