//! What a running world's columns are made from.

use crate::{
    coords::ColumnPos,
    generation::{ColumnBuilder, SourceContext, WorldSource},
    storage::Column,
    store::{BufferedStore, ColumnRecord, Page, SavedEntity},
    world::{ColumnData, Provenance},
};
use std::sync::Arc;

/// Tasks get a clone. It does not keep the store open.
#[derive(Clone)]
pub(crate) struct WorldInputs {
    pub context: SourceContext,
    pub source: WorldSource,
    pub store: Arc<BufferedStore>,
}

pub(crate) struct LoadedColumn {
    pub column: Column,
    pub provenance: Provenance,
    pub entities: Vec<SavedEntity>,
    pub data: ColumnData,
}

impl WorldInputs {
    /// False when the source owns the truth, so that edits must not outlive their chunk.
    pub fn keeps_edits(&self) -> bool {
        !self.source.0.is_authoritative()
    }

    pub fn has_record_of(&self, pos: ColumnPos) -> bool {
        self.keeps_edits() && self.store.contains(pos)
    }

    pub(super) fn give_same_chunks_as(&self, other: &Self) -> bool {
        let facts = |context: &SourceContext| (context.layout, context.seed, context.has_sky);
        facts(&self.context) == facts(&other.context)
            && Arc::ptr_eq(&self.source.0, &other.source.0)
            && Arc::ptr_eq(&self.store, &other.store)
    }

    /// The pages of the entities that are saved with a column, if it has any.
    pub(super) fn load_entities(&self, pos: ColumnPos) -> Option<Vec<Page>> {
        self.keeps_edits().then(|| self.store.load_entities(pos)).filter(|pages| !pages.is_empty())
    }

    /// A column from the store. The source gives the heights that its record lacks, which may be all.
    pub fn load_column(&self, pos: ColumnPos) -> Result<LoadedColumn, String> {
        let heights = self.context.layout.tile_range();
        let stored = if self.keeps_edits() { self.store.load(pos, &self.context.registry) } else { Ok(None) };
        let stored = stored.map_err(|error| format!("its saved record cannot be read: {error}"))?;
        let ColumnRecord { mut tiles, mut entities, data, .. } = stored.unwrap_or_default();

        let builder = ColumnBuilder::new(pos, &self.context);
        let is_whole = heights.clone().all(|y| tiles.contains_key(&y));
        let sourced = if is_whole { builder.into_sourced() } else { self.source.load(builder)? };
        // A stored tile has its entities already, or has lost them for good.
        let mut generated = sourced.block_entities(&self.context);
        generated.retain(|entity| !tiles.contains_key(&entity.pos.tile().0.y));
        let provenance = if !tiles.is_empty() {
            Provenance::Modified
        } else if !generated.is_empty() {
            Provenance::Furnished
        } else if sourced.is_absent {
            Provenance::Absent
        } else {
            Provenance::Source
        };
        let mut column = sourced.column;
        for (y, tile) in heights.clone().zip(&mut column.tiles) {
            if let Some(stored) = tiles.remove(&y) {
                *tile = stored;
            }
        }
        entities.retain(|entity| heights.contains(&entity.pos.tile().0.y));
        entities.append(&mut generated);
        Ok(LoadedColumn { column, provenance, entities, data: data.unwrap_or_default() })
    }
}
