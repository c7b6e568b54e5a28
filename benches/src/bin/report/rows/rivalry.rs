//! Loading the hills here and in `bevy_voxel_world`.
//!
//! Each run has a fresh process, two workers and frames at 60 Hz. The peer has no frame budget, and its chunks are
//! 32 wide. Ours also pays for light, and for a ring of chunks around the view.

use super::meshing::quad_area;
use crate::{
    game::Game,
    hills::{self, Hills},
    memory::{MEGABYTE, growth},
    peers::voxel_world::{PeerGame, WIDTH},
    row::{Row, ensure},
    timing::{Pace, race},
    trial::{Figures, Trial, figures},
};
use bevy::prelude::*;
use bevy_strata::{meshing::TerrainMesh, prelude::*, schedule::FrameBudget};

const VIEW_DISTANCE: i32 = 256;
const WORKERS: usize = 2;
const ROUNDS: usize = 3;
/// Frames after loading, in which each side frees what it only needed on the way.
const TIDYING_FRAMES: usize = 8;
/// Chunks of another width cut the rim of the view differently, so their faces agree only within this share.
const RIM_TOLERANCE: f64 = 0.03;

pub fn time() -> Result<Vec<Row>> {
    let trials = [Trial::Hills, Trial::HillsWithDefaults, Trial::PeerHills];
    let mut faces = [0.0; 3];
    let [matched, with_defaults, theirs] = race::<3>(ROUNDS, |side| {
        let figures = trials[side].run_apart(WORKERS, false)?;
        faces[side] = figures["faces"];
        Ok(figures["seconds"])
    })?;
    let [matched_faces, default_faces, their_faces] = faces;
    let defaults_note = format!("our default width and budget: {default_faces} faces against {their_faces}");
    ensure((default_faces / their_faces - 1.0).abs() <= RIM_TOLERANCE, || defaults_note.clone())?;
    Ok(vec![
        Row::ratio("stream_time_vs_bevy_voxel_world", [matched, theirs], "s")
            .at_most(0.13)
            .noting(same_faces(matched_faces, their_faces)?),
        Row::ratio("stream_defaults_vs_bevy_voxel_world", [with_defaults, theirs], "s")
            .at_most(0.18)
            .noting(defaults_note),
    ])
}

pub fn memory() -> Result<Vec<Row>> {
    let (ours, theirs) = (Trial::Hills.run_apart(WORKERS, true)?, Trial::PeerHills.run_apart(WORKERS, true)?);
    let note = same_faces(ours["faces"], theirs["faces"])?;
    let megabytes = [ours["bytes"], theirs["bytes"]].map(|bytes| bytes / MEGABYTE);
    Ok(vec![Row::ratio("stream_memory_vs_bevy_voxel_world", megabytes, "MB of heap").at_most(0.06).noting(note)])
}

/// The note of a row whose sides have the same chunks. Fails unless they have the same faces too.
fn same_faces(ours: f64, theirs: f64) -> Result<String> {
    ensure(ours == theirs, || format!("{ours} faces against {theirs}"))?;
    let cubes = meshed_cubes(WIDTH, VIEW_DISTANCE).count();
    Ok(format!("{cubes} cubes of 32³, the same {ours} faces on both sides, {WORKERS} workers"))
}

/// The subchunks that our loader meshes: those within `distance` of the 16×16 column at the origin.
fn meshed_cubes(width: i32, distance: i32) -> impl Iterator<Item = IVec3> {
    let gap = move |chunk: i32| (chunk * width - 15).max(1 - (chunk + 1) * width).max(0);
    let reach = distance / width + 1;
    BlockBox::new((-reach, 0, -reach), (reach, hills::HEIGHT / width - 1, reach))
        .iter()
        .map(BlockPos::as_ivec3)
        .filter(move |chunk| gap(chunk.x).pow(2) + gap(chunk.z).pow(2) <= distance.pow(2))
}

/// Narrower chunks overhang the view less. This is the least distance at which they hold as many blocks as the peer's.
fn equal_distance(width: i32) -> i32 {
    let blocks = |width: i32, distance: i32| meshed_cubes(width, distance).count() * width.pow(3) as usize;
    let wanted = blocks(WIDTH, VIEW_DISTANCE);
    let mut distance = VIEW_DISTANCE;
    while blocks(width, distance) < wanted {
        distance += 1;
    }
    distance
}

fn tidy(app: &mut App) {
    (0..TIDYING_FRAMES).for_each(|_| app.update());
}

/// With the peer's width, and the budget of a loading screen.
pub fn load_ours(count_memory: bool) -> Result<Figures> {
    load(WIDTH, FrameBudget::generous(), count_memory)
}

pub fn load_ours_with_defaults(count_memory: bool) -> Result<Figures> {
    load(VoxelSettings::default().layout()?.width() as i32, FrameBudget::default(), count_memory)
}

fn load(width: i32, budget: FrameBudget, count_memory: bool) -> Result<Figures> {
    let mut game = Game::new(hills::settings(width as u32, equal_distance(width) as u32), WorldSource::new(Hills));
    game.app.insert_resource(budget);
    let (bytes, time) = growth(count_memory, || game.load_view(Pace::Display).inspect(|_| tidy(&mut game.app)));
    let (registry, ecs, mut faces) = (game.registry(), game.app.world_mut(), 0);
    for mesh in ecs.query::<&TerrainMesh>().iter(ecs) {
        // The peer's world has no underside.
        let is_underside = |corners: &[Vec3; 4]| mesh.origin().y == 0 && corners.iter().all(|corner| corner.y == 0.0);
        faces += mesh.quads(&registry).iter().filter(|quad| !is_underside(&quad.corners)).map(quad_area).sum::<u64>();
    }
    Ok(figures([("seconds", time?), ("bytes", bytes), ("faces", faces as f64)]))
}

pub fn load_theirs(count_memory: bool) -> Result<Figures> {
    let mut game = PeerGame::new(meshed_cubes(WIDTH, VIEW_DISTANCE).collect());
    let (bytes, time) = growth(count_memory, || game.load_view(Pace::Display).inspect(|_| tidy(&mut game.app)));
    Ok(figures([("seconds", time?), ("bytes", bytes), ("faces", game.faces() as f64)]))
}
