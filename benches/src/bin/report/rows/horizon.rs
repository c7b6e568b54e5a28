//! The built-in terrain with a horizon, against the default view alone, and a Minecraft world's with its cache.

use crate::{
    game::Game,
    memory::{MEGABYTE, growth},
    row::{Row, ensure},
    sample::Sample,
    timing::{Pace, race},
};
use bevy::prelude::*;
use bevy_strata::{
    anvil::{AnvilExport, AnvilSource},
    horizon::HorizonCache,
    prelude::*,
    streaming::WorldStats,
};
use std::path::Path;
use tempfile::tempdir;

/// The distance up to which quads have a bar.
const FARTHEST_WITH_FEW_QUADS: u32 = 4096;

struct Loaded {
    seconds: f64,
    heap_megabytes: f64,
    stats: WorldStats,
}

fn load(distance: u32, count_memory: bool) -> Result<Loaded> {
    let mut game = Game::new(VoxelSettings::default().with_horizon_distance(distance), WorldSource::default());
    let (bytes, seconds) = growth(count_memory, || game.load_view(Pace::Display));
    Ok(Loaded { seconds: seconds?, heap_megabytes: bytes / MEGABYTE, stats: game.stats()? })
}

pub fn reaching<const DISTANCE: u32>() -> Result<Vec<Row>> {
    let [far_seconds, near_seconds] = race::<2>(2, |side| Ok(load([DISTANCE, 0][side], false)?.seconds))?;
    let (far, near) = (load(DISTANCE, true)?, load(0, true)?);
    ensure(far.stats.quads > near.stats.quads, || "the horizon has no quads".to_owned())?;
    let key = |figure: &str| format!("horizon_{DISTANCE}_{figure}");
    let quads = Row::ratio(key("quads"), [far.stats.quads as f64, near.stats.quads as f64], "quads");
    let stored = (far.stats.storage_bytes + far.stats.quad_bytes) as f64 / MEGABYTE;
    Ok(vec![
        Row::figure(key("seconds"), far_seconds, "s")
            .beside(near_seconds)
            .noting("from the start until the view and the horizon are complete, against the view alone"),
        Row::ratio(key("time_vs_view"), [far_seconds, near_seconds], "s").at_most(2.0),
        if DISTANCE <= FARTHEST_WITH_FEW_QUADS { quads.at_most(3.0) } else { quads },
        Row::figure(key("megabytes"), far.heap_megabytes, "MB of heap")
            .at_most(128.0)
            .beside(near.heap_megabytes)
            .noting(format!("{stored:.1} MB of it are storage and quads")),
    ])
}

/// The sample as a Minecraft world, nearly all of it on the horizon.
pub fn cached() -> Result<Vec<Row>> {
    let (world, filled) = (tempdir()?, tempdir()?);
    let columns = AnvilExport::new(world.path()).write(&Sample::shared()?.snapshot)?;
    let source = AnvilSource::open(world.path())?;
    let load_with = |cache: &Path| -> Result<(f64, WorldStats)> {
        let settings = source.settings().with_view_distance(16).with_horizon_distance(768);
        let mut game = Game::new(settings, WorldSource::new(source.clone()));
        game.app.insert_on_default_world(HorizonCache::new(cache));
        Ok((game.load_view(Pace::Brisk)?, game.stats()?))
    };
    let (_, first) = load_with(filled.path())?;
    let times = race::<2>(3, |side| {
        let empty = tempdir()?;
        let (seconds, stats) = load_with([filled.path(), empty.path()][side])?;
        ensure(stats.quads == first.quads, || "the cache gives another horizon".to_owned())?;
        Ok(seconds)
    })?;
    let note = format!("{columns} chunks, with a full cache against an empty one");
    Ok(vec![Row::ratio("horizon_cached_vs_measured", times, "s").noting(note)])
}
