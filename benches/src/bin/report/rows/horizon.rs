//! The built-in terrain with a horizon, against the default view alone.

use crate::{
    game::Game,
    memory::{MEGABYTE, growth},
    row::{Row, ensure},
    timing::{Pace, race},
};
use bevy::prelude::*;
use bevy_strata::{prelude::*, streaming::WorldStats};

/// The distance at which quads and memory have a bar.
const PROMISED_DISTANCE: u32 = 4096;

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
    let barred = |row: Row, bar: f64| if DISTANCE == PROMISED_DISTANCE { row.at_most(bar) } else { row };
    let stored = (far.stats.storage_bytes + far.stats.quad_bytes) as f64 / MEGABYTE;
    Ok(vec![
        Row::figure(key("seconds"), far_seconds, "s")
            .beside(near_seconds)
            .noting("from the start until the view and the horizon are complete, against the view alone"),
        barred(Row::ratio(key("quads"), [far.stats.quads as f64, near.stats.quads as f64], "quads"), 3.0),
        barred(Row::figure(key("megabytes"), far.heap_megabytes, "MB of heap"), 256.0)
            .beside(near.heap_megabytes)
            .noting(format!("{stored:.1} MB of it are storage and quads")),
    ])
}
