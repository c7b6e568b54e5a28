//! Acts on what the server has sent, within the frame's budget.

use super::{
    EditRefused,
    cache::ColumnCache,
    peer::RemoteServer,
    replica::{Replica, ReplicaWorld},
    source::Slot,
};
use crate::{
    access::{ReadVoxels, VoxelsMut},
    coords::{BlockPos, ColumnPos},
    generation::WorldSource,
    journal::{Journal, JournalCursor},
    origin::{AbsolutePosition, FloatingOrigin},
    replication::{
        codec::EncodedColumn,
        error::{ProtocolError, Refusal, tidied},
        limits,
        protocol::{Content, Runs, ToClient, ToServer, WorldFacts, WorldId, check_column},
    },
    schedule::{BudgetStage, FrameClock, Step},
    settings::VoxelSettings,
    simulation::Simulation,
    world::{DefaultWorld, VoxelWorld},
};
use bevy::{ecs::system::SystemParam, math::DVec3, prelude::*};

const READING: BudgetStage = BudgetStage::new("read_server").with_weight(2.0);

type Outcome = Result<(), ProtocolError>;

#[derive(SystemParam)]
pub struct Reader<'w, 's> {
    voxels: VoxelsMut<'w, 's>,
    commands: Commands<'w, 's>,
    cache: ResMut<'w, ColumnCache>,
    settings: Res<'w, VoxelSettings>,
    origin: Option<Res<'w, FloatingOrigin>>,
    default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
    refusals: MessageWriter<'w, EditRefused>,
}

pub fn receive(
    server: ResMut<RemoteServer>,
    mut reader: Reader,
    earlier_worlds: Query<Entity, (With<ReplicaWorld>, Without<DefaultWorld>)>,
    clock: Res<FrameClock>,
) {
    let server = server.into_inner();
    if !core::mem::replace(&mut server.has_begun, true) {
        earlier_worlds.iter().for_each(|world| reader.commands.entity(world).try_despawn());
    }
    for replica in server.replicas.values_mut() {
        replica.blocks.catch_up(&mut reader.voxels);
    }
    clock.run(READING, || {
        let Some(message) = server.wire.read::<ToClient>() else { return Step::Idle };
        if let Err(error) = reader.handle(server, message) {
            server.wire.fail(error);
        }
        Step::Worked
    });
}

impl Reader<'_, '_> {
    fn handle(&mut self, server: &mut RemoteServer, message: ToClient) -> Outcome {
        match message {
            ToClient::Goodbye(cause) => return Err(ProtocolError::ClosedByPeer(tidied(&cause))),
            ToClient::BlockName(name) => {
                server.blocks.push(self.voxels.registry().get_or_keep(&name).map_err(ProtocolError::malformed)?);
                ProtocolError::check_limit(server.blocks.len(), u16::MAX.into(), "block names")?;
            }
            ToClient::Edits { world, column, runs } => self.edit(server, world, column, &runs)?,
            ToClient::Column { world, column, content, block_entities } => {
                self.take_column(server, world, column, content, &block_entities)?;
            }
            ToClient::BlockEntity { world, pos, components } => {
                let holder = server.replicas.get_mut(&world).filter(|replica| replica.has(pos.column()));
                holder.map_or(Ok(()), |replica| replica.block_entities.set(pos, components))?;
            }
            ToClient::Verdict(verdict) => self.settle(server, verdict)?,
            ToClient::Synced(token) => server.syncs.answered = token,
            ToClient::World(facts) => self.begin_world(server, facts)?,
            ToClient::Placement { world, pose } => {
                let origin = self.origin.as_ref().map_or(DVec3::ZERO, |origin| origin.position());
                // A world that is scaled to nothing stays as it was.
                if let Some((replica, transform)) = server.replicas.get(&world).zip(pose.to_transform(origin)) {
                    self.commands.entity(replica.entity).try_insert(transform);
                    if self.origin.is_some() {
                        self.commands.entity(replica.entity).try_insert(AbsolutePosition::new(pose.position.into()));
                    }
                }
            }
            ToClient::WorldGone(world) => {
                let gone = server.replicas.remove(&world).filter(|it| !self.default_world.contains(it.entity));
                gone.into_iter().for_each(|replica| self.commands.entity(replica.entity).try_despawn());
            }
            ToClient::Patch { world, area, bytes } => {
                let Some(replica) = server.replicas.get(&world) else { return Ok(()) };
                replica.source.mailbox().deliver_patch(area, bytes);
            }
            ToClient::FarEdits { world, columns } => {
                columns.iter().copied().try_for_each(check_column)?;
                let Some(replica) = server.replicas.get(&world) else { return Ok(()) };
                replica.source.mailbox().note_far_edits(columns.into_iter());
            }
        }
        Ok(())
    }

