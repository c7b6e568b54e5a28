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

use crate::{block::VoxelBlockSystems, origin::OriginSystems, settings::VoxelSettingsSystems};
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

/// The parts of each of the [`ReplicationSystems`], in order.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Part {
    /// One system for each kind of replicated component. They only queue entities, so any order will do.
    NoteChanges,
    Client,
    Server,
}

impl Plugin for VoxelReplicationPlugin {
    fn build(&self, app: &mut App) {
        let receive = ReplicationSystems::Receive.after(VoxelSettingsSystems).after(VoxelBlockSystems);
        let send = ReplicationSystems::Send.after(TransformSystems::Propagate).after(OriginSystems);
        #[cfg(feature = "render")]
        let send = send.before(bevy::camera::visibility::VisibilitySystems::CheckVisibility);
        let receiving = (Part::Client, Part::Server).chain().in_set(ReplicationSystems::Receive);
        let sending = (Part::NoteChanges, Part::Client, Part::Server).chain().in_set(ReplicationSystems::Send);
        app.configure_sets(PreUpdate, (receive, receiving))
            .configure_sets(PostUpdate, (send, sending))
            .init_resource::<components::ComponentKinds>()
            .register_type::<Audience>()
            .register_type::<ClientAccess>()
            .register_type::<ReplicaWorld>()
            .register_type::<ServerStats>()
            .add_message::<ConnectionFailed>()
            .add_plugins((server::plugin, client::plugin));
    }
}
