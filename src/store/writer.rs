//! Decides when to save, and sees every save through, even after its world is gone.

use super::{
    StoreError, block_entities,
    buffer::BufferedStore,
    entities::{Rosters, leave_with_world},
    lease::{Lease, Outcome},
    unsaved::Unsaved,
    world_store::WorldStore,
};
use crate::{
    schedule::{BudgetStage, FrameBudget, FrameClock, Step},
    world::VoxelWorld,
};
use bevy::{
    ecs::world::DeferredWorld,
    platform::time::Instant,
    prelude::*,
    tasks::{IoTaskPool, Task, block_on, futures::check_ready},
};
use core::time::Duration;
use std::sync::Arc;

const RETRY_DELAY: Duration = Duration::from_secs(1);
const SHORT_ROUND_STEPS: usize = 4;
const SAVING: BudgetStage = BudgetStage::new("save");
/// It never runs out of work in a world with many block entities, and nothing waits for it.
const FOLLOWING: BudgetStage = BudgetStage::new("block_entities").at_most(0.1);

/// Sent when a save is durable, whether it was requested, timed, or caused by a despawn.
///
/// A world with no save also answers [`WorldStore::request_save`] with it, though its edits are only in memory.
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

/// One writer for each store that is in use, or is left with something to write.
#[derive(Resource, Default)]
pub(crate) struct Writers(Vec<Writer>);

struct Writer {
    world: Entity,
    buffer: Arc<BufferedStore>,
    phase: Phase,
    /// Its world is gone or has another store, so it stops after one more save.
    is_closing: bool,
    last_attempt: Instant,
    /// Why the last save failed, if it did.
    failure: Option<String>,
    /// Whether the game is to hear of the next save that succeeds.
    owes_word: bool,
}

enum Phase {
    Idle(Arc<Lease>),
    /// A save is due, and block entities are serialized ahead of it, some in each frame.
    Preparing(Arc<Lease>),
    /// Starting checks every block entity once more, so after a long round it gets a frame of its own.
    Prepared(Arc<Lease>),
    Writing(Task<Written>),
    Done,
}

/// A save hands the lease back, unless it was the last. Then it drops it, which frees the file at once.
type Written = (Outcome, Option<Arc<Lease>>);

impl Writers {
    /// Gives `world` a writer for its [`WorldStore`], and lets any earlier one finish.
    pub fn connect(ecs: &mut World, world: Entity) {
        let lease = ecs.get::<WorldStore>(world).expect("a world that starts has a store").lease.clone();
        lease.serve(ecs.resource());
        let mut writers = ecs.resource_mut::<Self>();
        if let Some(open) = writers.0.iter_mut().find(|writer| writer.world == world && !writer.is_closing) {
            if Arc::ptr_eq(&open.buffer, &lease.buffer) {
                return;
            }
            open.begin_closing();
        }
        writers.0.push(Writer {
            world,
            buffer: lease.buffer.clone(),
            phase: Phase::Idle(lease.clone()),
            is_closing: false,
            last_attempt: Instant::now(),
            failure: None,
            owes_word: false,
        });
    }
}

/// Takes in finished saves, and starts those that are due.
pub(super) fn advance(ecs: &mut World) {
    for_each_writer(ecs, |writer, ecs| {
        if matches!(&writer.phase, Phase::Writing(task) if task.is_finished()) {
            writer.await_save(ecs);
        }
        if let Phase::Idle(lease) = &writer.phase
            && writer.is_due(ecs)
        {
            writer.phase = Phase::Preparing(lease.clone());
            block_entities::start_round(ecs, writer.world);
        }
        match &writer.phase {
            Phase::Preparing(lease) => {
                let steps = continue_round(ecs, writer.world, SAVING);
                let is_over = block_entities::is_round_over(ecs, writer.world);
                if writer.is_closing || (is_over && steps <= SHORT_ROUND_STEPS) {
                    writer.start_timed_save(ecs);
                } else if is_over {
                    writer.phase = Phase::Prepared(lease.clone());
                }
            }
            Phase::Prepared(_) => writer.start_timed_save(ecs),
            _ => {}
        }
    });
}

/// Serializes changed entities as the frames go by, since an app that is dropped can no longer read them.
pub(super) fn follow_block_entities(ecs: &mut World) {
    for_each_writer(ecs, |writer, ecs| {
        let has_save = ecs.get::<Unsaved>(writer.world).is_some_and(Unsaved::has_save);
        if !has_save || writer.is_closing {
            return;
        }
        let has_entities = ecs.get::<Rosters>(writer.world).is_some_and(Rosters::has_live);
        let has_game_data = has_entities || !writer.buffer.game_records().is_empty();
        let is_preparing = matches!(writer.phase, Phase::Preparing(_) | Phase::Prepared(_));
        let mut is_current = !is_preparing && follow(ecs, writer.world);
        // What was left of an older round is done, so a whole one may still fit.
        if has_game_data && !is_preparing && !is_current && block_entities::is_round_over(ecs, writer.world) {
            is_current = follow(ecs, writer.world);
        }
        let is_behind = has_game_data && !is_current;
        writer.buffer.game_records().is_behind = is_behind;
        if !is_behind && writer.component(ecs).is_some_and(|store| store.has_trigger) {
            stash_changes(ecs, writer.world);
        }
    });
}

