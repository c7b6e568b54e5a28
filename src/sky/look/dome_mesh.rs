//! The shapes in the sky, as one mesh without colours.
//!
//! A vertex's position is its direction, or for the sun and the moon its place on a unit disc. Its UV holds the `Part`
//! that it belongs to, and how strongly that part shows there.

use super::ramp;
use bevy::{
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use core::f32::consts::{FRAC_PI_2, TAU};
use noise::{NoiseFn, Perlin};

const SEGMENTS: i32 = 48;
const RINGS: i32 = 20;
const DISC_SIDES: u32 = 32;
const STARS: u32 = 500;
/// Clouds are squares on a plane at height 1. This many lie between the zenith and each edge.
const CLOUD_CELLS: i32 = 48;
const CLOUD_WIDTH: f32 = 0.2;

/// As in `dome.wgsl`.
#[derive(Clone, Copy)]
enum Part {
    Gradient,
    Star,
    Cloud,
    Sun,
    Moon,
}

#[derive(Default)]
struct Canvas {
    positions: Vec<Vec3>,
    uvs: Vec<Vec2>,
}

impl Canvas {
    fn quad(&mut self, part: Part, corners: [Vec3; 4], strength: impl Fn(Vec3) -> f32) {
        self.positions.extend(corners);
        self.uvs.extend(corners.map(|corner| vec2(f32::from(part as u8), strength(corner))));
    }

    /// Adds a regular polygon with an even number of sides around `center`.
    fn disc(&mut self, part: Part, center: Vec3, radius: f32, sides: u32, strength: f32) {
        let (across, along) = center.any_orthonormal_pair();
        let rim = |corner: u32| {
            let (sin, cos) = (corner as f32 / sides as f32 * TAU).sin_cos();
            center + (across * cos + along * sin) * radius
        };
        for corner in (0..sides).step_by(2) {
            self.quad(part, [center, rim(corner), rim(corner + 1), rim(corner + 2)], |_| strength);
        }
    }
}

pub(super) fn build() -> Mesh {
    let mut canvas = Canvas::default();
    add_gradient(&mut canvas);
    add_stars(&mut canvas);
    add_clouds(&mut canvas);
    for part in [Part::Sun, Part::Moon] {
        canvas.disc(part, Vec3::Z, 1.0, DISC_SIDES, 1.0);
    }
    let Canvas { positions, uvs } = canvas;
    let indices = (0..positions.len() as u32).step_by(4).flat_map(|first| [0, 1, 2, 0, 2, 3].map(|step| first + step));
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_indices(Indices::U32(indices.collect()))
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
}

fn square(x: i32, y: i32) -> [(i32, i32); 4] {
    [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]
}

fn add_gradient(canvas: &mut Canvas) {
    let direction = |(segment, ring): (i32, i32)| {
        // The rings crowd towards the horizon, where the colour changes fastest.
        let share = ring as f32 / RINGS as f32;
        let (up, out) = (share * (0.3 + 0.7 * share.abs()) * FRAC_PI_2).sin_cos();
        let (sin, cos) = ((segment % SEGMENTS) as f32 / SEGMENTS as f32 * TAU).sin_cos();
        Vec3::new(out * cos, up, out * sin)
    };
    for ring in -RINGS..RINGS {
        for segment in 0..SEGMENTS {
            canvas.quad(Part::Gradient, square(segment, ring).map(direction), |_| 1.0);
        }
    }
}

fn add_stars(canvas: &mut Canvas) {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..STARS {
        let (height, heading, magnitude) = (random.f32(), random.f32() * TAU, random.f32().powi(3));
        let level = Vec2::from_angle(heading) * (1.0 - height * height).sqrt();
        let shine = (0.1 + magnitude) * ramp(0.03, 0.3, height);
        canvas.disc(Part::Star, Vec3::new(level.x, height, level.y), 0.0011 + 0.0011 * magnitude, 4, shine);
    }
}

fn add_clouds(canvas: &mut Canvas) {
    let noise = Perlin::new(3);
    let density = |x: i32, z: i32, scale: f64| noise.get([(f64::from(x) + 0.5) * scale, (f64::from(z) + 0.5) * scale]);
    let corner = |(x, z): (i32, i32)| Vec3::new(x as f32 * CLOUD_WIDTH, 1.0, z as f32 * CLOUD_WIDTH).normalize();
    for z in -CLOUD_CELLS..CLOUD_CELLS {
        for x in -CLOUD_CELLS..CLOUD_CELLS {
            if density(x, z, 0.14) + 0.45 * density(x, z, 0.37) > 0.38 {
                canvas.quad(Part::Cloud, square(x, z).map(corner), |direction| ramp(0.1, 0.36, direction.y));
            }
        }
    }
}
