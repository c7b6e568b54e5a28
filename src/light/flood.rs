//! Floods light through the plain cells of one column, a 16×16 layer at a time.
//!
//! Where every step costs 1, the cells at level `n - 1` are the unlit neighbours of those at
//! level `n`, and shifts find those for a whole layer at once.

use super::{
    front::FrontLayer,
    layer::{LayerSet, LevelPlanes, LevelWords, is_empty, is_plain, layers_in, level_words},
};
use crate::{
    block::Tables,
    coords::{LAST_IN_TILE, TILE_EDGE, TILE_ROWS},
    simd::each,
    storage::{CellMask, Channel, EMPTY_LAYER, FULL_LAYER, LayerMask, LightRows, LightTile, Tile},
};

/// Scratch space, to be reused from one column to the next.
#[derive(Default)]
pub(super) struct Flood {
    /// At least one more than the flood covers, for the sky above.
    layers: Vec<FloodLayer>,
    /// One more than the flood covers, likewise.
    tiles: Vec<FloodTile>,
    channel: Channel,
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct FloodLayer {
    /// The cells that got the latest level. It is empty between floods.
    front: FrontLayer,
    /// Plain cells that light has not reached.
    unlit: LayerMask,
    levels: LevelPlanes,
}

#[derive(Clone, Copy, Default)]
struct FloodTile {
    /// Until then its layers hold what an earlier flood left.
    is_prepared: bool,
    layers_with_front: LayerSet,
    layers_with_light: LayerSet,
}

impl FloodLayer {
    /// Gives a level to `cells`, which have none yet.
    #[inline(always)]
    fn light(&mut self, cells: LayerMask, level: LevelWords) {
        self.unlit = each(|word| self.unlit[word] & !cells[word]);
        self.levels.add(cells, level);
    }
}

impl Flood {
    /// Starts over in the lowest `tile_count` tiles of a column. Sky light is full above them.
    #[inline(always)]
    pub fn start(&mut self, tile_count: usize, channel: Channel) {
        self.channel = channel;
        let under_sky = channel == Channel::Sky;
        let sky_layer = tile_count * TILE_EDGE;
        self.layers.resize(self.layers.len().max(sky_layer + 1), FloodLayer::default());
        self.layers[sky_layer].front.set(if under_sky { FULL_LAYER } else { EMPTY_LAYER });
        self.tiles.clear();
        self.tiles.resize(tile_count + 1, FloodTile::default());
        // The sky is the bottom layer of the extra tile.
        self.tiles[tile_count].layers_with_front = under_sky.into();
    }

    /// Resets a tile's layers when the flood first reaches it.
    #[inline(always)]
    fn prepare(&mut self, tile_index: usize, column: &[Tile], tables: &Tables) {
        let was_prepared = core::mem::replace(&mut self.tiles[tile_index].is_prepared, true);
        if was_prepared {
            return;
        }
        let channel = self.channel;
        let plain = column[tile_index].blocks.select(|block| is_plain(tables.traits(block), channel));
        let layers = &mut self.layers[tile_index * TILE_EDGE..][..TILE_EDGE];
        for (layer, &plain) in layers.iter_mut().zip(plain.layers()) {
            layer.unlit = plain;
            layer.levels = LevelPlanes::default();
        }
    }

    /// Gives `level` to those of a tile's `cells` that have none yet. Call it after the step to that level.
    #[inline(always)]
    pub fn add_sources(&mut self, tile_index: usize, cells: &CellMask, level: u8, column: &[Tile], tables: &Tables) {
        self.prepare(tile_index, column, tables);
        let level = level_words(level);
        let layers = &mut self.layers[tile_index * TILE_EDGE..][..TILE_EDGE];
        let mut with_sources: LayerSet = 0;
        for (y, (layer, &sources)) in layers.iter_mut().zip(cells.layers()).enumerate() {
            if !is_empty(sources) {
                let lit = layer.levels.lit();
                let new = each(|word| sources[word] & !lit[word]);
                let front = layer.front.cells();
                layer.front.set(each(|word| front[word] | new[word]));
                layer.light(new, level);
                with_sources |= 1 << y;
            }
        }
        self.tiles[tile_index].layers_with_front |= with_sources;
        self.tiles[tile_index].layers_with_light |= with_sources;
    }

    /// Gives `level` to the unlit neighbours of the front, which become the front.
    #[inline(always)]
    pub fn step(&mut self, level: u8, column: &[Tile], tables: &Tables) {
        let tile_count = self.tiles.len() - 1;
        let level = level_words(level);
        // Fronts are replaced from the floor up, so these two carry what lay below before this step.
        // Before a gap in the layers visited there is always one without a front, so `below` needs no reset.
        let mut below = EMPTY_LAYER;
        let mut fronts_in_tile_below: LayerSet = 0;
        for tile_index in 0..tile_count {
            let fronts = self.tiles[tile_index].layers_with_front;
            let from_within = fronts | (fronts << 1) | (fronts >> 1);
            let from_below = fronts_in_tile_below >> LAST_IN_TILE;
            let from_above = self.tiles[tile_index + 1].layers_with_front << LAST_IN_TILE;
            let reached = from_within | from_below | from_above;
            fronts_in_tile_below = fronts;
            if reached == 0 {
                continue;
            }
            self.prepare(tile_index, column, tables);
            // The tile's layers, and the one above them.
            let layers = &mut self.layers[tile_index * TILE_EDGE..][..TILE_EDGE + 1];
            let mut new_fronts: LayerSet = 0;
            for y in layers_in(reached) {
                let above = layers[y + 1].front.cells();
                let layer = &mut layers[y];
                let here = layer.front.cells();
                let beside = layer.front.neighbors();
                let new = each(|word| (beside[word] | below[word] | above[word]) & layer.unlit[word]);
                layer.front.set(new);
                layer.light(new, level);
                new_fronts |= LayerSet::from(!is_empty(new)) << y;
                below = here;
            }
            self.tiles[tile_index].layers_with_front = new_fronts;
            self.tiles[tile_index].layers_with_light |= new_fronts;
        }
        // The sky is part of the first front only.
        self.layers[tile_count * TILE_EDGE].front.set(EMPTY_LAYER);
        self.tiles[tile_count].layers_with_front = 0;
    }

    /// Ends the flood, and calls `put` with the index and the light of each tile that it reached.
    #[inline(always)]
    pub fn finish(&mut self, mut put: impl FnMut(usize, LightTile)) {
        for (tile_index, tile) in self.tiles.iter().enumerate() {
            if tile.layers_with_light == 0 {
                continue;
            }
            let mut rows: LightRows = [0; TILE_ROWS];
            let layers = &mut self.layers[tile_index * TILE_EDGE..][..TILE_EDGE];
            for y in layers_in(tile.layers_with_light) {
                layers[y].front.set(EMPTY_LAYER);
                layers[y].levels.interleave();
            }
            // A loop of its own, or the compiler would give up the vectors above.
            for y in layers_in(tile.layers_with_light) {
                (0..TILE_EDGE).for_each(|z| rows[y * TILE_EDGE + z] = layers[y].levels.interleaved_row(z));
            }
            put(tile_index, LightTile::from_rows(&rows));
        }
    }
}
