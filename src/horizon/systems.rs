//! Fetches patches, and keeps their meshes fitted around the near terrain.

use super::{
    mesher::PatchMesher,
    sampling::{Outline, Sampled, sample, surface_in},
    tree::{PatchPos, Plan},
};
use crate::{
    block::{BlockRegistry, Tables},
    coords::{BlockBox, BlockPos, ColumnPos, Face},
    generation::Surface,
    light::Relighting,
    meshing::{MeshQueue, TerrainMesh},
    schedule::{Demand, FrameClock, Jobs},
    streaming::Stream,
    world::{Origin, Terrain, WorldView},
};
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use core::cell::RefCell;

/// Roughly what meshing and uploading one new patch costs the main thread.
const PATCH_SECONDS: f32 = 250e-6;

#[derive(Component, Default)]
pub(super) struct Horizon {
    plan: Plan,
    wanted: HashSet<PatchPos>,
    /// Farthest first.
    to_sample: Vec<PatchPos>,
    jobs: Jobs<PatchPos, Sampled>,
    ready: HashMap<PatchPos, Vec<Option<Surface>>>,
    shown: HashMap<PatchPos, Entity>,
    outlines: HashMap<ColumnPos, Outline>,
    /// Edited columns whose outline is out of date. It is redrawn once they are no longer meshed.
    edited: HashSet<ColumnPos>,
    restarts: u32,
    look_revision: u64,
}

pub(super) fn update(
    mut worlds: Query<(Entity, &mut Horizon, &mut Stream, &MeshQueue, &Demand, &Relighting)>,
    terrain: Terrain,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
    mut commands: Commands,
) {
    for (world, horizon, mut stream, meshes, demand, light) in &mut worlds {
        let Some(view) = terrain.view(world) else { continue };
        let (horizon, settings) = (horizon.into_inner(), &view.setup.settings);
        let is_on = settings.horizon_distance > settings.view_distance;
        if horizon.restarts != view.setup.restarts || (!is_on && !horizon.plan.is_empty()) {
            horizon.shown.values().for_each(|&entity| commands.entity(entity).try_despawn());
            *horizon = Horizon { restarts: view.setup.restarts, ..default() };
            stream.far_backlog = 0;
        }
        let is_edited =
            |pos: &ColumnPos| view.column_state(*pos).is_some_and(|column| column.origin == Origin::Modified);
        if !is_on {
            continue;
        }
        let eyes: Vec<_> = demand.spots.iter().filter(|spot| spot.meshes).map(|spot| spot.min).collect();
        if horizon.plan.is_empty() && !eyes.is_empty() {
            horizon.edited.extend(&view.map.unsaved);
        }
        horizon.edited.extend(light.changes.iter().map(|change| change.tile.column()).filter(is_edited));

        let replanned = horizon.replan(Plan::new(eyes, settings.view_distance, settings.horizon_distance));
        let (tables, mut stale) = (registry.tables(), HashSet::new());
        let received = horizon.receive((clock.share(0.25) / PATCH_SECONDS) as usize + 1, &mut stale);
        horizon.outline_edits(view, meshes, &tables, &mut stale);
        for &chunk in &meshes.coverage_changes {
            view.layout.padded_columns(chunk).for_each(|column| stale.extend(horizon.patches_at(column)));
        }
        // The wall around the near terrain is as high as its outermost blocks.
        let is_on_rim = |column: &ColumnPos| column.around().any(|near| !meshes.is_shown(view.layout.chunk_of(near)));
        for column in light.changes.iter().map(|change| change.tile.column()).filter(is_edited).filter(is_on_rim) {
            stale.extend(horizon.patches_at(column));
        }
        if core::mem::replace(&mut horizon.look_revision, tables.look_revision) != tables.look_revision {
            stale.extend(horizon.shown.keys());
        }
        if replanned || received {
            horizon.reselect(world, &mut stale, &mut commands);
        }
        for (patch, &entity) in stale.into_iter().filter_map(|patch| Some((patch, horizon.shown.get(&patch)?))) {
            let mesh = horizon.mesh(patch, world, view, meshes, &tables);
            commands.entity(entity).queue_silenced(|entity: EntityWorldMut| mesh.put_on(entity));
        }
        // Tasks run in order, so chunks go first as long as none of them is kept waiting.
        if !stream.is_congested() && !meshes.is_congested() {
            horizon.request(&stream, clock.max_tasks / 4 + 1);
        }
        stream.far_backlog = horizon.to_sample.len() + horizon.jobs.len();
    }
}

impl Horizon {
    fn replan(&mut self, mut plan: Plan) -> bool {
        // Patches from the plan of other settings stay until finer ones are ready.
        plan.root_level = plan.root_level.max(self.plan.root_level);
        if plan == self.plan {
            return false;
        }
        let wanted = plan.wanted();
        (self.plan, self.wanted) = (plan, wanted.iter().copied().collect());
        self.jobs.cancel_unless(|patch| self.wanted.contains(patch));
        self.to_sample = wanted
            .into_iter()
            .rev()
            .filter(|patch| !self.ready.contains_key(patch) && !self.jobs.contains(patch))
            .collect();
        true
    }

