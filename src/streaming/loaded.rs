//! The background half of loading a chunk: its columns, their first light, and the components that will hold them.

use super::inputs::{LoadedColumn, WorldInputs};
use crate::{
    coords::{ChunkLayout, ChunkPos, ColumnPos, SubchunkPos, TilePos},
    generation::ColumnBuilder,
    light::first_light,
    storage::{BiomeStorage, BlockStorage, Channel, Column, Heightmap, LightStorage},
    store::{Page, SavedEntity},
    world::{ColumnState, Provenance, Subchunk},
};
use bevy::prelude::*;
use std::sync::Arc;

type SubchunkParts = (Subchunk, BlockStorage, LightStorage, BiomeStorage);

pub(super) struct LoadedChunk {
    pub columns: Vec<ColumnState>,
    pub subchunks: Vec<SubchunkParts>,
    pub entities: Vec<SavedEntity>,
    /// The entities that are saved with it, for each column that has any.
    pub pages: Vec<(ColumnPos, Vec<Page>)>,
    pub failures: Vec<(ColumnPos, String)>,
    /// Of the block definitions that it was lit with.
    pub light_revision: u64,
}

impl LoadedChunk {
    /// `saved_whole` are the loaded columns around it that have edits or generated block entities.
    pub fn load(inputs: &WorldInputs, chunk: ChunkPos, saved_whole: &[ColumnPos]) -> Self {
        let layout = inputs.context.layout;
        let mut columns = Vec::new();
        let mut facts = Vec::new();
        let mut entities = Vec::new();
        let mut failures = Vec::new();
        for pos in layout.columns(chunk) {
            let mut loaded = inputs.load_column(pos).unwrap_or_else(|error| {
                failures.push((pos, error));
                let column = ColumnBuilder::new(pos, &inputs.context).finish();
                LoadedColumn { column, provenance: Provenance::Damaged, entities: Vec::new(), data: default() }
            });
            // The source's light knows nothing of edits, and an edit reaches one column further.
            let is_edited = |near| saved_whole.contains(&near) || inputs.store.contains(near);
            loaded.column.keeps_light = loaded.column.keeps_light && !pos.around().any(is_edited);
            drop_unused_light(&mut loaded.column, inputs.context.has_sky);
            columns.push((pos, loaded.column));
            facts.push((loaded.provenance, loaded.data));
            entities.extend(loaded.entities);
        }

        let tables = inputs.context.registry.tables();
        first_light(&mut columns, &tables, inputs.context.has_sky);
        let subchunks = (0..layout.levels()).map(|level| cut_out(SubchunkPos { chunk, level }, &columns, layout));
        let subchunks = subchunks.collect();
        let states = columns.into_iter().zip(facts).map(|((_, column), (provenance, data))| {
            let heights = Heightmap::of(column.tiles.iter().map(|tile| &tile.blocks), &tables);
            let keeps_light = column.keeps_light;
            ColumnState { heights, provenance, keeps_light, data, snapshot: Arc::new(column).into() }
        });
        let light_revision = tables.light_revision;
        let pages = layout.columns(chunk).filter_map(|pos| Some((pos, inputs.load_entities(pos)?))).collect();
        Self { columns: states.collect(), subchunks, entities, pages, failures, light_revision }
    }
}

fn drop_unused_light(column: &mut Column, has_sky: bool) {
    for tile in &mut column.tiles {
        if !column.keeps_light {
            tile.light = default();
        } else if !has_sky {
            tile.light.set(Channel::Sky, default());
        }
    }
}

fn cut_out(pos: SubchunkPos, columns: &[(ColumnPos, Column)], layout: ChunkLayout) -> SubchunkParts {
    let tile_at = |tile: TilePos| {
        let (_, column) = &columns[layout.column_slot(tile.column())];
        &column.tiles[(tile.0.y - layout.tile_range().start) as usize]
    };
    let tiles = || layout.subchunk_box(pos).tiles().map(tile_at);
    (
        Subchunk { pos },
        BlockStorage(tiles().map(|tile| tile.blocks.clone()).collect()),
        LightStorage(tiles().map(|tile| tile.light.clone()).collect()),
        BiomeStorage(tiles().map(|tile| tile.biomes.clone()).collect()),
    )
}
