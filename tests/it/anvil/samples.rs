//! Real worlds of every era, against what an independent decoder found in them.

use super::{biome_at, columns_box, files::read_chunk, import, open};
use crate::{
    network::contents::Contents,
    support::{WIDTHS, samples},
};
use bevy_strata::{anvil::AnvilSource, coords::ColumnPos, prelude::*};
use fastnbt::Value;
use serde::Deserialize;
use std::{collections::BTreeMap, fs, path::Path};

const AIR: &str = "minecraft:air";
/// The only sample that is too old to read.
const OLD_SAMPLE: &str = "1.12.2-overworld";

type Histogram = BTreeMap<String, u64>;

/// A world's `expected.json`. Its figures cover the chunks whose status is `full`.
#[derive(Deserialize)]
pub struct Expected {
    files: BTreeMap<String, serde_json::Value>,
    pub full_chunks: usize,
    status: Histogram,
    light_flag_in_full_chunks: Histogram,
    block_section_y_range: Option<(i8, i8)>,
    pub block_histogram: Histogram,
    pub biome_histogram: Histogram,
    probes: Vec<Probe>,
}

/// x, y, z, block, biome, sky light and block light; null where the file stores nothing.
type Probe = (i32, i32, i32, Option<String>, serde_json::Value, Option<u8>, Option<u8>);

impl Expected {
    pub fn of(world: &Path) -> Self {
        serde_json::from_slice(&fs::read(world.join("expected.json")).unwrap()).unwrap()
    }

    fn columns(&self) -> impl Iterator<Item = ColumnPos> {
        self.files.keys().flat_map(|name| {
            let [x, z] = [1, 2].map(|part| name.split('.').nth(part).unwrap().parse::<i32>().unwrap() * 32);
            columns_box(ColumnPos::new(x, z), ColumnPos::new(x + 31, z + 31)).columns()
        })
    }

    /// The full chunks, and those at the rim that are decorated and wait only for their neighbours.
    fn finished_chunks(&self) -> usize {
        let at_the_rim = ["features", "minecraft:initialize_light", "minecraft:light"];
        self.full_chunks + at_the_rim.iter().filter_map(|status| self.status.get(*status)).sum::<u64>() as usize
    }

    /// Before 1.18 they are numbers.
    fn has_named_biomes(&self) -> bool {
        self.biome_histogram.keys().all(|name| name.contains(':'))
    }
}

fn tally(histogram: &mut Histogram, palette: &[String], indices: &[u16]) {
    let mut counts = vec![0; palette.len()];
    indices.iter().for_each(|&index| counts[usize::from(index)] += 1);
    for (state, count) in palette.iter().zip(counts).filter(|(_, count)| *count > 0) {
        *histogram.entry(state.split('[').next().unwrap().to_owned()).or_default() += count;
    }
}

/// No sample from before 1.18 has a decorated chunk that is not full.
fn is_at_the_rim(world: &Path, column: ColumnPos) -> bool {
    matches!(read_chunk(world, column).get("Status"), Some(Value::String(status)) if !status.ends_with("full"))
}

fn assert_histograms_match(world: &Path, source: &AnvilSource, expected: &Expected) {
    let (mut blocks, mut biomes, mut chunks) = (Histogram::new(), Histogram::new(), 0);
    let (lowest, highest) = expected.block_section_y_range.unwrap_or_default();
    for column in expected.columns() {
        let Some(sections) = source.sections(column).unwrap() else { continue };
        chunks += 1;
        if is_at_the_rim(world, column) {
            continue;
        }
        for section in sections.iter().filter(|section| (lowest..=highest).contains(&section.y())) {
            tally(&mut blocks, section.block_palette(), section.block_indices());
            tally(&mut biomes, section.biome_palette(), section.biome_indices());
        }
    }
    assert_eq!(chunks, expected.finished_chunks());
    if expected.has_named_biomes() {
        assert_eq!(biomes, expected.biome_histogram);
    } else {
        // These files leave out whole sections of air, which the decoder does not count.
        let (air, stored_air) = (blocks.get_mut(AIR).unwrap(), expected.block_histogram[AIR]);
        assert_eq!(air.checked_sub(stored_air).map(|extra| extra % 4096), Some(0));
        *air = stored_air;
    }
    assert_eq!(blocks, expected.block_histogram);
}

