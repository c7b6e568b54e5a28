//! Draws the sky around each camera.
//!
//! All domes share one mesh, which never changes. The shader centres it on the view, places the sun and the moon, and
//! colours it, so the passing of time costs one small uniform for each camera.

use super::{Showing, Sky, SkyView, daylight::Daylight, dome_mesh};
use crate::schedule::VoxelUpdate;
use bevy::{
    asset::embedded_asset,
    camera::visibility::{NoFrustumCulling, RenderLayers, VisibilitySystems, VisibleEntities},
    light::NotShadowCaster,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey, PbrPlugin},
    prelude::*,
    render::{
        RenderApp,
        render_resource::{AsBindGroup, RenderPipelineDescriptor, ShaderType, SpecializedMeshPipelineError},
    },
    shader::ShaderRef,
};
use core::any::TypeId;

/// Draws the gradient, the sun, the moon, stars and clouds. It does nothing in an app without Bevy's 3D renderer.
///
/// The dome is opaque and stands just behind the end of the fog, where it hides the ragged edge of the terrain.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SkyDomePlugin;

impl Plugin for SkyDomePlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<PbrPlugin>() || app.get_sub_app(RenderApp).is_none() {
            return;
        }
        embedded_asset!(app, "dome.wgsl");
        app.add_plugins(MaterialPlugin::<DomeMaterial>::default())
            .init_resource::<DomeMesh>()
            .add_systems(VoxelUpdate, (spawn_domes, update_domes).chain().in_set(Showing::Dome))
            .add_systems(PostUpdate, hide_other_domes.after(VisibilitySystems::CheckVisibility));
    }
}

/// On a dome: the camera that it is for.
#[derive(Component)]
#[relationship(relationship_target = HasDome)]
struct DomeOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = DomeOf, linked_spawn)]
struct HasDome(Entity);

#[derive(Resource)]
struct DomeMesh(Handle<Mesh>);

impl FromWorld for DomeMesh {
    fn from_world(ecs: &mut World) -> Self {
        Self(ecs.resource_mut::<Assets<Mesh>>().add(dome_mesh::build()))
    }
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct DomeMaterial {
    #[uniform(0)]
    paint: Paint,
}

/// As in `dome.wgsl`.
#[derive(ShaderType, Clone, PartialEq)]
struct Paint {
    sun_frame: Mat3,
    moon_frame: Mat3,
    zenith: LinearRgba,
    horizon: LinearRgba,
    glow: LinearRgba,
    cloud: LinearRgba,
    sun: LinearRgba,
    moon: LinearRgba,
    starlight: f32,
    radius: f32,
    is_open: u32,
}

impl Paint {
    fn new(view: &SkyView, sky: &Sky, daylight: &Daylight) -> Self {
        Self {
            sun_frame: disc_frame(daylight.towards_sun, sky.sun_radius),
            moon_frame: disc_frame(-daylight.towards_sun, sky.moon_radius),
            zenith: daylight.palette.zenith,
            horizon: view.fog_color,
            glow: daylight.palette.glow,
            cloud: daylight.palette.cloud,
            sun: daylight.sun_color(),
            moon: sky.moon_color,
            starlight: daylight.darkness.powi(2),
            radius: view.reach,
            is_open: view.is_open.into(),
        }
    }
}

/// Takes the unit circle at z = 1 to a disc around `center`.
fn disc_frame(center: Dir3, radius: f32) -> Mat3 {
    let (across, along) = center.any_orthonormal_pair();
    Mat3::from_cols(across * radius, along * radius, *center)
}

impl Material for DomeMaterial {
    fn vertex_shader() -> ShaderRef {
        "embedded://bevy_strata/sky/look/dome.wgsl".into()
    }

    fn fragment_shader() -> ShaderRef {
        Self::vertex_shader()
    }

    /// Effects that read the prepass then take the dome for the background that it is.
    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.primitive.cull_mode = None;
        Ok(())
    }
}

fn spawn_domes(
    cameras: Query<(Entity, &SkyView), Without<HasDome>>,
    sky: Res<Sky>,
    daylight: Res<Daylight>,
    mesh: Res<DomeMesh>,
    mut materials: ResMut<Assets<DomeMaterial>>,
    mut commands: Commands,
) {
    for (camera, view) in &cameras {
        commands.spawn((
            Name::new("Sky dome"),
            DomeOf(camera),
            Mesh3d(mesh.0.clone()),
            MeshMaterial3d(materials.add(DomeMaterial { paint: Paint::new(view, &sky, &daylight) })),
            RenderLayers::default(),
            NotShadowCaster,
            NoFrustumCulling,
        ));
    }
}

fn update_domes(
    mut domes: Query<(Entity, &DomeOf, &MeshMaterial3d<DomeMaterial>, &mut RenderLayers)>,
    cameras: Query<(&SkyView, Option<&RenderLayers>), Without<DomeOf>>,
    sky: Res<Sky>,
    daylight: Res<Daylight>,
    mut materials: ResMut<Assets<DomeMaterial>>,
    mut commands: Commands,
) {
    for (dome, owner, material, mut layers) in &mut domes {
        let Ok((view, camera_layers)) = cameras.get(owner.0) else {
            commands.entity(dome).try_despawn();
            continue;
        };
        layers.set_if_neq(camera_layers.cloned().unwrap_or_default());
        let paint = Paint::new(view, &sky, &daylight);
        if let Some(mut material) = materials.get_mut(&material.0)
            && material.paint != paint
        {
            material.paint = paint;
        }
    }
}

/// Render layers could do this too, but they are the game's to give out.
fn hide_other_domes(mut cameras: Query<(Entity, &mut VisibleEntities)>, domes: Query<(Entity, &DomeOf)>) {
    for (camera, mut visible) in &mut cameras {
        let meshes = visible.get_mut(TypeId::of::<Mesh3d>());
        for (dome, _) in domes.iter().filter(|(_, owner)| owner.0 != camera) {
            // Bevy keeps the list sorted.
            if let Ok(index) = meshes.binary_search(&dome) {
                meshes.remove(index);
            }
        }
    }
}
