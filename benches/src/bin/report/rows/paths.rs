//! Paths over the built-in terrain, beside the A* of the `pathfinding` crate.

use crate::{
    game::Game,
    row::{Row, ensure},
    timing::{micros_each, race, sweep},
};
use bevy::prelude::*;
use bevy_strata::{
    access::Snapshot,
    block::{BlockInfo, BlockTable},
    navigation::{PathOutcome, PathSearch, Walker},
    prelude::*,
};
use pathfinding::prelude::astar;

const TRIPS: usize = 200;
/// Starts and goals lie within this distance of the origin.
const FIELD: i32 = 48;
const ROUNDS: usize = 5;
const DROP: i32 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Open,
    Solid,
    Water,
    Lava,
}

impl Kind {
    fn of(info: &BlockInfo) -> Self {
        match info.fluid() {
            _ if info.is_solid() && info.state() != "snow_layer[layers=1]" => Self::Solid,
            Some("lava") => Self::Lava,
            Some(_) => Self::Water,
            None => Self::Open,
        }
    }
}

/// The rules of the default walker, without diagonals, for whole blocks.
struct Peer<'a> {
    snapshot: Snapshot,
    kinds: &'a BlockTable<Kind>,
    start: IVec3,
    goal: IVec3,
}

impl Peer<'_> {
    fn kind(&self, pos: IVec3) -> Kind {
        self.snapshot.block(pos).map_or(Kind::Lava, |block| self.kinds[block])
    }

    fn is_free(&self, pos: IVec3) -> bool {
        matches!(self.kind(pos), Kind::Open | Kind::Water)
    }

    fn move_toward(&self, from: IVec3, side: Face) -> Option<IVec3> {
        let mut to = from + side.normal();
        let (feet, head) = (self.kind(to), self.kind(to + IVec3::Y));
        match (feet, head) {
            (Kind::Solid, Kind::Open) => {
                let has_room = self.is_free(from + IVec3::Y * 2) && self.is_free(to + IVec3::Y * 2);
                has_room.then_some(to + IVec3::Y)
            }
            (Kind::Water, Kind::Open) => Some(to),
            (Kind::Open, Kind::Open) => {
                for fallen in 0..=DROP {
                    match self.kind(to - IVec3::Y) {
                        Kind::Solid => return Some(to),
                        Kind::Water => return (fallen < DROP).then_some(to - IVec3::Y),
                        Kind::Lava => return None,
                        Kind::Open => to.y -= 1,
                    }
                }
                None
            }
            _ => None,
        }
    }

    /// The number of moves of a shortest path.
    fn search(&self) -> Option<i32> {
        let moves = |&from: &IVec3| {
            Face::SIDES.map(|side| self.move_toward(from, side).map(|to| (to, 1))).into_iter().flatten()
        };
        let estimate = |&pos: &IVec3| (pos - self.goal).xz().abs().element_sum();
        astar(&self.start, moves, estimate, |&pos| pos == self.goal).map(|(_, length)| length)
    }
}

/// The feet cell over the highest block, or in it if that is water or a plant.
fn surface_at(voxels: &impl ReadVoxels, x: i32, z: i32) -> Result<IVec3, AccessError> {
    let top = IVec3::new(x, voxels.surface_height(x, z)?.unwrap_or(0), z);
    let is_solid = Kind::of(&voxels.registry().info(voxels.block(top)?)) == Kind::Solid;
    Ok(top + IVec3::Y * i32::from(is_solid))
}

pub fn over_land() -> Result<Vec<Row>> {
    let mut walker = Walker::default();
    walker.diagonals = false;
    walker.max_work = Walker::MAX_WORK;
    let mut game = Game::new(VoxelSettings::default(), WorldSource::default());
    game.hold(BlockBox::around((0, 64, 0), FIELD as u32 + walker.detour))?;
    let bounds = VoxelSettings::default().layout()?.bounds();
    let mut kinds = BlockTable::default();
    kinds.refresh(&game.registry(), |_, info| Kind::of(info));

    let mut rng = fastrand::Rng::with_seed(22);
    let (mut searches, mut peers, mut worst_length) = (Vec::new(), Vec::new(), 1.0_f64);
    for _ in 0..TRIPS * 20 {
        let mut place = || game.voxels(|voxels| surface_at(&voxels, rng.i32(-FIELD..FIELD), rng.i32(-FIELD..FIELD)));
        let (start, goal) = (place()?, place()?);
        let area = walker.search_area(start, goal).intersection(bounds).ok_or("a trip is out of bounds")?;
        let peer = Peer { snapshot: game.voxels(|voxels| voxels.snapshot(area))?, kinds: &kinds, start, goal };
        let Some(shortest) = peer.search().filter(|&moves| moves > 0) else { continue };
        let search = game.voxels(|voxels| Ok(PathSearch::new(&voxels, &walker, start, goal)))??;
        let path = search.run()?;
        ensure(path.outcome() == PathOutcome::Reached, || format!("no path from {start} to {goal} was found"))?;
        worst_length = worst_length.max((path.cells().len() - 1) as f64 / f64::from(shortest));
        searches.push(search);
        peers.push(peer);
        if peers.len() == TRIPS {
            break;
        }
    }
    ensure(peers.len() == TRIPS, || format!("only {} trips have a path", peers.len()))?;

    let times = race::<2>(ROUNDS, |side| {
        Ok(if side == 0 { sweep(&searches, PathSearch::run) } else { sweep(&peers, Peer::search) })
    })?;
    let note = format!("{TRIPS} trips across a square of {} blocks, both read from the same snapshots", 2 * FIELD);
    Ok(vec![
        Row::ratio("path_vs_pathfinding_astar", micros_each(times, TRIPS), "µs").at_most(1.0).noting(note),
        Row::figure("path_length_vs_shortest", worst_length, "at worst").at_most(1.1),
    ])
}
