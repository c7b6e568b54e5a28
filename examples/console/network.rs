//! `--listen` and `--connect`, and the commands `address` and `sync`.

#[path = "../common/network.rs"]
#[expect(dead_code, reason = "a lost server is an error reply here, and does not end the app")]
mod udp;

use crate::{
    Outcome,
    server::{Server, TICK},
};
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    replication::{ClientAccess, RemoteClient, RemoteServer, ReplicaWorld},
};
use std::{net::SocketAddr, time::Duration};

/// Peers wait for each update.
const NETWORK_TICK: Duration = Duration::from_millis(4);

#[derive(clap::Args)]
pub struct NetworkOptions {
    /// Serve the world over UDP, to anybody who can reach this address. Port 0 picks one
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Join a server, which decides the terrain and the height
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["listen", "anvil", "save"])]
    connect: Option<String>,
}

#[derive(Resource, Clone, Copy, PartialEq)]
enum Role {
    Listening(SocketAddr),
    Client,
}

impl NetworkOptions {
    /// Call it before the app's plugins finish.
    pub fn install(&self, app: &mut App) -> Result<(), String> {
        if let Some(address) = &self.listen {
            let bound = udp::listen(app.add_plugins(udp::plugin), address)?;
            app.insert_resource(Role::Listening(bound)).add_observer(trust);
        } else if let Some(address) = &self.connect {
            udp::connect(app.add_plugins(udp::plugin), address)?;
            app.insert_resource(Role::Client);
        }
        Ok(())
    }
}

/// Commands name places far apart, so a console's clients have no position.
fn trust(joined: On<Add, RemoteClient>, mut commands: Commands) {
    commands.entity(joined.entity).try_insert(ClientAccess::everywhere());
}

impl Server {
    /// The longest that the app goes without an update.
    pub fn update_period(&self) -> Duration {
        if self.role().is_some() { NETWORK_TICK } else { TICK }
    }

    pub fn is_client(&self) -> bool {
        self.role() == Some(Role::Client)
    }

    /// On a client, waits until the server has described its world.
    pub fn join(&mut self) -> Outcome<()> {
        if self.is_client() {
            let mut replicas = self.app.world_mut().query_filtered::<(), (With<DefaultWorld>, With<ReplicaWorld>)>();
            self.until(|server| replicas.iter(server.app.world()).next().is_some())?;
            self.layout = self.voxels(|voxels| voxels.layout()).ok_or("the server's world has not started")?;
        }
        Ok(())
    }

    /// Lets a client's last edits reach the server, and tells peers that this is the end.
    pub fn leave(&mut self) -> Outcome<()> {
        let Some(role) = self.role() else { return Ok(()) };
        let has_open_edits = |remote: &RemoteServer| remote.open_requests() > 0;
        if role == Role::Client && self.app.world().get_resource::<RemoteServer>().is_some_and(has_open_edits) {
            self.sync()?;
        }
        self.app.world_mut().write_message(AppExit::Success);
        self.update();
        Ok(())
    }

    pub fn check_connection(&self) -> Outcome<()> {
        self.app.world().get_resource::<udp::ConnectionLost>().map_or(Ok(()), |lost| Err(lost.0.clone().into()))
    }

    pub fn address(&self) -> Outcome<String> {
        match self.role() {
            Some(Role::Listening(address)) => Ok(address.to_string()),
            _ => Err("this is no server; start the console with --listen HOST:PORT".into()),
        }
    }

    /// Returns once the server has judged every edit, and all that it had by then has arrived.
    pub fn sync(&mut self) -> Outcome<()> {
        self.check_connection()?;
        let remote = self.app.world_mut().get_resource_mut::<RemoteServer>();
        remote.ok_or("this is no client; start the console with --connect HOST:PORT")?.sync();
        self.until(|server| server.app.world().get_resource::<RemoteServer>().is_some_and(RemoteServer::is_synced))
    }

    fn role(&self) -> Option<Role> {
        self.app.world().get_resource::<Role>().copied()
    }
}
