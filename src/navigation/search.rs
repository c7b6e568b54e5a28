//! Prepares a search on the main thread, so that it can run on any other.

use super::{
    Path, PathError, Walker, astar,
    moves::{Land, Support},
    path::{space_along, whole_column},
};
use crate::{
    access::{AccessError, ReadVoxels, Snapshot},
    coords::{BlockBox, BlockPos, ChunkLayout, ColumnPos, Face},
    journal::{Journal, JournalCursor},
};
use bevy::math::{DVec3, IVec3};

/// The cells around a point among which a place to stand is looked for. A jump stays within them.
const NEARBY: [IVec3; 2] = [IVec3::new(-1, -3, -1), IVec3::new(1, 1, 1)];

/// One search for a path, with a snapshot of the blocks that it needs. It can be sent to a task.
///
/// ```
/// # use {bevy::{prelude::*, tasks::*}, bevy_strata::{navigation::*, prelude::*}};
/// fn start_search(voxels: &Voxels) -> Result<Task<Result<Path, PathError>>> {
///     let search = PathSearch::new(voxels, &Walker::default(), (0, 64, 0), (40, 70, 12))?;
///     Ok(AsyncComputeTaskPool::get().spawn(async move { search.run() }))
/// }
/// ```
#[derive(Clone, Debug)]
pub struct PathSearch {
    walker: Walker,
    ends: Ends,
    snapshot: Snapshot,
    world: BlockBox,
    cursor: JournalCursor,
}

#[derive(Clone, Copy, Debug)]
enum Ends {
    Cells([IVec3; 2]),
    /// The lowest corners that the walker's box would have.
    Near([DVec3; 2]),
}

impl PathSearch {
    /// A search between two feet cells. See [`Path::cells`].
    pub fn new(
        voxels: &impl ReadVoxels,
        walker: &Walker,
        start: impl Into<BlockPos>,
        goal: impl Into<BlockPos>,
    ) -> Result<Self, PathError> {
        Self::prepare(voxels, walker, Ends::Cells([start.into().as_ivec3(), goal.into().as_ivec3()]))
    }

    /// A search between the nearest places to stand to two feet positions, which may be in a jump or on a slab.
    pub fn between_points(
        voxels: &impl ReadVoxels,
        walker: &Walker,
        start: DVec3,
        goal: DVec3,
    ) -> Result<Self, PathError> {
        if !(start.is_finite() && goal.is_finite()) {
            return Err(PathError::NotFinite);
        }
        let to_middle = DVec3::new(0.5, 0.0, 0.5) * f64::from(walker.width);
        Self::prepare(voxels, walker, Ends::Near([start - to_middle, goal - to_middle]))
    }

    fn prepare(voxels: &impl ReadVoxels, walker: &Walker, ends: Ends) -> Result<Self, PathError> {
        walker.check()?;
        let [start, goal] = ends.cells().map(BlockPos::from);
        // Feet can be on top of the world's highest block, which then tells whether the start is loaded.
        let is_on_top = voxels.layout().is_some_and(|layout| start.y == layout.y_range().end);
        let anchor = if is_on_top { start.neighbor(Face::NegY) } else { start };
        voxels.block(anchor)?;
        let world = voxels.layout().ok_or(AccessError::Unloaded(start))?.bounds();
        let wanted = walker.search_area(start, goal).intersection(world).expect("both hold the anchor");
        let snapshot = voxels.snapshot(wanted).or_else(|_| voxels.snapshot(loaded_part(voxels, wanted, anchor)))?;
        let cursor = voxels.journal().map(Journal::end).unwrap_or_default();
        Ok(Self { walker: walker.clone(), ends, snapshot, world, cursor })
    }

    /// Finds the path. The same blocks always give the same one.
    pub fn run(&self) -> Result<Path, PathError> {
        let mut land = Land::new(&self.snapshot, self.world, &self.walker);
        let [start, goal] = match self.ends {
            Ends::Cells(cells) => cells,
            Ends::Near(corners) => corners.map(|corner| footing_near(&mut land, corner)),
        };
        let spot = land.spot(start).ok_or(PathError::StartBlocked(start.into()))?;
        if spot.support == Support::None {
            return Err(PathError::StartInAir(start.into()));
        }
        land.has_met_edge = false;
        let found = astar::search(&mut land, spot, within_every_world(goal));
        let cells: Vec<BlockPos> = found.cells.into_iter().map(BlockPos::from).collect();
        let feet = cells.iter().copied().map(BlockBox::from).reduce(BlockBox::union).expect("a path has its start");
        let space = self.walker.space();
        Ok(Path {
            cells,
            cost: found.cost,
            outcome: found.outcome,
            work: found.work,
            space,
            bounds: space_along(feet, space),
            checked_until: Some(self.cursor),
        })
    }
}

impl Ends {
    fn cells(self) -> [IVec3; 2] {
        match self {
            Self::Cells(cells) => cells,
            Self::Near(corners) => corners.map(cell_of),
        }
    }
}

fn cell_of(corner: DVec3) -> IVec3 {
    within_every_world(BlockPos::containing_exactly(corner + DVec3::new(0.5, 0.0, 0.5)).into())
}

/// Leaves room to add offsets to a position, however far out it was.
fn within_every_world(pos: IVec3) -> IVec3 {
    let limit = IVec3::splat(ChunkLayout::MAX_COORDINATE + 1);
    pos.clamp(-limit, limit)
}

/// The nearest cell in which the walker can stay, or else the point's own.
fn footing_near(land: &mut Land, corner: DVec3) -> IVec3 {
    let own = cell_of(corner);
    let distance = |pos: &IVec3| pos.as_dvec3().distance_squared(corner);
    let mut can_stay = |pos: &IVec3| land.spot(*pos).is_some_and(|spot| land.is_welcoming(&spot));
    if can_stay(&own) {
        return own;
    }
    let nearby = BlockBox::new(own + NEARBY[0], own + NEARBY[1]).iter().map(IVec3::from);
    nearby.filter(can_stay).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(own)
}

/// Grows a box from the column of `anchor`, a row of columns at a time, as far into `wanted` as all are loaded.
fn loaded_part(voxels: &impl ReadVoxels, wanted: BlockBox, anchor: BlockPos) -> BlockBox {
    let blocks_of = |column: ColumnPos| whole_column(column).intersection(wanted);
    let mut loaded = blocks_of(anchor.column()).expect("the anchor is wanted");
    let mut open_sides = Face::SIDES.to_vec();
    while !open_sides.is_empty() {
        open_sides.retain(|side| {
            let shifted = BlockBox::new(loaded.min() + side.normal(), loaded.max() + side.normal());
            let new = shifted.columns().filter_map(blocks_of).filter(|part| !loaded.contains(part.min()));
            let row = new.reduce(BlockBox::union);
            let row = row.filter(|row| row.columns().all(|column| voxels.block(column.corner(anchor.y)).is_ok()));
            loaded = row.map_or(loaded, |row| loaded.union(row));
            row.is_some()
        });
    }
    loaded
}
