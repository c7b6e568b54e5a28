//! A captured frame, and ways to say what it shows.

use bevy::prelude::*;
use std::path::PathBuf;

pub const WIDTH: u32 = 128;
pub const HEIGHT: u32 = 96;

/// A colour in sRGB bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pixel(pub [u8; 3]);

/// Which channels stand out in a colour, however brightly it is lit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hue {
    Black,
    Red,
    Green,
    Yellow,
    Blue,
    Magenta,
    /// Cyan: the clear colour, which no plain block has.
    Sky,
    White,
}

impl Hue {
    /// Indexed by one bit for each channel, red lowest.
    const ALL: [Self; 8] =
        [Self::Black, Self::Red, Self::Green, Self::Yellow, Self::Blue, Self::Magenta, Self::Sky, Self::White];

    /// The pure, opaque colour.
    pub fn texel(self) -> [u8; 4] {
        let [r, g, b] = [0, 1, 2].map(|channel| (self as u8 >> channel & 1) * 255);
        [r, g, b, 255]
    }
}

impl Pixel {
    pub const SKY: Self = Self([0, 255, 255]);

    pub fn hue(self) -> Hue {
        let strongest = self.0.into_iter().fold(0, u8::max);
        let [r, g, b] = self.0.map(|channel| usize::from(strongest > 48 && channel > strongest / 2));
        Hue::ALL[r + 2 * g + 4 * b]
    }

    /// The light in each channel, from 0 to 1.
    pub fn linear(self) -> Vec3 {
        LinearRgba::from(Srgba::from_u8_array_no_alpha(self.0)).to_vec3()
    }

    /// The light in the strongest channel.
    pub fn brightness(self) -> f32 {
        self.linear().max_element()
    }
}

pub struct Picture {
    image: Image,
    clip_from_world: Mat4,
}

impl Picture {
    pub fn new(image: Image, clip_from_world: Mat4) -> Self {
        Self { image, clip_from_world }
    }

    pub fn pixel(&self, x: u32, y: u32) -> Pixel {
        let bytes = &self.image.data.as_ref().unwrap()[(y * WIDTH + x) as usize * 4..];
        Pixel([bytes[0], bytes[1], bytes[2]])
    }

    pub fn pixels(&self) -> impl Iterator<Item = Pixel> {
        (0..WIDTH * HEIGHT).map(|index| self.pixel(index % WIDTH, index / WIDTH))
    }

    pub fn center(&self) -> Pixel {
        self.pixel(WIDTH / 2, HEIGHT / 2)
    }

    /// The pixel in which a point in the world is seen.
    #[track_caller]
    pub fn at(&self, point: Vec3) -> Pixel {
        let clip = self.clip_from_world.project_point3(point).xy();
        assert!(clip.abs().max_element() < 1.0, "{point} is out of view");
        let pixel = ((clip * vec2(0.5, -0.5) + 0.5) * uvec2(WIDTH, HEIGHT).as_vec2()).as_uvec2();
        self.pixel(pixel.x, pixel.y)
    }

    #[track_caller]
    pub fn assert_hue(&self, point: Vec3, hue: Hue, what: &str) {
        let pixel = self.at(point);
        assert_eq!(pixel.hue(), hue, "{what}: {pixel:?} at {point}");
    }

    pub fn count(&self, hue: Hue) -> usize {
        self.pixels().filter(|pixel| pixel.hue() == hue).count()
    }

    pub fn is_all(&self, hue: Hue) -> bool {
        self.pixels().all(|pixel| pixel.hue() == hue)
    }

    /// How many pixels differ by more than `tolerance` in some channel.
    pub fn differences(&self, other: &Self, tolerance: u8) -> usize {
        let differs = |(a, b): &(Pixel, Pixel)| a.0.into_iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > tolerance);
        self.pixels().zip(other.pixels()).filter(differs).count()
    }

    /// Saves it in the folder that `STRATA_PICTURES` names, if that is set.
    pub fn save(&self, name: &str) {
        let Some(folder) = std::env::var_os("STRATA_PICTURES").map(PathBuf::from) else { return };
        std::fs::create_dir_all(&folder).unwrap();
        let file = folder.join(name.replace(|c: char| !c.is_alphanumeric(), "_")).with_extension("png");
        self.image.clone().try_into_dynamic().unwrap().to_rgb8().save(file).unwrap();
    }
}
