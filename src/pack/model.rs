//! A model's file: its parent, its texture slots and its elements.

use super::{
    json::{self, Object, Parsed},
    name::full_name,
};
use crate::{block::Layer, coords::Face};
use bevy::math::{Affine3A, Mat3, Vec3};
use serde_json::Value;

const MAX_ELEMENTS: usize = 1024;
const MAX_SLOTS: usize = 1024;
/// In sixteenths.
pub(super) const CENTER: Vec3 = Vec3::splat(8.0);

#[derive(Clone, Debug, Default)]
pub(super) struct ModelFile {
    pub parent: Option<String>,
    /// Sorted by the slot's name.
    pub slots: Vec<(String, Slot)>,
    pub elements: Vec<Element>,
    pub layer: Option<Layer>,
    pub ambient_occlusion: Option<bool>,
}

#[derive(Clone, Debug)]
pub(super) struct Slot {
    /// `#` and another slot, or a texture's name as it is written.
    pub target: String,
    pub is_translucent: bool,
}

/// A box in sixteenths. `from` may lie above `to`.
#[derive(Clone, Debug)]
pub(super) struct Element {
    pub from: Vec3,
    pub to: Vec3,
    pub rotation: Option<Affine3A>,
    pub is_shaded: bool,
    /// How bright it is drawn at the least, from 0 to 15.
    pub glow: u8,
    pub faces: Vec<ElementFace>,
}

#[derive(Clone, Debug)]
pub(super) struct ElementFace {
    pub side: Face,
    /// A slot, usually after `#`, or else a texture's name.
    pub texture: String,
    pub uv: Option<[f32; 4]>,
    pub quarter_turns: u8,
    pub cull: Option<Face>,
    pub is_tinted: bool,
}

impl ModelFile {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let value = json::parse(bytes)?;
        let file = Object::new(&value)?;
        let elements = file.optional("elements", |list| json::list(list, MAX_ELEMENTS, element))?.unwrap_or_default();
        if elements.is_empty() && file.optional("loader", |_| Ok(()))?.is_some() {
            return Err("`loader` needs a mod's code; give the model `elements`, or replace it in a pack on top".into());
        }
        let slots = file.optional("textures", |slots| Object::new(slots)?.each(slot))?;
        let mut slots = slots.unwrap_or_default();
        if slots.len() > MAX_SLOTS {
            return Err(format!("`textures` has more than the limit of {MAX_SLOTS} slots"));
        }
        slots.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        let parent = file.optional("parent", |name| match json::text(name)? {
            "" => Ok(None),
            name => full_name(name).map(Some),
        })?;
        Ok(Self {
            parent: parent.flatten(),
            slots,
            elements,
            layer: file.optional("render_type", json::text)?.and_then(layer_named),
            ambient_occlusion: file.optional("ambientocclusion", json::flag)?,
        })
    }

    pub fn slot(&self, name: &str) -> Option<&Slot> {
        let index = self.slots.binary_search_by(|(own, _)| own.as_str().cmp(name)).ok()?;
        Some(&self.slots[index].1)
    }
}

fn layer_named(render_type: &str) -> Option<Layer> {
    match render_type.trim_start_matches("minecraft:") {
        "solid" => Some(Layer::Opaque),
        "cutout" | "cutout_mipped" | "cutout_mipped_all" => Some(Layer::Cutout),
        "translucent" | "tripwire" => Some(Layer::Translucent),
        _ => None,
    }
}

fn slot(name: &str, value: &Value) -> Parsed<(String, Slot)> {
    let (target, is_translucent) = if value.is_object() {
        let fields = Object::new(value)?;
        (fields.required("sprite", json::text)?, fields.optional("force_translucent", json::flag)?.unwrap_or(false))
    } else {
        (json::text(value)?, false)
    };
    Ok((name.to_owned(), Slot { target: target.to_owned(), is_translucent }))
}

