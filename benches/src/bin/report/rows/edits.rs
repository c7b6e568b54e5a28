//! The time from an edit until light and meshes show it.

use crate::{
    game::Game,
    row::{Row, ensure},
    timing::{Pace, percentile, timed},
};
use bevy::prelude::*;
use bevy_strata::{prelude::*, schedule::FrameBudget};

/// Light carries an edit this far.
const REACH: u32 = 16;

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

pub fn million_fill() -> Result<Vec<Row>> {
    let (area, mut best) = (BlockBox::new((-50, 10, -50), (49, 109, 49)), [f64::INFINITY; 2]);
    for _ in 0..3 {
        let mut game = playing()?;
        let dirt = game.registry().get("dirt")?;
        let (writing, changed) = timed(|| game.voxels(|mut voxels| voxels.fill(area, dirt)));
        let changed = changed?;
        ensure(changed > area.volume() * 9 / 10, || format!("only {changed} blocks changed"))?;
        let (waiting, _) = await_meshes(&mut game, area)?;
        best = [best[0].min(writing), best[1].min(writing + waiting)];
    }
    Ok(vec![
        Row::figure("fill_million_ms", best[0] * 1e3, "ms").noting("the call, for 100³ blocks through the terrain"),
        Row::figure("fill_million_to_mesh_ms", best[1] * 1e3, "ms").noting("until it is relit and meshed"),
    ])
}
