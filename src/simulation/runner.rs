//! Runs a tick in small steps, so that it can go on in the next frame.

use super::{
    agenda::Agenda,
    dice::Dice,
    handlers::{Batch, Dispatcher, Handlers, Vicinity},
    pending::Subject,
    tick::{BlockTick, TickKind},
    upkeep::{Simulated, SimulatedItem},
    waking,
};
use crate::{
    access::{BlockCursor, EditVoxels, ReadVoxels, VoxelViewMut, VoxelsMut},
    block::Block,
    coords::{BlockPos, ColumnPos, Face},
    schedule::{BudgetStage, FrameBudget, FrameClock, Step},
    storage::Light,
    streaming::{StatusView, WorldStatus},
};
use bevy::{ecs::system::SystemState, prelude::*};
use std::collections::VecDeque;

/// Light and meshing then take in its edits, which costs more.
const TICKING: BudgetStage = BudgetStage::new("ticks").at_most(0.4);
/// The most ticks that one step hands to handlers. Rules can tell where batches end, so it must not vary.
const BATCH: usize = 64;
/// The same for the ticks of a bulk rule, which are far cheaper.
const BULK_BATCH: usize = 512;
/// About how many cells one step wakes.
const WAKING_PER_STEP: usize = 1024;
/// What is pending in a column must be put away in the frame in which it changes. So for each column that ticks may
/// change, the budget has this many microseconds, of which that takes a small part.
const BUDGET_MICROS_PER_COLUMN: u128 = 32;
/// How many tiles or columns one step prepares.
const CHORES_PER_STEP: usize = 32;
const FIRST_COLUMN: ColumnPos = ColumnPos::new(i32::MIN, i32::MIN);

/// The parts of a tick, in order. Those with a column go through the world in the order of its columns.
#[derive(Clone, Copy, Default)]
enum Phase {
    #[default]
    Resting,
    /// Admits columns, and finds the blocks that want random ticks.
    Preparing,
    Drawing(ColumnPos),
    /// Notes the light of the blocks that were drawn, once it shows every edit.
    ReadingLight,
    Random,
    Waking(ColumnPos),
    Neighbors(ColumnPos),
    Scheduled(ColumnPos),
}

/// How far a world has got with its current tick.
#[derive(Component, Default)]
pub(super) struct Progress {
    /// The world's clock. `Simulation` only shows it, since a game may replace that component.
    pub now: u64,
    phase: Phase,
    /// Whether the world was edited while the tick waited for light.
    was_interrupted: bool,
    drawn: Vec<BlockPos>,
    lit: VecDeque<(BlockPos, Light)>,
    handlers_revision: u32,
    pub saved_clock: u64,
}

impl Progress {
    /// Between two ticks, with a clock that has just been read from the save.
    pub fn at(now: u64) -> Self {
        Self { now, saved_clock: now, ..default() }
    }

    /// Ends any wait for light: a game that edits in every frame could keep light unsettled for good. An edit in the
    /// middle of a tick makes the result depend on frames anyway.
    pub fn note_edit(&mut self) {
        self.was_interrupted |= matches!(self.phase, Phase::ReadingLight);
    }
}

type Params = (
    Query<'static, 'static, Simulated>,
    VoxelsMut<'static, 'static>,
    WorldStatus<'static, 'static>,
    ResMut<'static, Handlers>,
);

pub(super) fn run_ticks(
    ecs: &mut World,
    worlds: &mut QueryState<Entity, With<Agenda>>,
    params: &mut SystemState<Params>,
    mut dispatcher: Local<Dispatcher>,
    mut batch: Local<Batch>,
    mut scratch: Local<waking::Scratch>,
) {
    let clock = ecs.resource::<FrameClock>().clone();
    let most_unsaved = ecs.resource::<FrameBudget>().time.as_micros() / BUDGET_MICROS_PER_COLUMN;
    for world in clock.in_turn(worlds.iter(ecs)) {
        let mut has_edited = false;
        clock.run(TICKING, || {
            let (mut worlds, mut voxels, status, mut handlers) = params.get_mut(ecs).expect("the core is added");
            let (mut voxels, status) = (voxels.in_world_mut(world), status.world(world));
            let (Ok(mut simulated), Some(settings)) = (worlds.get_mut(world), status.settings()) else {
                return Step::Idle;
            };
            has_edited |= simulated.catch_up(&mut voxels, &handlers).has_edits;
            let is_last = simulated.agenda.unsaved_columns() as u128 > most_unsaved;
            handlers.refresh(voxels.registry());
            let step = Turn {
                simulated,
                voxels,
                status: &status,
                handlers: &handlers,
                seed: Dice::new(settings.seed),
                has_edited,
                batch: &mut batch,
                scratch: &mut scratch,
            }
            .step();
            dispatcher.dispatch(ecs, world, &mut batch);
            if is_last { Step::Idle } else { step }
        });
    }
}

