//! Finds the tiles that straight lines from an eye can reach.
//!
//! A line only ever moves away from the eye along each axis, crosses a tile only within one of its
//! passages, and has a slope that fits every opening it has passed.

use crate::{
    coords::{BlockPos, Face, TILE},
    meshing::{FaceConnectivity, Passage},
};
use bevy::math::{IVec3, Vec3A, Vec3Swizzles};

const UNREACHED: u32 = u32::MAX;

/// The result of a walk through a box of tiles, whose outermost ones stand for all the space beyond.
#[derive(Default)]
pub(super) struct Walk {
    min: IVec3,
    size: IVec3,
    /// For each tile, its place in the order of visits.
    visits: Vec<u32>,
}

/// Bounds on a bundle of lines: on y / (x + y), z / (y + z) and x / (z + x) of their directions, without signs.
#[derive(Clone, Copy)]
struct Slopes {
    least: Vec3A,
    most: Vec3A,
}

impl Slopes {
    const ALL: Self = Self { least: Vec3A::ZERO, most: Vec3A::ONE };
    const NONE: Self = Self { least: Vec3A::ONE, most: Vec3A::NEG_ONE };

    /// The lines from anywhere in the block `eye` through the rectangle around the opening of a passage in one face of a tile.
    fn through(tile: IVec3, face: Face, passage: &Passage, eye: BlockPos) -> Self {
        let mut low = (tile * TILE).saturating_sub(eye.into()).as_vec3a();
        low[face.axis()] += if face.is_positive() { TILE as f32 } else { 0.0 };
        let mut high = low;
        for (axis, rows) in face.plane_axes().into_iter().zip(passage[face as usize]) {
            low[axis] += rows.trailing_zeros() as f32;
            high[axis] += (u16::BITS - rows.leading_zeros()) as f32;
        }
        // The eye's block, with a little to spare for rounding.
        let (low, high) = (low - 1.01, high + 0.01);
        let (near, far) = (low.max(-high).max(Vec3A::ZERO), high.max(-low));
        Self { least: near.yzx() / (near.yzx() + far), most: far.yzx() / (far.yzx() + near) }
    }

