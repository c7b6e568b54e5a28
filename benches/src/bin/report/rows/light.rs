//! First light, and the cost of placing a source.

use crate::{
    peers::flood_fill::FloodFill,
    row::{Row, ensure},
    sample::{Sample, cube},
    timing::{mean_micros, race, seconds},
};
use bevy::prelude::*;
use bevy_strata::{
    internals::{Volume, shapes_light},
    prelude::*,
};
use std::hint::black_box;

const ROUNDS: usize = 9;
/// The cells within 14 steps of a point, which Starlight writes once each.
const STARLIGHT_WRITES: f64 = 4089.0;

pub fn first_light() -> Result<Vec<Row>> {
    let sample = Sample::shared()?;
    // A plain flood fill knows nothing of slabs and stairs, so neither side gets them.
    let plain = |block| if shapes_light(&sample.registry.info(block)) { Block::AIR } else { block };
    let (volume, mut times) = (Volume::replacing(&sample.snapshot, &sample.registry, plain), Vec::new());
    for chunk in sample.chunks(16) {
        let infos = chunk.iter().map(|pos| sample.registry.info(volume.block(pos)));
        let (opacity, emission) = infos.map(|info| (info.opacity(), info.emission())).unzip();
        let (unlit, mut naive) = (volume.unlit(chunk), FloodFill::new(opacity, emission));
        let mut lit = unlit.clone();
        times.push(race::<2>(ROUNDS, |side| {
            Ok(if side == 0 {
                lit = unlit.clone();
                seconds(|| lit.first_light())
            } else {
                seconds(|| black_box(&mut naive).light())
            })
        })?);
        for (cell, pos) in chunk.iter().enumerate() {
            let (ours, theirs) = (lit.light(pos), (naive.sky[cell], naive.block[cell]));
            ensure((ours.sky(), ours.block()) == theirs, || format!("{ours:?} against {theirs:?} at {pos}"))?;
        }
    }
    let note = format!("{} chunks, with equal sky and block light in every cell", times.len());
    Ok(vec![Row::ratio("light_chunk_vs_naive", mean_micros(&times), "µs per chunk").at_most(0.25).noting(note)])
}

pub fn place_writes() -> Result<Vec<Row>> {
    let registry = BlockRegistry::default();
    registry.define(BlockDefinition::new("clear_lamp").layer(Layer::Cutout).opacity(0).emission(15))?;
    let (source, area, middle) = (registry.get("clear_lamp")?, cube(default(), 48), BlockPos::new(24, 24, 24));
    let mut columns = Volume::from_fn(area, &registry, |_| Block::AIR).unlit(area);
    columns.first_light();
    let writes = columns.place(middle, source);
    for pos in area.iter() {
        let expected = (15 - (pos.as_ivec3() - middle.as_ivec3()).abs().element_sum()).max(0);
        ensure(i32::from(columns.light(pos).block()) == expected, || format!("the light at {pos} is not {expected}"))?;
    }
    Ok(vec![
        Row::figure("light_place_writes", writes as f64, "cells").beside(STARLIGHT_WRITES).at_most(STARLIGHT_WRITES),
    ])
}
