//! Floods light through the plain cells of one column, a 16×16 layer at a time.
//!
//! Where every step costs 1, the cells at level `n - 1` are the unlit neighbours of those at
//! level `n`, and shifts find those for a whole layer at once.

use crate::{
    block::{Tables, Traits},
    simd::each,
    storage::{CellMask, EAST_EDGE, LightRows, LightTile, Tile, WEST_EDGE, set_bits},
};

/// One horizontal layer of a tile: four words of four rows each.
pub(super) type Layer = [u64; 4];

/// Whether light needs more than "costs 1" or "blocked" to describe a cell.
#[inline(always)]
pub(super) fn is_irregular(traits: &Traits) -> bool {
    traits.shaped | (2..15).contains(&traits.opacity)
}

/// Scratch space, to be reused from one column to the next.
#[derive(Default)]
pub(super) struct Flood {
    /// One more than the flood covers, for the sky above.
    layers: Vec<FloodLayer>,
    tiles: Vec<FloodTile>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct FloodLayer {
    /// The cells that got the latest level. It is empty between floods.
    front: Layer,
    /// Plain cells that light has not reached.
    open: Layer,
    /// Bit `k` of each cell's level.
    planes: [Layer; 4],
}

/// Has a bit for each layer of a tile.
#[derive(Clone, Copy, Default)]
struct FloodTile {
    /// Until then its layers hold what an earlier flood left.
    is_opened: bool,
    has_front: u16,
    has_light: u16,
}

#[inline(always)]
fn is_empty(layer: Layer) -> bool {
    layer[0] | layer[1] | layer[2] | layer[3] == 0
}

impl FloodLayer {
    /// `level` holds each bit of the level as a whole word.
    #[inline(always)]
    fn light(&mut self, cells: Layer, level: [u64; 4]) {
        self.open = each(|word| self.open[word] & !cells[word]);
        for (plane, bit) in self.planes.iter_mut().zip(level) {
            *plane = each(|word| plane[word] | cells[word] & bit);
        }
    }

    /// Turns the planes into rows of nibbles, by trading index bits between and within words.
    /// Row `z` ends up in `planes[z % 4][z / 4]`.
    #[inline(always)]
    fn interleave(&mut self) {
        #[inline(always)]
        fn trade(low: &mut Layer, high: &mut Layer, shift: u32, mask: u64) {
            let moved = each(|word| (low[word] >> shift ^ high[word]) & mask);
            (*low, *high) = (each(|word| low[word] ^ moved[word] << shift), each(|word| high[word] ^ moved[word]));
        }

        let [mut a, mut b, mut c, mut d] = self.planes;
        for (shift, mask) in [(1, 0x5555_5555_5555_5555), (4, 0x0f0f_0f0f_0f0f_0f0f), (16, 0x0000_ffff_0000_ffff)] {
            trade(&mut a, &mut b, shift, mask);
            trade(&mut c, &mut d, shift, mask);
        }
        for (shift, mask) in [(2, 0x3333_3333_3333_3333), (8, 0x00ff_00ff_00ff_00ff), (32, 0x0000_0000_ffff_ffff)] {
            trade(&mut a, &mut c, shift, mask);
            trade(&mut b, &mut d, shift, mask);
        }
        self.planes = [a, b, c, d];
    }
}

#[inline(always)]
fn spread_bits(level: u8) -> [u64; 4] {
    each(|bit| 0_u64.wrapping_sub(u64::from(level >> bit & 1)))
}

impl Flood {
    /// Starts over in the lowest `height` tiles of a column, with or without full sky light above them.
    #[inline(always)]
    pub fn start(&mut self, height: usize, under_sky: bool) {
        self.layers.resize(self.layers.len().max(height * 16 + 1), FloodLayer::default());
        self.layers[height * 16].front = [if under_sky { u64::MAX } else { 0 }; 4];
        self.tiles.clear();
        self.tiles.resize(height + 1, FloodTile::default());
        self.tiles[height].has_front = under_sky.into();
    }

