//! Keeps numbers from a guest that would break the host's physics out of the game.

use crate::requests::{Pose, Request};
use bevy::math::DVec3;
use bevy_strata::coords::ChunkLayout;

pub fn is_valid_request(request: Request) -> bool {
    match request {
        Request::Throw(pose) | Request::Launch(pose) => is_valid_pose(pose),
        Request::Blast(center) => is_in_world(center),
        Request::Row(facing) => facing.is_normalized(),
        Request::HurrySun => true,
    }
}

pub fn is_valid_pose(pose: Pose) -> bool {
    is_in_world(pose.position) && pose.rotation.is_normalized()
}

/// NaN is not.
fn is_in_world(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(f64::from(ChunkLayout::MAX_COORDINATE))).all()
}
