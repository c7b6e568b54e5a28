//! The light of a column on its own, as if walls stood around it.
//!
//! A [`Flood`] lights the plain cells, many at a time. A [`LightVolume`] then finishes the irregular ones.

use super::{
    flood::Flood,
    layer::is_irregular,
    relit::Relit,
    volume::{LightVolume, Slot},
};
use crate::{
    block::{Block, Tables},
    coords::{ColumnPos, Face, TILE_EDGE, cell_in_shaft},
    simd::{each, vectorized},
    storage::{
        CellMask, Channel, Column, EMPTY_LAYER, FULL_LAYER, LayerMask, LightTile, MAX_LIGHT, Tile, WORD_CELLS, set_bits,
    },
};
use core::cell::RefCell;
use smallvec::SmallVec;

/// Cells of one tile that the flood leaves to the [`LightVolume`].
struct Leftover {
    tile_index: usize,
    cells: CellMask,
}

/// What a tile's palette says about one channel.
#[derive(Clone, Copy, Default)]
struct Summary {
    /// The levels that its blocks give, but for the shaped ones.
    emissions: LevelSet,
    /// Whether any of its blocks can weaken or stop light.
    dims: bool,
    has_irregular: bool,
    /// Whether any of its blocks gives or filters a colour.
    colors_light: bool,
}

/// One for each tile of a column. A world up to 512 blocks high needs no allocation.
type Summaries = SmallVec<[Summary; 32]>;

/// A bit for each light level.
#[derive(Clone, Copy, Default)]
struct LevelSet(u16);

/// Lights each unlit column by itself. Those that keep their light are left alone.
pub(crate) fn first_light(columns: &mut [(ColumnPos, Column)], tables: &Tables, has_sky: bool) {
    for entry in columns.iter_mut().filter(|(_, column)| !column.keeps_light) {
        let summarize = |column: &Column, channel: Channel| -> Summaries {
            column.tiles.iter().map(|tile| Summary::of(tile, channel, tables)).collect()
        };
        // Sky light is stopped as white light is, so the two share these.
        let white = summarize(&entry.1, Channel::Block);
        let has_color = white.iter().any(|summary| summary.colors_light);
        let channels: &[Channel] = match (has_sky, has_color) {
            (true, false) => &[Channel::Block, Channel::Sky],
            (true, true) => &[Channel::Sky],
            (false, false) => &[Channel::Block],
            (false, true) => &[],
        };
        light_alike(entry, channels, &white, tables);
        if has_color {
            for color in Channel::COLORS {
                let summaries = summarize(&entry.1, color);
                light_alike(entry, &[color], &summaries, tables);
            }
        }
    }
}

/// Lights `channels`, which every block must stop alike.
fn light_alike(entry: &mut (ColumnPos, Column), channels: &[Channel], summaries: &[Summary], tables: &Tables) {
    thread_local!(static FLOOD: RefCell<Flood> = RefCell::default());
    let Some(&any_channel) = channels.first() else { return };
    let tiles = &mut entry.1.tiles;
    let mut shaped_in_sun = Vec::new();
    FLOOD.with_borrow_mut(|flood| {
        vectorized(
            #[inline(always)]
            |_| {
                for &channel in channels {
                    if channel == Channel::Sky {
                        flood_from_sky(flood, tiles, summaries, tables, &mut shaped_in_sun);
                    } else {
                        flood_from_emitters(flood, tiles, channel, summaries, tables);
                    }
                }
            },
        );
    });
    let irregular = irregular_cells(tiles, any_channel, summaries, tables);
    if irregular.is_empty() {
        return;
    }
    let alone = core::slice::from_mut(entry);
    for &channel in channels {
        let sunlit: &[Leftover] = if channel == Channel::Sky { &shaped_in_sun[..] } else { &[] };
        let volume = LightVolume::new(alone, tables, channel);
        for relit in finish_leftovers(volume, sunlit, &irregular) {
            relit.apply(alone);
        }
    }
}

impl Summary {
    #[inline(always)]
    fn of(tile: &Tile, channel: Channel, tables: &Tables) -> Self {
        tile.blocks.blocks().map(|block| tables.traits(block)).fold(Self::default(), |all, traits| Self {
            emissions: all.emissions.union(LevelSet::only_if(channel.emission(traits), !traits.shaped)),
            dims: all.dims | (channel.opacity(traits) > 0) | traits.shaped,
            has_irregular: all.has_irregular | is_irregular(traits, channel),
            colors_light: all.colors_light | traits.colors_light,
        })
    }
}