    #[inline(always)]
    fn open(&mut self, tile: usize, column: &[Tile], tables: &Tables) {
        if !core::mem::replace(&mut self.tiles[tile].is_opened, true) {
            let plain =
                column[tile].blocks.select(|block| (tables.traits(block).opacity <= 1) & !tables.traits(block).shaped);
            for (layer, &open) in self.layers[tile * 16..][..16].iter_mut().zip(plain.layers()) {
                (layer.open, layer.planes) = (open, [[0; 4]; 4]);
            }
        }
    }

    /// Gives `level` to those of a tile's `cells` that have none yet. Call it after the step to that level.
    #[inline(always)]
    pub fn add_sources(&mut self, tile: usize, cells: &CellMask, level: u8, column: &[Tile], tables: &Tables) {
        self.open(tile, column, tables);
        let (level, mut added) = (spread_bits(level), 0);
        for (y, (layer, &cells)) in self.layers[tile * 16..][..16].iter_mut().zip(cells.layers()).enumerate() {
            if !is_empty(cells) {
                let [a, b, c, d] = layer.planes;
                let new = each(|word| cells[word] & !(a[word] | b[word] | c[word] | d[word]));
                layer.front = each(|word| layer.front[word] | new[word]);
                layer.light(new, level);
                added |= 1 << y;
            }
        }
        self.tiles[tile].has_front |= added;
        self.tiles[tile].has_light |= added;
    }

    /// Gives `level` to the open neighbours of the front, which become the front.
    #[inline(always)]
    pub fn step(&mut self, level: u8, column: &[Tile], tables: &Tables) {
        let (height, level) = (self.tiles.len() - 1, spread_bits(level));
        // Before a gap in the layers visited there is always one without a front, so `below` needs no reset.
        let (mut below, mut had_front_below) = ([0; 4], 0);
        for tile in 0..height {
            let had_front = self.tiles[tile].has_front;
            let reached = had_front
                | had_front << 1
                | had_front >> 1
                | had_front_below >> 15
                | self.tiles[tile + 1].has_front << 15;
            had_front_below = had_front;
            if reached == 0 {
                continue;
            }
            self.open(tile, column, tables);
            let (layers, mut has_front) = (&mut self.layers[tile * 16..][..17], 0);
            for y in set_bits(reached.into()).map(|y| y & 15) {
                let (above, layer) = (layers[y + 1].front, &mut layers[y]);
                let here @ [a, b, c, d] = layer.front;
                let (north, south) = ([0, a, b, c], [b, c, d, 0]);
                let along_x = each(|word| (here[word] & !EAST_EDGE) << 1 | (here[word] & !WEST_EDGE) >> 1);
                let along_z = each(|word| here[word] << 16 | here[word] >> 16 | north[word] >> 48 | south[word] << 48);
                let new = each(|word| (along_x[word] | along_z[word] | below[word] | above[word]) & layer.open[word]);
                layer.front = new;
                layer.light(new, level);
                has_front |= u16::from(!is_empty(new)) << y;
                below = here;
            }
            self.tiles[tile].has_front = has_front;
            self.tiles[tile].has_light |= has_front;
        }
        (self.layers[height * 16].front, self.tiles[height].has_front) = ([0; 4], 0);
    }

    /// Ends the flood, and calls `put` with the light of each tile that it reached.
    #[inline(always)]
    pub fn finish(&mut self, mut put: impl FnMut(usize, LightTile)) {
        for (index, tile) in self.tiles.iter().enumerate().filter(|(_, tile)| tile.has_light != 0) {
            let (mut rows, layers): (LightRows, _) = ([0; 256], &mut self.layers[index * 16..][..16]);
            for y in set_bits(tile.has_light.into()) {
                layers[y & 15].front = [0; 4];
                layers[y & 15].interleave();
            }
            // A loop of its own, or the compiler would give up the vectors above.
            for y in set_bits(tile.has_light.into()).map(|y| y & 15) {
                (0..16).for_each(|z| rows[y * 16 + z] = layers[y].planes[z % 4][z / 4]);
            }
            put(index, LightTile::from_rows(&rows));
        }
    }
}
