//! Follows the position that a client reports, as far as the server can believe it.

use super::{access::ClientAccess, allowance::Allowance, peer::RemoteClient, view::View};
use bevy::{math::DVec3, prelude::*};
use core::time::Duration;
use std::collections::VecDeque;

const MOST_DEPARTURES: usize = 256;
/// A journey of more seconds than this is worth a warning, because the client has no land meanwhile.
const LONG_JOURNEY: f64 = 5.0;

#[derive(Default)]
pub struct Travel {
    /// Where the client says that it is.
    pub reported: Option<DVec3>,
    allowance: Allowance,
    /// Where clients were, or had left, when this one came. It may be one of them, on a new connection.
    earlier_places: Vec<DVec3>,
    has_earlier_places: bool,
}

/// The world and the position that each of the latest clients left. They also leave a world that starts over.
#[derive(Resource, Default)]
pub struct Departures(VecDeque<(Entity, DVec3)>);

impl Travel {
    /// Where the client has got to by now. It sets out from the nearest place that it has a right to be in.
    pub fn advance(&mut self, position: Option<DVec3>, access: &ClientAccess, now: Duration) -> Option<DVec3> {
        let Some(goal) = self.reported else { return position };
        let earlier_places = core::mem::take(&mut self.earlier_places);
        let starts = position.into_iter().chain([access.spawn_point]).chain(earlier_places);
        let nearer = |best: DVec3, start: DVec3| if start.distance(goal) < best.distance(goal) { start } else { best };
        let start = starts.fold(DVec3::ZERO, nearer);

        let (distance, speed) = (start.distance(goal), f64::from(access.speed));
        if distance > speed * LONG_JOURNEY {
            warn_once!(
                "a client says that it is at {goal}, and gets no land there until it has travelled {distance:.0} \
                 blocks; to let it jump there, set the spawn_point of its ClientAccess"
            );
        }
        let allowed = self.allowance.left(now, speed).max(0.0);
        self.allowance.spend(distance.min(allowed));
        Some(if distance <= allowed { goal } else { start.lerp(goal, allowed / distance) })
    }
}

impl Departures {
    pub fn note(&mut self, view: &View) {
        self.0.extend(place_of(view));
        if self.0.len() > MOST_DEPARTURES {
            self.0.pop_front();
        }
    }
}

fn place_of(view: &View) -> Option<(Entity, DVec3)> {
    Some((view.world, view.position?))
}

pub fn note_departure(
    leaving: On<Remove, RemoteClient>,
    clients: Query<&RemoteClient>,
    mut departures: ResMut<Departures>,
) {
    let Ok(client) = clients.get(leaving.entity) else { return };
    client.views.values().for_each(|view| departures.note(view));
}

/// Clients that are still connected count too, because a transport notices a lost connection late.
pub fn offer_earlier_places(mut clients: Query<&mut RemoteClient>, departures: Res<Departures>) {
    let views = || clients.iter().flat_map(|client| client.views.values());
    if views().all(|view| view.travel.has_earlier_places) {
        return;
    }
    let places: Vec<_> = views().filter_map(place_of).chain(departures.0.iter().copied()).collect();
    for client in &mut clients {
        for view in client.into_inner().views.values_mut().filter(|view| !view.travel.has_earlier_places) {
            let in_its_world = places.iter().filter(|(world, _)| *world == view.world);
            view.travel.earlier_places = in_its_world.map(|&(_, position)| position).collect();
            view.travel.has_earlier_places = true;
        }
    }
}
