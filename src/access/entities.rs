//! Gives blocks their entities, and takes them away.

use super::{
    copy::BlockEntityData,
    entity_events::{BeforeBlockEntityEdit, BlockEntityBroken, announce},
    view::VoxelViewMut,
};
use crate::{
    block::{Block, Tables},
    coords::BlockPos,
    journal::{BlockEntityEvent, Cause, CellChange, Change},
    world::BlockEntity,
};
use bevy::prelude::*;

impl VoxelViewMut<'_> {
    /// The entity of a block that is loaded, for an edit to add components to. It is spawned if there is none.
    pub(super) fn entity_to_edit(&mut self, pos: BlockPos) -> Entity {
        self.mark_modified(pos.column());
        let Some(entity) = self.map().block_entities.get(pos) else { return self.spawn_entity(pos) };
        let event = BlockEntityEvent::Edited;
        self.announce_edit(entity, self.loaded_block(pos), event);
        self.record(self.cause, [Change::BlockEntity { pos, entity, event }]);
        entity
    }

    /// Gives a block that is loaded a new entity, in place of any that it has.
    pub(super) fn replace_entity(&mut self, pos: BlockPos, data: &BlockEntityData) -> Entity {
        self.take_entity(pos);
        let entity = self.entity_to_edit(pos);
        let data = data.clone();
        self.commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| data.insert_on(&mut entity, pos));
        entity
    }

    /// Breaks the entity of a block that is loaded and stays, and returns whether there was one.
    pub(super) fn take_entity(&mut self, pos: BlockPos) -> bool {
        let Some(entity) = self.map().block_entities.get(pos) else { return false };
        self.mark_modified(pos.column());
        let change = self.break_entity(entity, pos, self.loaded_block(pos), self.cause);
        self.record(self.cause, [change]);
        true
    }

    /// A block keeps its entity through a change of state, as when a chest is turned.
    pub(super) fn break_if_replaced(
        &mut self,
        entity: Entity,
        change: CellChange,
        cause: Cause,
        tables: &Tables,
    ) -> Option<Change> {
        let is_replaced = tables.info(change.old).name() != tables.info(change.new).name();
        is_replaced.then(|| self.break_entity(entity, change.pos, change.old, cause))
    }

    fn spawn_entity(&mut self, pos: BlockPos) -> Entity {
        let entity = self.commands.spawn(BlockEntity::bundle(self.world, pos)).id();
        self.map().block_entities.insert(pos, entity);
        self.record(self.cause, [Change::BlockEntity { pos, entity, event: BlockEntityEvent::Attached }]);
        entity
    }

    /// Returns the entry, which must be part of the next edit that the journal records.
    fn break_entity(&mut self, entity: Entity, pos: BlockPos, block: Block, cause: Cause) -> Change {
        let event = BlockEntityEvent::Broken;
        self.map().block_entities.remove(pos);
        self.announce_edit(entity, block, event);
        let broken = BlockEntityBroken { entity, world: self.world, pos, block, cause };
        self.commands.queue(move |ecs: &mut World| announce(ecs, broken));
        self.commands.entity(entity).try_despawn();
        Change::BlockEntity { pos, entity, event }
    }

    fn announce_edit(&mut self, entity: Entity, block: Block, kind: BlockEntityEvent) {
        let before = BeforeBlockEntityEdit { entity, block, edit: self.own_journal().next_edit(), kind };
        self.commands.queue(move |ecs: &mut World| announce(ecs, before));
    }
}
