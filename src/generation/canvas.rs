//! Paints a column by masks, which spares writing and packing its cells one by one.

use super::builder::{ColumnBuilder, SourceContext};
use crate::{
    block::Block,
    coords::{BlockPos, ColumnPos, TILE, TILE_EDGE},
    storage::{BlockTile, CellMask, EMPTY_LAYER, FULL_LAYER, LayerMask},
};

/// Few tiles hold more kinds of block than this.
const USUAL_KINDS: usize = 12;

/// A column whose tiles are held as masks until [`Self::finish`]. A tile is named by its `bottom`: its lowest y.
pub(crate) struct Canvas<'a> {
    builder: &'a mut ColumnBuilder,
    /// From the floor up. None for a tile that nothing has touched.
    tiles: Vec<Option<BlockMasks>>,
}

impl<'a> Canvas<'a> {
    /// Starts from what the column holds already.
    pub fn new(builder: &'a mut ColumnBuilder) -> Self {
        builder.pack();
        let tiles = builder.column.tiles.iter().map(|_| None).collect();
        Self { builder, tiles }
    }

    pub fn pos(&self) -> ColumnPos {
        self.builder.pos()
    }

    pub fn context(&self) -> &SourceContext {
        self.builder.context()
    }

    /// The tiles that have a cell below `y`, from the floor up.
    pub fn bottoms_below(&self, y: i32) -> impl Iterator<Item = i32> + use<> {
        let heights = self.context().y_range();
        (heights.start..heights.end.min(y)).step_by(TILE_EDGE)
    }

    /// Writes `block` to `cells` of a tile, which must be within the world.
    pub fn paint(&mut self, bottom: i32, cells: &CellMask, block: Block) {
        if !cells.is_empty() {
            let level = (bottom - self.context().y_range().start) / TILE;
            self.masks_mut(level as usize).paint(cells, block);
        }
    }

    /// Writes `new` at `pos`, if that is in the column and holds `old`.
    #[inline]
    pub fn replace(&mut self, pos: BlockPos, old: Block, new: Block) {
        if let Some(level) = self.builder.level_of(pos) {
            self.masks_mut(level).replace(pos.cell(), old, new);
        }
    }

    /// Writes the painted tiles to the column.
    pub fn finish(self) {
        for (tile, masks) in self.builder.column.tiles.iter_mut().zip(self.tiles) {
            if let Some(BlockMasks(masks)) = masks {
                tile.blocks = BlockTile::from_masks(&masks);
            }
        }
    }

    #[inline]
    fn masks_mut(&mut self, level: usize) -> &mut BlockMasks {
        let packed = &self.builder.column.tiles[level].blocks;
        self.tiles[level].get_or_insert_with(|| BlockMasks::of(packed))
    }
}

/// The mask of a tile, from its layer at each height.
#[inline]
pub(super) fn stack_layers(bottom: i32, layer_at: impl Fn(i32) -> LayerMask) -> CellMask {
    let mut cells = CellMask::EMPTY;
    for (y, layer) in (bottom..).zip(cells.layers_mut()) {
        *layer = layer_at(y);
    }
    cells
}

/// The cells of a tile that lie below `limit`.
pub(crate) fn cells_below(bottom: i32, limit: i32) -> CellMask {
    stack_layers(bottom, |y| if y < limit { FULL_LAYER } else { EMPTY_LAYER })
}

/// The cells of each block in a tile. Every cell is in exactly one mask.
struct BlockMasks(Vec<(Block, CellMask)>);

impl BlockMasks {
    fn of(tile: &BlockTile) -> Self {
        let mut masks = Vec::with_capacity(USUAL_KINDS);
        masks.extend(tile.blocks().map(|block| (block, tile.select(|other| other == block))));
        Self(masks)
    }

    fn paint(&mut self, cells: &CellMask, block: Block) {
        let kept = !*cells;
        for (_, mask) in &mut self.0 {
            *mask = *mask & kept;
        }
        let mask = self.mask_mut(block);
        *mask = *mask | *cells;
    }

    #[inline]
    fn replace(&mut self, cell: usize, old: Block, new: Block) {
        if let Some((_, mask)) = self.0.iter_mut().find(|(block, mask)| *block == old && mask.get(cell)) {
            mask.set(cell, false);
            self.mask_mut(new).set(cell, true);
        }
    }

    #[inline]
    fn mask_mut(&mut self, block: Block) -> &mut CellMask {
        let index = self.0.iter().position(|(listed, _)| *listed == block).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push((block, CellMask::EMPTY));
        }
        &mut self.0[index].1
    }
}
