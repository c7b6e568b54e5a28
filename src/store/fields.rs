//! A component as RON text, in which ids that last only for one run cannot be misread in the next.
//!
//! Blocks and biomes are written by name. Entities are written as they are, and a comment names the run.

use crate::block::{Biome, Block, BlockRegistry};
use bevy::{
    asset::uuid::Uuid,
    prelude::*,
    reflect::{
        ReflectMut, ReflectRef, TypeRegistration, TypeRegistry,
        serde::{
            ReflectDeserializerProcessor, ReflectSerializerProcessor, TypedReflectDeserializer, TypedReflectSerializer,
        },
    },
};
use core::{any::TypeId, panic::AssertUnwindSafe};
use serde::{
    Deserialize, Deserializer, Serializer,
    de::{self, DeserializeSeed},
    ser,
};
use std::panic::catch_unwind;

/// Tells this app's entities from those of any other run.
#[derive(Resource, Clone, Copy)]
pub(super) struct RunId(u64);

impl Default for RunId {
    fn default() -> Self {
        // The standard library has no source of randomness in a browser.
        Self(Uuid::new_v4().as_u64_pair().1)
    }
}

#[derive(Clone)]
pub(super) struct Fields {
    registry: BlockRegistry,
    run: RunId,
}

impl Fields {
    pub fn of(ecs: &World) -> Self {
        Self { registry: ecs.resource::<BlockRegistry>().clone(), run: *ecs.resource() }
    }

    /// For a value that is made before there is an entity to hold it. Its own entities are cleared when it is read.
    pub fn outside_any_run(registry: &BlockRegistry) -> Self {
        Self { registry: registry.clone(), run: RunId(0) }
    }

    pub fn write(&self, value: &dyn Reflect, types: &TypeRegistry) -> Result<String, ron::Error> {
        let value = value.as_partial_reflect();
        let mut text = ron::to_string(&TypedReflectSerializer::with_processor(value, types, self))?;
        if holds_entity(value) {
            text.push_str(&self.run_comment());
        }
        Ok(text)
    }

    pub fn read(
        &self,
        text: &str,
        registration: &TypeRegistration,
        types: &TypeRegistry,
    ) -> Result<Box<dyn Reflect>, String> {
        let mut ron = ron::Deserializer::from_str(text).map_err(|error| error.to_string())?;
        let mut processor = self.clone();
        let read =
            || TypedReflectDeserializer::with_processor(registration, types, &mut processor).deserialize(&mut ron);
        // Bevy panics on a map or set whose keys are structs without `#[reflect(Deserialize, Hash)]`.
        let value = catch_unwind(AssertUnwindSafe(read))
            .or(Err("give the keys of its maps and sets #[reflect(Deserialize, Hash, PartialEq)]"))?
            .map_err(|error| error.to_string())?;
        // Inserting a value that lacks a field would panic.
        let whole = registration.data::<ReflectFromReflect>().and_then(|from| from.from_reflect(&*value));
        let mut whole = whole.ok_or("the type has new fields; give them #[reflect(default)]")?;
        if !text.ends_with(&self.run_comment()) && holds_entity(whole.as_partial_reflect()) {
            clear_entities(whole.as_partial_reflect_mut());
            warn_once!(
                "the Entity fields of {} come from another run, and are cleared; use an id of your own to keep a link",
                registration.type_info().type_path()
            );
        }
        Ok(whole)
    }

    fn run_comment(&self) -> String {
        format!("/*run {:016x}*/", self.run.0)
    }
}

impl ReflectSerializerProcessor for Fields {
    fn try_serialize<S: Serializer>(
        &self,
        value: &dyn PartialReflect,
        _: &TypeRegistry,
        serializer: S,
    ) -> Result<Result<S::Ok, S>, S::Error> {
        let foreign = || ser::Error::custom("it holds a block or biome of another BlockRegistry");
        let written = if let Some(&block) = value.try_downcast_ref::<Block>() {
            let tables = self.registry.tables();
            if !tables.contains(block) {
                return Err(foreign());
            }
            serializer.serialize_str(tables.info(block).state())
        } else if let Some(biome) = value.try_downcast_ref::<Biome>() {
            serializer.serialize_str(&self.registry.tables().biomes.get(biome.index()).ok_or_else(foreign)?.name)
        } else if let Some(entity) = value.try_downcast_ref::<Entity>() {
            // This and a name are the text that Bevy writes with its `serialize` feature, and cannot without.
            serializer.serialize_u64(entity.to_bits())
        } else if let Some(name) = value.try_downcast_ref::<Name>() {
            serializer.serialize_str(name)
        } else {
            return Ok(Err(serializer));
        };
        written.map(Ok)
    }
}

