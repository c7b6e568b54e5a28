use super::attached::{Attached, block_entities};
use crate::{
    block::{Biome, Block, BlockRegistry},
    coords::{BlockBox, BlockPos, ChunkLayout, ColumnPos, TILE, TILE_CELLS, TilePos, cell_offset},
    storage::{BiomeTile, BlockTile, Column, DenseBlocks, Light, Tile, TileLight},
    store::SavedEntity,
};
use core::ops::Range;

pub(crate) const FOREIGN: &str =
    "the source gave a block or biome of another BlockRegistry; look them up in the registry of its context";

/// What a source knows about the world it serves.
#[derive(Clone)]
pub struct SourceContext {
    pub(crate) registry: BlockRegistry,
    pub(crate) layout: ChunkLayout,
    pub(crate) seed: u64,
    pub(crate) has_sky: bool,
}

impl SourceContext {
    /// Finds blocks and biomes by name.
    pub fn registry(&self) -> &BlockRegistry {
        &self.registry
    }

    /// The world's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The heights at which blocks exist.
    pub fn y_range(&self) -> Range<i32> {
        self.layout.y_range()
    }
}

/// A 16×16 column being filled. It starts as air.
///
/// Positions are in world coordinates, and writes outside the column are clipped away.
pub struct ColumnBuilder {
    pos: ColumnPos,
    context: SourceContext,
    floor: i32,
    pub(crate) column: Column,
    /// Tiles that are being written cell by cell.
    unpacked: Vec<Option<Box<DenseBlocks>>>,
    pub(super) attached: Vec<Attached>,
    pub(crate) absent: bool,
    /// Only its outline is wanted, for the far horizon.
    pub(crate) is_sketch: bool,
}

/// A finished column.
pub(crate) struct SourcedColumn {
    pub column: Column,
    /// The source has nothing there.
    pub is_absent: bool,
    pub(super) attached: Vec<Attached>,
}

impl SourcedColumn {
    /// The entities that the source has given its blocks.
    pub fn block_entities(&self, context: &SourceContext) -> Vec<SavedEntity> {
        block_entities(&self.attached, &self.column, context)
    }
}

impl ColumnBuilder {
    pub(crate) fn new(pos: ColumnPos, context: &SourceContext) -> Self {
        let height = context.layout.tile_range().len();
        Self {
            pos,
            context: context.clone(),
            floor: context.y_range().start,
            column: Column { tiles: vec![Tile::default(); height], keeps_light: false },
            unpacked: vec![None; height],
            attached: Vec::new(),
            absent: false,
            is_sketch: false,
        }
    }

    /// The column's position.
    pub fn pos(&self) -> ColumnPos {
        self.pos
    }

    /// The registry, seed and height of the world.
    pub fn context(&self) -> &SourceContext {
        &self.context
    }

    /// The column's blocks.
    pub fn bounds(&self) -> BlockBox {
        BlockBox::new(
            self.pos.corner(self.floor),
            self.pos.offset(1, 1).corner(self.context.y_range().end) + bevy::math::IVec3::NEG_ONE,
        )
    }

    /// The column's 256 `(x, z)` pairs.
    pub fn footprint(&self) -> impl Iterator<Item = (i32, i32)> + use<> {
        let corner = self.pos.corner(0);
        (0..TILE * TILE).map(move |index| (corner.x + index % TILE, corner.z + index / TILE))
    }

    #[inline]
    pub(super) fn level_of(&self, pos: BlockPos) -> Option<usize> {
        Some((pos.y.wrapping_sub(self.floor) >> 4) as usize)
            .filter(|&level| level < self.unpacked.len() && pos.column() == self.pos)
    }

    #[inline]
    fn cells_mut(&mut self, level: usize) -> &mut DenseBlocks {
        self.unpacked[level].get_or_insert_with(|| Box::new(self.column.tiles[level].blocks.to_dense()))
    }

    /// The block at `pos` so far; air outside the column.
    #[inline]
    pub fn get(&self, pos: impl Into<BlockPos>) -> Block {
        let pos = pos.into();
        self.level_of(pos).map_or(Block::AIR, |level| match &self.unpacked[level] {
            Some(cells) => cells[pos.cell()],
            None => self.column.tiles[level].blocks.get(pos.cell()),
        })
    }

    /// Sets one block.
    #[inline]
    pub fn set(&mut self, pos: impl Into<BlockPos>, block: Block) {
        let pos = pos.into();
        let Some(level) = self.level_of(pos) else { return };
        match &mut self.unpacked[level] {
            Some(cells) => cells[pos.cell()] = block,
            None => self.set_in_packed(level, pos.cell(), block),
        }
    }

    /// Out of line, so that a generator's loop around [`Self::set`] stays small.
    #[cold]
    fn set_in_packed(&mut self, level: usize, cell: usize, block: Block) {
        if self.column.tiles[level].blocks.get(cell) != block {
            self.cells_mut(level)[cell] = block;
        }
    }

    /// Sets the 4,096 blocks of one of the column's tiles, given in y-z-x order.
    pub fn set_tile_blocks(&mut self, tile: TilePos, blocks: &[Block; TILE_CELLS]) {
        if let Some(level) = self.level_of(tile.origin()) {
            self.unpacked[level] = None;
            self.column.tiles[level].blocks = BlockTile::from_dense(blocks);
        }
    }

