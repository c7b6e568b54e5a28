//! Moves a box among the solids, and never into one.

use super::{
    bounds::{Bounds, GRAIN, X, Y, Z, snap},
    solids::Solids,
};
use bevy::math::{BVec3, DVec3};

/// A move goes along one axis at a time. In pieces this short, it stays close to its straight line.
const LONGEST_PIECE: f64 = 0.5;
/// How much of a box that keeps to edges stays over the ground.
const TOEHOLD: f64 = 1.0 / 64.0;
/// The farthest that a box is pushed out of blocks, along each axis.
const LONGEST_PUSH: f64 = 2.0;
/// How many of the shortest pushes along each axis are tried.
const PUSHES_PER_AXIS: usize = 8;

/// How a box deals with ledges.
#[derive(Clone, Copy, Default)]
pub(super) struct Gait {
    pub step_height: f64,
    /// Whether it steps up without a floor under it, as from a ladder.
    pub steps_anywhere: bool,
    /// Whether it stops before a drop that is deeper than a step.
    pub keeps_to_edges: bool,
}

/// Where a move ended.
pub(super) struct Travel {
    pub body: Bounds,
    /// The axes along which it fell short.
    pub stopped: BVec3,
    pub hit_wall: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Wall,
    Edge,
}

impl Solids<'_> {
    /// Moves `body`, which must overlap nothing, and slides it along what it meets.
    pub fn travel(&mut self, body: Bounds, offset: DVec3, gait: Gait) -> Travel {
        let pieces = (offset.abs().max_element() / LONGEST_PIECE) as u32 + 1;
        let piece = (offset / f64::from(pieces)).map(snap);
        let level_axes = if piece.x.abs() >= piece.z.abs() { [X, Z] } else { [Z, X] };
        let mut travel = Travel { body, stopped: BVec3::FALSE, hit_wall: false };
        for _ in 0..pieces {
            let rise = self.clearance(travel.body, Y, piece.y);
            travel.body = travel.body.shifted(Y, rise);
            travel.stopped.y |= rise != piece.y;
            for axis in level_axes {
                if let Some(stop) = self.stride(&mut travel.body, axis, piece[axis], gait) {
                    travel.stopped.set(axis, true);
                    travel.hit_wall |= stop == Stop::Wall;
                }
            }
        }
        travel
    }

    /// How much of `distance` is free.
    #[inline(always)]
    fn clearance(&mut self, body: Bounds, axis: usize, distance: f64) -> f64 {
        let mut free = distance;
        for solid in self.overlapping(body.swept(axis, distance)) {
            free = if distance > 0.0 {
                free.min(solid.bounds.min[axis] - body.max[axis])
            } else {
                free.max(solid.bounds.max[axis] - body.min[axis])
            };
        }
        free
    }

    /// A level move, which goes on over each ledge that is low enough.
    fn stride(&mut self, body: &mut Bounds, axis: usize, distance: f64, gait: Gait) -> Option<Stop> {
        let mut left = distance;
        while left != 0.0 {
            let free = self.clearance(*body, axis, left);
            let safe = if gait.keeps_to_edges { self.supported_part(*body, axis, free, gait) } else { free };
            *body = body.shifted(axis, safe);
            left -= safe;
            if safe != free {
                return Some(Stop::Edge);
            }
            if left != 0.0 {
                let Some(raised) = self.step_up(*body, axis, GRAIN.copysign(left), gait) else {
                    return Some(Stop::Wall);
                };
                *body = raised;
            }
        }
        None
    }

    /// Lifts `body` just as high as what it touches ahead, so that a low ceiling stops only what cannot fit.
    fn step_up(&mut self, body: Bounds, axis: usize, ahead: f64, gait: Gait) -> Option<Bounds> {
        let tops = self.overlapping(body.shifted(axis, ahead)).map(|solid| solid.bounds.max.y);
        let rise = tops.fold(body.min.y, f64::max) - body.min.y;
        let raised = body.shifted(Y, rise);
        let can_step = rise <= gait.step_height
            && (gait.steps_anywhere || self.floor(body).is_some())
            && self.clearance(body, Y, rise) == rise
            && self.is_free(raised.shifted(axis, ahead));
        can_step.then_some(raised)
    }

    /// How much of `distance` keeps `body` over the ground. All of it, if there is no ground to leave.
    fn supported_part(&mut self, body: Bounds, axis: usize, distance: f64, gait: Gait) -> f64 {
        let under = body.underside(snap(gait.step_height) + GRAIN);
        if self.is_free(under) {
            return distance;
        }
        let to_far_edge = |ground: Bounds| {
            if distance > 0.0 { ground.max[axis] - body.min[axis] } else { body.max[axis] - ground.min[axis] }
        };
        let grounds = self.overlapping(under.swept(axis, distance));
        let farthest = grounds.map(|solid| to_far_edge(solid.bounds)).fold(0.0, f64::max);
        (farthest - TOEHOLD).clamp(0.0, distance.abs()).copysign(distance)
    }

    /// The nearest free place that `body` can get to without passing through anything that it is not already in.
    pub fn way_out(&mut self, body: Bounds) -> Option<Bounds> {
        if self.is_free(body) {
            return Some(body);
        }
        let entered: Vec<Bounds> = self.overlapping(body).map(|solid| solid.bounds).collect();
        let [along_x, along_y, along_z] = [X, Y, Z].map(|axis| pushes_along(axis, body, &entered));
        let around = self.overlapping(body.grown(LONGEST_PUSH)).map(|solid| solid.bounds);
        let walls: Vec<Bounds> = around.filter(|wall| !wall.overlaps(body)).collect();
        let mut best: Option<DVec3> = None;
        for &y in &along_y {
            for push in along_x.iter().flat_map(|&x| along_z.iter().map(move |&z| DVec3::new(x, y, z))) {
                let pushed = body.moved(push);
                if best.is_none_or(|best| push.length_squared() < best.length_squared())
                    && !entered.iter().any(|solid| solid.overlaps(pushed))
                    && !walls.iter().any(|wall| wall.overlaps(body.union(pushed)))
                {
                    best = Some(push);
                }
            }
        }
        best.map(|push| body.moved(push))
    }
}

/// No push at all, and then the shortest that each take `body` out of one of the boxes.
fn pushes_along(axis: usize, body: Bounds, entered: &[Bounds]) -> Vec<f64> {
    let both_ways = |solid: &Bounds| [solid.max[axis] - body.min[axis], solid.min[axis] - body.max[axis]];
    let short_enough = entered.iter().flat_map(both_ways).filter(|push| push.abs() <= LONGEST_PUSH);
    let mut pushes: Vec<f64> = short_enough.chain([0.0]).collect();
    pushes.sort_by(|a, b| a.abs().total_cmp(&b.abs()).then(b.total_cmp(a)));
    pushes.dedup();
    pushes.truncate(PUSHES_PER_AXIS);
    pushes
}
