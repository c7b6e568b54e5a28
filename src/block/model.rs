//! Models as block files describe them, and the quads and boxes they give for one state.

use super::{
    shape::ShapeBox,
    state::{Condition, StateName},
    values::{Numbers, Whole},
};
use crate::coords::Face;
use bevy::math::{Mat3, Vec2, Vec3};
use serde::Deserialize;

const MAX_PARTS: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Model {
    pub blocks_light: bool,
    parts: Vec<Part>,
    turns: Vec<Turn>,
}

/// Lengths are in sixteenths of a block.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Part {
    when: Condition,
    toward: Option<Face>,
    cross: bool,
    visible: bool,
    from: Numbers<3>,
    to: Numbers<3>,
    offset: Numbers<3>,
    lean: Numbers<2>,
}

impl Default for Part {
    fn default() -> Self {
        Self {
            when: Condition::default(),
            toward: None,
            cross: false,
            visible: true,
            from: Numbers::default(),
            to: Numbers([16.0; 3]),
            offset: Numbers::default(),
            lean: Numbers::default(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Turn {
    when: Condition,
    flip: bool,
    x: Whole,
    y: Whole,
    z: Whole,
}

/// A model as one state shows it. Lengths are in blocks.
#[derive(Default)]
pub(super) struct Pose {
    pub panels: Vec<Panel>,
    /// The boxes of the parts that are drawn.
    pub boxes: Vec<ShapeBox>,
    /// These stop bodies and rays, but no light, and hide no faces.
    pub invisible_boxes: Vec<ShapeBox>,
}

/// A parallelogram within a cell, with its texture mapping.
#[derive(Clone, Copy, Debug)]
pub(super) struct Panel {
    pub origin: Vec3,
    pub edges: [Vec3; 2],
    pub normal: Vec3,
    pub uv_origin: Vec2,
    pub uv_edges: [Vec2; 2],
    /// The face of the unturned block whose texture it shows.
    pub textured_as: Face,
    pub toward: Option<Face>,
    pub two_sided: bool,
    pub is_cross: bool,
}

impl Model {
    pub fn cube() -> Self {
        Self { parts: vec![Part::default()], ..Self::default() }
    }

    pub fn check(&self) -> Result<(), String> {
        if self.parts.len() > MAX_PARTS {
            return Err(format!("`parts` has more than the limit of {MAX_PARTS} entries"));
        }
        for (index, part) in self.parts.iter().enumerate() {
            let (from, to) = (Vec3::from(part.from.0), Vec3::from(part.to.0));
            let flat_axes = from.cmpeq(to).bitmask().count_ones();
            if from.min_element() < 0.0 || to.max_element() > 16.0 || from.cmpgt(to).any() || flat_axes > 1 {
                return Err(format!(
                    "part {}: `from` and `to` must be within 0 to 16, with `from` below `to` on at least two axes and above it on none",
                    index + 1
                ));
            }
            if part.offset.0.iter().chain(&part.lean.0).any(|shift| shift.abs() > 16.0) {
                return Err(format!("part {}: `offset` and `lean` must be within -16 to 16", index + 1));
            }
        }
        if self.turns.iter().flat_map(|turn| [turn.x, turn.y, turn.z]).any(|angle| angle.0 % 90 != 0) {
            return Err("`turns`: x, y and z must be multiples of 90".to_owned());
        }
        Ok(())
    }

    /// The `when` of each part and turn.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.parts.iter().map(|part| &part.when).chain(self.turns.iter().map(|turn| &turn.when))
    }

    pub fn pose(&self, state: &StateName) -> Pose {
        let turns = self.turns.iter().filter(|turn| turn.when.holds(state));
        let turn = turns.fold(Mat3::IDENTITY, |so_far, turn| turn.matrix() * so_far);
        let mut pose = Pose::default();
        for part in self.parts.iter().filter(|part| part.when.holds(state)) {
            let (from, to) = (Vec3::from(part.from.0) / 16.0, Vec3::from(part.to.0) / 16.0);
            let lean = Vec3::new(part.lean.0[0], 0.0, part.lean.0[1]) / 16.0 / (to.y - from.y).max(1e-3);
            let place = |point: Vec3| {
                let moved = point + Vec3::from(part.offset.0) / 16.0 + lean * (point.y - from.y);
                turn * (moved - 0.5) + 0.5
            };
            let toward = part.toward.map(|face| Face::nearest(turn * face.normal().as_vec3()));
            let unplaced = if part.cross { cross_panels(from, to) } else { box_panels(from, to) };
            pose.panels.extend(unplaced.into_iter().filter(|_| part.visible).map(|panel| {
                let origin = place(panel.origin);
                let edges = panel.edges.map(|edge| place(panel.origin + edge) - origin);
                let normal = edges[0].cross(edges[1]).normalize_or_zero();
                let normal = normal * normal.dot(turn * panel.normal).signum();
                Panel { origin, edges, normal, toward, ..panel }.aligned()
            }));
            // A plant is picked by a box inside its leaves, not by its empty corners.
            let inset = if part.cross { (to - from) * Vec3::new(0.15, 0.0, 0.15) } else { Vec3::ZERO };
            let (low, high) = (from + inset, to - inset);
            let corners = [low, high, low.with_y(high.y), high.with_y(low.y)].map(place);
            let bound =
                |pick: fn(Vec3, Vec3) -> Vec3| corners.into_iter().fold(corners[0], pick).clamp(Vec3::ZERO, Vec3::ONE);
            let boxes = if part.visible { &mut pose.boxes } else { &mut pose.invisible_boxes };
            boxes.push(ShapeBox {
                min: bound(Vec3::min),
                max: bound(Vec3::max),
                toward,
                solid: !part.cross && lean == Vec3::ZERO,
            });
        }
        pose
    }
}

impl Turn {
    fn matrix(&self) -> Mat3 {
        let mut matrix = Mat3::from_diagonal(Vec3::new(1.0, if self.flip { -1.0 } else { 1.0 }, 1.0));
        for (axis, degrees) in [(Vec3::X, self.x), (Vec3::Y, self.y), (Vec3::Z, self.z)] {
            let rotation = Mat3::from_axis_angle(axis, -((degrees.0 % 360) as f32).to_radians());
            matrix = Mat3::from_cols_array(&rotation.to_cols_array().map(f32::round)) * matrix;
        }
        matrix
    }
}

impl Panel {
    /// The same panel with its edges running along the positive plane axes of its face, as the
    /// mesher's corners do.
    fn aligned(mut self) -> Self {
        let axes = Face::nearest(self.normal).plane_axes();
        if self.is_cross {
            return self;
        }
        if self.edges[0].abs().max_position() != axes[0] {
            self.edges.swap(0, 1);
            self.uv_edges.swap(0, 1);
        }
        for (side, axis) in axes.into_iter().enumerate() {
            if self.edges[side][axis] < 0.0 {
                self.origin += self.edges[side];
                self.uv_origin += self.uv_edges[side];
                self.edges[side] *= -1.0;
                self.uv_edges[side] *= -1.0;
            }
        }
        self
    }
}

/// Projects a point onto the texture of `face`, upright and unmirrored when seen from outside.
fn project(face: Face, p: Vec3) -> Vec2 {
    match face {
        Face::NegX => Vec2::new(p.z, 1.0 - p.y),
        Face::PosX => Vec2::new(1.0 - p.z, 1.0 - p.y),
        Face::NegY => Vec2::new(p.x, 1.0 - p.z),
        Face::PosY => Vec2::new(p.x, p.z),
        Face::NegZ => Vec2::new(1.0 - p.x, 1.0 - p.y),
        Face::PosZ => Vec2::new(p.x, 1.0 - p.y),
    }
}

pub(super) fn box_panels(from: Vec3, to: Vec3) -> Vec<Panel> {
    let size = to - from;
    let panel = |face: Face| {
        let edges = face.plane_axes().map(|axis| Vec3::AXES[axis] * size[axis]);
        let two_sided = size[face.axis()] == 0.0;
        if edges.contains(&Vec3::ZERO) || (two_sided && !face.is_positive()) {
            return None;
        }
        let origin = from + size * face.normal().max(bevy::math::IVec3::ZERO).as_vec3();
        let uv_origin = project(face, origin);
        Some(Panel {
            origin,
            edges,
            normal: face.normal().as_vec3(),
            uv_origin,
            uv_edges: edges.map(|edge| project(face, origin + edge) - uv_origin),
            textured_as: face,
            toward: None,
            two_sided,
            is_cross: false,
        })
    };
    Face::ALL.into_iter().filter_map(panel).collect()
}

fn cross_panels(from: Vec3, to: Vec3) -> Vec<Panel> {
    let size = to - from;
    // Shortened diagonals keep the texels about square.
    let diagonals = [1.0, -1.0].map(|sign| Vec3::new(size.x, 0.0, size.z * sign) * 0.8);
    let foot = from.midpoint(to).with_y(from.y);
    let panel = |across: Vec3| Panel {
        origin: foot - across / 2.0,
        edges: [across, Vec3::Y * size.y],
        normal: across.cross(Vec3::Y),
        uv_origin: Vec2::Y,
        uv_edges: [Vec2::X, Vec2::NEG_Y],
        textured_as: Face::PosZ,
        toward: None,
        two_sided: true,
        is_cross: true,
    };
    diagonals.map(panel).into()
}
