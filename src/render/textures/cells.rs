//! Bakes a texture and its maps into *cells*: squares of 8-bit sRGB, each followed by its mipmaps.
//!
//! A frame has a cell of colour, then one of *relief* and one of *finish* if it has their maps. Maps share the array
//! of colours, because a second array would take a binding from every game. The GPU decodes sRGB before it filters,
//! so values that are encoded like colours arrive as they were.

use super::{
    allowance::{Allowance, Claim},
    set::Role,
};
use crate::render::{
    mipmaps::{Frames, plain_mipmaps},
    texels,
};
use bevy::{
    image::{CompressedImageFormats, ImageType},
    prelude::*,
};
use std::sync::Arc;

/// The narrowest cell, as in `shaders/texels.wgsl`. Smaller textures are scaled up.
pub(super) const MIN_WIDTH: u32 = 16;
/// As many as 4,096 cells of the greatest width have. They take 4 GiB, and their mipmaps a third of that.
pub(super) const MAX_TEXELS: u64 = 1 << 30;

/// An image that is ready to be read on any thread.
#[derive(Clone)]
pub(super) enum Pixels {
    /// The bytes of a PNG.
    BuiltIn(&'static [u8]),
    Images(Arc<[Image]>),
    Even(f32),
}

/// Indexed by [`Role`].
pub(super) type Inputs = [Option<Result<Pixels, String>>; Role::ALL.len()];

/// All that drawing must know of a texture, but where it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::render) struct Makeup {
    pub frames: u32,
    pub has_holes: bool,
    /// The x and y of the normal, the roughness, and whether that comes from a map.
    pub has_relief: bool,
    /// The colour of the glow, and how metallic it is.
    pub has_finish: bool,
    pub has_emission_map: bool,
}

pub(super) struct Cells {
    pub width: u32,
    pub makeup: Makeup,
    pub texels: Vec<[u8; 4]>,
    _claim: Claim,
}

pub(super) struct Baked {
    /// None without a colour, or if they would be too large.
    pub cells: Option<Cells>,
    /// Why each image that was left out could not be used.
    pub problems: Vec<(Role, String)>,
    /// Whether the cells were too large, alone or beside the others.
    pub lacks_room: bool,
}

impl Pixels {
    /// How much of them there is.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Images(images) => images.iter().filter_map(|image| image.data.as_ref()).map(Vec::len).sum(),
            Self::BuiltIn(_) | Self::Even(_) => 0,
        }
    }

    fn frames(&self, role: Role) -> Result<Frames, String> {
        let read = if matches!(role, Role::Color | Role::Emission) { texels::read } else { texels::read_stored };
        match self {
            Self::BuiltIn(png) => {
                let (kind, formats) = (ImageType::Extension("png"), CompressedImageFormats::NONE);
                let image = Image::from_buffer(png, kind, formats, true, default(), default());
                Frames::from_images(&[image.expect("built-in textures are PNGs")], read)
            }
            Self::Images(images) => Frames::from_images(images, read),
            Self::Even(value) if (0.0..=1.0).contains(value) => Ok(Frames::even(Vec3::splat(*value).extend(1.0))),
            Self::Even(value) => Err(format!("it is {value}, but must be from 0 to 1")),
        }
    }
}

impl Cells {
    /// # Panics
    /// If they would have more than [`MAX_TEXELS`].
    pub fn without_maps(color: &Frames) -> Self {
        Self::new(color, [None; 4], &Allowance::new(MAX_TEXELS)).expect("it is within the limit")
    }

