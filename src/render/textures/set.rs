//! A texture with its maps, as code or a block file describes it.

use crate::block::{Amount, TextureOptions};
use bevy::prelude::*;
use core::time::Duration;
use std::sync::Arc;

const SHORTEST_FRAME: Duration = Duration::from_millis(1);

/// A texture with its maps, for [`VoxelTextures::insert`](super::VoxelTextures::insert).
/// See [the manual](crate::manual::materials).
///
/// A map may have any width that a texture may. It has one frame, or as many as the others.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureSet {
    /// Indexed by [`Role`].
    pub(super) images: [Option<Origin>; Role::ALL.len()],
    pub(super) frame_seconds: Option<f32>,
}

/// One image of a [`TextureSet`]. It is made from any of these:
///
/// | From | Meaning |
/// |---|---|
/// | `Handle<Image>` | An asset, which is followed when it changes |
/// | `Image` | A square, or a column of frames. It is not made an asset |
/// | `Vec<Image>` | Frames of one width |
/// | `&str`, `String` | The file or built-in texture of that name |
/// | `f32` | That value in every channel of every texel |
#[derive(Clone, Debug, PartialEq)]
pub struct TextureImage(Origin);

#[derive(Clone, Debug)]
pub(super) enum Origin {
    Named(String),
    Asset(Handle<Image>),
    Frames(Arc<[Image]>),
    Even(f32),
}

/// What an image is to its texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Color,
    Normal,
    Roughness,
    Metallic,
    Emission,
}

impl Role {
    pub const ALL: [Self; 5] = [Self::Color, Self::Normal, Self::Roughness, Self::Metallic, Self::Emission];

    pub fn noun(self) -> &'static str {
        ["texture", "normal map", "roughness map", "metallic map", "emission map"][self as usize]
    }
}

impl TextureSet {
    /// A texture with this colour. The maps that it is not given are those of its entry in a block file, if any.
    pub fn new(color: impl Into<TextureImage>) -> Self {
        Self { images: default(), frame_seconds: None }.with(Role::Color, color.into())
    }

    /// Adds a normal map. Red points to the right of the image and green to its top, and blue is not read.
    pub fn with_normal(self, map: impl Into<TextureImage>) -> Self {
        self.with(Role::Normal, map.into())
    }

    /// Adds a map of perceptual roughness. It is read from green, as in glTF, so a grey image works too.
    pub fn with_roughness(self, map: impl Into<TextureImage>) -> Self {
        self.with(Role::Roughness, map.into())
    }

    /// Adds a map of what is metal. It is read from blue, as in glTF, so a grey image works too.
    pub fn with_metallic(self, map: impl Into<TextureImage>) -> Self {
        self.with(Role::Metallic, map.into())
    }

    /// Adds a map of the colour that each texel glows in. Black and clear texels do not glow.
    pub fn with_emission(self, map: impl Into<TextureImage>) -> Self {
        self.with(Role::Emission, map.into())
    }

    /// Sets how long each frame shows, which is at least a millisecond.
    pub fn with_frame_duration(self, duration: Duration) -> Self {
        Self { frame_seconds: Some(duration.max(SHORTEST_FRAME).as_secs_f32()), ..self }
    }

    fn with(mut self, role: Role, image: TextureImage) -> Self {
        self.images[role as usize] = Some(image.0);
        self
    }

    /// Fills the gaps with the maps that a block file names.
    pub(super) fn or_maps_of(mut self, options: &TextureOptions) -> Self {
        let origin_of = |amount: &Amount| match amount {
            Amount::Even(share) => Origin::Even(*share),
            Amount::Map(name) => Origin::Named(name.clone()),
        };
        for (role, origin) in [
            (Role::Normal, options.normal.clone().map(Origin::Named)),
            (Role::Roughness, options.roughness.as_ref().map(origin_of)),
            (Role::Metallic, options.metallic.as_ref().map(origin_of)),
            (Role::Emission, options.emission.clone().map(Origin::Named)),
        ] {
            let image = &mut self.images[role as usize];
            *image = image.take().or(origin);
        }
        self
    }
}

/// Frames are compared by identity, so that finding what has changed reads no texel.
impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Named(a), Self::Named(b)) => a == b,
            (Self::Asset(a), Self::Asset(b)) => a == b,
            (Self::Frames(a), Self::Frames(b)) => Arc::ptr_eq(a, b),
            (Self::Even(a), Self::Even(b)) => a.to_bits() == b.to_bits(),
            _ => false,
        }
    }
}

impl From<Handle<Image>> for TextureImage {
    fn from(asset: Handle<Image>) -> Self {
        Self(Origin::Asset(asset))
    }
}

impl From<Image> for TextureImage {
    fn from(image: Image) -> Self {
        Self::from(vec![image])
    }
}

impl From<Vec<Image>> for TextureImage {
    fn from(frames: Vec<Image>) -> Self {
        Self(Origin::Frames(frames.into()))
    }
}

impl From<&str> for TextureImage {
    fn from(name: &str) -> Self {
        Self::from(name.to_owned())
    }
}

impl From<String> for TextureImage {
    fn from(name: String) -> Self {
        Self(Origin::Named(name))
    }
}

impl From<f32> for TextureImage {
    fn from(value: f32) -> Self {
        Self(Origin::Even(value))
    }
}
