//! Floods light through the plain cells of one column, a 16×16 layer at a time.
//!
//! Where every step costs 1, the cells at level `n - 1` are the unlit neighbours of those at
//! level `n`, and shifts find those for a whole layer at once.

use crate::{
    block::{Tables, Traits},
    coords::{LAST_IN_TILE, TILE_EDGE, TILE_ROWS},
    simd::each,
    storage::{
        CellMask, EAST_EDGE, EMPTY_LAYER, FULL_LAYER, LEVEL_BITS, LayerMask, LightRows, LightTile, MAX_LIGHT, Tile,
        WEST_EDGE, WORD_CELLS, broadcast, set_bits,
    },
};

const ROWS_PER_WORD: usize = WORD_CELLS / TILE_EDGE;
/// Shifting a word by this moves its cells one step along z.
const ROW_SHIFT: usize = TILE_EDGE;
/// Shifting a word by this moves its last row to the place of its first, or the reverse.
const LAST_ROW_SHIFT: usize = WORD_CELLS - ROW_SHIFT;

/// Each bit of a light level, as a whole word.
type LevelWords = [u64; LEVEL_BITS];
/// A bit for each layer of a tile.
type LayerSet = u16;

/// Whether light needs more than "costs 1" or "blocked" to describe a cell.
#[inline(always)]
pub(super) fn is_irregular(traits: &Traits) -> bool {
    traits.shaped | (2..MAX_LIGHT).contains(&traits.opacity)
}

/// Whether light enters a cell from every side at a cost of 1.
#[inline(always)]
fn is_plain(traits: &Traits) -> bool {
    (traits.opacity <= 1) & !traits.shaped
}

/// Scratch space, to be reused from one column to the next.
#[derive(Default)]
pub(super) struct Flood {
    /// At least one more than the flood covers, for the sky above.
    layers: Vec<FloodLayer>,
    /// One more than the flood covers, likewise.
    tiles: Vec<FloodTile>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct FloodLayer {
    /// The cells that got the latest level. It is empty between floods.
    front: LayerMask,
    /// Plain cells that light has not reached.
    unlit: LayerMask,
    /// Plane `k` holds bit `k` of each cell's level.
    planes: [LayerMask; LEVEL_BITS],
}

#[derive(Clone, Copy, Default)]
struct FloodTile {
    /// Until then its layers hold what an earlier flood left.
    is_prepared: bool,
    layers_with_front: LayerSet,
    layers_with_light: LayerSet,
}

#[inline(always)]
fn is_empty(layer: LayerMask) -> bool {
    layer[0] | layer[1] | layer[2] | layer[3] == 0
}

#[inline(always)]
fn level_words(level: u8) -> LevelWords {
    each(|bit| broadcast((level >> bit) & 1 == 1))
}

/// The y of each layer in the set, lowest first. The remainder spares bounds checks.
#[inline(always)]
fn layers_in(set: LayerSet) -> impl Iterator<Item = usize> {
    set_bits(set.into()).map(|y| y % TILE_EDGE)
}

/// The cells one step along x from any of `cells`.
#[inline(always)]
fn neighbors_along_x(cells: LayerMask) -> LayerMask {
    // Without the masks, a cell at the end of a row would wrap into the next row.
    each(|word| ((cells[word] & !EAST_EDGE) << 1) | ((cells[word] & !WEST_EDGE) >> 1))
}

/// The cells one step along z from any of `cells`.
#[inline(always)]
fn neighbors_along_z(cells: LayerMask) -> LayerMask {
    let [a, b, c, d] = cells;
    let word_to_north = [0, a, b, c];
    let word_to_south = [b, c, d, 0];
    each(|word| {
        (cells[word] << ROW_SHIFT)
            | (cells[word] >> ROW_SHIFT)
            | (word_to_north[word] >> LAST_ROW_SHIFT)
            | (word_to_south[word] << LAST_ROW_SHIFT)
    })
}

/// The bits of a word that lie in the lower half of each group of `2 * width` bits.
const fn lower_halves(width: u32) -> u64 {
    u64::MAX / ((1_u64 << width) + 1)
}

/// Swaps the upper half of each group of `2 * WIDTH` bits in `low` with the lower half of that group in `high`.
#[inline(always)]
fn swap_halves<const WIDTH: u32>(low: &mut LayerMask, high: &mut LayerMask) {
    let mask = const { lower_halves(WIDTH) };
    let differing = each(|word| ((low[word] >> WIDTH) ^ high[word]) & mask);
    *low = each(|word| low[word] ^ (differing[word] << WIDTH));
    *high = each(|word| high[word] ^ differing[word]);
}

impl FloodLayer {
    /// Gives a level to `cells`, which have none yet.
    #[inline(always)]
    fn light(&mut self, cells: LayerMask, level: LevelWords) {
        self.unlit = each(|word| self.unlit[word] & !cells[word]);
        for (plane, bit) in self.planes.iter_mut().zip(level) {
            *plane = each(|word| plane[word] | (cells[word] & bit));
        }
    }

