//! A block entity's trip into text and back.

use super::{BlockEntity, ChunkMap};
use crate::{coords::BlockPos, sync::lock};
use bevy::{
    prelude::*,
    reflect::{
        TypeRegistry,
        serde::{TypedReflectDeserializer, TypedReflectSerializer},
    },
};
use core::any::TypeId;
use serde::de::DeserializeSeed;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Mutex,
};

/// A block entity while its chunk is away.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SavedEntity {
    pub pos: BlockPos,
    /// Each component's type path and its value in RON, sorted.
    pub components: Vec<(String, String)>,
}

/// Whether a component is the game's data, and not something that Bevy derives or links up.
fn is_saved(type_id: TypeId, type_path: &str) -> bool {
    let chosen = [TypeId::of::<Transform>(), TypeId::of::<Name>()].contains(&type_id);
    const ENGINE: [&str; 7] =
        ["bevy_ecs", "bevy_transform", "bevy_camera", "bevy_render", "bevy_mesh", "bevy_pbr", "bevy_strata"];
    chosen || !type_path.split("::").next().is_some_and(|krate| ENGINE.contains(&krate))
}

/// Logs once for each type, since saving tries again every few seconds.
fn report_unsavable(path: &'static str, error: &ron::Error) {
    static REPORTED: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let mut reported = lock(&REPORTED);
    if !reported.contains(&path) {
        reported.push(path);
        error!("block entities lose their {path} when they unload, because it cannot be written: {error}");
    }
}

impl SavedEntity {
    pub fn capture(ecs: &World, entity: Entity) -> Option<Self> {
        let entity = ecs.get_entity(entity).ok()?;
        let owner = entity.get::<BlockEntity>()?;
        let types = ecs.resource::<AppTypeRegistry>().read();
        let saved = |&id| {
            let registration = types.get(ecs.components().get_info(id)?.type_id()?)?;
            let path = registration.type_info().type_path();
            let value = registration
                .data::<ReflectComponent>()?
                .reflect(entity)
                .filter(|_| is_saved(registration.type_id(), path))?;
            // Reflection can write a `Name` only with Bevy's `serialize` feature, which writes this same text.
            let text = match value.downcast_ref::<Name>() {
                Some(name) => ron::to_string(name.as_str()),
                None => ron::to_string(&TypedReflectSerializer::new(value.as_partial_reflect(), &types)),
            };
            Some((path.to_owned(), text.inspect_err(|error| report_unsavable(path, error)).ok()?))
        };
        let mut components: Vec<_> = entity.archetype().components().iter().filter_map(saved).collect();
        components.extend(owner.unread.iter().cloned());
        // The sort is stable, so a live component wins over an unread one of the same type.
        components.sort_by(|a, b| a.0.cmp(&b.0));
        components.dedup_by(|a, b| a.0 == b.0);
        Some(Self { pos: owner.pos(), components })
    }

    pub fn spawn(&self, ecs: &mut World, world: Entity) {
        let types = ecs.resource::<AppTypeRegistry>().clone();
        let types = types.read();
        let mut entity = ecs.spawn(BlockEntity::bundle(world, self.pos));
        for (path, text) in &self.components {
            if let Err(error) = restore(&mut entity, path, text, &types) {
                warn!("the block entity at {} keeps its {path} unread: {error}", self.pos);
                if let Some(mut owner) = entity.get_mut::<BlockEntity>() {
                    owner.unread.push((path.clone(), text.clone()));
                }
            }
        }
        let entity = entity.id();
        if let Some(mut map) = ecs.get_mut::<ChunkMap>(world) {
            map.block_entities.entry(self.pos.column()).or_default().insert(self.pos, entity);
        }
    }
}

fn restore(entity: &mut EntityWorldMut, path: &str, text: &str, types: &TypeRegistry) -> Result<(), String> {
    if path == Name::type_path() {
        entity.insert(Name::new(ron::from_str::<String>(text).map_err(|error| error.to_string())?));
        return Ok(());
    }
    let unregistered = || "register the type, with #[reflect(Component)]".to_owned();
    let registration =
        types.get_with_type_path(path).filter(|found| is_saved(found.type_id(), path)).ok_or_else(unregistered)?;
    let component = registration.data::<ReflectComponent>().ok_or_else(unregistered)?;
    let mut ron = ron::Deserializer::from_str(text).map_err(|error| error.to_string())?;
    // Bevy panics on a map or set whose keys are structs without `#[reflect(Deserialize, Hash)]`.
    let read = AssertUnwindSafe(|| TypedReflectDeserializer::new(registration, types).deserialize(&mut ron));
    let value =
        catch_unwind(read).or(Err("give the keys of its maps and sets #[reflect(Deserialize, Hash, PartialEq)]"))?;
    let value = value.map_err(|error| error.to_string())?;
    // Inserting a value that lacks a field would panic.
    let whole = registration.data::<ReflectFromReflect>().and_then(|from| from.from_reflect(&*value));
    let whole = whole.ok_or("the type has new fields; give them #[reflect(default)]")?;
    component.insert(entity, whole.as_partial_reflect(), types);
    Ok(())
}
