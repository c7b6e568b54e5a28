//! What a search gives back.

use crate::{
    access::AccessError,
    coords::{BlockBox, BlockPos, ColumnPos},
    journal::{Change, ColumnEvent, Journal, JournalCursor},
};
use bevy::math::{DVec3, IVec3};

/// A way from a start to a goal, or toward it.
#[derive(Clone, Debug)]
pub struct Path {
    pub(super) cells: Vec<BlockPos>,
    pub(super) cost: f32,
    pub(super) outcome: PathOutcome,
    pub(super) work: u32,
    /// The blocks that matter to a walker at the origin.
    pub(super) space: BlockBox,
    /// Every block that matters to the path.
    pub(super) bounds: BlockBox,
    /// How far it is known to be up to date. None once it is not.
    pub(super) checked_until: Option<JournalCursor>,
}

/// How a search ended. Unless it is `Reached`, the path leads to the nearest place that was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PathOutcome {
    /// The path ends at the goal.
    Reached,
    /// There is no way.
    Unreachable,
    /// There is none among the blocks that the search could read.
    /// See [`Walker::search_area`](super::Walker::search_area).
    OutOfArea,
    /// The search used up [`Walker::max_work`](super::Walker::max_work).
    OutOfWork,
}

/// Why there is not even part of a path.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PathError {
    /// The start is not loaded, or not in the world.
    #[error(transparent)]
    Access(#[from] AccessError),
    /// The walker does not fit at the start.
    #[error("the start {0} is inside the ground, or has too little room for the walker")]
    StartBlocked(BlockPos),
    /// Nothing holds the walker up at the start.
    #[error("the start {0} is in the air; begin where the walker can stand, climb or swim")]
    StartInAir(BlockPos),
    /// The start or the goal is NaN or infinite.
    #[error("the start and the goal of a path must be finite")]
    NotFinite,
    /// A field of the [`Walker`](super::Walker), or a cost, is NaN or past its limits.
    #[error("the walker's `{field}` must be from {min} to {max}")]
    #[non_exhaustive]
    OutOfRange {
        /// Its name.
        field: &'static str,
        /// The least that it may be.
        min: f64,
        /// The most.
        max: f64,
    },
}

impl Path {
    /// The cells of the walker's feet, from the start on. For a wide walker, each is the one with the least x and z.
    pub fn cells(&self) -> &[BlockPos] {
        &self.cells
    }

    /// The middle of the walker's feet at one of [`Self::cells`].
    ///
    /// # Panics
    /// If there is no such cell.
    pub fn point(&self, index: usize) -> DVec3 {
        let half_width = f64::from(self.space.max().x + 1) / 2.0;
        self.cells[index].as_ivec3().as_dvec3() + DVec3::new(half_width, 0.0, half_width)
    }

    /// The sum of the costs of its moves. An ordinary one costs 1, and a diagonal one √2 times as much.
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// Whether it gets to the goal, and if not, why.
    pub fn outcome(&self) -> PathOutcome {
        self.outcome
    }

    /// How many places the search looked at.
    pub fn work(&self) -> u32 {
        self.work
    }

    /// Whether a block on, under or over it has changed or been unloaded since its search was prepared.
    ///
    /// `journal` must be its world's. Each call reads only what is new. If entries were missed, the answer is yes.
    pub fn is_stale(&mut self, journal: &Journal) -> bool {
        let Some(mut cursor) = self.checked_until else { return true };
        let entries = journal.read(&mut cursor);
        let is_fresh = entries.is_ok_and(|entries| !entries.iter().any(|entry| self.is_affected_by(&entry.change)));
        self.checked_until = is_fresh.then_some(cursor);
        !is_fresh
    }

    fn is_affected_by(&self, change: &Change) -> bool {
        let may_be = match Reach::of(change) {
            Reach::Nothing => false,
            Reach::Area(area) => self.crosses(area, 0),
            Reach::Everything => true,
        };
        let is_only_in_part = matches!(change, Change::Tile(_));
        may_be && (!is_only_in_part || change.cells().any(|cell| self.crosses(cell.pos.into(), 0)))
    }

    /// Whether a block in `area` matters to the moves from the cell at `first` on.
    pub(super) fn crosses(&self, area: BlockBox, first: usize) -> bool {
        let last = self.cells.len() - 1;
        let ends_of_move = |index: usize| BlockBox::new(self.cells[index], self.cells[last.min(index + 1)]);
        self.bounds.intersection(area).is_some()
            && (first..=last).any(|index| space_along(ends_of_move(index), self.space).intersection(area).is_some())
    }
}

/// The blocks that matter to a walker whose feet are anywhere in `feet`.
pub(super) fn space_along(feet: BlockBox, space: BlockBox) -> BlockBox {
    BlockBox::new(feet.min() + space.min().as_ivec3(), feet.max() + space.max().as_ivec3())
}

/// The blocks of a column, at every height.
pub(super) fn whole_column(column: ColumnPos) -> BlockBox {
    const TO_FAR_CORNER: IVec3 = IVec3::new(15, 0, 15);
    BlockBox::new(column.corner(i32::MIN), column.corner(i32::MAX) + TO_FAR_CORNER)
}

/// The blocks that a change may have made different, or unknown.
pub(super) enum Reach {
    Nothing,
    /// It lies within one column.
    Area(BlockBox),
    Everything,
}

impl Reach {
    pub fn of(change: &Change) -> Self {
        match change {
            Change::Cell(cell) => Self::Area(cell.pos.into()),
            Change::Tile(tile) => Self::Area(tile.area()),
            Change::Column { pos, event: ColumnEvent::Unloaded, .. } => Self::Area(whole_column(*pos)),
            Change::Reset => Self::Everything,
            _ => Self::Nothing,
        }
    }
}
