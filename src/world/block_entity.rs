//! Entities that belong to a block.

use super::map::ChunkMap;
use crate::{
    coords::BlockPos,
    journal::{BlockEntityEvent, Cause, Change, Journal},
};
use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

/// An entity that a block owns, such as a chest's contents.
/// See [`EditVoxels::attach`](crate::access::EditVoxels::attach).
///
/// It is a child of its world, and its [`Transform`] starts at the middle of the block. Its
/// components that are registered with `#[reflect(Component)]` unload, save and return with the
/// chunk. When a different block takes the place of its own, it gets a
/// [`BlockEntityBroken`](crate::access::BlockEntityBroken) and is despawned.
///
/// [`Block`](crate::block::Block) and [`Biome`](crate::block::Biome) fields are saved by name. An [`Entity`] field
/// lasts for the run, and is cleared in the next.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
#[component(on_remove = forget)]
pub struct BlockEntity {
    pos: BlockPos,
    world: Entity,
    /// Saved components that this app cannot read, kept so that saving does not lose them.
    pub(crate) unread: Vec<(String, String)>,
}

impl BlockEntity {
    pub(crate) fn bundle(world: Entity, pos: BlockPos) -> impl Bundle {
        (Self { pos, world, unread: Vec::new() }, ChildOf(world), Transform::from_translation(pos.center()))
    }

    /// The position of its block.
    pub fn pos(&self) -> BlockPos {
        self.pos
    }

    /// The world it belongs to.
    pub fn world(&self) -> Entity {
        self.world
    }
}

/// Takes note of one that the game despawns. Edits and unloading have already taken theirs out of the index.
fn forget(mut ecs: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let &BlockEntity { pos, world, .. } = ecs.get(entity).expect("a hook runs while its component is there");
    let Some(mut map) = ecs.get_mut::<ChunkMap>(world) else { return };
    if map.block_entities.get(pos) == Some(entity) {
        map.block_entities.remove(pos);
        if let Some(journal) = ecs.get::<Journal>(world) {
            journal.record(Cause::Game, [Change::BlockEntity { pos, entity, event: BlockEntityEvent::Despawned }]);
        }
    }
}
