//! Which packs a game uses, and how.

use super::{Pack, PackContents, PackProblem, files::Files, load::load, name::full_name};
use crate::block::Tint;
use bevy::{platform::collections::HashMap, prelude::*};

/// The resource packs to use, of which later ones win, file by file.
///
/// With [`VoxelPackPlugin`](super::VoxelPackPlugin), they load in the background whenever this resource is inserted or
/// changed, and worlds wait for the first load.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::pack::ResourcePacks};
/// App::new().insert_resource(ResourcePacks::new(["packs/base.zip", "packs/work_in_progress"]));
/// ```
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(opaque, Resource, Debug, Default)]
pub struct ResourcePacks {
    pub(super) packs: Vec<Pack>,
    pub(super) tints: HashMap<String, PackTint>,
    pub(super) watches: Option<bool>,
    pub(super) has_images: bool,
}

/// What multiplies the faces that have a `tintindex`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PackTint {
    /// A colour of the biome.
    Biome(Tint),
    /// The same colour everywhere. White changes nothing.
    Fixed(Color),
}

/// No packs.
impl Default for ResourcePacks {
    fn default() -> Self {
        Self { packs: Vec::new(), tints: HashMap::new(), watches: None, has_images: true }
    }
}

impl ResourcePacks {
    /// Stacks these packs, the lowest first.
    pub fn new(packs: impl IntoIterator<Item = impl Into<Pack>>) -> Self {
        Self { packs: packs.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Puts a pack on top.
    pub fn push(&mut self, pack: impl Into<Pack>) {
        self.packs.push(pack.into());
    }

    /// Chooses the colour of the faces with a `tintindex` that show this texture, such as `"gems:block/ruby"`.
    pub fn with_tint(mut self, texture: &str, tint: PackTint) -> Self {
        self.tints.insert(full_name(texture).unwrap_or_else(|_| texture.to_owned()), tint);
        self
    }

    /// Sets whether the packs load again when a file changes. By default they do if Bevy watches its assets.
    pub fn with_hot_reload(self, watches: bool) -> Self {
        Self { watches: Some(watches), ..self }
    }

    /// Keeps only the shapes, as a server needs. The plugin does this by itself in an app that draws no terrain.
    pub fn without_images(self) -> Self {
        Self { has_images: false, ..self }
    }

    /// Opens each pack without reading its files, and says what is wrong with the first that cannot be opened.
    pub fn check(&self) -> Result<(), PackProblem> {
        let mut files = Files::default();
        self.packs.iter().try_for_each(|pack| files.stack(pack, &mut Vec::new()))
    }

    /// Reads all packs now, without the plugin. What is broken is left out, and listed among the problems.
    pub fn load(&self) -> PackContents {
        load(self)
    }
}
