//! Schedules relighting: small edits at once, and everything else in a sweep.

use super::{
    background::{Backlog, Sweep},
    redefinition::Redefinitions,
    sweep::tile_offsets,
    update::{ChangedCells, relight},
};
use crate::{
    block::{BlockRegistry, Tables},
    coords::{ColumnPos, TilePos},
    journal::{Cause, Change, Journal, JournalCursor},
    schedule::{BudgetStage, CorePlugin, FrameClock, Step, VoxelSystems, VoxelUpdate},
    storage::{BlockTile, CellMask},
    world::{RequireLate, TerrainMut, VoxelWorld, WorldView},
};
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

/// A frame's edits are relit on the main thread while they stay within both of these.
const SMALL_EDIT_TILES: usize = 48;
const SMALL_EDIT_CELLS: usize = 4096;
/// Ticks edit in every frame and nobody waits for them, so they get less of that unbudgeted time.
const SMALL_TICK_TILES: usize = 4;
/// The snapshot of a group is one step, so smaller groups keep closer to the budget.
const GROUPS_PER_WORKER_AFTER_TICKS: usize = 10;

const SMALL_EDITS: BudgetStage = BudgetStage::new("light_small_edits");
const SWEEPING: BudgetStage = BudgetStage::new("light_large_edits").with_weight(2.0).at_most(0.6);
/// It shares its frames with the ticks and their meshing, for as long as they go on.
const SWEEPING_AFTER_TICKS: BudgetStage = SWEEPING.at_most(0.25);

/// Keeps light equal to a full relight as blocks change.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelLightPlugin;

impl Plugin for VoxelLightPlugin {
    fn build(&self, app: &mut App) {
        CorePlugin::Light.announce(app);
        app.init_resource::<BlockRegistry>()
            .require_late::<VoxelWorld, Relighting>()
            .add_systems(VoxelUpdate, relight_edits.in_set(RelightEdits).in_set(VoxelSystems::Light));
    }
}

/// The first part of [`VoxelSystems::Light`].
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RelightEdits;

#[derive(Component, Default)]
pub(crate) struct Relighting {
    restarts: u32,
    cursor: JournalCursor,
    redefinitions: Redefinitions,
    backlog: Backlog,
    sweep: Option<Sweep>,
    /// Tiles that joins have brightened ahead of their sweep, perhaps by its edits. It would find nothing new there.
    joined_early: HashSet<TilePos>,
    /// What small edits have changed in this frame, with its light. An edit is meshed only once it is here.
    pub changes: Vec<ChangedCells>,
    /// The tiles that a sweep has changed or touched, in the frame in which it ends.
    pub swept: Vec<TilePos>,
    pub ticked: Ticked,
}

/// Which work comes from ticks. Nobody waits for it, so it gets less of the frame.
#[derive(Default)]
pub(crate) struct Ticked {
    /// All of [`Relighting::changes`].
    pub changes: bool,
    /// Some of [`Relighting::swept`].
    pub swept: bool,
    /// Some of the sweep that is under way.
    sweep: bool,
    /// Some of the backlog.
    backlog: bool,
}

/// The columns whose light does not show every edit yet.
pub(crate) struct Unsettled<'a> {
    light: &'a Relighting,
    /// Reached by edits that light has not seen.
    fresh: HashSet<ColumnPos>,
    is_everywhere: bool,
}

impl Unsettled<'_> {
    pub fn contains(&self, pos: ColumnPos) -> bool {
        self.is_everywhere || self.fresh.contains(&pos) || self.light.is_left_to_a_sweep(pos)
    }

    pub fn is_empty(&self) -> bool {
        !self.is_everywhere && self.fresh.is_empty() && self.light.backlog() == 0
    }
}

