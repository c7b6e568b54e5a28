//! Fills each client's window: with terrain, block entities and the horizon. Then it answers what has waited for those.

use super::{
    ServerStats,
    allowance::Turns,
    block_entities::{Published, Unpublished},
    peer::{Awaited, Link, RemoteClient},
    travel::Departures,
    view::{State, View},
    worlds::{ServedWorld, ServedWorlds},
};
use crate::{
    access::{AccessError, ReadVoxels, Voxels},
    coords::ColumnPos,
    horizon::Surveyor,
    replication::{
        error::ConnectionFailed,
        protocol::{Content, ToClient, WorldId},
    },
    schedule::{BudgetStage, FrameClock, Step},
};
use bevy::{ecs::system::SystemParam, prelude::*};
use std::collections::BTreeMap;

const SERVING: BudgetStage = BudgetStage::new("serve_clients").with_weight(2.0);
/// How many of a client's nearest missing columns are encoded ahead. It bounds one turn.
const COLUMNS_PER_TURN: usize = 64;
const BLOCK_ENTITIES_PER_TURN: usize = 256;

#[derive(SystemParam)]
pub struct Supplies<'w, 's> {
    voxels: Voxels<'w, 's>,
    surveyor: Surveyor<'w, 's>,
    published: Res<'w, Published>,
    unpublished: Res<'w, Unpublished>,
    stats: ResMut<'w, ServerStats>,
    time: Res<'w, Time<Real>>,
    commands: Commands<'w, 's>,
}

pub fn send(
    mut clients: Query<(Entity, &mut RemoteClient)>,
    mut served: ResMut<ServedWorlds>,
    mut supplies: Supplies,
    clock: Res<FrameClock>,
    mut turns: Local<Turns>,
    mut departures: ResMut<Departures>,
    mut failures: MessageWriter<ConnectionFailed>,
) {
    if clients.is_empty() {
        return;
    }
    let mut waiting = turns.order(clients.iter().map(|(entity, _)| entity));
    clock.run(SERVING, || {
        let Some(entity) = waiting.pop_front() else { return Step::Idle };
        turns.last_served = Some(entity);
        let (_, client) = clients.get_mut(entity).expect("it was just listed");
        if client.fault().is_none() {
            supplies.serve(entity, client.into_inner(), &mut served);
        }
        Step::Worked
    });
    for (entity, client) in &mut clients {
        let RemoteClient { link, views, .. } = client.into_inner();
        link.window.note_sent(link.wire.total_written(), supplies.time.elapsed());
        if let Some(error) = link.wire.new_fault() {
            warn!("client {entity} is disconnected: {error}");
            views.values().for_each(|view| departures.note(view));
            views.clear();
            failures.write(ConnectionFailed { client: Some(entity), error });
        }
    }
}

impl Supplies<'_, '_> {
    fn serve(&mut self, entity: Entity, client: &mut RemoteClient, served: &mut ServedWorlds) {
        let link = &mut client.link;
        for (id, view) in &mut client.views {
            let Some(world) = served.by_id.get_mut(id) else { continue };
            if view.refresh()
                && let Err(error) =
                    view.loading.cover(view.columns.keys().copied(), view.scope, view.world, &mut self.commands)
            {
                link.wire.fail(error);
                return;
            }
            view.loading.place(&world.placement, &mut self.commands);
            // Block entities come before and after, so that neither they nor terrain can take all the room.
            let half = link.room() / 2;
            self.send_block_entities(entity, link, view, *id, half);
            self.send_columns(entity, link, view, world, &served.names.list);
            self.send_block_entities(entity, link, view, *id, 0);
            view.far.serve(link, view.scope, world, &self.surveyor, self.voxels.registry(), self.time.elapsed());
        }
        client.send_verdicts();
        client.answer_sync(self.unpublished.is_empty());
    }

