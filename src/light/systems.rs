//! Schedules relighting: small edits at once, huge ones in the background.

use super::{TileChange, relight, update::Update};
use crate::{
    block::BlockRegistry,
    coords::{ChunkLayout, ChunkPos, ColumnPos, TilePos},
    schedule::{Jobs, VoxelSystems, VoxelUpdate},
    storage::BlockTile,
    world::{TerrainMut, VoxelWorld, WorldView},
};
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

/// A frame's edits are relit on the main thread while they stay within both of these.
const SMALL_EDIT_TILES: usize = 48;
const SMALL_EDIT_CELLS: usize = 4096;

type Edits = HashMap<TilePos, BlockTile>;

/// Keeps light equal to a full relight as blocks change.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelLightPlugin;

impl Plugin for VoxelLightPlugin {
    fn build(&self, app: &mut App) {
        app.register_required_components::<VoxelWorld, Relighting>()
            .add_systems(VoxelUpdate, relight_edits.in_set(VoxelSystems::Light));
    }
}

#[derive(Component, Default)]
pub(crate) struct Relighting {
    /// At most one, keyed by the columns it was given.
    job: Jobs<Vec<ColumnPos>, Update>,
    /// Edits that wait for the job.
    backlog: Edits,
    /// Cells that changed while in the backlog. A mesh may have caught them, even if they change back.
    overwritten: Vec<TileChange>,
    /// The chunks whose light the job or the backlog may change. Nothing else may write it.
    pub unsettled: HashSet<ChunkPos>,
    /// Set by streaming when it has had to wait for `unsettled`.
    pub is_awaited: bool,
    /// What has changed since meshing last looked.
    pub changes: Vec<TileChange>,
}

impl Relighting {
    /// The backlog's tiles are the older ones, so they win.
    fn merge_backlog(&mut self, edits: &mut Edits) {
        for (tile, older) in self.backlog.drain() {
            self.overwritten.extend(edits.get(&tile).map(|newer| TileChange { tile, cells: older.difference(newer) }));
            edits.insert(tile, older);
        }
    }
}

fn relight_edits(mut worlds: Query<(Entity, &mut Relighting)>, mut terrain: TerrainMut, registry: Res<BlockRegistry>) {
    for (world, state) in &mut worlds {
        let state = state.into_inner();
        state.changes.clear();
        let Ok(mut map) = terrain.maps.get_mut(world) else { continue };
        let Some(layout) = map.setup.as_ref().map(|setup| setup.layout) else { continue };
        if map.edited.is_empty() && state.unsettled.is_empty() {
            continue;
        }
        let mut edits = core::mem::take(&mut map.edited);
        let reached = chunks_of(&reach(&edits), layout);
        for &pos in &reached {
            if let Some(chunk) = terrain.chunk_mut(world, pos) {
                chunk.light_version = chunk.light_version.wrapping_add(1);
            }
        }
        if let Some((columns, update)) = state.job.take_finished() {
            apply(&mut terrain, world, &columns, update, layout, state);
        }
        let Some(view) = terrain.read().view(world) else { continue };
        // Under steady scattered edits one job would follow another, and streaming would wait for good.
        let is_overdue = state.job.is_empty() && core::mem::take(&mut state.is_awaited);
        if state.job.is_empty() {
            state.merge_backlog(&mut edits);
            state.unsettled.clear();
        }
        if edits.is_empty() {
            continue;
        }
        let is_small = (is_overdue || edits.len() <= SMALL_EDIT_TILES) && has_few_cells(&edits, view);
        let can_overtake = is_small && reached.is_disjoint(&state.unsettled);
        if !state.job.is_empty() && !can_overtake {
            state.merge_backlog(&mut edits);
            state.backlog = edits;
            state.unsettled.extend(reached);
            continue;
        }
        let columns: Vec<_> = reach(&edits).into_iter().filter_map(|pos| Some((pos, view.column(pos)?))).collect();
        let positions: Vec<_> = columns.iter().map(|(pos, _)| *pos).collect();
        let (tables, has_sky) = (registry.tables(), view.setup.settings.has_sky);
        let work = move || relight(&columns, &edits, &tables, layout, has_sky);
        if is_small {
            apply(&mut terrain, world, &positions, work(), layout, state);
        } else {
            state.unsettled = chunks_of(&positions, layout);
            state.job.start(positions, work);
        }
    }
}

/// The columns whose light `edits` can change.
fn reach(edits: &Edits) -> Vec<ColumnPos> {
    let edited: HashSet<ColumnPos> = edits.keys().map(|tile| tile.column()).collect();
    edited.into_iter().flat_map(ColumnPos::around).collect::<HashSet<_>>().into_iter().collect()
}

fn chunks_of(columns: &[ColumnPos], layout: ChunkLayout) -> HashSet<ChunkPos> {
    columns.iter().map(|&column| layout.chunk_of(column)).collect()
}

fn has_few_cells(edits: &Edits, view: WorldView) -> bool {
    let cells =
        |(&pos, before): (&TilePos, &BlockTile)| view.blocks(pos).map_or(0, |after| after.difference(before).count());
    edits.iter().map(cells).sum::<usize>() <= SMALL_EDIT_CELLS
}

fn apply(
    terrain: &mut TerrainMut,
    world: Entity,
    columns: &[ColumnPos],
    update: Update,
    layout: ChunkLayout,
    state: &mut Relighting,
) {
    trace!("relighting wrote {} cells", update.writes);
    for relit in update.relit {
        let tile = columns[relit.column].tile(layout.tile_range().start + relit.tile_index as i32);
        if let Some(light) = terrain.light_mut(world, tile) {
            light[relit.channel] = relit.light;
        }
    }
    state.changes.extend(update.changes.into_iter().chain(state.overwritten.drain(..)));
}
