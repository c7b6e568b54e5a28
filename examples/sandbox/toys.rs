//! Boxes to throw, and blasts that dig craters and scatter them.

use crate::{Step, aim::Target, view::Eye};
use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_strata::{bevy_rapier3d::prelude::*, physics::Buoyant, prelude::*};

const BOX_SIZE: f32 = 0.6;
const THROW_SPEED: f32 = 10.0;
const CRATER_RADIUS: f32 = 4.5;
const BLAST_SPEED: f32 = 14.0;

/// A box. It stays where it has come to lie, through unloading and restarts.
#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(SavedWithChunk)]
struct Toy;

/// What every box looks like.
#[derive(Resource)]
struct BoxLook(Handle<Mesh>, Handle<StandardMaterial>);

pub fn plugin(app: &mut App) {
    let throw = throw_box.run_if(input_just_pressed(KeyCode::KeyB));
    let blast = blow_crater.run_if(input_just_pressed(KeyCode::KeyX));
    app.register_type::<Toy>()
        .add_observer(complete_box)
        .add_systems(Startup, make_box_look)
        .add_systems(Update, (throw, blast).in_set(Step::Act));
}

fn make_box_look(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let paint = StandardMaterial { base_color: Color::srgb(0.85, 0.4, 0.15), perceptual_roughness: 0.9, ..default() };
    commands.insert_resource(BoxLook(meshes.add(Cuboid::from_length(BOX_SIZE)), materials.add(paint)));
}

/// Adds what a save does not hold, to a new box and to one that returns.
fn complete_box(add: On<Add, Toy>, look: Res<BoxLook>, mut commands: Commands) {
    commands.entity(add.entity).insert((
        Mesh3d(look.0.clone()),
        MeshMaterial3d(look.1.clone()),
        // Dark in a cave, warm beside a torch.
        VoxelLit,
        Collider::cuboid(BOX_SIZE / 2.0, BOX_SIZE / 2.0, BOX_SIZE / 2.0),
        (ColliderMassProperties::Density(0.5), Buoyant::default()),
    ));
}

fn throw_box(eye: Single<&GlobalTransform, With<Eye>>, target: Res<Target>, mut commands: Commands) {
    // This close, the box would start inside the block.
    if target.0.is_some_and(|(_, hit)| hit.distance < 1.0 + BOX_SIZE) {
        return;
    }
    commands.spawn((
        Toy,
        eye.compute_transform().with_translation(eye.translation() + *eye.forward()),
        RigidBody::Dynamic,
        Velocity { linear: eye.forward() * THROW_SPEED, angular: eye.left() * 3.0 },
        Ccd::enabled(),
    ));
}

fn blow_crater(target: Res<Target>, mut voxels: VoxelsMut, mut boxes: Query<(&Transform, &mut Velocity)>) {
    let Some((world, hit)) = target.0 else { return };
    if let Err(error) = voxels.in_world_mut(world).fill_sphere(hit.pos, CRATER_RADIUS, Block::AIR) {
        warn!("cannot blow a crater there: {error}");
        return;
    }
    for (transform, mut velocity) in &mut boxes {
        let away = transform.translation - (hit.point - Vec3::Y * 0.5);
        let strength = 1.0 - away.length() / (2.0 * CRATER_RADIUS);
        if strength > 0.0 {
            velocity.linear += away.normalize_or(Vec3::Y) * strength * BLAST_SPEED;
        }
    }
}
