//! Models as block files describe them, and the quads and boxes they give for one state.

use super::{
    ModelQuad, ModelVariant, StateModel,
    check::{check_range, require},
    part::{Materials, Part, clockwise},
    pose::Pose,
    shape::ShapeBox,
    state::{Condition, StateName},
    state_model::{MAX_BOXES, is_within_reach},
    values::{Numbers, Whole},
};
use crate::coords::Face;
use bevy::math::{Affine3A, Mat3, Vec3};
use serde::Deserialize;

const MAX_PARTS: usize = 256;
const MAX_VARIANTS: usize = 64;
const MAX_WEIGHT: i64 = 1_000_000;

/// Lengths are in sixteenths of a block.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Model {
    blocks_light: bool,
    parts: Vec<Part>,
    variants: Vec<Variant>,
    turns: Vec<Turn>,
    outline: Option<Vec<ListedBox>>,
    collision: Option<Vec<ListedBox>>,
}

/// The model's parts and some more, turned and moved.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Variant {
    weight: Whole,
    parts: Vec<Part>,
    x: f32,
    y: f32,
    z: f32,
    offset: Numbers<3>,
}

impl Default for Variant {
    fn default() -> Self {
        Self { weight: Whole(1), parts: Vec::new(), x: 0.0, y: 0.0, z: 0.0, offset: Numbers::default() }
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

/// An entry of `outline` or `collision`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ListedBox {
    when: Condition,
    toward: Option<Face>,
    from: Numbers<3>,
    to: Numbers<3>,
}

impl Default for ListedBox {
    fn default() -> Self {
        Self { when: Condition::default(), toward: None, from: Numbers::default(), to: Numbers([16.0; 3]) }
    }
}

impl Model {
    pub fn cube() -> Self {
        Self { parts: vec![Part::default()], ..Self::default() }
    }

    pub fn check(&self) -> Result<(), String> {
        let too_many = |field: &str, limit: usize| format!("`{field}` has more than the limit of {limit} entries");
        require(self.variants.len() <= MAX_VARIANTS, &too_many("variants", MAX_VARIANTS))?;
        require(self.all_parts().count() <= MAX_PARTS, &too_many("parts", MAX_PARTS))?;
        check_parts(&self.parts, Affine3A::IDENTITY)?;
        for (number, variant) in (1..).zip(&self.variants) {
            variant.check(&self.parts).map_err(|problem| format!("variant {number}: {problem}"))?;
        }
        for (field, boxes) in [("outline", &self.outline), ("collision", &self.collision)] {
            let boxes = boxes.as_deref().unwrap_or_default();
            require(boxes.len() <= MAX_BOXES, &too_many(field, MAX_BOXES))?;
            if let Some(index) = boxes.iter().position(|listed| !listed.is_valid()) {
                return Err(format!(
                    "`{field}`, box {}: `from` and `to` must be within -16 to 32, with `from` above `to` on no axis",
                    index + 1
                ));
            }
        }
        let mut angles = self.turns.iter().flat_map(|turn| [turn.x, turn.y, turn.z]);
        require(angles.all(|angle| angle.0 % 90 == 0), "`turns`: x, y and z must be multiples of 90")
    }

    /// Every `when` in it.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let of_boxes = self.outline.iter().chain(&self.collision).flatten().map(|listed| &listed.when);
        self.all_parts().map(|part| &part.when).chain(self.turns.iter().map(|turn| &turn.when)).chain(of_boxes)
    }

    /// The asset paths of its meshes.
    pub fn meshes(&self) -> impl Iterator<Item = &str> {
        self.all_parts().filter_map(|part| part.mesh.as_deref())
    }

