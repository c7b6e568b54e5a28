//! The path of a point through boxes on a grid, in a world's own coordinates.

use bevy::math::{DVec3, IVec3};

/// A path is followed through this many cells, which is far more than is ever loaded ahead of a body.
const MAX_CELLS: u32 = 4096;

/// A box of one cell. It holds `min` but not `max`, so that a point on a seam is in exactly one.
///
/// It may reach out of its cell, but only a path through that cell finds it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Solid {
    pub min: DVec3,
    pub max: DVec3,
}

/// Where a path enters a solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    /// The part of the path that lies before it.
    pub fraction: f64,
    /// The outward normal of the side that is entered.
    pub normal: DVec3,
}

impl Solid {
    pub fn cell(cell: IVec3) -> Self {
        Self { min: cell.as_dvec3(), max: cell.as_dvec3() + 1.0 }
    }

    pub fn contains(&self, point: DVec3) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    /// For each axis, the lengths of `travel` after which a point from inside passes a side.
    pub fn exits(&self, from: DVec3, travel: DVec3) -> DVec3 {
        let far_sides = DVec3::select(travel.cmpgt(DVec3::ZERO), self.max, self.min);
        DVec3::select(travel.cmpeq(DVec3::ZERO), DVec3::INFINITY, (far_sides - from) / travel)
    }

    /// None if the path misses it, or begins inside.
    fn entry(&self, from: DVec3, travel: DVec3) -> Option<Entry> {
        let is_still = travel.cmpeq(DVec3::ZERO);
        let is_beside = from.cmplt(self.min) | from.cmpge(self.max);
        if (is_still & is_beside).any() {
            return None;
        }
        let near_sides = DVec3::select(travel.cmpgt(DVec3::ZERO), self.min, self.max);
        let entries = DVec3::select(is_still, DVec3::NEG_INFINITY, (near_sides - from) / travel);
        let axis = entries.max_position();
        let last = self.exits(from, travel).min_element().min(1.0);
        let normal = DVec3::AXES[axis] * -travel[axis].signum();
        (0.0..=last).contains(&entries[axis]).then_some(Entry { fraction: entries[axis], normal })
    }
}

/// The first solid on the path from `from` to `from + travel`.
pub(super) fn first_entry(from: DVec3, travel: DVec3, solids_in: impl Fn(IVec3) -> Vec<Solid>) -> Option<Entry> {
    if travel == DVec3::ZERO || !(from + travel).is_finite() {
        return None;
    }
    let mut cell = from.floor().as_ivec3();
    for _ in 0..MAX_CELLS {
        if let Some(entry) = earliest_entry(from, travel, &solids_in(cell)) {
            return Some(entry);
        }
        let exits = Solid::cell(cell).exits(from, travel);
        let axis = exits.min_position();
        if exits[axis] > 1.0 {
            break;
        }
        cell[axis] = cell[axis].saturating_add(travel[axis].signum() as i32);
    }
    None
}

fn earliest_entry(from: DVec3, travel: DVec3, solids: &[Solid]) -> Option<Entry> {
    solids.iter().filter_map(|solid| solid.entry(from, travel)).min_by(|a, b| a.fraction.total_cmp(&b.fraction))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coords::BlockBox;

    fn random_point(rng: &mut fastrand::Rng) -> DVec3 {
        DVec3::new(rng.f64(), rng.f64(), rng.f64())
    }

    #[test]
    fn walking_the_cells_finds_what_testing_every_solid_finds() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut solids = Vec::new();
        for pos in BlockBox::around((0, 0, 0), 4).iter() {
            let cube = Solid::cell(pos.as_ivec3());
            let (a, b) = (cube.min + random_point(&mut rng), cube.min + random_point(&mut rng));
            match rng.u8(..10) {
                0 => solids.push(cube),
                1 | 2 => solids.push(Solid { min: a.min(b), max: a.max(b) }),
                _ => {}
            }
        }
        let solids_in = |cell: IVec3| -> Vec<Solid> {
            solids.iter().copied().filter(|solid| Solid::cell(cell).contains(solid.min)).collect()
        };

        let mut hits = 0;
        for _ in 0..3000 {
            let from = random_point(&mut rng) * 12.0 - 6.0;
            let mut travel = random_point(&mut rng) * 16.0 - 8.0;
            for _ in 0..rng.u8(..3) {
                travel[rng.usize(..3)] = 0.0;
            }
            let found = first_entry(from, travel, solids_in);
            assert_eq!(found, earliest_entry(from, travel, &solids), "from {from} by {travel}");
            if let Some(Entry { fraction, normal }) = found {
                let just_inside = from + travel * fraction - normal * 1e-9;
                assert!(solids.iter().any(|solid| solid.contains(just_inside)), "from {from} by {travel}");
                hits += 1;
            }
        }
        assert!(hits > 100);
    }

    #[test]
    fn a_path_along_a_seam_or_through_a_shared_edge_is_stopped() {
        let wall = |cell: IVec3| if cell.x + cell.z == 1 { vec![Solid::cell(cell)] } else { Vec::new() };
        assert!(first_entry(DVec3::new(-3.0, 0.0, 0.0), DVec3::X * 9.0, wall).is_some());
        assert!(first_entry(DVec3::splat(0.5), DVec3::new(1.0, 0.0, 1.0), wall).is_some());
    }

    #[test]
    fn a_wild_path_ends() {
        for travel in [DVec3::NAN, DVec3::INFINITY, DVec3::splat(1e30)] {
            assert_eq!(first_entry(DVec3::splat(1e20), travel, |_| Vec::new()), None);
        }
    }
}
