//! A source whose columns the test can replace.

use bevy::prelude::*;
use bevy_strata::{coords::ColumnPos, generation::ChunkSource, prelude::*};
use std::{
    collections::HashMap,
    mem,
    sync::{Arc, Mutex},
};

pub const MIN_Y: i32 = -16;
/// The least that the widest chunks allow.
pub const HEIGHT: u32 = 64;
pub const MAX_Y: i32 = MIN_Y + HEIGHT as i32 - 1;
/// The height of the first block above the stone.
pub const GROUND: i32 = 30;

/// Boxes that are filled over a column's flat stone, in order.
pub type Features = Vec<(BlockBox, &'static str)>;

pub fn column_box(column: ColumnPos) -> BlockBox {
    BlockBox::new(column.corner(MIN_Y), column.corner(MAX_Y) + ivec3(15, 0, 15))
}

/// A clone is a handle to it. It outlives each app, so a revision that one never took goes to the next.
#[derive(Clone, Default)]
pub struct RevisedLand(Arc<Mutex<Land>>);

#[derive(Default)]
struct Land {
    features: HashMap<ColumnPos, Features>,
    revised: Vec<ColumnPos>,
}

impl RevisedLand {
    /// Replaces a column and announces that, in one step.
    pub fn revise(&self, column: ColumnPos, features: Features) {
        let mut land = self.0.lock().unwrap();
        land.features.insert(column, features);
        land.revised.push(column);
    }
}

impl ChunkSource for RevisedLand {
    fn load(&self, column: &mut ColumnBuilder) -> Result {
        let features = self.0.lock().unwrap().features.get(&column.pos()).cloned().unwrap_or_default();
        let registry = column.context().registry().clone();
        column.fill_layers(MIN_Y..GROUND, registry.get("stone")?);
        for (area, state) in features {
            let block = registry.get(state)?;
            area.iter().for_each(|pos| column.set(pos, block));
        }
        Ok(())
    }

    fn take_revised(&self) -> Vec<ColumnPos> {
        mem::take(&mut self.0.lock().unwrap().revised)
    }
}
