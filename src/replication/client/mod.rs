//! A client's side: its worlds follow the server's, and its own edits are requests that show at once.

mod block_entities;
mod blocks;
mod cache;
mod incoming;
mod outbox;
mod outgoing;
mod peer;
mod predictions;
mod replica;
mod source;

pub use cache::ColumnCache;
pub use peer::RemoteServer;
pub use replica::ReplicaWorld;

use super::{Part, Refusal};
use crate::coords::BlockBox;
use bevy::prelude::*;

/// Sent on a client when the server has refused one of its edits, which is rolled back by then.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct EditRefused {
    /// The world it was in.
    pub world: Entity,
    /// A box around it.
    pub area: BlockBox,
    /// Why.
    pub refusal: Refusal,
}

pub(super) fn plugin(app: &mut App) {
    // The game's edits must be known as predictions before any of the server's are written over them.
    let receive = (outgoing::follow_worlds, incoming::receive, replica::conform, block_entities::apply);
    let send = (outgoing::report_viewpoints, outgoing::follow_worlds, outgoing::send);
    app.init_resource::<ColumnCache>()
        .add_message::<EditRefused>()
        .add_systems(PreUpdate, receive.chain().run_if(resource_exists::<RemoteServer>).in_set(Part::Client))
        .add_systems(PostUpdate, send.chain().run_if(resource_exists::<RemoteServer>).in_set(Part::Client));
}
