//! Where terrain comes from: generators, the built-in terrain, and other sources.
//!
//! Sources work on 16×16 columns, so their terrain is the same at every chunk width.

mod builder;
mod features;
mod generated;
mod noise_terrain;
mod random;
mod remote;
mod survey;

pub use builder::{ColumnBuilder, SourceContext};
pub use features::FeatureArea;
pub use noise_terrain::NoiseTerrain;
pub use remote::RemoteSource;
pub use survey::{Surface, Survey};

#[cfg(feature = "internals")]
pub(crate) use noise_terrain::sample_densely;

use crate::{
    block::{Block, BlockRegistry},
    coords::{BlockBox, BlockPos, ColumnPos},
};
use bevy::prelude::*;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

/// Makes terrain. The result must depend on the seed and the position alone.
///
/// Columns are made in parallel, in no set order. An error or a panic costs only its own column.
pub trait Generator: Send + Sync + 'static {
    /// Shapes the land of one column.
    fn fill(&self, column: &mut ColumnBuilder) -> Result;

    /// Adds the trees and structures that start in one column. They may reach 16 blocks past it.
    fn decorate(&self, area: &mut FeatureArea) -> Result {
        let _ = area;
        Ok(())
    }

    /// Answers coarse samples for the horizon directly. Without it, whole columns are generated.
    fn survey(&self, survey: &mut Survey) -> Result {
        let _ = survey;
        Ok(())
    }
}

/// Supplies finished columns, from files or from anywhere else.
pub trait ChunkSource: Send + Sync + 'static {
    /// Fills one column, off the main thread. An error or a panic costs only that column.
    fn load(&self, column: &mut ColumnBuilder) -> Result;

    /// Answers coarse samples for the horizon directly. Without it, whole columns are loaded.
    fn survey(&self, survey: &mut Survey) -> Result {
        let _ = survey;
        Ok(())
    }

    /// Runs on the main thread whenever a world starts with this source: the place to define its blocks.
    fn prepare(&self, registry: &BlockRegistry) {
        let _ = registry;
    }

    /// Whether a wanted column can be loaded yet. It is asked again on later frames until it can.
    fn poll(&self, column: ColumnPos) -> bool {
        let _ = column;
        true
    }

    /// Tells the source that a column it was polled for is not needed any more.
    fn release(&self, column: ColumnPos) {
        let _ = column;
    }

    /// The columns that have changed since they were loaded. It is asked every frame.
    ///
    /// Each is loaded again on the main thread, and the blocks that differ become a bulk edit. That undoes the
    /// game's own edits in the column.
    fn take_revised(&self) -> Vec<ColumnPos> {
        Vec::new()
    }

    /// Whether the source always has the latest blocks, as a server does. The world then keeps no
    /// edits once their chunk unloads, and loads no columns for the horizon.
    fn is_authoritative(&self) -> bool {
        false
    }
}

/// The source of a world's terrain. The default is [`NoiseTerrain`].
///
/// Replacing it reloads the world, and keeps the columns that were edited.
#[derive(Component, Clone, Reflect)]
#[reflect(opaque, Component, Default)]
pub struct WorldSource(pub(crate) Arc<dyn ChunkSource>);

impl Default for WorldSource {
    fn default() -> Self {
        Self::generator(NoiseTerrain::default())
    }
}

impl WorldSource {
    /// Loads columns from `source`.
    pub fn new(source: impl ChunkSource) -> Self {
        Self(Arc::new(source))
    }

    /// Makes columns with `generator`.
    pub fn generator(generator: impl Generator) -> Self {
        Self::new(generated::Generated::new(generator))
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

    /// Loads one column. A panic in the source comes back as an error.
    pub(crate) fn load(&self, mut column: ColumnBuilder) -> Result<ColumnBuilder, String> {
        guarded(|| self.0.load(&mut column)).map(|()| column)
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

/// Runs a game's code, and turns its errors and panics into messages.
pub(crate) fn guarded(work: impl FnOnce() -> Result) -> Result<(), String> {
    match catch_unwind(AssertUnwindSafe(work)) {
        // Later lines are Bevy's backtrace.
        Ok(result) => result.map_err(|error| error.to_string().lines().next().unwrap_or_default().to_owned()),
        Err(panic) => {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(format!("the source panicked: {}", message.unwrap_or("no message")))
        }
    }
}
