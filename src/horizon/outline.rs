//! An edited column, as it shows in cells of every width.

use super::{
    cells::{Profiles, QUARTERS, cell_at, square},
    measuring::Shafts,
    merging::{Width, merge},
    tree::PatchPos,
};
use crate::{
    block::Tables,
    coords::{ColumnPos, TILE},
    generation::Profile,
    storage::Column,
};
use bevy::math::IVec2;

/// The cells along a column's edge, from the finest on.
const SIDES: [i32; 4] = [8, 4, 2, 1];

/// A square of profiles for each of [`SIDES`].
pub(super) struct Outline(pub Profiles);

impl Outline {
    pub const PROFILES: usize = 8 * 8 + 4 * 4 + 2 * 2 + 1;

    pub fn of(column: &Column, floor: i32, tables: &Tables) -> Self {
        let shafts = Shafts::of(column, floor, tables);
        let finest = TILE / SIDES[0];
        let mut profiles: Vec<_> = square(SIDES[0]).map(|place| shafts.square(place * finest, finest)).collect();
        for &side in &SIDES[1..] {
            for place in square(side) {
                let quarter = |step: IVec2| profiles[index_of(side * 2, place * 2 + step)].clone();
                let quarters = QUARTERS.map(quarter);
                profiles.push(merge(&quarters, Width::Cell, tables));
            }
        }
        Self(Profiles::pack(&profiles))
    }

    /// Draws the column over a patch's cells.
    pub fn overlay(&self, column: ColumnPos, patch: PatchPos, cells: &mut [Profile], tables: &Tables) {
        let size = patch.cell_size();
        let first = (IVec2::new(column.x, column.z) * TILE - patch.corner()) / size;
        let side = (TILE / size).max(1);
        for place in square(side) {
            let (edited, cell) = (self.0.get(index_of(side, place)), &mut cells[cell_at(first + place)]);
            // A cell wider than the column also has land that the edit did not touch.
            *cell = if size > TILE { merge(&[core::mem::take(cell), edited], Width::Cell, tables) } else { edited };
        }
    }
}

fn index_of(side: i32, place: IVec2) -> usize {
    let finer: i32 = SIDES.into_iter().filter(|&other| other > side).map(|other| other * other).sum();
    (finer + place.y * side + place.x) as usize
}
