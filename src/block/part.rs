//! One part of a model in a block file: a box, a cross or a mesh.

use super::{
    Layer, ModelQuad, Textures, Tint,
    check::{check_level, require},
    shape::ShapeBox,
    state::Condition,
    state_model::is_within_reach,
    values::{Hex, Numbers, Whole},
};
use crate::coords::Face;
use bevy::{
    math::{Affine3A, Mat3, Vec2, Vec3},
    platform::collections::HashMap,
};
use serde::Deserialize;
use std::sync::Arc;

/// Where a mesh has its origin: the middle of the cell's floor.
const MESH_ORIGIN: Vec3 = Vec3::new(0.5, 0.0, 0.5);

/// What parts are made of, besides what they say themselves.
pub(super) struct Materials<'a> {
    /// The block's texture for each [`Face`].
    pub textures: [&'a str; 6],
    /// Those that have loaded, by asset path.
    pub meshes: &'a HashMap<String, Vec<ModelQuad>>,
}

/// Lengths are in sixteenths of a block.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Part {
    pub when: Condition,
    toward: Option<Face>,
    cross: bool,
    pub mesh: Option<String>,
    scale: f32,
    pub visible: bool,
    from: Numbers<3>,
    to: Numbers<3>,
    rotation: Option<Rotation>,
    offset: Numbers<3>,
    lean: Numbers<2>,
    texture: Option<Textures>,
    uv: Option<Numbers<4>>,
    faces: Faces,
    tint: Option<Tint>,
    color: Option<Hex>,
    pub layer: Option<Layer>,
    emission: Whole,
    shade: bool,
    ambient_occlusion: bool,
    two_sided: bool,
}