/// One step of one world's tick. It ends with a batch for the handlers, with a piece of other work, or with the tick.
struct Turn<'a, 'w, 's> {
    simulated: SimulatedItem<'w, 's>,
    voxels: VoxelViewMut<'a>,
    status: &'a StatusView<'a>,
    handlers: &'a Handlers,
    seed: Dice,
    /// Whether there are edits from this frame, which light may not have seen.
    has_edited: bool,
    batch: &'a mut Batch,
    scratch: &'a mut waking::Scratch,
}

/// What a phase did with its turn.
enum Outcome {
    /// It has more to do, from here.
    Paused(Phase),
    Ended,
    Waiting,
}

impl Turn<'_, '_, '_> {
    fn step(mut self) -> Step {
        while self.batch.is_empty() {
            let phase = self.simulated.progress.phase;
            let outcome = match phase {
                Phase::Resting if self.simulated.simulation.is_tick_due() => Outcome::Ended,
                Phase::Resting => Outcome::Waiting,
                Phase::Preparing => self.prepare(),
                Phase::Drawing(first) => self.draw(first),
                Phase::ReadingLight => self.read_light(),
                Phase::Random => self.random_ticks(),
                Phase::Waking(first) => self.wake(first),
                Phase::Neighbors(first) => self.neighbor_updates(first),
                Phase::Scheduled(first) => self.scheduled_ticks(first),
            };
            self.simulated.progress.phase = match outcome {
                Outcome::Waiting => return Step::Idle,
                Outcome::Paused(phase) => phase,
                // A phase ends only once its last batch has been handled.
                Outcome::Ended if !self.batch.is_empty() => phase,
                Outcome::Ended => self.leave(phase),
            };
            if matches!(outcome, Outcome::Paused(_)) || matches!(self.simulated.progress.phase, Phase::Resting) {
                break;
            }
        }
        Step::Worked
    }

    fn leave(&mut self, phase: Phase) -> Phase {
        match phase {
            Phase::Resting => Phase::Preparing,
            Phase::Preparing => Phase::Drawing(FIRST_COLUMN),
            Phase::Drawing(_) => Phase::ReadingLight,
            Phase::ReadingLight => {
                self.simulated.progress.was_interrupted = false;
                Phase::Random
            }
            Phase::Random => Phase::Waking(FIRST_COLUMN),
            Phase::Waking(_) => Phase::Neighbors(FIRST_COLUMN),
            Phase::Neighbors(_) => {
                // Only here, so that a delay counts from the tick whose edit caused the update.
                self.simulated.progress.now += 1;
                self.simulated.simulation.now = self.simulated.progress.now;
                Phase::Scheduled(FIRST_COLUMN)
            }
            Phase::Scheduled(_) => {
                self.simulated.simulation.end_tick();
                Phase::Resting
            }
        }
    }

    fn now(&self) -> u64 {
        self.simulated.progress.now
    }

    /// A tick that lacks only its position and block.
    fn blank(&self, kind: TickKind) -> BlockTick {
        let (world, now) = (self.simulated.world, self.now());
        let (dice, listener) = (self.seed.branch(now), Entity::PLACEHOLDER);
        BlockTick { world, pos: default(), block: Block::AIR, kind, now, light: None, dice, listener }
    }

    fn prepare(&mut self) -> Outcome {
        let now = self.now();
        let SimulatedItem { agenda, progress, .. } = &mut self.simulated;
        if core::mem::replace(&mut progress.handlers_revision, self.handlers.revision) != self.handlers.revision {
            agenda.mark_all_stale(&self.voxels);
        }
        let mut chore =
            || agenda.lottery.update_one(&self.voxels, self.handlers, now) || agenda.admit_one(&mut self.voxels, now);
        if (0..CHORES_PER_STEP).all(|_| chore()) { Outcome::Paused(Phase::Preparing) } else { Outcome::Ended }
    }

    fn draw(&mut self, first: ColumnPos) -> Outcome {
        let (now, speed) = (self.now(), self.simulated.simulation.random_tick_speed);
        let mut land = Vicinity::new(self.voxels.view(), self.handlers);
        let SimulatedItem { agenda, progress, .. } = &mut self.simulated;
        let next = agenda.lottery.draw(first, self.seed.branch(!now), speed, now, &mut land, &mut progress.drawn);
        next.map_or(Outcome::Ended, |column| Outcome::Paused(Phase::Drawing(column)))
    }

    fn read_light(&mut self) -> Outcome {
        let SimulatedItem { agenda, progress, .. } = &mut self.simulated;
        for _ in 0..BATCH {
            let Some(&pos) = progress.drawn.last() else { return Outcome::Ended };
            if agenda.is_ticking(pos.column()) {
                if !progress.was_interrupted && (self.has_edited || !self.status.is_lit(pos)) {
                    return Outcome::Waiting;
                }
                let is_dark_inside =
                    self.voxels.block(pos).is_ok_and(|block| self.handlers.info(block).opacity() == 15);
                let light = self.voxels.light(if is_dark_inside { pos.neighbor(Face::PosY) } else { pos });
                progress.lit.push_front((pos, light.unwrap_or_default()));
            }
            progress.drawn.pop();
        }
        Outcome::Paused(Phase::ReadingLight)
    }

    fn random_ticks(&mut self) -> Outcome {
        let blank = self.blank(TickKind::Random);
        let lit = &mut self.simulated.progress.lit;
        for (pos, light) in lit.drain(..BATCH.min(lit.len())) {
            self.batch.ticks.extend(self.voxels.block(pos).map(|block| BlockTick {
                pos,
                block,
                light: Some(light),
                ..blank
            }));
        }
        if lit.is_empty() { Outcome::Ended } else { Outcome::Paused(Phase::Random) }
    }

    fn wake(&mut self, mut first: ColumnPos) -> Outcome {
        let now = self.now();
        let agenda = &mut self.simulated.agenda;
        let mut work = 0;
        while work < WAKING_PER_STEP {
            let Some((column, pending)) = agenda.find(first, |pending| !pending.changed.is_empty()) else {
                return Outcome::Ended;
            };
            first = column;
            let edited = pending.changed.pop().expect("there are some");
            work += waking::wake(&edited, self.scratch, agenda, &mut self.voxels, self.handlers, now);
        }
        Outcome::Paused(Phase::Waking(first))
    }

    fn neighbor_updates(&mut self, mut first: ColumnPos) -> Outcome {
        let blank = self.blank(TickKind::Neighbor);
        let mut blocks = BlockCursor::new(self.voxels.view());
        while self.batch.ticks.len() < BATCH {
            let Some((column, pending)) = self.simulated.agenda.find(first, |pending| !pending.woken.is_empty()) else {
                return if self.batch.is_empty() { Outcome::Ended } else { Outcome::Paused(Phase::Neighbors(first)) };
            };
            first = column;
            let mut cells = pending.woken.pop().expect("there are some");
            for pos in cells.clone().iter().take(BATCH - self.batch.ticks.len()) {
                cells.remove(pos);
                self.batch.ticks.extend(blocks.block(pos).map(|block| BlockTick { pos, block, ..blank }));
            }
            if !cells.is_empty() {
                pending.woken.add(&cells);
            }
        }
        Outcome::Paused(Phase::Neighbors(first))
    }

    fn scheduled_ticks(&mut self, mut first: ColumnPos) -> Outcome {
        let (blank, now) = (self.blank(TickKind::Scheduled), self.now());
        let (registry, mut blocks) = (self.voxels.registry(), BlockCursor::new(self.voxels.view()));
        // The name may have become an alias since the tick was saved.
        let is_named = |block, name: &str| {
            let own = self.handlers.info(block).name();
            own == name || registry.get(name).is_ok_and(|renamed| registry.info(renamed).name() == own)
        };
        let Batch { ticks, bulk } = &mut *self.batch;
        let (mut room, mut positions) = (BATCH, Vec::new());
        while room > 0 && bulk.len() < BULK_BATCH {
            let Some((column, pending)) = self.simulated.agenda.find(first, |pending| pending.has_due(now)) else {
                let has_taken_any = room < BATCH || !bulk.is_empty();
                return if has_taken_any { Outcome::Paused(Phase::Scheduled(first)) } else { Outcome::Ended };
            };
            first = column;
            pending.take_due(now, |queue| {
                if self.handlers.bulk_channel().is_some_and(|name| queue.subject() == Subject::Channel(name)) {
                    queue.take_earliest(BULK_BATCH - bulk.len(), bulk);
                    return;
                }
                queue.take_earliest(room, &mut positions);
                room -= positions.len();
                let found =
                    positions.drain(..).filter_map(|pos| Some(BlockTick { pos, block: blocks.block(pos)?, ..blank }));
                match queue.subject() {
                    Subject::Block(name) => ticks.extend(found.filter(|tick| is_named(tick.block, name))),
                    Subject::Channel(name) => {
                        if let Some(kind) = self.handlers.channel(name) {
                            ticks.extend(found.map(|tick| BlockTick { kind, ..tick }));
                        }
                    }
                }
            });
        }
        Outcome::Paused(Phase::Scheduled(first))
    }
}
