//! The components of block entities that a game has chosen to replicate.

use super::server::watch_component;
use crate::store::ComponentText;
use bevy::{prelude::*, reflect::GetTypeRegistration};

/// The clients that get a block entity's [private](ReplicateAppExt::replicate_private_block_component) components.
///
/// They are the entities of [`RemoteClient`](super::RemoteClient)s. It is not saved.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct Audience(pub Vec<Entity>);

/// Chooses the components of [block entities](crate::world::BlockEntity) that clients get. Both sides make the calls.
///
/// A component travels as it is saved: `Block` fields go by name, and `Entity` fields are cleared.
pub trait ReplicateAppExt: sealed::Sealed {
    /// Sends `C` to every client that holds its block's column.
    fn replicate_block_component<C: Component + Reflect + TypePath + GetTypeRegistration>(&mut self) -> &mut Self;

    /// Sends `C` to those of them that are in its entity's [`Audience`]. One that leaves the audience loses it.
    fn replicate_private_block_component<C: Component + Reflect + TypePath + GetTypeRegistration>(
        &mut self,
    ) -> &mut Self;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for bevy::app::App {}
}

impl ReplicateAppExt for App {
    fn replicate_block_component<C: Component + Reflect + TypePath + GetTypeRegistration>(&mut self) -> &mut Self {
        register::<C>(self, false)
    }

    fn replicate_private_block_component<C: Component + Reflect + TypePath + GetTypeRegistration>(
        &mut self,
    ) -> &mut Self {
        register::<C>(self, true)
    }
}

#[derive(Resource, Default)]
pub(super) struct ComponentKinds(pub Vec<ComponentKind>);

pub(super) struct ComponentKind {
    pub path: &'static str,
    pub is_private: bool,
    /// None if the entity lacks it.
    pub write: fn(&World, Entity, &ComponentText) -> Option<Result<String>>,
    /// Removes it if there is no text.
    pub set: fn(&mut EntityCommands, Option<&str>, &ComponentText) -> Result,
}

fn register<C: Component + Reflect + TypePath + GetTypeRegistration>(app: &mut App, is_private: bool) -> &mut App {
    let path = <C as TypePath>::type_path();
    let kinds = &mut app.world_mut().get_resource_or_init::<ComponentKinds>().into_inner().0;
    if let Some(known) = kinds.iter_mut().find(|kind| kind.path == path) {
        known.is_private |= is_private;
        return app;
    }
    kinds.push(ComponentKind { path, is_private, write: write::<C>, set: set::<C> });
    watch_component::<C>(app);
    app.register_type::<C>()
}

fn write<C: Component + Reflect>(ecs: &World, entity: Entity, texts: &ComponentText) -> Option<Result<String>> {
    ecs.get::<C>(entity).map(|value| texts.write(value))
}

fn set<C: Component + Reflect>(entity: &mut EntityCommands, text: Option<&str>, texts: &ComponentText) -> Result {
    match text {
        Some(text) => entity.try_insert(texts.read::<C>(text)?),
        None => entity.try_remove::<C>(),
    };
    Ok(())
}