    fn edit(&mut self, server: &mut RemoteServer, world: WorldId, column: ColumnPos, runs: &Runs) -> Outcome {
        // The client may have let go of it while these were under way.
        let Some(replica) = server.replicas.get_mut(&world).filter(|replica| replica.has(column)) else {
            return Ok(());
        };
        let (heights, blocks) = (replica.facts.heights, &server.blocks);
        runs.check(heights, blocks.len())?;
        let cells = runs.cells().map(|(cell, name)| (heights.pos_of(column, cell), blocks[name]));
        replica.blocks.follow(column, cells, &mut self.voxels);
        Ok(())
    }

    fn take_column(
        &mut self,
        server: &mut RemoteServer,
        world: WorldId,
        column: ColumnPos,
        content: Content,
        block_entities: &[BlockPos],
    ) -> Outcome {
        let Some(replica) = server.replicas.get_mut(&world) else { return Ok(()) };
        let Some(held) = replica.source.mailbox().columns.get(&column).cloned() else { return Ok(()) };
        let key = replica.cache_key(column);
        let arrived = match content {
            Content::Failed => Slot::Failed,
            Content::Encoded(bytes) => {
                let encoded = EncodedColumn::new(bytes);
                self.cache.insert(key, encoded.clone());
                Slot::Arrived(encoded)
            }
            Content::Cached(hash) => {
                let Some(cached) = self.cache.get(key).filter(|cached| cached.hash == hash) else {
                    // The cache has dropped it since it was offered.
                    server.outbox.push(&ToServer::Want { world, column, cached: None });
                    return Ok(());
                };
                Slot::Arrived(cached.clone())
            }
        };
        match (held, arrived) {
            (Slot::Waiting, arrived) => _ = replica.source.mailbox().columns.insert(column, arrived),
            (Slot::Arrived(_), Slot::Arrived(newer)) => {
                let decoded = newer.decode(replica.facts.heights, self.voxels.registry())?;
                replica.blocks.follow(column, decoded.cells(column), &mut self.voxels);
            }
            _ => {}
        }
        replica.block_entities.keep_only(column, block_entities)
    }

    fn settle(&mut self, server: &mut RemoteServer, verdict: Result<(), Refusal>) -> Outcome {
        let unasked = || ProtocolError::malformed("a verdict answers no request");
        let request = server.outbox.close_oldest().ok_or_else(unasked)?;
        let Some(replica) = server.replicas.get_mut(&request.world) else { return Ok(()) };
        for &column in &request.columns {
            replica.blocks.settle(column, request.number, &mut self.voxels);
        }
        let Err(refusal) = verdict else { return Ok(()) };
        request.columns.iter().for_each(|&column| replica.block_entities.apply_again(column));
        let refusal = if let Refusal::Game(reason) = &refusal { Refusal::Game(tidied(reason)) } else { refusal };
        self.refusals.write(EditRefused { world: replica.entity, area: request.area, refusal });
        Ok(())
    }

    /// A new source makes the world start over, in this frame.
    fn begin_world(&mut self, server: &mut RemoteServer, facts: WorldFacts) -> Outcome {
        let heights = facts.heights;
        let narrowest = VoxelSettings::default().with_chunk_size(16, heights.count).with_min_y(heights.floor);
        narrowest.layout().map_err(ProtocolError::malformed)?;
        if server.replicas.contains_key(&facts.id) {
            return Err(ProtocolError::malformed("two worlds have one id"));
        }
        let default_world = self.default_world.single().ok().filter(|_| facts.is_default);
        let earlier = server.replicas.values().find(|replica| replica.facts.key == facts.key).map(|it| it.entity);
        let existing = default_world.or(earlier);
        server.replicas.retain(|_, replica| Some(replica.entity) != existing);
        ProtocolError::check_limit(server.replicas.len() + 1, limits::WORLDS, "worlds")?;

        let entity = existing.unwrap_or_else(|| {
            let parts = (VoxelWorld::new(VoxelSettings::clone(&self.settings)), Name::new(tidied(&facts.name)));
            self.commands.spawn(parts).id()
        });
        let cursor = self.voxels.in_world(entity).journal().map_or_else(JournalCursor::default, Journal::end);
        let replica = Replica::new(entity, facts, cursor);
        let source = WorldSource::new(replica.source.clone());
        // The server's ticks arrive as edits. The client's own would go to it as requests.
        self.commands.entity(entity).try_insert((ReplicaWorld, source)).try_remove::<Simulation>();
        server.replicas.insert(replica.facts.id, replica);
        Ok(())
    }
}

impl Replica {
    fn has(&self, column: ColumnPos) -> bool {
        matches!(self.source.mailbox().columns.get(&column), Some(Slot::Arrived(_)))
    }
}
