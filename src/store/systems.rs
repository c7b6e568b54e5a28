//! Decides when to save, and sees every save through, even after its world is gone.

use super::{Archive, ColumnRecord, StoreError, WorldStore};
use crate::{
    block::BlockRegistry,
    coords::ColumnPos,
    schedule::{VoxelSystems, VoxelUpdate},
    world::{ChunkMap, SavedEntity, Terrain, VoxelWorld},
};
use bevy::{
    app::MainScheduleOrder,
    ecs::schedule::ScheduleLabel,
    platform::{collections::HashSet, time::Instant},
    prelude::*,
    tasks::{IoTaskPool, Task, block_on},
};
use core::time::Duration;
use std::sync::Arc;

const RETRY_DELAY: Duration = Duration::from_secs(1);

/// Sent when a save is durable, whether it was requested, timed, or caused by a despawn.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct WorldSaved {
    /// The world, which may have been despawned.
    pub world: Entity,
}

/// Sent when a save fails. The edits stay in memory, and saving is tried again every second.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct SaveFailed {
    /// The world, which may have been despawned.
    pub world: Entity,
    /// The cause.
    pub error: StoreError,
}

/// Keeps edits through unloading, and saves worlds that have a [`WorldStore`] of their own.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelStorePlugin;

/// Runs after `Last`, where `AppExit` may still be written.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct SaveOnExit;

impl Plugin for VoxelStorePlugin {
    fn build(&self, app: &mut App) {
        app.register_required_components::<VoxelWorld, WorldStore>()
            .register_type::<WorldStore>()
            .init_resource::<Saving>()
            .add_message::<WorldSaved>()
            .add_message::<SaveFailed>()
            .add_systems(VoxelUpdate, (|ecs: &mut World| advance(ecs, false)).in_set(VoxelSystems::Store))
            .add_systems(SaveOnExit, (|ecs: &mut World| advance(ecs, true)).run_if(on_message::<AppExit>))
            .add_observer(stash_despawned);
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, SaveOnExit);
    }
}

/// One writer for each archive in use, or left with something to write.
#[derive(Resource, Default)]
pub(crate) struct Saving(Vec<Writer>);

struct Writer {
    world: Entity,
    /// Absent while a closing task has it, so that the file is released as soon as it is written.
    archive: Option<Arc<Archive>>,
    closed: bool,
    task: Option<Task<Result<(), (StoreError, Arc<Archive>)>>>,
    last_try: Instant,
    failed: bool,
    announces: bool,
}

impl Saving {
    /// Makes `archive` the one that `world` writes to, and lets any earlier one finish.
    pub fn attach(&mut self, world: Entity, archive: &Arc<Archive>) {
        if !self.archive(world).is_some_and(|current| Arc::ptr_eq(current, archive)) {
            self.0.iter_mut().filter(|writer| writer.world == world).for_each(|writer| writer.closed = true);
            let (archive, last_try) = (Some(archive.clone()), Instant::now());
            self.0.push(Writer {
                world,
                archive,
                closed: false,
                task: None,
                last_try,
                failed: false,
                announces: false,
            });
        }
    }

    pub fn archive(&self, world: Entity) -> Option<&Arc<Archive>> {
        self.0.iter().find(|writer| writer.world == world && !writer.closed)?.archive.as_ref()
    }
}

/// Hands the archive those of `only` (or of all loaded columns) that have changed.
pub(crate) fn stash_columns(ecs: &mut World, world: Entity, only: Option<Vec<ColumnPos>>) {
    let Some(archive) = ecs.resource::<Saving>().archive(world).cloned() else { return };
    stash_into(ecs, world, archive, only);
}

fn stash_into(ecs: &mut World, world: Entity, archive: Arc<Archive>, only: Option<Vec<ColumnPos>>) {
    let system = |In((world, archive, only)): In<(_, Arc<Archive>, _)>, terrain: Terrain, ecs: &World| {
        capture(ecs, terrain, world, &archive, only)
    };
    let stashed = ecs.run_system_cached_with(system, (world, archive, only)).unwrap_or_default();
    if let Some(mut map) = ecs.get_mut::<ChunkMap>(world) {
        stashed.iter().for_each(|pos| _ = map.unsaved.remove(pos));
    }
}

