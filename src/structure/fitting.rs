//! Finds the height at which a piece meets the ground.

use super::Fit;
use crate::{
    coords::{BlockBox, BlockPos},
    generation::GroundMap,
};
use bevy::prelude::*;

/// The ground under a piece is asked for at its edges, and at least this often in between.
const PROBE_STEP: usize = 6;
/// How far the ground may stray between those places, for a draped piece still to find it.
const DRAPE_SLACK: i32 = 3;

pub(super) struct Fitted {
    /// How far the piece moves up.
    pub rise: i32,
    pub bounds: BlockBox,
}

/// Fits a piece that would fill `bounds` with its entrance at `entrance`. None if the ground does not suit it.
pub(super) fn fit(fit: &Fit, bounds: BlockBox, entrance: BlockPos, ground: &GroundMap) -> Result<Option<Fitted>> {
    let max_step = match *fit {
        Fit::Rigid => return Ok(Some(Fitted { rise: 0, bounds })),
        Fit::Buried { cover } => return Ok(is_buried(bounds, cover, ground)?.then_some(Fitted { rise: 0, bounds })),
        Fit::Level { max_step, .. } | Fit::Draped { max_step } => max_step,
    };
    let Some(level) = dry_height(ground, entrance.x, entrance.z)? else { return Ok(None) };
    let (mut lowest, mut highest) = (level, level);
    for (x, z) in probes(bounds) {
        let height = dry_height(ground, x, z)?.filter(|height| height.abs_diff(level) <= max_step);
        let Some(height) = height else { return Ok(None) };
        (lowest, highest) = (lowest.min(height), highest.max(height));
    }
    let floor = bounds.min().y;
    let (rise, lower, upper) = match fit {
        Fit::Draped { .. } => (level - floor, lowest - DRAPE_SLACK - floor, highest + DRAPE_SLACK - floor),
        _ => (level - entrance.y, level - entrance.y, level - entrance.y),
    };
    Ok(Some(Fitted { rise, bounds: BlockBox::new(bounds.min() + IVec3::Y * lower, bounds.max() + IVec3::Y * upper) }))
}

fn is_buried(bounds: BlockBox, cover: u32, ground: &GroundMap) -> Result<bool> {
    let needed = bounds.max().y.saturating_add_unsigned(cover);
    for (x, z) in probes(bounds) {
        if ground.at(x, z)?.is_none_or(|surface| surface.y < needed) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn dry_height(ground: &GroundMap, x: i32, z: i32) -> Result<Option<i32>> {
    Ok(ground.at(x, z)?.filter(|surface| surface.fluid.is_none()).map(|surface| surface.y))
}

fn probes(bounds: BlockBox) -> impl Iterator<Item = (i32, i32)> {
    let along = |first: i32, last: i32| (first..last).step_by(PROBE_STEP).chain([last]);
    let (min, max) = (bounds.min(), bounds.max());
    along(min.z, max.z).flat_map(move |z| along(min.x, max.x).map(move |x| (x, z)))
}
