//! Keeps what the server has said of each block entity, and makes the world's entities match.
//!
//! It must be kept, because a column cannot have entities until it is ready, and a refused edit may have broken one.

use super::{blocks::FROM_SERVER, peer::RemoteServer, replica::Replica};
use crate::{
    access::{EditVoxels, ReadVoxels, VoxelsMut},
    coords::{BlockPos, ColumnPos},
    replication::{components::ComponentKinds, error::ProtocolError, limits, protocol::Components},
    schedule::{BudgetStage, FrameClock, Step},
    store::ComponentText,
    unique_queue::UniqueQueue,
};
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

const APPLYING: BudgetStage = BudgetStage::new("apply_block_entities");
/// What a block entity, or one of its components, takes besides its text.
const OVERHEAD_BYTES: usize = 64;

#[derive(Default)]
pub struct BlockEntities {
    /// One without components is to be despawned.
    columns: HashMap<ColumnPos, HashMap<BlockPos, Components>>,
    to_apply: UniqueQueue<BlockPos>,
    bytes: usize,
}

fn bytes_of(components: &Components) -> usize {
    OVERHEAD_BYTES + components.iter().map(|(path, text)| OVERHEAD_BYTES + path.len() + text.len()).sum::<usize>()
}

impl BlockEntities {
    pub fn set(&mut self, pos: BlockPos, components: Components) -> Result<(), ProtocolError> {
        self.bytes += bytes_of(&components);
        let old = self.columns.entry(pos.column()).or_default().insert(pos, components);
        self.bytes -= old.as_ref().map_or(0, bytes_of);
        self.to_apply.push(pos);
        ProtocolError::check_limit(self.bytes, limits::HELD_BLOCK_ENTITY_BYTES, "bytes of block entities")
    }

    /// Removes those of a column that are not among `present`.
    pub fn keep_only(&mut self, column: ColumnPos, present: &[BlockPos]) -> Result<(), ProtocolError> {
        let Some(known) = self.columns.get(&column) else { return Ok(()) };
        let present: HashSet<BlockPos> = present.iter().copied().collect();
        let gone: Vec<_> = known.keys().copied().filter(|pos| !present.contains(pos)).collect();
        gone.into_iter().try_for_each(|pos| self.set(pos, Vec::new()))
    }

    pub fn apply_again(&mut self, column: ColumnPos) {
        self.to_apply.push_all(self.columns.get(&column).into_iter().flat_map(|known| known.keys().copied()));
    }

    /// Has a block's entity match the server's again, once the client's own game has given or taken one.
    pub fn correct(&mut self, pos: BlockPos) {
        self.to_apply.push(pos);
    }

    pub fn forget(&mut self, column: ColumnPos) {
        self.bytes -= self.columns.remove(&column).map_or(0, |known| known.values().map(bytes_of).sum::<usize>());
    }

    pub fn are_applied(&self) -> bool {
        self.to_apply.is_empty()
    }

    fn get(&self, pos: BlockPos) -> Option<&Components> {
        self.columns.get(&pos.column())?.get(&pos)
    }

    fn remove(&mut self, pos: BlockPos) {
        let removed = self.columns.get_mut(&pos.column()).and_then(|known| known.remove(&pos));
        self.bytes -= removed.as_ref().map_or(0, bytes_of);
    }
}

/// `voxels` comes before `commands`, so that an entity is spawned before it gets its components.
pub fn apply(
    server: ResMut<RemoteServer>,
    mut voxels: VoxelsMut,
    mut commands: Commands,
    kinds: Res<ComponentKinds>,
    texts: Local<ComponentText>,
    clock: Res<FrameClock>,
) {
    for replica in server.into_inner().replicas.values_mut().filter(|replica| !replica.block_entities.are_applied()) {
        let mut unseen = replica.block_entities.to_apply.len();
        clock.run(APPLYING, || {
            if unseen == 0 {
                return Step::Idle;
            }
            unseen -= 1;
            let pos = replica.block_entities.to_apply.pop().expect("they were counted");
            if replica.blocks.is_predicted(pos) {
                replica.block_entities.to_apply.push(pos);
            } else {
                apply_one(replica, pos, &mut voxels, &mut commands, &kinds, &texts);
            }
            Step::Worked
        });
    }
}

/// One whose column is not ready is applied again when it is.
fn apply_one(
    replica: &mut Replica,
    pos: BlockPos,
    voxels: &mut VoxelsMut,
    commands: &mut Commands,
    kinds: &ComponentKinds,
    texts: &ComponentText,
) {
    let mut world = voxels.in_world_mut(replica.entity);
    let Ok(existing) = world.block_entity(pos) else { return };
    let known = replica.block_entities.get(pos);
    if known.is_some_and(Vec::is_empty) {
        existing.into_iter().for_each(|entity| commands.entity(entity).try_despawn());
        replica.block_entities.remove(pos);
        return;
    }
    let entity = match (existing, known) {
        (Some(entity), _) => entity,
        (None, Some(_)) => world.with_cause(FROM_SERVER).attach(pos, ()).expect("it was just read"),
        (None, None) => return,
    };
    // An entity that the server does not have keeps only the client's own components.
    let components = known.map(Vec::as_slice).unwrap_or_default();
    let mut applied = 0;
    for kind in &kinds.0 {
        let text = components.iter().find(|(path, _)| path == kind.path).map(|(_, text)| text.as_str());
        applied += usize::from(text.is_some());
        if let Err(error) = (kind.set)(&mut commands.entity(entity), text, texts) {
            warn_once!("the server's {} at {pos} cannot be read: {error}", kind.path);
        }
    }
    if applied < components.len() {
        warn_once!(
            "the server sends block components that this app lacks; call replicate_block_component on both sides"
        );
    }
}
