//! Finds out what a patch's cells hold.

use super::{patch::Shape, tree::PatchPos};
use crate::{
    block::{Block, Tables},
    coords::{BlockPos, ColumnPos, TILE},
    generation::{ColumnBuilder, Surface, Survey, guarded},
    storage::{BiomeTile, BlockTile, Column, Tile},
    streaming::WorldInputs,
};
use bevy::{log::warn_once, platform::collections::HashMap, tasks::futures_lite::future::yield_now};

/// Blocks along the edge of the finest cell.
const FINEST: i32 = 2;
const FINEST_PER_EDGE: i32 = TILE / FINEST;

/// An edited column from above: the highest surface in each of the finest cells, x running fastest.
pub(super) struct ColumnSurface([Option<Surface>; FINEST_PER_EDGE.pow(2) as usize]);

pub(super) struct Sampled {
    /// Without any edit.
    pub shape: Shape,
    pub surfaces: Vec<(ColumnPos, ColumnSurface)>,
}

/// The first cube under `(x, z)`, among a column's tiles from `floor` up.
pub(super) fn surface_in<'a>(
    tiles: impl DoubleEndedIterator<Item = (&'a BlockTile, &'a BiomeTile)> + ExactSizeIterator,
    floor: i32,
    x: i32,
    z: i32,
    tables: &Tables,
) -> Option<Surface> {
    let mut fluid: Option<(i32, Block)> = None;
    for (tile_index, (blocks, biomes)) in tiles.enumerate().rev() {
        if !blocks.holds(|block| !tables.traits(block).air) {
            continue;
        }
        let bottom = floor + tile_index as i32 * TILE;
        for y in (bottom..bottom + TILE).rev() {
            let cell = BlockPos::new(x, y, z).cell();
            let block = blocks.get(cell);
            let traits = tables.traits(block);
            if traits.opaque_cube || traits.clear_cube {
                return Some(Surface { y, block, fluid, biome: biomes.get(cell) });
            }
            if fluid.is_none() && traits.fluid > 0 {
                fluid = Some((y, block));
            }
        }
    }
    None
}

fn surface_of(tiles: &[Tile], floor: i32, x: i32, z: i32, tables: &Tables) -> Option<Surface> {
    surface_in(tiles.iter().map(|tile| (&tile.blocks, &tile.biomes)), floor, x, z, tables)
}

fn highest(surfaces: impl Iterator<Item = Option<Surface>>) -> Option<Surface> {
    surfaces.flatten().max_by_key(|surface| surface.y)
}

/// The `(x, z)` of a square, x running fastest.
fn square(x: i32, z: i32, side: i32) -> impl Iterator<Item = (i32, i32)> {
    (z..z + side).flat_map(move |z| (x..x + side).map(move |x| (x, z)))
}

impl ColumnSurface {
    pub fn of(tiles: &[Tile], floor: i32, tables: &Tables) -> Self {
        Self(core::array::from_fn(|index| {
            let x = index as i32 % FINEST_PER_EDGE * FINEST;
            let z = index as i32 / FINEST_PER_EDGE * FINEST;
            highest(square(x, z, FINEST).map(|(x, z)| surface_of(tiles, floor, x, z, tables)))
        }))
    }

    /// Draws the column over a patch's cells. The highest point wins, so that a thin tower stays on the skyline.
    pub fn overlay(&self, column: ColumnPos, patch: PatchPos, cells: &mut [Option<Surface>]) {
        let corner = column.corner(0);
        let size = patch.cell_size();
        // How much of a cell's edge the column takes up.
        let covered = size.min(TILE);
        for (x, z) in square(0, 0, TILE / covered).map(|(x, z)| (x * covered, z * covered)) {
            let finest = square(x / FINEST, z / FINEST, covered / FINEST);
            let edited = finest.map(|(x, z)| self.0[(z * FINEST_PER_EDGE + x) as usize]);
            let cell_x = (corner.x + x - patch.corner().x) / size;
            let cell_z = (corner.z + z - patch.corner().y) / size;
            let cell = &mut cells[(cell_z * Survey::SIDE + cell_x) as usize];
            // A cell wider than the column also has land that the edit did not touch.
            let untouched = if size > TILE { *cell } else { None };
            *cell = highest(edited.chain([untouched]));
        }
    }
}

/// Samples a patch, and the surfaces of the stored columns in `edited`. It yields often, so that chunks go first.
pub(super) async fn sample(inputs: WorldInputs, patch: PatchPos, edited: Vec<ColumnPos>) -> Sampled {
    let cells = sample_cells(&inputs, patch).await;
    let surfaces = sample_stored(&inputs, edited).await;
    let context = &inputs.context;
    let shape = Shape::new(cells.into(), patch.cell_size() as u32, context.y_range(), &context.registry.tables());
    Sampled { shape, surfaces }
}

/// A patch's cells as the source has them.
pub(super) async fn sample_cells(inputs: &WorldInputs, patch: PatchPos) -> Vec<Option<Surface>> {
    let context = &inputs.context;
    let mut survey = Survey {
        context: context.clone(),
        corner: patch.corner(),
        cell_size: patch.cell_size() as u32,
        cells: Vec::new(),
    };
    let answered = guarded(|| inputs.source.0.survey(&mut survey));
    if let Err(error) = survey.check().map_err(str::to_owned).and(answered) {
        warn_once!("the horizon falls back on whole columns, because a survey failed: {error}");
    }
    let floor = context.y_range().start;
    // The columns under the present row of cells.
    let mut row = HashMap::new();
    for index in survey.cells.len() as i32..Survey::SIDE.pow(2) {
        let middle = survey.middle(index);
        let pos = BlockPos::new(middle.x, 0, middle.y).column();
        if !row.contains_key(&pos) {
            row.retain(|known: &ColumnPos, _| known.z == pos.z);
            let column = row.entry(pos).or_insert(load_for_sampling(inputs, pos, patch));
            if column.is_some() {
                yield_now().await;
            }
        }
        let surface =
            |column: &Column| surface_of(&column.tiles, floor, middle.x, middle.y, &context.registry.tables());
        survey.cells.push(row[&pos].as_ref().and_then(surface));
    }
    survey.cells
}

/// The surfaces of columns that the store holds.
pub(super) async fn sample_stored(inputs: &WorldInputs, edited: Vec<ColumnPos>) -> Vec<(ColumnPos, ColumnSurface)> {
    let context = &inputs.context;
    let floor = context.y_range().start;
    let mut surfaces = Vec::new();
    for pos in edited {
        if let Ok(loaded) = inputs.load_column(pos) {
            surfaces.push((pos, ColumnSurface::of(&loaded.column.tiles, floor, &context.registry.tables())));
        }
        yield_now().await;
    }
    surfaces
}

/// None where the source has nothing, or gives only what is asked for in advance.
fn load_for_sampling(inputs: &WorldInputs, pos: ColumnPos, patch: PatchPos) -> Option<Column> {
    if inputs.source.0.is_authoritative() {
        return None;
    }
    let mut builder = ColumnBuilder::new(pos, &inputs.context);
    // Features need the land of nine columns, and samples this far apart share none.
    builder.is_sketch = patch.cell_size() > TILE;
    inputs.source.load(builder).ok().filter(|sourced| !sourced.is_absent).map(|sourced| sourced.column)
}
