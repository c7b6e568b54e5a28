//! Shares a server's worlds with its clients. See [the manual](crate::manual::multiplayer).
//!
//! Each peer is a state machine that takes bytes and gives bytes: a [`RemoteClient`] on the server, and the
//! [`RemoteServer`] on a client. Any reliable, ordered channel can carry them.

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod bot;
mod client;
mod codec;
mod components;
mod error;
pub mod limits;
mod protocol;
#[cfg(feature = "replicon")]
mod replicon;
mod server;

pub use client::{ColumnCache, EditRefused, RemoteServer, ReplicaWorld};
pub use components::{Audience, ReplicateAppExt};
pub use error::{ConnectionFailed, ProtocolError, Refusal};
pub use protocol::PROTOCOL_VERSION;
#[cfg(feature = "replicon")]
pub use replicon::{SeenEverywhere, VoxelRepliconPlugin};
pub use server::{ClientAccess, EditRequest, RemoteClient, ServerStats, SharedWorld, Sight};

use bevy::prelude::*;

/// Serves the app's worlds to each [`RemoteClient`], or follows those of the [`RemoteServer`].
///
/// Servers, clients and hosts that also play all add it, after [`VoxelPlugins`](crate::VoxelPlugins).
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelReplicationPlugin;

/// The steps of replication. A transport passes bytes in before the first, and takes them out after the second.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReplicationSystems {
    /// Acts on what peers have sent, in `PreUpdate`.
    Receive,
    /// Works out what to send, in `PostUpdate`, once transforms have propagated.
    Send,
}

impl Plugin for VoxelReplicationPlugin {
    fn build(&self, app: &mut App) {
        app.configure_sets(PostUpdate, ReplicationSystems::Send.after(TransformSystems::Propagate))
            .init_resource::<components::ComponentKinds>()
            .register_type::<Audience>()
            .register_type::<ClientAccess>()
            .register_type::<ReplicaWorld>()
            .register_type::<ServerStats>()
            .add_message::<ConnectionFailed>()
            .add_plugins((server::plugin, client::plugin));
    }
}
