//! The time from an edit until light and meshes show it.

use super::{light::ensure_light, meshing::quad_area};
use crate::{
    game::Game,
    row::{Row, ensure},
    sample::{column_box, cube},
    timing::{Pace, percentile, seconds, sweep, timed},
};
use bevy::prelude::*;
use bevy_strata::{
    internals::{SubchunkMesher, Volume},
    meshing::TerrainMesh,
    prelude::*,
    schedule::FrameBudget,
};

/// Light carries an edit this far.
const REACH: u32 = 16;
const FILL_ROUNDS: usize = 3;

fn playing() -> Result<Game> {
    let mut game = Game::settled(128)?;
    game.app.insert_resource(FrameBudget::default());
    Ok(game)
}

/// The seconds and frames until everything around `area` is meshed.
fn await_meshes(game: &mut Game, area: BlockBox) -> Result<(f64, usize)> {
    let mut frames = 0;
    let time = Pace::Brisk.until(|| {
        game.app.update();
        frames += 1;
        game.status(|status| status.is_meshed(area.grown(REACH)))
    })?;
    Ok((time, frames))
}

pub fn latency() -> Result<Vec<Row>> {
    let mut game = playing()?;
    let row = |(key, name): (&str, &str)| -> Result<Row> {
        let (block, mut millis, mut most_frames) = (game.registry().get(name)?, Vec::new(), 0);
        // A stride of 13 visits the middles, sides and corners of chunks.
        for spot in BlockBox::new((-5, 0, -5), (4, 0, 4)).iter().map(|spot| spot.as_ivec3() * 13) {
            let surface = game.voxels(|voxels| voxels.surface_height(spot.x, spot.z))?.ok_or("no ground")?;
            let pos = BlockPos::from(spot.with_y(surface + 1));
            let (writing, replaced) = timed(|| game.voxels(|mut voxels| voxels.set(pos, block)));
            ensure(replaced? != block, || format!("the edit at {pos} changed nothing"))?;
            let (waiting, frames) = await_meshes(&mut game, pos.into())?;
            millis.push((writing + waiting) * 1e3);
            most_frames = most_frames.max(frames);
        }
        let [median, worst] = [0.5, 1.0].map(|share| percentile(&mut millis, share));
        Ok(Row::figure(key, median, "ms").noting(format!(
            "median of {} on the surface, with the whole headless frame; worst {worst:.2} ms, most frames: {most_frames}",
            millis.len()
        )))
    };
    [("edit_block_to_mesh_ms", "stone"), ("edit_torch_to_mesh_ms", "torch")].into_iter().map(row).collect()
}

/// The columns that `area` reaches into, from the world's floor to its ceiling.
fn whole_columns(area: BlockBox) -> Result<BlockBox> {
    let heights = VoxelSettings::default().layout()?.bounds();
    let [first, last] = [area.min(), area.max()].map(|corner| column_box(corner.column(), heights));
    Ok(BlockBox::new(first.min(), last.max()))
}

fn face_count(mesh: &TerrainMesh, registry: &BlockRegistry) -> u64 {
    mesh.quads(registry).iter().map(quad_area).sum()
}

/// The seconds that one thread takes to light and mesh `area` from nothing. It must come out as the game has it.
fn light_and_mesh_afresh(game: &mut Game, area: BlockBox) -> Result<f64> {
    let with_rim = whole_columns(area.grown(1))?;
    let snapshot = game.voxels(|voxels| voxels.snapshot(with_rim))?;
    let volume = Volume::of(&snapshot);
    let mut columns = volume.lit(with_rim);
    columns.replace_with(volume.unlit(area));
    let lighting = seconds(|| {
        columns.first_light();
        columns.join();
    });
    ensure_light(&columns, area, |pos| {
        let light = snapshot.light(pos)?;
        Ok((light.sky(), light.block()))
    })?;

    let (settings, registry, mut mesher) = (VoxelSettings::default(), game.registry(), SubchunkMesher::default());
    let levels = (area.min().y..area.max().y).step_by(16);
    let corners = area.columns().flat_map(|column| levels.clone().map(move |y| column.corner(y)));
    let subchunks: Vec<_> = corners.map(|corner| cube(corner, 16)).filter(|&tile| !volume.is_air(tile)).collect();
    // Counted first, which also grows the mesher's scratch space to what a worker would have.
    let afresh: u64 = subchunks.iter().map(|&tile| face_count(&mesher.mesh(&volume, tile, &settings), &registry)).sum();
    let meshing = sweep(&subchunks, |&tile| mesher.mesh(&volume, tile, &settings));

    let ecs = game.app.world_mut();
    let mut meshes = ecs.query::<&TerrainMesh>();
    let in_area = meshes.iter(ecs).filter(|mesh| area.contains(mesh.origin()));
    let in_game: u64 = in_area.map(|mesh| face_count(mesh, &registry)).sum();
    ensure(in_game == afresh, || format!("the game shows {in_game} faces, against {afresh} when meshed afresh"))?;
    Ok(lighting + meshing)
}

pub fn million_fill() -> Result<Vec<Row>> {
    let area = BlockBox::new((-50, 10, -50), (49, 109, 49));
    let reached = whole_columns(area.grown(REACH))?;
    let [mut call, mut until_meshed, mut afresh] = [f64::INFINITY; 3];
    for _ in 0..FILL_ROUNDS {
        let mut game = playing()?;
        let dirt = game.registry().get("dirt")?;
        let (writing, changed) = timed(|| game.voxels(|mut voxels| voxels.fill(area, dirt)));
        let changed = changed?;
        ensure(changed > area.volume() * 9 / 10, || format!("only {changed} blocks changed"))?;
        let (waiting, _) = await_meshes(&mut game, area)?;
        call = call.min(writing);
        until_meshed = until_meshed.min(writing + waiting);
        // Nothing settles in between, so the comparison also shows that the clock did not stop too soon.
        afresh = afresh.min(light_and_mesh_afresh(&mut game, reached)?);
    }
    let note = format!(
        "100³ blocks until relit and meshed, against the {} columns that their light reaches; equal light and faces",
        reached.columns().count()
    );
    Ok(vec![
        Row::ratio("fill_million_vs_afresh", [until_meshed * 1e3, afresh * 1e3], "ms").at_most(2.0).noting(note),
        Row::figure("fill_million_ms", call * 1e3, "ms").noting("the call alone"),
    ])
}
