//! What a stack of packs holds, and how a game comes to use it.

use super::{PackProblem, library::Library};
use crate::block::{BlockError, BlockRegistry, ModelSource, ModelState, StateModel};
#[cfg(feature = "render")]
use crate::render::{TextureSet, VoxelTextures};
#[cfg(feature = "render")]
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use std::sync::Arc;

/// The packs' key among the registry's sources of models.
pub(super) const SOURCE_KEY: &str = "resource packs";

/// Each texture by its name, with a checksum of its files.
#[cfg(feature = "render")]
pub(super) type Images = HashMap<String, (TextureSet, u32)>;

/// All that loaded [`ResourcePacks`](super::ResourcePacks) hold.
///
/// The plugin inserts it as a resource each time that it has put them to use.
#[derive(Resource, Clone)]
pub struct PackContents {
    pub(super) library: Arc<Library>,
    pub(super) problems: Vec<PackProblem>,
    #[cfg(feature = "render")]
    pub(super) textures: Images,
}

impl PackContents {
    /// The names of the blocks that the packs give a look, sorted.
    pub fn blocks(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.library.blocks.keys().map(String::as_str).collect();
        names.sort_unstable();
        names
    }

    /// Each property that a block's look depends on, with the values that its file names. Both are sorted.
    pub fn properties(&self, block: &str) -> Vec<(&str, Vec<&str>)> {
        self.library.blocks.get(block).map_or_else(Vec::new, |block| block.properties())
    }

    /// The files that are broken or missing, sorted.
    pub fn problems(&self) -> &[PackProblem] {
        &self.problems
    }

    /// Gives the models to a registry, in place of those of any earlier packs.
    pub fn define(&self, registry: &BlockRegistry) -> Result<(), BlockError> {
        registry.set_model_source(SOURCE_KEY, Shared(self.library.clone()))
    }

    /// Gives the textures to the renderer.
    #[cfg(feature = "render")]
    pub fn supply(&self, textures: &mut VoxelTextures) {
        for (name, (texture, _)) in &self.textures {
            textures.insert(name.as_str(), texture.clone());
        }
    }

    /// Keeps the textures of an earlier load that are the same, so that the renderer bakes only the others again.
    #[cfg(feature = "render")]
    pub(super) fn reuse_textures(&mut self, earlier: &Self) {
        for (name, (texture, checksum)) in &mut self.textures {
            if let Some((same, _)) = earlier.textures.get(name).filter(|(_, earlier)| *earlier == *checksum) {
                texture.clone_from(same);
            }
        }
    }

    #[cfg(feature = "render")]
    pub(super) fn withdraw(&self, textures: &mut VoxelTextures) {
        for name in self.textures.keys() {
            textures.remove(name);
        }
    }
}

struct Shared(Arc<Library>);

impl ModelSource for Shared {
    fn for_state(&self, state: ModelState) -> Option<StateModel> {
        self.0.block_model(state.name(), state)
    }

    fn named(&self, name: &str, state: ModelState) -> Option<StateModel> {
        self.0.block_model(name, state).or_else(|| self.0.named_model(name))
    }
}
