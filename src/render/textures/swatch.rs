//! Reads textures on the CPU.

use super::{
    TextureArray,
    atlas::{PENDING_COLOR, PLACEHOLDER_COLORS, Shown},
    cells::chain_length,
};
use bevy::prelude::*;
use std::sync::{Arc, LazyLock};

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| core::array::from_fn(|byte| Srgba::gamma_function(byte as f32 / 255.0)));

/// The first frame of a texture's colour, as the array has it. It shares those texels.
#[derive(Clone)]
pub(in crate::render) struct Swatch(Shown);

impl TextureArray {
    /// Indexed as the registry's textures are. The newest may have none yet.
    pub fn swatches(&self) -> Arc<[Swatch]> {
        self.shown().into_iter().map(Swatch).collect()
    }
}

impl Swatch {
    /// That of a texture that has not loaded.
    pub const PENDING: Self = Self(Shown::Pending);

    pub fn is_placeholder(&self) -> bool {
        matches!(self.0, Shown::Placeholder)
    }

    pub fn has_holes(&self) -> bool {
        matches!(&self.0, Shown::Cells(cells) if cells.makeup.has_holes)
    }

    /// The linear colour at `uv`, in the smallest mipmap that is at least `least_width` wide.
    pub fn texel(&self, uv: Vec2, least_width: u32) -> Vec4 {
        let place_among =
            |width: u32| (uv.rem_euclid(Vec2::ONE) * width as f32).as_uvec2().min(UVec2::splat(width - 1));
        match &self.0 {
            Shown::Pending => PENDING_COLOR.to_vec4(),
            Shown::Placeholder => PLACEHOLDER_COLORS[place_among(2).element_sum() as usize % 2].to_vec4(),
            Shown::Cells(cells) => {
                let width = least_width.min(cells.width).next_power_of_two();
                let mipmap = &cells.texels[chain_length(cells.width) - chain_length(width)..];
                let place = place_among(width);
                let [red, green, blue, alpha] = mipmap[(place.y * width + place.x) as usize];
                Vec3::from([red, green, blue].map(|byte| LINEAR[usize::from(byte)])).extend(f32::from(alpha) / 255.0)
            }
        }
    }
}
