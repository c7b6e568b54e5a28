//! What a character needs to know of each block state.

use super::{CLIMBABLE, bounds::Bounds};
use crate::block::{Block, BlockRegistry, BlockTable};
use bevy::math::DVec3;

/// The shapes of all blocks, in the form that a [`Mover`](super::Mover) reads. Keep one in a `Local`.
#[derive(Clone, Debug, Default)]
pub struct BlockShapes {
    table: BlockTable<Shape>,
    /// How far any block's boxes have reached out of its cell, toward the lower coordinates and toward the higher.
    overhang: [DVec3; 2],
    /// Counts the times that the table has started over.
    edition: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Shape {
    /// From the corner of its cell. None if they depend on the neighbours.
    pub boxes: Option<Vec<Bounds>>,
    pub friction: f32,
    pub has_fluid: bool,
    pub is_climbable: bool,
}

impl BlockShapes {
    pub(super) fn refresh(&mut self, registry: &BlockRegistry) {
        let [low, high] = &mut self.overhang;
        let has_started_over = self.table.refresh(registry, |_, info| {
            if let Some(bounds) = info.collision_bounds().map(Bounds::from) {
                *low = low.max(-bounds.min);
                *high = high.max(bounds.max - 1.0);
            }
            Shape {
                boxes: info.fixed_collision_boxes().map(|boxes| boxes.into_iter().map(Bounds::from).collect()),
                friction: info.friction(),
                has_fluid: info.fluid().is_some(),
                is_climbable: info.has_tag(CLIMBABLE),
            }
        });
        self.edition += u64::from(has_started_over);
    }

    pub(super) fn edition(&self) -> u64 {
        self.edition
    }

    /// A block can have a box in `area` only if its cell overlaps this.
    #[inline]
    pub(super) fn reaching_into(&self, area: Bounds) -> Bounds {
        let [low, high] = self.overhang;
        Bounds { min: area.min - high, max: area.max + low }
    }

    /// The space in which only the blocks of `cells` can have boxes.
    #[inline]
    pub(super) fn settled_by(&self, cells: Bounds) -> Bounds {
        let [low, high] = self.overhang;
        Bounds { min: cells.min + high, max: cells.max - low }
    }

    #[inline]
    pub(super) fn of(&self, block: Block) -> &Shape {
        &self.table[block]
    }
}
