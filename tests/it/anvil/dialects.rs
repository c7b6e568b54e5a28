//! Chunks as servers, map makers and later versions write them.

use super::{
    ORIGIN, biome_at,
    files::{Tags, ZLIB, chunk, container, nbt, plain_chunk, section, tags, text, with, write_compressed_regions},
    first_block, import, open, world_of, world_with,
};
use crate::support::logged;
use bevy::math::UVec3;
use bevy_strata::{
    anvil::{AnvilErrorKind, AnvilSection, AnvilSource},
    coords::ColumnPos,
    prelude::*,
};
use fastnbt::{ByteArray, Value};
use std::io::Read;
use tempfile::tempdir;

const STONE: &str = "minecraft:stone";
const CELLS: usize = 4096;
/// Some data version after 26.3.
pub const FUTURE_VERSION: i32 = 5200;

fn only_section(root: &Tags) -> AnvilSection {
    let world = world_with(root);
    open(world.path()).sections(ORIGIN).unwrap().unwrap().remove(0)
}

fn named(name: &str) -> Value {
    Value::Compound(tags([("Name", text(name))]))
}

fn only(entry: Value) -> Value {
    Value::Compound(tags([("palette", Value::List(vec![entry]))]))
}

/// One block of lz4-java's stream, stored raw.
fn lz4_block(plain: &[u8]) -> Vec<u8> {
    const RAW: u8 = 0x16;
    const CHECKSUM_BITS: u32 = 0x0fff_ffff;
    let checksum = twox_hash::XxHash32::oneshot(0x9747_b28c, plain) & CHECKSUM_BITS;
    let mut block = b"LZ4Block".to_vec();
    block.push(RAW);
    block.extend([plain.len() as u32, plain.len() as u32, checksum].into_iter().flat_map(u32::to_le_bytes));
    block.extend_from_slice(plain);
    block
}

#[test]
fn an_lz4_stream_needs_no_empty_block_at_its_end_but_all_of_its_data() {
    const LZ4: u8 = 4;
    let (_, plain) = plain_chunk(ORIGIN, STONE);
    for size in [64, 100, 1000, plain.len() - 1, plain.len()] {
        let blocks: Vec<_> = plain.chunks(size).map(lz4_block).collect();
        for (count, is_whole) in [(blocks.len(), true), (blocks.len() - 1, false)] {
            let folder = tempdir().unwrap();
            write_compressed_regions(folder.path(), LZ4, &[(ORIGIN, blocks[..count].concat())]);
            let read = open(folder.path()).sections(ORIGIN);
            assert_eq!(read.map(|sections| sections.is_some()).ok(), is_whole.then_some(true), "blocks of {size}");
        }
    }
}

#[test]
fn a_name_without_a_namespace_is_minecrafts() {
    for name in ["andesite", "cave_air", "air", "stone", "oak_log[axis=x]", "chest[mod=a:b]"] {
        let world = world_with(&chunk(ORIGIN, [with(section(0, name), [("biomes", only(text("desert")))])]));
        let mut game = import(&open(world.path()), 16);
        game.hold(ORIGIN.corner(0).into());
        let state = game.state_at((1, 1, 1));
        assert_eq!(state, format!("minecraft:{name}"));
        let info = game.world().resource::<BlockRegistry>().info(game.block(&state));
        assert!(!info.is_placeholder() && info.is_air() == name.ends_with("air"), "{name}");
        assert_eq!(biome_at(&mut game, BlockPos::new(1, 1, 1)), "minecraft:desert");
    }
}

#[test]
fn a_chunk_in_the_new_layout_needs_neither_version_nor_status() {
    let mut level = chunk(ORIGIN, [tags([("Y", Value::Byte(-4)), ("block_states", only(named(STONE)))])]);
    level.retain(|name, _| name != "DataVersion" && name != "Status");
    let wrapped = tags([("Level", Value::Compound(level.clone()))]);
    let versioned = with(wrapped.clone(), [("DataVersion", Value::Int(3953))]);
    for root in [level, wrapped, versioned] {
        let read = only_section(&root);
        assert_eq!((read.y(), read.block(UVec3::ZERO)), (-4, STONE));
    }
}

#[test]
fn biomes_are_read_from_either_grid_at_every_palette_size() {
    let patch_of = |cell: usize| cell / 1024 * 16 + cell / 64 % 4 * 4 + cell / 4 % 4;
    for count in 2..=64_usize {
        let palette = || (0..count).map(|index| text(&format!("pack:biome_{index}"))).collect::<Vec<_>>();
        let bits = count.next_power_of_two().ilog2() as usize;
        let coarse = container(palette(), (0..64).map(|patch| patch % count), bits);
        let fine = container(palette(), (0..CELLS).map(|cell| patch_of(cell) % count), bits);
        for grids in [
            tags([("biomes", coarse.clone())]),
            tags([("biomes", fine.clone())]),
            tags([("biomes", fine), ("noise_biomes", coarse)]),
        ] {
            let stone = with(grids, [("Y", Value::Byte(0)), ("block_states", only(named(STONE)))]);
            let read = only_section(&with(chunk(ORIGIN, [stone]), [("DataVersion", Value::Int(FUTURE_VERSION))]));
            assert_eq!(read.biome_indices().len(), 64);
            for (patch, &index) in read.biome_indices().iter().enumerate() {
                assert_eq!(read.biome_palette()[usize::from(index)], format!("pack:biome_{}", patch % count));
            }
        }
    }
}

