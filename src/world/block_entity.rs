//! Entities that belong to a block.

use super::ChunkMap;
use crate::coords::BlockPos;
use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

/// An entity that a block owns, such as a chest's contents.
/// See [`EditVoxels::attach`](crate::access::EditVoxels::attach).
///
/// It is a child of its world, and its [`Transform`] starts at the middle of the block. Its
/// components that are registered with `#[reflect(Component)]` unload, save and return with the
/// chunk. It is despawned when a different block takes the place of its own.
///
/// Store names in them, not [`Block`](crate::block::Block) or [`Biome`](crate::block::Biome): those ids differ
/// between runs, and a component that holds one is not saved.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
#[component(on_remove = forget)]
pub struct BlockEntity {
    pos: BlockPos,
    world: Entity,
    /// Saved components that this app cannot read, kept so that saving does not lose them.
    pub(super) unread: Vec<(String, String)>,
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

fn forget(mut ecs: DeferredWorld, context: HookContext) {
    let Some(&BlockEntity { pos, world, .. }) = ecs.get(context.entity) else { return };
    let Some(map) = ecs.get_mut::<ChunkMap>(world).map(Mut::into_inner) else { return };
    if let Some(column) = map.block_entities.get_mut(&pos.column())
        && column.get(&pos) == Some(&context.entity)
    {
        column.remove(&pos);
        map.unsaved.insert(pos.column());
    }
}
