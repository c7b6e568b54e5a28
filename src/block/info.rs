//! What is known about one block state.

use super::{
    Behavior, ColorLevels, FaceCover, Flow, Layer, ShapeBox,
    data::RawFields,
    variants::{Choice, Variant},
};
use crate::coords::{BlockPos, Face};
use bevy::math::{Vec2, bounding::Aabb3d};
use core::{
    panic::{RefUnwindSafe, UnwindSafe},
    str::FromStr,
};
use std::path::PathBuf;

/// The name, look and behaviour of one block state.
/// See [`BlockRegistry::info`](super::BlockRegistry::info).
#[derive(Clone, Debug)]
pub struct BlockInfo {
    pub(super) state: Box<str>,
    pub(super) friction: f32,
    pub(super) collides: bool,
    pub(super) placeholder: bool,
    /// The name that its style gives.
    pub(super) model: Option<Box<str>>,
    pub(super) joins: Option<Box<str>>,
    pub(super) fluid: Option<Box<str>>,
    /// Meaningful only with a fluid.
    pub(super) fluid_level: u8,
    /// Sorted, each once.
    pub(super) tags: Vec<String>,
    pub(super) data: RawFields,
    /// The last file that added to the data.
    pub(super) data_file: Option<PathBuf>,
    pub(super) behavior: Behavior,
    pub(crate) traits: Traits,
    pub(crate) layer: Layer,
    pub(crate) form: Form,
    /// What is drawn besides `form`, or in the place of a cube's sides.
    pub(crate) choices: Vec<Choice>,
    pub(crate) inner: Inner,
    /// Its outline, which rays hit.
    pub(crate) boxes: Vec<ShapeBox>,
    /// What bodies hit, if it `collides`.
    pub(crate) collision: Vec<ShapeBox>,
    /// Per face; absent for cubes and empty cells.
    pub(crate) covers: Option<Box<[FaceCover; 6]>>,
}

// Release 0.1 promises these, and a panic cannot leave it half changed.
impl UnwindSafe for BlockInfo {}
impl RefUnwindSafe for BlockInfo {}

/// How the mesher treats a state, apart from any fluid in its cell.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    /// Nothing is drawn. The state may still have an invisible shape.
    Empty,
    /// Holds the face table index for each side.
    Cube([u32; 6]),
    /// Holds the faces that all variants share.
    Model(Vec<ModelFace>),
}

/// A state's [`InnerFaces`](super::InnerFaces). All but see-through cubes have `Both`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Inner {
    Both,
    /// Holds the face table index of the two-sided face along each axis.
    Shared([u32; 3]),
    Hidden,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ModelFace {
    /// Index into the face table.
    pub id: u32,
    pub layer: Layer,
    /// The side that it faces most; none for plants, which take their cell's light evenly.
    pub facing: Option<Face>,
    /// Whether it lies on that side of its cell, or past it.
    pub looks_out: bool,
    /// Whether each corner has its own light and occlusion.
    pub is_smooth: bool,
    /// The neighbour that can hide it, and what that must cover of the side between them.
    pub cull: Option<(Face, FaceCover)>,
    pub toward: Option<Face>,
    /// Where each corner of its shade lies along the plane axes of `facing`, for blending light.
    pub spots: [Vec2; 4],
}

/// The few facts about a state that hot loops need.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Traits {
    pub air: bool,
    pub opaque_cube: bool,
    /// A cube that can be seen through.
    pub clear_cube: bool,
    /// A clear cube whose inner faces are hidden or shared.
    pub fuses: bool,
    /// It has faces that are no sides of a cube.
    pub model: bool,
    /// A cube whose sides are drawn one by one, from its first choice.
    pub varied_cube: bool,
    /// An opaque model that can hide a neighbour's face.
    pub covers: bool,
    /// One that covers a whole side, and so can hide that of a cube.
    pub covers_a_side: bool,
    /// Its shape can close a move of light.
    pub shaped: bool,
    /// That of its brightest colour.
    pub emission: u8,
    /// Without its filter.
    pub opacity: u8,
    /// The two above, each with its level for every colour.
    pub emissions: ColorLevels,
    pub opacities: ColorLevels,
    /// It gives light that is not white, or has a filter.
    pub colors_light: bool,
    /// Index into the fluid table, plus one.
    pub fluid: u8,
    /// Eighths of a block from the cell's top to the fluid's surface.
    pub fluid_drop: u8,
}

