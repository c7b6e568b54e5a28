//! A value for each state.

use super::{Block, BlockInfo, BlockRegistry};
use core::ops::Index;

/// Something worked out once for each state, so that a hot loop finds it by an index.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::{block::BlockTable, prelude::*}};
/// fn mine(voxels: Voxels, mut is_ore: Local<BlockTable<bool>>) -> Result {
///     is_ore.refresh(voxels.registry(), |_, info| info.has_tag("ore"));
///     if is_ore[voxels.block((0, 12, 0))?] {
///         info!("a find");
///     }
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct BlockTable<T> {
    values: Vec<T>,
    definitions: u64,
}

impl<T> Default for BlockTable<T> {
    fn default() -> Self {
        Self { values: Vec::new(), definitions: 0 }
    }
}

impl<T> BlockTable<T> {
    /// Calls `make` for the states that are new, or for all if a block has been defined since the last refresh.
    ///
    /// `make` may use the registry. Returns whether the table started over.
    pub fn refresh(&mut self, registry: &BlockRegistry, mut make: impl FnMut(Block, &BlockInfo) -> T) -> bool {
        let mut has_started_over = false;
        loop {
            let tables = registry.tables();
            if self.definitions != tables.definitions {
                *self = Self { values: Vec::new(), definitions: tables.definitions };
                has_started_over = true;
            }
            if self.values.len() == tables.states.len() {
                return has_started_over;
            }
            // That may register further states, which the next round takes in.
            let new = (self.values.len()..tables.states.len()).map(|index| Block::from_index(index as u16));
            self.values.extend(new.map(|block| make(block, tables.info(block))));
        }
    }

    /// None for a state that is newer than the last refresh.
    pub fn get(&self, block: Block) -> Option<&T> {
        self.values.get(block.index())
    }
}

impl<T> Index<Block> for BlockTable<T> {
    type Output = T;

    /// # Panics
    /// If the state is newer than the last refresh.
    #[inline]
    fn index(&self, block: Block) -> &T {
        &self.values[block.index()]
    }
}
