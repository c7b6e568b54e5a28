//! Coarse far terrain: a quadtree of patches around each loader that wants meshes.
//!
//! A *patch* has 32×32 cells, twice as wide at each level, and each cell is a short stack of spans.
//! Patches are cut around the chunks that are meshed, in the frame that those come or go, and a level
//! is replaced only once all that replaces it is ready. So there is never a hole or a doubled surface.

mod cache;
mod caves;
mod cells;
mod coverage;
mod cutting;
mod faces;
mod fitting;
mod ground;
mod looks;
mod measuring;
mod merging;
mod mesher;
mod outline;
mod patch;
#[cfg(test)]
mod reference;
mod relief;
mod sampling;
mod scene;
mod sheets;
mod surveyor;
mod systems;
mod tree;

pub use cache::HorizonCache;
pub use surveyor::Surveyor;

use crate::{
    block::BlockRegistry,
    schedule::{VoxelSystems, VoxelUpdate},
    world::{RequireLate, VoxelWorld},
};
use bevy::prelude::*;

/// Shows terrain from `view_distance` out to `horizon_distance`. Gameplay never sees it.
#[derive(Debug, Default)]
pub struct VoxelHorizonPlugin {
    without_renderer: bool,
}

impl VoxelHorizonPlugin {
    /// Builds the meshes even in an app that does not draw them itself.
    pub fn without_renderer() -> Self {
        Self { without_renderer: true }
    }
}

/// Present when the horizon's meshes are wanted.
#[derive(Resource, Default)]
pub(crate) struct HorizonIsDrawn;

impl Plugin for VoxelHorizonPlugin {
    fn build(&self, app: &mut App) {
        if self.without_renderer {
            app.init_resource::<HorizonIsDrawn>();
        }
        app.init_resource::<BlockRegistry>().require_late::<VoxelWorld, systems::Horizon>().add_systems(
            VoxelUpdate,
            systems::update.run_if(resource_exists::<HorizonIsDrawn>).in_set(VoxelSystems::Horizon),
        );
    }
}
