//! Reads what lies around a character.

use super::{
    bounds::{Bounds, GRAIN},
    shapes::{BlockShapes, Shape},
};
use crate::{
    access::{BlockCursor, ReadVoxels, VoxelView},
    block::Block,
    coords::{BlockBox, BlockPos},
};
use bevy::math::DVec3;
use core::ops::Range;

/// Gathering this much more than is asked for serves all the questions of an ordinary step.
const MARGIN: f64 = 0.125;

/// The collision boxes of one world. It keeps those of the last few cells, which never changes an answer.
pub(super) struct Solids<'a> {
    cursor: BlockCursor<VoxelView<'a>>,
    shapes: &'a BlockShapes,
    heights: Range<i32>,
    /// Outside it, there is only air.
    pub extent: Option<BlockBox>,
    gathered: Bounds,
    solids: Vec<Solid>,
}

#[derive(Clone, Copy)]
pub(super) struct Solid {
    pub bounds: Bounds,
    pub friction: f32,
    /// A cell that is not loaded is a wall.
    pub is_unloaded: bool,
}

/// What a character is in, other than air.
#[derive(Clone, Copy, Default)]
pub(super) struct Medium {
    pub is_climbable: bool,
    /// From its feet up to the fluid's surface, or to the top of the cell that its head is in.
    pub depth: f64,
    pub flow: DVec3,
}

impl<'a> Solids<'a> {
    pub fn new(voxels: VoxelView<'a>, shapes: &'a BlockShapes, extent: Option<BlockBox>) -> Self {
        let heights = voxels.layout().map_or(0..1, |layout| layout.y_range());
        let (cursor, gathered) = (BlockCursor::new(voxels), Bounds::default());
        Self { cursor, shapes, heights, extent, gathered, solids: Vec::new() }
    }

    #[inline]
    pub fn overlapping(&mut self, area: Bounds) -> impl Iterator<Item = Solid> {
        if !self.gathered.contains(area) {
            self.gather(area.grown(MARGIN).cells());
        }
        self.solids.iter().filter(move |solid| solid.bounds.overlaps(area)).copied()
    }

    pub fn is_free(&mut self, area: Bounds) -> bool {
        self.overlapping(area).next().is_none()
    }

    pub fn is_loaded(&mut self, area: Bounds) -> bool {
        !self.overlapping(area).any(|solid| solid.is_unloaded)
    }

    /// The greatest friction of what `body` rests on, if it rests on anything.
    pub fn floor(&mut self, body: Bounds) -> Option<f32> {
        self.overlapping(body.underside(GRAIN)).map(|solid| solid.friction).reduce(f32::max)
    }

    /// Looks at the cells along the middle of `body`.
    pub fn medium(&mut self, body: Bounds) -> Medium {
        let feet = BlockPos::containing_exactly(body.feet());
        let head = (body.max.y - GRAIN).floor() as i32;
        let (mut medium, mut highest_fluid) = (Medium::default(), None);
        for pos in (feet.y..=head).map(|y| BlockPos { y, ..feet }) {
            let Some(shape) = self.shape_at(pos) else { continue };
            medium.is_climbable |= shape.is_climbable;
            if shape.has_fluid {
                highest_fluid = Some(pos);
            }
        }
        if let Some(pos) = highest_fluid
            && let Ok(Some(fluid)) = self.cursor.voxels().fluid(pos)
            && let depth = f64::from(pos.y) + f64::from(fluid.height) - body.min.y
            && depth > 0.0
        {
            medium.depth = depth;
            medium.flow = fluid.flow.as_dvec3();
        }
        medium
    }

    /// Whether there is a solid block anywhere under `body`, within the extent.
    pub fn has_any_under(&mut self, body: Bounds) -> bool {
        let (cells, floor) = (body.cells(), self.heights.start);
        let top = cells.min().y.min(self.heights.end - 1);
        let shaft = BlockBox::new(BlockPos { y: floor.min(top), ..cells.min() }, BlockPos { y: top, ..cells.max() });
        let within_extent = self.extent.map_or(Some(shaft), |extent| extent.intersection(shaft));
        let is_empty = |shape: &Shape| shape.boxes.as_ref().is_some_and(Vec::is_empty);
        within_extent.is_some_and(|shaft| shaft.iter().any(|pos| !self.shape_at(pos).is_some_and(is_empty)))
    }

    /// None where nothing is loaded. Above and below a loaded column there is air.
    #[inline]
    fn shape_at(&mut self, pos: BlockPos) -> Option<&'a Shape> {
        let shapes = self.shapes;
        if self.extent.is_some_and(|extent| !extent.contains(pos)) {
            return Some(shapes.of(Block::AIR));
        }
        let y = pos.y.clamp(self.heights.start, self.heights.end - 1);
        let block = self.cursor.block(BlockPos { y, ..pos })?;
        Some(shapes.of(if y == pos.y { block } else { Block::AIR }))
    }

    fn gather(&mut self, cells: BlockBox) {
        self.gathered = cells.into();
        self.solids.clear();
        self.shapes.reaching_into(cells).iter().for_each(|pos| self.add_cell(pos));
    }

    #[inline]
    fn add_cell(&mut self, pos: BlockPos) {
        let Some(shape) = self.shape_at(pos) else {
            self.solids.push(Solid { bounds: BlockBox::from(pos).into(), friction: 0.0, is_unloaded: true });
            return;
        };
        let corner = pos.as_ivec3().as_dvec3();
        let solid = |part: Bounds| Solid { bounds: part.moved(corner), friction: shape.friction, is_unloaded: false };
        if let Some(boxes) = &shape.boxes {
            self.solids.extend(boxes.iter().copied().map(solid));
        } else {
            let boxes = self.cursor.voxels().collision_boxes(pos).expect("its block has just been read");
            self.solids.extend(boxes.into_iter().map(Bounds::from).map(solid));
        }
    }
}