impl ReflectDeserializerProcessor for Fields {
    fn try_deserialize<'de, D: Deserializer<'de>>(
        &mut self,
        registration: &TypeRegistration,
        _: &TypeRegistry,
        deserializer: D,
    ) -> Result<Result<Box<dyn PartialReflect>, D>, D::Error> {
        let id = registration.type_id();
        let value: Box<dyn PartialReflect> = if id == TypeId::of::<Block>() {
            Box::new(self.registry.get_or_keep(&String::deserialize(deserializer)?).map_err(de::Error::custom)?)
        } else if id == TypeId::of::<Biome>() {
            Box::new(self.registry.biome(&String::deserialize(deserializer)?).map_err(de::Error::custom)?)
        } else if id == TypeId::of::<Entity>() {
            Box::new(Entity::try_from_bits(u64::deserialize(deserializer)?).unwrap_or(Entity::PLACEHOLDER))
        } else if id == TypeId::of::<Name>() {
            Box::new(Name::new(String::deserialize(deserializer)?))
        } else {
            return Ok(Err(deserializer));
        };
        Ok(Ok(value))
    }
}

fn holds_entity(value: &dyn PartialReflect) -> bool {
    match value.reflect_ref() {
        ReflectRef::Struct(fields) => (0..fields.field_len()).filter_map(|at| fields.field_at(at)).any(holds_entity),
        ReflectRef::TupleStruct(fields) => fields.iter_fields().any(holds_entity),
        ReflectRef::Tuple(fields) => fields.iter_fields().any(holds_entity),
        ReflectRef::Enum(fields) => fields.iter_fields().any(|field| holds_entity(field.value())),
        ReflectRef::List(items) => items.iter().any(holds_entity),
        ReflectRef::Array(items) => items.iter().any(holds_entity),
        ReflectRef::Set(items) => items.iter().any(holds_entity),
        ReflectRef::Map(entries) => entries.iter().any(|(key, value)| holds_entity(key) || holds_entity(value)),
        _ => value.try_downcast_ref::<Entity>().is_some(),
    }
}

/// Makes each `Option<Entity>` none and each other entity the placeholder. Sets and maps lose those that are keys.
fn clear_entities(value: &mut dyn PartialReflect) {
    if let Some(entity) = value.try_downcast_mut::<Option<Entity>>() {
        *entity = None;
    }
    if let Some(entity) = value.try_downcast_mut::<Entity>() {
        *entity = Entity::PLACEHOLDER;
    }
    match value.reflect_mut() {
        ReflectMut::Set(items) => items.retain(&mut |item| !holds_entity(item)),
        ReflectMut::Map(entries) => entries.retain(&mut |key, value| {
            clear_entities(value);
            !holds_entity(key)
        }),
        mut parts => {
            let mut index = 0;
            while let Some(part) = part_mut(&mut parts, index) {
                clear_entities(part);
                index += 1;
            }
        }
    }
}

/// A field or an item, by position.
fn part_mut<'a>(value: &'a mut ReflectMut, index: usize) -> Option<&'a mut dyn PartialReflect> {
    match value {
        ReflectMut::Struct(fields) => fields.field_at_mut(index),
        ReflectMut::TupleStruct(fields) => fields.field_mut(index),
        ReflectMut::Tuple(fields) => fields.field_mut(index),
        ReflectMut::Enum(fields) => fields.field_at_mut(index),
        ReflectMut::List(items) => items.get_mut(index),
        ReflectMut::Array(items) => items.get_mut(index),
        _ => None,
    }
}
