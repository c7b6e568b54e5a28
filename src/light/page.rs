//! One tile of an [`AreaFlood`](super::area_flood::AreaFlood).

use super::{
    channels::{has_color, levels_to_spread},
    layer::{LayerSet, LevelPlanes, is_empty, is_irregular, is_plain, layers_in, level_words},
};
use crate::{
    block::{Block, Tables},
    coords::{TILE_EDGE, cell_y},
    simd::each,
    storage::{CellMask, Channel, EMPTY_LAYER, LayerMask, LightTile, Tile},
};

/// One channel of a tile's light while it is being brightened.
pub(super) struct Page<'a> {
    /// As it was given.
    light: &'a LightTile,
    /// Boxed, so that a growing list of pages does not copy them.
    cells: Box<PageCells>,
    /// None in most tiles, which have no such cell.
    irregular: Option<Box<CellMask>>,
    reached_layers: LayerSet,
    unpacked_layers: LayerSet,
    changed_layers: LayerSet,
    /// See [`has_color`].
    pub has_color: bool,
}

struct PageCells {
    plain: CellMask,
    /// The cells that get the next level, unless they are as bright already.
    reached: CellMask,
    /// A layer is unpacked when light first reaches it.
    levels: [LevelPlanes; TILE_EDGE],
}

impl<'a> Page<'a> {
    #[inline(always)]
    pub fn new(tile: &'a Tile, channel: Channel, tables: &Tables) -> Self {
        let blocks = &tile.blocks;
        let plain = blocks.select(|block| is_plain(tables.traits(block), channel));
        let irregular = |block: Block| is_irregular(tables.traits(block), channel);
        // One look at the palette answers both questions for most tiles.
        let is_unusual =
            tile.light.is_colored() || blocks.holds(|block| irregular(block) | tables.traits(block).colors_light);
        Self {
            light: levels_to_spread(tile, channel),
            cells: Box::new(PageCells { plain, reached: CellMask::EMPTY, levels: Default::default() }),
            irregular: (is_unusual && blocks.holds(irregular)).then(|| Box::new(blocks.select(irregular))),
            has_color: is_unusual && has_color(tile, tables),
            reached_layers: 0,
            unpacked_layers: 0,
            changed_layers: 0,
        }
    }

    /// The irregular ones among `cells` of layer `y`, if there are any.
    #[inline(always)]
    pub fn irregular_among(&self, y: usize, cells: LayerMask) -> Option<LayerMask> {
        let irregular = self.irregular.as_ref()?.layers()[y % TILE_EDGE];
        let found = each(|word| cells[word] & irregular[word]);
        (!is_empty(found)).then_some(found)
    }

    /// Marks a cell of any kind for the next [`Self::brighten`].
    #[inline(always)]
    pub fn reach_cell(&mut self, cell: usize) {
        self.cells.reached.set(cell, true);
        self.reached_layers |= 1 << cell_y(cell);
    }

    /// Marks the plain ones among `cells` of layer `y` for the next [`Self::brighten`].
    #[inline(always)]
    pub fn reach_plain(&mut self, y: usize, cells: LayerMask) {
        // The remainder spares bounds checks.
        let y = y % TILE_EDGE;
        let plain = self.cells.plain.layers()[y];
        let entered = each(|word| cells[word] & plain[word]);
        let before = self.cells.reached.layers()[y];
        self.cells.reached.layers_mut()[y] = each(|word| before[word] | entered[word]);
        self.reached_layers |= LayerSet::from(!is_empty(entered)) << y;
    }

    /// Gives `level` to the marked cells that are darker, and calls `on_brightened` with each layer of those.
    #[inline(always)]
    pub fn brighten(&mut self, level: u8, mut on_brightened: impl FnMut(usize, LayerMask)) {
        let reached_layers = core::mem::take(&mut self.reached_layers);
        for y in layers_in(reached_layers & !self.unpacked_layers) {
            self.cells.levels[y] = LevelPlanes::of_layer(self.light, y);
        }
        self.unpacked_layers |= reached_layers;

        let level = level_words(level);
        for y in layers_in(reached_layers) {
            let reached = core::mem::replace(&mut self.cells.reached.layers_mut()[y], EMPTY_LAYER);
            let levels = &mut self.cells.levels[y];
            let darker = levels.darker_than(level);
            let brightened = each(|word| reached[word] & darker[word]);
            if !is_empty(brightened) {
                levels.replace(brightened, level);
                self.changed_layers |= 1 << y;
                on_brightened(y, brightened);
            }
        }
    }

    /// The tile's new light, unless no cell got brighter.
    #[inline(always)]
    pub fn finish(mut self) -> Option<LightTile> {
        if self.changed_layers == 0 {
            return None;
        }
        let mut rows = self.light.to_rows();
        let levels = &mut self.cells.levels;
        for y in layers_in(self.changed_layers) {
            levels[y].interleave();
        }
        // A loop of its own, or the compiler would give up the vectors above.
        for y in layers_in(self.changed_layers) {
            (0..TILE_EDGE).for_each(|z| rows[y * TILE_EDGE + z] = levels[y].interleaved_row(z));
        }
        Some(LightTile::from_rows(&rows))
    }
}