fn assert_probes_match(source: &AnvilSource, expected: &Expected) {
    let mut game = import(source, 16);
    let position = |probe: &Probe| BlockPos::new(probe.0, probe.1, probe.2);
    game.world_mut().spawn_batch(expected.probes.iter().map(|probe| KeepLoaded(position(probe).into())));
    game.settle();
    let is_lit = expected.light_flag_in_full_chunks.keys().all(|flag| flag == "1");
    // Light is also stored one section below the floor.
    for probe in expected.probes.iter().filter(|probe| probe.1 >= -64) {
        let (pos, (.., block, biome, sky, block_light)) = (position(probe), probe);
        assert_eq!(game.state_at(pos), block.as_deref().unwrap_or(AIR), "at {pos}");
        if let Some(name) = biome.as_str() {
            assert_eq!(biome_at(&mut game, pos), name, "at {pos}");
        }
        let light = game.read(|voxels| voxels.light(pos)).unwrap();
        for (ours, stored) in [(light.sky(), *sky), (light.block(), *block_light)] {
            assert!(!is_lit || stored.is_none_or(|stored| stored == ours), "at {pos}: {ours}, not {stored:?}");
        }
    }
}

/// Checks a world folder against the `expected.json` in it.
pub fn assert_reads_as_expected(world: &Path) {
    println!("checking {}", world.display());
    let (source, expected) = (open(world), Expected::of(world));
    assert_histograms_match(world, &source, &expected);
    assert_probes_match(&source, &expected);
}

fn assert_samples_read_as_expected(has_named_biomes: bool) {
    let Some(folder) = samples() else { return };
    let mut worlds: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    worlds.retain(|world| {
        world.is_dir() && !world.ends_with(OLD_SAMPLE) && Expected::of(world).has_named_biomes() == has_named_biomes
    });
    worlds.sort();
    assert!(!worlds.is_empty(), "{} holds no samples", folder.display());
    worlds.iter().for_each(|world| assert_reads_as_expected(world));
}

#[test]
fn samples_from_1_13_to_1_17_read_as_expected() {
    assert_samples_read_as_expected(false);
}

#[test]
fn samples_from_1_18_on_read_as_expected() {
    assert_samples_read_as_expected(true);
}

#[test]
fn numbered_biomes_get_their_names() {
    let Some(folder) = samples() else { return };
    let names = BTreeMap::from([(1, "plains"), (2, "desert"), (5, "taiga"), (7, "river"), (35, "savanna")]);
    for sample in ["1.16.5-village", "1.17.1-overworld", "1.17.1-tall"] {
        let (mut game, mut checked) = (import(&open(&folder.join(sample)), 16), 0);
        for (x, y, z, _, biome, ..) in Expected::of(&folder.join(sample)).probes {
            let (Some(number), pos) = (biome.as_i64(), BlockPos::new(x, y, z)) else { continue };
            game.hold(pos.into());
            assert_eq!(biome_at(&mut game, pos), format!("minecraft:{}", names[&number]), "{sample} at {pos}");
            checked += 1;
        }
        assert!(checked > 100);
    }
}

#[test]
fn the_1_12_sample_is_refused_with_its_version() {
    let Some(folder) = samples() else { return };
    let message = AnvilSource::open(folder.join(OLD_SAMPLE)).unwrap_err().to_string();
    assert!(message.contains("Minecraft 1.12.2") && message.contains("upgrade it in the game"), "{message}");
}

#[test]
fn the_jungle_is_the_same_at_every_width_and_by_every_path() {
    let Some(folder) = samples() else { return };
    let (world, area) = (folder.join("1.21-jungle"), columns_box(ColumnPos::new(5, 4), ColumnPos::new(6, 5)));
    let expected = Contents::of(&mut import(&open(&world), 16), area);
    assert!(area.iter().any(|pos| expected.snapshot.info(pos).unwrap().name() == "minecraft:deepslate"));
    for (width, path) in WIDTHS.into_iter().zip([world.join("region/r.0.0.mca"), world.join("region"), world]) {
        Contents::of(&mut import(&open(&path), width), area).assert_same_as(&expected);
    }
}

#[test]
fn the_jungle_takes_at_most_half_a_byte_per_block() {
    let Some(folder) = samples() else { return };
    let world = folder.join("1.21-jungle");
    let mut game = import(&open(&world), 16);
    game.hold(columns_box(ColumnPos::new(0, 0), ColumnPos::new(31, 31)));
    let stats = game.status(|status| status.stats());
    let bytes_per_block = stats.storage_bytes as f64 / stats.blocks as f64;
    println!("{} blocks in {} bytes: {bytes_per_block:.3} per block", stats.blocks, stats.storage_bytes);
    assert_eq!(stats.chunks, Expected::of(&world).finished_chunks());
    assert!(bytes_per_block <= 0.5);
}
