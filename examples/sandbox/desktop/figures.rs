//! Shows guests the host's mobs and boxes, and shows the players to each other.

use super::checks::is_valid_pose;
use crate::{Step, looks::Look, mobs::Leader, player::Player, requests::Pose};
use bevy::{prelude::*, time::common_conditions::on_real_timer};
use bevy_replicon::{prelude::*, shared::backend::connected_client::NetworkId};
use bevy_replicon_renet::netcode::NetcodeClientTransport;
use bevy_strata::{origin::FloatingOrigin, replication::RemoteClient};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// No client has this id.
const HOST: u64 = 0;
const REPORT_PERIOD: Duration = Duration::from_millis(50);
/// How quickly a figure closes in on its last pose.
const SMOOTHING: f32 = 15.0;
const PERSONAL_SPACE: f32 = 0.6;

/// Something that another app moves. The crate sends it only to the guests who hold the land that it is on.
#[derive(Component, PartialEq, Serialize, Deserialize)]
#[require(Transform)]
struct Figure {
    look: Look,
    pose: Pose,
}

/// What a figure on the host stands for. They are two entities, so that a box is saved with nothing of the network.
#[derive(Component)]
struct Original(Entity);

/// Where the sender's feet are.
#[derive(Message, Serialize, Deserialize)]
struct Report(Pose);

pub fn plugin(app: &mut App) {
    let hosting = (add_figures, follow_originals, follow_reports).run_if(in_state(ServerState::Running));
    app.replicate::<Figure>()
        .add_client_message::<Report>(Channel::Unreliable)
        .add_systems(Update, report.run_if(on_real_timer(REPORT_PERIOD)))
        // Early, since a mob that is spawned in this frame is put in its place only at the end of it.
        .add_systems(Update, (hosting, give_looks, move_figures, hide_close_players).chain().before(Step::Look));
}

fn add_figures(
    originals: Query<(Entity, &Look, &Transform), (Added<Look>, Without<Figure>)>,
    origin: Res<FloatingOrigin>,
    mut commands: Commands,
) {
    for (entity, &look, transform) in &originals {
        commands.spawn((Figure { look, pose: Pose::of(transform, &origin) }, Original(entity), Replicated));
    }
}

fn follow_originals(
    mut figures: Query<(Entity, &mut Figure, &Original)>,
    originals: Query<(&Look, &Transform)>,
    origin: Res<FloatingOrigin>,
    mut commands: Commands,
) {
    for (entity, mut figure, original) in &mut figures {
        if let Ok((&look, transform)) = originals.get(original.0) {
            figure.set_if_neq(Figure { look, pose: Pose::of(transform, &origin) });
        } else {
            commands.entity(entity).despawn();
        }
    }
}

/// Replicon hands the host its own reports.
fn report(player: Single<&Transform, With<Player>>, origin: Res<FloatingOrigin>, mut reports: MessageWriter<Report>) {
    reports.write(Report(Pose::of(*player, &origin)));
}

/// A guest's figure is the entity of its connection, so it goes when the guest does.
fn follow_reports(
    mut reports: MessageReader<FromClient<Report>>,
    guests: Query<&NetworkId, With<RemoteClient>>,
    mut host: Local<Option<Entity>>,
    mut commands: Commands,
) {
    for report in reports.read().filter(|report| is_valid_pose(report.message.0)) {
        let (entity, player) = match report.client_id {
            ClientId::Server => (*host.get_or_insert_with(|| commands.spawn_empty().id()), HOST),
            ClientId::Client(entity) => {
                let Ok(id) = guests.get(entity) else { continue };
                commands.entity(entity).try_insert_if_new(Leader);
                (entity, id.get())
            }
        };
        let figure = Figure { look: Look::Player(player), pose: report.message.0 };
        commands.entity(entity).try_insert(figure).try_insert_if_new(Replicated);
    }
}

fn give_looks(
    figures: Query<(Entity, &Figure), (Added<Figure>, Without<Original>)>,
    transport: Option<Res<NetcodeClientTransport>>,
    mut commands: Commands,
) {
    let own_look = Look::Player(transport.map_or(HOST, |transport| transport.client_id()));
    for (entity, figure) in figures.iter().filter(|(_, figure)| figure.look != own_look) {
        commands.entity(entity).try_insert(figure.look);
    }
}

/// On the host, this also decides which guests are sent each figure.
fn move_figures(mut figures: Query<(Ref<Figure>, &mut Transform)>, origin: Res<FloatingOrigin>, time: Res<Time>) {
    for (figure, mut transform) in &mut figures {
        let goal = figure.pose.to_transform(&origin);
        if figure.is_added() {
            *transform = goal;
        }
        transform.translation.smooth_nudge(&goal.translation, SMOOTHING, time.delta_secs());
        transform.rotation.smooth_nudge(&goal.rotation, SMOOTHING, time.delta_secs());
    }
}

/// Players start in one place, where each would look out through the other's face.
fn hide_close_players(
    player: Single<&Transform, With<Player>>,
    mut others: Query<(&Look, &Transform, &mut Visibility)>,
) {
    for (_, transform, mut visibility) in others.iter_mut().filter(|(look, ..)| matches!(look, Look::Player(_))) {
        let is_close = transform.translation.distance(player.translation) < PERSONAL_SPACE;
        visibility.set_if_neq(if is_close { Visibility::Hidden } else { Visibility::Inherited });
    }
}
