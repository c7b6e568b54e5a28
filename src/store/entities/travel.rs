//! Despawns entities into their rosters, and spawns them from there.

use super::{
    EntityRestored, SavedWithChunk, Unloading,
    filing::{Depth, EntityIndex, entities_of, refresh},
    roster::{Live, Rosters},
};
use crate::{
    coords::ColumnPos,
    store::{
        components::{self, Watch},
        tick_just_before,
    },
    world::{DefaultWorld, InWorld},
};
use bevy::{ecs::world::DeferredWorld, prelude::*};

/// Spawns one of the entities that are away from a column. Returns whether there was one.
pub(crate) fn restore_next(ecs: &mut World, world: Entity, pos: ColumnPos) -> bool {
    let Some(saved) = ecs.get::<Rosters>(world).and_then(|rosters| rosters.first_away(pos)).cloned() else {
        return false;
    };
    let entity = ecs.spawn_empty().id();
    // The game's observers can cause a save while it is half built. That keeps what it still lacks as unread.
    let watch = Watch::of(ecs, ecs.entity(entity), ecs.read_change_tick());
    let live = Live { saved: saved.clone(), watch, unread: saved.components.to_vec() };
    ecs.get_mut::<Rosters>(world).expect("it was just read").bring_back(entity, live);
    ecs.resource_mut::<EntityIndex>().worlds.insert(entity, world);

    let base = (SavedWithChunk, saved.pose.transforms(ecs, world));
    let is_default = ecs.get::<DefaultWorld>(world).is_some();
    let remainder = saved.pose.remainder(ecs, world);
    let mut spawned = ecs.entity_mut(entity);
    if let Some(remainder) = remainder {
        spawned.insert(remainder);
    }
    match (saved.pose.is_child, is_default) {
        (false, true) => spawned.insert(base),
        (false, false) => spawned.insert((base, InWorld(world))),
        (true, true) => spawned.insert((base, ChildOf(world))),
        (true, false) => spawned.insert((base, ChildOf(world), InWorld(world))),
    };
    let block = saved.pose.block();
    let unread = components::insert(&mut spawned, &saved.components, &format_args!("the entity at {block}"));

    let now = ecs.increment_change_tick();
    let Ok(spawned) = ecs.get_entity(entity) else { return true };
    let watch = Watch::of(ecs, spawned, now);
    if let Some(mut rosters) = ecs.get_mut::<Rosters>(world) {
        rosters.complete(entity, watch, unread);
    }
    ecs.trigger(EntityRestored { entity, world });
    ecs.flush();
    true
}

/// Unloads one of the entities of a column, unless that turns out to have left it. Returns whether there was one.
pub(crate) fn unload_next(ecs: &mut World, world: Entity, pos: ColumnPos) -> bool {
    let Some(entity) = ecs.get::<Rosters>(world).and_then(|rosters| rosters.first_present(pos)) else { return false };
    let now = ecs.increment_change_tick();
    refresh(&mut ecs.into(), entity, Depth::Pose, now);
    if ecs.get::<Rosters>(world).and_then(|rosters| rosters.first_present(pos)) == Some(entity) {
        // Its descendants are despawned with it, and those that are saved themselves must not be taken for dead.
        let family = with_descendants(ecs, entity);
        let unloaded = put_away(&mut ecs.into(), family, None);
        despawn_unloaded(ecs, unloaded);
    }
    true
}

/// Hands all the entities of a world that stops to its store, and returns them. They are left to despawn.
pub(crate) fn put_all_away(ecs: &mut DeferredWorld, world: Entity) -> Vec<Entity> {
    let entities = entities_of(ecs, world);
    let unloaded = put_away(ecs, entities, Some(world));
    if let Some(mut rosters) = ecs.get_mut::<Rosters>(world) {
        *rosters = Rosters::default();
    }
    unloaded
}

/// [`put_all_away`] for a world that is being removed.
pub(crate) fn leave_with_world(ecs: &mut DeferredWorld, world: Entity) {
    let unloaded = put_all_away(ecs, world);
    ecs.commands().queue(move |ecs: &mut World| despawn_unloaded(ecs, unloaded));
}

pub(crate) fn despawn_unloaded(ecs: &mut World, entities: Vec<Entity>) {
    // All are marked first, since one may be a descendant of another.
    for &entity in &entities {
        if let Ok(mut entity) = ecs.get_entity_mut(entity) {
            entity.insert(Unloading);
        }
    }
    for entity in entities {
        _ = ecs.try_despawn(entity);
    }
}

/// Leaves only the saved forms of `entities` in the rosters, and returns those that have one.
fn put_away(ecs: &mut DeferredWorld, mut entities: Vec<Entity>, only_of: Option<Entity>) -> Vec<Entity> {
    let now = tick_just_before(ecs);
    entities.retain(|&entity| {
        refresh(ecs, entity, Depth::Everything, now);
        let listed_in = ecs.resource::<EntityIndex>().world_of(entity);
        let Some(world) = listed_in.filter(|&world| only_of.is_none_or(|only| only == world)) else { return false };
        ecs.resource_mut::<EntityIndex>().worlds.remove(&entity);
        ecs.get_mut::<Rosters>(world).expect("the world lists the entity").put_away(entity);
        true
    });
    entities
}

fn with_descendants(ecs: &World, entity: Entity) -> Vec<Entity> {
    let mut family = vec![entity];
    let mut visited = 0;
    while let Some(&parent) = family.get(visited) {
        if let Some(children) = ecs.get::<Children>(parent) {
            family.extend_from_slice(children);
        }
        visited += 1;
    }
    family
}
