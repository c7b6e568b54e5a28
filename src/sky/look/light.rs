//! The light that the sky gives.

use super::{Showing, Sky, SkyView, daylight::Daylight};
use crate::{
    render::{VoxelLighting, VoxelSkyColors},
    schedule::VoxelUpdate,
    streaming::WorldStatus,
};
use bevy::{camera::visibility::RenderLayers, ecs::system::SystemParam, light::CascadeShadowConfigBuilder, prelude::*};

/// Spawns the [`Sun`], and keeps it, [`VoxelSkyColors`] and the sky's part of [`VoxelLighting`] up with the hour.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SkyLightPlugin;

impl Plugin for SkyLightPlugin {
    fn build(&self, app: &mut App) {
        let update = (aim_sun, share_sun, light_terrain, publish_colors);
        app.init_resource::<VoxelLighting>()
            .init_resource::<VoxelSkyColors>()
            .register_type::<Sun>()
            .add_systems(PreStartup, spawn_sun)
            .add_systems(VoxelUpdate, update.chain().in_set(Showing::Light));
    }
}

/// Marks the directional light that is the sun, and at night the moon. It is there from `Startup` on.
///
/// The sky sets its direction, colour, strength and render layers, and whether it casts shadows. The rest is the
/// game's, such as its `CascadeShadowConfig`.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
#[require(DirectionalLight, RenderLayers)]
pub struct Sun;

/// The cameras that the light is for.
#[derive(SystemParam)]
struct Audience<'w, 's> {
    cameras: Query<'w, 's, (&'static Camera, &'static SkyView)>,
    status: WorldStatus<'w, 's>,
}

impl Audience<'_, '_> {
    /// All worlds share the lights, so one camera under a sky is enough to keep them on.
    fn is_under_a_sky(&self) -> bool {
        let active = self.cameras.iter().filter(|(camera, _)| camera.is_active);
        let by_cameras = active.map(|(_, view)| view.world_has_sky).reduce(|any, has_sky| any || has_sky);
        by_cameras.unwrap_or_else(|| self.status.default_world().settings().is_none_or(|settings| settings.has_sky))
    }
}

fn spawn_sun(mut commands: Commands) {
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 3,
        first_cascade_far_bound: 24.0,
        maximum_distance: 200.0,
        ..default()
    };
    commands.spawn((Name::new("Sun"), Sun, cascades.build()));
}

fn aim_sun(
    mut suns: Query<(&mut DirectionalLight, &mut Transform), With<Sun>>,
    sky: Res<Sky>,
    daylight: Res<Daylight>,
    audience: Audience,
) {
    let lux = if audience.is_under_a_sky() { daylight.beam_lux } else { 0.0 };
    for (mut light, mut transform) in &mut suns {
        light.color = daylight.palette.beam.into();
        light.illuminance = lux;
        light.shadow_maps_enabled = sky.shadows && lux > 0.0;
        transform.set_if_neq(Transform::IDENTITY.looking_to(daylight.beam_direction, Vec3::Y));
    }
}

/// Bevy shows a light only to the cameras that share a render layer with it.
fn share_sun(
    mut suns: Query<&mut RenderLayers, With<Sun>>,
    cameras: Query<&RenderLayers, (With<SkyView>, Without<Sun>)>,
) {
    let seen = cameras.iter().fold(RenderLayers::default(), |seen, layers| seen.union(layers));
    for mut layers in &mut suns {
        layers.set_if_neq(seen.clone());
    }
}

fn light_terrain(mut lighting: ResMut<VoxelLighting>, sky: Res<Sky>, daylight: Res<Daylight>, audience: Audience) {
    let mut now = VoxelLighting::clone(&lighting);
    now.sky_color = daylight.palette.ambient.into();
    now.sky_brightness = daylight.palette.ambient_brightness;
    now.minimum_brightness = if audience.is_under_a_sky() { sky.minimum_brightness } else { sky.skyless_brightness };
    lighting.set_if_neq(now);
}

fn publish_colors(mut colors: ResMut<VoxelSkyColors>, sky: Res<Sky>, daylight: Res<Daylight>, audience: Audience) {
    let (towards_sun, sun) = daylight.risen_disc(&sky);
    let [zenith, horizon, sun] = if audience.is_under_a_sky() {
        [daylight.palette.zenith, daylight.palette.horizon, sun]
    } else {
        [sky.skyless.color, sky.skyless.color, LinearRgba::BLACK]
    };
    let mut now = VoxelSkyColors::clone(&colors);
    now.zenith = zenith;
    now.horizon = horizon;
    now.sun = sun;
    now.towards_sun = towards_sun;
    colors.set_if_neq(now);
}
