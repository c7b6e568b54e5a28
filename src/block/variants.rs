//! Looks that a block's position picks between.

use super::ModelFace;
use crate::{coords::BlockPos, split_mix::mix};

/// A part of a state's look, of which one variant is drawn.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Choice {
    /// Never empty.
    pub variants: Vec<Variant>,
    total_weight: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variant {
    pub weight: u32,
    /// For a cube, the face table index of each side. Only a state's first choice can have them.
    pub sides: Option<[u32; 6]>,
    pub faces: Vec<ModelFace>,
}

impl Choice {
    pub(super) fn new(variants: Vec<Variant>) -> Self {
        Self { total_weight: variants.iter().map(|variant| u64::from(variant.weight)).sum(), variants }
    }

    /// `index` is the place of this choice among those of its state, so that each picks on its own.
    pub fn pick(&self, pos: BlockPos, index: usize) -> &Variant {
        let roll = scramble(pos, index) % self.total_weight;
        let mut reached = 0;
        let picked = self.variants.iter().find(|variant| {
            reached += u64::from(variant.weight);
            roll < reached
        });
        picked.expect("the roll is below the total weight")
    }
}

/// Players build around what they see, so this must never change.
fn scramble(pos: BlockPos, index: usize) -> u64 {
    [pos.x, pos.y, pos.z, index as i32].into_iter().fold(0, |state, value| mix(state ^ u64::from(value as u32)))
}
