//! A section's biomes: one for each 4×4×4 patch, or from 26.4 one for each block.

use super::{
    error::Parsed,
    nbt::{self, Compound},
    packing::Packing,
    palette::Paletted,
};
use crate::{
    coords::{TILE_CELLS, cell_index},
    storage::{BiomeTile, TILE_PATCHES},
};
use bevy::math::IVec3;
use fastnbt::Value;

pub(super) const PLAINS: &str = "minecraft:plains";
pub(super) const PATCH_EDGE: i32 = 4;
/// Holds the grid of patches where `biomes` has one for each block. It may be absent.
const COARSE_TAG: &str = "noise_biomes";
/// What one bit for each block takes. No grid of patches comes near it.
const FEWEST_LONGS_PER_BLOCK: usize = TILE_CELLS / 64;

/// The biomes in a section's tags, as fine as they are stored.
pub(super) fn read(section: &Compound) -> Parsed<Paletted> {
    let Some(container) = nbt::compound(nbt::first(section, &["biomes", COARSE_TAG])) else {
        return Ok(Paletted::uniform(PLAINS, Packing::BIOMES));
    };
    let packing = if has_data_per_block(container) { Packing::BIOMES_PER_BLOCK } else { Packing::BIOMES };
    Paletted::from_nbt(nbt::list(container.get("palette")), container.get("data"), packing, PLAINS)
        .map_err(|kind| kind.within("`biomes`"))
}

pub(super) fn write(biomes: &Paletted) -> Value {
    let packing = if is_per_block(biomes) { Packing::BIOMES_PER_BLOCK } else { Packing::BIOMES };
    biomes.to_container(biomes.palette.iter().cloned().map(Value::String).collect(), packing)
}

/// Whether a section shows that its chunk has a biome for each block. One with a single biome may not show it.
pub(super) fn shows_one_per_block(section: &Compound) -> bool {
    section.contains_key(COARSE_TAG) || nbt::compound(section.get("biomes")).is_some_and(has_data_per_block)
}

/// Each patch takes the biome of the block in its middle.
pub(super) fn per_patch(biomes: Paletted) -> Paletted {
    if !is_per_block(&biomes) {
        return biomes;
    }
    let middle = |patch| cell_index(patch_corner(patch) + PATCH_EDGE / 2);
    let indices = (0..TILE_PATCHES).map(|patch| biomes.indices[middle(patch)]).collect();
    Paletted { palette: biomes.palette, indices }
}

pub(super) fn per_block(biomes: Paletted) -> Paletted {
    if is_per_block(&biomes) {
        return biomes;
    }
    let indices = (0..TILE_CELLS).map(|cell| biomes.indices[BiomeTile::patch_of(cell)]).collect();
    Paletted { palette: biomes.palette, indices }
}

/// Gives a whole patch one biome, in a grid of either size.
pub(super) fn set_patch(biomes: &mut Paletted, patch: usize, name: &str) {
    let index = biomes.index_of(name);
    if is_per_block(biomes) {
        for cell in (0..TILE_CELLS).filter(|&cell| BiomeTile::patch_of(cell) == patch) {
            biomes.indices[cell] = index;
        }
    } else {
        biomes.indices[patch] = index;
    }
}

/// The lowest block of a patch, from the corner of its section. Patches are in y-z-x order.
pub(super) fn patch_corner(patch: usize) -> IVec3 {
    const ACROSS: i32 = 4;
    let patch = patch as i32;
    IVec3::new(patch % ACROSS, patch / (ACROSS * ACROSS), patch / ACROSS % ACROSS) * PATCH_EDGE
}

fn is_per_block(biomes: &Paletted) -> bool {
    biomes.indices.len() == TILE_CELLS
}

fn has_data_per_block(container: &Compound) -> bool {
    nbt::longs(container.get("data")).len() >= FEWEST_LONGS_PER_BLOCK
}