impl Relighting {
    pub fn unsettled(&self, journal: &Journal) -> Unsettled<'_> {
        let mut edited = HashSet::new();
        let mut cursor = self.cursor;
        let read = journal.visit(&mut cursor, |entry| edited.extend(entry.change.edited_tile().map(TilePos::column)));
        let fresh = edited.into_iter().flat_map(ColumnPos::around).collect();
        Unsettled { light: self, fresh, is_everywhere: read.is_err() || self.redefinitions.is_searching() }
    }

    /// How many columns wait for a sweep.
    pub fn backlog(&self) -> usize {
        self.backlog.reach.len() + self.sweep.as_ref().map_or(0, |sweep| sweep.reach.len())
    }

    /// Whether old and new light lie side by side in any of `columns`. A join would carry the old into the new.
    pub fn is_rewriting(&self, mut columns: impl Iterator<Item = ColumnPos>) -> bool {
        self.sweep.as_ref().is_some_and(|sweep| sweep.is_computed() && columns.any(|pos| sweep.reach.contains(&pos)))
    }

    /// Notes that a join has brightened `tile`.
    pub fn note_joined(&mut self, tile: TilePos) {
        if self.is_left_to_a_sweep(tile.column()) {
            self.joined_early.insert(tile);
        }
    }

    /// Adds those of `joined_early` whose sweep is over to `swept`, with their neighbours.
    fn report_early_joins(&mut self) {
        for tile in core::mem::take(&mut self.joined_early) {
            if self.is_left_to_a_sweep(tile.column()) {
                self.joined_early.insert(tile);
            } else {
                self.swept.extend(tile_offsets().map(|offset| tile.offset(offset)));
            }
        }
    }

    /// Whether every column that holds a redefined block has been found.
    pub fn has_followed(&self, tables: &Tables) -> bool {
        self.redefinitions.has_followed(tables)
    }

    /// The tiles of [`Self::changes`] and [`Self::swept`].
    pub fn changed_tiles(&self) -> impl Iterator<Item = TilePos> {
        self.changes.iter().map(|change| change.tile).chain(self.swept.iter().copied())
    }

    fn is_left_to_a_sweep(&self, pos: ColumnPos) -> bool {
        self.backlog.reach.contains(&pos) || self.sweep.as_ref().is_some_and(|sweep| sweep.reach.contains(&pos))
    }

    /// The edits since the last call. Those of ticks go to the backlog instead, unless they are very few.
    fn take_edits(&mut self, journal: &Journal) -> Vec<Change> {
        let mut entries = Vec::new();
        let mut ticked_tiles = HashSet::new();
        let read = journal.visit(&mut self.cursor, |entry| {
            let Some(tile) = entry.change.edited_tile() else { return };
            if entry.cause == Cause::Tick && ticked_tiles.len() <= SMALL_TICK_TILES {
                ticked_tiles.insert(tile);
            }
            entries.push((entry.cause, entry.change.clone()));
        });
        read.expect("the journal is trimmed only in frames in which light has read it");
        if ticked_tiles.len() > SMALL_TICK_TILES {
            entries.extract_if(.., |(cause, _)| *cause == Cause::Tick).for_each(|(_, edit)| self.postpone(edit));
            self.ticked.backlog = true;
        }
        self.ticked.changes = !entries.is_empty() && entries.iter().all(|(cause, _)| *cause == Cause::Tick);
        entries.into_iter().map(|(_, edit)| edit).collect()
    }

    fn postpone(&mut self, edit: Change) {
        self.backlog.add(edit.edited_tile().expect("it is an edit").column(), Some(edit));
    }

    /// Whether `edits` are few, and the light around them is sound enough to be updated cell by cell.
    fn can_update_at_once(&self, edits: &[Change], view: WorldView) -> bool {
        let mut tiles = HashSet::new();
        let mut cells = 0;
        for edit in edits {
            tiles.extend(edit.edited_tile());
            cells += edit.cell_count();
            if tiles.len() > SMALL_EDIT_TILES || cells > SMALL_EDIT_CELLS {
                return false;
            }
        }
        tiles.into_iter().map(TilePos::column).all(|column| {
            view.column_state(column).is_some() && !column.around().any(|near| self.is_left_to_a_sweep(near))
        })
    }

    fn update_at_once(&mut self, edits: &[Change], terrain: &mut TerrainMut, world: Entity, tables: &Tables) {
        let view = terrain.running(world);
        let layout = view.layout;
        let before = blocks_before(edits, view);
        let reach: HashSet<_> = before.keys().flat_map(|tile| tile.column().around()).collect();
        let columns: Vec<_> = reach.into_iter().filter_map(|pos| Some((pos, view.column(pos)?))).collect();
        let update = relight(&columns, &before, tables, layout, view.active.settings.has_sky);
        trace!("relighting wrote {} cells", update.writes);
        for &(pos, _) in &columns {
            terrain.chunk_mut(world, layout.chunk_of(pos)).expect("it was just read").note_relit();
        }
        for relit in update.relit {
            let tile = columns[relit.column].0.tile(layout.tile_range().start + relit.tile_index as i32);
            terrain.light_mut(world, tile).expect("it was just read").set(relit.channel, relit.light);
        }
        // A mesh may have caught a cell that has changed back since.
        let mut changed: HashMap<_, _> = update.changes.into_iter().map(|change| (change.tile, change.cells)).collect();
        edits.iter().for_each(|edit| edit.add_cells_to(&mut changed));
        self.changes = changed.into_iter().map(|(tile, cells): (_, CellMask)| ChangedCells { tile, cells }).collect();
    }

    fn step(&mut self, terrain: &mut TerrainMut, world: Entity, registry: &BlockRegistry, max_tasks: usize) -> Step {
        if self.redefinitions.search(terrain, world, &mut self.backlog) == Step::Worked {
            return Step::Worked;
        }
        if self.sweep.is_none() && !self.backlog.is_empty() {
            self.ticked.sweep = core::mem::take(&mut self.ticked.backlog);
            let groups_per_worker = if self.ticked.sweep { GROUPS_PER_WORKER_AFTER_TICKS } else { 1 };
            self.sweep = Some(Sweep::new(core::mem::take(&mut self.backlog), groups_per_worker));
        }
        let Some(sweep) = &mut self.sweep else { return Step::Idle };
        let step = sweep.step(terrain, world, registry, max_tasks, &mut self.backlog);
        if let Some(sweep) = self.sweep.take_if(|sweep| sweep.is_over()) {
            self.swept.extend(sweep.affected);
            self.report_early_joins();
            self.ticked.swept |= core::mem::take(&mut self.ticked.sweep);
        }
        step
    }
}

