//! A sampled patch, with what makes it quick to fit around the near terrain again.

use super::{coverage::Coverage, mesher::PatchMesher};
use crate::{block::Tables, coords::Face, generation::Surface, meshing::Layers};
use bevy::{math::IVec2, platform::collections::HashMap};
use core::ops::Range;
use std::sync::Arc;

pub(super) type Cells = Arc<[Option<Surface>]>;

pub(super) struct Patch {
    /// As the source has them.
    pub cells: Cells,
    /// None once an edit or a new look has outdated it.
    pub shape: Option<Shape>,
}

/// A patch with its edits, meshed as if there were no near terrain.
pub(super) struct Shape {
    pub cells: Cells,
    pub layers: Layers,
    pub look_revision: u64,
    /// What it was last cut around.
    pub coverage: Option<Coverage>,
    /// The highest real block at each side where the near terrain ended, when the patch was last fitted.
    pub real_edges: HashMap<(IVec2, Face), Option<Surface>>,
}

impl Shape {
    pub fn new(cells: Cells, cell_size: u32, heights: Range<i32>, tables: &Tables) -> Self {
        let layers = PatchMesher { cells: &cells, cell_size, heights, tables }.mesh();
        Self { cells, layers, look_revision: tables.look_revision, coverage: None, real_edges: HashMap::new() }
    }

    /// For a patch that is shown anew.
    pub fn forget_fitting(&mut self) {
        self.coverage = None;
        self.real_edges.clear();
    }
}
