//! The entries of the journal that make up one step, sorted by column.

use super::{
    copies::Copies,
    part::{FormerEntity, Part},
};
use crate::{
    access::{ReadVoxels, VoxelView},
    coords::{BlockPos, ColumnPos},
    journal::{BlockEntityEvent, Change, EditId, Entry},
};
use bevy::prelude::*;
use std::collections::BTreeMap;

/// About what a step without parts takes, most of it the first node of its tree.
const EMPTY_BYTES: usize = 1024;

/// A column of a world.
pub(super) type Place = (Entity, ColumnPos);

#[derive(Debug, Default)]
pub(super) struct UndoStep {
    pub name: String,
    parts: BTreeMap<Place, Part>,
    part_bytes: usize,
    awaited: Vec<AwaitedCopy>,
}

#[derive(Debug)]
struct AwaitedCopy {
    world: Entity,
    pos: BlockPos,
    entity: Entity,
    edit: EditId,
}

impl UndoStep {
    pub fn new(name: String) -> Self {
        Self { name, ..default() }
    }

    pub fn bytes(&self) -> usize {
        EMPTY_BYTES + self.name.len() + self.part_bytes
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Whether it must collect copies before it can be replayed.
    pub fn awaits_copies(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// The first of its columns in one world. They stop at `max_columns`, or once they hold `max_blocks` of its blocks.
    pub fn first_places(&self, max_columns: usize, max_blocks: usize) -> Vec<Place> {
        let mut places: Vec<Place> = Vec::new();
        let mut blocks = 0;
        for (&place, part) in self.parts.iter().take(max_columns) {
            if blocks >= max_blocks || places.first().is_some_and(|&(world, _)| world != place.0) {
                break;
            }
            places.push(place);
            blocks += part.blocks;
        }
        places
    }

    /// Adds an entry of the journal of `world`.
    pub fn add(&mut self, world: Entity, entry: Entry, voxels: VoxelView) {
        let (column, blocks) = match &entry.change {
            Change::Cell(cell) => (cell.pos.column(), 1),
            Change::Tile(tile) => (tile.area().min().column(), tile.count()),
            Change::BlockEntity { event: BlockEntityEvent::Loaded | BlockEntityEvent::Unloaded, .. } => return,
            &Change::BlockEntity { pos, entity, event, .. } => {
                let is_first = self.add_entity(world, pos, voxels);
                if is_first && event != BlockEntityEvent::Attached {
                    self.awaited.push(AwaitedCopy { world, pos, entity, edit: entry.edit });
                }
                return;
            }
            _ => return,
        };
        self.part_bytes += entry.change.bytes();
        let part = self.part_mut((world, column));
        part.blocks += blocks;
        part.changes.push(entry.change);
    }

    pub fn collect_copies(&mut self, copies: &Copies) {
        for AwaitedCopy { world, pos, entity, edit } in core::mem::take(&mut self.awaited) {
            let copy = copies.before(entity, edit).cloned();
            self.part_bytes += copy.as_ref().map_or(0, |copy| copy.data.bytes());
            let former = self.part_mut((world, pos.column())).entities.get_mut(&pos);
            former.expect("a copy is awaited for a noted entity").copy = copy;
        }
    }

    /// `place` is one of its own.
    pub fn take_part(&mut self, place: Place) -> Part {
        let part = self.parts.remove(&place).expect("the step has a part there");
        self.part_bytes -= part.bytes();
        part
    }

    /// Drops its parts in `world`, and returns whether those were all that it had.
    pub fn forget_world(&mut self, world: Entity) -> bool {
        let places: Vec<_> = self.parts.keys().copied().filter(|&(other, _)| other == world).collect();
        for &place in &places {
            self.take_part(place);
        }
        self.awaited.retain(|awaited| awaited.world != world);
        !places.is_empty() && self.is_empty()
    }

    /// Returns whether this is the first time that the step touches the entity of `pos`.
    fn add_entity(&mut self, world: Entity, pos: BlockPos, voxels: VoxelView) -> bool {
        let entities = &mut self.part_mut((world, pos.column())).entities;
        if entities.contains_key(&pos) {
            return false;
        }
        entities.insert(pos, FormerEntity { block: voxels.in_world(world).block(pos).ok(), copy: None });
        self.part_bytes += Part::ENTITY_BYTES;
        true
    }

    fn part_mut(&mut self, place: Place) -> &mut Part {
        self.parts.entry(place).or_insert_with(|| {
            self.part_bytes += Part::EMPTY_BYTES;
            Part::default()
        })
    }
}
