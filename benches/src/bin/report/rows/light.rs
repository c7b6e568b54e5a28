//! Lighting new land, and placing and removing a lamp.

use crate::{
    peers::flood_fill::{FloodFill, Optics},
    row::{Row, ensure},
    sample::{Sample, column_box, cube},
    timing::{best_of, micros_each, race, seconds},
};
use bevy::{platform::collections::HashMap, prelude::*};
use bevy_strata::{
    internals::{Columns, Volume, shapes_light},
    prelude::*,
};
use std::hint::black_box;

const ROUNDS: usize = 9;
/// The cells within 14 steps of a point, which Starlight writes once each.
const STARLIGHT_WRITES: f64 = 4089.0;

/// Joins each column with the eight around it, as streaming does. Returns the seconds that the joins took.
///
/// Handing a join its columns is outside the clock, as building the flood fill's arrays is.
fn join_as_streamed(columns: &mut Columns, area: BlockBox) -> f64 {
    let mut time = 0.0;
    let order: Vec<_> = area.columns().collect();
    for (turn, &column) in order.iter().enumerate() {
        let around = column_box(column, area).grown(1);
        let joined: Vec<_> = around.columns().filter(|near| order[..turn].contains(near)).collect();
        let mut neighborhood = columns.part(around);
        time += seconds(|| neighborhood.join_beside(&joined));
        columns.replace_with(neighborhood);
    }
    time
}

/// Fails unless every cell of `area` has the sky light and the block light that `expected` gives.
pub fn ensure_light(columns: &Columns, area: BlockBox, expected: impl Fn(BlockPos) -> Result<(u8, u8)>) -> Result {
    for cells in area.columns().map(|column| column_box(column, area)) {
        let column = columns.part(cells);
        for pos in cells.iter() {
            let (ours, theirs) = (column.light(pos), expected(pos)?);
            ensure((ours.sky(), ours.block()) == theirs, || format!("{ours:?} against {theirs:?} at {pos}"))?;
        }
    }
    Ok(())
}

pub fn new_land() -> Result<Vec<Row>> {
    let sample = Sample::shared()?;
    let registry = &sample.registry;
    // The flood fill would pay for the cells of a gap, and we would not.
    let area = sample.gapless_area()?;
    // A plain flood fill knows nothing of slabs and stairs, so neither side gets them.
    let plain = |block| if shapes_light(&registry.info(block)) { Block::AIR } else { block };
    let volume = Volume::replacing(&sample.snapshot, registry, plain);
    let optics_of = |block: Block| {
        let info = registry.info(block);
        (block, Optics { opacity: info.opacity(), emission: info.emission() })
    };
    let optics: HashMap<Block, Optics> = registry.blocks().map(optics_of).collect();
    let mut flood = FloodFill::new(area, |pos| optics[&volume.block(pos)]);

    let (mut lit, mut first_light) = (volume.unlit(area), f64::INFINITY);
    let times = race::<2>(ROUNDS, |side| {
        if side == 1 {
            return Ok(seconds(|| black_box(&mut flood).light()));
        }
        lit = volume.unlit(area);
        let alone = seconds(|| lit.first_light());
        first_light = first_light.min(alone);
        Ok(alone + join_as_streamed(&mut lit, area))
    })?;
    ensure_light(&lit, area, |pos| Ok(flood.levels_at(pos)))?;

    let count = area.columns().count();
    let [first_light] = micros_each([first_light], count);
    let note = format!("{count} columns, equal in every cell; first light is {first_light:.1} µs, and joins the rest");
    Ok(vec![Row::ratio("light_area_vs_flood", micros_each(times, count), "µs per column").at_most(0.3).noting(note)])
}

pub fn lamp() -> Result<Vec<Row>> {
    let registry = BlockRegistry::default();
    registry.define(BlockDefinition::new("clear_lamp").layer(Layer::Cutout).opacity(0).emission(15))?;
    let (lamp, area, middle) = (registry.get("clear_lamp")?, cube(default(), 48), BlockPos::new(24, 24, 24));
    let mut without = Volume::from_fn(area, &registry, |_| Block::AIR).unlit(area);
    without.first_light();

    let mut with = without.clone();
    let writes = with.place(middle, lamp);
    let steps_to = |pos: BlockPos| (pos.as_ivec3() - middle.as_ivec3()).abs().element_sum();
    ensure_light(&with, area, |pos| Ok((15, (15 - steps_to(pos)).max(0) as u8)))?;
    let mut removed = with.clone();
    removed.place(middle, Block::AIR);
    ensure_light(&removed, area, |_| Ok((15, 0)))?;

    let micros_to_place = |before: &Columns, block: Block| {
        best_of(ROUNDS, || {
            let mut columns = before.clone();
            Ok(seconds(|| columns.place(middle, block)) * 1e6)
        })
    };
    Ok(vec![
        Row::figure("light_place_writes", writes as f64, "cells").beside(STARLIGHT_WRITES).at_most(STARLIGHT_WRITES),
        Row::figure("light_place_us", micros_to_place(&without, lamp)?, "µs"),
        Row::figure("light_remove_us", micros_to_place(&with, Block::AIR)?, "µs"),
    ])
}
