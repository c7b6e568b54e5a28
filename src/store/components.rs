//! The trip of an entity's components into text and back.

use super::fields::Fields;
use crate::{sync::lock, world::BlockEntity};
use bevy::{
    ecs::{
        archetype::ArchetypeId,
        change_detection::Tick,
        component::{ComponentId, ComponentInfo},
    },
    prelude::*,
    reflect::{TypeRegistration, TypeRegistry},
};
use core::{any::TypeId, fmt};
use smallvec::SmallVec;
use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

/// Each component's type path and its value in RON, sorted.
pub(super) type Components = Arc<[(String, String)]>;

/// Rules of other plugins. Each tells whether a component of a [`SavedWithChunk`](super::SavedWithChunk) entity holds
/// only for the moment, and must not be saved.
#[derive(Resource, Default)]
pub(crate) struct TransientComponents(pub Vec<fn(EntityRef, TypeId) -> bool>);

/// What it takes to tell that an entity's saved form is out of date.
pub(super) struct Watch {
    archetype: ArchetypeId,
    watched: SmallVec<[ComponentId; 4]>,
    taken_at: Tick,
}

impl Watch {
    /// For an entity that is as it was saved.
    pub fn of(ecs: &World, entity: EntityRef, now: Tick) -> Self {
        let types = ecs.resource::<AppTypeRegistry>().read();
        let watched = saved_components(ecs, entity, &types).into_iter().map(|(id, _)| id).collect();
        Self { archetype: entity.archetype().id(), watched, taken_at: now }
    }

    pub fn is_outdated(&self, entity: EntityRef, now: Tick) -> bool {
        entity.archetype().id() != self.archetype || self.watched.iter().any(|&id| self.has_changed(entity, id, now))
    }

    fn has_changed(&self, entity: EntityRef, id: ComponentId, now: Tick) -> bool {
        entity.get_change_ticks_by_id(id).is_none_or(|ticks| ticks.is_changed(self.taken_at, now))
    }
}

/// `unread` are kept as they are. So is the text in `last` of each component that has not changed since.
pub(super) fn serialize(
    ecs: &World,
    entity: EntityRef,
    unread: &[(String, String)],
    last: Option<(&Components, &Watch)>,
    now: Tick,
) -> (Components, Watch) {
    let types = ecs.resource::<AppTypeRegistry>().read();
    let fields = Fields::of(ecs);
    let mut components = Vec::new();
    let mut watched = SmallVec::new();
    for (id, registration) in saved_components(ecs, entity, &types) {
        watched.push(id);
        let path = registration.type_info().type_path();
        let unchanged = last.filter(|(_, watch)| watch.watched.contains(&id) && !watch.has_changed(entity, id, now));
        if let Some(same) = unchanged.and_then(|(texts, _)| texts.iter().find(|(other, _)| other == path)) {
            components.push(same.clone());
            continue;
        }
        let value = registration.data::<ReflectComponent>().and_then(|component| component.reflect(entity));
        match fields.write(value.expect("the entity has this reflected component"), &types) {
            Ok(text) => components.push((path.to_owned(), text)),
            Err(error) => report_lost(entity, path, &format!("it cannot be written: {error}")),
        }
    }
    components.extend(unread.iter().cloned());
    // The sort is stable, so a live component wins over an unread one of the same type.
    components.sort_by(|a, b| a.0.cmp(&b.0));
    components.dedup_by(|a, b| a.0 == b.0);
    (components.into(), Watch { archetype: entity.archetype().id(), watched, taken_at: now })
}

/// Inserts all that this app can read, and returns the rest. The warnings call the entity `name`.
pub(super) fn insert(
    entity: &mut EntityWorldMut,
    components: &[(String, String)],
    name: &dyn fmt::Display,
) -> Vec<(String, String)> {
    let mut unread = Vec::new();
    // The game's observers may despawn it at any point.
    if entity.is_despawned() {
        return unread;
    }
    let types = entity.world().resource::<AppTypeRegistry>().clone();
    let types = types.read();
    let fields = Fields::of(entity.world());
    for (path, text) in components {
        if let Err(error) = restore(entity, path, text, &types, &fields) {
            warn!("{name} keeps its {path} unread: {error}");
            unread.push((path.clone(), text.clone()));
        }
        if entity.is_despawned() {
            break;
        }
    }
    unread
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
    let is_block_entity = entity.contains::<BlockEntity>();
    let rules = &ecs.resource::<TransientComponents>().0;
    // The transform of an entity that moves is saved as numbers, in the frame of its world.
    let is_left_out =
        |id: TypeId| !is_block_entity && (id == TypeId::of::<Transform>() || rules.iter().any(|rule| rule(entity, id)));
    let mut saved = SmallVec::new();
    for info in entity.archetype().components().iter().filter_map(|&id| ecs.components().get_info(id)) {
        match info.type_id().and_then(|id| types.get(id)) {
            Some(registration) if !is_game_data(registration) || is_left_out(registration.type_id()) => {}
            Some(registration) if registration.contains::<ReflectComponent>() => saved.push((info.id(), registration)),
            Some(registration) => {
                report_if_own(entity, registration.type_info().type_path(), "it lacks #[reflect(Component)]");
            }
            None => report_unregistered(entity, info),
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

fn report_unregistered(entity: EntityRef, info: &ComponentInfo) {
    const WHY: &str = "it is not registered; derive Reflect with #[reflect(Component)], and call register_type";
    // Without Bevy's `debug` feature, the name is a hint to turn that on.
    let name = info.name();
    report_if_own(entity, &name, WHY);
}

/// A game cannot mend the types of Bevy and its plugins.
fn report_if_own(entity: EntityRef, component: &str, why: &str) {
    if !component.starts_with("bevy_") {
        report_lost(entity, component, why);
    }
}

/// Saving meets the same fault again every few seconds, so each is reported once.
fn report_lost(entity: EntityRef, component: &str, why: &str) {
    static REPORTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let who = if entity.contains::<BlockEntity>() { "block entities" } else { "entities with SavedWithChunk" };
    let message = format!("{who} lose their {component} when they unload, because {why}");
    let mut reported = lock(&REPORTED);
    if !reported.contains(&message) {
        warn!("{message}");
        reported.insert(message);
    }
}
