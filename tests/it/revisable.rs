//! A source whose land a test can change.

use bevy::prelude::*;
use bevy_strata::{coords::ColumnPos, generation::ChunkSource, prelude::*};
use std::{
    mem,
    sync::{Arc, Mutex},
};

/// One layer of a block at `y = 0`, at first stone. A clone is a handle to it.
#[derive(Clone, Default)]
pub struct RevisableFloor(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    floor: Option<&'static str>,
    revised: Vec<ColumnPos>,
    loads: u32,
}

impl RevisableFloor {
    pub fn source(&self) -> WorldSource {
        WorldSource::new(self.clone())
    }

    /// Changes the floor everywhere, and announces that for the columns of `area`.
    pub fn revise(&self, area: impl Into<BlockBox>, floor: &'static str) {
        let mut state = self.0.lock().unwrap();
        state.floor = Some(floor);
        state.revised.extend(area.into().columns());
    }

    /// How many columns it has loaded since the last call.
    pub fn take_loads(&self) -> u32 {
        mem::take(&mut self.0.lock().unwrap().loads)
    }
}

impl ChunkSource for RevisableFloor {
    fn load(&self, column: &mut ColumnBuilder) -> Result {
        let mut state = self.0.lock().unwrap();
        state.loads += 1;
        let floor = column.context().registry().get(state.floor.unwrap_or("stone"))?;
        column.fill_layers(0..1, floor);
        Ok(())
    }

    fn take_revised(&self) -> Vec<ColumnPos> {
        mem::take(&mut self.0.lock().unwrap().revised)
    }
}
