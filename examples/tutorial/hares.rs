//! The hares, who come for ripe berries and run from embers.

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_strata::{motion::*, navigation::*, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    berries::{RIPE, SEEDLING},
    embers::Ember,
    terrain::{HostSystems, SHORE, clearing},
};

const BURROWS: [Vec3; 2] = [vec3(-11.5, SHORE as f32, -16.5), vec3(16.5, SHORE as f32, -10.5)];

#[derive(Component, Serialize, Deserialize)]
pub struct Hare;

/// Only the host has it.
#[derive(Component)]
struct Errand {
    burrow: Vec3,
    is_going_home: bool,
}

pub fn plugin(app: &mut App) {
    app.add_plugins((VoxelMotionPlugin::default(), VoxelNavigationPlugin::default()))
        .replicate::<Hare>()
        .add_systems(Update, (spawn.run_if(not(any_with_component::<Hare>)), forage).in_set(HostSystems));
}

fn spawn(mut commands: Commands) {
    for burrow in BURROWS {
        let body = Character::default().with_size(0.6, 0.8).with_walk_speed(2.5);
        // Hares keep off the ice, so their paths lead around the pond.
        let follower = PathFollower::new(Walker::from(&body).with_cost("pond_ice", f32::INFINITY));
        let errand = Errand { burrow, is_going_home: false };
        commands.spawn((Hare, Replicated, body, follower, errand, Transform::from_translation(burrow)));
    }
}

fn forage(
    mut hares: Query<(&mut Errand, &mut PathFollower, &mut Transform, &CharacterInput), Without<Ember>>,
    embers: Query<&Transform, With<Ember>>,
    mut voxels: VoxelsMut,
) -> Result {
    let seedling = voxels.registry().get(SEEDLING)?;
    for (mut errand, mut follower, mut transform, input) in &mut hares {
        let here = transform.translation;
        let bushes = voxels.find(clearing(), |info| info.state() == RIPE)?.map(|(pos, _)| pos);
        let bush = bushes.min_by_key(|pos| pos.center().distance(here) as u32);
        if embers.iter().any(|ember| ember.translation.distance(here) < 4.0) {
            errand.is_going_home = true;
        } else if here.distance(errand.burrow) < 1.5 {
            errand.is_going_home = false;
        }
        match bush.filter(|_| !errand.is_going_home) {
            Some(pos) if pos.center().distance(here) < 1.5 => {
                voxels.set(pos, seedling)?;
                errand.is_going_home = true;
            }
            Some(pos) => follower.go_to(pos.center().as_dvec3()),
            None => follower.go_to(errand.burrow.as_dvec3()),
        }
        if let Ok(forward) = Dir3::new(input.movement.as_vec3().with_y(0.0)) {
            transform.look_to(forward, Dir3::Y);
        }
    }
    Ok(())
}
