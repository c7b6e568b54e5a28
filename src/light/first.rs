//! The light of a chunk on its own, as if walls stood around it.

use super::{
    field::{Field, Relit},
    flood::{Flood, Layer, is_irregular},
};
use crate::{
    block::{Block, Tables},
    coords::{ColumnPos, Face},
    storage::{CellMask, Channel, Column, LightTile, set_bits},
};

/// Cells that the flood leaves to the general method, as (column, level, cells).
type Leftovers = Vec<(usize, usize, CellMask)>;

/// Lights a square of unlit columns, x running fastest. Those that keep their light are left alone.
pub(crate) fn first_light(columns: &mut [(ColumnPos, Column)], tables: &Tables, has_sky: bool) {
    let mut irregular = Leftovers::new();
    for (index, (_, column)) in columns.iter().enumerate().filter(|(_, (_, column))| !column.keeps_light) {
        let test = |block| is_irregular(tables.traits(block));
        let tiles = column.tiles.iter().enumerate().filter(|(_, tile)| tile.blocks.blocks().any(test));
        irregular.extend(tiles.map(|(level, tile)| (index, level, tile.blocks.select(test))));
    }
    for &channel in Channel::of_world(has_sky) {
        let mut flood = Flood::new(columns, tables);
        let (mut sunlit, mut shaped_sources, mut ceiling) = (Vec::new(), Leftovers::new(), Leftovers::new());
        for (index, (_, column)) in columns.iter().enumerate().filter(|(_, (_, column))| !column.keeps_light) {
            if channel == Channel::Block {
                add_emitters(&mut flood, index, column, tables);
                continue;
            }
            let top = column.tiles.len() - 1;
            let lowest_sunlit = add_sky(&mut flood, index, column, tables, &mut shaped_sources);
            sunlit.extend((lowest_sunlit..=top).map(|level| (index, level)));
            if lowest_sunlit > top {
                let dims = column.tiles[top].blocks.select(|block| (1..15).contains(&tables.traits(block).opacity));
                ceiling.push((index, top, dims & CellMask::side(Face::PosY)));
            }
        }
        sunlit.iter().for_each(|&(column, level)| flood.shine_from(column, level));
        let flooded: Vec<_> = flood.run().collect();
        let sunlit = sunlit.into_iter().map(|(column, level)| (column, level, LightTile::Uniform(15)));
        for (column, level, light) in flooded.into_iter().chain(sunlit) {
            columns[column].1.tiles[level].light[channel as usize] = light;
        }
        if !irregular.is_empty() || !ceiling.is_empty() {
            let relit =
                finish_leftovers(Field::new(columns, tables, channel, true), &shaped_sources, [&irregular, &ceiling]);
            relit.into_iter().for_each(|relit| relit.apply(columns));
        }
    }
}

impl Relit {
    pub fn apply(self, columns: &mut [(ColumnPos, Column)]) {
        columns[self.column].1.tiles[self.level].light[self.channel as usize] = self.light;
    }
}

fn finish_leftovers(mut field: Field, sources: &Leftovers, others: [&Leftovers; 2]) -> Vec<Relit> {
    for (column, level, cells) in sources {
        for cell in cells.cells() {
            let at = field.address((*column, *level), cell);
            field.raise(at, 15);
        }
    }
    for (column, level, cells) in others.into_iter().flatten() {
        for cell in cells.cells() {
            let at = field.address((*column, *level), cell);
            field.raise(at, field.own_light(at));
            field.spread_into(at);
        }
    }
    field.spread();
    field.finish()
}

fn add_emitters(flood: &mut Flood, index: usize, column: &Column, tables: &Tables) {
    // A shaped emitter may be closed on some sides, which the flood cannot know.
    let emission = |block| if tables.traits(block).shaped { 0 } else { tables.traits(block).emission };
    for (level, tile) in column.tiles.iter().enumerate() {
        let present = tile.blocks.blocks().fold(0_u64, |present, block| present | 1 << emission(block));
        for light in set_bits(present & !1).map(|light| light as u8) {
            flood.add_sources(index, level, &tile.blocks.select(|block| emission(block) == light), light);
        }
    }
}

/// Adds the cells under open sky. Returns the lowest level from which whole tiles are.
fn add_sky(flood: &mut Flood, index: usize, column: &Column, tables: &Tables, shaped_sources: &mut Leftovers) -> usize {
    let (dims, is_shaped) = (|block| tables.traits(block).opacity > 0, |block| tables.traits(block).shaped);
    let highest =
        column.tiles.iter().rposition(|tile| tile.blocks.blocks().any(|block| dims(block) || is_shaped(block)));
    let lowest_sunlit = highest.map_or(0, |level| level + 1);
    (lowest_sunlit..column.tiles.len()).for_each(|level| flood.seal(index, level));
    let block_at =
        |y: usize, xz: usize| column.tiles.get(y / 16).map_or(Block::AIR, |tile| tile.blocks.get((y % 16) << 8 | xz));
    let (mut open, mut shaped_above): (Layer, Layer) = ([u64::MAX; 4], [0; 4]);
    for (level, tile) in column.tiles[..lowest_sunlit].iter().enumerate().rev() {
        let (dimming, shaped, mut sources) = (tile.blocks.select(dims), tile.blocks.select(is_shaped), CellMask::EMPTY);
        for y in (0..16).rev() {
            for (word, open) in open.iter_mut().enumerate() {
                *open &= !dimming.layers()[y][word];
                for bit in set_bits(*open & (shaped.layers()[y][word] | shaped_above[word])) {
                    let (y, xz) = (level * 16 + y, word * 64 + bit);
                    *open &= !(u64::from(tables.closes_light(block_at(y + 1, xz), Face::NegY, block_at(y, xz))) << bit);
                }
            }
            (sources.layers_mut()[y], shaped_above) = (open, shaped.layers()[y]);
        }
        flood.add_sources(index, level, &(sources & !shaped), 15);
        if !shaped.is_empty() {
            shaped_sources.push((index, level, sources & shaped));
        }
        if open == [0; 4] {
            break;
        }
    }
    lowest_sunlit
}