    fn or(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    fn and(self, other: Self) -> Option<Self> {
        let (least, most) = (self.least.max(other.least), self.most.min(other.most));
        least.cmple(most).all().then_some(Self { least, most })
    }
}

impl Walk {
    /// Walks the tiles from `min` to `max`, but not through those that are out of view.
    pub fn new<'a>(
        [min, max]: [IVec3; 2],
        eye: BlockPos,
        passages: impl Fn(IVec3) -> &'a [Passage],
        in_view: impl Fn(IVec3) -> bool,
    ) -> Self {
        let (min, max) = (min - 1, max + 1);
        let (size, start) = (max - min + 1, eye.tile().0.clamp(min, max));
        let mut walk = Self { min, size, visits: vec![UNREACHED; size.element_product() as usize] };
        let is_outside = |tile: IVec3| tile.cmpeq(min).any() || tile.cmpeq(max).any();
        let first = walk.index(start);
        walk.visits[first] = 0;
        // Each tile, with the lines that enter it along each axis. First in, first out, so all of them
        // are known before it is left.
        let (mut queue, mut visit) = (vec![(start, [Slopes::ALL; 3])], 0);
        while let Some(&(tile, entering)) = queue.get(visit) {
            visit += 1;
            let (is_free, away) = (tile == start || is_outside(tile), tile - start);
            if !is_free && !in_view(tile) {
                continue;
            }
            for passage in if is_free { FaceConnectivity::THROUGH_AIR } else { passages(tile) } {
                let meets = |face: Face| passage[face as usize][0] != 0;
                let inside = [0, 1, 2].map(|axis| {
                    let entry = Some(Face::on_axis(axis, away[axis] < 0)).filter(|&entry| meets(entry))?;
                    entering[axis].and(Slopes::through(tile, entry, passage, eye))
                });
                for face in Face::ALL.into_iter().filter(|&face| meets(face) && away.dot(face.normal()) >= 0) {
                    let next = tile + face.normal();
                    let opening = || Slopes::through(tile, face, passage, eye);
                    let leaving = if is_free {
                        Some(if is_outside(next) { Slopes::ALL } else { opening() })
                    } else {
                        inside.iter().flatten().filter_map(|lines| lines.and(opening())).reduce(Slopes::or)
                    };
                    let Some(leaving) = leaving.filter(|_| next.clamp(min, max) == next) else { continue };
                    let index = walk.index(next);
                    if walk.visits[index] == UNREACHED {
                        walk.visits[index] = queue.len() as u32;
                        queue.push((next, [Slopes::NONE; 3]));
                    }
                    let known = &mut queue[walk.visits[index] as usize].1[face.axis()];
                    *known = known.or(leaving);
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
        tile.cmple(self.min).any()
            || tile.cmpge(self.min + self.size - 1).any()
            || self.visits[self.index(tile)] != UNREACHED
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use bevy::math::DVec3;

    /// Follows one line through the tiles for as long as their passages allow.
    fn trace<'a>(origin: DVec3, direction: DVec3, passages: impl Fn(IVec3) -> &'a [Passage]) -> Vec<IVec3> {
        let (mut tile, mut entry, mut seen) = (origin.floor().as_ivec3(), None, Vec::new());
        while seen.len() < 60 {
            seen.push(tile);
            let far_side = tile.as_dvec3() + DVec3::select(direction.cmpgt(DVec3::ZERO), DVec3::ONE, DVec3::ZERO);
            let times = (far_side - origin) / direction;
            let exit =
                (Face::on_axis(times.min_position(), direction[times.min_position()] > 0.0), times.min_element());
            let is_open = |passage: &Passage, (face, time): (Face, f64)| {
                let cell = ((origin + direction * time - tile.as_dvec3()) * 16.0).as_ivec3().min(IVec3::splat(15));
                face.plane_axes()
                    .into_iter()
                    .zip(passage[face as usize])
                    .all(|(axis, rows)| rows >> cell[axis] & 1 == 1)
            };
            if entry.is_some_and(|entry| !passages(tile).iter().any(|way| is_open(way, entry) && is_open(way, exit))) {
                break;
            }
            (tile, entry) = (tile + exit.0.normal(), Some((exit.0.opposite(), exit.1)));
        }
        seen
    }

    #[test]
    fn every_tile_on_an_open_line_is_reached_and_others_are_not() {
        let (mut rng, mut hidden) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..30 {
            let mut opening = || match rng.u8(..4) {
                0 => [0; 2],
                _ => [(); 2].map(|()| (u16::MAX << rng.u8(..7)) & (u16::MAX >> rng.u8(..7))),
            };
            let inner: Vec<[Passage; 2]> = (0..1000).map(|_| [(); 2].map(|()| [(); 6].map(|()| opening()))).collect();
            let links = |tile: IVec3| match tile.clamp(IVec3::ZERO, IVec3::splat(9)) == tile {
                true => &inner[tile.dot(IVec3::new(1, 10, 100)) as usize],
                false => FaceConnectivity::THROUGH_AIR,
            };
            let mut point = || DVec3::new(rng.f64(), rng.f64(), rng.f64());
            let eye = point() * 16.0 - 3.0;
            let walk =
                Walk::new([IVec3::ZERO, IVec3::splat(9)], (eye * 16.0).floor().as_ivec3().into(), links, |_| true);
            for _ in 0..10_000 {
                assert!(trace(eye, point() * 10.0 - eye, links).into_iter().all(|tile| walk.may_see(tile)));
            }
            hidden += walk.visits.iter().filter(|&&visit| visit == UNREACHED).count();
        }
        assert!(hidden > 3000, "only {hidden} tiles were hidden");
    }
}
