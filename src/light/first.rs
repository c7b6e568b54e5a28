//! The light of a column on its own, as if walls stood around it.

use super::{
    field::{Field, Relit},
    flood::{Flood, Layer, is_irregular},
};
use crate::{
    block::{Block, Tables},
    coords::{ColumnPos, Face},
    simd::vectorized,
    storage::{CellMask, Channel, Column, LightTile, Tile, set_bits},
};
use core::cell::RefCell;
use smallvec::SmallVec;

/// Cells that the flood leaves to the general method, by tile.
type Leftovers = Vec<(usize, CellMask)>;

/// What a tile's palette says about light.
#[derive(Clone, Copy, Default)]
struct Summary {
    /// A bit for each level that its plain or opaque blocks give.
    emissions: u16,
    dims: bool,
    has_irregular: bool,
}

/// Lights each unlit column by itself. Those that keep their light are left alone.
pub(crate) fn first_light(columns: &mut [(ColumnPos, Column)], tables: &Tables, has_sky: bool) {
    thread_local!(static FLOOD: RefCell<Flood> = RefCell::default());
    for column in columns.chunks_mut(1).filter(|column| !column[0].1.keeps_light) {
        let tiles = &mut column[0].1.tiles;
        let summaries: SmallVec<[_; 32]> = tiles.iter().map(|tile| Summary::of(tile, tables)).collect();
        let mut shaped_in_sun = Leftovers::new();
        FLOOD.with_borrow_mut(|flood| {
            vectorized(
                #[inline(always)]
                |_| {
                    flood_from_emitters(flood, tiles, &summaries, tables);
                    if has_sky {
                        flood_from_sky(flood, tiles, &summaries, tables, &mut shaped_in_sun);
                    }
                },
            );
        });
        let irregular = (0..tiles.len()).filter(|&level| summaries[level].has_irregular);
        let irregular: Leftovers = irregular
            .map(|level| (level, tiles[level].blocks.select(|block| is_irregular(tables.traits(block)))))
            .collect();
        for &channel in Channel::of_world(has_sky).iter().filter(|_| !irregular.is_empty()) {
            let sources = if channel == Channel::Sky { &shaped_in_sun[..] } else { &[] };
            let relit = finish_leftovers(Field::new(column, tables, channel, true), sources, &irregular);
            relit.into_iter().for_each(|relit| relit.apply(column));
        }
    }
}

impl Summary {
    #[inline(always)]
    fn of(tile: &Tile, tables: &Tables) -> Self {
        tile.blocks.blocks().map(|block| tables.traits(block)).fold(Self::default(), |all, traits| Self {
            emissions: all.emissions | u16::from(!traits.shaped) << (traits.emission & 15),
            dims: all.dims | (traits.opacity > 0) | traits.shaped,
            has_irregular: all.has_irregular | is_irregular(traits),
        })
    }
}

impl Relit {
    pub fn apply(self, columns: &mut [(ColumnPos, Column)]) {
        columns[self.column].1.tiles[self.level].light[self.channel as usize] = self.light;
    }
}

fn finish_leftovers(mut field: Field, sunlit: &[(usize, CellMask)], irregular: &Leftovers) -> Vec<Relit> {
    for (level, cells) in sunlit {
        for cell in cells.cells() {
            let at = field.address((0, *level), cell);
            field.raise(at, 15);
        }
    }
    for (level, cells) in irregular {
        for cell in cells.cells() {
            let at = field.address((0, *level), cell);
            field.raise(at, field.own_light(at));
            field.spread_into(at);
        }
    }
    field.spread();
    field.finish()
}

#[inline(always)]
fn flood_from_emitters(flood: &mut Flood, tiles: &mut [Tile], summaries: &[Summary], tables: &Tables) {
    let Some(highest) = summaries.iter().rposition(|summary| summary.emissions > 1) else { return };
    let levels = summaries.iter().fold(0, |levels, summary| levels | summary.emissions);
    // Light reaches no further than the next tile.
    flood.start(tiles.len().min(highest + 2), false);
    for level in (1..=levels.ilog2() as u8).rev() {
        flood.step(level, tiles, tables);
        for tile in (0..=highest).take_while(|_| levels >> level & 1 == 1) {
            if summaries[tile].emissions >> level & 1 == 1 {
                // A shaped emitter may be closed on some sides, which the flood cannot know.
                let gives_it = |block| (tables.traits(block).emission == level) & !tables.traits(block).shaped;
                flood.add_sources(tile, &tiles[tile].blocks.select(gives_it), level, tiles, tables);
            }
        }
    }
    flood.finish(|tile, light| tiles[tile].light[Channel::Block as usize] = light);
}

#[inline(always)]
fn flood_from_sky(
    flood: &mut Flood,
    tiles: &mut [Tile],
    summaries: &[Summary],
    tables: &Tables,
    shaped_in_sun: &mut Leftovers,
) {
    let lowest_sunlit = summaries.iter().rposition(|summary| summary.dims).map_or(0, |level| level + 1);
    tiles[lowest_sunlit..].iter_mut().for_each(|tile| tile.light[Channel::Sky as usize] = LightTile::Uniform(15));
    flood.start(lowest_sunlit, true);
    let (mut open, mut shaped_above): (Layer, Layer) = ([u64::MAX; 4], [0; 4]);
    for level in (0..lowest_sunlit).rev() {
        let mut sources = tiles[level].blocks.select(|block| tables.traits(block).opacity == 0);
        if summaries[level].has_irregular || shaped_above != [0; 4] {
            let shaped = tiles[level].blocks.select(|block| tables.traits(block).shaped);
            close_shaped_shafts(&mut sources, &shaped, shaped_above, level, tiles, tables);
            open = shine_down(&mut sources, open);
            shaped_in_sun.push((level, sources & shaped));
            (sources, shaped_above) = (sources & !shaped, shaped.layers()[0]);
        } else {
            open = shine_down(&mut sources, open);
        }
        flood.add_sources(level, &sources, 15, tiles, tables);
        if open == [0; 4] {
            break;
        }
    }
    for level in (1..15).rev() {
        flood.step(level, tiles, tables);
    }
    flood.finish(|tile, light| tiles[tile].light[Channel::Sky as usize] = light);
}

/// Keeps those of the `clear` cells that the shafts `open` reach from above. Returns the shafts that go on.
#[inline(always)]
fn shine_down(clear: &mut CellMask, mut open: Layer) -> Layer {
    for layer in clear.layers_mut().iter_mut().rev() {
        open = [open[0] & layer[0], open[1] & layer[1], open[2] & layer[2], open[3] & layer[3]];
        *layer = open;
    }
    open
}

/// Takes the cells whose top is closed by a shape out of `clear`.
fn close_shaped_shafts(
    clear: &mut CellMask,
    shaped: &CellMask,
    mut above: Layer,
    level: usize,
    tiles: &[Tile],
    tables: &Tables,
) {
    let block_at =
        |y: usize, xz: usize| tiles.get(y / 16).map_or(Block::AIR, |tile| tile.blocks.get((y % 16) << 8 | xz));
    for (up, shaped) in shaped.layers().iter().enumerate().rev() {
        for xz in (0..4).flat_map(|word| set_bits(shaped[word] | above[word]).map(move |bit| word * 64 + bit)) {
            let y = level * 16 + up;
            if tables.closes_light(block_at(y + 1, xz), Face::NegY, block_at(y, xz)) {
                clear.set(up << 8 | xz, false);
            }
        }
        above = *shaped;
    }
}
