//! Builds the sky as one opaque mesh of radius 1: a gradient, with stars, clouds, the sun and the moon inside it.

use super::look::{Look, ramp};
use bevy::{
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use noise::{NoiseFn, Perlin};
use std::f32::consts::{FRAC_PI_2, TAU};

/// No part of the mesh is nearer to its centre than this.
pub const INNERMOST: f32 = 0.95;
const DISC_RADIUS: f32 = 0.96;
const CLOUD_RADIUS: f32 = 0.985;
const STAR_RADIUS: f32 = 0.99;

const SEGMENTS: i32 = 48;
const RINGS: i32 = 20;
const STARS: u32 = 500;
/// Clouds are squares on a plane at height 1. This many lie between the zenith and each edge.
const CLOUD_CELLS: i32 = 48;
const CLOUD_WIDTH: f32 = 0.2;

#[derive(Default)]
struct Canvas {
    positions: Vec<Vec3>,
    colors: Vec<[f32; 4]>,
}

impl Canvas {
    /// Adds a quad whose corners lie in these directions.
    fn quad(&mut self, corners: [Vec3; 4], radius: f32, color: impl Fn(Vec3) -> LinearRgba) {
        for direction in corners.map(Vec3::normalize) {
            self.positions.push(direction * radius);
            self.colors.push(color(direction).to_f32_array());
        }
    }

    /// Adds a regular polygon around `center`, cut off at the horizon.
    fn disc(&mut self, center: Vec3, size: f32, sides: u32, radius: f32, color: impl Fn(Vec3) -> LinearRgba) {
        if center.y + size <= 0.0 {
            return;
        }
        let (across, along) = center.any_orthonormal_pair();
        let rim = |corner: u32| {
            let (sin, cos) = (corner as f32 / sides as f32 * TAU).sin_cos();
            center + (across * cos + along * sin) * size
        };
        for corner in (0..sides).step_by(2) {
            let corners = [center, rim(corner), rim(corner + 1), rim(corner + 2)];
            self.quad(corners.map(|point| point.with_y(point.y.max(0.0))), radius, &color);
        }
    }
}

/// The whole sky.
pub fn mesh(look: &Look) -> Mesh {
    let mut canvas = Canvas::default();
    paint_gradient(&mut canvas, look);
    if look.is_open {
        paint_stars(&mut canvas, look);
        paint_clouds(&mut canvas, look);
        let sun = (look.beam_color * 14.0).with_alpha(1.0);
        canvas.disc(look.sun, 0.04, 32, DISC_RADIUS, |_| sun);
        canvas.disc(-look.sun, 0.028, 32, DISC_RADIUS, |_| LinearRgba::rgb(1.3, 1.4, 1.7));
    }
    let Canvas { positions, colors } = canvas;
    let indices = (0..positions.len() as u32).step_by(4).flat_map(|first| [0, 1, 2, 0, 2, 3].map(|step| first + step));
    let normals: Vec<Vec3> = positions.iter().map(|position| -position.normalize()).collect();
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_indices(Indices::U32(indices.collect()))
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
}

fn square(x: i32, y: i32) -> [(i32, i32); 4] {
    [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]
}

fn paint_gradient(canvas: &mut Canvas, look: &Look) {
    let direction = |(segment, ring): (i32, i32)| {
        // The rings crowd towards the horizon, where the colour changes fastest.
        let share = ring as f32 / RINGS as f32;
        let (up, out) = (share * (0.3 + 0.7 * share.abs()) * FRAC_PI_2).sin_cos();
        let (sin, cos) = ((segment % SEGMENTS) as f32 / SEGMENTS as f32 * TAU).sin_cos();
        Vec3::new(out * cos, up, out * sin)
    };
    for ring in -RINGS..RINGS {
        for segment in 0..SEGMENTS {
            canvas.quad(square(segment, ring).map(direction), 1.0, |towards| look.color_towards(towards));
        }
    }
}

fn paint_stars(canvas: &mut Canvas, look: &Look) {
    if look.darkness <= 0.0 {
        return;
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..STARS {
        let (height, heading, magnitude) = (random.f32(), random.f32() * TAU, random.f32().powi(3));
        let level = Vec2::from_angle(heading) * (1.0 - height * height).sqrt();
        let shine = (0.1 + magnitude) * look.darkness.powi(2) * ramp(0.03, 0.3, height);
        let color = |towards: Vec3| look.color_towards(towards).mix(&LinearRgba::WHITE, shine);
        canvas.disc(Vec3::new(level.x, height, level.y), 0.0011 + 0.0011 * magnitude, 4, STAR_RADIUS, color);
    }
}

fn paint_clouds(canvas: &mut Canvas, look: &Look) {
    let noise = Perlin::new(3);
    let density = |x: i32, z: i32, scale: f64| noise.get([(f64::from(x) + 0.5) * scale, (f64::from(z) + 0.5) * scale]);
    let corner = |(x, z): (i32, i32)| Vec3::new(x as f32 * CLOUD_WIDTH, 1.0, z as f32 * CLOUD_WIDTH);
    let color = |towards: Vec3| look.color_towards(towards).mix(&look.cloud, 0.7 * ramp(0.1, 0.36, towards.y));
    for z in -CLOUD_CELLS..CLOUD_CELLS {
        for x in -CLOUD_CELLS..CLOUD_CELLS {
            if density(x, z, 0.14) + 0.45 * density(x, z, 0.37) > 0.38 {
                canvas.quad(square(x, z).map(corner), CLOUD_RADIUS, color);
            }
        }
    }
}
