use super::{
    builder::{ColumnBuilder, SourcedColumn},
    built_in::{BuiltIn, MakeHighlands, wanted_highlands},
    generated::Generated,
    noise_terrain::NoiseTerrain,
    source::{ChunkSource, Generator, guarded},
};
use crate::{
    block::Block,
    coords::{BlockBox, BlockPos},
    settings::VoxelSettings,
    store::WorldStore,
};
use bevy::prelude::*;
use std::sync::Arc;

/// The source of a world's terrain. The default is the built-in terrain that the world's save or
/// [settings](VoxelSettings::terrain) name, which is [`NoiseTerrain`] unless they say otherwise.
///
/// Replacing it reloads the world, and keeps the columns that were edited.
#[derive(Component, Clone, Reflect)]
#[reflect(opaque, Component, Default)]
pub struct WorldSource(pub(crate) Arc<dyn ChunkSource>, Option<Arc<BuiltIn>>);

impl Default for WorldSource {
    fn default() -> Self {
        Self(Arc::new(Generated::new(NoiseTerrain::default())), Some(Arc::default()))
    }
}

impl WorldSource {
    /// Loads columns from `source`.
    pub fn new(source: impl ChunkSource) -> Self {
        Self(Arc::new(source), None)
    }

    /// Makes columns with `generator`.
    pub fn generator(generator: impl Generator) -> Self {
        Self::new(Generated::new(generator))
    }

    /// Asks a closure for the name of every block: the simplest generator, and the slowest.
    ///
    /// ```
    /// # use bevy_strata::prelude::*;
    /// let flat = WorldSource::from_fn(|pos| if pos.y < 64 { "stone" } else { "air" });
    /// ```
    pub fn from_fn(name_at: impl Fn(BlockPos) -> &'static str + Send + Sync + 'static) -> Self {
        Self::new(FromFn(name_at))
    }

    /// The source that a world runs with: this one, or for the default one the terrain of the save or the settings.
    ///
    /// `settings` are valid. None if that terrain is Highlands, and the app cannot make it.
    pub(crate) fn resolve(
        &self,
        settings: &VoxelSettings,
        store: &WorldStore,
        make: Option<&MakeHighlands>,
    ) -> Option<Self> {
        if let Some(built_in) = &self.1
            && let Some(wanted) = wanted_highlands(settings, store)
        {
            return Some(Self(built_in.highlands(wanted, make?), None));
        }
        Some(Self(self.0.clone(), None))
    }

    /// Loads one column. A panic in the source comes back as an error.
    pub(crate) fn load(&self, mut column: ColumnBuilder) -> Result<SourcedColumn, String> {
        guarded(|| self.0.load(&mut column))?;
        column.into_checked()
    }
}

struct FromFn<F>(F);

impl<F: Fn(BlockPos) -> &'static str + Send + Sync + 'static> ChunkSource for FromFn<F> {
    fn load(&self, column: &mut ColumnBuilder) -> Result {
        let mut known: Vec<(&str, Block)> = Vec::new();
        let bounds: BlockBox = column.bounds();
        for pos in bounds.iter() {
            let name = self.0(pos);
            let index = known.iter().position(|known| core::ptr::eq(known.0, name)).unwrap_or(known.len());
            if index == known.len() {
                known.push((name, column.context().registry().get(name)?));
            }
            column.set(pos, known[index].1);
        }
        Ok(())
    }
}
