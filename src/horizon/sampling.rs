//! Finds out what a patch's cells hold.

use super::tree::PatchPos;
use crate::{
    block::{Block, Tables},
    coords::{BlockPos, ColumnPos, TilePos},
    generation::{ColumnBuilder, Surface, Survey, guarded},
    storage::Tile,
    streaming::Applied,
};
use bevy::{log::warn_once, platform::collections::HashMap, tasks::futures_lite::future::yield_now};

/// An edited column from above: the highest surface in each 2×2 blocks, x running fastest.
pub(super) struct Outline([Option<Surface>; 64]);

pub(super) struct Sampled {
    pub cells: Vec<Option<Surface>>,
    pub outlines: Vec<(ColumnPos, Outline)>,
}

fn highest(surfaces: impl Iterator<Item = Option<Surface>>) -> Option<Surface> {
    surfaces.flatten().max_by_key(|surface| surface.y)
}

/// The first cube under `(x, z)`, among a column's tiles from `floor` up.
pub(super) fn surface_in(tiles: &[Tile], floor: i32, x: i32, z: i32, tables: &Tables) -> Option<Surface> {
    let mut fluid: Option<(i32, Block)> = None;
    for (level, tile) in
        tiles.iter().enumerate().rev().filter(|(_, tile)| tile.blocks.holds(|block| !tables.traits(block).air))
    {
        for pos in (0..16).rev().map(|up| BlockPos::new(x, floor + level as i32 * 16 + up, z)) {
            let (block, traits) = (tile.blocks.get(pos.cell()), tables.traits(tile.blocks.get(pos.cell())));
            if traits.opaque_cube || traits.clear_cube {
                return Some(Surface { y: pos.y, block, fluid, biome: tile.biomes.get(pos.cell()) });
            }
            fluid = fluid.or((traits.fluid > 0).then_some((pos.y, block)));
        }
    }
    None
}

impl Outline {
    pub fn of(tiles: &[Tile], floor: i32, tables: &Tables) -> Self {
        let quartet = |index: i32| {
            (0..4).map(move |step| surface_in(tiles, floor, index % 8 * 2 + step % 2, index / 8 * 2 + step / 2, tables))
        };
        Self(core::array::from_fn(|index| highest(quartet(index as i32))))
    }

    /// Draws the column over a patch's cells. The highest point wins, so that a thin tower stays on the skyline.
    pub fn overlay(&self, column: ColumnPos, patch: PatchPos, cells: &mut [Option<Surface>]) {
        let (corner, size) = (TilePos::origin(column.tile(0)), patch.cell_size());
        let index = |x: i32, z: i32| {
            (((corner.z + z - patch.corner().y) / size) * Survey::SIDE + (corner.x + x - patch.corner().x) / size)
                as usize
        };
        for (x, z) in (0..16).step_by(size as usize).flat_map(|z| (0..16).step_by(size as usize).map(move |x| (x, z))) {
            let within = (z / 2..((z + size) / 2).min(8))
                .flat_map(|z| (x / 2..((x + size) / 2).min(8)).map(move |x| self.0[(z * 8 + x) as usize]));
            // A cell wider than the column also has land that the edit did not touch.
            cells[index(x, z)] = highest(within.chain([cells[index(x, z)].filter(|_| size > 16)]));
        }
    }
}

/// Samples a patch, and outlines the stored columns in `edited`. It yields often, so that chunks go first.
pub(super) async fn sample(world: Applied, patch: PatchPos, edited: Vec<ColumnPos>) -> Sampled {
    let mut survey = Survey {
        context: world.context.clone(),
        corner: patch.corner(),
        cell_size: patch.cell_size() as u32,
        cells: Vec::new(),
    };
    if let Err(error) = guarded(|| world.source.0.survey(&mut survey)) {
        warn_once!("the horizon falls back on whole columns, because a survey failed: {error}");
    }
    let (floor, tables) = (world.context.y_range().start, || world.context.registry.tables());
    let mut recent = HashMap::new();
    for index in survey.cells.len() as i32..Survey::SIDE.pow(2) {
        let middle = survey.middle(index);
        let pos = BlockPos::new(middle.x, 0, middle.y).column();
        if !recent.contains_key(&pos) && !world.source.0.is_authoritative() {
            recent.retain(|known: &ColumnPos, _| known.z == pos.z);
            let mut builder = ColumnBuilder::new(pos, &world.context);
            // Features need the land of nine columns, and samples this far apart share none.
            builder.is_sketch = patch.cell_size() > 16;
            let loaded = world.source.load(builder).ok().filter(|builder| !builder.absent);
            if recent.entry(pos).or_insert(loaded.map(ColumnBuilder::finish)).is_some() {
                yield_now().await;
            }
        }
        let column = recent.get(&pos).and_then(Option::as_ref);
        survey.cells.push(column.and_then(|column| surface_in(&column.tiles, floor, middle.x, middle.y, &tables())));
    }
    let mut outlines = Vec::new();
    for pos in edited {
        if let Ok((column, ..)) = world.load_column(ColumnBuilder::new(pos, &world.context)) {
            outlines.push((pos, Outline::of(&column.tiles, floor, &tables())));
        }
        yield_now().await;
    }
    Sampled { cells: survey.cells, outlines }
}
