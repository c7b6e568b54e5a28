//! Water against Minecraft's own, and against the plain rules.

use super::{flat_array::*, paused};
use crate::support::{Game, WIDTHS, sample_path, settings};
use bevy::prelude::*;
use bevy_strata::{access::EditBatch, prelude::*};
use serde::Deserialize;

const WATER_DELAY: u64 = 5;

#[derive(Deserialize)]
struct Streams {
    streams: Vec<Stream>,
}

#[derive(Deserialize)]
struct Stream {
    name: String,
    size: [i32; 3],
    layers: Vec<Vec<String>>,
    flow: Vec<[i32; 4]>,
}

#[test]
fn real_streams_regrow_level_for_level() {
    let Some(path) = sample_path("FLUID_SAMPLES") else { return };
    let Streams { streams } = serde_json::from_slice(&std::fs::read(path.join("streams.json")).unwrap()).unwrap();
    assert_eq!(streams.len(), 16);
    let corner = BlockPos::new(-7, 3, -9);
    for stream in streams {
        let area = BlockBox::new(corner, corner + (IVec3::from(stream.size) - 1));
        let mut game = paused(settings(16), |_| {});
        game.simulate(area);
        let [solid, source] = ["stone", "water"].map(|name| game.block(name));
        let mut batch = EditBatch::default();
        let kinds = stream.layers.iter().flatten().flat_map(|row| row.chars());
        for (pos, kind) in area.iter().zip(kinds) {
            batch.set(
                pos,
                if kind == '#' {
                    solid
                } else if kind == 'S' {
                    source
                } else {
                    Block::AIR
                },
            );
        }
        game.edit(|mut voxels| voxels.apply(&batch)).unwrap();
        game.tick(600);

        let mut found = game.things_in(area);
        found.retain(|(_, state)| state != "water");
        found.sort();
        let cell = |&[x, y, z, level]: &[i32; 4]| (corner + IVec3::new(x, y, z), state_of(level as u8));
        let mut expected: Vec<_> = stream.flow.iter().map(cell).collect();
        expected.sort();
        assert_eq!(found, expected, "{}", stream.name);
    }
}

const SIZE: [usize; 3] = [24, 14, 24];
const CORNER: BlockPos = BlockPos::new(-11, 9, -13);

fn pos_of(water: &FlatWater, cell: usize) -> BlockPos {
    CORNER + IVec3::from(water.position(cell).map(|at| at as i32))
}

fn random_inside(rng: &mut fastrand::Rng) -> [usize; 3] {
    SIZE.map(|size| rng.usize(1..size - 1))
}

/// Floors with holes and walls. The more `clutter`, the shorter the walks to a drop.
fn cave(rng: &mut fastrand::Rng, clutter: f32) -> FlatWater {
    let mut water = FlatWater::new(SIZE);
    for pos in BlockBox::new((1, 1, 1), IVec3::from(SIZE.map(|size| size as i32 - 2))).iter() {
        let is_solid = (pos.y % 3 == 0) != (rng.f32() < clutter);
        water.set(pos.as_ivec3().to_array().map(|at| at as usize), if is_solid { SOLID } else { AIR });
    }
    water
}

fn blocks_of(water: &FlatWater, game: &Game) -> Vec<Block> {
    let blocks: Vec<_> = (0..=SOLID).map(|value| game.block(&state_of(value))).collect();
    water.cells.iter().map(|&value| blocks[usize::from(value)]).collect()
}

#[test]
fn water_equals_the_plain_rules_after_every_update() {
    let area = BlockBox::new(CORNER, CORNER + IVec3::from(SIZE.map(|size| size as i32 - 1)));
    for (seed, clutter) in [0.01, 0.02, 0.05, 0.1, 0.2, 0.4].into_iter().enumerate() {
        let mut rng = fastrand::Rng::with_seed(seed as u64);
        let (mut water, mut game) = (cave(&mut rng, clutter), paused(settings(WIDTHS[seed % 3]), |_| {}));
        game.simulate(area);
        let mut wettest = 0;
        for round in 0..60 {
            if round % 12 == 0 {
                // Springs come in clusters, so that they breed; then they are dammed and dug out.
                for value in [SOURCE, SOLID, AIR].repeat(12) {
                    let [x, y, z] = random_inside(&mut rng);
                    water.set([x, y, z], value);
                    water.set([(x + 2).min(SIZE[0] - 2), y, z], value);
                }
                let mut batch = EditBatch::default();
                area.iter().zip(blocks_of(&water, &game)).for_each(|(pos, block)| batch.set(pos, block));
                game.edit(|mut voxels| voxels.apply(&batch)).unwrap();
            }
            water.update(|water, cell| (pos_of(water, cell).tile(), cell));
            game.tick(WATER_DELAY);
            let found: Vec<_> = game.read(|voxels| area.iter().map(|pos| voxels.block(pos).unwrap()).collect());
            let expected = blocks_of(&water, &game);
            let wrong = area.iter().zip(found.iter().zip(&expected)).find(|(_, (found, expected))| found != expected);
            assert_eq!(wrong, None, "seed {seed}, round {round}");
            wettest = wettest.max(water.cells.iter().filter(|&&value| (1..=FALLING).contains(&value)).count());
        }
        assert!(wettest > 300, "seed {seed} wet only {wettest} cells");
    }
}
