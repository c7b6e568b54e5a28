//! The commands that go on foot: `walk` and `path`.

use crate::{
    Outcome,
    probes::decimal,
    server::{STEPS_PER_SECOND, Server},
};
use bevy::math::DVec3;
use bevy_strata::{
    motion::{BlockShapes, Character, CharacterInput, CharacterState, Mover},
    navigation::{PathError, PathOutcome, PathSearch, Walker},
    prelude::*,
};

const LONGEST_WALK: f64 = 600.0;
/// A walk loads this far around the character, for each second of it.
const SURROUNDINGS: u32 = 8;
/// Most paths are found among few chunks, so a search looks farther afield only if it must.
const DETOURS: [u32; 2] = [32, Walker::MAX_DETOUR];

/// Replies with where a character's feet are after a walk along the level `direction`.
pub fn walk(server: &mut Server, start: DVec3, direction: DVec3, seconds: f64) -> Outcome<String> {
    if !(0.0..=LONGEST_WALK).contains(&seconds) {
        return Err(format!("SECONDS must be from 0 to {LONGEST_WALK}").into());
    }
    // Scaled first, so that its length neither overflows nor vanishes.
    let heading = (direction / direction.abs().max_element()).normalize_or_zero();
    let (character, input) = (Character::default(), CharacterInput::toward(heading));
    let mut state = CharacterState::at(start).with_velocity(heading * character.walk_speed);
    let mut shapes = BlockShapes::default();

    let steps = (seconds * f64::from(STEPS_PER_SECOND)).ceil().max(1.0) as u32;
    for first in (0..steps).step_by(STEPS_PER_SECOND as usize) {
        load_around(server, state.position)?;
        server.voxels(|voxels| {
            let mut mover = Mover::new(voxels.view(), &mut shapes);
            let mut this_second = first..steps.min(first + STEPS_PER_SECOND);
            this_second.try_for_each(|_| mover.step(&character, &mut state, input, seconds / f64::from(steps)))
        })?;
        if state.position.y < f64::from(server.layout.y_range().start) {
            return Err("the character fell out of the world".into());
        }
    }
    Ok(state.position.to_array().map(decimal).join(" "))
}

fn load_around(server: &mut Server, feet: DVec3) -> Outcome<()> {
    let bounds = server.layout.bounds();
    let under = BlockPos { y: bounds.min().y, ..BlockPos::containing_exactly(feet) };
    // Out of bounds, loading the position itself gives the error.
    let area = BlockBox::around(under, SURROUNDINGS).intersection(bounds).filter(|area| area.contains(under));
    server.load(area.unwrap_or(under.into()))
}

/// Replies with the cells of a shortest path.
pub fn path(server: &mut Server, start: BlockPos, goal: BlockPos) -> Outcome<String> {
    let apart = [start.x.abs_diff(goal.x), start.y.abs_diff(goal.y), start.z.abs_diff(goal.z)];
    if apart.into_iter().any(|blocks| blocks > Walker::MAX_RANGE) {
        return Err(format!("the goal must be within {} blocks of the start on each axis", Walker::MAX_RANGE).into());
    }
    server.load(start.into())?;
    let mut walker = Walker::default();
    walker.diagonals = false;
    walker.ladders = false;
    walker.slack = 0.0;
    walker.range = Walker::MAX_RANGE;
    walker.max_work = Walker::MAX_WORK;

    let mut reply = "none".to_owned();
    for detour in DETOURS {
        walker.detour = detour;
        let area = walker.search_area(start, goal).intersection(server.layout.bounds());
        server.load(area.unwrap_or(start.into()))?;
        let path = match server.voxels(|voxels| PathSearch::new(&voxels, &walker, start, goal))?.run() {
            Err(PathError::StartInAir(_)) => break,
            found => found?,
        };
        match path.outcome() {
            PathOutcome::Reached => {
                let cells: Vec<_> = path.cells().iter().map(|BlockPos { x, y, z }| format!("{x},{y},{z}")).collect();
                reply = cells.join(" ");
                // Any path that leaves the area is longer than this.
                if cells.len() as u32 <= apart[0] + apart[2] + 2 * detour {
                    break;
                }
            }
            PathOutcome::OutOfArea => {}
            PathOutcome::OutOfWork => return Err("the search gave up; try a nearer goal".into()),
            _ => break,
        }
    }
    Ok(reply)
}
