//! The look: dusk light, and a camera that trails the ember.

use bevy::{post_process::bloom::Bloom, prelude::*};
use bevy_strata::prelude::*;

use crate::ember::{Ember, START};

const SKY: Color = Color::srgb(0.3, 0.28, 0.52);
const CAMERA_OFFSET: Vec3 = Vec3::new(0.0, 6.0, 13.0);

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(SKY)).add_systems(Startup, spawn).add_systems(Update, follow);
}

fn spawn(mut commands: Commands, mut lighting: ResMut<VoxelLighting>) {
    // A dim blue sky lets the lanterns' warm light stand out.
    lighting.sky_color = Color::srgb(0.55, 0.65, 1.0);
    lighting.sky_brightness = 160.0;
    let sun = DirectionalLight {
        color: Color::srgb(1.0, 0.7, 0.7),
        illuminance: 700.0,
        shadow_maps_enabled: true,
        ..default()
    };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(1.0, -0.5, -0.4), Vec3::Y)));
    commands.spawn((
        Camera3d::default(),
        // Aimed above the ember, to get some sky into the picture.
        Transform::from_translation(START + CAMERA_OFFSET).looking_at(START + 3.5 * Vec3::Y, Vec3::Y),
        Bloom::NATURAL,
        // The fog ends before the terrain does, which hides the edge.
        ChunkLoader::default().with_distance(144),
        DistanceFog { color: SKY, falloff: FogFalloff::Linear { start: 40.0, end: 128.0 }, ..default() },
    ));
}

fn follow(
    ember: Single<&Transform, With<Ember>>,
    mut camera: Single<&mut Transform, (With<Camera3d>, Without<Ember>)>,
    time: Res<Time>,
) {
    camera.translation.smooth_nudge(&(ember.translation + CAMERA_OFFSET), 5.0, time.delta_secs());
}
