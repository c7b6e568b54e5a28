//! The messages about edits, and their way out of the system that edits.

use crate::{
    block::Block,
    coords::{BlockBox, BlockPos},
};
use bevy::{
    ecs::{
        system::{SystemBuffer, SystemMeta, SystemParam},
        world::DeferredWorld,
    },
    prelude::*,
};

/// Sent for each block that [`set`](super::EditVoxels::set) or [`set_each`](super::EditVoxels::set_each) changes, once
/// the editing system's commands are applied.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct BlockChanged {
    /// The world it is in.
    pub world: Entity,
    /// Its position.
    pub pos: BlockPos,
    /// What was there.
    pub old: Block,
    /// What is there now.
    pub new: Block,
}

/// Sent once for each bulk edit that changes anything, in place of [`BlockChanged`].
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AreaChanged {
    /// The world it is in.
    pub world: Entity,
    /// A box around the changes. The [journal](crate::journal) has the very cells.
    pub area: BlockBox,
    /// The number of blocks that changed.
    pub changed: u64,
}

/// Messages wait here, because a system that wrote them itself could not also read them. There is one for all
/// systems, which keeps the order of the edits.
#[derive(Resource, Default)]
pub(super) struct Outbox {
    blocks: Vec<BlockChanged>,
    areas: Vec<AreaChanged>,
}

/// Empties the outbox when the commands of its system are applied.
#[derive(Default)]
pub(super) struct Delivery {
    is_due: bool,
}

#[derive(SystemParam)]
pub(super) struct OutboxParam<'w, 's> {
    /// Absent without the access plugin.
    outbox: Option<ResMut<'w, Outbox>>,
    delivery: Deferred<'s, Delivery>,
}

pub(super) struct OutboxMut<'a> {
    outbox: Option<&'a mut Outbox>,
    delivery: &'a mut Delivery,
}

impl OutboxParam<'_, '_> {
    pub fn borrow(&mut self) -> OutboxMut<'_> {
        OutboxMut { outbox: self.outbox.as_deref_mut(), delivery: &mut self.delivery }
    }
}

impl OutboxMut<'_> {
    pub fn reborrow(&mut self) -> OutboxMut<'_> {
        OutboxMut { outbox: self.outbox.as_deref_mut(), delivery: self.delivery }
    }

    pub fn post_blocks(&mut self, messages: impl IntoIterator<Item = BlockChanged>) {
        if let Some(outbox) = &mut self.outbox {
            outbox.blocks.extend(messages);
            self.delivery.is_due = true;
        }
    }

    pub fn post_area(&mut self, message: AreaChanged) {
        if let Some(outbox) = &mut self.outbox {
            outbox.areas.push(message);
            self.delivery.is_due = true;
        }
    }
}

impl SystemBuffer for Delivery {
    fn queue(&mut self, _: &SystemMeta, ecs: DeferredWorld) {
        if core::mem::take(&mut self.is_due) {
            deliver(ecs);
        }
    }
}

pub(super) fn deliver(mut ecs: DeferredWorld) {
    let Outbox { blocks, areas } = core::mem::take(&mut *ecs.resource_mut::<Outbox>());
    if !blocks.is_empty() {
        ecs.write_message_batch(blocks);
    }
    if !areas.is_empty() {
        ecs.write_message_batch(areas);
    }
}
