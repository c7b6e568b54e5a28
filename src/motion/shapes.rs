//! What a character needs to know of each block state.

use super::{CLIMBABLE, bounds::Bounds};
use crate::{
    block::{Block, BlockRegistry, BlockTable},
    coords::BlockBox,
};
use bevy::math::IVec3;

/// The shapes of all blocks, in the form that a [`Mover`](super::Mover) reads. Keep one in a `Local`.
#[derive(Clone, Debug, Default)]
pub struct BlockShapes {
    table: BlockTable<Shape>,
    /// The lowest and the highest offset from its own cell of any cell that a block's boxes have reached into.
    reach: [IVec3; 2],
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
        let [low, high] = &mut self.reach;
        self.table.refresh(registry, |_, info| {
            if let Some(bounds) = info.collision_bounds() {
                *low = (*low).min(bounds.min.floor().as_ivec3());
                *high = (*high).max(bounds.max.ceil().as_ivec3() - 1);
            }
            Shape {
                boxes: info.fixed_collision_boxes().map(|boxes| boxes.into_iter().map(Bounds::from).collect()),
                friction: info.friction(),
                has_fluid: info.fluid().is_some(),
                is_climbable: info.has_tag(CLIMBABLE),
            }
        });
    }

    /// The cells whose blocks can have boxes in `cells`.
    pub(super) fn reaching_into(&self, cells: BlockBox) -> BlockBox {
        let [low, high] = self.reach;
        BlockBox::new(cells.min() + -high, cells.max() + -low)
    }

    #[inline]
    pub(super) fn of(&self, block: Block) -> &Shape {
        &self.table[block]
    }
}
