//! One tile of an [`AreaFlood`](super::area_flood::AreaFlood).

use super::{
    border::Side,
    channels::has_color,
    front::{Front, Fronts, Outline},
    layer::{LayerSet, LevelPlanes, is_empty, is_irregular, is_plain, layers_in, level_words},
};
use crate::{
    block::{Block, Tables},
    coords::{TILE_EDGE, cell_y},
    simd::each,
    storage::{CellMask, Channel, EMPTY_LAYER, LayerMask, LightTile, Tile},
};

/// One channel of a tile's light while it is being brightened. It is reused from one flood to the next.
pub(super) struct Page {
    plain: CellMask,
    /// None in most tiles, which have no such cell.
    irregular: Option<Box<CellMask>>,
    /// The cells that get the next level, unless they are as bright already.
    reached: CellMask,
    /// A layer is unpacked when light first reaches it. Until then it holds leftovers.
    levels: [LevelPlanes; TILE_EDGE],
    reached_layers: LayerSet,
    unpacked_layers: LayerSet,
    changed_layers: LayerSet,
    /// See [`has_color`].
    pub has_color: bool,
}

impl Default for Page {
    fn default() -> Self {
        Self {
            plain: CellMask::EMPTY,
            irregular: None,
            reached: CellMask::EMPTY,
            levels: Default::default(),
            reached_layers: 0,
            unpacked_layers: 0,
            changed_layers: 0,
            has_color: false,
        }
    }
}

impl Page {
    /// Starts over with the blocks of `tile`.
    #[inline(always)]
    pub fn start(&mut self, tile: &Tile, channel: Channel, tables: &Tables) {
        let blocks = &tile.blocks;
        self.plain = blocks.select(|block| is_plain(tables.traits(block), channel));
        let irregular = |block: Block| is_irregular(tables.traits(block), channel);
        // One look at the palette answers both questions for most tiles.
        let is_unusual =
            tile.light.is_colored() || blocks.holds(|block| irregular(block) | tables.traits(block).colors_light);
        self.irregular = (is_unusual && blocks.holds(irregular)).then(|| Box::new(blocks.select(irregular)));
        self.has_color = is_unusual && has_color(tile, tables);
        self.reached = CellMask::EMPTY;
        self.reached_layers = 0;
        self.unpacked_layers = 0;
        self.changed_layers = 0;
    }

    #[inline(always)]
    pub fn has_irregular(&self) -> bool {
        self.irregular.is_some()
    }

    /// The irregular ones among `cells` of layer `y`, if there are any.
    #[inline(always)]
    pub fn irregular_among(&self, y: usize, cells: LayerMask) -> Option<LayerMask> {
        let irregular = self.irregular.as_ref()?.layers()[y % TILE_EDGE];
        let found = each(|word| cells[word] & irregular[word]);
        (!is_empty(found)).then_some(found)
    }

    /// Marks the plain cells of `layers` that are one step from `fronts`. It comes before any other mark.
    #[inline(always)]
    pub fn reach_plain(&mut self, fronts: &Fronts, layers: LayerSet) {
        let mut reached_layers: LayerSet = 0;
        for y in layers_in(layers) {
            let plain = self.plain.layers()[y];
            let stepped = fronts.step(y);
            let entered = each(|word| stepped[word] & plain[word]);
            self.reached.layers_mut()[y] = entered;
            reached_layers |= LayerSet::from(!is_empty(entered)) << y;
        }
        self.reached_layers = reached_layers;
    }

    /// Marks a cell of any kind for the next [`Self::brighten`].
    #[inline(always)]
    pub fn reach_cell(&mut self, cell: usize) {
        self.reached.set(cell, true);
        self.reached_layers |= 1 << cell_y(cell);
    }

    /// [`Self::reach_cell`] for some `places` of a side.
    #[inline(always)]
    pub fn reach_side(&mut self, side: Side, places: &LayerMask) {
        self.reached_layers |= side.add_cells(places, &mut self.reached);
    }

    /// Gives `level` to the marked cells that are darker, and puts those in the empty `front`.
    ///
    /// `light` is what the tile had before the flood.
    #[inline(always)]
    pub fn brighten(&mut self, light: &LightTile, level: u8, front: &mut Front) -> Outline {
        let reached_layers = core::mem::take(&mut self.reached_layers);
        for y in layers_in(reached_layers & !self.unpacked_layers) {
            self.levels[y] = LevelPlanes::of_layer(light, y);
        }
        self.unpacked_layers |= reached_layers;

        let level = level_words(level);
        let Outline { mut layers, mut shafts } = Outline::EMPTY;
        for y in layers_in(reached_layers) {
            let reached = core::mem::replace(&mut self.reached.layers_mut()[y], EMPTY_LAYER);
            let darker = self.levels[y].darker_than(level);
            let brightened = each(|word| reached[word] & darker[word]);
            // Writing an empty layer costs less than a mispredicted branch around it.
            self.levels[y].replace(brightened, level);
            front[y].set(brightened);
            layers |= LayerSet::from(!is_empty(brightened)) << y;
            shafts = each(|word| shafts[word] | brightened[word]);
        }
        self.changed_layers |= layers;
        Outline { layers, shafts }
    }

    /// What the flood has made of `light`, unless no cell got brighter.
    #[inline(always)]
    pub fn finish(&mut self, light: &LightTile) -> Option<LightTile> {
        if self.changed_layers == 0 {
            return None;
        }
        let mut rows = light.to_rows();
        for y in layers_in(self.changed_layers) {
            self.levels[y].interleave();
        }
        // A loop of its own, or the compiler would give up the vectors above.
        for y in layers_in(self.changed_layers) {
            (0..TILE_EDGE).for_each(|z| rows[y * TILE_EDGE + z] = self.levels[y].interleaved_row(z));
        }
        Some(LightTile::from_rows(&rows))
    }
}
