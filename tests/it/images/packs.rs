//! Blocks of the real resource packs, as they are drawn.

use super::{
    capture::{parallel_lens, view},
    studio::Studio,
};
use crate::support::{logged, sample_path};
use bevy::prelude::*;
use bevy_strata::{pack::ResourcePacks, prelude::*, render::VoxelTextures};

const PACKS: [&str; 6] = ["better-end", "farmers-delight", "galacticraft", "handmade", "rezcraft", "undergarden"];
const PER_ROW: i32 = 8;

#[test]
fn every_block_of_the_samples_is_drawn_with_its_own_textures() {
    let Some(samples) = sample_path("PACK_SAMPLES") else { return };
    let Some(mut studio) = Studio::empty() else { return };
    let contents = ResourcePacks::new(PACKS.map(|pack| samples.join(pack))).load();
    contents.supply(&mut studio.world_mut().resource_mut::<VoxelTextures>());
    contents.define(studio.world().resource::<BlockRegistry>()).unwrap();
    let camera = studio.camera(view(vec3(17.0, 34.0, 27.0), vec3(8.0, 20.5, 7.0)));
    studio.insert(camera, parallel_lens(18.0));

    let mut before = studio.picture(camera, "no pack blocks");
    for (blocks, row) in contents.blocks().chunks(PER_ROW as usize).zip(0..) {
        for (block, place) in blocks.iter().zip(0..) {
            studio.place((2 * place, 20, 2 * row), block);
        }
        let after = studio.picture(camera, "pack blocks");
        assert!(after.differences(&before, 2) > 0, "{blocks:?} are not drawn");
        before = after;
    }
    // The renderer logs each texture that it has to draw as the placeholder, and each map that it leaves out.
    let complaints = logged("cannot use its");
    for block in contents.blocks() {
        assert!(!complaints.iter().any(|line| line.contains(&format!("`{block}`"))), "{complaints:#?}");
    }
}
