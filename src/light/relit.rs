//! What every way of lighting gives back.

use crate::{
    coords::ColumnPos,
    storage::{Channel, Column, LightTile},
};

/// A tile's new light.
pub(crate) struct Relit {
    /// An index into the columns that were lit.
    pub column: usize,
    /// How many tiles lie below it in that column.
    pub tile_index: usize,
    pub channel: Channel,
    pub light: LightTile,
}

impl Relit {
    pub fn apply(self, columns: &mut [(ColumnPos, Column)]) {
        let (_, column) = &mut columns[self.column];
        column.tiles[self.tile_index].light.set(self.channel, self.light);
    }
}
