//! The whole look of a finished game, in one line. See [the manual](crate::manual::materials).

use crate::{
    render::{VoxelVariationPlugin, VoxelWaterPlugin, VoxelWindPlugin},
    sky::VoxelSkyPlugins,
};
use bevy::app::{PluginGroup, PluginGroupBuilder};

/// All of [`VoxelSkyPlugins`], with waving plants, rippling water, and patches of colour on grass and rock.
///
/// Add it after [`VoxelPlugins`](crate::VoxelPlugins), in place of the sky. Each of the last three can be disabled.
#[derive(Debug, Default)]
pub struct VoxelLookPlugins;

impl PluginGroup for VoxelLookPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add_group(VoxelSkyPlugins)
            .add(VoxelWindPlugin::default())
            .add(VoxelWaterPlugin::default())
            .add(VoxelVariationPlugin::default())
    }
}
