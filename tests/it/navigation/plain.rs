//! Paths agree with Dijkstra's search over rules that are written out plainly.

use super::search;
use crate::{
    motion::{GROUND, yard},
    support::Game,
};
use bevy::math::IVec3;
use bevy_strata::{navigation::*, prelude::*};
use pathfinding::prelude::dijkstra;
use std::collections::HashSet;

const SIDE: i32 = 20;
const STRAIGHT: u32 = 1024;
const DIAGONAL: u32 = 1448;

struct Plain<'a> {
    solid: &'a HashSet<IVec3>,
    walker: &'a Walker,
}

impl Plain<'_> {
    fn fits(&self, feet: IVec3) -> bool {
        let size = IVec3::new(self.walker.width as i32, self.walker.height as i32, self.walker.width as i32);
        let is_in_pen = |pos: IVec3| (1..=SIDE).contains(&pos.x) && (1..=SIDE).contains(&pos.z) && pos.y >= GROUND;
        BlockBox::new(feet, feet + size - 1)
            .iter()
            .all(|pos| is_in_pen(pos.into()) && !self.solid.contains(&pos.as_ivec3()))
    }

    fn stands(&self, feet: IVec3) -> bool {
        self.fits(feet) && !self.fits(feet - IVec3::Y)
    }

    fn toward(&self, from: IVec3, way: IVec3) -> Option<IVec3> {
        if self.fits(from + way) {
            (0..=self.walker.drop as i32).map(|down| from + way - IVec3::Y * down).find(|&to| self.stands(to))
        } else {
            let raised = (1..=self.walker.climb as i32).map(|up| from + IVec3::Y * up);
            raised.take_while(|&raised| self.fits(raised)).map(|raised| raised + way).find(|&to| self.fits(to))
        }
    }

    fn moves(&self, from: IVec3) -> Vec<(IVec3, u32)> {
        let straight = Face::SIDES.into_iter().filter_map(|side| self.toward(from, side.normal()));
        let mut moves: Vec<_> = straight.map(|to| (to, STRAIGHT)).collect();
        for (x, z) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
            let corners = [IVec3::X * x, IVec3::Z * z, IVec3::new(x, 0, z)].map(|way| from + way);
            if self.walker.diagonals && corners.iter().all(|&corner| self.stands(corner)) {
                moves.push((corners[2], DIAGONAL));
            }
        }
        moves
    }
}

/// Fills a walled pen with mounds, pillars and floating slabs of stone, and returns their blocks.
fn build_pen(game: &mut Game, rng: &mut fastrand::Rng, heaps: u32) -> HashSet<IVec3> {
    game.fill(BlockBox::new((0, GROUND, 0), (SIDE + 1, 60, SIDE + 1)), "stone");
    game.fill(BlockBox::new((1, GROUND, 1), (SIDE, 60, SIDE)), "air");
    let mut solid = HashSet::new();
    for _ in 0..heaps {
        let corner = IVec3::new(rng.i32(1..=SIDE), GROUND + rng.i32(-4..4).max(0), rng.i32(1..=SIDE));
        let heap = BlockBox::new(corner, corner + IVec3::new(rng.i32(0..4), rng.i32(-2..3).max(0), rng.i32(0..4)));
        game.fill(heap, "stone");
        solid.extend(heap.iter().map(IVec3::from));
    }
    solid
}

#[test]
fn paths_are_legal_and_as_short_as_promised() {
    let (mut game, mut rng) = (yard(), fastrand::Rng::with_seed(22));
    let (mut reached, mut unreachable) = (0, 0);
    for heaps in (0..80).step_by(8) {
        let solid = build_pen(&mut game, &mut rng, heaps);
        for _ in 0..20 {
            let mut walker = Walker::default().with_size(rng.u32(1..=3), rng.u32(1..=3));
            (walker.climb, walker.drop, walker.diagonals) = (rng.u32(0..=2), rng.u32(0..=4), rng.bool());
            let rules = walker.clone();
            let plain = Plain { solid: &solid, walker: &rules };
            let anywhere = || IVec3::new(rng.i32(1..=SIDE), GROUND + rng.i32(0..7), rng.i32(1..=SIDE));
            let ends: Vec<_> = std::iter::repeat_with(anywhere).filter(|&pos| plain.stands(pos)).take(2).collect();
            let shortest = dijkstra(&ends[0], |&from| plain.moves(from), |&pos| pos == ends[1]).map(|found| found.1);
            *(if shortest.is_some() { &mut reached } else { &mut unreachable }) += 1;

            for slack in [0.0, 0.1, 1.0] {
                walker.slack = slack;
                let path = search(&mut game, &walker, ends[0], ends[1]).unwrap();
                let cells: Vec<_> = path.cells().iter().map(|pos| pos.as_ivec3()).collect();
                let cost_of = |pair: &[IVec3]| plain.moves(pair[0]).into_iter().find(|&(to, _)| to == pair[1]);
                let cost: u32 = cells.windows(2).map(|pair| cost_of(pair).expect("each move is legal").1).sum();
                assert_eq!((cells[0], path.cost()), (ends[0], cost as f32 / STRAIGHT as f32));
                let Some(shortest) = shortest else {
                    assert_eq!(path.outcome(), PathOutcome::Unreachable, "{walker:?} {ends:?}");
                    continue;
                };
                assert_eq!((path.outcome(), cells.last()), (PathOutcome::Reached, ends.last()), "{walker:?}");
                assert!(cost as f32 <= shortest as f32 * (1.0 + slack), "{cost} for {shortest}: {walker:?} {ends:?}");
            }
        }
    }
    assert!(reached > 40 && unreachable > 20, "{reached} were reached, and {unreachable} not");
}
