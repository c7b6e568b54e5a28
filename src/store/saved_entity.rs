//! A block entity's trip into text and back.

use super::fields::Fields;
use crate::{coords::BlockPos, sync::lock, world::BlockEntity};
use bevy::{
    ecs::{
        archetype::ArchetypeId,
        change_detection::Tick,
        component::{ComponentId, ComponentInfo},
    },
    prelude::*,
    reflect::{TypeRegistration, TypeRegistry},
};
use core::any::TypeId;
use smallvec::SmallVec;
use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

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
    archetype: ArchetypeId,
    watched: SmallVec<[ComponentId; 4]>,
    taken_at: Tick,
}

impl Capture {
    pub fn take(ecs: &World, entity: EntityRef, now: Tick) -> Self {
        let owner = entity.get::<BlockEntity>().expect("only block entities are captured");
        let types = ecs.resource::<AppTypeRegistry>().read();
        let fields = Fields::of(ecs);
        let mut components = Vec::new();
        let mut watched = SmallVec::new();
        for (id, registration) in saved_components(ecs, entity, &types) {
            watched.push(id);
            let path = registration.type_info().type_path();
            let value = registration.data::<ReflectComponent>().and_then(|component| component.reflect(entity));
            match fields.write(value.expect("the entity has this reflected component"), &types) {
                Ok(text) => components.push((path.to_owned(), text)),
                Err(error) => report_once(format!(
                    "block entities lose their {path} when they unload, because it cannot be written: {error}"
                )),
            }
        }
        components.extend(owner.unread.iter().cloned());
        // The sort is stable, so a live component wins over an unread one of the same type.
        components.sort_by(|a, b| a.0.cmp(&b.0));
        components.dedup_by(|a, b| a.0 == b.0);
        let saved = SavedEntity { pos: owner.pos(), components: components.into() };
        Self { entity: entity.id(), saved, archetype: entity.archetype().id(), watched, taken_at: now }
    }

    /// For an entity that was just spawned from `saved`.
    pub fn of_restored(saved: SavedEntity, ecs: &World, entity: EntityRef, now: Tick) -> Self {
        let types = ecs.resource::<AppTypeRegistry>().read();
        let watched = saved_components(ecs, entity, &types).into_iter().map(|(id, _)| id).collect();
        Self { entity: entity.id(), saved, archetype: entity.archetype().id(), watched, taken_at: now }
    }

    pub fn is_outdated(&self, entity: EntityRef, now: Tick) -> bool {
        let has_changed =
            |&id| entity.get_change_ticks_by_id(id).is_none_or(|ticks| ticks.is_changed(self.taken_at, now));
        entity.id() != self.entity || entity.archetype().id() != self.archetype || self.watched.iter().any(has_changed)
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

    /// Gives a block entity these components.
    pub fn insert_on(&self, entity: &mut EntityWorldMut) {
        let types = entity.world().resource::<AppTypeRegistry>().clone();
        let types = types.read();
        let fields = Fields::of(entity.world());
        for (path, text) in self.components.iter() {
            // One of the game's observers may despawn it at any insertion.
            if entity.is_despawned() {
                return;
            }
            if let Err(error) = restore(entity, path, text, &types, &fields) {
                warn!("the block entity at {} keeps its {path} unread: {error}", self.pos);
                if let Some(mut owner) = entity.get_mut::<BlockEntity>() {
                    owner.unread.push((path.clone(), text.clone()));
                }
            }
        }
    }
}

fn restore(
    entity: &mut EntityWorldMut,
    path: &str,
    text: &str,
    types: &TypeRegistry,
    fields: &Fields,
) -> Result<(), String> {
    const UNREGISTERED: &str = "register the type, with #[reflect(Component)]";
    let registration = types.get_with_type_path(path).filter(|found| is_game_data(found)).ok_or(UNREGISTERED)?;
    let component = registration.data::<ReflectComponent>().ok_or(UNREGISTERED)?;
    let value = fields.read(text, registration, types)?;
    component.insert(entity, value.as_partial_reflect(), types);
    Ok(())
}

/// The components of `entity` that are saved. Those of the game's that cannot be are reported.
fn saved_components<'a>(
    ecs: &World,
    entity: EntityRef,
    types: &'a TypeRegistry,
) -> SmallVec<[(ComponentId, &'a TypeRegistration); 4]> {
    let mut saved = SmallVec::new();
    for info in entity.archetype().components().iter().filter_map(|&id| ecs.components().get_info(id)) {
        match info.type_id().and_then(|id| types.get(id)) {
            Some(registration) if !is_game_data(registration) => {}
            Some(registration) if registration.contains::<ReflectComponent>() => saved.push((info.id(), registration)),
            Some(registration) => report_lost(registration.type_info().type_path(), "it lacks #[reflect(Component)]"),
            None => report_unregistered(info),
        }
    }
    saved
}

/// Whether a component is the game's data, and not something that Bevy derives or links up.
fn is_game_data(registration: &TypeRegistration) -> bool {
    const ENGINE: [&str; 7] =
        ["bevy_ecs", "bevy_transform", "bevy_camera", "bevy_render", "bevy_mesh", "bevy_pbr", "bevy_strata"];
    let is_chosen = [TypeId::of::<Transform>(), TypeId::of::<Name>()].contains(&registration.type_id());
    let krate = registration.type_info().type_path().split("::").next();
    is_chosen || !krate.is_some_and(|krate| ENGINE.contains(&krate))
}

fn report_unregistered(info: &ComponentInfo) {
    // Without Bevy's `debug` feature, the name is a hint to turn that on.
    let name = info.name();
    let name: &str = &name;
    if !name.starts_with("bevy_") {
        report_lost(name, "it is not registered; derive Reflect with #[reflect(Component)], and call register_type");
    }
}

fn report_lost(component: &str, why: &str) {
    report_once(format!("block entities lose their {component} when they unload, because {why}"));
}

/// Saving meets the same fault again every few seconds.
fn report_once(message: String) {
    static REPORTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut reported = lock(&REPORTED);
    if !reported.contains(&message) {
        warn!("{message}");
        reported.insert(message);
    }
}