    /// Fills the blocks at one `(x, z)` over a range of heights.
    #[inline]
    pub fn fill_run(&mut self, x: i32, z: i32, heights: Range<i32>, block: Block) {
        if BlockPos::new(x, 0, z).column() != self.pos {
            return;
        }
        let (xz, limit) = (BlockPos::new(x, 0, z).cell(), self.unpacked.len() as i32 * TILE);
        let [mut from, to] =
            [heights.start, heights.end].map(|y| y.saturating_sub(self.floor).clamp(0, limit) as usize);
        while from < to {
            let (cells, end) = (self.cells_mut(from / 16), to.min((from | 15) + 1));
            (from..end).for_each(|up| cells[(up % 16) << 8 | xz] = block);
            from = end;
        }
    }

    /// Fills the column's whole width over a range of heights. Whole tiles cost nothing.
    pub fn fill_layers(&mut self, heights: Range<i32>, block: Block) {
        for level in 0..self.unpacked.len() {
            let bottom = self.floor + level as i32 * TILE;
            let [from, to] =
                [heights.start, heights.end].map(|y| y.saturating_sub(bottom).clamp(0, TILE) as usize * 256);
            if (from, to) == (0, TILE_CELLS) {
                (self.unpacked[level], self.column.tiles[level].blocks) = (None, BlockTile::Uniform(block));
            } else if from < to {
                self.cells_mut(level)[from..to].fill(block);
            }
        }
    }

    /// Fills each `(x, z)` from the floor up to, but not including, `height(x, z)`.
    pub fn fill_to_heights(&mut self, block: Block, mut height: impl FnMut(i32, i32) -> i32) {
        let heights: Vec<i32> = self.footprint().map(|(x, z)| height(x, z)).collect();
        let lowest = heights.iter().copied().min().unwrap_or(self.floor);
        self.fill_layers(self.floor..lowest, block);
        for ((x, z), height) in self.footprint().zip(heights) {
            self.fill_run(x, z, lowest..height, block);
        }
    }

    /// Sets the biome of every 4×4×4 patch, from the position of its lowest corner.
    pub fn fill_biomes(&mut self, mut biome_at: impl FnMut(BlockPos) -> Biome) {
        for (level, tile) in self.column.tiles.iter_mut().enumerate() {
            let origin = self.pos.corner(self.floor + level as i32 * TILE);
            let patch = |patch: usize| {
                biome_at(origin + cell_offset((patch >> 4) << 10 | (patch >> 2 & 3) << 6 | (patch & 3) << 2))
            };
            tile.biomes = BiomeTile::from_patches(core::array::from_fn(patch));
        }
    }

    /// [`Self::fill_biomes`] where they are the same at every height, so that all tiles share one array.
    /// `biome_of` gets the shaft in the middle of each patch.
    pub(crate) fn fill_flat_biomes(&mut self, biome_of: impl Fn(usize) -> Biome) {
        let biomes = BiomeTile::from_patches(core::array::from_fn(|patch| biome_of(BiomeTile::middle_of(patch))));
        for tile in &mut self.column.tiles {
            tile.biomes = biomes.clone();
        }
    }

    /// Supplies finished light, which spares computing it.
    /// It is ignored next to edited columns.
    pub fn fill_light(&mut self, mut light_at: impl FnMut(BlockPos) -> Light) {
        self.column.keeps_light = true;
        for (level, tile) in self.column.tiles.iter_mut().enumerate() {
            let origin = self.pos.corner(self.floor + level as i32 * TILE);
            tile.light = TileLight::from_fn(|cell| light_at(origin + cell_offset(cell)));
        }
    }

    /// Says that the source has nothing here. The column is air, and is left out of statistics and exports.
    pub fn mark_absent(&mut self) {
        self.absent = true;
    }

    /// Replaces the tile at height `y`, which must be within the world.
    pub(crate) fn set_tile(&mut self, y: i32, tile: Tile) {
        let level = (y - self.floor / TILE) as usize;
        (self.unpacked[level], self.column.tiles[level]) = (None, tile);
    }

    pub(crate) fn into_sourced(mut self) -> SourcedColumn {
        self.pack();
        SourcedColumn { column: self.column, is_absent: self.absent, attached: self.attached }
    }

    /// For a column that the game's code has filled.
    pub(crate) fn into_checked(self) -> Result<SourcedColumn, String> {
        let tables = self.context.registry.tables();
        let sourced = self.into_sourced();
        for tile in &sourced.column.tiles {
            if tile.blocks.holds(|block| !tables.contains(block))
                || tile.biomes.highest().index() >= tables.biomes.len()
            {
                return Err(FOREIGN.to_owned());
            }
        }
        Ok(sourced)
    }

    pub(crate) fn finish(mut self) -> Column {
        self.pack();
        self.column
    }

    /// Brings `column` up to date with the tiles that were written cell by cell.
    pub(super) fn pack(&mut self) {
        for (tile, cells) in self.column.tiles.iter_mut().zip(&mut self.unpacked) {
            if let Some(cells) = cells.take() {
                tile.blocks = BlockTile::from_dense(&cells);
            }
        }
    }
}
