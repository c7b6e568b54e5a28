//! Connects apps over UDP, with renet.
//!
//! It lets in anybody who can reach the port. A game on the open internet needs renet's `Secure` tokens instead.

use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_replicon::prelude::*;
use bevy_replicon_renet::{
    RenetChannelsExt, RenetClient, RenetServer, RepliconRenetPlugins,
    netcode::{
        ClientAuthentication, NetcodeClientTransport, NetcodeServerTransport, ServerAuthentication, ServerConfig,
    },
    renet::ConnectionConfig,
};
use bevy_strata::{
    generation::RemoteSource,
    prelude::*,
    replication::{ConnectionFailed, EditRefused, VoxelReplicationPlugin, VoxelRepliconPlugin},
};
use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket},
    time::{Duration, SystemTime},
};

/// Tells these examples' packets from any other game's.
const GAME_ID: u64 = u64::from_le_bytes(*b"strata  ");
const MOST_CLIENTS: usize = 128;

/// Why a client has lost its server.
#[derive(Resource)]
pub struct ConnectionLost(pub String);

/// Add it on both sides, and register the game's own messages, before `listen` or `connect`.
pub fn plugin(app: &mut App) {
    if !app.is_plugin_added::<StatesPlugin>() {
        app.add_plugins(StatesPlugin);
    }
    app.add_plugins((RepliconPlugins, RepliconRenetPlugins))
        .add_plugins((VoxelReplicationPlugin::default(), VoxelRepliconPlugin::default()))
        .add_systems(Update, tell_of_refusals)
        .add_systems(Last, notice_loss.run_if(resource_exists::<NetcodeClientTransport>));
}

/// Returns the address that it has got.
pub fn listen(app: &mut App, address: &str) -> Result<SocketAddr, String> {
    let failed = |error: io::Error| format!("cannot listen on `{address}`: {error}");
    let socket = UdpSocket::bind(address).map_err(failed)?;
    let bound = socket.local_addr().map_err(failed)?;
    let config = ServerConfig {
        current_time: now(),
        max_clients: MOST_CLIENTS,
        protocol_id: GAME_ID,
        public_addresses: vec![bound],
        authentication: ServerAuthentication::Unsecure,
    };
    let transport = NetcodeServerTransport::new(config, socket).map_err(failed)?;
    let server = RenetServer::new(channels(app));
    app.insert_resource(server).insert_resource(transport);
    Ok(bound)
}

/// Starts connecting. The default world stays empty until the server has described it.
pub fn connect(app: &mut App, address: &str) -> Result<(), String> {
    let failed = |error: io::Error| format!("cannot connect to `{address}`: {error}");
    let server_addr = address.to_socket_addrs().map_err(failed)?.next();
    let server_addr = server_addr.ok_or_else(|| format!("`{address}` has no address"))?;
    let own_address: IpAddr = match server_addr.ip() {
        IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(ip) if ip.is_loopback() => Ipv6Addr::LOCALHOST.into(),
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((own_address, 0)).map_err(failed)?;
    let client_id = fastrand::u64(1..);
    let authentication =
        ClientAuthentication::Unsecure { protocol_id: GAME_ID, client_id, server_addr, user_data: None };
    let transport =
        NetcodeClientTransport::new(now(), authentication, socket).map_err(|error| failed(io::Error::other(error)))?;
    let client = RenetClient::new(channels(app));
    app.insert_resource(client)
        .insert_resource(transport)
        .insert_on_default_world(WorldSource::new(RemoteSource::default()));
    Ok(())
}

/// Ends the app, with an error, once its server is lost.
pub fn quit_on_loss(lost: Option<Res<ConnectionLost>>, mut exit: MessageWriter<AppExit>) {
    if let Some(lost) = lost {
        error!("{}", lost.0);
        exit.write(AppExit::error());
    }
}

fn channels(app: &App) -> ConnectionConfig {
    let channels = app.world().resource::<RepliconChannels>();
    ConnectionConfig {
        server_channels_config: channels.server_configs(),
        client_channels_config: channels.client_configs(),
        ..default()
    }
}

fn now() -> Duration {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

fn tell_of_refusals(mut refusals: MessageReader<EditRefused>) {
    for refused in refusals.read() {
        warn!("the server refused the edit at {}: {}", refused.area.min(), refused.refusal);
    }
}

/// Keeps the first cause, which is the most telling.
fn notice_loss(
    mut failures: MessageReader<ConnectionFailed>,
    client: Res<RenetClient>,
    transport: Res<NetcodeClientTransport>,
    lost: Option<Res<ConnectionLost>>,
    mut commands: Commands,
) {
    let cause = (failures.read().next().map(|failure| failure.error.to_string()))
        .or_else(|| transport.disconnect_reason().map(|reason| reason.to_string()))
        .or_else(|| client.disconnect_reason().map(|reason| reason.to_string()));
    if let Some(cause) = cause.filter(|_| lost.is_none()) {
        commands.insert_resource(ConnectionLost(format!("there is no connection to the server: {cause}")));
    }
}
