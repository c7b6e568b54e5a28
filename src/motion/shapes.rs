//! What a character needs to know of each block state.

use super::{CLIMBABLE, bounds::Bounds};
use crate::block::{Block, BlockRegistry, BlockTable};

/// The shapes of all blocks, in the form that a [`Mover`](super::Mover) reads. Keep one in a `Local`.
#[derive(Clone, Debug, Default)]
pub struct BlockShapes(BlockTable<Shape>);

#[derive(Clone, Debug)]
pub(super) struct Shape {
    /// Within the unit cell. None if they depend on the neighbours.
    pub boxes: Option<Vec<Bounds>>,
    pub friction: f32,
    pub has_fluid: bool,
    pub is_climbable: bool,
}

impl BlockShapes {
    pub(super) fn refresh(&mut self, registry: &BlockRegistry) {
        self.0.refresh(registry, |_, info| Shape {
            boxes: info.fixed_collision_boxes().map(|boxes| boxes.into_iter().map(Bounds::from).collect()),
            friction: info.friction(),
            has_fluid: info.fluid().is_some(),
            is_climbable: info.has_tag(CLIMBABLE),
        });
    }

    #[inline]
    pub(super) fn of(&self, block: Block) -> &Shape {
        &self.0[block]
    }
}
