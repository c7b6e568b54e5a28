//! Fetches patches, and keeps their meshes fitted around the near terrain.

use super::{
    cache::HorizonCache,
    fitting::Fitting,
    outline::Outline,
    patch::Patch,
    sampling::{Sampled, Sampler},
    scene::Style,
    tree::{PatchPos, Plan},
};
use crate::{
    block::BlockRegistry,
    coords::ColumnPos,
    journal::{Journal, JournalCursor},
    meshing::MeshQueue,
    schedule::{BudgetStage, Demand, FrameClock, Jobs, Step},
    streaming::{HorizonBacklog, Stream},
    world::{Provenance, Terrain, WorldView, settle_in_hierarchy},
};
use bevy::{
    ecs::entity::Entities,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use core::ops::Range;

/// What must change in the same frame as the near terrain, or there would be a hole or a doubled surface.
const FITTING: BudgetStage = BudgetStage::new("fit_horizon");
/// The renderer's work on each patch comes after it.
const REFINING: BudgetStage = BudgetStage::new("refine_horizon").at_most(0.25);
/// Each step chooses anew which patches to show, which costs more than taking one in.
const PATCHES_PER_STEP: usize = 24;
/// The tasks that are started while chunks wait, until the workers prove to have time for more.
const TASKS_BEHIND_CHUNKS: usize = 4;
/// With no chunk to hold up, this many times the usual tasks keep the workers busy from one frame to the next.
const IDLE_TASK_FACTOR: usize = 4;
/// A source that must fetch its answers is told of this many patches ahead.
const PATCHES_POLLED: usize = 32;

#[derive(Component, Default)]
pub(super) struct Horizon {
    plan: Plan,
    wanted: HashSet<PatchPos>,
    /// Farthest first.
    to_sample: Vec<PatchPos>,
    jobs: Jobs<PatchPos, Sampled>,
    /// How many tasks the last frame started while chunks were waiting.
    batch_behind_chunks: usize,
    sampled: HashMap<PatchPos, Patch>,
    /// Patches that the source has changed since they were sampled.
    revised: HashSet<PatchPos>,
    shown: HashMap<PatchPos, Entity>,
    /// Shown patches whose meshes are out of date, in a way that can wait.
    outdated: HashSet<PatchPos>,
    /// What edited columns look like from far away.
    outlines: HashMap<ColumnPos, Outline>,
    /// Edited columns whose outline is out of date. It is taken again once they are no longer meshed.
    edited: HashSet<ColumnPos>,
    /// None until the horizon has begun to follow edits.
    cursor: Option<JournalCursor>,
    restarts: u32,
    look_revision: u64,
    style: Style,
}

pub(super) fn update(
    mut worlds: Query<(Entity, &mut Horizon, &mut HorizonBacklog, &Stream, &MeshQueue, &Demand, &Journal)>,
    caches: Query<&HorizonCache>,
    terrain: Terrain,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
    entities: &Entities,
    mut commands: Commands,
) {
    for (world, horizon, mut backlog, stream, meshes, demand, journal) in clock.in_turn(&mut worlds) {
        let (Some(view), Some(inputs)) = (terrain.view(world), stream.inputs()) else { continue };
        let horizon = horizon.into_inner();
        let settings = &view.active.settings;
        let is_on = settings.horizon_distance > settings.view_distance;
        if horizon.restarts != view.active.restarts || (!is_on && horizon.cursor.is_some()) {
            horizon.shown.values().for_each(|&entity| commands.entity(entity).try_despawn());
            *horizon = Horizon { restarts: view.active.restarts, ..default() };
            backlog.0 = 0;
        }
        if !is_on {
            continue;
        }

        let Range { start: floor, end: ceiling } = view.layout.y_range();
        let style =
            Style { floor, ceiling, has_sky: inputs.context.has_sky, has_occlusion: settings.ambient_occlusion };
        let fitting = Fitting { world, view, meshes, tables: registry.tables(), style };
        clock.charge(FITTING, || {
            let viewers = demand.areas().filter(|area| area.meshes).map(|area| area.min).collect();
            let has_new_plan = horizon.replan(Plan::new(viewers, settings.view_distance, settings.horizon_distance));
            let has_lost_patches = horizon.forget_despawned(entities);
            let mut urgent = horizon.follow_near_terrain(journal, &fitting);
            if has_new_plan || has_lost_patches {
                urgent.extend(horizon.reselect(world, &mut commands));
            }
            urgent.into_iter().for_each(|patch| horizon.remesh(patch, &fitting, &mut commands));
        });
        horizon.follow_source(inputs.source.0.take_revised_surveys());
        clock.run(REFINING, || horizon.refine(&fitting, &mut commands));
        // Chunks go first. Some always wait in fast flight, so the horizon gets a few tasks even then.
        let sampler = Sampler { inputs: inputs.clone(), cache: caches.get(world).ok().cloned() };
        let last_batch = core::mem::take(&mut horizon.batch_behind_chunks);
        if !stream.is_congested() && !meshes.is_congested() {
            let factor = if stream.is_idle() { IDLE_TASK_FACTOR } else { 1 };
            horizon.request(&sampler, clock.max_untimed_steps().saturating_mul(factor));
        } else if horizon.jobs.is_empty() {
            // These queue behind the chunks' tasks, so a batch that is done within a frame has found the workers idle.
            horizon.request(&sampler, clock.max_untimed_steps().min(TASKS_BEHIND_CHUNKS.max(2 * last_batch)));
            horizon.batch_behind_chunks = horizon.jobs.len();
        }
        backlog.0 = horizon.to_sample.len() + horizon.jobs.len() + horizon.outdated.len();
    }
}

impl Horizon {
    /// Returns whether the plan is a new one.
    fn replan(&mut self, mut plan: Plan) -> bool {
        // Patches from the plan of other settings stay until finer ones are ready.
        plan.root_level = plan.root_level.max(self.plan.root_level);
        if plan == self.plan {
            return false;
        }
        let wanted = plan.wanted();
        self.plan = plan;
        self.wanted = wanted.iter().copied().collect();
        self.jobs.cancel_unless(|patch| self.wanted.contains(patch));
        self.revised.retain(|patch| self.wanted.contains(patch) || self.sampled.contains_key(patch));
        let is_missing = |patch: &PatchPos| {
            self.revised.contains(patch) || (!self.sampled.contains_key(patch) && !self.jobs.contains(patch))
        };
        self.to_sample = wanted.into_iter().rev().filter(is_missing).collect();
        true
    }

    /// Returns whether the game has despawned any patch.
    fn forget_despawned(&mut self, entities: &Entities) -> bool {
        let count = self.shown.len();
        self.shown.retain(|_, &mut entity| entities.contains(entity));
        self.shown.len() < count
    }

    /// Follows edits, and the chunks that have gained or lost their meshes. Returns the patches that cannot wait.
    fn follow_near_terrain(&mut self, journal: &Journal, fitting: &Fitting) -> HashSet<PatchPos> {
        let Fitting { view, meshes, .. } = *fitting;
        let is_meshed = |column| meshes.is_shown(view.layout.chunk_of(column));
        for column in self.read_edits(journal, view) {
            self.edited.insert(column);
            // The wall around the near terrain is as high as its outermost blocks.
            if !column.around().all(is_meshed) {
                self.outdate(column);
            }
        }
        let uncovered: Vec<_> = self.edited.extract_if(|&column| !is_meshed(column)).collect();
        for pos in uncovered {
            let Some(column) = view.column(pos) else { continue };
            self.outlines.insert(pos, Outline::of(&column, fitting.style.floor, &fitting.tables));
            self.outdate(pos);
        }
        if (self.look_revision, self.style) != (fitting.tables.look_revision, fitting.style) {
            (self.look_revision, self.style) = (fitting.tables.look_revision, fitting.style);
            self.sampled.values_mut().for_each(|patch| patch.shape = None);
            self.outdated.extend(self.shown.keys().copied());
        }
        let columns = meshes.chunks.coverage_changes.iter().flat_map(|&chunk| view.layout.padded_columns(chunk));
        columns.flat_map(|column| self.patches_at(column)).collect()
    }

    /// The columns that were edited since the last frame. At first, those that were edited at all.
    fn read_edits(&mut self, journal: &Journal, view: WorldView) -> HashSet<ColumnPos> {
        let mut edited = HashSet::new();
        let is_read = self.cursor.as_mut().is_some_and(|cursor| {
            journal.visit(cursor, |entry| edited.extend(entry.change.edited_tile().map(|tile| tile.column()))).is_ok()
        });
        if !is_read {
            self.cursor = Some(journal.end());
            let is_modified =
                |&pos: &_| view.column_state(pos).is_some_and(|state| state.provenance == Provenance::Modified);
            edited.extend(view.map.chunks.keys().flat_map(|&chunk| view.layout.columns(chunk)).filter(is_modified));
        }
        edited
    }

    /// Samples the patches of these columns again. What the source then says is newer than any outline taken here.
    fn follow_source(&mut self, revised: Vec<ColumnPos>) {
        for column in revised {
            self.outlines.remove(&column);
            for patch in self.plan.patches_holding(column) {
                let is_known = self.sampled.contains_key(&patch) || self.jobs.contains(&patch);
                if is_known && self.revised.insert(patch) && self.wanted.contains(&patch) {
                    self.to_sample.push(patch);
                }
            }
        }
    }

    /// Meshes one patch that is out of date, or takes in those that have been sampled.
    fn refine(&mut self, fitting: &Fitting, commands: &mut Commands) -> Step {
        if let Some(patch) = self.outdated.iter().next().copied() {
            self.remesh(patch, fitting, commands);
            return Step::Worked;
        }
        let finished: Vec<_> = core::iter::from_fn(|| self.jobs.take_finished()).take(PATCHES_PER_STEP).collect();
        if finished.is_empty() {
            return Step::Idle;
        }
        for (patch, sampled) in finished {
            self.take_in(patch, sampled);
        }
        for patch in self.reselect(fitting.world, commands) {
            self.remesh(patch, fitting, commands);
        }
        Step::Worked
    }

    fn take_in(&mut self, patch: PatchPos, Sampled { shape, outlines }: Sampled) {
        for (column, outline) in outlines {
            // One taken from the live column in the meantime is newer.
            self.outlines.entry(column).or_insert(outline);
            self.outdate(column);
        }
        let has_edits = self.outlines.keys().any(|&column| patch.holds(column));
        let is_current = !has_edits && (shape.look_revision, shape.style) == (self.look_revision, self.style);
        self.sampled.insert(patch, Patch { cells: shape.cells.clone(), shape: is_current.then_some(shape) });
        if self.shown.contains_key(&patch) {
            self.outdated.insert(patch);
        }
    }

    /// The shown patches that hold a column.
    fn patches_at(&self, column: ColumnPos) -> impl Iterator<Item = PatchPos> {
        self.plan.patches_holding(column).filter(|patch| self.shown.contains_key(patch))
    }

    fn outdate(&mut self, column: ColumnPos) {
        for pos in self.plan.patches_holding(column) {
            if let Some(patch) = self.sampled.get_mut(&pos) {
                patch.shape = None;
            }
            if self.shown.contains_key(&pos) {
                self.outdated.insert(pos);
            }
        }
    }

    fn request(&mut self, sampler: &Sampler, max_tasks: usize) {
        let inputs = &sampler.inputs;
        let count = self.to_sample.len();
        for index in (count.saturating_sub(max_tasks.max(PATCHES_POLLED))..count).rev() {
            let patch = self.to_sample[index];
            if self.jobs.len() >= max_tasks {
                return;
            }
            if self.jobs.contains(&patch) || !inputs.source.0.poll_survey(patch.corner(), patch.cell_size() as u32) {
                continue;
            }
            self.to_sample.remove(index);
            self.revised.remove(&patch);
            let lacks_outline = |pos| patch.holds(pos) && !self.outlines.contains_key(&pos);
            let edited = if inputs.keeps_edits() { inputs.store.columns(lacks_outline) } else { Vec::new() };
            self.jobs.start_after_frame(patch, sampler.clone().sample(patch, edited, self.style));
        }
    }

    /// Shows the finest patches that leave no hole. Returns the new ones, which have no mesh yet.
    fn reselect(&mut self, world: Entity, commands: &mut Commands) -> Vec<PatchPos> {
        let selected = self.plan.select(self.shown.keys().copied(), &|patch| self.sampled.contains_key(&patch));
        let mut dropped = core::mem::take(&mut self.shown);
        let mut added = Vec::new();
        for patch in selected {
            let entity = dropped.remove(&patch).unwrap_or_else(|| {
                added.push(patch);
                if let Some(shape) = self.sampled.get_mut(&patch).and_then(|patch| patch.shape.as_mut()) {
                    shape.forget_fitting();
                }
                let entity = commands.spawn(ChildOf(world)).id();
                commands.queue(move |ecs: &mut World| settle_in_hierarchy(ecs, world, entity));
                entity
            });
            self.shown.insert(patch, entity);
        }
        dropped.into_values().for_each(|entity| commands.entity(entity).try_despawn());
        self.sampled.retain(|patch, _| self.wanted.contains(patch) || self.shown.contains_key(patch));
        added
    }

    fn remesh(&mut self, patch: PatchPos, fitting: &Fitting, commands: &mut Commands) {
        self.outdated.remove(&patch);
        let Some(&entity) = self.shown.get(&patch) else { return };
        let edits = self.outlines.iter().filter(|&(&column, _)| patch.holds(column));
        let sampled = self.sampled.get_mut(&patch).expect("a shown patch has been sampled");
        let shape = sampled.shape_with(edits, patch, fitting.style, &fitting.tables);
        let Some(mesh) = fitting.mesh(patch, shape) else { return };
        commands.entity(entity).queue_silenced(|entity: EntityWorldMut| mesh.put_on(entity));
    }
}
