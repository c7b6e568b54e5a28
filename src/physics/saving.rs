//! Lets bodies unload, save and return with their chunk.

use super::bodies::DisabledByHold;
use crate::store::EntityRestored;
use bevy::prelude::*;
use bevy_rapier3d::prelude::{CollidingEntities, RapierContextEntityLink, RigidBodyDisabled};
use core::any::TypeId;

/// A body that was saved while it was held would never be released, and contacts that are over would never end.
pub(super) fn is_transient(entity: EntityRef, component: TypeId) -> bool {
    component == TypeId::of::<CollidingEntities>()
        || (component == TypeId::of::<RigidBodyDisabled>() && entity.contains::<DisabledByHold>())
}

/// A link is not saved, so what returns joins the rapier context of its world.
pub(super) fn link_restored(
    restored: On<EntityRestored>,
    links: Query<&RapierContextEntityLink>,
    mut commands: Commands,
) {
    if let Ok(&link) = links.get(restored.world) {
        commands.entity(restored.entity).try_insert_if_new(link);
    }
}
