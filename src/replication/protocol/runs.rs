//! The edits of one column, as runs of cells that get one block.

use super::COLUMN_WIDTH;
use crate::{
    coords::{BlockBox, BlockPos, ColumnPos},
    replication::error::ProtocolError,
};
use bevy::math::IVec3;
use core::ops::Range;
use serde::{Deserialize, Serialize};

/// Where a world has blocks. It numbers a column's cells from the floor up, with x running fastest and then z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heights {
    pub floor: i32,
    pub count: u32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Runs(Vec<Run>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Run {
    /// The cells that are skipped before it. So runs cannot overlap.
    gap: u32,
    length: u32,
    name: u32,
}

impl Heights {
    pub fn of(range: Range<i32>) -> Self {
        Self { floor: range.start, count: range.len() as u32 }
    }

    pub fn range(self) -> Range<i32> {
        self.floor..self.floor + self.count as i32
    }

    pub fn cells(self) -> usize {
        self.count as usize * COLUMN_WIDTH.pow(2) as usize
    }

    pub fn area_of(self, column: ColumnPos) -> BlockBox {
        let corner = column.corner(self.floor);
        BlockBox::new(corner, corner + IVec3::new(COLUMN_WIDTH - 1, self.count as i32 - 1, COLUMN_WIDTH - 1))
    }

    pub fn cell_of(self, pos: BlockPos) -> u32 {
        let row = (pos.y - self.floor) * COLUMN_WIDTH + pos.z.rem_euclid(COLUMN_WIDTH);
        (row * COLUMN_WIDTH + pos.x.rem_euclid(COLUMN_WIDTH)) as u32
    }

    pub fn pos_of(self, column: ColumnPos, cell: u32) -> BlockPos {
        let (row, x) = (cell as i32 / COLUMN_WIDTH, cell as i32 % COLUMN_WIDTH);
        column.corner(self.floor) + IVec3::new(x, row / COLUMN_WIDTH, row % COLUMN_WIDTH)
    }
}

impl Runs {
    /// `cells` are each a cell and the number of a name, in ascending order and without repeats.
    pub fn of(cells: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let mut runs: Vec<Run> = Vec::new();
        let mut end = 0;
        for (cell, name) in cells {
            match runs.last_mut() {
                Some(run) if cell == end && run.name == name => run.length += 1,
                _ => runs.push(Run { gap: cell - end, length: 1, name }),
            }
            end = cell + 1;
        }
        Self(runs)
    }

    /// Returns how many cells a peer's runs write, unless they leave the column or the list of names.
    pub fn check(&self, heights: Heights, name_count: usize) -> Result<usize, ProtocolError> {
        let end: u64 = self.0.iter().map(|run| u64::from(run.gap) + u64::from(run.length)).sum();
        if end > heights.cells() as u64 {
            return Err(ProtocolError::malformed("an edit lies outside its column"));
        }
        if self.0.iter().any(|run| run.name as usize >= name_count) {
            return Err(ProtocolError::malformed("an edit has a block that was never named"));
        }
        Ok(self.0.iter().map(|run| run.length as usize).sum())
    }

    /// Each cell with the number of its name. The runs must have been checked.
    pub fn cells(&self) -> impl Iterator<Item = (u32, usize)> {
        let mut end = 0;
        self.0.iter().flat_map(move |&Run { gap, length, name }| {
            let start = end + gap;
            end = start + length;
            (start..end).map(move |cell| (cell, name as usize))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_give_back_their_cells_and_are_checked_to_the_cell() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (heights, column) = (Heights::of(-32..0), ColumnPos::new(-3, 7));
        let last = heights.cells() as u32 - 1;
        for density in [1, 30, 99] {
            let written: Vec<u32> = (0..last).filter(|_| rng.u8(..100) < density).chain([last]).collect();
            let cells: Vec<_> = written.iter().map(|&cell| (cell, cell / 5 % 3)).collect();
            let runs = Runs::of(cells.iter().copied());
            assert!(runs.cells().map(|(cell, name)| (cell, name as u32)).eq(cells.iter().copied()));
            assert_eq!(runs.check(heights, 3), Ok(cells.len()));
            assert!(runs.check(heights, 2).is_err());
            assert!(written.iter().all(|&cell| heights.cell_of(heights.pos_of(column, cell)) == cell));
        }
        assert!(Runs::of([(last + 1, 0)]).check(heights, 1).is_err());
        assert!(heights.area_of(column).iter().eq((0..=last).map(|cell| heights.pos_of(column, cell))));
    }
}
