//! Lets light cross the borders between columns that were lit apart.
//!
//! Joining only ever brightens, and never past the true value. So joins of overlapping areas can
//! run in parallel, and be merged in any order by keeping the brighter level.

use super::{
    border::{Border, Crossing},
    relit::Relit,
    volume::{KeptLight, LightVolume, Slot},
};
use crate::{
    block::Tables,
    coords::ColumnPos,
    storage::{Channel, Column},
};

/// The tiles that get brighter once light crosses every border between `columns`.
pub(crate) fn join_light(columns: &[(ColumnPos, Column)], tables: &Tables, has_sky: bool) -> Vec<Relit> {
    let mut relit = Vec::new();
    for &channel in Channel::of_world(has_sky) {
        let mut volume = LightVolume::new(columns, tables, channel, KeptLight::Protected);
        for (near, (pos, near_column)) in columns.iter().enumerate() {
            for border in [Border::East, Border::South] {
                let Some(far) = volume.column_index(border.column_across(*pos)) else { continue };
                let (_, far_column) = &columns[far];
                if near_column.keeps_light && far_column.keeps_light {
                    continue;
                }
                for tile_index in 0..near_column.tiles.len() {
                    let slots = [near, far].map(|column| Slot { column, tile_index });
                    seed_border(&mut volume, slots, border);
                }
            }
        }
        volume.spread();
        relit.extend(volume.finish());
    }
    relit
}

/// Queues the cells of two touching tiles that can brighten the cell across from them.
///
/// Every pair here holds the near side, then the far side.
fn seed_border(volume: &mut LightVolume, slots: [Slot; 2], border: Border) {
    let tiles = slots.map(|slot| volume.tile(slot));
    let light = tiles.map(|tile| &tile.light[volume.channel]);
    border.for_each_crossing(light, |Crossing { cells, levels }| {
        let gap = levels[0].abs_diff(levels[1]);
        let brighter = usize::from(levels[1] > levels[0]);
        let darker = 1 - brighter;
        let entered = tiles[darker].blocks.get(cells[darker]);
        if gap > volume.tables.traits(entered).opacity {
            let at = volume.address(slots[brighter], cells[brighter]);
            volume.spread_from(at);
        }
    });
}