    fn all_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().chain(self.variants.iter().flat_map(|variant| &variant.parts))
    }

    pub fn pose(&self, state: &StateName, materials: &Materials) -> Pose {
        let turns = self.turns.iter().filter(|turn| turn.when.holds(state));
        let turn = about_center(turns.fold(Mat3::IDENTITY, |so_far, turn| turn.matrix() * so_far));
        let plain = [Variant::default()];
        let variants = if self.variants.is_empty() { &plain[..] } else { &self.variants[..] };
        let looks = variants.iter().map(|variant| {
            let quads = drawn_quads(&self.parts_of(variant, state), turn * variant.transform(), materials);
            ModelVariant::new(variant.weight.0 as u32, quads)
        });
        let model = StateModel { blocks_light: self.blocks_light, ..StateModel::default() }.with_part(looks);

        // A shape is the same everywhere, so the first variant's parts stand for all.
        let parts = self.parts_of(&variants[0], state);
        let shape = |listed: &Option<Vec<ListedBox>>| -> Vec<ShapeBox> {
            let unturned: Vec<ShapeBox> = match listed {
                Some(boxes) => boxes.iter().filter(|listed| listed.when.holds(state)).map(ListedBox::shape).collect(),
                None => parts.iter().map(|part| part.shape()).collect(),
            };
            unturned.into_iter().map(|part| part.transformed(turn)).collect()
        };
        Pose {
            model,
            outline: shape(&self.outline),
            collision: shape(&self.collision),
            may_be_cube: parts.iter().filter(|part| part.visible && part.layer.is_none()).count() == 1,
        }
    }

    fn parts_of<'a>(&'a self, variant: &'a Variant, state: &StateName) -> Vec<&'a Part> {
        self.parts.iter().chain(&variant.parts).filter(|part| part.when.holds(state)).collect()
    }
}

/// The quads of `parts` that no other part buries, each hidden by the neighbour whose side it ends up on.
fn drawn_quads(parts: &[&Part], transform: Affine3A, materials: &Materials) -> Vec<ModelQuad> {
    let closed: Vec<ShapeBox> = parts.iter().filter(|part| part.is_closed()).map(|part| part.shape()).collect();
    let is_buried = |quad: &ModelQuad| {
        let just_outside = quad.corners.map(|corner| corner + quad.normal() * 1e-3);
        let buries = |part: &ShapeBox| just_outside.iter().all(|p| p.cmpge(part.min).all() && p.cmple(part.max).all());
        !quad.two_sided && quad.layer.is_none() && closed.iter().any(buries)
    };
    let quads = parts.iter().flat_map(|part| part.quads(materials)).filter(|quad| !is_buried(quad));
    let placed = quads.map(|quad| quad.transformed(transform));
    placed.map(|quad| ModelQuad { cull: quad.side_of_cell().filter(|_| !quad.two_sided), ..quad }).collect()
}

fn check_parts(parts: &[Part], transform: Affine3A) -> Result<(), String> {
    for (number, part) in (1..).zip(parts) {
        part.check(transform).map_err(|problem| format!("part {number}: {problem}"))?;
    }
    Ok(())
}

fn about_center(matrix: Mat3) -> Affine3A {
    let center = Vec3::splat(0.5);
    Affine3A::from_mat3_translation(matrix, center - matrix * center)
}

impl Variant {
    fn check(&self, shared: &[Part]) -> Result<(), String> {
        check_range("weight", self.weight, 1..=MAX_WEIGHT)?;
        require(Vec3::new(self.x, self.y, self.z).is_finite(), "`x`, `y` and `z` must be angles in degrees")?;
        check_parts(shared, self.transform()).map_err(|problem| format!("the model's {problem}"))?;
        check_parts(&self.parts, self.transform())
    }

    fn transform(&self) -> Affine3A {
        Affine3A::from_translation(self.offset.in_blocks()) * about_center(clockwise(Vec3::new(self.x, self.y, self.z)))
    }
}

impl Turn {
    fn matrix(&self) -> Mat3 {
        let rotation = clockwise(Vec3::from([self.x, self.y, self.z].map(|degrees| (degrees.0 % 360) as f32)));
        let flip = Mat3::from_diagonal(Vec3::new(1.0, if self.flip { -1.0 } else { 1.0 }, 1.0));
        Mat3::from_cols_array(&rotation.to_cols_array().map(f32::round)) * flip
    }
}

impl ListedBox {
    fn is_valid(&self) -> bool {
        let ShapeBox { min, max, .. } = self.shape();
        is_within_reach(min) && is_within_reach(max) && min.cmple(max).all()
    }

    fn shape(&self) -> ShapeBox {
        ShapeBox { min: self.from.in_blocks(), max: self.to.in_blocks(), toward: self.toward, solid: true }
    }
}
