//! Lets chunks pass visibility on to a game's entities, without Bevy testing each of them against every camera.

use crate::world::Chunk;
use bevy::{camera::visibility::VisibilityClass, prelude::*};

/// Bevy visits all that has a `ViewVisibility` several times a frame. Children inherit without it, and it comes back
/// as a required component if a game puts a mesh or a light on the chunk itself.
pub(super) fn skip_view_tests(add: On<Add, Chunk>, mut commands: Commands) {
    commands.entity(add.entity).queue_silenced(|mut chunk: EntityWorldMut| {
        if !chunk.contains::<VisibilityClass>() {
            chunk.remove::<ViewVisibility>();
        }
    });
}
