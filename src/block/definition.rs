//! What a block file holds.

use super::{
    BlockError, Flow, Growth, Spreading, Support, TextureOptions, Textures, blame,
    data::RawFields,
    model::Model,
    outline::Outline,
    rule::Selector,
    state::Condition,
    values::{Hex, Rgb, Whole},
};
use crate::{coords::Face, settings::text};
use bevy::prelude::*;
use core::panic::{RefUnwindSafe, UnwindSafe};
use ron::value::RawValue;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// Blocks, with the models, fluids, biomes and rules that go with them.
/// See [the block file format](crate::manual::blocks).
///
/// ```
/// # use bevy_strata::{block::*, prelude::*};
/// let registry = BlockRegistry::default();
/// registry.define(BlockSet::from_ron(r#"(blocks: [(name: "marble", texture: "pale_rock")])"#)?)?;
/// registry.define(BlockDefinition::new("beacon").texture("crystal").emission(12))?;
/// assert_eq!(registry.info(registry.get("beacon")?).emission(), 12);
/// # Ok::<(), BlockError>(())
/// ```
#[derive(Asset, TypePath, Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BlockSet {
    pub(super) textures: BTreeMap<String, TextureOptions>,
    pub(super) biomes: BTreeMap<String, BiomeColors>,
    pub(super) fluids: BTreeMap<String, Fluid>,
    pub(super) models: BTreeMap<String, Model>,
    pub(super) blocks: Vec<BlockDefinition>,
    pub(super) rules: Vec<Rule>,
    /// Every other set overrides this one, and its rules leave defined blocks alone.
    pub(super) fallback: bool,
    /// Where the set came from. Defining a set from the same file again replaces it.
    #[serde(skip)]
    pub(crate) file: Option<PathBuf>,
    /// What reading the text found to warn of. It is logged when the set is defined, and its file is known.
    #[serde(skip)]
    pub(super) warnings: Vec<String>,
}

// Release 0.1 promises these, and a panic cannot leave it half changed.
impl UnwindSafe for BlockSet {}
impl RefUnwindSafe for BlockSet {}

impl BlockSet {
    /// Parses a block file's text.
    pub fn from_ron(ron: &str) -> Result<Self, BlockError> {
        let set: Self = text::parse(ron).map_err(|problem| match blame::culprit(ron) {
            Some(culprit) => BlockError::Syntax(format!("{problem} ({culprit})")),
            None => BlockError::Syntax(problem),
        })?;
        // RON has spellings that can be read only by their type. A file with one goes unreviewed, but still loads.
        let outline: Outline = text::parse(ron).unwrap_or_default();
        let mut warnings = outline.review()?;
        warnings.extend(text::runaway_comment(ron));
        Ok(Self { warnings, ..set })
    }

    /// Reads a block file now, without the asset server.
    /// [`BlockFiles`](super::BlockFiles) loads one as an asset instead.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, BlockError> {
        let path = path.as_ref();
        text::read_file(path)
            .map_err(BlockError::Io)
            .and_then(|ron| Self::from_ron(&ron))
            .map(|set| Self { file: Some(path.to_owned()), ..set })
            .map_err(|cause| cause.in_file(Some(path)))
    }

    /// Adds the set's file, if it has one, to an error in it.
    pub(super) fn locate(&self, cause: BlockError) -> BlockError {
        cause.in_file(self.file.as_deref())
    }
}

impl From<BlockDefinition> for BlockSet {
    fn from(block: BlockDefinition) -> Self {
        Self::from_iter([block])
    }
}

impl FromIterator<BlockDefinition> for BlockSet {
    fn from_iter<I: IntoIterator<Item = BlockDefinition>>(blocks: I) -> Self {
        Self { blocks: blocks.into_iter().collect(), ..default() }
    }
}

/// How a block's faces are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect, Deserialize)]
#[non_exhaustive]
pub enum Layer {
    /// Hides what is behind it.
    #[default]
    Opaque,
    /// Each texel is either solid or a hole, as in leaves.
    Cutout,
    /// Blended over what is behind it, as in water and glass.
    Translucent,
}

impl Layer {
    pub(crate) const ALL: [Self; 3] = [Self::Opaque, Self::Cutout, Self::Translucent];
}

/// What is drawn between two see-through cubes that look the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Deserialize)]
#[non_exhaustive]
pub enum InnerFaces {
    /// A face of each. The default for [`Layer::Cutout`].
    Both,
    /// One evenly lit face, which is seen mirrored from behind. It saves most of the quads of foliage.
    Shared,
    /// Nothing. The default for [`Layer::Translucent`].
    Hidden,
}

/// Declares the style fields once for the three types that have them: RON cannot flatten structs.
macro_rules! with_style {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident { $($own:ident: $own_type:ty),* })*) => {$(
        with_style!(@one $(#[$meta])* $vis $name { $($own: $own_type),* }
            model: String, texture: Textures, color: Hex, layer: Layer, emission: Rgb, opacity: Whole, filter: Rgb,
            fluid: String, joins: String, inner_faces: InnerFaces, collides: bool, friction: f32,
            falls: bool, fragile: bool, opens: bool, needs: Vec<Support>, spreads: Spreading, grows: Growth);
    )*};
    (@one $(#[$meta:meta])* $vis:vis $name:ident { $($own:ident: $own_type:ty),* } $($field:ident: $type:ty),*) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        $vis struct $name {
            $(pub(super) $own: $own_type,)*
            $(pub(super) $field: Option<$type>,)*
            pub(super) tags: Vec<String>,
            pub(super) data: RawFields,
        }

        impl Styled for $name {
            fn apply_to(&self, style: &mut Style) {
                $(if self.$field.is_some() {
                    style.$field.clone_from(&self.$field);
                })*
                style.tags.extend_from_slice(&self.tags);
                style.data.0.extend(self.data.0.clone());
            }

            fn has_data(&self) -> bool {
                !self.data.0.is_empty()
            }
        }
    };
}

