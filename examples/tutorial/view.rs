//! The look: dusk light, the embers and the hares, a line of text, and a camera that trails the player.

use bevy::{post_process::bloom::Bloom, prelude::*};
use bevy_replicon_renet::RenetClient;
use bevy_strata::prelude::*;

use crate::{
    embers::{Ember, Mine, RADIUS, START},
    hares::Hare,
    hut::{Chest, GOAL},
};

const SKY: Color = Color::srgb(0.3, 0.28, 0.52);
const CAMERA_OFFSET: Vec3 = Vec3::new(0.0, 6.0, 13.0);

#[derive(Component)]
struct Hint;

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(SKY)).add_observer(show_ember).add_observer(show_hare).add_systems(Startup, spawn);
    app.add_systems(Update, (follow, show_progress, show_connection.run_if(resource_exists::<RenetClient>)).chain());
}

fn spawn(mut commands: Commands, mut lighting: ResMut<VoxelLighting>) {
    // A dim blue sky lets the lanterns' warm light stand out.
    lighting.sky_color = Color::srgb(0.55, 0.65, 1.0);
    lighting.sky_brightness = 160.0;
    let color = Color::srgb(1.0, 0.7, 0.7);
    let sun = DirectionalLight { color, illuminance: 700.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(1.0, -0.5, -0.4), Vec3::Y)));
    commands.spawn((
        Camera3d::default(),
        // Aimed above the ember, to get some sky into the picture.
        Transform::from_translation(START + CAMERA_OFFSET).looking_at(START + 2.5 * Vec3::Y, Vec3::Y),
        Bloom::NATURAL,
        // The fog ends before the terrain does, which hides the edge.
        ChunkLoader::default().with_distance(144),
        DistanceFog { color: SKY, falloff: FogFalloff::Linear { start: 40.0, end: 128.0 }, ..default() },
    ));
    commands.spawn((Hint, Text::default(), Node { margin: UiRect::all(px(12)), ..default() }));
}

fn show_ember(add: On<Add, Ember>, assets: Res<AssetServer>, mut commands: Commands) {
    let glow = StandardMaterial {
        emissive: LinearRgba::rgb(3.0, 2.0, 1.5),
        emissive_texture: Some(assets.load("textures/ember.png")),
        ..StandardMaterial::from(Color::BLACK)
    };
    let ball = (Mesh3d(assets.add(Sphere::new(RADIUS).mesh().uv(32, 16))), MeshMaterial3d(assets.add(glow)));
    let light = PointLight { color: Color::srgb(1.0, 0.6, 0.3), intensity: 60_000.0, ..default() };
    commands.entity(add.entity).insert(ball).with_child(light);
}

fn show_hare(add: On<Add, Hare>, registry: Res<BlockRegistry>, mut commands: Commands) -> Result {
    // A character's position is its feet, and a model's is its middle.
    let model = (BlockModel(registry.get("hare")?), VoxelLit, Transform::from_xyz(0.0, 0.5, 0.0));
    commands.entity(add.entity).insert(Visibility::default()).with_child(model);
    Ok(())
}

fn follow(
    ember: Single<&Transform, With<Mine>>,
    mut camera: Single<&mut Transform, (With<Camera3d>, Without<Mine>)>,
    time: Res<Time>,
) {
    camera.translation.smooth_nudge(&(ember.translation + CAMERA_OFFSET), 5.0, time.delta_secs());
}

fn show_progress(ember: Single<&Ember, With<Mine>>, chest: Single<&Chest>, mut hint: Single<&mut Text, With<Hint>>) {
    let advice = match (chest.berries, ember.berries) {
        (GOAL.., _) => "There is enough for the winter. Good night!",
        (_, 1..) => "Bring your berries to the hut.",
        _ => "Roll to a lantern with WASD, and plant beside it with Space.",
    };
    hint.set_if_neq(Text(format!("Carried: {}   Chest: {} of {GOAL}\n{advice}", ember.berries, chest.berries)));
}

fn show_connection(client: Res<RenetClient>, mut hint: Single<&mut Text, With<Hint>>) {
    if !client.is_connected() {
        let state = if client.is_connecting() { "Looking for the host..." } else { "No host. Start the game again." };
        hint.set_if_neq(Text::new(state));
    }
}
