//! Components as the text that a save holds.

use super::fields::Fields;
use crate::block::BlockRegistry;
use bevy::{
    prelude::*,
    reflect::{Reflectable, TypeRegistry},
};
use core::any::TypeId;

/// A component has a field that cannot be saved.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a block entity cannot keep {type_path}, because it cannot be written: {cause}")]
pub struct ComponentError {
    type_path: &'static str,
    cause: String,
}

/// A component's value in RON, as a block entity is saved. `registry` names its blocks and biomes.
pub fn component_text<C: Component + Reflectable>(
    component: &C,
    registry: &BlockRegistry,
) -> Result<String, ComponentError> {
    let mut types = TypeRegistry::empty();
    types.register::<C>();
    let text = Fields::outside_any_run(registry).write(component, &types);
    text.map_err(|error| ComponentError { type_path: C::type_path(), cause: error.to_string() })
}

/// Turns a component into the text that a save holds, and back. Take it as a `Local`.
///
/// [`Block`](crate::block::Block) and [`Biome`](crate::block::Biome) fields go by name, so another app can read them.
/// [`Entity`] fields from another app or run are cleared.
pub struct ComponentText {
    fields: Fields,
    types: AppTypeRegistry,
}

impl FromWorld for ComponentText {
    fn from_world(ecs: &mut World) -> Self {
        Self { fields: Fields::of(ecs), types: ecs.resource::<AppTypeRegistry>().clone() }
    }
}

impl ComponentText {
    /// The value in RON.
    pub fn write(&self, value: &dyn Reflect) -> Result<String> {
        Ok(self.fields.write(value, &self.types.read())?)
    }

    /// The value of a registered type. The text may come from anywhere.
    pub fn read<T: Reflect>(&self, text: &str) -> Result<T> {
        let types = self.types.read();
        let registration = types.get(TypeId::of::<T>()).ok_or("its type is not registered")?;
        let value = self.fields.read(text, registration, &types)?;
        Ok(value.take::<T>().map_err(|_| "it reads as another type")?)
    }
}
