//! Lets light cross the borders between columns that were lit apart.
//!
//! Joining only ever brightens, and never past the true value. So joins of overlapping areas can
//! run in parallel, and be merged in any order by keeping the brighter level.

use super::field::{Field, Relit, Slot};
use crate::{
    block::Tables,
    coords::ColumnPos,
    storage::{Channel, Column, LightTile},
};

/// The tiles that get brighter once light crosses every border between `columns`.
pub(crate) fn join_light(columns: &[(ColumnPos, Column)], tables: &Tables, has_sky: bool) -> Vec<Relit> {
    let mut relit = Vec::new();
    for &channel in Channel::of_world(has_sky) {
        let mut field = Field::new(columns, tables, channel, true);
        for (near, (pos, column)) in columns.iter().enumerate() {
            for (along_x, far) in [(true, pos.offset(1, 0)), (false, pos.offset(0, 1))] {
                let Some(far) =
                    field.column_index(far).filter(|&far| !(column.keeps_light && columns[far].1.keeps_light))
                else {
                    continue;
                };
                (0..column.tiles.len())
                    .for_each(|level| seed_border(&mut field, [(near, level), (far, level)], along_x));
            }
        }
        field.spread();
        relit.extend(field.finish());
    }
    relit
}

/// Queues the cells of two touching tiles that can brighten the cell across from them.
fn seed_border(field: &mut Field, slots: [Slot; 2], along_x: bool) {
    let tiles = slots.map(|slot| field.tile(slot));
    let light = tiles.map(|tile| &tile.light[field.channel as usize]);
    if matches!(light, [LightTile::Uniform(a), LightTile::Uniform(b)] if a == b) {
        return;
    }
    for index in 0..256 {
        let (far, back) = if along_x { (index << 4, 15) } else { ((index >> 4) << 8 | index & 15, 15 << 4) };
        let cells = [far | back, far];
        let levels = [light[0].get(cells[0]), light[1].get(cells[1])];
        let (gap, from) = (levels[0].abs_diff(levels[1]), usize::from(levels[1] > levels[0]));
        if gap > 1 && gap > field.tables.traits(tiles[1 - from].blocks.get(cells[1 - from])).opacity {
            let at = field.address(slots[from], cells[from]);
            field.spread_from(at);
        }
    }
}
