//! The built parts of the scene, as a list of boxes to fill.

use bevy_strata::{block::BlockError, coords::ColumnPos, prelude::*};
use std::collections::HashMap;

/// The blocks to set in each column, in order.
pub type Placements = HashMap<ColumnPos, Vec<(BlockPos, Block)>>;

/// Later boxes replace earlier ones.
#[derive(Default)]
pub struct Plan(Vec<(BlockBox, String)>);

impl Plan {
    pub fn fill(&mut self, from: impl Into<BlockPos>, to: impl Into<BlockPos>, state: &str) {
        self.0.push((BlockBox::new(from, to), state.to_owned()));
    }

    pub fn set(&mut self, pos: impl Into<BlockPos>, state: &str) {
        let pos: BlockPos = pos.into();
        self.fill(pos, pos, state);
    }

    /// Looks up every state, so that a misspelt one fails at the start.
    pub fn by_column(&self, registry: &BlockRegistry) -> Result<Placements, BlockError> {
        let mut columns = Placements::new();
        for (area, state) in &self.0 {
            let block = registry.get(state)?;
            for pos in area.iter() {
                columns.entry(pos.column()).or_default().push((pos, block));
            }
        }
        Ok(columns)
    }
}
