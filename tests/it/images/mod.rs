//! Tests that draw worlds and judge the pixels.
//!
//! They are skipped without a graphics adapter, unless `STRATA_REQUIRE_GPU` is set. Set `STRATA_PICTURES` to a
//! folder to look at what they saw.

mod capture;
mod picture;
mod props;
mod studio;

mod cameras;
mod colored_light;
mod culling;
mod currents;
mod custom_material;
mod device;
mod edits;
mod effects;
mod horizon;
mod icons;
mod interpolation;
mod landscape;
mod light;
mod look;
mod loose_blocks;
mod marks;
mod materials;
mod moving;
#[cfg(feature = "pack")]
mod packs;
mod shapes;
mod sky;
mod submission;
mod texture_files;
mod texture_sources;
mod textures;
mod translucency;
mod webgpu;
