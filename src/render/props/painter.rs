//! Draws a block on the CPU, with the colours that `shaders/terrain.wgsl` gives it before light.

use super::pieces::{self, Piece, corners, has_back, uv_at};
use crate::{
    block::{Biome, Block, BlockRegistry, FaceDef, Layer, Tables},
    render::textures::{Swatch, TextureArray},
};
use bevy::prelude::*;
use core::{f32::consts::FRAC_1_SQRT_2, ops::RangeInclusive};
use std::sync::Arc;

/// The way to the eye of an icon: 30 degrees up, between south and east. An edge then rises one pixel in two.
const TOWARDS_CORNER: Vec3 = Vec3::new(0.866 * FRAC_1_SQRT_2, 0.5, 0.866 * FRAC_1_SQRT_2);
/// A cube is 1.57 high from there, and the rest is a margin.
const CUBE_FRAME: f32 = 1.6;
/// A small block is enlarged to fill its icon, as if it were at least this wide.
const LEAST_EXTENT: f32 = 0.5;
/// How bright faces are that look along x, y and z.
const SHADES: Vec3 = Vec3::new(0.4, 1.0, 0.65);
/// Faces overlap by this share of their edges, so that rounding opens no gap between two.
const OVERLAP: f32 = 1e-5;

/// Every texture. It counts as changed whenever a block may have come to look different.
#[derive(Resource, Clone, Default)]
pub(super) struct Swatches(Arc<[Swatch]>);

pub(super) fn follow_textures(
    registry: Res<BlockRegistry>,
    array: Option<Res<TextureArray>>,
    mut swatches: ResMut<Swatches>,
    mut known: Local<Option<[u64; 3]>>,
) {
    let tables = registry.tables();
    let revisions = [tables.definitions, tables.look_revision, array.as_ref().map_or(0, |array| array.revision)];
    if known.replace(revisions) != Some(revisions) {
        swatches.0 = array.map(|array| array.swatches()).unwrap_or_default();
    }
}

/// A parallel projection. In a picture, x runs from 0 to 1 to the right and y downwards, and z grows towards the eye.
pub(super) struct Viewpoint {
    /// The point of the cell that is in the middle of the picture.
    center: Vec3,
    picture_from_cell: Mat3,
    towards_eye: Vec3,
    /// Whether faces are darker by their direction.
    pub is_shaded: bool,
}

impl Viewpoint {
    /// The cell from straight above.
    pub fn top() -> Self {
        Self::new(Vec3::splat(0.5), Vec3::Y, Vec2::ONE)
    }

    /// `frame` is the width and the height of the picture, in blocks.
    fn new(center: Vec3, towards_eye: Vec3, frame: Vec2) -> Self {
        let right = Vec3::Y.cross(towards_eye).normalize_or(Vec3::X);
        let down = right.cross(towards_eye);
        let picture_from_cell = Mat3::from_cols(right / frame.x, down / frame.y, towards_eye).transpose();
        Self { center, picture_from_cell, towards_eye, is_shaded: false }
    }

    fn project(&self, point: Vec3) -> Vec3 {
        self.picture_from_cell * (point - self.center) + Vec3::new(0.5, 0.5, 0.0)
    }
}

/// A block, ready to be drawn.
pub(super) struct Painter<'a> {
    tables: &'a Tables,
    swatches: &'a Swatches,
    pieces: Vec<Piece>,
    biome: Biome,
}

impl<'a> Painter<'a> {
    pub fn new(tables: &'a Tables, swatches: &'a Swatches, block: Block, biome: Biome) -> Self {
        let biome = if biome.index() < tables.biomes.len() { biome } else { Biome::default() };
        Self { tables, swatches, pieces: pieces::alone(tables, block), biome }
    }

    fn faces(&self) -> impl Iterator<Item = &FaceDef> {
        self.pieces.iter().map(|piece| &self.tables.faces[piece.face as usize])
    }

    /// The view that tells most: a plant face on, and all else from a corner.
    pub fn portrait(&self) -> Viewpoint {
        if let Some(leaf) = self.faces().next()
            && leaf.normal().y.abs() < 0.5
            && self.faces().all(|face| face.has(FaceDef::PLANT))
        {
            let (low, high) = bounds([leaf].into_iter());
            let frame = Vec2::new((high - low).xz().length(), high.y - low.y).max(Vec2::ONE);
            let center = low.midpoint(high).with_y(low.y + frame.y / 2.0);
            return Viewpoint::new(center, leaf.normal(), frame);
        }
        let (low, high) = bounds(self.faces());
        let frame = Vec2::splat((high - low).max_element().max(LEAST_EXTENT) * CUBE_FRAME);
        Viewpoint { is_shaded: true, ..Viewpoint::new(low.midpoint(high), TOWARDS_CORNER, frame) }
    }

