//! Brings light up to date after blocks have changed: first removal, then spreading.

use super::{
    channels::{MetColor, for_each_channel},
    relit::Relit,
    volume::{Address, LightVolume, Slot},
};
use crate::{
    block::{Block, Tables, Traits},
    coords::{ChunkLayout, ColumnPos, Face, LAYER_CELLS, TILE_EDGE, TilePos, cell_in_shaft, shaft_of},
    storage::{BlockTile, CellMask, Channel, Column, MAX_LIGHT},
};
use bevy::platform::collections::HashMap;
use bitvec::BitArr;

/// A bit for each shaft of a column.
type ShaftSet = BitArr!(for LAYER_CELLS);

/// The cells of a tile whose block or light has changed.
pub(crate) struct ChangedCells {
    pub tile: TilePos,
    pub cells: CellMask,
}

pub(crate) struct Update {
    pub relit: Vec<Relit>,
    pub changes: Vec<ChangedCells>,
    /// How many times a cell's light was written.
    pub writes: usize,
}

/// What the change of one block can do to one channel of light.
enum Effect {
    Nothing,
    /// No light is lost, so spreading is enough.
    MayBrighten,
    /// Whatever light came through the cell must be removed first.
    MayDarken,
}

impl Effect {
    #[inline(always)]
    fn of(old: &Traits, new: &Traits, channel: Channel) -> Self {
        let emission = |traits: &Traits| if channel == Channel::Sky { 0 } else { channel.emission(traits) };
        let cost = |traits: &Traits| channel.opacity(traits).max(1);
        if old.shaped || new.shaped {
            // The traits do not say which sides a shape closes.
            return Self::MayDarken;
        }
        if channel.opacity(old) == channel.opacity(new) && emission(old) == emission(new) {
            Self::Nothing
        } else if cost(new) > cost(old) || emission(new) < emission(old) {
            Self::MayDarken
        } else {
            Self::MayBrighten
        }
    }
}

/// `columns` hold the new blocks and the old light, and include all neighbours of every edit.
/// `edits` are the edited tiles as they were before.
pub(crate) fn relight(
    columns: &[(ColumnPos, Column)],
    edits: &HashMap<TilePos, BlockTile>,
    tables: &Tables,
    layout: ChunkLayout,
    has_sky: bool,
) -> Update {
    let lowest_tile = layout.tile_range().start;
    let mut changed = HashMap::<TilePos, CellMask>::new();
    let mut relit = Vec::new();
    let mut writes = 0;
    for_each_channel(has_sky, |channel| {
        let mut volume = LightVolume::new(columns, tables, channel);
        relight_channel(&mut volume, edits, lowest_tile, &mut changed)?;
        writes += volume.writes;
        relit.extend(volume.finish());
        Ok(())
    });
    for Relit { column, tile_index, channel, light } in &relit {
        let (pos, old_column) = &columns[*column];
        let old_light = &old_column.tiles[*tile_index].light[*channel];
        let cells = changed.entry(pos.tile(lowest_tile + *tile_index as i32)).or_insert(CellMask::EMPTY);
        *cells = *cells | light.difference(old_light);
    }
    let changes =
        changed.into_iter().filter(|(_, cells)| !cells.is_empty()).map(|(tile, cells)| ChangedCells { tile, cells });
    Update { relit, changes: changes.collect(), writes }
}

/// The first call fills `edited_cells` with the cells whose block has changed, and the next reuses them.
fn relight_channel(
    volume: &mut LightVolume,
    edits: &HashMap<TilePos, BlockTile>,
    lowest_tile: i32,
    edited_cells: &mut HashMap<TilePos, CellMask>,
) -> Result<(), MetColor> {
    let tables = volume.tables;
    let channel = volume.channel;
    let mut shafts_by_column = HashMap::<usize, ShaftSet>::new();
    let mut may_brighten = Vec::new();
    for (pos, before) in edits {
        let Some(column) = volume.column_index(pos.column()) else { continue };
        let slot = Slot { column, tile_index: (pos.0.y - lowest_tile) as usize };
        let after = &volume.tile(slot).blocks;
        let edited = edited_cells.entry(*pos).or_insert_with(|| before.difference(after));
        for cell in edited.cells() {
            let old = tables.traits(before.get(cell));
            let new = tables.traits(after.get(cell));
            // White light cannot tell a red lamp from a blue one.
            if channel == Channel::Block && (old.colors_light || new.colors_light) {
                return Err(MetColor);
            }
            match Effect::of(old, new, channel) {
                Effect::Nothing => continue,
                Effect::MayBrighten => may_brighten.push(volume.address(slot, cell)),
                Effect::MayDarken => {
                    let at = volume.address(slot, cell);
                    volume.clear(at);
                }
            }
            if channel == Channel::Sky {
                shafts_by_column.entry(column).or_default().set(shaft_of(cell), true);
            }
        }
    }
    volume.check_color()?;
    let mut sunlit = Vec::new();
    for (&column, shafts) in &shafts_by_column {
        for shaft in shafts.iter_ones() {
            update_shaft(volume, column, shaft, &mut sunlit);
        }
    }
    // All removal comes before any new light, or it would take that light away again.
    volume.darken();
    for at in sunlit {
        volume.raise(at, MAX_LIGHT);
    }
    for at in may_brighten {
        volume.raise(at, volume.own_light(at));
        volume.spread_into(at);
    }
    volume.spread();
    volume.check_color()
}

