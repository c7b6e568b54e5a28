//! Schedules the searches of all followers, and steers them.

use super::{PathError, PathFollower, PathSearch, path::Reach};
use crate::{
    access::{ReadVoxels, VoxelChanges, Voxels},
    coords::{BlockBox, ColumnPos},
    journal::{Entry, Lagged},
    motion::{Character, CharacterInput, CharacterState, CharacterWorlds},
    schedule::{BudgetStage, FrameBudget, FrameClock, Step, spawn_task},
    unique_queue::UniqueQueue,
    world::VoxelWorld,
};
use bevy::{
    ecs::entity::EntityHashMap,
    platform::collections::HashMap,
    prelude::*,
    tasks::{AsyncComputeTaskPool, futures::check_ready},
};

const FOLLOWING: BudgetStage = BudgetStage::new("followers");
const SEARCHING: BudgetStage = BudgetStage::new("paths").at_most(0.25);

/// What has changed in one world in a frame. With one box for each column, many edits cost a path no more than one.
enum Edits {
    Columns(HashMap<ColumnPos, BlockBox>),
    Everything,
}

impl Edits {
    /// None if no block has.
    fn from_journal(entries: Result<Vec<Entry>, Lagged>) -> Option<Self> {
        let Ok(entries) = entries else { return Some(Self::Everything) };
        let mut columns = HashMap::<ColumnPos, BlockBox>::default();
        for entry in entries {
            match Reach::of(&entry.change) {
                Reach::Nothing => {}
                Reach::Area(area) => {
                    columns.entry(area.min().column()).and_modify(|all| *all = all.union(area)).or_insert(area);
                }
                Reach::Everything => return Some(Self::Everything),
            }
        }
        (!columns.is_empty()).then_some(Self::Columns(columns))
    }
}

pub(super) fn notice_changes(
    mut followers: Query<&mut PathFollower>,
    worlds: Query<Entity, With<VoxelWorld>>,
    mut changes: VoxelChanges,
    clock: Res<FrameClock>,
) {
    clock.charge(FOLLOWING, || {
        let by_world = worlds.iter().filter_map(|world| Some((world, Edits::from_journal(changes.read_world(world))?)));
        let by_world: EntityHashMap<Edits> = by_world.collect();
        if by_world.is_empty() {
            return;
        }
        for mut follower in &mut followers {
            let (Some(route), Some((world, _))) = (&follower.route, follower.sought) else { continue };
            let (path, first) = (route.path(), route.next_index().saturating_sub(1));
            let is_stale = match by_world.get(&world) {
                Some(Edits::Columns(columns)) => {
                    path.bounds.columns().filter_map(|pos| columns.get(&pos)).any(|&area| path.crosses(area, first))
                }
                Some(Edits::Everything) => true,
                None => false,
            };
            if is_stale {
                follower.is_stale = true;
            }
        }
    });
}

pub(super) fn plan(
    mut followers: Query<(Entity, &mut PathFollower, &CharacterState)>,
    worlds: CharacterWorlds,
    voxels: Voxels,
    clock: Res<FrameClock>,
    budget: Res<FrameBudget>,
    mut queue: Local<UniqueQueue<Entity>>,
) {
    let mut under_way = 0;
    clock.charge(FOLLOWING, || {
        for (entity, mut follower, state) in &mut followers {
            if follower.task.is_some() {
                take_in_search(&mut follower, state, &voxels);
                under_way += usize::from(follower.task.is_some());
            } else if follower.wants_search(state.position) {
                queue.push(entity);
            }
        }
    });

    // Searches start outside `VoxelUpdate`, so they go to the workers even with `main_thread_only`.
    let most_tasks = AsyncComputeTaskPool::get().thread_num().saturating_mul(budget.tasks_per_thread).max(1);
    clock.run(SEARCHING, || {
        if under_way >= most_tasks {
            return Step::Idle;
        }
        let Some(entity) = queue.pop() else { return Step::Idle };
        let Ok((_, mut follower, state)) = followers.get_mut(entity) else { return Step::Worked };
        let (Some(world), Some(destination)) = (worlds.of(entity), follower.destination()) else { return Step::Worked };
        follower.begin_search(world, destination);
        match PathSearch::between_points(&voxels.in_world(world), &follower.walker, state.position, destination) {
            Ok(search) => {
                follower.task = Some(spawn_task(async move { search.run() }));
                under_way += 1;
            }
            Err(error) => {
                if matches!(error, PathError::OutOfRange { .. }) && follower.error() != Some(&error) {
                    warn!("{entity} cannot search for a path: {error}");
                }
                follower.take_result(Err(error), state.position);
            }
        }
        Step::Worked
    });
}

fn take_in_search(follower: &mut PathFollower, state: &CharacterState, voxels: &Voxels) {
    let Some(mut result) = follower.task.as_mut().and_then(check_ready) else { return };
    let world = follower.sought.map(|(world, _)| voxels.in_world(world));
    // The changes of the frames that the search took have gone by.
    let is_stale = match (&mut result, world.as_ref().and_then(ReadVoxels::journal)) {
        (Ok(path), Some(journal)) => path.is_stale(journal),
        _ => false,
    };
    follower.take_result(result, state.position);
    follower.is_stale = is_stale;
}

pub(super) fn steer(
    mut followers: Query<(Entity, &mut PathFollower, &Character, &CharacterState, &mut CharacterInput)>,
    worlds: CharacterWorlds,
    time: Res<Time>,
    clock: Res<FrameClock>,
) {
    clock.charge(FOLLOWING, || {
        for (entity, mut follower, character, state, mut input) in &mut followers {
            // On or off a carrier, the path is in the wrong coordinates.
            if follower.sought.is_some_and(|(world, _)| worlds.of(entity) != Some(world)) {
                follower.forget_path();
            }
            input.set_if_neq(follower.steer(character, state, time.delta_secs_f64()));
        }
    });
}
