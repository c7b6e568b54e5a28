use bevy::{math::DVec3, prelude::*};

/// What a client may see and do. It is on the entity of each [`RemoteClient`](super::RemoteClient).
///
/// Distances are in the blocks of the world in question.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientAccess {
    /// Where it is. Default: [`Sight::Reported`].
    pub sight: Sight,
    /// How far from there it gets columns, up to 1,500. Default: 512.
    ///
    /// A client keeps a ring of chunks around its view, so it cuts its own `view_distance` down to fit. It learns this
    /// value when it joins.
    pub view_distance: u32,
    /// How far from there it may edit, unless the game [says otherwise](super::EditRequest). Default: 16.
    pub reach: f32,
    /// How many blocks a second the server follows a reported position. Default: 256.
    pub speed: f32,
    /// A place, in a world's own coordinates, that a reported position may always jump to. Set it to teleport a
    /// player, or to bring one back where it was saved. Default: the origin.
    pub spawn_point: DVec3,
}

/// Where a client sees from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Default, Debug, PartialEq)]
#[non_exhaustive]
pub enum Sight {
    /// From where it says that its [`ChunkLoader`](crate::schedule::ChunkLoader) for each world is. The server follows
    /// that no faster than [`ClientAccess::speed`], from the world's origin or the [`ClientAccess::spawn_point`]. So
    /// that a player can reconnect, a client may also begin where another is, or where one of the last 256 left.
    #[default]
    Reported,
    /// From an entity of the server's, such as its character. If that has [`InWorld`](crate::world::InWorld), it sees
    /// no other world.
    Around(Entity),
    /// It gets any column that it asks for, as a tool or an administrator may.
    Everywhere,
    /// It gets no terrain, as in a lobby.
    Nothing,
}

impl Default for ClientAccess {
    fn default() -> Self {
        Self { sight: Sight::Reported, view_distance: 512, reach: 16.0, speed: 256.0, spawn_point: DVec3::ZERO }
    }
}

impl ClientAccess {
    /// A circle of this radius stays within the limits on columns and regions.
    const FARTHEST_VIEW: u32 = 1500;

    /// The client sees from an entity that the server controls.
    pub fn around(entity: Entity) -> Self {
        Self { sight: Sight::Around(entity), ..default() }
    }

    /// The client may see and edit any place.
    pub fn everywhere() -> Self {
        let (view_distance, reach, speed) = (u32::MAX, f32::INFINITY, f32::INFINITY);
        Self { sight: Sight::Everywhere, view_distance, reach, speed, ..default() }
    }

    /// Sets `sight`.
    pub fn with_sight(self, sight: Sight) -> Self {
        Self { sight, ..self }
    }

    /// Sets `view_distance`.
    pub fn with_view_distance(self, view_distance: u32) -> Self {
        Self { view_distance, ..self }
    }

    /// Sets `reach`.
    pub fn with_reach(self, reach: f32) -> Self {
        Self { reach, ..self }
    }

    /// Sets `speed`.
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets `spawn_point`.
    pub fn with_spawn_point(self, spawn_point: DVec3) -> Self {
        Self { spawn_point, ..self }
    }

    pub(super) fn radius(&self) -> u32 {
        if self.sight == Sight::Everywhere { Self::FARTHEST_VIEW } else { self.view_distance.min(Self::FARTHEST_VIEW) }
    }
}
