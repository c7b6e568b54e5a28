//! A sampled patch, with what makes it quick to fit around the near terrain again.

use super::{
    caves::close_caves,
    cells::Profiles,
    coverage::Coverage,
    cutting::Walls,
    outline::Outline,
    scene::{Scene, Style},
    tree::PatchPos,
};
use crate::{block::Tables, coords::ColumnPos, meshing::Layers};
use std::sync::Arc;

pub(super) struct Patch {
    /// As the source has them.
    pub cells: Arc<Profiles>,
    /// None once an edit or a new look has outdated it.
    pub shape: Option<Shape>,
}

impl Patch {
    /// Its shape, made anew with the columns that were edited in it if it is outdated.
    pub fn shape_with<'a>(
        &mut self,
        edits: impl Iterator<Item = (&'a ColumnPos, &'a Outline)>,
        pos: PatchPos,
        style: Style,
        tables: &Tables,
    ) -> &mut Shape {
        self.shape.get_or_insert_with(|| {
            let mut edits = edits.peekable();
            if edits.peek().is_none() {
                return Shape::new(self.cells.clone(), pos.cell_size(), style, tables);
            }
            let mut cells = self.cells.unpack();
            edits.for_each(|(&column, outline)| outline.overlay(column, pos, &mut cells, tables));
            close_caves(&mut cells, pos.cell_size(), style.floor, tables);
            Shape::new(Arc::new(Profiles::pack(&cells)), pos.cell_size(), style, tables)
        })
    }
}

/// A patch with its edits, meshed as if there were no near terrain.
pub(super) struct Shape {
    pub cells: Arc<Profiles>,
    pub layers: Layers,
    pub look_revision: u64,
    pub style: Style,
    /// What it was last cut around.
    pub coverage: Option<Coverage>,
    /// Kept only while the near terrain ends in the patch.
    pub scene: Option<Scene>,
    /// Those that go with `coverage`.
    pub walls: Walls,
}

impl Shape {
    pub fn new(cells: Arc<Profiles>, cell_size: i32, style: Style, tables: &Tables) -> Self {
        let (layers, look_revision) = (Scene::new(&cells, cell_size, style, tables).mesh(), tables.look_revision);
        Self { cells, layers, look_revision, style, coverage: None, scene: None, walls: Walls::default() }
    }

    /// For a patch that is shown anew.
    pub fn forget_fitting(&mut self) {
        self.coverage = None;
        self.walls = Walls::default();
    }
}
