//! Judges a client's edits, and makes those that pass.

use super::{
    access::ClientAccess,
    peer::{PendingVerdict, RemoteClient},
};
use crate::{
    access::{AccessError, EditBatch, EditVoxels, VoxelsMut},
    block::{Block, BlockRegistry},
    coords::{BlockPos, ColumnPos},
    journal::Cause,
    replication::{
        error::{ProtocolError, Refusal, tidied},
        limits,
        protocol::{Request, Runs},
    },
};
use bevy::{ecs::system::SystemState, prelude::*};

/// A client asks for an edit. Observe it to judge it; the server then makes all of it, or none.
///
/// It starts out accepted if all of it is within the client's [`reach`](ClientAccess::reach). One with a block that
/// the server does not know, or in a column that the client does not hold, is refused without asking.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::{prelude::*, replication::EditRequest}};
/// fn protect_spawn(mut request: On<EditRequest>) {
///     let spawn = BlockBox::around((0, 64, 0), 32);
///     if request.edits().iter().any(|&(pos, _)| spawn.contains(pos)) {
///         request.refuse("the spawn is protected");
///     }
/// }
/// # App::new().add_observer(protect_spawn);
/// ```
#[derive(Event, Debug)]
pub struct EditRequest {
    client: Entity,
    world: Entity,
    edits: Vec<(BlockPos, Block)>,
    refusal: Option<Refusal>,
}

impl EditRequest {
    /// The entity of the [`RemoteClient`] that asks.
    pub fn client(&self) -> Entity {
        self.client
    }

    /// The world to edit.
    pub fn world(&self) -> Entity {
        self.world
    }

    /// Each position, with the block that is to go there. The world still has the old ones.
    pub fn edits(&self) -> &[(BlockPos, Block)] {
        &self.edits
    }

    /// Why it will be refused, as things stand.
    pub fn refusal(&self) -> Option<&Refusal> {
        self.refusal.as_ref()
    }

    /// Refuses it. The client gets the reason in an [`EditRefused`](crate::replication::EditRefused).
    pub fn refuse(&mut self, reason: impl AsRef<str>) {
        self.refusal = Some(Refusal::Game(tidied(reason.as_ref())));
    }

    /// Lifts the limit of reach for this request. An observer's refusal stands, whichever runs first.
    pub fn allow_out_of_reach(&mut self) {
        self.refusal.take_if(|refusal| *refusal == Refusal::OutOfReach);
    }
}

pub fn judge(
    ecs: &mut World,
    voxels: &mut SystemState<VoxelsMut<'static, 'static>>,
    entity: Entity,
    access: &ClientAccess,
    request: &Request,
) {
    let registry = ecs.resource::<BlockRegistry>().clone();
    let client = ecs.get_mut::<RemoteClient>(entity).expect("it has just asked").into_inner();
    if let Err(error) = client.check(request) {
        client.link.wire.fail(error);
        return;
    }
    let cause = Cause::Peer { peer: entity.to_bits(), request: client.requests_judged };
    client.requests_judged += 1;
    let verdict = client.interpret(request, entity, access, &registry).and_then(|mut asked| {
        ecs.trigger_ref(&mut asked);
        ecs.flush();
        if let Some(refusal) = asked.refusal {
            return Err(refusal);
        }
        let made = make(&asked, cause, voxels.get_mut(ecs).expect("VoxelPlugins is added"));
        voxels.apply(ecs);
        made.or(Err(Refusal::NotLoaded))
    });
    if let Some(mut client) = ecs.get_mut::<RemoteClient>(entity) {
        let edited = request.columns.iter().filter(|_| verdict.is_ok());
        let awaited = edited.map(|&(column, _)| (request.world, column)).collect();
        client.verdicts.push_back(PendingVerdict { verdict, awaited });
    }
}

/// A single block goes through `set`, so that the server's game hears of it as the client's did.
fn make(request: &EditRequest, cause: Cause, mut voxels: VoxelsMut) -> Result<(), AccessError> {
    let mut world = voxels.in_world_mut(request.world);
    let mut world = world.with_cause(cause);
    if let [(pos, block)] = request.edits[..] {
        return world.set(pos, block).map(drop);
    }
    let mut batch = EditBatch::default();
    batch.extend(request.edits.iter().copied());
    world.apply(&batch).map(drop)
}

impl RemoteClient {
    /// Fails for what no client should send, and charges the client for the rest.
    fn check(&mut self, request: &Request) -> Result<(), ProtocolError> {
        ProtocolError::check_limit(self.verdicts.len() + 1, limits::OPEN_REQUESTS, "open requests")?;
        let Some(view) = self.views.get(&request.world) else { return Ok(()) };
        if !request.columns.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(ProtocolError::malformed("a request's columns are out of order"));
        }
        let mut blocks = 0;
        for (_, runs) in &request.columns {
            blocks += runs.check(view.heights, request.names.len())?;
            ProtocolError::check_limit(blocks, limits::REQUEST_BLOCKS, "blocks in a request")?;
        }
        if blocks < request.columns.len().max(request.names.len()).max(1) {
            return Err(ProtocolError::malformed("a request has fewer blocks than columns or names"));
        }
        self.work.spend(blocks as f64);
        Ok(())
    }

    /// `request` has been checked.
    fn interpret(
        &self,
        request: &Request,
        client: Entity,
        access: &ClientAccess,
        registry: &BlockRegistry,
    ) -> Result<EditRequest, Refusal> {
        let view = self.views.get(&request.world).ok_or(Refusal::NotLoaded)?;
        let is_held = |(column, _): &(ColumnPos, Runs)| view.holds(*column) && view.scope.contains(*column);
        if !request.columns.iter().all(is_held) {
            return Err(Refusal::NotLoaded);
        }
        let blocks: Option<Vec<_>> = request.names.iter().map(|name| registry.get_registered(name)).collect();
        let blocks = blocks.ok_or(Refusal::UnknownBlock)?;
        let mut edits = Vec::new();
        for (column, runs) in &request.columns {
            edits.extend(runs.cells().map(|(cell, name)| (view.heights.pos_of(*column, cell), blocks[name])));
        }
        let distance_to =
            |pos: BlockPos| view.position.map_or(f64::INFINITY, |from| from.distance(pos.as_ivec3().as_dvec3() + 0.5));
        let is_in_reach = edits.iter().all(|&(pos, _)| distance_to(pos) <= f64::from(access.reach));
        Ok(EditRequest { client, world: view.world, edits, refusal: (!is_in_reach).then_some(Refusal::OutOfReach) })
    }
}