fn element(value: &Value) -> Parsed<Element> {
    let fields = Object::new(value)?;
    let faces = fields.optional("faces", |faces| Object::new(faces)?.each(face))?.unwrap_or_default();
    Ok(Element {
        from: fields.required("from", corner)?,
        to: fields.required("to", corner)?,
        rotation: fields.optional("rotation", rotation)?.flatten(),
        is_shaded: fields.optional("shade", json::flag)?.unwrap_or(true),
        glow: fields.optional("light_emission", |level| json::whole(level, 0, 15))?.unwrap_or(0) as u8,
        faces: faces.into_iter().flatten().collect(),
    })
}

fn corner(value: &Value) -> Parsed<Vec3> {
    let corner = json::point(value)?;
    let is_in_reach = corner.min_element() >= -16.0 && corner.max_element() <= 32.0;
    if is_in_reach { Ok(corner) } else { Err(json::expected("within -16 to 32", value)) }
}

/// None for one that moves nothing, which editors write all the time.
fn rotation(value: &Value) -> Parsed<Option<Affine3A>> {
    let fields = Object::new(value)?;
    let origin = fields.optional("origin", json::point)?.unwrap_or(CENTER);
    let rescales = fields.optional("rescale", json::flag)?.unwrap_or(false);
    let degrees = match fields.optional("axis", axis)? {
        Some(axis) => axis * fields.required("angle", json::number)?,
        None => {
            let angle = |axis: &str| fields.optional(axis, json::number).map(Option::unwrap_or_default);
            Vec3::new(angle("x")?, angle("y")?, angle("z")?)
        }
    };
    Ok((degrees != Vec3::ZERO).then(|| rotation_about(origin, degrees, rescales)))
}

/// Anticlockwise about x, then y, then z.
pub(super) fn rotation_about(origin: Vec3, degrees: Vec3, rescales: bool) -> Affine3A {
    let [x, y, z] = degrees.to_array().map(f32::to_radians);
    let turn = Mat3::from_rotation_z(z) * Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x);
    // About one axis these are 1, and twice the cosine. After a quarter turn there is nothing to stretch.
    let kept = Vec3::new(turn.x_axis.x, turn.y_axis.y, turn.z_axis.z).abs();
    let stretch = Vec3::select(kept.cmpgt(Vec3::splat(1e-3)), kept.recip(), Vec3::ONE);
    let matrix = if rescales { turn * Mat3::from_diagonal(stretch) } else { turn };
    Affine3A::from_mat3_translation(matrix, origin - matrix * origin)
}

fn axis(value: &Value) -> Parsed<Vec3> {
    match json::text(value)? {
        "x" | "X" => Ok(Vec3::X),
        "y" | "Y" => Ok(Vec3::Y),
        "z" | "Z" => Ok(Vec3::Z),
        _ => Err(json::expected("x, y or z", value)),
    }
}

fn side_named(name: &str) -> Option<Face> {
    Face::ALL.into_iter().find(|side| side.compass_name().eq_ignore_ascii_case(name))
}

/// None for a face that the artist has not painted, which Blockbench saves as `#missing`.
fn face(side: &str, value: &Value) -> Parsed<Option<ElementFace>> {
    let side = side_named(side).ok_or("a face must be down, up, north, south, west or east")?;
    let fields = Object::new(value)?;
    let texture = fields.optional("texture", json::text)?.filter(|texture| !matches!(*texture, "#missing" | ""));
    let Some(texture) = texture else { return Ok(None) };
    Ok(Some(ElementFace {
        side,
        texture: texture.to_owned(),
        uv: fields.optional("uv", json::numbers::<4>)?,
        quarter_turns: fields.optional("rotation", json::quarter_turns)?.unwrap_or(0),
        // As in the game, a name that is no side culls nothing.
        cull: fields.optional("cullface", |name| Ok(name.as_str().and_then(side_named)))?.flatten(),
        is_tinted: fields.optional("tintindex", json::number)?.is_some_and(|index| index >= 0.0),
    }))
}
