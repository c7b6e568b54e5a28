//! Boxes to throw, and blasts that dig craters and scatter them.

use crate::{
    Step,
    aim::Target,
    hud::Notice,
    looks::Look,
    requests::{Pose, Request},
    view::Eye,
};
use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_strata::{bevy_rapier3d::prelude::*, origin::FloatingOrigin, physics::Buoyant, prelude::*};

pub const BOX_SIZE: f32 = 0.6;
const THROW_SPEED: f32 = 10.0;
const CRATER_RADIUS: f32 = 4.5;
const BLAST_SPEED: f32 = 14.0;

/// A box. It stays where it has come to lie, through unloading and restarts.
#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(SavedWithChunk, Look = Look::Toy)]
struct Toy;

pub fn plugin(app: &mut App) {
    let aim = ask_to_throw.run_if(input_just_pressed(KeyCode::KeyB));
    let blast = blow_crater.run_if(input_just_pressed(KeyCode::KeyX));
    app.register_type::<Toy>()
        .add_observer(complete_box)
        .add_systems(Update, (aim, blast).in_set(Step::Act))
        .add_systems(Update, (throw, scatter).in_set(Step::Simulate));
}

/// Adds what a save does not hold, to a new box and to one that returns.
fn complete_box(add: On<Add, Toy>, mut commands: Commands) {
    let shape = Collider::cuboid(BOX_SIZE / 2.0, BOX_SIZE / 2.0, BOX_SIZE / 2.0);
    commands.entity(add.entity).insert((shape, ColliderMassProperties::Density(0.5), Buoyant::default()));
}

fn ask_to_throw(
    eye: Single<&GlobalTransform, With<Eye>>,
    (target, origin): (Res<Target>, Res<FloatingOrigin>),
    mut requests: MessageWriter<Request>,
    mut notices: MessageWriter<Notice>,
) {
    // This close, the box would start inside the block.
    if target.0.is_some_and(|(_, hit)| hit.distance < 1.0 + BOX_SIZE) {
        notices.write(Notice("there is no room to throw".to_owned()));
    } else {
        requests.write(Request::Throw(Pose::of(&eye.compute_transform(), &origin)));
    }
}

fn throw(mut requests: MessageReader<Request>, origin: Res<FloatingOrigin>, mut commands: Commands) {
    for &request in requests.read() {
        let Request::Throw(eye) = request else { continue };
        let eye = eye.to_transform(&origin);
        commands.spawn((
            Toy,
            eye.with_translation(eye.translation + *eye.forward()),
            RigidBody::Dynamic,
            Velocity { linear: eye.forward() * THROW_SPEED, angular: eye.left() * 3.0 },
            Ccd::enabled(),
        ));
    }
}

fn blow_crater(
    (target, origin): (Res<Target>, Res<FloatingOrigin>),
    mut voxels: VoxelsMut,
    mut requests: MessageWriter<Request>,
    mut notices: MessageWriter<Notice>,
) {
    let Some((world, hit)) = target.0 else { return };
    if let Err(error) = voxels.in_world_mut(world).fill_sphere(hit.pos, CRATER_RADIUS, Block::AIR) {
        notices.write(Notice(format!("cannot blow a crater there: {error}")));
    } else {
        requests.write(Request::Blast(origin.to_absolute(hit.point - Vec3::Y * 0.5)));
    }
}

fn scatter(
    mut requests: MessageReader<Request>,
    mut bodies: Query<(&Transform, &mut Velocity)>,
    origin: Res<FloatingOrigin>,
) {
    for &request in requests.read() {
        let Request::Blast(center) = request else { continue };
        for (transform, mut velocity) in &mut bodies {
            let away = transform.translation - origin.to_global(center);
            let strength = 1.0 - away.length() / (2.0 * CRATER_RADIUS);
            if strength > 0.0 {
                velocity.linear += away.normalize_or(Vec3::Y) * strength * BLAST_SPEED;
            }
        }
    }
}
