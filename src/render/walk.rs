//! Finds the tiles that straight lines from an eye can reach.
//!
//! A line only ever moves away from the eye along each axis, and crosses a tile only between faces
//! that its open cells connect.

use crate::{coords::Face, meshing::Links};
use bevy::math::IVec3;
use std::collections::VecDeque;

/// Marks a tile as entered. The bits below it are the faces that it was entered by.
const REACHED: u8 = 1 << 6;

/// The result of a walk through a box of tiles, whose outermost ones stand for all the space beyond.
#[derive(Default)]
pub(super) struct Walk {
    min: IVec3,
    size: IVec3,
    entered: Vec<u8>,
}

impl Walk {
    /// Walks the tiles from `min` to `max`, but not through those that are out of view.
    pub fn new(
        [min, max]: [IVec3; 2],
        eye: IVec3,
        links: impl Fn(IVec3) -> Links,
        in_view: impl Fn(IVec3) -> bool,
    ) -> Self {
        let (min, max) = (min - 1, max + 1);
        let size = max - min + 1;
        let mut walk = Self { min, size, entered: vec![0; size.element_product() as usize] };
        let start = eye.clamp(min, max);
        let first = walk.index(start);
        walk.entered[first] = REACHED;
        // First in, first out: a tile is left only after every way into it is known.
        let mut queue = VecDeque::from([start]);
        while let Some(tile) = queue.pop_front() {
            let is_outside = tile.cmpeq(min).any() || tile.cmpeq(max).any();
            let exits = match () {
                () if is_outside || tile == start => u8::MAX,
                () if in_view(tile) => exits(links(tile), walk.entered[walk.index(tile)], tile.saturating_sub(eye)),
                () => continue,
            };
            for face in Face::ALL.into_iter().filter(|&face| exits >> face as u8 & 1 == 1) {
                let next = tile + face.normal();
                if (tile - start).dot(face.normal()) >= 0 && next.clamp(min, max) == next {
                    let index = walk.index(next);
                    if walk.entered[index] == 0 {
                        queue.push_back(next);
                    }
                    walk.entered[index] |= REACHED | 1 << face.opposite() as u8;
                }
            }
        }
        walk
    }

    fn index(&self, tile: IVec3) -> usize {
        let at = tile - self.min;
        ((at.z * self.size.x + at.x) * self.size.y + at.y) as usize
    }

    /// True also for the tiles that the walk did not cover.
    pub fn may_see(&self, tile: IVec3) -> bool {
        tile.cmple(self.min).any() || tile.cmpge(self.min + self.size - 1).any() || self.entered[self.index(tile)] != 0
    }
}

fn exits(links: Links, entered: u8, from_eye: IVec3) -> u8 {
    let steps = from_eye.abs();
    Face::ALL.into_iter().filter(|&face| entered >> face as u8 & 1 == 1).fold(0, |exits, face| {
        // A line crosses to the opposite face only if it moves along that axis at least as fast as along the others.
        let is_too_slanted = steps[face.axis()] + 2 < steps.max_element();
        exits | links.0[face as usize] & !(u8::from(is_too_slanted) << face.opposite() as u8)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use bevy::math::DVec3;

    /// Follows one line through the tiles for as long as their links allow.
    fn trace(origin: DVec3, direction: DVec3, links: impl Fn(IVec3) -> Links) -> Vec<IVec3> {
        let (mut tile, mut entry, mut seen) = (origin.floor().as_ivec3(), None::<Face>, Vec::new());
        while seen.len() < 60 {
            seen.push(tile);
            let far_side = tile.as_dvec3() + DVec3::select(direction.cmpgt(DVec3::ZERO), DVec3::ONE, DVec3::ZERO);
            let axis = ((far_side - origin) / direction).min_position();
            let exit = Face::on_axis(axis, direction[axis] > 0.0);
            if entry.is_some_and(|entry| links(tile).0[entry as usize] >> exit as u8 & 1 == 0) {
                break;
            }
            (tile, entry) = (tile + exit.normal(), Some(exit.opposite()));
        }
        seen
    }

    #[test]
    fn every_tile_on_an_open_line_is_reached_and_others_are_not() {
        let (mut rng, mut hidden) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..30 {
            let mut group = || rng.u8(..64) & rng.u8(..64) | rng.u8(..64);
            let groups: Vec<u8> = (0..1000).map(|_| group()).collect();
            let links = |tile: IVec3| match tile.clamp(IVec3::ZERO, IVec3::splat(9)) == tile {
                true => Links([0, 1, 2, 3, 4, 5].map(|face| {
                    let group = groups[tile.dot(IVec3::new(1, 10, 100)) as usize];
                    group * (group >> face & 1)
                })),
                false => Links::OPEN,
            };
            let mut point = || DVec3::new(rng.f64(), rng.f64(), rng.f64());
            let eye = point() * 16.0 - 3.0;
            let walk = Walk::new([IVec3::ZERO, IVec3::splat(9)], eye.floor().as_ivec3(), links, |_| true);
            for _ in 0..2000 {
                assert!(trace(eye, point() * 10.0 - eye, links).into_iter().all(|tile| walk.may_see(tile)));
            }
            hidden += walk.entered.iter().filter(|&&entered| entered == 0).count();
        }
        assert!(hidden > 3000, "only {hidden} tiles were hidden");
    }
}
