//! The events by which a game hears of edits to block entities, while it can still read them.

use crate::{
    block::Block,
    coords::BlockPos,
    journal::{BlockEntityEvent, Cause, EditId},
    world::BlockEntity,
};
use bevy::prelude::*;

/// Triggered on a block entity that an edit has broken, just before it is despawned. Its components can still be read.
///
/// That is when the editing system's commands are applied, so the world already has the new block. It is never
/// triggered by unloading, by a restart, or when the game despawns the entity or its world.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::{access::BlockEntityBroken, journal::Cause}};
/// # #[derive(Component)] struct Chest { coins: u32 }
/// fn spill(broken: On<BlockEntityBroken>, chests: Query<&Chest>) {
///     // What an undo takes away, a redo brings back.
///     if broken.cause != Cause::Undo && let Ok(chest) = chests.get(broken.entity) {
///         info!("{} coins fall out at {}", chest.coins, broken.pos);
///     }
/// }
/// # App::new().add_observer(spill);
/// ```
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct BlockEntityBroken {
    /// The block entity.
    pub entity: Entity,
    /// The world it is in.
    pub world: Entity,
    /// Its position.
    pub pos: BlockPos,
    /// The block that owned it.
    pub block: Block,
    /// The cause of the edit.
    pub cause: Cause,
}

/// Triggered on a block entity before an edit changes or breaks it, for observers that keep a copy, as undo does.
///
/// They see it before any observer of [`BlockEntityBroken`] has emptied it, and should not change it themselves.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct BeforeBlockEntityEdit {
    /// The block entity.
    pub entity: Entity,
    /// The block that owned it before the edit.
    pub block: Block,
    /// The edit, as the journal of its world names it.
    pub edit: EditId,
    /// [`BlockEntityEvent::Edited`] or [`BlockEntityEvent::Broken`].
    pub kind: BlockEntityEvent,
}

/// Runs the observers of `event`, unless the game has despawned the block entity since the edit.
pub(super) fn announce<'a>(ecs: &mut World, event: impl EntityEvent<Trigger<'a>: Default>) {
    if ecs.get::<BlockEntity>(event.event_target()).is_some() {
        ecs.trigger(event);
    }
}