    /// The maps are in the order of their roles.
    fn new(color: &Frames, maps: [Option<&Frames>; 4], allowance: &Allowance) -> Result<Self, String> {
        let [normal, roughness, metallic, emission] = maps;
        let images = || maps.into_iter().flatten().chain([color]);
        let width = images().map(|image| image.width).fold(MIN_WIDTH, u32::max);
        let makeup = Makeup {
            frames: images().map(Frames::count).fold(1, u32::max),
            has_holes: color.has_holes(),
            has_relief: normal.or(roughness).is_some(),
            has_finish: metallic.or(emission).is_some(),
            has_emission_map: emission.is_some(),
        };
        // Every frame is scaled up to the widest image, so small files can ask for more memory than there is.
        let cells_per_frame = 1 + u64::from(makeup.has_relief) + u64::from(makeup.has_finish);
        let needed = u64::from(makeup.frames) * cells_per_frame * u64::from(width).pow(2);
        let Some(claim) = allowance.claim(needed).filter(|_| needed <= MAX_TEXELS) else {
            return Err(format!(
                "with its maps and frames it takes {needed} texels, but all textures may have {MAX_TEXELS} together; \
                 use fewer textures, fewer frames or narrower images"
            ));
        };

        let colors = color.layers(width);
        let colors = colors.as_chunks::<4>().0.chunks(chain_length(width)).cycle();
        let mut texels = Vec::new();
        for (frame, colors) in (0..makeup.frames).zip(colors) {
            let read = |map: Option<&Frames>, index: u32| map.map(|map| map.texel(frame, width, index));
            let relief = |index: u32| {
                let lean = read(normal, index).map_or(Vec2::splat(0.5), |texel| texel.xy());
                let (roughness, is_mapped) = read(roughness, index).map_or((1.0, 0.0), |texel| (texel.y, 1.0));
                Vec4::new(lean.x, lean.y, roughness, is_mapped)
            };
            let finish = |index: u32| {
                let glow = read(emission, index).map_or(Vec3::ZERO, |texel| texel.xyz() * texel.w);
                glow.extend(read(metallic, index).map_or(0.0, |texel| texel.z))
            };
            texels.extend_from_slice(colors);
            if makeup.has_relief {
                plain_mipmaps((0..width * width).map(relief).collect(), &mut texels);
            }
            if makeup.has_finish {
                plain_mipmaps((0..width * width).map(finish).collect(), &mut texels);
            }
        }
        Ok(Self { width, makeup, texels, _claim: claim })
    }

    pub fn count(&self) -> u32 {
        (self.texels.len() / chain_length(self.width)) as u32
    }
}

/// The texels of a square and all its mipmaps.
pub(super) fn chain_length(width: u32) -> usize {
    (4 * (width as usize).pow(2) - 1) / 3
}