/// Hands the store all that has changed, as it was last serialized.
fn stash_changes(ecs: &mut World, world: Entity) {
    if let Some(mut unsaved) = ecs.get_mut::<Unsaved>(world) {
        unsaved.stash_all();
    }
    if let Some(mut rosters) = ecs.get_mut::<Rosters>(world) {
        rosters.stash_all();
    }
}

/// Goes on with the round, or begins one. Returns whether it has checked every entity.
fn follow(ecs: &mut World, world: Entity) -> bool {
    let is_new = block_entities::is_round_over(ecs, world);
    if is_new {
        block_entities::start_round(ecs, world);
    }
    continue_round(ecs, world, FOLLOWING);
    is_new && block_entities::is_round_over(ecs, world)
}

/// Saves every world and waits for that, because the app is about to exit. Where a save is under way that cannot be
/// waited for, the last one is left to the lease.
pub(super) fn finish(ecs: &mut World) {
    for_each_writer(ecs, |writer, ecs| {
        writer.await_save(ecs);
        if writer.outlives_its_world() {
            block_entities::capture_all(&mut ecs.into(), writer.world);
            writer.buffer.game_records().is_behind = false;
            writer.start_save(ecs);
            writer.await_save(ecs);
        }
    });
}

/// Comes before Bevy despawns a world's children, so that those are unloaded and not taken for dead.
pub(super) fn unload_entities_of_despawned_world(despawn: On<Despawn, VoxelWorld>, mut ecs: DeferredWorld) {
    leave_with_world(&mut ecs, despawn.entity);
}

/// Starts a world's last save at once, so that its file can be opened again within the frame.
pub(super) fn close_removed_world(remove: On<Remove, VoxelWorld>, mut ecs: DeferredWorld) {
    let world = remove.entity;
    leave_with_world(&mut ecs, world);
    let writers = &ecs.resource::<Writers>().0;
    if writers.iter().any(|writer| writer.world == world && writer.outlives_its_world()) {
        // Its block entities are despawned right after this.
        block_entities::capture_all(&mut ecs, world);
        if let Some(mut unsaved) = ecs.get_mut::<Unsaved>(world) {
            unsaved.stash_all();
        }
    }
    ecs.commands().queue(move |ecs: &mut World| {
        for_each_writer(ecs, |writer, ecs| {
            if writer.world == world {
                writer.begin_closing();
                writer.await_save(ecs);
                writer.start_save(ecs);
            }
        });
    });
}

fn for_each_writer(ecs: &mut World, mut act: impl FnMut(&mut Writer, &mut World)) {
    let mut writers = core::mem::take(&mut ecs.resource_mut::<Writers>().0);
    for writer in &mut writers {
        act(writer, ecs);
    }
    writers.retain(|writer| !matches!(writer.phase, Phase::Done));
    ecs.resource_mut::<Writers>().0 = writers;
}

/// Returns the steps that it took.
fn continue_round(ecs: &mut World, world: Entity, stage: BudgetStage) -> usize {
    if block_entities::is_round_over(ecs, world) {
        return 0;
    }
    let mut steps = 0;
    ecs.resource::<FrameClock>().clone().run(stage, || {
        steps += 1;
        block_entities::step_round(ecs, world);
        if block_entities::is_round_over(ecs, world) { Step::Idle } else { Step::Worked }
    });
    steps
}

