//! Brings light up to date after blocks have changed: first removal, then spreading.

use super::field::{Address, Field, Relit};
use crate::{
    block::{Block, Tables},
    coords::{ChunkLayout, ColumnPos, Face, TilePos},
    storage::{BlockTile, CellMask, Channel, Column},
};
use bevy::platform::collections::HashMap;

/// The cells of a tile whose block or light has changed.
pub(crate) struct TileChange {
    pub tile: TilePos,
    pub cells: CellMask,
}

pub(crate) struct Update {
    pub relit: Vec<Relit>,
    pub changes: Vec<TileChange>,
    /// How many times a cell's light was written.
    pub writes: usize,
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
    let floor = layout.tile_range().start;
    let (mut changed, mut relit, mut writes) = (HashMap::<TilePos, CellMask>::new(), Vec::new(), 0);
    for &channel in Channel::of_world(has_sky) {
        let mut field = Field::new(columns, tables, channel, false);
        let mut edited_shafts = HashMap::<usize, CellMask>::new();
        let mut eased = Vec::new();
        for (pos, before) in edits {
            let Some(column) = field.column_index(pos.column()) else { continue };
            let slot = (column, (pos.0.y - floor) as usize);
            let after = &field.tile(slot).blocks;
            for cell in changed.entry(*pos).or_insert_with(|| before.difference(after)).cells() {
                let (old, new) = (tables.traits(before.get(cell)), tables.traits(after.get(cell)));
                let emission = [old, new].map(|traits| if channel == Channel::Block { traits.emission } else { 0 });
                let shaped = old.shaped || new.shaped;
                if !shaped && old.opacity == new.opacity && emission[0] == emission[1] {
                    continue;
                }
                let at = field.address(slot, cell);
                if shaped || new.opacity.max(1) > old.opacity.max(1) || emission[1] < emission[0] {
                    field.clear(at);
                } else {
                    eased.push(at);
                }
                if channel == Channel::Sky {
                    edited_shafts.entry(column).or_insert(CellMask::EMPTY).set(cell & 255, true);
                }
            }
        }
        let mut sunlit = Vec::new();
        for (&column, shafts) in &edited_shafts {
            shafts.cells().for_each(|xz| update_shaft(&mut field, column, xz, &mut sunlit));
        }
        field.darken();
        sunlit.into_iter().for_each(|at| field.raise(at, 15));
        for at in eased {
            field.raise(at, field.own_light(at));
            field.spread_into(at);
        }
        field.spread();
        writes += field.writes;
        relit.extend(field.finish());
    }
    for Relit { column, level, channel, light } in &relit {
        let (pos, old) = &columns[*column];
        let cells = changed.entry(pos.tile(floor + *level as i32)).or_insert(CellMask::EMPTY);
        *cells = *cells | light.difference(&old.tiles[*level].light[*channel as usize]);
    }
    let changes =
        changed.into_iter().filter(|(_, cells)| !cells.is_empty()).map(|(tile, cells)| TileChange { tile, cells });
    Update { relit, changes: changes.collect(), writes }
}

/// Walks down one x and z: clears the cells that lost the open sky, and lists those that need it back.
fn update_shaft(field: &mut Field, column: usize, xz: usize, sunlit: &mut Vec<Address>) {
    let (tables, mut above, mut open) = (field.tables, Block::AIR, true);
    for level in (0..field.height()).rev() {
        let tile = field.tile((column, level));
        for cell in (0..16).rev().map(|y| y << 8 | xz) {
            let block = tile.blocks.get(cell);
            open = open && tables.traits(block).opacity == 0 && !tables.closes_light(above, Face::NegY, block);
            above = block;
            let was_open = tile.light[Channel::Sky as usize].get(cell) == 15;
            match (was_open, open) {
                (false, false) => return,
                (true, false) => {
                    let at = field.address((column, level), cell);
                    field.clear(at);
                }
                // A shaped cell that was edited has been cleared, though it is still under the sky.
                (true, true) if !field.is_unpacked((column, level)) => {}
                (_, true) => sunlit.push(field.address((column, level), cell)),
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
