//! Cave culling the plain way, one line at a time, and the tests that compare the two.

use super::{
    lookout::Lookout,
    passages::{ChunkPassages, PassageMap},
    sight::{Sight, Trust},
};
use crate::{
    coords::{BlockBox, BlockPos, ChunkLayout, ChunkPos, Face},
    meshing::{FaceConnectivity, Passage},
};
use bevy::{
    math::{DVec3, IVec2, IVec3},
    tasks::{AsyncComputeTaskPool, TaskPool},
};
use fastrand::Rng;
use std::collections::HashMap;

/// Tiles along each edge of a maze, which starts at the origin.
const SIDE: i32 = 10;
/// Blocks that cover a maze from every eye in these tests.
const REACH: u32 = 1000;

/// Random passages, kept plainly and in the map under test.
struct Maze {
    chunks: HashMap<ChunkPos, ChunkPassages>,
    map: PassageMap,
}

impl Maze {
    fn new(rng: &mut Rng) -> Self {
        let mut maze = Self { chunks: HashMap::new(), map: PassageMap::new(ChunkLayout::new(16, SIDE as u32 * 16, 0)) };
        for index in 0..SIDE * SIDE {
            let has_opened = maze.set(ChunkPos::new(index % SIDE, index / SIDE), Some(random_chunk(rng)));
            assert!(!has_opened, "a new chunk can only close air");
        }
        maze
    }

    fn set(&mut self, chunk: ChunkPos, passages: Option<ChunkPassages>) -> bool {
        let has_opened = self.map.set(chunk, passages.as_ref());
        self.chunks.remove(&chunk);
        self.chunks.extend(passages.map(|passages| (chunk, passages)));
        has_opened
    }

    fn passages(&self, tile: IVec3) -> &[Passage] {
        match self.chunks.get(&ChunkPos::new(tile.x, tile.z)) {
            Some(chunk) if (0..SIDE).contains(&tile.y) => &chunk[tile.y as usize].0,
            _ => FaceConnectivity::THROUGH_AIR,
        }
    }

    fn sight(&self, eyes: BlockBox) -> Sight {
        Sight::new(self.map.walk(eyes, REACH), Trust::new(eyes))
    }

    /// Follows one line for as long as the passages allow, and returns its tiles. It measures in tiles.
    fn trace(&self, origin: DVec3, direction: DVec3) -> Vec<IVec3> {
        let mut tile = origin.floor().as_ivec3();
        let mut entry = None;
        let mut seen = Vec::new();
        while seen.len() < 60 {
            seen.push(tile);
            let far_side = tile.as_dvec3() + DVec3::select(direction.cmpgt(DVec3::ZERO), DVec3::ONE, DVec3::ZERO);
            let times = (far_side - origin) / direction;
            let axis = times.min_position();
            let exit = (Face::on_axis(axis, direction[axis] > 0.0), times[axis]);
            let is_open = |passage: &Passage, (face, time): (Face, f64)| {
                let cell = ((origin + direction * time - tile.as_dvec3()) * 16.0).as_ivec3().min(IVec3::splat(15));
                let mut rows = face.plane_axes().into_iter().zip(passage[face as usize]);
                rows.all(|(axis, rows)| (rows >> cell[axis]) & 1 == 1)
            };
            if let Some(entry) = entry
                && !self.passages(tile).iter().any(|passage| is_open(passage, entry) && is_open(passage, exit))
            {
                break;
            }
            tile += exit.0.normal();
            entry = Some((exit.0.opposite(), exit.1));
        }
        seen
    }

    #[track_caller]
    fn assert_hides_no_line(&self, sight: &Sight, eyes: BlockBox, lines: usize, rng: &mut Rng) {
        for _ in 0..lines {
            let eye = (eyes.min().as_ivec3().as_dvec3() + random_point(rng) * eyes.size().as_dvec3()) / 16.0;
            let direction = random_point(rng) * f64::from(SIDE) - eye;
            let hidden = self.trace(eye, direction).into_iter().find(|&tile| !sight.may_see(tile));
            assert_eq!(hidden, None, "it is on the line from {eye} along {direction}");
        }
    }
}