impl Writer {
    /// The component that the game talks to, while that is still about this store.
    fn component<'a>(&self, ecs: &'a mut World) -> Option<Mut<'a, WorldStore>> {
        ecs.get_mut::<WorldStore>(self.world).filter(|store| Arc::ptr_eq(&store.lease.buffer, &self.buffer))
    }

    /// Its world has handed over all that it had.
    fn begin_closing(&mut self) {
        self.is_closing = true;
        self.buffer.game_records().is_behind = false;
    }

    /// Whether anything that it writes is of use once its world is gone.
    fn outlives_its_world(&self) -> bool {
        self.buffer.is_save() || self.buffer.has_copy_requests()
    }

    fn is_due(&self, ecs: &mut World) -> bool {
        let store = self.component(ecs);
        let waited = self.last_attempt.elapsed();
        if store.as_ref().is_some_and(|store| store.requested) {
            true
        } else if self.failure.is_some() {
            waited >= RETRY_DELAY
        } else if self.is_closing {
            true
        } else if self.buffer.is_save() {
            store.and_then(|store| store.autosave).is_some_and(|interval| waited >= interval)
        } else {
            // Unloaded columns take far less memory once they are written.
            self.buffer.has_pending()
        }
    }

    fn start_timed_save(&mut self, ecs: &mut World) {
        ecs.resource::<FrameClock>().clone().charge(SAVING, || self.start_save(ecs));
    }

    fn start_save(&mut self, ecs: &mut World) {
        let (Phase::Idle(lease) | Phase::Preparing(lease) | Phase::Prepared(lease)) = &self.phase else { return };
        let lease = lease.clone();
        self.phase = Phase::Done;
        if self.is_closing && !self.outlives_its_world() {
            return;
        }
        let is_requested = self.take_up_request(ecs);
        let is_save = self.buffer.is_save();
        if !self.is_closing && (is_save || is_requested) {
            self.stash_loaded_columns(ecs);
        }
        let batch = self.buffer.take_batch();
        self.owes_word |= is_requested || (is_save && (self.is_closing || batch.has_changes()));
        let is_last = self.is_closing;
        let mut save = Box::pin(async move {
            let outcome = lease.write(batch).await;
            let is_still_needed = !is_last || !outcome.failures.is_empty();
            (outcome, is_still_needed.then_some(lease))
        });
        // On one thread a task could not be waited for, and its time would escape the budget.
        if ecs.get_resource::<FrameBudget>().is_some_and(FrameBudget::covers_tasks)
            && let Some(written) = check_ready(&mut save)
        {
            self.conclude(ecs, written);
        } else {
            self.phase = Phase::Writing(IoTaskPool::get().spawn(save));
        }
    }

    /// Returns whether the game had asked for a save.
    fn take_up_request(&self, ecs: &mut World) -> bool {
        let Some(mut store) = self.component(ecs) else { return false };
        store.saving |= store.requested;
        core::mem::take(&mut store.requested)
    }

    /// Unloading may have stashed half of an edit, so the loaded half must go in the same batch.
    fn stash_loaded_columns(&self, ecs: &mut World) {
        block_entities::capture_changed(ecs, self.world);
        if self.buffer.has_copy_requests() {
            block_entities::keep_whole_columns(ecs, self.world, self.buffer.columns(|_| true));
            if let Some(mut rosters) = ecs.get_mut::<Rosters>(self.world) {
                rosters.mark_all_changed();
            }
        }
        stash_changes(ecs, self.world);
    }

    /// Waits for the save under way, if there is one and its store can be waited for.
    fn await_save(&mut self, ecs: &mut World) {
        let Phase::Writing(task) = &mut self.phase else { return };
        let written = if self.buffer.is_async() { check_ready(task) } else { Some(block_on(task)) };
        if let Some(written) = written {
            self.conclude(ecs, written);
        }
    }

    /// Tells the game how a save went.
    fn conclude(&mut self, ecs: &mut World, (outcome, lease): Written) {
        self.phase = lease.map_or(Phase::Done, Phase::Idle);
        self.last_attempt = Instant::now();
        for copy in outcome.copies {
            copy.announce(ecs, self.world);
        }
        if outcome.failures.is_empty() {
            self.report_success(ecs);
        } else {
            self.report_failures(ecs, outcome.failures);
        }
    }

    fn report_success(&mut self, ecs: &mut World) {
        self.failure = None;
        if let Some(mut store) = self.component(ecs) {
            store.saving = false;
            // Told now, the game would take this save for the answer to a request made since it began.
            if store.requested {
                return;
            }
        }
        // So it would if the world was despawned or given another store since.
        let has_more_to_write = self.is_closing && !matches!(self.phase, Phase::Done) && self.outlives_its_world();
        if !has_more_to_write && core::mem::take(&mut self.owes_word) {
            ecs.write_message(WorldSaved { world: self.world });
        }
    }

    fn report_failures(&mut self, ecs: &mut World, failures: Vec<StoreError>) {
        let world = self.world;
        let mut causes: Vec<_> = failures.iter().map(StoreError::to_string).collect();
        causes.sort_unstable();
        let causes = causes.join("; ");
        if self.failure.as_ref() != Some(&causes) {
            error!("saving voxel world {world} failed, and its edits stay in memory: {causes}");
        }
        self.failure = Some(causes);
        ecs.write_message_batch(failures.into_iter().map(|error| SaveFailed { world, error }));
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let Phase::Writing(task) = core::mem::replace(&mut self.phase, Phase::Done) else { return };
        if self.buffer.is_async() {
            task.detach();
        } else if !std::thread::panicking() {
            // Left to itself, the task could hold the last lease while the process ends.
            block_on(task);
        }
    }
}