#[test]
fn a_later_format_that_is_not_understood_is_blamed_on_its_version() {
    let too_short = container(vec![named(STONE), named("minecraft:dirt")], 0..1, 4);
    let odd_data = chunk(ORIGIN, [with(section(0, STONE), [("block_states", too_short)])]);
    let odd_section = chunk(ORIGIN, [tags([("Y", Value::Byte(0)), ("voxels", text("stone"))])]);
    let odd_list = with(chunk(ORIGIN, []), [("sections", Value::Int(0))]);
    for root in [odd_data.clone(), odd_section, odd_list] {
        let world = world_with(&with(root, [("DataVersion", Value::Int(FUTURE_VERSION))]));
        let error = AnvilSource::open(world.path()).unwrap_err();
        assert!(matches!(error.kind, AnvilErrorKind::TooNew { version: FUTURE_VERSION, .. }), "{error}");
        assert!(error.to_string().contains("data version 5200"), "{error}");
    }
    let world = world_with(&odd_data);
    let error = open(world.path()).sections(ORIGIN).unwrap_err().to_string();
    assert!(["damaged", "section 0", "`block_states`"].iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn indices_may_be_wider_than_the_palette_needs() {
    // The length of the data does not tell 12 bits from 11.
    for bits in 4..=11 {
        let states = container(vec![named(STONE), named("minecraft:dirt")], (0..CELLS).map(|cell| cell % 2), bits);
        let read = only_section(&chunk(ORIGIN, [with(section(0, STONE), [("block_states", states)])]));
        assert!(read.block_indices().iter().enumerate().all(|(cell, &index)| usize::from(index) == cell % 2));
    }
}

#[test]
fn flaws_in_what_is_not_used_cost_no_chunk() {
    let stone = || section(0, STONE);
    let odd_properties = Value::Compound(tags([("lit", Value::Byte(1)), ("blank", text(""))]));
    let odd_entry = Value::Compound(tags([("Name", text(STONE)), ("Properties", odd_properties)]));
    let unused_entry = container(vec![named(STONE), Value::Compound(tags([]))], (0..CELLS).map(|_| 0), 4);
    let no_biomes = Value::Compound(tags([("palette", Value::List(Vec::new()))]));
    let short_light = Value::ByteArray(ByteArray::new(vec![0; 100]));
    for (flaw, sections) in [
        ("properties", vec![with(stone(), [("block_states", only(odd_entry))])]),
        ("unused entry", vec![with(stone(), [("block_states", unused_entry)])]),
        ("no biomes", vec![with(stone(), [("biomes", no_biomes)])]),
        ("short light", vec![with(stone(), [("BlockLight", short_light)])]),
        ("empty section", vec![stone(), tags([]), tags([("Y", Value::Int(128))])]),
    ] {
        assert_eq!(only_section(&chunk(ORIGIN, sections)).block(UVec3::ZERO), STONE, "{flaw}");
    }
}

#[test]
fn a_book_with_broken_text_or_a_huge_tag_costs_no_chunk() {
    let mut book = nbt(&with(chunk(ORIGIN, [section(0, STONE)]), [("page", text("???"))]));
    let page = book.windows(3).position(|bytes| bytes == b"???").unwrap();
    // Half of a surrogate pair, which Java writes without complaint.
    book[page..page + 3].copy_from_slice(&[0xed, 0xa0, 0xbd]);
    let huge = Value::List(vec![Value::Byte(0); 1_100_000]);
    let huge = nbt(&with(chunk(ORIGIN, [section(0, STONE)]), [("mod:cache", huge)]));
    let mut packed = Vec::new();
    let mut encoder = flate2::bufread::ZlibEncoder::new(&huge[..], flate2::Compression::fast());
    encoder.read_to_end(&mut packed).unwrap();

    let folder = tempdir().unwrap();
    write_compressed_regions(folder.path(), ZLIB, &[(ORIGIN, packed)]);
    assert_eq!(first_block(&open(folder.path())), STONE);
    let world = world_of(&[(ORIGIN, book)]);
    assert_eq!(first_block(&open(world.path())), STONE);
}

#[test]
fn a_chunk_in_another_ones_slot_is_placed_by_its_slot_with_a_warning() {
    let world = world_with(&chunk(ColumnPos::new(32, 0), [section(0, STONE)]));
    let mut game = import(&open(world.path()), 16);
    game.hold(ORIGIN.corner(0).into());
    assert_eq!(game.state_at((0, 0, 0)), STONE);
    let warnings = logged(world.path().to_str().unwrap());
    assert!(matches!(&warnings[..], [only] if only.contains("holds chunk (32, 0)")), "{warnings:?}");
}
