//! What the latest frame has sent to the GPU.

use super::lists::RunList;
use crate::sync::lock;
use bevy::prelude::*;
use core::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

/// The terrain that each view has submitted in the latest frame that was drawn.
///
/// With pipelined rendering, that frame is one or two behind the game. Without a renderer there are no views.
#[derive(Resource, Clone, Debug, Default)]
pub struct DrawStats(Arc<Mutex<FrameStats>>);

#[derive(Debug, Default)]
pub(super) struct FrameStats {
    pub views: Vec<ViewStats>,
    /// Of all lists, also those that had no room.
    pub list_bytes: u64,
}

impl DrawStats {
    /// One for each active 3D camera, shadow cascade, spot light with shadows, and side of such a point light.
    pub fn views(&self) -> Vec<ViewStats> {
        self.latest().views.clone()
    }

    /// That of a camera. None if it was not drawn.
    pub fn camera(&self, camera: Entity) -> Option<ViewStats> {
        self.latest().views.iter().find(|view| view.entity == camera && !view.is_shadow).cloned()
    }

    pub(super) fn list_bytes(&self) -> u64 {
        self.latest().list_bytes
    }

    pub(super) fn publish(&self, frame: FrameStats) {
        *self.latest() = frame;
    }

    fn latest(&self) -> MutexGuard<'_, FrameStats> {
        lock(&self.0)
    }
}

/// The terrain that one view has submitted.
#[derive(Clone)]
pub struct ViewStats {
    /// The camera or the light.
    pub entity: Entity,
    /// Whether it draws a shadow map.
    pub is_shadow: bool,
    /// The draw calls in all of its passes.
    pub draws: usize,
    /// The quads in those calls. With a prepass, most count twice.
    pub quads: usize,
    /// Whether cave culling is catching up with the camera or the terrain, so that later frames may submit less.
    pub awaits_cave_culling: bool,
    pub(super) list: Arc<RunList>,
}

impl ViewStats {
    /// The entities whose [`TerrainMesh`](crate::meshing::TerrainMesh) was in view, with the quads that culling left.
    /// An entity comes once for each of its layers. It serves the tests of culling, and is not part of the stable API.
    #[doc(hidden)]
    pub fn meshes(&self) -> impl Iterator<Item = (Entity, usize)> {
        self.list.sources.iter().map(|&(source, quads)| (source, quads as usize))
    }
}

impl fmt::Debug for ViewStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ViewStats")
            .field("entity", &self.entity)
            .field("is_shadow", &self.is_shadow)
            .field("draws", &self.draws)
            .field("quads", &self.quads)
            .field("awaits_cave_culling", &self.awaits_cave_culling)
            .finish_non_exhaustive()
    }
}
