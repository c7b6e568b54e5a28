//! Wind, water and patches of colour. Each is on while its resource exists, and otherwise not in the shaders at all.

use bevy::{core_pipeline::prepass::DepthPrepass, prelude::*};

/// Makes plants and leaves wave, by inserting [`VoxelWind`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelWindPlugin;

/// Gives water ripples, a colour that follows its depth, and the sky to mirror, by inserting [`VoxelWater`].
///
/// Depth is read from Bevy's `DepthPrepass`, which it adds to each new `Camera3d`. A camera from which that is removed
/// draws opaque things once instead of twice, and sees the same colour at every depth.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelWaterPlugin;

/// Varies the colour of grass, leaves and rock from place to place, by inserting [`VoxelVariation`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelVariationPlugin;

impl Plugin for VoxelWindPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<VoxelWind>().register_type::<VoxelWind>();
    }
}

impl Plugin for VoxelWaterPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<VoxelWater>().register_type::<VoxelWater>().add_observer(add_depth_prepass);
    }
}

impl Plugin for VoxelVariationPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<VoxelVariation>().register_type::<VoxelVariation>();
    }
}

fn add_depth_prepass(camera: On<Add, Camera3d>, mut commands: Commands) {
    commands.entity(camera.entity).try_insert(DepthPrepass);
}

/// The wind in every world. It moves the `Cutout` faces whose texture `waves`. Changing it in every frame is cheap.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelWind {
    /// How far the strongest gust bends the tip of a plant, in blocks along a world's x and z. Default: 0.16 and 0.1.
    pub sway: Vec2,
    /// The share of that by which leaves move. Default: 0.35.
    pub leaf_share: f32,
}

impl Default for VoxelWind {
    fn default() -> Self {
        Self { sway: Vec2::new(0.16, 0.1), leaf_share: 0.35 }
    }
}

/// How the surface of every translucent fluid looks from above. Changing it in every frame is cheap.
///
/// The sky that it mirrors is [`VoxelSkyColors`](super::VoxelSkyColors).
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelWater {
    /// The slope of the steepest ripples. With 0 the water is flat. Default: 0.12.
    pub ripples: f32,
    /// The share of the sky that it mirrors at the lowest angle, from 0 to 1. Default: 0.75.
    pub reflection: f32,
    /// How much water hides about two thirds of what lies behind it, in global units. Default: 6.
    pub clarity: f32,
    /// Multiplies the fluid's own colour where it is shallow. The default makes it lighter and greener.
    pub shallow: LinearRgba,
    /// The same where it is deep. The default makes it a dark blue.
    pub deep: LinearRgba,
}

impl Default for VoxelWater {
    fn default() -> Self {
        Self {
            ripples: 0.12,
            reflection: 0.75,
            clarity: 6.0,
            shallow: LinearRgba::rgb(1.2, 1.6, 1.0),
            deep: LinearRgba::rgb(0.25, 0.38, 0.48),
        }
    }
}

/// How much the textures that have `varies` differ from place to place. Changing it in every frame is cheap.
///
/// The patches are 8 to 128 blocks wide, and fixed to their world.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelVariation {
    /// How much lighter or darker a patch can be, in doublings. Default: 0.55.
    pub brightness: f32,
    /// How much warmer or cooler it can be, in doublings of a tint's red. What has no tint gets a fifth of that.
    /// Default: 0.9.
    pub hue: f32,
}

impl Default for VoxelVariation {
    fn default() -> Self {
        Self { brightness: 0.55, hue: 0.9 }
    }
}
