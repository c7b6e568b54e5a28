//! The connection. Whoever opens a save is the host, and the others are guests.

use std::{
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    time::SystemTime,
};

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_replicon_renet::{netcode::*, renet::ConnectionConfig, *};
use bevy_strata::replication::{VoxelReplicationPlugin, VoxelRepliconPlugin};

/// Where a host listens, and where a guest looks for it.
#[derive(Resource)]
pub struct Address(pub SocketAddr);

/// The number of the player at this keyboard. The host's is 0.
#[derive(Resource, Default)]
pub struct Me(pub u64);

pub fn plugin(app: &mut App) {
    app.add_plugins((RepliconPlugins, RepliconRenetPlugins))
        .add_plugins((VoxelReplicationPlugin::default(), VoxelRepliconPlugin::default()))
        .init_resource::<Me>()
        .replicate::<Transform>();
}

pub fn host(ecs: &mut World, socket: UdpSocket) -> Result {
    let server = ServerConfig {
        current_time: SystemTime::UNIX_EPOCH.elapsed()?,
        max_clients: 7,
        protocol_id: 0,
        public_addresses: vec![socket.local_addr()?],
        authentication: ServerAuthentication::Unsecure,
    };
    ecs.insert_resource(NetcodeServerTransport::new(server, socket)?);
    ecs.insert_resource(RenetServer::new(channels(ecs)));
    Ok(())
}

pub fn join(ecs: &mut World) -> Result {
    let (server_addr, now) = (ecs.resource::<Address>().0, SystemTime::UNIX_EPOCH.elapsed()?);
    let client_id = now.as_micros() as u64;
    let own_ip = if server_addr.ip().is_loopback() { server_addr.ip() } else { Ipv4Addr::UNSPECIFIED.into() };
    let guest = ClientAuthentication::Unsecure { protocol_id: 0, client_id, server_addr, user_data: None };
    ecs.insert_resource(NetcodeClientTransport::new(now, guest, UdpSocket::bind((own_ip, 0))?)?);
    ecs.insert_resource(RenetClient::new(channels(ecs)));
    ecs.insert_resource(Me(client_id));
    Ok(())
}

fn channels(ecs: &World) -> ConnectionConfig {
    let channels = ecs.resource::<RepliconChannels>();
    let (server_channels_config, client_channels_config) = (channels.server_configs(), channels.client_configs());
    ConnectionConfig { server_channels_config, client_channels_config, ..default() }
}
