//! The land written block by block from single places, to test the fast way against.

use super::{
    Wilds,
    land::{Land, SEA_LEVEL},
    materials::Materials,
    shaft::Shaft,
};
use crate::{
    block::{Block, BlockRegistry},
    coords::{BlockPos, ChunkLayout, ColumnPos, TILE},
    generation::{ColumnBuilder, Generator, GroundMap, SourceContext},
    settings::HighlandsSettings,
};

fn context(seed: u64, floor: i32, height: u32, registry: &BlockRegistry) -> SourceContext {
    SourceContext { registry: registry.clone(), layout: ChunkLayout::new(16, height, floor), seed, has_sky: true }
}

fn without_caves() -> Wilds {
    Wilds { settings: HighlandsSettings { cave_percent: 0, ..HighlandsSettings::default() } }
}

fn block_at(shaft: &Shaft, y: i32, materials: &Materials) -> Block {
    let Some(span) = shaft.spans.iter().find(|span| (span.bottom..span.top).contains(&y)) else {
        return if y < SEA_LEVEL { materials.water } else { Block::AIR };
    };
    match materials.cover(span.cover) {
        Some((top, _)) if y == span.top - 1 => top,
        Some((_, soil)) if y >= span.top - 1 - span.soil && y > span.bottom => soil,
        _ => materials.rock_at(shaft, y),
    }
}

/// Some places near cliffs and some under arches, where the shafts are least alike.
fn rugged_column(land: &Land, rng: &mut fastrand::Rng, wants_arch: bool) -> ColumnPos {
    let mut places = core::iter::repeat_with(|| (rng.i32(-50_000..50_000), rng.i32(-50_000..50_000)));
    let is_rugged = |&(x, z): &(i32, i32)| {
        if wants_arch { land.arch_near(x, z, 0).is_some() } else { (0.0..8.0).contains(&land.sample(x, z).inside) }
    };
    let (x, z) = places.by_ref().take(5000).find(is_rugged).unwrap_or((0, 0));
    BlockPos::new(x, 0, z).column()
}

#[test]
fn masks_paint_the_blocks_that_single_places_have() {
    let (mut rng, registry, wilds) = (fastrand::Rng::with_seed(41), BlockRegistry::default(), without_caves());
    let materials = Materials::new(&registry).unwrap();
    let mut overhangs = 0;
    for round in 0..60 {
        let context = context(rng.u64(..), rng.i32(-2..6) * TILE, rng.u32(1..=16) * 16, &registry);
        let land = Land::new(&context, wilds.settings);
        let pos = rugged_column(&land, &mut rng, round % 2 == 0);
        let mut column = ColumnBuilder::new(pos, &context);
        wilds.fill(&mut column).unwrap();
        for (x, z) in column.footprint() {
            let (shaft, _) = land.shaft(x, z);
            overhangs += shaft.spans.len() - 1;
            assert!(shaft.spans.windows(2).all(|pair| pair[0].top < pair[1].bottom), "{shaft:?}");
            // The floor may be bedrock.
            for y in context.y_range().skip(1) {
                let (found, expected) = (column.get((x, y, z)), block_at(&shaft, y, &materials));
                let is_vein = expected == materials.stone && registry.info(found).has_tag("ore");
                assert!(found == expected || is_vein, "at ({x}, {y}, {z}) with seed {}", context.seed);
            }
        }
    }
    assert!(overhangs > 100, "only {overhangs} overhangs were compared");
}

#[test]
fn the_ground_map_agrees_with_filled_columns() {
    let (mut rng, registry, wilds) = (fastrand::Rng::with_seed(42), BlockRegistry::default(), without_caves());
    for _ in 0..8 {
        let context = context(rng.u64(..), 0, rng.u32(8..=20) * 16, &registry);
        let (fast, slow) = (wilds.ground_map(&context).unwrap(), GroundMap::measured(&wilds, &context));
        for _ in 0..40 {
            let (x, z) = (rng.i32(-9000..9000), rng.i32(-9000..9000));
            let [fast, slow] = [&fast, &slow].map(|map| map.at(x, z).unwrap().unwrap());
            assert_eq!((fast.y, fast.fluid), (slow.y, slow.fluid), "at ({x}, {z}) with seed {}", context.seed);
            assert!(fast.block == slow.block || registry.info(slow.block).has_tag("ore"));
        }
    }
}

#[test]
fn the_origin_is_dry_and_the_land_stays_under_the_ceiling() {
    let (mut rng, registry) = (fastrand::Rng::with_seed(43), BlockRegistry::default());
    for seed in 0..200 {
        let height = rng.u32(6..=32) * 16;
        let land = Land::new(&context(seed, 0, height, &registry), HighlandsSettings::default());
        assert!(land.shaft(0, 0).0.highest().top > SEA_LEVEL, "seed {seed}");
        for _ in 0..100 {
            let (shaft, _) = land.shaft(rng.i32(-9000..9000), rng.i32(-9000..9000));
            assert!(shaft.highest().top < height as i32, "seed {seed}: {shaft:?}");
        }
    }
}
