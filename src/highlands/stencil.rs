//! Turns runs up single shafts into the masks that a canvas paints.

use crate::{
    block::Block,
    coords::{TILE, TILE_EDGE},
    generation::Canvas,
    storage::{CellMask, FULL_LAYER, LayerMask, WORD_CELLS},
};
use core::ops::Range;

/// A set of a column's cells, within some heights.
pub(super) struct Stencil {
    /// The lowest y of the first tile.
    floor: i32,
    tiles: Vec<CellMask>,
}

impl Stencil {
    /// It takes the whole tiles that `heights` reach into.
    pub fn new(heights: &Range<i32>) -> Self {
        let floor = heights.start.div_euclid(TILE) * TILE;
        let count = ((heights.end - floor).max(0) as usize).div_ceil(TILE_EDGE);
        Self { floor, tiles: vec![CellMask::EMPTY; count] }
    }

    #[inline]
    pub fn add(&mut self, shaft: usize, heights: Range<i32>) {
        for layer in self.layers_mut(heights) {
            layer[shaft / WORD_CELLS] |= 1 << (shaft % WORD_CELLS);
        }
    }

    pub fn add_layers(&mut self, heights: Range<i32>) {
        self.layers_mut(heights).fill(FULL_LAYER);
    }

    /// Each tile, with its lowest y.
    pub fn tiles(&self) -> impl Iterator<Item = (i32, &CellMask)> {
        (self.floor..).step_by(TILE_EDGE).zip(&self.tiles)
    }

    #[inline]
    fn layers_mut(&mut self, heights: Range<i32>) -> &mut [LayerMask] {
        let layers: &mut [LayerMask] = bytemuck::cast_slice_mut(self.tiles.as_mut_slice());
        let index = |y: i32| y.saturating_sub(self.floor).clamp(0, layers.len() as i32) as usize;
        let (from, to) = (index(heights.start), index(heights.end));
        &mut layers[from..to.max(from)]
    }
}

/// A stencil for each block that it is given. Where two overlap, the block that came later wins.
pub(super) struct Stencils {
    heights: Range<i32>,
    by_block: Vec<(Block, Stencil)>,
}

impl Stencils {
    /// The part of `heights` that is in `world`.
    pub fn new(heights: Range<i32>, world: &Range<i32>) -> Self {
        Self { heights: heights.start.max(world.start)..heights.end.min(world.end), by_block: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, block: Block, shaft: usize, heights: Range<i32>) {
        if heights.is_empty() || self.heights.is_empty() {
            return;
        }
        let index = self.by_block.iter().position(|(listed, _)| *listed == block).unwrap_or(self.by_block.len());
        if index == self.by_block.len() {
            self.by_block.push((block, Stencil::new(&self.heights)));
        }
        self.by_block[index].1.add(shaft, heights);
    }

    pub fn paint(&self, canvas: &mut Canvas) {
        for (block, stencil) in &self.by_block {
            stencil.tiles().for_each(|(bottom, cells)| canvas.paint(bottom, cells, *block));
        }
    }
}
