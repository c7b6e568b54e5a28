//! Checks that a world's indices and caches agree with its chunks.

use super::census::Census;
use crate::{
    block::{BlockRegistry, Tables},
    coords::ChunkPos,
    journal::Journal,
    light::Relighting,
    storage::Tile,
    world::{BlockEntity, Terrain, WorldView},
};
use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled, system::RunSystemOnce},
    prelude::*,
};

/// An invariant that does not hold. It is a bug in this crate, unless the game has written to a subchunk's storage.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("voxel world {world} is inconsistent: {what}")]
#[non_exhaustive]
pub struct Inconsistency {
    /// The world.
    pub world: Entity,
    /// What is wrong.
    pub what: String,
}

/// Checks every world's chunk map, neighbour caches, heights, block entities and journal. It is for tests, and visits
/// every block of every chunk. Debug builds check one chunk in each frame by themselves, and log what they find.
pub fn check_consistency(ecs: &mut World) -> Result<(), Inconsistency> {
    ecs.run_system_once(check_all).expect("VoxelPlugins is added")
}

fn check_all(
    worlds: Query<(Entity, &Census, &Journal)>,
    owners: Query<&BlockEntity, Allow<Disabled>>,
    terrain: Terrain,
    registry: Res<BlockRegistry>,
) -> Result<(), Inconsistency> {
    let tables = registry.tables();
    for (world, census, journal) in &worlds {
        let Some(view) = terrain.view(world) else { continue };
        let check = || {
            journal.check()?;
            ensure(census.len() == view.map.chunks.len(), || "its census counts other chunks than its map".to_owned())?;
            for (pos, entity) in view.map.block_entities.all() {
                let is_there = owners.get(entity).is_ok_and(|owner| (owner.world(), owner.pos()) == (world, pos));
                ensure(is_there && view.column_state(pos.column()).is_some(), || {
                    format!("the entity of {pos} is stray")
                })?;
            }
            view.map.chunks.keys().try_for_each(|&pos| check_chunk(view, pos, census, &tables))
        };
        check().map_err(|what| Inconsistency { world, what })?;
    }
    Ok(())
}

/// Goes round the chunks of each world, one in each frame.
pub(super) fn check_one_chunk(
    worlds: Query<(Entity, &Census, &Journal, &Relighting)>,
    terrain: Terrain,
    registry: Res<BlockRegistry>,
    mut rounds: Local<EntityHashMap<Vec<ChunkPos>>>,
) {
    rounds.retain(|&world, _| worlds.contains(world));
    let tables = registry.tables();
    for (world, census, journal, light) in &worlds {
        let Some(view) = terrain.view(world) else { continue };
        // Heights follow a new definition of air along with light.
        if !light.has_followed(&tables) {
            continue;
        }
        let round = rounds.entry(world).or_default();
        let result = match round.pop() {
            Some(pos) if view.map.chunks.contains_key(&pos) => check_chunk(view, pos, census, &tables),
            Some(_) => Ok(()),
            None => {
                round.extend(view.map.chunks.keys());
                journal.check()
            }
        };
        if let Err(what) = result {
            error_once!("{}", Inconsistency { world, what });
        }
    }
}

fn check_chunk(view: WorldView, pos: ChunkPos, census: &Census, tables: &Tables) -> Result<(), String> {
    let wrong = |what: &'static str| move || format!("{pos:?} {what}");
    let chunk = view.chunk(pos).ok_or_else(wrong("is in the map, but has no entity"))?;
    ensure(chunk.pos == pos, wrong("is in the map under another position"))?;
    let neighbors = pos.around().map(|near| view.map.chunks.get(&near).copied());
    ensure(neighbors.eq(chunk.around), wrong("has stale neighbours"))?;
    ensure(!chunk.ready || chunk.around.iter().all(Option::is_some), wrong("is ready without a neighbour"))?;
    ensure(chunk.ready == census.is_ready(pos), wrong("differs from the census in readiness"))?;
    for (column, state) in view.layout.columns(pos).zip(&chunk.columns) {
        let heights = view.measure_heights(column, tables).ok_or_else(wrong("lacks a subchunk"))?;
        ensure(heights.0 == state.heights.0, wrong("has stale heights"))?;
        if let Some((snapshot, live)) = state.snapshot.get().zip(view.column(column)) {
            let is_same = |(a, b): (&Tile, &Tile)| a.light == b.light && a.blocks.to_dense() == b.blocks.to_dense();
            let is_current =
                snapshot.keeps_light == live.keeps_light && snapshot.tiles.iter().zip(&live.tiles).all(is_same);
            ensure(is_current, wrong("has a stale snapshot"))?;
        }
    }
    Ok(())
}

fn ensure(holds: bool, what: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(what()) }
}