    fn send_block_entities(
        &self,
        client: Entity,
        link: &mut Link,
        view: &mut View,
        world: WorldId,
        room_to_leave: u64,
    ) {
        for _ in 0..BLOCK_ENTITIES_PER_TURN {
            if link.room() <= room_to_leave {
                return;
            }
            let Some(pos) = view.stale_block_entities.pop() else { return };
            // Otherwise it follows its column.
            if view.state(pos.column()) == Some(State::Current) {
                let components = self.published.components(view.world, pos, client);
                link.wire.send(&ToClient::BlockEntity { world, pos, components });
            }
        }
    }

    fn send_columns(
        &mut self,
        client: Entity,
        link: &mut Link,
        view: &mut View,
        world: &mut ServedWorld,
        names: &[String],
    ) {
        for index in (view.due.len().saturating_sub(COLUMNS_PER_TURN)..view.due.len()).rev() {
            let column = view.due[index];
            if !self.prepare(column, world) || link.room() == 0 {
                continue;
            }
            view.due.remove(index);
            view.revision += 1;
            let subscription = view.columns.get_mut(&column).expect("what is due is wanted");
            subscription.state = State::Current;
            let offered = subscription.cached.take();
            let block_entities = self.published.positions(view.world, column, client);
            view.stale_block_entities.push_all(block_entities.iter().copied());

            let id = world.facts.id;
            let Some(encoding) = world.encodings.get_mut(column) else {
                link.wire.send(&ToClient::Column { world: id, column, content: Content::Failed, block_entities });
                continue;
            };
            encoding.is_used = true;
            let encoded = encoding.finished().expect("it is prepared");
            let is_cached = offered == Some(encoded.hash);
            let content =
                if is_cached { Content::Cached(encoded.hash) } else { Content::Encoded(encoded.bytes.to_vec()) };
            let written_before = link.wire.total_written();
            link.wire.send(&ToClient::Column { world: id, column, content, block_entities });
            if is_cached {
                self.stats.columns_cached += 1;
            } else {
                self.stats.columns_sent += 1;
                self.stats.column_bytes += link.wire.total_written() - written_before;
            }
            if !encoding.tail.is_empty() {
                link.send_edits(&encoding.tail, names);
            }
        }
    }

    /// Sees to a column's encoding. Returns whether that is finished, or whether there will never be one.
    fn prepare(&mut self, column: ColumnPos, world: &mut ServedWorld) -> bool {
        if let Some(encoding) = world.encodings.get_mut(column) {
            return encoding.finished().is_some();
        }
        match self.voxels.in_world(world.entity).snapshot(world.facts.heights.area_of(column)) {
            Ok(snapshot) => {
                world.encodings.start(column, snapshot, self.voxels.registry().clone());
                self.stats.columns_encoded += 1;
                false
            }
            Err(error) => matches!(error, AccessError::Damaged(_) | AccessError::OutOfBounds { .. }),
        }
    }
}

impl RemoteClient {
    /// A verdict that came before its edits would have the client take them back for a moment.
    fn send_verdicts(&mut self) {
        while self.link.takes_changes()
            && self.verdicts.front_mut().is_some_and(|pending| have_arrived(&mut pending.awaited, &self.views))
        {
            let pending = self.verdicts.pop_front().expect("it was just seen");
            self.link.wire.send(&ToClient::Verdict(pending.verdict));
        }
    }

    fn answer_sync(&mut self, is_all_published: bool) {
        let Some(sync) = &mut self.sync else { return };
        let views = &self.views;
        let awaited = sync.awaited.get_or_insert_with(|| {
            views.iter().flat_map(|(&id, view)| view.due.iter().map(move |&column| (id, column))).collect()
        });
        let has_terrain = have_arrived(awaited, views);
        let has_block_entities = is_all_published && views.values().all(|view| view.stale_block_entities.is_empty());
        if has_terrain && has_block_entities && self.verdicts.is_empty() && self.link.takes_changes() {
            self.link.wire.send(&ToClient::Synced(sync.token));
            self.sync = None;
        }
    }
}

/// Strikes off the columns that are up to date, so that those which are edited again do not hold it up for ever.
fn have_arrived(awaited: &mut Awaited, views: &BTreeMap<WorldId, View>) -> bool {
    awaited.retain(|(world, column)| views.get(world).is_some_and(|view| view.is_due(*column)));
    awaited.is_empty()
}