    /// The cells whose level is above 0.
    #[inline(always)]
    fn lit(&self) -> LayerMask {
        let [a, b, c, d] = self.planes;
        each(|word| a[word] | b[word] | c[word] | d[word])
    }

    /// Turns the planes into rows of nibbles, for [`Self::interleaved_row`].
    ///
    /// It is a transposition: each swap trades one bit of a plane's number for one bit of a place in a word.
    #[inline(always)]
    fn interleave(&mut self) {
        let [mut a, mut b, mut c, mut d] = self.planes;

        swap_halves::<1>(&mut a, &mut b);
        swap_halves::<1>(&mut c, &mut d);
        swap_halves::<4>(&mut a, &mut b);
        swap_halves::<4>(&mut c, &mut d);
        swap_halves::<16>(&mut a, &mut b);
        swap_halves::<16>(&mut c, &mut d);

        swap_halves::<2>(&mut a, &mut c);
        swap_halves::<2>(&mut b, &mut d);
        swap_halves::<8>(&mut a, &mut c);
        swap_halves::<8>(&mut b, &mut d);
        swap_halves::<32>(&mut a, &mut c);
        swap_halves::<32>(&mut b, &mut d);

        self.planes = [a, b, c, d];
    }

    /// The sixteen levels of row `z`, after [`Self::interleave`].
    #[inline(always)]
    fn interleaved_row(&self, z: usize) -> u64 {
        self.planes[z % ROWS_PER_WORD][z / ROWS_PER_WORD]
    }
}

impl Flood {
    /// Starts over in the lowest `tile_count` tiles of a column, with or without full sky light above them.
    #[inline(always)]
    pub fn start(&mut self, tile_count: usize, under_sky: bool) {
        let sky_layer = tile_count * TILE_EDGE;
        self.layers.resize(self.layers.len().max(sky_layer + 1), FloodLayer::default());
        self.layers[sky_layer].front = if under_sky { FULL_LAYER } else { EMPTY_LAYER };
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
        let plain = column[tile_index].blocks.select(|block| is_plain(tables.traits(block)));
        let layers = &mut self.layers[tile_index * TILE_EDGE..][..TILE_EDGE];
        for (layer, &plain) in layers.iter_mut().zip(plain.layers()) {
            layer.unlit = plain;
            layer.planes = [EMPTY_LAYER; LEVEL_BITS];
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
                let lit = layer.lit();
                let new = each(|word| sources[word] & !lit[word]);
                layer.front = each(|word| layer.front[word] | new[word]);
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
                let above = layers[y + 1].front;
                let layer = &mut layers[y];
                let here = layer.front;
                let along_x = neighbors_along_x(here);
                let along_z = neighbors_along_z(here);
                let new = each(|word| (along_x[word] | along_z[word] | below[word] | above[word]) & layer.unlit[word]);
                layer.front = new;
                layer.light(new, level);
                new_fronts |= LayerSet::from(!is_empty(new)) << y;
                below = here;
            }
            self.tiles[tile_index].layers_with_front = new_fronts;
            self.tiles[tile_index].layers_with_light |= new_fronts;
        }
        // The sky is part of the first front only.
        self.layers[tile_count * TILE_EDGE].front = EMPTY_LAYER;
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
                layers[y].front = EMPTY_LAYER;
                layers[y].interleave();
            }
            // A loop of its own, or the compiler would give up the vectors above.
            for y in layers_in(tile.layers_with_light) {
                (0..TILE_EDGE).for_each(|z| rows[y * TILE_EDGE + z] = layers[y].interleaved_row(z));
            }
            put(tile_index, LightTile::from_rows(&rows));
        }
    }
}