    /// The shown patches that hold a column.
    fn patches_at(&self, column: ColumnPos) -> impl Iterator<Item = PatchPos> {
        (1..=self.plan.root_level)
            .map(move |level| PatchPos::containing(column, level))
            .filter(|patch| self.shown.contains_key(patch))
    }

    fn request(&mut self, stream: &Stream, max_tasks: usize) {
        let Some(world) = stream.applied() else { return };
        while let Some(patch) = self.to_sample.pop_if(|_| self.jobs.len() < max_tasks) {
            let edited = world
                .archive
                .columns(|pos| PatchPos::containing(pos, patch.level) == patch && !self.outlines.contains_key(&pos));
            let edited = if world.source.0.is_authoritative() { Vec::new() } else { edited };
            self.jobs.start_async(patch, sample(world.clone(), patch, edited));
        }
    }

    fn receive(&mut self, most: usize, stale: &mut HashSet<PatchPos>) -> bool {
        let results: Vec<_> = core::iter::from_fn(|| self.jobs.take_finished()).take(most).collect();
        let any = !results.is_empty();
        for (patch, sampled) in results {
            self.ready.insert(patch, sampled.cells);
            for (column, outline) in sampled.outlines {
                stale.extend(self.patches_at(column));
                // One drawn from the live column in the meantime is newer.
                self.outlines.entry(column).or_insert(outline);
            }
        }
        any
    }

    fn outline_edits(&mut self, view: WorldView, meshes: &MeshQueue, tables: &Tables, stale: &mut HashSet<PatchPos>) {
        let uncovered: Vec<_> =
            self.edited.extract_if(|&column| !meshes.is_shown(view.layout.chunk_of(column))).collect();
        for (pos, column) in uncovered.into_iter().filter_map(|pos| Some((pos, view.column(pos)?))) {
            self.outlines.insert(pos, Outline::of(&column.tiles, view.layout.y_range().start, tables));
            stale.extend(self.patches_at(pos));
        }
    }

    fn reselect(&mut self, world: Entity, stale: &mut HashSet<PatchPos>, commands: &mut Commands) {
        let selected = self.plan.select(self.shown.keys().copied(), &|patch| self.ready.contains_key(&patch));
        let mut dropped = core::mem::take(&mut self.shown);
        for patch in selected {
            let entity = dropped.remove(&patch).unwrap_or_else(|| {
                stale.insert(patch);
                commands.spawn(ChildOf(world)).id()
            });
            self.shown.insert(patch, entity);
        }
        dropped.into_values().for_each(|entity| commands.entity(entity).try_despawn());
        self.ready.retain(|patch, _| self.wanted.contains(patch) || self.shown.contains_key(patch));
    }

    fn mesh(
        &self,
        patch: PatchPos,
        world: Entity,
        view: WorldView,
        meshes: &MeshQueue,
        tables: &Tables,
    ) -> TerrainMesh {
        let (mut cells, heights, size) = (self.ready[&patch].clone(), view.layout.y_range(), patch.cell_size());
        for (&column, outline) in
            self.outlines.iter().filter(|(column, _)| PatchPos::containing(**column, patch.level) == patch)
        {
            outline.overlay(column, patch, &mut cells);
        }
        let block = |cell: IVec2| {
            BlockPos::new(patch.corner().x + cell.x * size, heights.start, patch.corner().y + cell.y * size)
        };
        let last_chunk = core::cell::Cell::new(None);
        let is_covered = |cell| {
            let chunk = view.layout.chunk_at(block(cell) + IVec3::splat(size / 2));
            let known = last_chunk
                .get()
                .filter(|known: &(_, bool)| known.0 == chunk)
                .unwrap_or_else(|| (chunk, meshes.is_shown(chunk)));
            last_chunk.set(Some(known));
            known.1
        };
        let columns = RefCell::new(HashMap::new());
        let real_edge = |cell, face: Face| {
            let (toward, span) = (face.normal(), IVec3::new(size - 1, 0, size - 1));
            let edge = BlockBox::new(
                block(cell) + toward.max(IVec3::ZERO) * span,
                block(cell) + span + toward.min(IVec3::ZERO) * span,
            );
            let surface = |pos: BlockPos| {
                let mut columns = columns.borrow_mut();
                let column = columns.entry(pos.column()).or_insert_with(|| view.column(pos.column())).as_ref()?;
                surface_in(&column.tiles, heights.start, pos.x, pos.z, tables)
            };
            edge.iter().take(16).filter_map(surface).max_by_key(|surface| surface.y)
        };
        let mesher = PatchMesher {
            cells: &cells,
            is_covered: &is_covered,
            real_edge: &real_edge,
            cell_size: size as u32,
            heights: heights.clone(),
            tables,
        };
        let origin = block(IVec2::ZERO);
        TerrainMesh { world, origin, layers: mesher.mesh() }
    }
}
