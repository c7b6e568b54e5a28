//! The built-in terrain's blocks, written one by one, to test the fast way against.

use super::{
    BEDROCK_BELOW, NoiseTerrain,
    cave_fields::CaveNoise,
    caves::{HIGHEST_SHORE, ROOF, is_hollow, lava_surface},
    land::{Land, SEA_LEVEL, Sites},
    lattice::{Lattice, STEP, blend},
    materials::Materials,
    ores::walk_veins,
    strata::SOIL_DEPTH,
};
use crate::{
    block::{Block, BlockRegistry},
    coords::{BlockPos, ChunkLayout, ColumnPos, TILE, cell_x, cell_z},
    generation::{ColumnBuilder, Generator, SourceContext},
};
use bevy::math::{IVec3, Vec3A};

fn fill(column: &mut ColumnBuilder, materials: &Materials) {
    let context = column.context().clone();
    let sites = Land::with_noise(&context, noise::Perlin::new).column(column.pos());
    for ((x, z), site) in column.footprint().zip(&sites) {
        let (top, soil) = materials.ground(site);
        let top_y = site.height - 1;
        column.fill_run(x, z, context.y_range().start..top_y, materials.stone);
        column.fill_run(x, z, top_y - SOIL_DEPTH..top_y, soil);
        column.set((x, top_y, z), top);
        column.fill_run(x, z, site.height..SEA_LEVEL, materials.water);
    }
    walk_veins(column.pos(), &context, materials, |pos, ore| {
        if column.get(pos) == materials.stone {
            column.set(pos, ore);
        }
    });
    carve(column, &sites, materials);
    let floor = context.y_range().start;
    if floor < BEDROCK_BELOW {
        column.fill_layers(floor..floor + 1, materials.bedrock);
    }
}

fn carve(column: &mut ColumnBuilder, sites: &Sites, materials: &Materials) {
    let noise = CaveNoise::new(column.context().seed());
    let heights = column.context().y_range();
    let lava_surface = lava_surface(heights.start);
    let corner = column.pos().corner(0).as_ivec3();
    let sample_at = |y: i32| Lattice::sample(|x, z| noise.at(corner + IVec3::new(x, y, z)));
    for bottom in heights.step_by(STEP) {
        let below = sample_at(bottom);
        let above = sample_at(bottom + STEP as i32);
        for (shaft, site) in sites.iter().enumerate() {
            let (x, z) = (cell_x(shaft), cell_z(shaft));
            for dy in 0..STEP {
                let y = bottom + dy as i32;
                let may_carve = y < site.height - ROOF || (y > HIGHEST_SHORE && y < site.height);
                if may_carve && is_hollow(blend(blend_at(&below, x, z), blend_at(&above, x, z), dy)) {
                    let filling = if y < lava_surface { materials.lava } else { Block::AIR };
                    column.set(corner + IVec3::new(x as i32, y, z as i32), filling);
                }
            }
        }
    }
}

fn blend_at(lattice: &Lattice<Vec3A>, x: usize, z: usize) -> Vec3A {
    let [north_west, north_east, south_west, south_east] = lattice.corners(x / STEP, z / STEP);
    let north = blend(north_west, north_east, x % STEP);
    let south = blend(south_west, south_east, x % STEP);
    blend(north, south, z % STEP)
}

#[test]
fn masks_paint_the_blocks_that_are_written_one_by_one() {
    let mut rng = fastrand::Rng::with_seed(32);
    let registry = BlockRegistry::default();
    let materials = Materials::new(&registry).unwrap();
    for _ in 0..150 {
        let layout = ChunkLayout::new(16, rng.u32(1..=20) * 16, rng.i32(-6..6) * TILE);
        let context = SourceContext { registry: registry.clone(), layout, seed: rng.u64(..), has_sky: true };
        let pos = ColumnPos::new(rng.i32(-5000..5000), rng.i32(-5000..5000));
        let mut fast = ColumnBuilder::new(pos, &context);
        let mut slow = ColumnBuilder::new(pos, &context);
        // A game's generator may write to the column before it hands it to the built-in one.
        if rng.bool() {
            let slab = rng.i32(0..100)..rng.i32(60..140);
            let lone_block: BlockPos = pos.corner(rng.i32(layout.y_range()));
            for column in [&mut fast, &mut slow] {
                column.fill_layers(slab.clone(), materials.stone);
                column.set(lone_block, materials.log);
            }
        }
        NoiseTerrain.fill(&mut fast).unwrap();
        fill(&mut slow, &materials);
        for (fast, slow) in fast.finish().tiles.iter().zip(&slow.finish().tiles) {
            assert!(fast.blocks.to_dense() == slow.blocks.to_dense(), "column {pos} with seed {}", context.seed);
        }
    }
}
