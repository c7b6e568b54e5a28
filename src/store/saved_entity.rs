//! A block entity in its saved form.

use super::components::{self, Watch};
use crate::{coords::BlockPos, world::BlockEntity};
use bevy::{ecs::change_detection::Tick, prelude::*};
use std::sync::Arc;

/// A block entity while its chunk is away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SavedEntity {
    pub pos: BlockPos,
    /// Each component's type path and its value in RON, sorted.
    pub components: Arc<[(String, String)]>,
}

/// A live block entity in its saved form, with what it takes to tell that this is out of date.
pub(super) struct Capture {
    pub entity: Entity,
    pub saved: SavedEntity,
    watch: Watch,
}

impl Capture {
    pub fn take(ecs: &World, entity: EntityRef, now: Tick) -> Self {
        let owner = entity.get::<BlockEntity>().expect("only block entities are captured");
        let (components, watch) = components::serialize(ecs, entity, &owner.unread, None, now);
        Self { entity: entity.id(), saved: SavedEntity { pos: owner.pos(), components }, watch }
    }

    /// For an entity that was just spawned from `saved`.
    pub fn of_restored(saved: SavedEntity, ecs: &World, entity: EntityRef, now: Tick) -> Self {
        Self { entity: entity.id(), saved, watch: Watch::of(ecs, entity, now) }
    }

    pub fn is_outdated(&self, entity: EntityRef, now: Tick) -> bool {
        entity.id() != self.entity || self.watch.is_outdated(entity, now)
    }
}

impl SavedEntity {
    /// A live block entity as it would be saved.
    pub fn of(ecs: &World, entity: EntityRef) -> Self {
        Capture::take(ecs, entity, ecs.read_change_tick()).saved
    }

    pub(super) fn spawn(&self, ecs: &mut World, world: Entity) -> Entity {
        let mut entity = ecs.spawn(BlockEntity::bundle(world, self.pos));
        self.insert_on(&mut entity);
        entity.id()
    }

    /// Gives a block entity these components. Those that this app cannot read stay with it as text.
    pub fn insert_on(&self, entity: &mut EntityWorldMut) {
        let unread = components::insert(entity, &self.components, &format_args!("the block entity at {}", self.pos));
        if !unread.is_empty()
            && !entity.is_despawned()
            && let Some(mut owner) = entity.get_mut::<BlockEntity>()
        {
            owner.unread.extend(unread);
        }
    }
}
