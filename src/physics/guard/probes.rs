//! Moves all the cores of one body together, without turning it, so that none enters a block.

use super::{cores::Core, obstacle::Obstacle};
use crate::coords::BlockBox;
use bevy::math::DVec3;
use bevy_rapier3d::parry::math::Pose;

/// How far from a surface a core is kept, near the origin.
const MIN_SKIN: f64 = 1e-3;
/// Far from the origin the skin is this part of the distance, which is a few steps of an `f32`.
const RELATIVE_SKIN: f64 = 4.0 * f32::EPSILON as f64;
/// A stopped part overlaps the surface by this many skins, so that rapier is sure to find the contact.
const OVERLAP_SKINS: f64 = 3.0;
/// The longest way out of the ground, in blocks.
const ESCAPE_BLOCKS: f64 = 3.0;
/// A way out that leads down counts as this much longer, so that a body is not pushed through its floor.
const DOWNWARD_COST: f64 = 4.0;
/// The cosine from which a direction counts as down.
const DOWNWARD_COSINE: f64 = 0.3;
/// The most boxes that a way out may lead through.
const MAX_ESCAPE_BOXES: u32 = 64;

/// One core against one world.
pub(super) struct Probe<'a> {
    /// In global space, before the step.
    pub core: Core,
    /// How far the step has moved it.
    pub travel: DVec3,
    pub obstacle: Obstacle<'a>,
}

pub(super) struct Probes<'a> {
    pub all: Vec<Probe<'a>>,
    /// One along each axis that the body may move on, and zero along the locked ones.
    pub free_axes: DVec3,
}

/// The plane of a block's side.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    point: DVec3,
    pub normal: DVec3,
}

/// A core's path ends on a surface.
#[derive(Clone, Copy)]
struct Hit {
    probe: usize,
    fraction: f64,
    surface: Surface,
}

/// Where a body stops.
pub(super) struct Stop {
    /// From where it was before the step.
    pub shift: DVec3,
    pub surface: Surface,
    /// The core that was stopped, before the step.
    pub core: DVec3,
    /// The part of its travel that it was denied.
    remainder: DVec3,
}

/// A way out of the ground.
pub(super) struct Escape {
    pub shift: DVec3,
    pub direction: DVec3,
}

impl Probe<'_> {
    fn start(&self) -> DVec3 {
        self.core.point.as_dvec3()
    }

    fn is_buried(&self) -> bool {
        self.obstacle.contains(self.start())
    }

    /// How far it must be from a surface with this normal for its part to touch that.
    fn clearance(&self, normal: DVec3, skin: f64) -> f64 {
        (f64::from(self.core.reach(-normal.as_vec3())) - OVERLAP_SKINS * skin).max(skin)
    }
}

impl Surface {
    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_parallel = self.normal.abs_diff_eq(other.normal, MIN_SKIN);
        is_parallel && (self.point - other.point).dot(self.normal).abs() < skin_at(self.point)
    }
}

fn skin_at(point: DVec3) -> f64 {
    (point.abs().max_element() * RELATIVE_SKIN).max(MIN_SKIN)
}

impl Probes<'_> {
    /// Whether a core was inside a block before the step.
    pub fn is_buried(&self) -> bool {
        self.all.iter().any(Probe::is_buried)
    }

    /// Whether moving the body by `motion`, in global space, takes a core into a block.
    pub fn is_blocked(&self, motion: &Pose) -> bool {
        let travel_of = |probe: &Probe| motion.transform_point(probe.core.point).as_dvec3() - probe.start();
        self.first_hit(DVec3::ZERO, travel_of).is_some()
    }

    /// Where the body has to stop, if the step took a core into a block.
    pub fn stop(&self) -> Option<Stop> {
        let first = self.first_hit(DVec3::ZERO, |probe| probe.travel)?;
        let travel = self.all[first.probe].travel * self.free_axes;
        // A body that does not turn may meet the ground with another core first.
        let (reached, hit) = self.advance(DVec3::ZERO, travel);
        let Hit { probe, surface, .. } = hit.unwrap_or(first);
        let probe = &self.all[probe];
        let shift = self.stand_off(reached, probe, surface.normal);
        Some(Stop { shift, surface, core: probe.start(), remainder: travel - reached })
    }

    /// The shift after the body has gone on along the surface that stopped it.
    pub fn slide(&self, stop: &Stop) -> DVec3 {
        let along = stop.remainder.reject_from_normalized(stop.surface.normal);
        self.advance(stop.shift, along * self.free_axes).0
    }

    /// The shortest shift that frees every core of a buried body, if one is short enough.
    pub fn escape(&self, down: DVec3) -> Option<Escape> {
        let buried = self.all.iter().find(|probe| probe.is_buried())?;
        let edges = buried.obstacle.block_edges();
        // Toward each of the 26 cells around a block.
        let ways = BlockBox::around((0, 0, 0), 1).iter().filter_map(|neighbor| {
            let one_block = edges * neighbor.as_ivec3().as_dvec3().try_normalize()?;
            let direction = (one_block * self.free_axes).try_normalize()?;
            let weight = if direction.dot(down) > DOWNWARD_COSINE { DOWNWARD_COST } else { 1.0 };
            let cost_per_unit = weight / one_block.length();
            let distance = self.distance_out(direction, ESCAPE_BLOCKS / cost_per_unit)?;
            Some((distance * cost_per_unit, Escape { shift: direction * distance, direction }))
        });
        let (_, Escape { shift, direction }) = ways.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Escape { shift: self.stand_off(shift, buried, direction), direction })
    }

    fn skin(&self) -> f64 {
        self.all.first().map_or(MIN_SKIN, |probe| skin_at(probe.start()))
    }

    fn first_hit(&self, shift: DVec3, travel_of: impl Fn(&Probe) -> DVec3) -> Option<Hit> {
        let hits = self.all.iter().enumerate().filter_map(|(index, probe)| {
            let (from, travel) = (probe.start() + shift, travel_of(probe));
            let entry = probe.obstacle.first_entry(from, travel)?;
            let surface = Surface { point: from + travel * entry.fraction, normal: entry.normal };
            Some(Hit { probe: index, fraction: entry.fraction, surface })
        });
        hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    /// Adds as much of `travel` to `shift` as keeps every core out of the blocks.
    fn advance(&self, shift: DVec3, travel: DVec3) -> (DVec3, Option<Hit>) {
        let hit = self.first_hit(shift, |_| travel);
        let fraction = hit.map_or(1.0, |hit| (hit.fraction - self.skin() / travel.length()).max(0.0));
        (shift + travel * fraction, hit)
    }

    /// Backs a core away from its surface until its part only touches that, or to the middle of a tighter gap.
    fn stand_off(&self, shift: DVec3, probe: &Probe, normal: DVec3) -> DVec3 {
        let wanted = normal * self.free_axes * probe.clearance(normal, self.skin());
        let (far_side, _) = self.advance(shift, wanted * 2.0);
        shift.midpoint(far_side)
    }

    /// How far along `direction` every core is free, if that is within `limit`.
    fn distance_out(&self, direction: DVec3, limit: f64) -> Option<f64> {
        let mut distance = 0.0;
        for _ in 0..MAX_ESCAPE_BOXES {
            let shift = direction * distance;
            let through =
                self.all.iter().find_map(|probe| probe.obstacle.way_through(probe.start() + shift, direction));
            let Some(through) = through else { return Some(distance) };
            distance += through + self.skin();
            if distance > limit {
                break;
            }
        }
        None
    }
}