fn capture(
    ecs: &World,
    terrain: Terrain,
    world: Entity,
    archive: &Archive,
    only: Option<Vec<ColumnPos>>,
) -> HashSet<ColumnPos> {
    let Some(view) = terrain.view(world).filter(|view| view.setup.keeps_edits) else { return HashSet::new() };
    let all = || view.map.unsaved.iter().chain(view.map.block_entities.keys()).copied().collect();
    let columns: HashSet<_> = only.map_or_else(all, HashSet::from_iter);
    for &pos in &columns {
        let owned = view.map.block_entities.get(&pos).into_iter().flat_map(|column| column.values());
        let mut entities: Vec<_> = owned.filter_map(|&entity| SavedEntity::capture(ecs, entity)).collect();
        entities.sort_by_key(|entity| entity.pos);
        if (archive.note_entities(pos, &entities) || view.map.unsaved.contains(&pos))
            && let Some(record) = ColumnRecord::of(view, pos)
        {
            archive.stash(ColumnRecord { entities, ..record });
        }
    }
    columns
}

/// Runs while the despawned world's chunks still exist.
fn stash_despawned(despawn: On<Despawn, VoxelWorld>, terrain: Terrain, ecs: &World, mut commands: Commands) {
    if let Some(archive) = ecs.resource::<Saving>().archive(despawn.entity).filter(|archive| archive.is_save) {
        capture(ecs, terrain, despawn.entity, archive, None);
        let world = despawn.entity;
        commands.queue(move |ecs: &mut World| close(ecs, world));
    }
}

/// Starts a world's last save at once, so that its file can be opened again within the frame.
fn close(ecs: &mut World, world: Entity) {
    ecs.resource_scope(|ecs, mut saving: Mut<Saving>| {
        for writer in saving.0.iter_mut().filter(|writer| writer.world == world && !writer.closed) {
            writer.closed = true;
            writer.collect(ecs, true);
            writer.start(ecs, false);
        }
    });
}

fn advance(ecs: &mut World, exiting: bool) {
    let mut writers = core::mem::take(&mut ecs.resource_mut::<Saving>().0);
    writers.retain_mut(|writer| {
        writer.closed |= ecs.get::<VoxelWorld>(writer.world).is_none();
        writer.collect(ecs, exiting);
        writer.start(ecs, exiting);
        if exiting {
            writer.collect(ecs, true);
        }
        writer.archive.is_some() || writer.task.is_some()
    });
    ecs.resource_mut::<Saving>().0 = writers;
}

impl Writer {
    fn store<'a>(&self, ecs: &'a mut World) -> Option<Mut<'a, WorldStore>> {
        ecs.get_mut::<WorldStore>(self.world).filter(|_| !self.closed)
    }

    fn collect(&mut self, ecs: &mut World, wait: bool) {
        let Some(task) = self.task.take_if(|task| wait || task.is_finished()) else { return };
        let (result, world) = (block_on(task), self.world);
        (self.failed, self.last_try) = (result.is_err(), Instant::now());
        match result {
            Ok(()) => {
                // Told now, the game would take this save for the answer to a request made since it began.
                let is_outdated = self.store(ecs).is_some_and(|mut store| {
                    store.saving = false;
                    store.requested
                });
                if !is_outdated && core::mem::take(&mut self.announces) {
                    ecs.write_message(WorldSaved { world });
                }
            }
            Err((error, archive)) => {
                error!("saving voxel world {world} failed, and its edits stay in memory: {error}");
                self.archive = Some(archive);
                ecs.write_message(SaveFailed { world, error });
            }
        }
    }

    fn start(&mut self, ecs: &mut World, exiting: bool) {
        let Some(archive) = self.archive.clone().filter(|_| self.task.is_none()) else { return };
        if !archive.is_save && (self.closed || exiting) {
            self.archive.take_if(|_| self.closed);
            return;
        }
        let waited = self.last_try.elapsed();
        let (requested, timed) = self.store(ecs).map_or((false, false), |mut store| {
            store.saving |= store.requested;
            (core::mem::take(&mut store.requested), store.autosave.is_some_and(|every| waited >= every))
        });
        let due = if self.failed {
            waited >= RETRY_DELAY
        } else {
            timed || self.closed || (!archive.is_save && archive.has_pending())
        };
        if !(due || requested || exiting) {
            return;
        }
        // Unloading may have stashed half of an edit, so the loaded half must go in the same batch.
        if !self.closed && (archive.is_save || requested) {
            stash_into(ecs, self.world, archive.clone(), None);
        }
        let (batch, registry) = (archive.batch(), ecs.resource::<BlockRegistry>().clone());
        self.last_try = Instant::now();
        self.announces |= requested || (archive.is_save && (self.closed || !batch.is_empty()));
        self.archive.take_if(|_| self.closed);
        self.task = Some(
            IoTaskPool::get().spawn(async move { archive.commit(batch, &registry).map_err(|error| (error, archive)) }),
        );
    }
}