pub(super) fn bake(inputs: Inputs, allowance: &Allowance) -> Baked {
    let (mut images, mut problems) = (<[Option<Frames>; Role::ALL.len()]>::default(), Vec::new());
    // The first image that is animated decides.
    let mut frames = 1_u32;
    for (role, input) in Role::ALL.into_iter().zip(inputs) {
        match input.map(|input| input?.frames(role)) {
            Some(Ok(image)) if frames == 1 || [1, frames].contains(&image.count()) => {
                frames = frames.max(image.count());
                images[role as usize] = Some(image);
            }
            Some(Ok(image)) => {
                let problem = format!("it has {} frames, but must have 1, or {frames} as the rest has", image.count());
                problems.push((role, problem));
            }
            Some(Err(problem)) => problems.push((role, problem)),
            None => {}
        }
    }
    let [color, maps @ ..] = images.each_ref().map(Option::as_ref);
    match color.map(|color| Cells::new(color, maps, allowance)).transpose() {
        Ok(cells) => Baked { cells, problems, lacks_room: false },
        Err(problem) => {
            problems.push((Role::Color, problem));
            Baked { cells: None, problems, lacks_room: true }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

    fn bake(inputs: Inputs) -> Baked {
        super::bake(inputs, &Allowance::new(2 * MAX_TEXELS))
    }

    /// One even frame for each of `texels`.
    fn strip(width: u32, texels: &[[u8; 4]]) -> Option<Result<Pixels, String>> {
        let size = Extent3d { width, height: width, depth_or_array_layers: 1 };
        let frame = |texel: &[u8; 4]| {
            Image::new_fill(size, TextureDimension::D2, texel, TextureFormat::Rgba8UnormSrgb, default())
        };
        Some(Ok(Pixels::Images(texels.iter().map(frame).collect())))
    }

    /// What a shader reads from a cell's first texel and from its last mipmap, which must agree.
    fn decoded(cells: &Cells, cell: usize) -> Vec4 {
        let chain = cells.texels.chunks(chain_length(cells.width)).nth(cell).unwrap();
        assert_eq!(chain.first(), chain.last());
        LinearRgba::from(Srgba::from_u8_array(chain[0])).to_vec4()
    }

    #[test]
    fn maps_reach_the_shader_as_they_were_stored() {
        for value in 0..=255_u8 {
            let map = || strip(2, &[[value, 255 - value, value, 255]]);
            let baked = bake([strip(16, &[[255; 4]]), map(), map(), map(), None]);
            let (cells, share) = (baked.cells.unwrap(), f32::from(value) / 255.0);
            let (relief, finish) = (decoded(&cells, 1), decoded(&cells, 2));
            assert!(relief.abs_diff_eq(Vec4::new(share, 1.0 - share, 1.0 - share, 1.0), 0.005), "{value}: {relief}");
            assert!(finish.abs_diff_eq(Vec4::W * share, 0.005), "{value}: {finish}");
        }
    }

    #[test]
    fn a_still_image_repeats_beside_an_animated_one() {
        let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
        let cells = bake([strip(16, &[red]), None, None, None, strip(32, &[red, blue])]).cells.unwrap();
        assert_eq!((cells.width, cells.makeup.frames, cells.count()), (32, 2, 4));
        let seen = [0, 1, 2, 3].map(|cell| decoded(&cells, cell).xyz().round());
        assert_eq!(seen, [Vec3::X, Vec3::X, Vec3::X, Vec3::Z]);
    }

    #[test]
    fn a_texture_past_the_limit_is_refused_before_it_is_baked() {
        let (wide, long) = (strip(512, &[[255; 4]]), strip(1, &vec![[128; 4]; 2049]));
        let Baked { cells, problems, .. } = bake([wide, long, None, None, None]);
        assert!(cells.is_none());
        assert!(matches!(&problems[..], [(Role::Color, problem)] if problem.contains("texels")), "{problems:?}");
    }

    #[test]
    fn textures_that_are_too_many_together_are_refused_until_others_are_dropped() {
        let allowance = Allowance::new(3 * 16 * 16);
        let bake = || super::bake([strip(16, &[[255; 4]]), None, None, None, None], &allowance);
        let mut kept = vec![bake(), bake(), bake()];
        assert!(kept.iter().all(|baked| baked.cells.is_some()));
        let Baked { cells, problems, .. } = bake();
        assert!(cells.is_none() && problems[0].1.contains("fewer textures"), "{problems:?}");
        kept.pop();
        assert!(bake().cells.is_some());
    }

    #[test]
    fn a_misfit_map_is_left_out_alone() {
        let grey = [128; 4];
        let inputs = [
            strip(16, &[grey; 3]),
            strip(16, &[grey; 2]),
            strip(12, &[grey]),
            Some(Ok(Pixels::Even(1.0))),
            Some(Err("it is missing".to_owned())),
        ];
        let Baked { cells, problems, .. } = bake(inputs);
        assert_eq!(cells.unwrap().makeup, Makeup { frames: 3, has_finish: true, ..default() });
        let roles: Vec<Role> = problems.iter().map(|(role, _)| *role).collect();
        assert_eq!(roles, [Role::Normal, Role::Roughness, Role::Emission]);
        assert!(problems[0].1.contains("2 frames") && problems[1].1.contains("12×12"), "{problems:?}");
    }
}