fn random_point(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64())
}

/// In the maze, or up to three tiles outside.
fn random_eye(rng: &mut Rng) -> BlockPos {
    BlockPos::containing_exactly((random_point(rng) * f64::from(SIDE + 6) - 3.0) * 16.0)
}

fn random_chunk(rng: &mut Rng) -> ChunkPassages {
    let mut opening = || match rng.u8(..3) {
        0 => [0_u16; 2],
        _ => [(); 2].map(|()| (u16::MAX << rng.u8(..7)) & (u16::MAX >> rng.u8(..7))),
    };
    let mut tile = || FaceConnectivity(vec![[(); 6].map(|()| opening()), [(); 6].map(|()| opening())].into());
    (0..SIDE).map(|_| tile()).collect()
}

fn hidden_tiles(sight: &Sight) -> usize {
    let maze = BlockBox::new((0, 0, 0), (SIDE * 16 - 1, SIDE * 16 - 1, SIDE * 16 - 1));
    maze.tiles().filter(|tile| !sight.may_see(tile.0)).count()
}

/// A sight that hides some of the tiles from 0 to 9 along each axis.
pub(in crate::render) fn random_sight(rng: &mut Rng) -> Sight {
    Maze::new(rng).sight(random_eye(rng).into())
}

#[test]
fn every_tile_on_an_open_line_is_reached_and_many_others_are_not() {
    let mut rng = Rng::with_seed(2);
    let mut hidden = 0;
    for margin in [0, 2, 5, 20].into_iter().cycle().take(40) {
        let maze = Maze::new(&mut rng);
        let eyes = BlockBox::around(random_eye(&mut rng), margin);
        let sight = maze.sight(eyes);
        maze.assert_hides_no_line(&sight, eyes, 5000, &mut rng);
        hidden += hidden_tiles(&sight);
    }
    assert!(hidden > 3000, "only {hidden} tiles were hidden");
}

#[test]
fn an_opening_far_away_leaves_near_tiles_hidden() {
    let mut maze = Maze::new(&mut Rng::with_seed(3));
    let solid: ChunkPassages = vec![FaceConnectivity(Vec::new().into()); SIDE as usize].into();
    for index in 0..SIDE * SIDE {
        maze.set(ChunkPos::new(index % SIDE, index / SIDE), Some(solid.clone()));
    }
    let mut sight = maze.sight(BlockPos::new(8, 72, 8).into());
    sight.trust.note_opening(IVec2::new(6, 0));
    assert_eq!([1, 2, 5, 6, 7].map(|x| sight.may_see(IVec3::new(x, 4, 0))), [true, false, false, true, true]);
}

#[test]
fn a_lookout_hides_no_line_while_the_eye_moves_and_the_terrain_changes() {
    AsyncComputeTaskPool::get_or_init(TaskPool::new);
    let mut rng = Rng::with_seed(4);
    let mut maze = Maze::new(&mut rng);
    let mut lookout = Lookout::default();
    let mut eye = BlockPos::new(80, 80, 80);
    for frame in 1..=300 {
        eye = eye + IVec3::new(rng.i32(-1..=1), rng.i32(-1..=1), rng.i32(-1..=1));
        if rng.u8(..4) == 0 {
            let chunk = ChunkPos::new(rng.i32(0..SIDE), rng.i32(0..SIDE));
            let passages = (rng.u8(..4) > 0).then(|| random_chunk(&mut rng));
            let opened = maze.set(chunk, passages).then_some(IVec2::new(chunk.x, chunk.z));
            lookout.note_change(opened.as_slice());
        }
        lookout.advance(eye, &maze.map, REACH);
        if frame % 10 == 0 {
            while lookout.is_busy() {
                std::thread::yield_now();
                lookout.advance(eye, &maze.map, REACH);
            }
            assert!(lookout.sight_from(eye).is_some(), "it rests without a sight");
        }
        // Whether there is a sight depends on timing, so the lines must not use up the numbers of the scene.
        let mut lines = rng.fork();
        if let Some(sight) = lookout.sight_from(eye) {
            maze.assert_hides_no_line(sight, eye.into(), 500, &mut lines);
        }
    }
}