/// Each edited tile as it was before `edits`.
fn blocks_before(edits: &[Change], view: WorldView) -> HashMap<TilePos, BlockTile> {
    let mut tiles = HashMap::new();
    for edit in edits.iter().rev() {
        match edit {
            Change::Cell(cell) => {
                let live = || view.blocks(cell.pos.tile()).expect("the edited columns are in memory").clone();
                tiles.entry(cell.pos.tile()).or_insert_with(live).set(cell.pos.cell(), cell.old);
            }
            Change::Tile(tile) => _ = tiles.insert(tile.0.pos, tile.0.before.clone()),
            _ => {}
        }
    }
    tiles
}

fn relight_edits(
    mut worlds: Query<(Entity, &mut Relighting, &Journal)>,
    mut terrain: TerrainMut,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
) {
    for (world, light, journal) in clock.in_turn(&mut worlds) {
        let light = light.into_inner();
        let Some(view) = terrain.read().view(world) else { continue };
        if light.restarts != view.active.restarts {
            *light = Relighting { restarts: view.active.restarts, cursor: view.active.restarted_at, ..default() };
        }
        light.changes = Vec::new();
        light.swept = Vec::new();
        light.ticked.swept = false;
        let tables = registry.tables();
        light.redefinitions.look_at(tables.clone(), view);

        let edits = light.take_edits(journal);
        if !light.can_update_at_once(&edits, view) {
            light.ticked.backlog |= light.ticked.changes;
            edits.into_iter().for_each(|edit| light.postpone(edit));
        } else if !edits.is_empty() {
            clock.charge(SMALL_EDITS, || light.update_at_once(&edits, &mut terrain, world, &tables));
        }
        let follows_ticks = if light.sweep.is_some() { light.ticked.sweep } else { light.ticked.backlog };
        let stage = if follows_ticks { SWEEPING_AFTER_TICKS } else { SWEEPING };
        clock.run(stage, || light.step(&mut terrain, world, &registry, clock.max_tasks));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_join_brightens_ahead_of_a_sweep_is_reported_when_that_is_over() {
        let mut light = Relighting::default();
        light.backlog.add(ColumnPos::new(0, 0), None);
        let [within_reach, beyond] = [1, 2].map(|x| ColumnPos::new(x, 0).tile(3));
        light.note_joined(within_reach);
        light.note_joined(beyond);
        light.report_early_joins();
        assert_eq!(light.swept, []);
        light.backlog = Backlog::default();
        light.report_early_joins();
        assert!(light.swept.iter().copied().eq(tile_offsets().map(|offset| within_reach.offset(offset))));
    }
}
