//! A sky with a sun, a moon and clouds, and the light and fog that go with it.

#[path = "sky_dome.rs"]
mod dome;
#[path = "sky_look.rs"]
mod look;

use bevy::{
    camera::{CameraUpdateSystems, visibility::NoFrustumCulling},
    light::{CascadeShadowConfigBuilder, NotShadowCaster, NotShadowReceiver},
    pbr::{DistanceFog, FogFalloff},
    prelude::*,
    render::view::ColorGrading,
    transform::{TransformSystems, helper::TransformHelper},
};
use bevy_strata::prelude::*;
use look::Look;

/// The sky is painted anew only this often, which also keeps the edges of shadows from crawling.
const STEPS_PER_HOUR: f32 = 120.0;
const SHADOW_DISTANCE: f32 = 200.0;

/// Draws the sky, lights the terrain by the [`TimeOfDay`], and sets the fog and far plane of every `Camera3d`.
pub struct SkyPlugin;

/// Hours since midnight. The sun rises at 6 and sets at 18.
#[derive(Resource)]
pub struct TimeOfDay(pub f32);

impl Default for TimeOfDay {
    fn default() -> Self {
        Self(12.0)
    }
}

/// Where the first camera is.
#[derive(Resource, Default)]
struct Eye(Vec3);

#[derive(Component)]
struct Dome;

/// The sun, or at night the moon.
#[derive(Component)]
struct SkyLight;

impl Plugin for SkyPlugin {
    fn build(&self, app: &mut App) {
        let repaint = (paint_dome, light_terrain).run_if(resource_changed::<Look>);
        app.init_resource::<TimeOfDay>()
            .init_resource::<Eye>()
            .insert_resource(Look::at(TimeOfDay::default().0, &VoxelSettings::default()))
            .add_systems(Startup, spawn_sky)
            .add_systems(
                PostUpdate,
                (choose_look, (repaint, move_dome, fit_cameras))
                    .chain()
                    .before(TransformSystems::Propagate)
                    .before(CameraUpdateSystems),
            );
    }
}

fn spawn_sky(
    mut commands: Commands,
    look: Res<Look>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let paint = StandardMaterial { unlit: true, fog_enabled: false, cull_mode: None, ..default() };
    commands.spawn((
        Dome,
        Mesh3d(meshes.add(dome::mesh(&look))),
        MeshMaterial3d(materials.add(paint)),
        NotShadowCaster,
        NotShadowReceiver,
        NoFrustumCulling,
    ));
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 3,
        first_cascade_far_bound: 24.0,
        maximum_distance: SHADOW_DISTANCE,
        ..default()
    };
    commands.spawn((SkyLight, DirectionalLight::default(), cascades.build()));
}

fn choose_look(
    cameras: Query<(Entity, &Camera), With<Camera3d>>,
    transforms: TransformHelper,
    voxels: Voxels,
    status: WorldStatus,
    settings: Res<VoxelSettings>,
    time: Res<TimeOfDay>,
    mut eye: ResMut<Eye>,
    mut look: ResMut<Look>,
) {
    let first = cameras.iter().min_by_key(|(_, camera)| camera.order);
    if let Some(placement) = first.and_then(|(camera, _)| transforms.compute_global_transform(camera).ok()) {
        eye.0 = placement.translation();
    }
    let (world, hour) = (status.default_world(), (time.0 * STEPS_PER_HOUR).round() / STEPS_PER_HOUR);
    let in_air = Look::at(hour, world.settings().unwrap_or(&settings));
    let block = voxels.block(voxels.block_pos_at(eye.0));
    let is_submerged = block.is_ok_and(|block| voxels.registry().info(block).fluid() == Some("water"));
    look.set_if_neq(if is_submerged { in_air.under_water() } else { in_air });
}

fn paint_dome(look: Res<Look>, handle: Single<&Mesh3d, With<Dome>>, mut meshes: ResMut<Assets<Mesh>>) {
    if let Some(mut mesh) = meshes.get_mut(&handle.0) {
        *mesh = dome::mesh(&look);
    }
}

fn light_terrain(
    look: Res<Look>,
    light: Single<(&mut DirectionalLight, &mut Transform), With<SkyLight>>,
    mut lighting: ResMut<VoxelLighting>,
) {
    let (mut light, mut transform) = light.into_inner();
    light.color = look.beam_color.into();
    light.illuminance = look.beam_lux;
    light.shadow_maps_enabled = look.beam_lux > 0.0;
    transform.look_to(if look.sun.y > 0.0 { -look.sun } else { look.sun }, Vec3::Y);
    lighting.sky_color = look.ambient_color.into();
    lighting.sky_brightness = look.ambient_brightness;
    lighting.minimum_brightness = look.minimum_brightness;
}

/// The dome stands just behind the end of the fog, where it hides the ragged edge of the loaded chunks.
fn move_dome(look: Res<Look>, eye: Res<Eye>, mut transform: Single<&mut Transform, With<Dome>>) {
    transform.set_if_neq(Transform::from_translation(eye.0).with_scale(Vec3::splat(look.reach)));
}

fn fit_cameras(
    look: Res<Look>,
    mut cameras: Query<(Entity, &mut Projection, Has<DistanceFog>), With<Camera3d>>,
    mut commands: Commands,
) {
    for (camera, mut projection, has_fog) in &mut cameras {
        if has_fog && !look.is_changed() {
            continue;
        }
        let falloff = FogFalloff::Linear { start: look.reach * look.clear_share, end: look.reach * dome::INNERMOST };
        commands.entity(camera).try_insert(DistanceFog { color: look.horizon.into(), falloff, ..default() });
        if !has_fog {
            // The default tonemapper is true to life, which is paler than block worlds like to be.
            let mut grading = ColorGrading::default();
            grading.global.post_saturation = 1.1;
            commands.entity(camera).try_insert(grading);
        }
        if let Projection::Perspective(perspective) = &mut *projection {
            perspective.far = look.reach * 1.05;
        }
    }
}
