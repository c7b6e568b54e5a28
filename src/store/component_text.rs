use super::fields::Fields;
use bevy::prelude::*;
use core::any::TypeId;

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
