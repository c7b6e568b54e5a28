//! `--host` and `--connect`: one world for several players. The host simulates it, and guests send it their requests.

#[path = "../../common/network.rs"]
mod udp;

use super::{checks::is_valid_request, figures};
use crate::{
    Step,
    player::{Lost, Player},
    requests::Request,
};
use bevy::{math::DVec3, prelude::*, time::common_conditions::on_real_timer};
use bevy_replicon::prelude::*;
use bevy_strata::{
    motion::CharacterState,
    origin::FloatingOrigin,
    replication::{ClientAccess, RemoteClient},
    sky::TimeOfDay,
};
use serde::{Deserialize, Serialize};
use std::time::Duration;

const LOOPBACK: &str = "127.0.0.1:7777";
const BESIDE_HOST: DVec3 = DVec3::new(2.0, 0.0, 0.0);
const CLOCK_PERIOD: Duration = Duration::from_millis(50);
/// A crater can be blown as far away as a player sees.
const REACH: f32 = 512.0;

#[derive(clap::Args)]
pub struct MultiplayerOptions {
    /// Lets others join. Without an address, only those on this machine can.
    #[arg(long, value_name = "HOST:PORT", num_args = 0..=1, default_missing_value = LOOPBACK)]
    host: Option<String>,
    /// Joins a host's world. Without an address, that of a host on this machine.
    #[arg(long, value_name = "HOST:PORT", num_args = 0..=1, default_missing_value = LOOPBACK)]
    #[arg(conflicts_with_all = ["host", "save"])]
    connect: Option<String>,
}

/// Where the host is when a guest joins, in absolute space.
#[derive(Message, Serialize, Deserialize)]
struct Welcome(DVec3);

/// The host's time of day. A guest's clock runs on by itself between two of these.
#[derive(Message, Serialize, Deserialize)]
struct HostTime(TimeOfDay);

impl MultiplayerOptions {
    /// Whether the world is another app's.
    pub fn is_guest(&self) -> bool {
        self.connect.is_some()
    }

    pub fn install(&self, app: &mut App) -> Result<(), String> {
        if let Some(address) = &self.host {
            let bound = udp::listen(app.add_plugins((protocol, host)), address)?;
            info!("others can join with --connect {bound}");
        } else if let Some(address) = &self.connect {
            udp::connect(app.add_plugins((protocol, guest)), address)?;
        }
        Ok(())
    }
}

fn protocol(app: &mut App) {
    app.add_plugins((udp::plugin, figures::plugin))
        .add_client_message::<Request>(Channel::Ordered)
        .add_server_message::<Welcome>(Channel::Ordered)
        .add_server_message::<HostTime>(Channel::Unreliable);
}

fn host(app: &mut App) {
    app.add_observer(admit)
        .add_systems(Update, (take_requests.before(Step::Simulate), tell_time.run_if(on_real_timer(CLOCK_PERIOD))));
}

fn guest(app: &mut App) {
    app.configure_sets(Update, Step::Simulate.run_if(|| false))
        .add_systems(Update, (join_host.after(Step::Act), follow_time, udp::quit_on_loss));
}

fn admit(
    joined: On<Add, RemoteClient>,
    player: Single<&Transform, With<Player>>,
    origin: Res<FloatingOrigin>,
    mut welcomes: MessageWriter<ToClients<Welcome>>,
    mut commands: Commands,
) {
    let here = origin.to_absolute(player.translation);
    commands.entity(joined.entity).try_insert(ClientAccess::default().with_reach(REACH).with_spawn_point(here));
    welcomes.write(ToClients { targets: SendTargets::Single(ClientId::Client(joined.entity)), message: Welcome(here) });
}

/// A guest starts on the ground beside the host, who may have walked far since the world began.
fn join_host(mut welcomes: MessageReader<Welcome>, player: Single<Entity, With<Player>>, mut commands: Commands) {
    for welcome in welcomes.read() {
        commands.entity(*player).insert((CharacterState::at(welcome.0 + BESIDE_HOST), Lost));
    }
}

/// Replicon also hands back the host's own requests, which have been carried out by then.
fn take_requests(mut received: MessageReader<FromClient<Request>>, mut requests: MessageWriter<Request>) {
    let from_guests = received.read().filter(|sent| sent.client_id.entity().is_some()).map(|sent| sent.message);
    requests.write_batch(from_guests.filter(|&request| is_valid_request(request)));
}

fn tell_time(time: Res<TimeOfDay>, mut times: MessageWriter<ToClients<HostTime>>) {
    times.write(ToClients { targets: SendTargets::CLIENTS_ONLY, message: HostTime(*time) });
}

fn follow_time(mut times: MessageReader<HostTime>, mut time: ResMut<TimeOfDay>) {
    if let Some(latest) = times.read().last() {
        *time = latest.0;
    }
}