pub(super) trait Styled {
    /// Overrides the fields of `style` that this one sets, and adds to its tags and data.
    fn apply_to(&self, style: &mut Style);

    fn has_data(&self) -> bool;
}

with_style! {
    /// One block, and all its states. Each method sets the block file field of the same name.
    pub struct BlockDefinition { name: String, aliases: Vec<String>, properties: BTreeMap<String, Vec<String>> }
    /// Restyles every state that matches one of `names`, and `when`.
    pub(super) struct Rule { names: Vec<Selector>, when: Condition }
    /// What a definition and the rules add up to for one state.
    pub(super) struct Style { data_file: Option<PathBuf> }
}

// Release 0.1 promises these, and a panic cannot leave it half changed.
impl UnwindSafe for BlockDefinition {}
impl RefUnwindSafe for BlockDefinition {}

impl Style {
    /// The name of the texture on one face of `block`.
    pub fn texture_on<'a>(&'a self, face: Face, block: &'a str) -> &'a str {
        self.texture.as_ref().and_then(|textures| textures.on(face)).unwrap_or(block)
    }
}

impl BlockDefinition {
    /// An opaque cube whose texture has the block's name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..default() }
    }

    /// Adds a property. The first value is its default, and each combination of values is a state.
    pub fn property(mut self, key: impl Into<String>, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.properties.insert(key.into(), values.into_iter().map(Into::into).collect());
        self
    }

    /// Names the model that gives the block its shape.
    pub fn model(self, model: impl Into<String>) -> Self {
        Self { model: Some(model.into()), ..self }
    }

    /// Names the textures.
    pub fn texture(self, texture: impl Into<Textures>) -> Self {
        Self { texture: Some(texture.into()), ..self }
    }

    /// Multiplies the textures by a colour.
    pub fn color(self, color: impl Into<Color>) -> Self {
        Self { color: Some(Hex(color.into().to_linear())), ..self }
    }

    /// Chooses how the faces are drawn.
    pub fn layer(self, layer: Layer) -> Self {
        Self { layer: Some(layer), ..self }
    }

    /// Sets the white light given off, from 0 to 15.
    pub fn emission(self, level: u8) -> Self {
        self.emission_rgb([level; 3])
    }

    /// Sets the red, green and blue light given off, each from 0 to 15. In a file this is `emission` too.
    pub fn emission_rgb(self, levels: [u8; 3]) -> Self {
        Self { emission: Some(Rgb::new(levels)), ..self }
    }

    /// Sets the red, green and blue block light lost on entering the block, where that is more than its opacity.
    /// Each is from 0 to 15, so `[0, 15, 15]` lets only red through.
    pub fn filter(self, losses: [u8; 3]) -> Self {
        Self { filter: Some(Rgb::new(losses)), ..self }
    }

    /// Sets the light lost on entering the block, from 0 to 15.
    pub fn opacity(self, level: u8) -> Self {
        Self { opacity: Some(Whole(level.into())), ..self }
    }

    /// Fills the block's cell with the named fluid.
    pub fn fluid(self, fluid: impl Into<String>) -> Self {
        Self { fluid: Some(fluid.into()), ..self }
    }

    /// Names the group of blocks that the model's arms reach out to.
    pub fn joins(self, group: impl Into<String>) -> Self {
        Self { joins: Some(group.into()), ..self }
    }

    /// Chooses what is drawn between two of these see-through cubes.
    pub fn inner_faces(self, inner_faces: InnerFaces) -> Self {
        Self { inner_faces: Some(inner_faces), ..self }
    }

    /// Sets whether bodies collide with the block.
    pub fn collides(self, collides: bool) -> Self {
        Self { collides: Some(collides), ..self }
    }

    /// Sets the friction coefficient.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction: Some(friction), ..self }
    }

    /// Sets whether it falls when nothing holds it up.
    pub fn falls(self, falls: bool) -> Self {
        Self { falls: Some(falls), ..self }
    }

    /// Sets whether fluids wash it away, and falling blocks crush it.
    pub fn fragile(self, fragile: bool) -> Self {
        Self { fragile: Some(fragile), ..self }
    }

    /// Adds a tag.
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Adds a name that the block once had, so that saves with that name load as this block.
    pub fn alias(mut self, name: impl Into<String>) -> Self {
        self.aliases.push(name.into());
        self
    }

    /// Adds a field to the game's own data. It fails if RON cannot write the value.
    pub fn data(mut self, field: impl Into<String>, value: &impl Serialize) -> Result<Self, BlockError> {
        let value = RawValue::from_rust(value).map_err(|error| BlockError::Definition {
            entry: format!("block `{}`", self.name),
            problem: format!("`data`: {error}"),
        })?;
        self.data.0.insert(field.into(), value);
        Ok(self)
    }
}

/// Which of a biome's colours a texture takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Deserialize)]
#[non_exhaustive]
pub enum Tint {
    /// That of grass and small plants.
    Grass,
    /// That of leaves.
    Foliage,
    /// That of water.
    Water,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct BiomeColors {
    pub grass: Option<Hex>,
    pub foliage: Option<Hex>,
    pub water: Option<Hex>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Fluid {
    pub texture: Option<String>,
    pub layer: Layer,
    pub opacity: Whole,
    pub flow: Option<Flow>,
}
