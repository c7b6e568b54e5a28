//! Keeps streaming from waking Bevy's transform propagation.
//!
//! One new descendant makes Bevy compute the transform of every chunk in its world again. At view distance 1,024 that
//! takes longer than the whole frame budget.

use bevy::{ecs::change_detection::Tick, prelude::*};

/// Gives a new descendant of `world` its global transform, and lets it look as old as the world to propagation.
///
/// An entity with a [`Transform`] must be a child of `world` itself.
pub(crate) fn settle_in_hierarchy(ecs: &mut World, world: Entity, entity: Entity) {
    let Ok(root) = ecs.get_entity(world) else { return };
    // If this is out of date, the world has moved, and Bevy brings all its children along.
    let global_from_world = root.get::<GlobalTransform>().copied().unwrap_or_default();
    let long_ago = root.spawn_tick();
    let Ok(mut entity) = ecs.get_entity_mut(entity) else { return };
    backdate_parent(&mut entity, long_ago);
    let Some(mut transform) = entity.get_mut::<Transform>() else { return };
    transform.set_last_changed(long_ago);
    let placed = global_from_world.mul_transform(*transform);
    if let Some(mut global) = entity.get_mut::<GlobalTransform>() {
        global.set_last_added(long_ago);
        *global = placed;
    }
}

#[expect(unsafe_code, reason = "Bevy has no safe way to set the change tick of an immutable component")]
fn backdate_parent(entity: &mut EntityWorldMut, tick: Tick) {
    // SAFETY: `ChildOf` is immutable so that its hooks see every new value. Only its tick is written here, and the
    // borrow of the entity is exclusive.
    if let Some(mut parent) = unsafe { entity.get_mut_assume_mutable::<ChildOf>() } {
        parent.set_last_changed(tick);
    }
}
