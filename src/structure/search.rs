//! Looks through the squares of a grid for the nearest plan.

use super::{Grid, Plan, StructureError};
use crate::coords::{BlockPos, ChunkLayout};
use bevy::prelude::*;
use std::sync::Arc;

pub(super) const MAX_DISTANCE: u32 = 16_384;

/// The question that a finder puts to a source.
pub(super) struct Search {
    /// The kind of structure.
    pub name: String,
    /// Its height does not matter.
    pub from: BlockPos,
    /// The greatest distance, in blocks.
    pub within: u32,
    /// The answer.
    pub found: Option<Arc<Plan>>,
}

impl Search {
    /// Plans rings of squares, outwards, until the next ring can hold nothing nearer.
    pub fn run(&self, grid: Grid, plan_in: impl Fn(IVec2) -> Result<Option<Arc<Plan>>>) -> Result<Option<Arc<Plan>>> {
        if self.within > MAX_DISTANCE {
            return Err(StructureError::TooFar(self.within).into());
        }
        if self.from.x.unsigned_abs().max(self.from.z.unsigned_abs()) > ChunkLayout::MAX_COORDINATE as u32 {
            return Ok(None);
        }
        let middle = grid.square_of(self.from);
        let mut nearest = None;
        // Both distances are squared.
        let mut limit = i64::from(self.within).pow(2);
        for radius in 0_i32.. {
            let to_ring = (i64::from((radius - 1).max(0)) * i64::from(grid.spacing)).pow(2);
            if to_ring > limit {
                break;
            }
            for offset in ring(radius) {
                let Some(plan) = plan_in(middle + offset)? else { continue };
                let offset = plan.start().as_ivec3() - self.from.as_ivec3().with_y(plan.start().y);
                let distance = offset.as_i64vec3().length_squared();
                if distance <= limit {
                    (nearest, limit) = (Some(plan), distance);
                }
            }
        }
        Ok(nearest)
    }
}

/// The edge of the square that reaches `radius` each way.
fn ring(radius: i32) -> impl Iterator<Item = IVec2> {
    (-radius..=radius).flat_map(move |z| {
        let step = if z.abs() == radius { 1 } else { 2 * radius };
        (-radius..=radius).step_by(step as usize).map(move |x| IVec2::new(x, z))
    })
}
