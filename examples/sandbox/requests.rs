//! What a player asks of the things that only one app simulates. A guest's requests go to the host.
//!
//! Edits of blocks need none: the crate sends those by itself.

use bevy::{math::DVec3, prelude::*};
use bevy_strata::origin::FloatingOrigin;
use serde::{Deserialize, Serialize};

/// Write it before [`Step::Simulate`](crate::Step::Simulate), which carries it out.
#[derive(Message, Clone, Copy, Serialize, Deserialize)]
pub enum Request {
    /// A box, from these eyes.
    Throw(Pose),
    /// Scatters the bodies around this point in absolute space.
    Blast(DVec3),
    /// Puts the boat here.
    Launch(Pose),
    /// One fixed step of rowing, by someone who faces this way.
    Row(Quat),
    /// One fixed step of a short day.
    HurrySun,
}

/// A place in absolute space, which means the same to every app wherever its origin is.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: Quat,
}

impl Pose {
    pub fn of(transform: &Transform, origin: &FloatingOrigin) -> Self {
        Self { position: origin.to_absolute(transform.translation), rotation: transform.rotation }
    }

    pub fn to_transform(self, origin: &FloatingOrigin) -> Transform {
        Transform::from_translation(origin.to_global(self.position)).with_rotation(self.rotation)
    }
}
