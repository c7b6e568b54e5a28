//! The traits through which a game supplies terrain.

use super::{
    builder::{ColumnBuilder, SourceContext},
    features::FeatureArea,
    ground::GroundMap,
    survey::Survey,
};
use crate::{block::BlockRegistry, coords::ColumnPos};
use bevy::prelude::*;
use core::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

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

    /// Tells [structures](crate::structure) where the ground is. Without it, they fill whole columns to find out.
    fn ground_map(&self, context: &SourceContext) -> Result<GroundMap<'_>> {
        Ok(GroundMap::measured(self, context))
    }

    /// See [`ChunkSource::answer`]. A generator that wraps another passes it on.
    fn answer(&self, context: &SourceContext, question: &mut dyn Any) -> Result {
        let _ = (context, question);
        Ok(())
    }

    /// Names this terrain in saves. See [`ChunkSource::terrain_name`].
    fn terrain_name(&self) -> Option<&str> {
        None
    }
}

/// Supplies finished columns, from files or from anywhere else.
pub trait ChunkSource: Send + Sync + 'static {
    /// Fills one column, off the main thread unless it is [revised](Self::take_revised). An error or a panic costs only
    /// that column.
    fn load(&self, column: &mut ColumnBuilder) -> Result;

    /// Answers coarse samples for the horizon directly. Without it, whole columns are loaded.
    fn survey(&self, survey: &mut Survey) -> Result {
        let _ = survey;
        Ok(())
    }

    /// Whether the [`survey`](Self::survey) with this corner and cell size can be answered yet. While the horizon wants
    /// it, it is asked again on later frames until it can.
    fn poll_survey(&self, corner: IVec2, cell_size: u32) -> bool {
        let _ = (corner, cell_size);
        true
    }

    /// A number that changes whenever the columns under the survey with this corner and cell size do. With one, a
    /// [`HorizonCache`](crate::horizon::HorizonCache) keeps what the horizon has measured from them.
    fn survey_version(&self, corner: IVec2, cell_size: u32) -> Option<u64> {
        let _ = (corner, cell_size);
        None
    }

    /// The columns whose surveys would now have another answer. A horizon asks in every frame, and repeats those.
    fn take_revised_surveys(&self) -> Vec<ColumnPos> {
        Vec::new()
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

    /// The columns that have changed since they were loaded. It is asked in every frame and before every edit.
    ///
    /// Each is loaded again on the main thread, within the frame's budget but ahead of any edit to it, and the blocks
    /// that differ become a bulk edit. That undoes the game's own earlier edits in the column, loaded or saved. A column
    /// with block entities does not wait for the budget.
    fn take_revised(&self) -> Vec<ColumnPos> {
        Vec::new()
    }

    /// Whether the source always has the latest blocks, as a server does. The world then keeps no
    /// edits once their chunk unloads, and loads no columns for the horizon.
    fn is_authoritative(&self) -> bool {
        false
    }

    /// Writes its answer into a `question` whose type it knows, and leaves any other alone.
    ///
    /// Questions come from [`RunningSource::ask`](super::RunningSource::ask). That is how a
    /// [`StructureFinder`](crate::structure::StructureFinder) reaches the structures of a generator.
    fn answer(&self, context: &SourceContext, question: &mut dyn Any) -> Result {
        let _ = (context, question);
        Ok(())
    }

    /// Names this terrain in saves, such as `my_game:islands`. Change the name whenever the land changes.
    ///
    /// A game reads it back with [`WorldStore::terrain`](crate::store::WorldStore::terrain), to choose the source of a
    /// save. One that goes on with another terrain logs a warning, and takes the new name.
    fn terrain_name(&self) -> Option<&str> {
        None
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