impl Default for Part {
    fn default() -> Self {
        Self {
            when: Condition::default(),
            toward: None,
            cross: false,
            mesh: None,
            scale: 1.0,
            visible: true,
            from: Numbers::default(),
            to: Numbers([16.0; 3]),
            rotation: None,
            offset: Numbers::default(),
            lean: Numbers::default(),
            texture: None,
            uv: None,
            faces: Faces::default(),
            tint: None,
            color: None,
            layer: None,
            emission: Whole(0),
            shade: true,
            ambient_occlusion: true,
            two_sided: false,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rotation {
    origin: Option<Numbers<3>>,
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Faces {
    west: FaceOptions,
    east: FaceOptions,
    bottom: FaceOptions,
    top: FaceOptions,
    north: FaceOptions,
    south: FaceOptions,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FaceOptions {
    visible: Option<bool>,
    uv: Option<Numbers<4>>,
    rotation: Whole,
}

impl Part {
    /// `transform` is what its variant does to it.
    pub fn check(&self, transform: Affine3A) -> Result<(), String> {
        let (from, to) = (self.from.in_blocks(), self.to.in_blocks());
        let is_box = from.cmple(to).all() && from.cmpeq(to).bitmask().count_ones() <= 1;
        require(
            is_box && is_within_reach(from) && is_within_reach(to),
            "`from` and `to` must be within -16 to 32, with `from` below `to` on at least two axes \
             and above it on none",
        )?;
        let mut shifts = self.offset.0.iter().chain(&self.lean.0);
        require(shifts.all(|shift| shift.abs() <= 16.0), "`offset` and `lean` must be within -16 to 16")?;
        require(self.scale.is_finite() && self.scale > 0.0, "`scale` must be above 0")?;
        require(self.mesh.is_some() || self.scale == 1.0, "`scale` is only for a `mesh`; use `from` and `to`")?;
        require(self.mesh.is_none() || !self.cross, "it cannot be both a `mesh` and a `cross`; remove one")?;
        let is_square = |face: &Face| self.faces.on(*face).rotation.0 % 90 == 0;
        require(Face::ALL.iter().all(is_square), "`faces`: a `rotation` must be a multiple of 90")?;
        check_level("emission", Some(self.emission))?;
        // `lean` has a limit of its own, which lets it reach further.
        let placed = self.unplaced_box().transformed(transform * self.placement());
        let fits = self.leans() || (is_within_reach(placed.min) && is_within_reach(placed.max));
        require(fits, "once it is turned and moved, it must still be within -16 to 32")
    }

    /// Whether it is an upright box with all its faces, which hides what is inside it.
    pub fn is_closed(&self) -> bool {
        let is_plain = self.mesh.is_none() && self.rotation.is_none() && self.layer.is_none() && self.toward.is_none();
        let has_all_faces = Face::ALL.into_iter().all(|face| self.shows(face));
        self.visible && is_plain && has_all_faces && self.unplaced_box().has_volume()
    }

    /// The box around it, cut off at the cell.
    pub fn shape(&self) -> ShapeBox {
        ShapeBox { toward: self.toward, ..self.unplaced_box().transformed(self.placement()).within_cell() }
    }

    pub fn quads(&self, materials: &Materials) -> Vec<ModelQuad> {
        let unplaced = match &self.mesh {
            _ if !self.visible => Vec::new(),
            Some(path) => self.mesh_quads(materials.meshes.get(path).map(Vec::as_slice).unwrap_or_default()),
            None if self.cross => self.cross_quads(),
            None => self.box_quads(),
        };
        let placement = self.placement();
        let finish = |(side, mut quad): (Face, ModelQuad)| {
            let own_texture = self.texture.as_ref().and_then(|textures| textures.on(side));
            quad.texture.get_or_insert_with(|| Arc::from(own_texture.unwrap_or(materials.textures[side as usize])));
            if let Some(Hex(color)) = self.color {
                quad.multiply_color(color);
            }
            ModelQuad {
                toward: self.toward,
                tint: self.tint,
                layer: self.layer,
                emission: self.emission.0 as u8,
                shade: self.shade,
                ambient_occlusion: self.ambient_occlusion,
                two_sided: quad.two_sided || self.two_sided,
                ..quad.transformed(placement)
            }
        };
        unplaced.into_iter().map(finish).collect()
    }

    fn shows(&self, face: Face) -> bool {
        self.faces.on(face).visible.unwrap_or(true)
    }

    fn leans(&self) -> bool {
        self.lean != Numbers::default()
    }

    fn unplaced_box(&self) -> ShapeBox {
        let (from, to) = (self.from.in_blocks(), self.to.in_blocks());
        // A plant is picked by a box inside its leaves, not by its empty corners.
        let inset = if self.cross { (to - from) * Vec3::new(0.15, 0.0, 0.15) } else { Vec3::ZERO };
        let solid = !self.cross && !self.leans() && from.cmplt(to).all();
        ShapeBox { min: from + inset, max: to - inset, toward: None, solid }
    }

    /// Its rotation, and then its lean and its offset.
    fn placement(&self) -> Affine3A {
        let (bottom, top) = (self.from.in_blocks().y, self.to.in_blocks().y);
        let lean = Vec3::new(self.lean.0[0], 0.0, self.lean.0[1]) / 16.0 / (top - bottom).max(1e-3);
        let shear = Mat3::from_cols(Vec3::X, Vec3::Y + lean, Vec3::Z);
        let moved = Affine3A::from_mat3_translation(shear, self.offset.in_blocks() - lean * bottom);
        self.rotation.as_ref().map_or(moved, |rotation| moved * rotation.transform())
    }

    /// Each quad comes with the face of the block whose texture it shows.
    fn box_quads(&self) -> Vec<(Face, ModelQuad)> {
        let (from, to) = (self.from.in_blocks(), self.to.in_blocks());
        let quad = |face: Face| {
            let two_sided = from[face.axis()] == to[face.axis()];
            let quad = ModelQuad { two_sided, ..ModelQuad::side(face, from, to) };
            let exists = self.shows(face) && quad.normal() != Vec3::ZERO && (!two_sided || face.is_positive());
            exists.then(|| (face, self.mapped(quad, self.faces.on(face))))
        };
        Face::ALL.into_iter().filter_map(quad).collect()
    }

    fn cross_quads(&self) -> Vec<(Face, ModelQuad)> {
        let (from, to) = (self.from.in_blocks(), self.to.in_blocks());
        let (size, foot) = (to - from, from.midpoint(to).with_y(from.y));
        let quad = |sign: f32| {
            // Shortened diagonals keep the texels about square.
            let (half, up) = (Vec3::new(size.x, 0.0, size.z * sign) * 0.4, Vec3::Y * size.y);
            let corners = [foot - half + up, foot - half, foot + half, foot + half + up];
            let quad = ModelQuad::new(corners, [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X]);
            (Face::PosZ, self.mapped(ModelQuad { two_sided: true, plant: true, ..quad }, &FaceOptions::default()))
        };
        vec![quad(1.0), quad(-1.0)]
    }

    fn mesh_quads(&self, mesh: &[ModelQuad]) -> Vec<(Face, ModelQuad)> {
        let into_cell = Affine3A::from_translation(MESH_ORIGIN) * Affine3A::from_scale(Vec3::splat(self.scale));
        mesh.iter().map(|quad| (Face::nearest(quad.normal()), quad.clone().transformed(into_cell))).collect()
    }

    /// The corners of `quad` must go round from the texture's top left, anticlockwise.
    fn mapped(&self, mut quad: ModelQuad, options: &FaceOptions) -> ModelQuad {
        if let Some(Numbers([left, top, right, bottom])) = options.uv.or(self.uv) {
            let corners = [[left, top], [left, bottom], [right, bottom], [right, top]];
            quad.uvs = corners.map(|uv| Vec2::from(uv) / 16.0);
        }
        quad.uvs.rotate_left((options.rotation.0 / 90).rem_euclid(4) as usize);
        quad
    }
}

impl Rotation {
    fn transform(&self) -> Affine3A {
        let origin = self.origin.map_or(Vec3::splat(0.5), Numbers::in_blocks);
        let matrix = clockwise(Vec3::new(self.x, self.y, self.z));
        Affine3A::from_mat3_translation(matrix, origin - matrix * origin)
    }
}

impl Faces {
    fn on(&self, face: Face) -> &FaceOptions {
        [&self.west, &self.east, &self.bottom, &self.top, &self.north, &self.south][face as usize]
    }
}

/// Turns about x, then y, then z, each clockwise when seen from the positive end of its axis.
pub(super) fn clockwise(degrees: Vec3) -> Mat3 {
    let [x, y, z] = degrees.to_array().map(|angle| -(angle % 360.0).to_radians());
    Mat3::from_rotation_z(z) * Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x)
}