impl BlockInfo {
    /// Whether the two give and stop light alike.
    pub(crate) fn lights_like(&self, other: &Self) -> bool {
        let optics = |info: &Self| (info.traits.emissions, info.traits.opacities, info.is_air());
        optics(self) == optics(other)
            && Face::ALL.into_iter().all(|face| self.light_cover(face) == other.light_cover(face))
    }

    /// The full state, such as `log[axis=x]`, with properties sorted.
    pub fn state(&self) -> &str {
        &self.state
    }

    /// The block's name, without properties.
    pub fn name(&self) -> &str {
        self.state.split('[').next().unwrap_or_default()
    }

    /// The value of one property.
    pub fn property(&self, key: &str) -> Option<&str> {
        let list = self.state.split_once('[')?.1.trim_end_matches(']');
        list.split(',').find_map(|term| term.strip_prefix(key)?.strip_prefix('='))
    }

    /// The value of one property as a number, a `bool` or a game's own type. None also if it is no such value.
    pub fn property_as<T: FromStr>(&self, key: &str) -> Option<T> {
        self.property(key)?.parse().ok()
    }

    /// Its property `facing`, with the values `north`, `south`, `west`, `east`, `up` and `down`.
    pub fn facing(&self) -> Option<Face> {
        let facing = self.property("facing")?;
        Face::ALL.into_iter().find(|face| face.compass_name() == facing)
    }

