//! Adds and removes a world's children without work for each of the thousands of others.

use bevy::{ecs::change_detection::Tick, prelude::*};

/// Gives a new descendant of `world` its global transform, and lets it look as old as the world to propagation.
///
/// Otherwise Bevy computes the transform of every chunk again, which at view distance 1,024 takes longer than the whole
/// frame budget. A subchunk that the game has given a [`Transform`] is left to Bevy.
pub(crate) fn settle_in_hierarchy(ecs: &mut World, world: Entity, entity: Entity) {
    let Ok(root) = ecs.get_entity(world) else { return };
    // If this is out of date, the world has moved, and Bevy brings all its children along.
    let global_from_world = root.get::<GlobalTransform>().copied().unwrap_or_default();
    let long_ago = root.spawn_tick();
    let Ok(mut entity) = ecs.get_entity_mut(entity) else { return };
    let is_own_child = entity.get::<ChildOf>().is_some_and(|child| child.parent() == world);
    if !is_own_child && entity.contains::<Transform>() {
        return;
    }
    backdate_parent(&mut entity, long_ago);
    let Some(mut transform) = entity.get_mut::<Transform>() else { return };
    transform.set_last_changed(long_ago);
    let placed = global_from_world.mul_transform(*transform);
    if let Some(mut global) = entity.get_mut::<GlobalTransform>() {
        global.set_last_added(long_ago);
        *global = placed;
    }
}

/// Moves the child to the end of the world's list first. Bevy searches from there, and shifts all that comes after it.
pub(crate) fn despawn_child(ecs: &mut World, world: Entity, child: Entity) {
    if let Some(mut children) = ecs.get_mut::<Children>(world)
        && let Some(index) = children.iter().position(|other| other == child)
    {
        let last = children.len() - 1;
        children.swap(index, last);
    }
    _ = ecs.try_despawn(child);
}

#[expect(unsafe_code, reason = "Bevy has no safe way to set the change tick of an immutable component")]
fn backdate_parent(entity: &mut EntityWorldMut, tick: Tick) {
    // SAFETY: `ChildOf` is immutable so that its hooks see every new value. Only its tick is written here, and the
    // borrow of the entity is exclusive.
    if let Some(mut parent) = unsafe { entity.get_mut_assume_mutable::<ChildOf>() } {
        parent.set_last_changed(tick);
    }
}
