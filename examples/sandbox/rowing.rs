//! Anyone aboard can drive the boat ahead, and turn it towards where they look.

use crate::{Step, boat::Boat, held, player::Player, requests::Request};
use bevy::prelude::*;
use bevy_strata::{bevy_rapier3d::prelude::Velocity, motion::Aboard};

const ACCELERATION: f32 = 10.0;
const RUDDER: f32 = 3.0;

pub fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, ask_to_row).add_systems(Update, row.in_set(Step::Simulate));
}

/// In fixed steps, so that a guest rows as hard at any frame rate.
fn ask_to_row(
    player: Single<&Transform, (With<Player>, With<Aboard>)>,
    keys: Res<ButtonInput<KeyCode>>,
    mut requests: MessageWriter<Request>,
) {
    if held(&keys, KeyCode::KeyR) {
        requests.write(Request::Row(player.rotation));
    }
}

fn row(
    mut requests: MessageReader<Request>,
    boat: Single<(&Transform, &mut Velocity), With<Boat>>,
    fixed: Res<Time<Fixed>>,
) {
    let (boat, mut velocity) = boat.into_inner();
    let seconds = fixed.timestep().as_secs_f32();
    for &request in requests.read() {
        let Request::Row(facing) = request else { continue };
        velocity.linear += boat.forward().with_y(0.0) * ACCELERATION * seconds;
        velocity.angular.y += boat.forward().cross(facing * Vec3::NEG_Z).y * RUDDER * seconds;
    }
}