/// Walks down one shaft: clears the cells that lost the open sky, and lists those that need it back.
fn update_shaft(volume: &mut LightVolume, column: usize, shaft: usize, sunlit: &mut Vec<Address>) {
    let tables = volume.tables;
    let mut above = Block::AIR;
    let mut is_open = true;
    for tile_index in (0..volume.tiles_per_column()).rev() {
        let slot = Slot { column, tile_index };
        let tile = volume.tile(slot);
        for y in (0..TILE_EDGE).rev() {
            let cell = cell_in_shaft(shaft, y);
            let block = tile.blocks.get(cell);
            is_open = is_open && tables.traits(block).opacity == 0 && !tables.closes_light(above, Face::NegY, block);
            above = block;
            let was_open = tile.light[Channel::Sky].get(cell) == MAX_LIGHT;
            match (was_open, is_open) {
                (false, false) => return,
                (true, false) => {
                    let at = volume.address(slot, cell);
                    volume.clear(at);
                }
                // Nothing in this tile has been cleared, so the cell still has its light.
                (true, true) if !volume.is_unpacked(slot) => {}
                // A shaped cell that was edited has been cleared, even if it stays under the sky.
                (_, true) => sunlit.push(volume.address(slot, cell)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::reference::Scene;
    use crate::{block::BlockRegistry, coords::BlockPos};

    #[test]
    fn a_source_in_open_air_writes_each_cell_once() {
        let registry = BlockRegistry::default();
        let mut scene = Scene::empty(&registry, true);
        scene.light_in_chunks(1);
        assert_eq!(scene.edit([(BlockPos::new(30, 20, 33), registry.get("lava").unwrap())], false).writes, 4089);
    }

    #[test]
    fn every_colour_equals_the_naive_flood() {
        let registry = Scene::registry();
        for seed in 0..6 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut scene = Scene::random(&registry, &mut rng, seed < 3);
            scene.add_colors(&registry, &mut rng);
            scene.light_in_chunks([1, 2, 4][seed as usize % 3]);
            scene.assert_light_is_right(&format!("first light, seed {seed}"));
            for round in 0..4 {
                let edits = scene.random_edits(&mut rng);
                // One at a time, so that white edits also run into colour on their own.
                for edit in edits.into_iter().step_by(9) {
                    scene.edit([edit], scene.has_sky);
                }
                scene.assert_light_is_right(&format!("edit {round}, seed {seed}"));
            }
        }
    }

    #[test]
    fn a_white_source_out_of_the_reach_of_colour_is_lit_once() {
        let registry = BlockRegistry::default();
        let mut scene = Scene::empty(&registry, true);
        scene.light_in_chunks(1);
        scene.edit([(BlockPos::new(63, 47, 63), registry.get("red_lamp").unwrap())], false);
        assert_eq!(scene.edit([(BlockPos::new(30, 20, 33), registry.get("lava").unwrap())], false).writes, 4089);
    }

    #[test]
    fn every_way_of_lighting_equals_the_naive_flood() {
        let registry = Scene::registry();
        for seed in 0..12 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut scene = Scene::random(&registry, &mut rng, seed % 4 != 3);
            scene.light_in_chunks([1, 2, 4][seed as usize % 3]);
            scene.assert_light_is_right(&format!("first light, seed {seed}"));
            for round in 0..6 {
                let edits = scene.random_edits(&mut rng);
                scene.edit(edits, scene.has_sky);
                scene.assert_light_is_right(&format!("edit {round}, seed {seed}"));
            }
        }
    }
}
