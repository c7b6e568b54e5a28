//! The worlds that are shared, and where each client is in them.

use super::{
    access::{ClientAccess, Sight},
    changes::BlockNames,
    columns::Encodings,
    peer::RemoteClient,
    travel::Departures,
    view::{Scope, View},
};
use crate::{
    coords::{BlockPos, Placement},
    journal::{Change, Entry, Journal, JournalCursor},
    origin::{AbsolutePosition, FloatingOrigin},
    replication::{
        error::tidied,
        limits,
        protocol::{Heights, Pose, ToClient, WorldFacts, WorldId},
    },
    streaming::WorldStatus,
    world::{DefaultWorld, InWorld},
};
use bevy::{
    ecs::{entity::EntityHashSet, system::SystemParam},
    math::DVec3,
    prelude::*,
};
use core::time::Duration;
use std::collections::BTreeMap;

/// Shares a world with clients, under its [`Name`]. The default world is shared without it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
pub struct SharedWorld;

#[derive(Resource, Default)]
pub struct ServedWorlds {
    pub by_id: BTreeMap<WorldId, ServedWorld>,
    pub names: BlockNames,
    next_id: WorldId,
}

pub struct ServedWorld {
    pub entity: Entity,
    pub facts: WorldFacts,
    pub placement: Placement,
    pose: Pose,
    cursor: JournalCursor,
    /// This frame's part of the journal.
    pub news: Vec<Entry>,
    pub encodings: Encodings,
}

/// Finds entities in absolute space.
#[derive(SystemParam)]
pub struct Places<'w, 's> {
    origin: Option<Res<'w, FloatingOrigin>>,
    exact: Query<'w, 's, &'static AbsolutePosition>,
}

impl Places<'_, '_> {
    /// Far from the server's origin a transform is coarse, and only an `AbsolutePosition` has the lost digits.
    fn of(&self, entity: Entity, transform: &GlobalTransform) -> DVec3 {
        let origin = self.origin.as_ref().map_or(DVec3::ZERO, |origin| origin.position());
        let coarse = origin + transform.translation().as_dvec3();
        let exact = self.exact.get(entity).map_or(coarse, AbsolutePosition::get);
        // It lags along an axis on which something has moved the entity since `Update`.
        let is_current = (exact - origin).as_vec3().cmpeq(transform.translation());
        DVec3::select(is_current, exact, coarse)
    }
}

/// Reads each world's journal. One that has started over gets a new id, so that its clients start over too.
pub fn follow(
    worlds: Query<
        (Entity, &Journal, &GlobalTransform, Option<&Name>, Has<DefaultWorld>),
        Or<(With<DefaultWorld>, With<SharedWorld>)>,
    >,
    clients: Query<(), With<RemoteClient>>,
    status: WorldStatus,
    places: Places,
    served: ResMut<ServedWorlds>,
) {
    let served = served.into_inner();
    if clients.is_empty() {
        served.by_id.clear();
        return;
    }
    served.by_id.retain(|_, world| {
        let Ok((_, journal, transform, ..)) = worlds.get(world.entity) else { return false };
        let Ok(news) = journal.read(&mut world.cursor) else { return false };
        world.news = news;
        world.placement = Placement::new(transform);
        world.pose = Pose::of(transform, places.of(world.entity, transform));
        !world.news.iter().any(|entry| matches!(entry.change, Change::Reset))
    });
    let known: EntityHashSet = served.by_id.values().map(|world| world.entity).collect();
    for (entity, journal, transform, name, is_default) in worlds.iter().filter(|world| !known.contains(&world.0)) {
        let status = status.world(entity);
        let (Some(settings), Some(layout)) = (status.settings(), status.layout()) else { continue };
        if served.by_id.len() == limits::WORLDS {
            error_once!("voxel world {entity} is not shared, because {} others are", limits::WORLDS);
            return;
        }
        let facts = WorldFacts {
            id: served.next_id,
            key: entity.to_bits(),
            name: name.map_or_else(String::new, |name| tidied(name.as_str())),
            is_default,
            heights: Heights::of(layout.y_range()),
            has_sky: settings.has_sky,
            // Each client is told its own.
            view_distance: 0,
            horizon_distance: settings.horizon_distance,
        };
        let world = ServedWorld {
            entity,
            facts,
            placement: Placement::new(transform),
            pose: Pose::of(transform, places.of(entity, transform)),
            cursor: journal.end(),
            news: Vec::new(),
            encodings: default(),
        };
        served.by_id.insert(served.next_id, world);
        served.next_id += 1;
    }
}

/// Tells each client about worlds that have come, gone or moved, and works out what it may see of them.
pub fn introduce(
    mut clients: Query<(&mut RemoteClient, &ClientAccess)>,
    characters: Query<(&GlobalTransform, Option<&InWorld>)>,
    places: Places,
    served: Res<ServedWorlds>,
    mut departures: ResMut<Departures>,
    time: Res<Time<Real>>,
) {
    for (client, access) in &mut clients {
        let RemoteClient { link, views, .. } = client.into_inner();
        if link.wire.fault().is_some() {
            continue;
        }
        views.retain(|&id, view| {
            if served.by_id.contains_key(&id) {
                return true;
            }
            // A world that has only started over keeps its entity on the client, and the client its place in it.
            if served.by_id.values().any(|world| world.entity == view.world) {
                departures.note(view);
            } else {
                link.wire.send(&ToClient::WorldGone(id));
            }
            false
        });
        for (&id, world) in &served.by_id {
            let view = views.entry(id).or_insert_with(|| {
                link.wire.send(&ToClient::World(WorldFacts { view_distance: access.radius(), ..world.facts.clone() }));
                View::new(world.entity, world.facts.heights)
            });
            if view.pose != Some(world.pose) && link.takes_changes() {
                link.wire.send(&ToClient::Placement { world: id, pose: world.pose });
                view.pose = Some(world.pose);
            }
            locate(view, world, access, &characters, &places, time.elapsed());
        }
    }
}

fn locate(
    view: &mut View,
    world: &ServedWorld,
    access: &ClientAccess,
    characters: &Query<(&GlobalTransform, Option<&InWorld>)>,
    places: &Places,
    now: Duration,
) {
    match access.sight {
        Sight::Reported | Sight::Everywhere => view.follow_report(access, now),
        Sight::Around(entity) => {
            let character = characters.get(entity).ok();
            let here = character.filter(|(_, in_world)| in_world.is_none_or(|it| it.0 == world.entity));
            let offset = here.map(|(transform, _)| places.of(entity, transform) - DVec3::from(world.pose.position));
            let position = offset.map(|offset| world.placement.vector_to_local(offset));
            view.position = position.filter(|position| position.is_finite());
        }
        Sight::Nothing => view.position = None,
    }
    let center = view.position.map(|position| BlockPos::containing_exactly(position).column());
    view.set_scope(match (access.sight, center) {
        (Sight::Everywhere, _) => Scope::Everywhere { center },
        (_, Some(center)) => Scope::Around { center, radius: access.radius() },
        (_, None) => Scope::Nothing,
    });
}
