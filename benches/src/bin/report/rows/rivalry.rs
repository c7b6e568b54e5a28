//! Loading the same chunks of the hills here and in `bevy_voxel_world`.
//!
//! Each run has a fresh process, two workers and frames at 60 Hz. The peer has no frame budget, so
//! ours is the generous one. Ours also pays for light, and for a ring of chunks around the view.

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
use bevy_strata::{meshing::TerrainMesh, prelude::*};

const VIEW_DISTANCE: i32 = 256;
const WORKERS: usize = 2;
/// Frames after loading, in which each side frees what it only needed on the way.
const TIDYING_FRAMES: usize = 8;

pub fn time() -> Result<Vec<Row>> {
    let (times, note) = compare("seconds", 3, false)?;
    Ok(vec![Row::ratio("stream_time_vs_bevy_voxel_world", times, "s").at_most(0.33).noting(note)])
}

pub fn memory() -> Result<Vec<Row>> {
    let (bytes, note) = compare("bytes", 1, true)?;
    let megabytes = bytes.map(|bytes| bytes / MEGABYTE);
    Ok(vec![Row::ratio("stream_memory_vs_bevy_voxel_world", megabytes, "MB of heap").at_most(0.25).noting(note)])
}

fn compare(figure: &str, rounds: usize, count_memory: bool) -> Result<([f64; 2], String)> {
    let mut faces = [0.0; 2];
    let best = race::<2>(rounds, |side| {
        let figures = [Trial::Hills, Trial::PeerHills][side].run_apart(WORKERS, count_memory)?;
        faces[side] = figures["faces"];
        Ok(figures[figure])
    })?;
    ensure(faces[0] == faces[1], || format!("{} faces against {}", faces[0], faces[1]))?;
    let cubes = meshed_cubes().count();
    Ok((best, format!("{cubes} cubes of 32³, the same {} faces on both sides, {WORKERS} workers", faces[0])))
}

/// The subchunks that our loader meshes: those within reach of the 16×16 column at the origin.
fn meshed_cubes() -> impl Iterator<Item = IVec3> {
    let gap = |chunk: i32| (chunk * WIDTH - 15).max(1 - (chunk + 1) * WIDTH).max(0);
    let reach = VIEW_DISTANCE / WIDTH + 1;
    BlockBox::new((-reach, 0, -reach), (reach, hills::HEIGHT / WIDTH - 1, reach))
        .iter()
        .map(BlockPos::as_ivec3)
        .filter(move |chunk| gap(chunk.x).pow(2) + gap(chunk.z).pow(2) <= VIEW_DISTANCE.pow(2))
}

fn tidy(app: &mut App) {
    (0..TIDYING_FRAMES).for_each(|_| app.update());
}

pub fn load_ours(count_memory: bool) -> Result<Figures> {
    let mut game = Game::new(hills::settings(WIDTH as u32, VIEW_DISTANCE as u32), WorldSource::new(Hills));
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
    let mut game = PeerGame::new(meshed_cubes().collect());
    let (bytes, time) = growth(count_memory, || game.load_view(Pace::Display).inspect(|_| tidy(&mut game.app)));
    Ok(figures([("seconds", time?), ("bytes", bytes), ("faces", game.faces() as f64)]))
}
