//! The journal's memory is bounded, and a reader that it leaves behind is told.

use super::{end, loaded, read};
use crate::{counting::limit_steps, support::Game};
use bevy_strata::{
    journal::{Entry, JournalLimits},
    prelude::*,
};
use std::time::Duration;

const LIMIT: usize = 4096;

fn bytes(game: &mut Game) -> usize {
    game.read(|voxels| voxels.journal().unwrap().bytes())
}

/// Changes one block `times` times.
fn toggle(game: &mut Game, times: usize) {
    const POS: BlockPos = BlockPos::new(3, 20, 3);
    let stone = game.block("stone");
    game.edit(|mut voxels| {
        for _ in 0..times {
            let next = if voxels.block(POS) == Ok(stone) { Block::AIR } else { stone };
            voxels.set(POS, next).unwrap();
        }
    });
}

#[test]
fn memory_stays_bounded_at_any_budget_and_a_reader_in_every_frame_misses_nothing() {
    for (budget, edits) in [0, 100].into_iter().flat_map(|budget| [1, 50, 1000].map(|edits| (budget, edits))) {
        let (mut game, mut cursor) = loaded(16);
        game.world_mut().resource_mut::<JournalLimits>().bytes = LIMIT;
        limit_steps(&mut game, budget);
        for _ in 0..100 {
            toggle(&mut game, edits);
            game.update();
            assert_eq!(read(&mut game, &mut cursor).unwrap().len(), edits);
            // The last two frames are spared.
            assert!(bytes(&mut game) <= LIMIT + 2 * edits * size_of::<Entry>(), "{edits} edits, budget {budget}");
        }
        (0..12).for_each(|_| game.update());
        assert!(bytes(&mut game) <= LIMIT);
        game.assert_consistent();
    }
}

#[test]
fn a_reader_that_falls_behind_either_limit_is_told_once_and_reads_on() {
    const EDITS: usize = 500;
    for (bytes, age) in [(LIMIT, Duration::MAX), (usize::MAX, Duration::ZERO)] {
        let (mut game, mut cursor) = loaded(16);
        let mut limits = game.world_mut().resource_mut::<JournalLimits>();
        (limits.bytes, limits.age) = (bytes, age);
        toggle(&mut game, EDITS);
        (0..2).for_each(|_| game.update());
        let mut just_in_time = cursor;
        assert_eq!(read(&mut game, &mut just_in_time).unwrap().len(), EDITS);

        game.update();
        assert_eq!(read(&mut game, &mut cursor).unwrap_err().missed, EDITS as u64);
        assert_eq!(cursor, end(&mut game));
        toggle(&mut game, 1);
        assert_eq!(read(&mut game, &mut cursor).unwrap().len(), 1);
    }
}
