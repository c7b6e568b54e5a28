//! The work that histories need in each frame.

use super::{copies::Copies, events::StepDropped, history::UndoHistory, step::Place};
use crate::{
    access::{ReadVoxels, Voxels, VoxelsMut},
    journal::Journal,
    schedule::{BudgetStage, FrameClock, KeepLoaded, Step},
    world::InWorld,
};
use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    prelude::*,
};
use std::collections::{BTreeMap, BTreeSet};

/// Light and meshing then take in the changes, which costs as much again.
const UNDOING: BudgetStage = BudgetStage::new("undo").at_most(0.5);

/// A history goes on while its player is disabled, or an open step would miss some of the journal.
type Histories<'w, 's> = Query<'w, 's, (Entity, &'static mut UndoHistory), Allow<Disabled>>;

pub(super) fn follow_edits(
    mut histories: Histories,
    voxels: Voxels,
    mut copies: ResMut<Copies>,
    mut commands: Commands,
) {
    let copies = core::mem::take(&mut *copies);
    for (entity, mut history) in &mut histories {
        if history.is_at_rest() {
            continue;
        }
        history.follow(voxels.view(), &copies);
        for (name, reason) in history.timeline.take_dropped() {
            warn!("the undo history of {entity} drops the step {name:?} and those beyond it: {reason}");
            commands.trigger(StepDropped { entity, name, reason });
        }
    }
}

/// A world that has started over may hold other land or another save, where old steps would do damage.
pub(super) fn forget_lost_worlds(
    mut histories: Histories,
    journals: Query<(Entity, &Journal), Allow<Disabled>>,
    mut resets: Local<EntityHashMap<u64>>,
) {
    for (&world, &known) in resets.iter() {
        if !journals.get(world).is_ok_and(|(_, journal)| journal.resets() == known) {
            histories.iter_mut().for_each(|(_, mut history)| history.forget_world(world));
        }
    }
    resets.clear();
    resets.extend(journals.iter().map(|(world, journal)| (world, journal.resets())));
}

/// It is exclusive, so that the budget also counts the commands that restore block entities.
pub(super) fn replay(ecs: &mut World, histories: &mut QueryState<(Entity, &UndoHistory), Allow<Disabled>>) {
    let clock = ecs.resource::<FrameClock>().clone();
    let busy = histories.iter(ecs).filter(|(_, history)| history.is_busy()).map(|(owner, _)| owner);
    let busy = clock.in_turn(busy);
    for owner in busy {
        clock.run(UNDOING, || ecs.run_system_cached_with(replay_piece, owner).expect("VoxelPlugins is added"));
    }
}

fn replay_piece(
    In(owner): In<Entity>,
    mut histories: Histories,
    mut voxels: VoxelsMut,
    mut commands: Commands,
) -> Step {
    // One of the game's observers may have despawned it.
    let Ok((_, history)) = histories.get_mut(owner) else { return Step::Idle };
    let history = history.into_inner();
    let progress = history.timeline.advance(history.conflicts, &mut voxels);
    if let Some(replayed) = history.timeline.finish_replay(owner) {
        commands.trigger(replayed);
    }
    progress
}

/// Loads the columns that replays wait for, and lets them go afterwards.
pub(super) fn hold_columns(
    histories: Query<&UndoHistory, Allow<Disabled>>,
    mut holds: Local<BTreeMap<Place, Entity>>,
    mut commands: Commands,
) {
    let needed: BTreeSet<Place> = histories.iter().flat_map(|history| history.timeline.needed()).copied().collect();
    for (_, hold) in holds.extract_if(.., |place, _| !needed.contains(place)) {
        commands.entity(hold).try_despawn();
    }
    for place @ (world, column) in needed {
        let hold = (KeepLoaded(column.corner(0).into()), InWorld(world));
        holds.entry(place).or_insert_with(|| commands.spawn(hold).id());
    }
}
