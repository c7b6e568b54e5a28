//! A world that follows one of the server's.

use super::{
    block_entities::BlockEntities, blocks::Blocks, cache::CacheKey, peer::RemoteServer, source::ReplicaSource,
};
use crate::{
    coords::{BlockPos, ColumnPos},
    journal::JournalCursor,
    replication::{
        codec::content_hash,
        protocol::{ContentHash, WorldFacts},
    },
    settings::VoxelSettings,
    world::{DefaultWorld, VoxelWorld},
};
use bevy::prelude::*;

/// Marks a client's world that follows one of the server's.
///
/// The default world follows the server's default world. The server's [other worlds](crate::replication::SharedWorld)
/// are spawned with their names, and load around the loaders that the game gives them.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Debug)]
#[non_exhaustive]
pub struct ReplicaWorld;

pub(super) struct Replica {
    pub entity: Entity,
    pub facts: WorldFacts,
    name_hash: ContentHash,
    pub source: ReplicaSource,
    pub cursor: JournalCursor,
    /// Until the world has started with this source, its journal is about other land.
    pub has_started: bool,
    pub viewpoint: Option<BlockPos>,
    pub blocks: Blocks,
    pub block_entities: BlockEntities,
}

impl Replica {
    pub fn new(entity: Entity, facts: WorldFacts, cursor: JournalCursor) -> Self {
        Self {
            entity,
            name_hash: content_hash(facts.name.as_bytes()),
            source: ReplicaSource::new(facts.heights),
            blocks: Blocks::new(entity, facts.heights),
            facts,
            cursor,
            has_started: false,
            viewpoint: None,
            block_entities: default(),
        }
    }

    pub fn cache_key(&self, column: ColumnPos) -> CacheKey {
        (self.name_hash, column)
    }
}

/// Holds each replica's settings to what the server has decided, even if a settings file is reloaded.
pub(super) fn conform(
    server: Res<RemoteServer>,
    mut default_settings: ResMut<VoxelSettings>,
    mut worlds: Query<(&mut VoxelWorld, Has<DefaultWorld>)>,
) {
    for replica in server.replicas.values() {
        let Ok((world, is_default)) = worlds.get_mut(replica.entity) else { continue };
        let mut settings =
            if is_default { default_settings.reborrow() } else { world.map_unchanged(|world| &mut world.settings) };
        let fitting = fitted(&settings, &replica.facts);
        settings.set_if_neq(fitting);
    }
}

fn fitted(own: &VoxelSettings, facts: &WorldFacts) -> VoxelSettings {
    let height = facts.heights.count;
    let fits = |&width: &u32| width <= own.chunk_size.x && height.is_multiple_of(width);
    let width = [64, 32].into_iter().find(fits).unwrap_or(16);
    // Chunks are kept for 32 blocks more, need a ring of others that reaches far at its corners, and lag by a column.
    let rim = 32 + 3 * width + 16;
    own.clone()
        .with_chunk_size(width, height)
        .with_min_y(facts.heights.floor)
        .with_sky(facts.has_sky)
        .with_view_distance(own.view_distance.min(facts.view_distance.saturating_sub(rim).max(1)))
        .with_horizon_distance(own.horizon_distance.min(facts.horizon_distance))
}