impl LevelSet {
    /// Just `level` or nothing, without a branch.
    #[inline(always)]
    fn only_if(level: u8, is_included: bool) -> Self {
        Self(u16::from(is_included).wrapping_shl(level.into()))
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    fn contains(self, level: u8) -> bool {
        (self.0 >> level) & 1 == 1
    }

    /// Whether it holds a level above 0.
    #[inline(always)]
    fn has_light(self) -> bool {
        self.0 > 1
    }

    /// # Panics
    /// If it is empty.
    #[inline(always)]
    fn brightest(self) -> u8 {
        self.0.ilog2() as u8
    }
}

fn irregular_cells(tiles: &[Tile], channel: Channel, summaries: &[Summary], tables: &Tables) -> Vec<Leftover> {
    let mut leftovers = Vec::new();
    for (tile_index, (tile, summary)) in tiles.iter().zip(summaries).enumerate() {
        if summary.has_irregular {
            let cells = tile.blocks.select(|block| is_irregular(tables.traits(block), channel));
            leftovers.push(Leftover { tile_index, cells });
        }
    }
    leftovers
}

/// `volume` holds one column.
fn finish_leftovers(mut volume: LightVolume, sunlit: &[Leftover], irregular: &[Leftover]) -> Vec<Relit> {
    for leftover in sunlit {
        let slot = Slot { column: 0, tile_index: leftover.tile_index };
        for cell in leftover.cells.cells() {
            let at = volume.address(slot, cell);
            volume.raise(at, MAX_LIGHT);
        }
    }
    for leftover in irregular {
        let slot = Slot { column: 0, tile_index: leftover.tile_index };
        for cell in leftover.cells.cells() {
            let at = volume.address(slot, cell);
            volume.raise(at, volume.own_light(at));
            volume.spread_into(at);
        }
    }
    volume.spread();
    volume.finish()
}

#[inline(always)]
fn flood_from_emitters(
    flood: &mut Flood,
    tiles: &mut [Tile],
    channel: Channel,
    summaries: &[Summary],
    tables: &Tables,
) {
    let Some(highest_emitting) = summaries.iter().rposition(|summary| summary.emissions.has_light()) else { return };
    let emissions = summaries.iter().fold(LevelSet::default(), |all, summary| all.union(summary.emissions));
    // Light reaches no further than the next tile.
    let highest_reached = highest_emitting + 1;
    flood.start(tiles.len().min(highest_reached + 1), channel);
    for level in (1..=emissions.brightest()).rev() {
        flood.step(level, tiles, tables);
        if !emissions.contains(level) {
            continue;
        }
        for (tile_index, summary) in summaries[..=highest_emitting].iter().enumerate() {
            if summary.emissions.contains(level) {
                // A shaped emitter may be closed on some sides, which the flood cannot know.
                let emits_level =
                    |block| (channel.emission(tables.traits(block)) == level) & !tables.traits(block).shaped;
                let emitters = tiles[tile_index].blocks.select(emits_level);
                flood.add_sources(tile_index, &emitters, level, tiles, tables);
            }
        }
    }
    flood.finish(|tile_index, light| tiles[tile_index].light.set(channel, light));
}

/// Shaped cells under the open sky go to `shaped_in_sun`, since the flood cannot tell where their light goes.
#[inline(always)]
fn flood_from_sky(
    flood: &mut Flood,
    tiles: &mut [Tile],
    summaries: &[Summary],
    tables: &Tables,
    shaped_in_sun: &mut Vec<Leftover>,
) {
    // The tiles above the highest one that dims are in full sun throughout.
    let flooded_tiles = summaries.iter().rposition(|summary| summary.dims).map_or(0, |highest| highest + 1);
    for tile in &mut tiles[flooded_tiles..] {
        tile.light.set(Channel::Sky, LightTile::Uniform(MAX_LIGHT));
    }
    flood.start(flooded_tiles, Channel::Sky);
    let mut open_shafts = FULL_LAYER;
    // The shaped cells in the bottom layer of the tile above.
    let mut shaped_above = EMPTY_LAYER;
    for tile_index in (0..flooded_tiles).rev() {
        let mut sources = tiles[tile_index].blocks.select(|block| tables.traits(block).opacity == 0);
        if summaries[tile_index].has_irregular || shaped_above != EMPTY_LAYER {
            let shaped = tiles[tile_index].blocks.select(|block| tables.traits(block).shaped);
            close_shaped_shafts(&mut sources, &shaped, shaped_above, tile_index, tiles, tables);
            open_shafts = shine_down(&mut sources, open_shafts);
            shaped_in_sun.push(Leftover { tile_index, cells: sources & shaped });
            sources = sources & !shaped;
            shaped_above = shaped.layers()[0];
        } else {
            open_shafts = shine_down(&mut sources, open_shafts);
        }
        flood.add_sources(tile_index, &sources, MAX_LIGHT, tiles, tables);
        if open_shafts == EMPTY_LAYER {
            break;
        }
    }
    for level in (1..MAX_LIGHT).rev() {
        flood.step(level, tiles, tables);
    }
    flood.finish(|tile_index, light| tiles[tile_index].light.set(Channel::Sky, light));
}

/// Keeps those of the `clear` cells that the shafts `open` reach from above. Returns the shafts that go on.
#[inline(always)]
fn shine_down(clear: &mut CellMask, mut open: LayerMask) -> LayerMask {
    for layer in clear.layers_mut().iter_mut().rev() {
        open = each(|word| open[word] & layer[word]);
        *layer = open;
    }
    open
}

/// Takes the cells whose top is closed by a shape out of `clear`.
fn close_shaped_shafts(
    clear: &mut CellMask,
    shaped: &CellMask,
    mut shaped_above: LayerMask,
    tile_index: usize,
    tiles: &[Tile],
    tables: &Tables,
) {
    // `height` counts from the floor. Above the world there is air.
    let block_at = |shaft: usize, height: usize| match tiles.get(height / TILE_EDGE) {
        Some(tile) => tile.blocks.get(cell_in_shaft(shaft, height % TILE_EDGE)),
        None => Block::AIR,
    };
    for (y, shaped_here) in shaped.layers().iter().enumerate().rev() {
        let height = tile_index * TILE_EDGE + y;
        let may_be_closed = each(|word| shaped_here[word] | shaped_above[word]);
        for (word, shafts) in may_be_closed.into_iter().enumerate() {
            for bit in set_bits(shafts) {
                let shaft = word * WORD_CELLS + bit;
                if tables.closes_light(block_at(shaft, height + 1), Face::NegY, block_at(shaft, height)) {
                    clear.set(cell_in_shaft(shaft, y), false);
                }
            }
        }
        shaped_above = *shaped_here;
    }
}
