//! The length of a day, and the key that hurries it.

use crate::{Step, held, requests::Request};
use bevy::prelude::*;
use bevy_strata::sky::TimeOfDay;
use std::time::Duration;

const DAY: Duration = Duration::from_secs(18 * 60);
const HURRIED_HOURS_PER_SECOND: f32 = 2.0;

pub fn plugin(app: &mut App) {
    app.insert_resource(TimeOfDay::at(15.0).with_day_length(DAY))
        .add_systems(FixedUpdate, ask_to_hurry)
        .add_systems(Update, hurry.in_set(Step::Simulate));
}

fn ask_to_hurry(keys: Res<ButtonInput<KeyCode>>, mut requests: MessageWriter<Request>) {
    if held(&keys, KeyCode::KeyT) {
        requests.write(Request::HurrySun);
    }
}

fn hurry(mut requests: MessageReader<Request>, mut clock: ResMut<TimeOfDay>, fixed: Res<Time<Fixed>>) {
    for _ in requests.read().filter(|request| matches!(request, Request::HurrySun)) {
        let hour = clock.hour() + HURRIED_HOURS_PER_SECOND * fixed.timestep().as_secs_f32();
        clock.skip_to(hour);
    }
}