    /// The rows of a square picture in linear colour. Each pixel is the mean of a square of samples.
    pub fn paint(&self, view: &Viewpoint, size: u32, samples: u32) -> Vec<LinearRgba> {
        let across = size * samples;
        let facets: Vec<Facet> = self.pieces.iter().filter_map(|piece| self.facet(piece, view, across)).collect();
        let position_of = |sample: u32| (sample as f32 + 0.5) / across as f32;
        let mut sums = vec![Vec4::ZERO; size.pow(2) as usize];
        let mut hits: Vec<(f32, Vec4)> = Vec::new();
        for y in 0..across {
            let in_row: Vec<&Facet> = facets.iter().filter(|facet| facet.rows.contains(&position_of(y))).collect();
            for x in 0..across {
                hits.clear();
                hits.extend(in_row.iter().filter_map(|facet| facet.hit(Vec2::new(position_of(x), position_of(y)))));
                hits.sort_by(|(a, _), (b, _)| a.total_cmp(b));
                let seen = hits.iter().fold(Vec4::ZERO, |behind, &(_, color)| behind.lerp(color.with_w(1.0), color.w));
                sums[(y / samples * size + x / samples) as usize] += seen;
            }
        }
        // Colours were summed as much as they are opaque.
        let mean = |sum: Vec4| (sum.xyz() / sum.w.max(1e-6)).extend(sum.w / samples.pow(2) as f32);
        sums.into_iter().map(|sum| LinearRgba::from_vec4(mean(sum))).collect()
    }

    /// None if it is not seen. `across` is how many samples wide the picture is.
    fn facet(&self, piece: &Piece, view: &Viewpoint, across: u32) -> Option<Facet<'_>> {
        let face = &self.tables.faces[piece.face as usize];
        let [origin, end_u, end_v] = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|steps| view.project(face.point(steps)));
        let edges = Mat2::from_cols((end_u - origin).xy(), (end_v - origin).xy());
        let facing = face.normal().dot(view.towards_eye);
        if facing.abs() < 1e-3 || (facing < 0.0 && !has_back(face)) {
            return None;
        }
        let heights = || corners(face).map(|steps| view.project(face.point(steps)).y);
        let texture_area = Mat2::from_cols_array_2d(&face.uv_edges).determinant();
        let swatch = self.swatches.0.get(face.texture as usize).cloned().unwrap_or(Swatch::PENDING);
        let tint = face.tint().or(self.tables.textures[face.texture as usize].options.tint);
        let tint = tint.map_or(LinearRgba::WHITE, |tint| self.tables.biomes[self.biome.index()].colors[tint as usize]);
        // A placeholder must stay loud.
        let (color, tint) = if swatch.is_placeholder() {
            (Vec3::ONE, Vec3::ONE)
        } else {
            (Vec4::from(face.color).xyz(), tint.to_vec3())
        };
        Some(Facet {
            face,
            layer: piece.layer,
            origin,
            steps_from_offset: edges.inverse(),
            depths: Vec2::new(end_u.z, end_v.z) - origin.z,
            rows: heights().fold(f32::MAX, f32::min) - OVERLAP..=heights().fold(f32::MIN, f32::max) + OVERLAP,
            samples_per_texture: ((edges.determinant() / texture_area).abs().sqrt() * across as f32) as u32,
            swatch,
            color: if view.is_shaded { color * shade(face) } else { color },
            tint,
        })
    }
}

/// The lowest and the highest corner of the box around some faces.
fn bounds<'a>(faces: impl Iterator<Item = &'a FaceDef>) -> (Vec3, Vec3) {
    let points = faces.flat_map(|face| corners(face).map(move |steps| face.point(steps)));
    points.map(|point| (point, point)).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1))).unwrap_or_default()
}

fn shade(face: &FaceDef) -> f32 {
    if face.has(FaceDef::PLANT | FaceDef::UNSHADED) {
        return 1.0;
    }
    let by_direction = SHADES.dot(face.normal() * face.normal());
    // What glows is not shaded, or only so little that its edges can be seen.
    by_direction + (1.0 - by_direction) * face.emission / 2.0
}

/// A face as it lies in a picture.
struct Facet<'a> {
    face: &'a FaceDef,
    layer: Layer,
    origin: Vec3,
    steps_from_offset: Mat2,
    /// How much nearer each edge ends than it starts.
    depths: Vec2,
    rows: RangeInclusive<f32>,
    samples_per_texture: u32,
    swatch: Swatch,
    color: Vec3,
    tint: Vec3,
}

impl Facet<'_> {
    /// How near it is at a point of the picture, and its colour there.
    fn hit(&self, point: Vec2) -> Option<(f32, Vec4)> {
        let steps = self.steps_from_offset * (point - self.origin.xy());
        let reach = if self.face.has(FaceDef::TRIANGLE) { steps.element_sum() } else { steps.max_element() };
        let is_inside = steps.min_element() >= -OVERLAP && reach <= 1.0 + OVERLAP;
        if !is_inside {
            return None;
        }
        let texel = self.swatch.texel(uv_at(self.face, steps), self.samples_per_texture);
        let (tint, alpha) = match self.layer {
            // Alpha is free here, and says how much of the tint a texel takes.
            Layer::Opaque if !self.swatch.has_holes() => {
                (Vec3::ONE.lerp(self.tint, (texel.w * 2.0 - 1.0).max(0.0)), 1.0)
            }
            Layer::Opaque => (self.tint, 1.0),
            Layer::Cutout => (self.tint, texel.w.round()),
            Layer::Translucent => (self.tint, texel.w),
        };
        Some((self.origin.z + self.depths.dot(steps), (texel.xyz() * self.color * tint).extend(alpha)))
    }
}
