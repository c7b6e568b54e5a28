//! Saves hold only edited columns, so the built-in terrain must never change by one block.

use super::checksums;
use crate::support::Game;
use bevy_strata::{coords::ColumnPos, prelude::*};
use std::collections::BTreeSet;

/// Near and far, on both sides of zero, and enough of them to meet every biome.
fn columns() -> impl Iterator<Item = ColumnPos> {
    let far = [(0, 0), (-1, -1), (-62_501, -31_250), (1_000_003, -2_000_001), (-30_000_000, -29_999_999)];
    let scattered = (1..=19).map(|step| (step * 37 - 400, 290 - step * step));
    far.into_iter().chain(scattered).map(|(x, z)| ColumnPos::new(x, z))
}

/// The seed, the floor and the height of a world, and the checksums of its blocks and of its biomes.
const RELEASED: [(u64, i32, u32, [u32; 2]); 6] = [
    (0, 0, 256, [0x3fe8_8a78, 0x8247_9a46]),
    (1, 0, 128, [0x0c3d_4a62, 0x30f2_41df]),
    (42, -64, 384, [0x05a8_4f19, 0x8a84_e230]),
    (20_260_101, 48, 64, [0xce1e_f4a1, 0x54b2_46ab]),
    (1 << 40, -128, 160, [0xbad0_e76d, 0xdb0f_43f8]),
    (u64::MAX, 0, 256, [0xd620_6d65, 0x1bcf_1751]),
];

#[test]
fn the_built_in_terrain_is_that_of_the_first_release() {
    let mut biomes_met = BTreeSet::new();
    let found = RELEASED.map(|(seed, floor, height, _)| {
        let settings = VoxelSettings::default().with_chunk_size(16, height).with_min_y(floor).with_seed(seed);
        let mut game = Game::new(settings, WorldSource::default());
        let top = floor + height as i32 - 1;
        let areas: Vec<_> = columns()
            .map(|column| BlockBox::new(column.corner(floor), column.corner(top) + bevy::math::ivec3(15, 0, 15)))
            .collect();
        game.world_mut().spawn_batch(areas.iter().copied().map(KeepLoaded));
        game.settle();
        let mut sums = [0_u32; 2];
        for area in areas {
            biomes_met.insert(game.read(|voxels| voxels.registry().biome_name(voxels.biome(area.max()).unwrap())));
            for (sum, part) in sums.iter_mut().zip(checksums(&mut game, area)) {
                *sum = sum.rotate_left(1) ^ part;
            }
        }
        (seed, floor, height, sums)
    });
    assert_eq!(found, RELEASED);
    assert_eq!(biomes_met.len(), 7, "the columns meet only {biomes_met:?}");
}
