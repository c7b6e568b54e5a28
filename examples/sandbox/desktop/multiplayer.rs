//! `--host` and `--connect`: one world for several players, who see each other under one sky.

#[path = "../../common/network.rs"]
mod udp;

use crate::view::Eye;
use bevy::{math::DVec3, prelude::*, time::common_conditions::on_real_timer};
use bevy_replicon::{prelude::*, shared::backend::connected_client::NetworkId};
use bevy_replicon_renet::netcode::NetcodeClientTransport;
use bevy_strata::{
    origin::FloatingOrigin,
    prelude::*,
    replication::{ClientAccess, RemoteClient},
    sky::TimeOfDay,
};
use serde::{Deserialize, Serialize};
use std::time::Duration;

const LOOPBACK: &str = "127.0.0.1:7777";
/// No client has this id.
const HOST: u64 = 0;
const REPORT_PERIOD: Duration = Duration::from_millis(50);
/// A crater can be blown as far away as a player sees.
const REACH: f32 = 512.0;
/// How quickly a figure closes in on its last report.
const SMOOTHING: f32 = 15.0;
const PERSONAL_SPACE: f32 = 0.6;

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

/// Where a player's eyes are in absolute space, and which way they look.
#[derive(Message, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Pose {
    eye: DVec3,
    yaw: f32,
}

/// The host's time of day. A guest's clock runs on by itself between two of these.
#[derive(Message, Serialize, Deserialize)]
struct HostTime(TimeOfDay);

/// A player, as the others see them.
#[derive(Component, PartialEq, Serialize, Deserialize)]
#[require(Transform)]
struct Avatar {
    player: u64,
    pose: Pose,
}

impl MultiplayerOptions {
    /// Whether the world is another app's.
    pub fn is_guest(&self) -> bool {
        self.connect.is_some()
    }

    pub fn install(&self, app: &mut App) -> Result<(), String> {
        if let Some(address) = &self.host {
            let bound = udp::listen(app.add_plugins(plugin), address)?;
            info!("others can join with --connect {bound}");
        } else if let Some(address) = &self.connect {
            udp::connect(app.add_plugins(plugin), address)?;
        }
        Ok(())
    }
}

fn plugin(app: &mut App) {
    app.add_plugins(udp::plugin)
        .replicate::<Avatar>()
        .add_client_message::<Pose>(Channel::Unreliable)
        .add_server_message::<HostTime>(Channel::Unreliable)
        .add_observer(admit)
        .add_systems(
            Update,
            (
                report_pose.run_if(on_real_timer(REPORT_PERIOD)),
                (follow_reports.run_if(in_state(ServerState::Running)), give_figures, move_figures).chain(),
                tell_time.run_if(in_state(ServerState::Running)).run_if(on_real_timer(REPORT_PERIOD)),
                hide_close_figures.after(move_figures),
                follow_time,
                udp::quit_on_loss,
            ),
        );
}

fn admit(joined: On<Add, RemoteClient>, mut commands: Commands) {
    commands.entity(joined.entity).try_insert(ClientAccess::default().with_reach(REACH));
}

/// Replicon hands the host its own reports.
fn report_pose(eye: Single<&GlobalTransform, With<Eye>>, origin: Res<FloatingOrigin>, mut poses: MessageWriter<Pose>) {
    poses.write(Pose { eye: origin.to_absolute(eye.translation()), yaw: eye.rotation().to_euler(EulerRot::YXZ).0 });
}

/// A guest's avatar is the entity of its connection, so it goes when the guest does.
fn follow_reports(
    mut reports: MessageReader<FromClient<Pose>>,
    guests: Query<&NetworkId, With<RemoteClient>>,
    mut host: Local<Option<Entity>>,
    mut commands: Commands,
) {
    for report in reports.read().filter(|report| report.message.eye.is_finite() && report.message.yaw.is_finite()) {
        let (entity, player) = match report.client_id {
            ClientId::Server => (*host.get_or_insert_with(|| commands.spawn_empty().id()), HOST),
            ClientId::Client(entity) => {
                let Ok(id) = guests.get(entity) else { continue };
                (entity, id.get())
            }
        };
        commands.entity(entity).try_insert(Avatar { player, pose: report.message }).try_insert_if_new(Replicated);
    }
}

/// Gives every other player a head and a body, in a colour of their own.
fn give_figures(
    avatars: Query<(Entity, &Avatar), Added<Avatar>>,
    transport: Option<Res<NetcodeClientTransport>>,
    origin: Res<FloatingOrigin>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let own_id = transport.map_or(HOST, |transport| transport.client_id());
    for (entity, avatar) in avatars.iter().filter(|(_, avatar)| avatar.player != own_id) {
        let clothes = Color::hsl((avatar.player % 360) as f32, 0.7, 0.5);
        let parts = [
            (Vec3::splat(0.45), Vec3::ZERO, Color::srgb(0.85, 0.68, 0.52)),
            (Vec3::new(0.35, 0.1, 0.04), Vec3::new(0.0, 0.04, -0.23), Color::BLACK),
            (Vec3::new(0.6, 0.7, 0.3), Vec3::Y * -0.58, clothes),
            (Vec3::new(0.45, 0.67, 0.25), Vec3::Y * -1.265, clothes.darker(0.15)),
        ];
        let place = Transform::from_translation(origin.to_global(avatar.pose.eye));
        commands.entity(entity).insert((Visibility::default(), place));
        for (size, offset, base_color) in parts {
            commands.spawn((
                Mesh3d(meshes.add(Cuboid::from_size(size))),
                MeshMaterial3d(materials.add(StandardMaterial { base_color, perceptual_roughness: 0.9, ..default() })),
                VoxelLit,
                Transform::from_translation(offset),
                ChildOf(entity),
            ));
        }
    }
}

/// On the host, this also decides which guests are sent each avatar.
fn move_figures(mut avatars: Query<(&Avatar, &mut Transform)>, origin: Res<FloatingOrigin>, time: Res<Time>) {
    for (avatar, mut transform) in &mut avatars {
        transform.translation.smooth_nudge(&origin.to_global(avatar.pose.eye), SMOOTHING, time.delta_secs());
        transform.rotation.smooth_nudge(&Quat::from_rotation_y(avatar.pose.yaw), SMOOTHING, time.delta_secs());
    }
}

/// Players start in one place, where each would look out through the other's face.
fn hide_close_figures(
    eye: Single<&GlobalTransform, With<Eye>>,
    mut figures: Query<(&Transform, &mut Visibility), With<Avatar>>,
) {
    for (transform, mut visibility) in &mut figures {
        let is_close = transform.translation.distance(eye.translation()) < PERSONAL_SPACE;
        visibility.set_if_neq(if is_close { Visibility::Hidden } else { Visibility::Inherited });
    }
}

fn tell_time(time: Res<TimeOfDay>, mut times: MessageWriter<ToClients<HostTime>>) {
    times.write(ToClients { targets: SendTargets::CLIENTS_ONLY, message: HostTime(*time) });
}

fn follow_time(mut times: MessageReader<HostTime>, mut time: ResMut<TimeOfDay>) {
    if let Some(latest) = times.read().last() {
        *time = latest.0;
    }
}
