//! The lanterns, which catch fire from an ember that rolls by.

use bevy::prelude::*;
use bevy_strata::prelude::*;

use crate::{
    embers::Ember,
    terrain::{HostSystems, SHORE},
};

const Y: i32 = SHORE + 1;
pub const LANTERNS: [IVec3; 6] =
    [ivec3(7, Y, -9), ivec3(13, Y, 0), ivec3(7, Y, 10), ivec3(-7, Y, 10), ivec3(-13, Y, 0), ivec3(-7, Y, -9)];

pub fn plugin(app: &mut App) {
    app.add_systems(Update, light_nearby.in_set(HostSystems));
}

fn light_nearby(embers: Query<&Transform, With<Ember>>, mut voxels: VoxelsMut) -> Result {
    let lit = voxels.registry().get("paper_lantern[lit=true]")?;
    for pos in LANTERNS {
        if embers.iter().any(|ember| ember.translation.distance(pos.as_vec3() + 0.5) < 2.8) {
            voxels.set(pos, lit)?;
        }
    }
    Ok(())
}
