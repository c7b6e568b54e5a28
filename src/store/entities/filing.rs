//! Keeps each entity in the roster of the column that it stands in, with its saved form up to date.

use super::{
    SavedWithChunk,
    pose::lineage,
    roster::{Live, Rosters},
};
use crate::{
    schedule::{BudgetStage, FrameClock, Step},
    store::{components::serialize, game_records::StoredEntity, schema::PoseV2},
    unique_queue::UniqueQueue,
    world::{BlockEntity, DefaultWorld, InWorld, VoxelWorld},
};
use bevy::{
    ecs::{
        change_detection::Tick,
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
        world::DeferredWorld,
    },
    prelude::*,
};

/// Moving entities never let it run out of work, and a save does not wait for it.
const LOCATING: BudgetStage = BudgetStage::new("locate_entities").at_most(0.25);
const LOCATIONS_PER_STEP: usize = 16;

/// Every entity that is [`SavedWithChunk`].
#[derive(Resource, Default)]
pub(crate) struct EntityIndex {
    /// The world whose rosters list each.
    pub(super) worlds: EntityHashMap<Entity>,
    /// The others. They are new, or their world has yet to start.
    unfiled: EntityHashSet,
    to_locate: UniqueQueue<Entity>,
    default_world: Option<Entity>,
}

impl EntityIndex {
    /// The world that an entity is saved with.
    pub fn world_of(&self, entity: Entity) -> Option<Entity> {
        self.worlds.get(&entity).copied()
    }
}

/// How much of an entity is looked at again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    Pose,
    /// Also the components that change detection reports.
    Changes,
    Everything,
}

pub(crate) fn note_added(add: On<Add, SavedWithChunk>, mut index: ResMut<EntityIndex>) {
    // One that returns is listed before it gets its components.
    if !index.worlds.contains_key(&add.entity) {
        index.unfiled.insert(add.entity);
    }
}

/// One that unloads has left the index by now, so any other is gone for good.
pub(crate) fn note_removed(remove: On<Remove, SavedWithChunk>, mut ecs: DeferredWorld) {
    unfile(&mut ecs, remove.entity);
    ecs.resource_mut::<EntityIndex>().unfiled.remove(&remove.entity);
}

pub(crate) fn note_moves(
    moved: Query<Entity, (With<SavedWithChunk>, Or<(Changed<Transform>, Changed<GlobalTransform>, Changed<InWorld>)>)>,
    default_world: Query<Entity, (With<DefaultWorld>, Allow<Disabled>)>,
    index: ResMut<EntityIndex>,
) {
    let index = index.into_inner();
    index.default_world = default_world.single().ok();
    for entity in moved.iter().chain(index.unfiled.iter().copied()) {
        index.to_locate.push(entity);
    }
}

/// Finds the columns of the entities that have moved, since one that has left the loaded land must unload.
pub(crate) fn locate_moved(ecs: &mut World) {
    if ecs.resource::<EntityIndex>().to_locate.is_empty() {
        return;
    }
    let now = ecs.increment_change_tick();
    ecs.resource::<FrameClock>().clone().run(LOCATING, || {
        for _ in 0..LOCATIONS_PER_STEP {
            let Some(entity) = ecs.resource_mut::<EntityIndex>().to_locate.pop() else { return Step::Idle };
            refresh(&mut ecs.into(), entity, Depth::Pose, now);
        }
        Step::Worked
    });
}

/// The entities that a save of `world` must look at.
pub(crate) fn entities_of(ecs: &World, world: Entity) -> Vec<Entity> {
    let listed = ecs.get::<Rosters>(world).into_iter().flat_map(|rosters| rosters.entities());
    listed.chain(ecs.resource::<EntityIndex>().unfiled.iter().copied()).collect()
}

/// Brings an entity's place in the rosters and its saved form up to date. Returns whether that took serializing.
pub(crate) fn refresh(ecs: &mut DeferredWorld, entity: Entity, depth: Depth, now: Tick) -> bool {
    let index = ecs.resource::<EntityIndex>();
    let listed_in = index.world_of(entity);
    if listed_in.is_none() && !index.unfiled.contains(&entity) {
        return false;
    }
    let world = running_world_of(ecs, entity);
    let in_other_world = if listed_in == world { None } else { unfile(ecs, entity) };
    let Some(world) = world else { return false };

    let found = ecs.entity(entity);
    let last = ecs.get::<Rosters>(world).and_then(|rosters| rosters.live(entity));
    // One that has gone to NaN is saved where it last was.
    let Some(pose) = PoseV2::of(ecs, entity, world).or(last.map(|last| last.saved.pose)) else { return false };
    let trusted = last.filter(|_| depth != Depth::Everything);
    if trusted.is_some_and(|last| depth == Depth::Pose || !last.watch.is_outdated(found, now)) {
        ecs.get_mut::<Rosters>(world).expect("the world is running").place(entity, pose);
        return false;
    }
    let unread = last.or(in_other_world.as_ref()).map_or_else(Vec::new, |last| last.unread.clone());
    let reusable = trusted.map(|last| (&last.saved.components, &last.watch));
    let (components, watch) = serialize(ecs, found, &unread, reusable, now);
    let live = Live { saved: StoredEntity { pose, components }, watch, unread };
    ecs.get_mut::<Rosters>(world).expect("the world is running").file(entity, live);
    let mut index = ecs.resource_mut::<EntityIndex>();
    index.unfiled.remove(&entity);
    index.worlds.insert(entity, world);
    true
}

/// Takes an entity out of the save of the world that lists it.
fn unfile(ecs: &mut DeferredWorld, entity: Entity) -> Option<Live> {
    let mut index = ecs.resource_mut::<EntityIndex>();
    let world = index.worlds.remove(&entity)?;
    index.unfiled.insert(entity);
    ecs.get_mut::<Rosters>(world)?.strike(entity)
}

fn running_world_of(ecs: &World, entity: Entity) -> Option<Entity> {
    let found = ecs.get_entity(entity).ok()?;
    // A block entity is saved with its block, and would otherwise return twice.
    if found.contains::<BlockEntity>() {
        return None;
    }
    let named = found.get::<InWorld>().map(|in_world| in_world.0);
    let above = || lineage(ecs, entity).skip(1).find(|&ancestor| ecs.get::<VoxelWorld>(ancestor).is_some());
    let world = named.or_else(above).or(ecs.resource::<EntityIndex>().default_world)?;
    ecs.get::<Rosters>(world)?.is_running().then_some(world)
}
