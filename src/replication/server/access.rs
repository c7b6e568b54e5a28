use bevy::prelude::*;

/// What a client may see and do. It is on the entity of each [`RemoteClient`](super::RemoteClient).
///
/// Distances are in the blocks of the world in question.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientAccess {
    /// Where it is. Default: [`Sight::Reported`].
    pub sight: Sight,
    /// How far from there it gets columns, up to 2,000. Default: 512.
    ///
    /// A client keeps a ring of chunks around its view, so it cuts its own `view_distance` down to fit. It learns this
    /// value when it joins.
    pub view_distance: u32,
    /// How far from there it may edit, unless the game [says otherwise](super::EditRequest). Default: 16.
    pub reach: f32,
    /// How many blocks a second the server follows a reported position. Default: 256.
    pub speed: f32,
}

/// Where a client sees from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sight {
    /// From where it says that its [`ChunkLoader`](crate::schedule::ChunkLoader) for each world is. It may begin
    /// anywhere, and then moves no faster than [`ClientAccess::speed`].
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
        Self { sight: Sight::Reported, view_distance: 512, reach: 16.0, speed: 256.0 }
    }
}

impl ClientAccess {
    /// It leaves a loader some room to be off by.
    const FARTHEST_VIEW: u32 = 2000;

    /// The client sees from an entity that the server controls.
    pub fn around(entity: Entity) -> Self {
        Self { sight: Sight::Around(entity), ..default() }
    }

    /// The client may see and edit any place.
    pub fn everywhere() -> Self {
        Self { sight: Sight::Everywhere, view_distance: u32::MAX, reach: f32::INFINITY, speed: f32::INFINITY }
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

    pub(super) fn radius(&self) -> u32 {
        if self.sight == Sight::Everywhere { u32::MAX } else { self.view_distance.min(Self::FARTHEST_VIEW) }
    }
}
