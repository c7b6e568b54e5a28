//! Carries the protocol over `bevy_replicon`, and so over any of its back ends.

mod visibility;

pub use visibility::SeenEverywhere;

use super::{ConnectionFailed, RemoteClient, RemoteServer, ReplicationSystems};
use bevy::prelude::*;
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

/// Each piece fits one packet, so a lost packet holds up no bytes from before it.
const PIECE_BYTES: usize = 1150;

/// Gives each of replicon's authorized clients a [`RemoteClient`], and a connected app its [`RemoteServer`].
///
/// Add it on both sides, after `RepliconPlugins`. A `Replicated` entity with a [`Transform`] then goes only to the
/// clients that hold the column that it is in, unless it has [`SeenEverywhere`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelRepliconPlugin;

#[derive(Message, Serialize, Deserialize)]
struct ServerBytes(Vec<u8>);

#[derive(Message, Serialize, Deserialize)]
struct ClientBytes(Vec<u8>);

impl Plugin for VoxelRepliconPlugin {
    fn build(&self, app: &mut App) {
        let is_client = resource_exists::<RemoteServer>;
        app.register_type::<SeenEverywhere>()
            .add_server_message::<ServerBytes>(Channel::Ordered)
            .make_message_independent::<ServerBytes>()
            .add_client_message::<ClientBytes>(Channel::Ordered)
            .add_observer(admit)
            .add_systems(OnEnter(ClientState::Connected), join)
            .add_systems(OnExit(ClientState::Connected), leave)
            .add_systems(
                PreUpdate,
                (
                    hear_clients.after(ServerSystems::Receive),
                    hear_server.run_if(is_client).after(ClientSystems::Receive),
                )
                    .before(ReplicationSystems::Receive),
            )
            .add_systems(
                PostUpdate,
                (tell_clients.before(ServerSystems::Send), tell_server.run_if(is_client).before(ClientSystems::Send))
                    .after(ReplicationSystems::Send),
            )
            .add_plugins(visibility::plugin);
    }
}

fn admit(authorized: On<Add, AuthorizedClient>, mut commands: Commands) {
    commands.entity(authorized.entity).try_insert(RemoteClient::default());
}

fn join(mut commands: Commands) {
    commands.insert_resource(RemoteServer::default());
}

fn leave(mut commands: Commands) {
    commands.remove_resource::<RemoteServer>();
}

fn hear_clients(mut pieces: MessageReader<FromClient<ClientBytes>>, mut clients: Query<&mut RemoteClient>) {
    for piece in pieces.read() {
        if let Some(entity) = piece.client_id.entity()
            && let Ok(mut client) = clients.get_mut(entity)
        {
            client.receive(&piece.message.0);
        }
    }
}

fn hear_server(mut pieces: MessageReader<ServerBytes>, mut server: ResMut<RemoteServer>) {
    pieces.read().for_each(|piece| server.receive(&piece.0));
}

/// A client that has failed gets the cause with its last bytes.
fn tell_clients(
    mut clients: Query<(Entity, &mut RemoteClient), With<ConnectedClient>>,
    mut pieces: MessageWriter<ToClients<ServerBytes>>,
    mut failures: MessageReader<ConnectionFailed>,
    mut disconnections: MessageWriter<DisconnectRequest>,
) {
    for (entity, mut client) in &mut clients {
        let targets = SendTargets::Single(ClientId::Client(entity));
        for piece in client.take_outgoing().chunks(PIECE_BYTES) {
            pieces.write(ToClients { targets, message: ServerBytes(piece.to_vec()) });
        }
    }
    for client in failures.read().filter_map(|failure| failure.client).filter(|&client| clients.contains(client)) {
        disconnections.write(DisconnectRequest { client });
    }
}

fn tell_server(mut server: ResMut<RemoteServer>, mut pieces: MessageWriter<ClientBytes>) {
    for piece in server.take_outgoing().chunks(PIECE_BYTES) {
        pieces.write(ClientBytes(piece.to_vec()));
    }
}