    /// Whether a definition or a rule gives it this tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags().any(|own| own == tag)
    }

    /// Its tags, sorted.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().map(String::as_str)
    }

    /// How it acts over time.
    pub fn behavior(&self) -> &Behavior {
        &self.behavior
    }

    /// How its faces are drawn.
    pub fn layer(&self) -> Layer {
        self.layer
    }

    /// The light it gives off, from 0 to 15. Of coloured light, the brightest channel.
    pub fn emission(&self) -> u8 {
        self.traits.emission
    }

    /// The red, green and blue light it gives off, each from 0 to 15.
    pub fn emission_rgb(&self) -> [u8; 3] {
        self.traits.emissions.rgb()
    }

    /// The light lost on entering it, from 0 to 15.
    pub fn opacity(&self) -> u8 {
        self.traits.opacity
    }

    /// The red, green and blue block light lost on entering it: its opacity or its filter, whichever is more.
    pub fn opacity_rgb(&self) -> [u8; 3] {
        self.traits.opacities.rgb()
    }

    /// Whether it has neither a shape nor a fluid.
    pub fn is_air(&self) -> bool {
        self.traits.air
    }

    /// Whether it is drawn as one box that fills the cell.
    pub fn is_cube(&self) -> bool {
        matches!(self.form, Form::Cube(_))
    }

    /// Whether it has a shape, which air and bare fluids do not.
    pub fn has_shape(&self) -> bool {
        !self.boxes.is_empty()
    }

    /// Whether bodies collide with it.
    pub fn is_solid(&self) -> bool {
        self.collides && self.collision.iter().any(ShapeBox::has_volume)
    }

    /// The boxes that bodies collide with, from the corner of its cell. None if its neighbours decide, as for a fence.
    pub fn fixed_collision_boxes(&self) -> Option<Vec<Aabb3d>> {
        let is_fixed = self.collision.iter().all(|part| part.toward.is_none()) || !self.is_solid();
        is_fixed.then(|| self.collision_boxes(|_| self).collect())
    }

    /// The boxes that rays hit, whatever its neighbours are. Its cell runs from 0 to 1, and they may reach past it.
    pub fn outline_boxes(&self) -> impl Iterator<Item = Aabb3d> {
        self.boxes.iter().filter(|part| part.toward.is_none()).map(ShapeBox::aabb)
    }

    /// The box around all that bodies can collide with, arms included. It reaches at most one block past the cell.
    pub fn collision_bounds(&self) -> Option<Aabb3d> {
        let solid = self.collision.iter().filter(|part| self.collides && part.has_volume());
        solid.map(ShapeBox::aabb).reduce(|a, b| Aabb3d { min: a.min.min(b.min), max: a.max.max(b.max) })
    }

    /// Whether nothing defines it, as when a save holds a block that the game has dropped, or its model is missing.
    pub fn is_placeholder(&self) -> bool {
        self.placeholder
    }

    /// The name of the fluid in its cell.
    pub fn fluid(&self) -> Option<&str> {
        self.fluid.as_deref()
    }

    /// The level of that fluid: 0 for a source or within a shape, 1 to 7 for ever thinner flow, or [`Flow::FALLING`].
    pub fn fluid_level(&self) -> Option<u8> {
        self.fluid.is_some().then_some(self.fluid_level.min(Flow::FALLING))
    }

    /// Whether its shape covers the whole of one side of the cell, whatever its neighbours are.
    pub fn closes(&self, face: Face) -> bool {
        FaceCover::of(face, &self.collision).is_full()
    }

    /// Its friction coefficient.
    pub fn friction(&self) -> f32 {
        self.friction
    }

    /// Whether the faces between this block and `other` are hidden or shared.
    #[inline]
    pub(crate) fn fuses_with(&self, other: &Self) -> bool {
        self.traits.fuses && (self.inner, self.layer, &self.form) == (other.inner, other.layer, &other.form)
    }

    /// Whether this block's arms reach out to `neighbor`.
    pub(crate) fn joins(&self, neighbor: &Self) -> bool {
        neighbor.traits.opaque_cube || (self.joins.is_some() && self.joins == neighbor.joins)
    }

    /// The variant of each of its choices that a block at `pos` shows.
    pub(crate) fn variants_at(&self, pos: BlockPos) -> impl Iterator<Item = &Variant> {
        self.choices.iter().enumerate().map(move |(index, choice)| choice.pick(pos, index))
    }

    /// The boxes of its outline that exist among these neighbours.
    pub(crate) fn shape<'a>(&'a self, neighbor: impl Fn(Face) -> &'a Self) -> impl Iterator<Item = &'a ShapeBox> {
        self.boxes.iter().filter(move |part| part.toward.is_none_or(|face| self.joins(neighbor(face))))
    }

    /// The boxes that bodies collide with among these neighbours.
    pub(crate) fn collision_boxes<'a>(&'a self, neighbor: impl Fn(Face) -> &'a Self) -> impl Iterator<Item = Aabb3d> {
        let solid = self.collision.iter().filter(move |part| self.collides && part.has_volume());
        solid.filter(move |part| part.toward.is_none_or(|face| self.joins(neighbor(face)))).map(ShapeBox::aabb)
    }

    /// What the block hides of the neighbour on `face`, if it is an opaque model.
    pub(crate) fn opaque_cover(&self, face: Face) -> FaceCover {
        self.cover_if(self.traits.covers, face)
    }

    /// What the block closes to light of its side `face`.
    pub(crate) fn light_cover(&self, face: Face) -> FaceCover {
        self.cover_if(self.traits.shaped, face)
    }

    fn cover_if(&self, applies: bool, face: Face) -> FaceCover {
        self.covers.as_ref().filter(|_| applies).map_or_else(FaceCover::default, |covers| covers[face as usize])
    }
}
