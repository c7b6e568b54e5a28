//! Required components that a plugin can add in any order.

use bevy::{
    ecs::{component::RequiredComponentsError, entity_disabling::Disabled},
    prelude::*,
};

pub(crate) trait RequireLate {
    /// Gives every `T` an `R`. Unlike Bevy's own way, it works once a `T` exists, as the default world soon does.
    fn require_late<T: Component, R: Component + Default>(&mut self) -> &mut Self;
}

impl RequireLate for App {
    fn require_late<T: Component, R: Component + Default>(&mut self) -> &mut Self {
        if let Err(RequiredComponentsError::ArchetypeExists(_)) = self.try_register_required_components::<T, R>() {
            let ecs = self.world_mut();
            let existing: Vec<_> = ecs.query_filtered::<Entity, (With<T>, Allow<Disabled>)>().iter(ecs).collect();
            for entity in existing {
                ecs.entity_mut(entity).insert_if_new(R::default());
            }
            ecs.add_observer(|add: On<Add, T>, mut commands: Commands| {
                commands.entity(add.entity).try_insert_if_new(R::default());
            });
        }
        self
    }
}
