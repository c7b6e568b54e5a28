//! Reads what lies around a character.

use super::{
    bounds::{Bounds, GRAIN},
    shapes::{BlockShapes, Shape},
};
use crate::{
    access::{BlockCursor, FluidCell, ReadVoxels, VoxelView},
    block::Block,
    coords::{BlockBox, BlockPos},
};
use bevy::math::DVec3;
use core::ops::Range;
use smallvec::SmallVec;

/// Gathering this much more than is asked for serves all the questions of an ordinary step.
const MARGIN: f64 = 0.125;
/// A floor of four cells, and a step beside it.
const USUAL_SOLIDS: usize = 6;

/// The collision boxes of one world. It keeps those of the last few cells, which never changes an answer.
pub(super) struct Solids<'a> {
    cursor: BlockCursor<VoxelView<'a>>,
    pub shapes: &'a BlockShapes,
    heights: Range<i32>,
    /// Outside it, there is only air.
    pub extent: Option<BlockBox>,
    pub gathered: Gathered,
}

/// What has been read of a few cells.
#[derive(Default)]
pub(super) struct Gathered {
    /// All the solids in it are listed.
    space: Bounds,
    /// Inline, those of a crowd lie in a row in memory, which spares each step a cache miss.
    solids: SmallVec<[Solid; USUAL_SOLIDS]>,
    has_unloaded: bool,
    /// Whether any of the cells has a fluid or can be climbed.
    has_medium: bool,
    last_shaft: Option<Shaft>,
}

/// What is in the cells from a character's feet up to its head.
#[derive(Clone, Copy)]
struct Shaft {
    feet: BlockPos,
    head: i32,
    is_climbable: bool,
    /// The highest fluid, and the height of its cell.
    fluid: Option<(FluidCell, i32)>,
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

impl Gathered {
    pub fn space(&self) -> Bounds {
        self.space
    }

    pub fn has_unloaded(&self) -> bool {
        self.has_unloaded
    }

    pub fn forget(&mut self) {
        self.solids.clear();
        (self.space, self.last_shaft) = (Bounds::default(), None);
        (self.has_unloaded, self.has_medium) = (false, false);
    }
}

impl<'a> Solids<'a> {
    pub fn new(voxels: VoxelView<'a>, shapes: &'a BlockShapes, extent: Option<BlockBox>) -> Self {
        let heights = voxels.layout().map_or(0..1, |layout| layout.y_range());
        Self { cursor: BlockCursor::new(voxels), shapes, heights, extent, gathered: Gathered::default() }
    }

    #[inline(always)]
    pub fn overlapping(&mut self, area: Bounds) -> impl Iterator<Item = &Solid> {
        self.cover(area);
        self.gathered.solids.iter().filter(move |solid| solid.bounds.overlaps(area))
    }

    #[inline]
    pub fn is_free(&mut self, area: Bounds) -> bool {
        self.overlapping(area).next().is_none()
    }

    #[inline]
    pub fn is_loaded(&mut self, area: Bounds) -> bool {
        self.cover(area);
        !(self.gathered.has_unloaded && self.overlapping(area).any(|solid| solid.is_unloaded))
    }

    /// The greatest friction of what `body` rests on, if it rests on anything.
    pub fn floor(&mut self, body: Bounds) -> Option<f32> {
        self.overlapping(body.underside(GRAIN)).map(|solid| solid.friction).reduce(f32::max)
    }

    /// Looks at the cells along the middle of `body`.
    #[inline]
    pub fn medium(&mut self, body: Bounds) -> Medium {
        self.cover(body);
        if !self.gathered.has_medium {
            return Medium::default();
        }
        let shaft = self.shaft(BlockPos::containing_exactly(body.feet()), (body.max.y - GRAIN).floor() as i32);
        let mut medium = Medium { is_climbable: shaft.is_climbable, ..Medium::default() };
        if let Some((fluid, y)) = shaft.fluid
            && let depth = f64::from(y) + f64::from(fluid.height) - body.min.y
            && depth > 0.0
        {
            medium.depth = depth;
            medium.flow = fluid.flow.as_dvec3();
        }
        medium
    }

    fn shaft(&mut self, feet: BlockPos, head: i32) -> Shaft {
        if let Some(last) = self.gathered.last_shaft.filter(|last| (last.feet, last.head) == (feet, head)) {
            return last;
        }
        let (mut is_climbable, mut highest_fluid) = (false, None);
        for pos in (feet.y..=head).map(|y| BlockPos { y, ..feet }) {
            let Some(shape) = self.shape_at(pos) else { continue };
            is_climbable |= shape.is_climbable;
            if shape.has_fluid {
                highest_fluid = Some(pos);
            }
        }
        let fluid = highest_fluid.and_then(|pos| Some((self.cursor.voxels().fluid(pos).ok()??, pos.y)));
        *self.gathered.last_shaft.insert(Shaft { feet, head, is_climbable, fluid })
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
    #[inline(always)]
    fn shape_at(&mut self, pos: BlockPos) -> Option<&'a Shape> {
        let shapes = self.shapes;
        if self.extent.is_some_and(|extent| !extent.contains(pos)) {
            return Some(shapes.of(Block::AIR));
        }
        let y = pos.y.clamp(self.heights.start, self.heights.end - 1);
        let block = self.cursor.block(BlockPos { y, ..pos })?;
        Some(shapes.of(if y == pos.y { block } else { Block::AIR }))
    }

    /// Makes sure that all the solids in `area` are gathered.
    #[inline(always)]
    fn cover(&mut self, area: Bounds) {
        if !self.gathered.space.contains(area) {
            self.gather(self.shapes.reaching_into(area.grown(MARGIN)).cells());
        }
    }

    #[inline(never)]
    fn gather(&mut self, cells: BlockBox) {
        self.gathered.forget();
        self.gathered.space = self.shapes.settled_by(cells.into());
        let (min, max) = (cells.min(), cells.max());
        for z in min.z..=max.z {
            for x in min.x..=max.x {
                for y in min.y..=max.y {
                    self.add_cell(BlockPos::new(x, y, z));
                }
            }
        }
    }

    #[inline]
    fn add_cell(&mut self, pos: BlockPos) {
        let Some(shape) = self.shape_at(pos) else {
            self.gathered.solids.push(Solid { bounds: BlockBox::from(pos).into(), friction: 0.0, is_unloaded: true });
            self.gathered.has_unloaded = true;
            return;
        };
        self.gathered.has_medium |= shape.has_fluid | shape.is_climbable;
        let corner = pos.as_ivec3().as_dvec3();
        let solid = |part: Bounds| Solid { bounds: part.moved(corner), friction: shape.friction, is_unloaded: false };
        if let Some(boxes) = &shape.boxes {
            for &part in boxes {
                self.gathered.solids.push(solid(part));
            }
        } else {
            let boxes = self.cursor.voxels().collision_boxes(pos).expect("its block has just been read");
            self.gathered.solids.extend(boxes.into_iter().map(Bounds::from).map(solid));
        }
    }
}
