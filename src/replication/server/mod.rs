//! The server's side: it judges what clients ask for, and keeps what they hold up to date.

mod access;
mod allowance;
mod block_entities;
mod changes;
mod columns;
mod horizon;
mod incoming;
mod loading;
mod outgoing;
mod peer;
mod requests;
mod travel;
mod view;
mod window;
mod worlds;

pub use access::{ClientAccess, Sight};
pub use peer::RemoteClient;
pub use requests::EditRequest;
pub use worlds::SharedWorld;

pub(super) use block_entities::watch_component;

use super::Part;
use bevy::prelude::*;

/// What a server has done for all its clients so far.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct ServerStats {
    /// How often it has encoded a column.
    pub columns_encoded: u64,
    /// How often it has sent one.
    pub columns_sent: u64,
    /// The bytes of those messages.
    pub column_bytes: u64,
    /// How often a client's cache has spared that.
    pub columns_cached: u64,
}

pub(super) fn plugin(app: &mut App) {
    let send = (
        worlds::follow,
        changes::broadcast,
        worlds::introduce,
        travel::offer_earlier_places,
        block_entities::publish,
        outgoing::send,
        loading::drop_unused,
    );
    app.init_resource::<worlds::ServedWorlds>()
        .init_resource::<block_entities::Published>()
        .init_resource::<block_entities::Unpublished>()
        .init_resource::<travel::Departures>()
        .init_resource::<ServerStats>()
        .register_type::<SharedWorld>()
        .add_observer(travel::note_departure)
        .add_systems(PreUpdate, incoming::receive.in_set(Part::Server))
        .add_systems(PostUpdate, send.chain().in_set(Part::Server));
}
