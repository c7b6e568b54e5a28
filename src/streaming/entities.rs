//! Lets the entities that are saved with their chunk come while it is ready, and go when it is not.

use super::{
    messages::EntitiesFailed,
    stream::{Stream, running_worlds},
};
use crate::{
    coords::ColumnPos,
    schedule::{BudgetStage, Demand, FrameClock, Interest, Step},
    store::{Page, Rosters, restore_next, unload_next},
    world::{Chunk, ChunkMap, Provenance},
};
use bevy::prelude::*;

const STREAMING: BudgetStage = BudgetStage::new("stream_entities");
const RUNNING: &str = "a world with rosters to review is running";

/// How far a column is, as its entities see it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Ready,
    /// It is ready, but has no ground to return to.
    Damaged,
    /// It is not ready yet, but a loader wants it to be. An entity that the game has put there waits for it.
    Awaited,
    /// It is in memory, but not ready.
    Unready,
    /// A task may be reading its pages.
    Loading,
    Absent,
}

/// Takes in the pages of entities that were read with a chunk.
pub(super) fn adopt(ecs: &mut World, world: Entity, columns: Vec<(ColumnPos, Vec<Page>)>) {
    for (pos, pages) in columns {
        for error in ecs.get_mut::<Rosters>(world).expect("the chunk's world is running").adopt(pos, pages) {
            error!("column {pos} of voxel world {world} lacks entities, because a record cannot be read: {error}");
            ecs.write_message(EntitiesFailed { world, pos, error: error.to_string() });
        }
    }
}

pub(super) fn stream_entities(ecs: &mut World, worlds: &mut QueryState<(Entity, &Stream)>) {
    let clock = ecs.resource::<FrameClock>().clone();
    for world in clock.in_turn(running_worlds(ecs, worlds)) {
        if ecs.get::<Rosters>(world).is_none_or(Rosters::is_idle) {
            continue;
        }
        let mut postponed = Vec::new();
        clock.run(STREAMING, || review_next(ecs, world, &mut postponed));
        if let Some(mut rosters) = ecs.get_mut::<Rosters>(world) {
            rosters.review(postponed);
        }
    }
}

/// Spawns or despawns at most one entity.
fn review_next(ecs: &mut World, world: Entity, postponed: &mut Vec<ColumnPos>) -> Step {
    // One of the game's observers may have despawned the world.
    let Some(pos) = ecs.get_mut::<Rosters>(world).and_then(|mut rosters| rosters.next_to_review()) else {
        return Step::Idle;
    };
    let standing = standing_of(ecs, world, pos);
    let has_moved_one = match standing {
        Standing::Ready => restore_next(ecs, world, pos),
        Standing::Damaged | Standing::Awaited => false,
        Standing::Unready | Standing::Loading | Standing::Absent => unload_next(ecs, world, pos),
    };
    let Some(mut rosters) = ecs.get_mut::<Rosters>(world) else { return Step::Idle };
    if matches!(standing, Standing::Ready | Standing::Damaged | Standing::Unready) {
        rosters.mark_read(pos);
    }
    match standing {
        _ if has_moved_one => rosters.review([pos]),
        // Nothing else tells when a loader stops wanting a chunk that never came.
        Standing::Awaited | Standing::Loading => postponed.push(pos),
        Standing::Absent => rosters.release(pos),
        Standing::Ready | Standing::Damaged | Standing::Unready => {}
    }
    Step::Worked
}

fn standing_of(ecs: &World, world: Entity, pos: ColumnPos) -> Standing {
    let (map, demand, stream) = ecs.entity(world).components::<(&ChunkMap, &Demand, &Stream)>();
    let layout = map.active.as_ref().expect(RUNNING).layout;
    let chunk_pos = layout.chunk_of(pos);
    let may_be_wanted = demand.backlog() > 0 || demand.need(chunk_pos).ready == Interest::Wanted;
    match map.chunks.get(&chunk_pos).and_then(|&chunk| ecs.get::<Chunk>(chunk)) {
        Some(chunk) if chunk.ready => match chunk.columns[layout.column_slot(pos)].provenance {
            Provenance::Damaged => Standing::Damaged,
            _ => Standing::Ready,
        },
        _ if may_be_wanted && ecs.get::<Rosters>(world).expect(RUNNING).has_present(pos) => Standing::Awaited,
        Some(_) => Standing::Unready,
        None if stream.is_loading(chunk_pos) => Standing::Loading,
        None => Standing::Absent,
    }
}
