//! Entities that unload, save and return with the column they stand in.
//!
//! Each world has a roster for every column that has such entities. It lists those that are spawned, and holds those
//! that are away. Streaming says when they come and go.

mod filing;
mod pose;
mod roster;
mod travel;

pub(super) use filing::{Depth, entities_of, note_added, note_removed, refresh};
pub(crate) use filing::{EntityIndex, locate_moved, note_moves};
pub(crate) use roster::Rosters;
pub(super) use travel::leave_with_world;
pub(crate) use travel::{despawn_unloaded, put_all_away, restore_next, unload_next};

use bevy::prelude::*;

/// Makes an entity unload, save and return with the column that it stands in. It does not keep that column loaded, even
/// as a physics body.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::prelude::*};
/// #[derive(Component, Reflect)]
/// #[reflect(Component)]
/// struct Sheep {
///     wool: u8,
/// }
///
/// fn spawn_sheep(mut commands: Commands) {
///     commands.spawn((Sheep { wool: 3 }, SavedWithChunk, Transform::from_xyz(8.0, 70.0, 8.0)));
/// }
/// ```
///
/// It returns as a new entity, with its [`Transform`] and its components that are registered with
/// `#[reflect(Component)]`. Despawning it, or removing this component, takes it out of the save.
///
/// It belongs to the world that its [`InWorld`](crate::world::InWorld) names, or that it is a descendant of, or else to
/// the default world. See [the manual](crate::manual::saves).
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
#[require(Transform)]
pub struct SavedWithChunk;

/// Put on a [`SavedWithChunk`] entity just before it is despawned with its column or its world.
///
/// An observer of `Remove` can tell by it that the entity has not died. The entity is saved already, so changes to it
/// are lost.
#[derive(Component, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Unloading;

/// Triggered on a [`SavedWithChunk`] entity that has returned, once it has all its saved components.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EntityRestored {
    /// The entity, whose id is new.
    pub entity: Entity,
    /// The world it belongs to.
    pub world: Entity,
}
