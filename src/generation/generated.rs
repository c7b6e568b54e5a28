//! Runs a [`Generator`] as a source: a column is its own land plus the features of nine columns.

use super::{ChunkSource, ColumnBuilder, FeatureArea, Generator, SourceContext, Survey, features::Write, guarded};
use crate::{
    block::Block,
    coords::ColumnPos,
    storage::{Column, Heightmap},
    sync::lock,
};
use bevy::{platform::collections::HashMap, prelude::*};
use core::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

/// The cache holds up to twice this many columns: enough for the rim of the usual view.
const CACHE_GENERATION: usize = 768;

/// A column before features.
pub(super) struct BareColumn {
    pub column: Column,
    pub heights: Heightmap,
    absent: bool,
}

/// Everything that a generator's result may depend on.
type Key = (ColumnPos, u64, Range<i32>);

#[derive(Default)]
struct Cached {
    land: OnceLock<Result<Arc<BareColumn>, String>>,
    features: OnceLock<Result<Vec<Write>, String>>,
}

pub(super) struct Generated<G> {
    generator: G,
    /// The recent entries, and the ones before those. Only speed depends on what is in here.
    cache: Mutex<[HashMap<Key, Arc<Cached>>; 2]>,
}

impl<G: Generator> Generated<G> {
    pub fn new(generator: G) -> Self {
        Self { generator, cache: Mutex::default() }
    }

    fn entry(&self, pos: ColumnPos, context: &SourceContext) -> Arc<Cached> {
        let (key, mut cache) = ((pos, context.seed, context.y_range()), lock(&self.cache));
        let [recent, older] = &mut *cache;
        if recent.len() >= CACHE_GENERATION {
            *older = core::mem::take(recent);
        }
        recent.entry(key.clone()).or_insert_with(|| older.remove(&key).unwrap_or_default()).clone()
    }

    fn land(&self, pos: ColumnPos, context: &SourceContext) -> Result<Arc<BareColumn>, String> {
        let make = || {
            let mut builder = ColumnBuilder::new(pos, context);
            guarded(|| self.generator.fill(&mut builder))?;
            let (absent, column) = (builder.absent, builder.finish());
            let heights = Heightmap::of(column.tiles.iter().map(|tile| &tile.blocks), &context.registry.tables());
            Ok(Arc::new(BareColumn { column, heights, absent }))
        };
        self.entry(pos, context).land.get_or_init(make).clone()
    }

    fn features(&self, pos: ColumnPos, context: &SourceContext) -> Result<Vec<Write>, String> {
        let fetch = |pos| self.land(pos, context).ok();
        let mut area = FeatureArea::new(pos, context, &fetch);
        guarded(|| self.generator.decorate(&mut area)).map(|()| area.writes)
    }
}

impl<G: Generator> ChunkSource for Generated<G> {
    fn load(&self, builder: &mut ColumnBuilder) -> Result {
        if builder.is_sketch {
            return self.generator.fill(builder);
        }
        let (pos, context) = (builder.pos(), builder.context().clone());
        let land = self.land(pos, &context)?;
        (builder.column, builder.absent) = (land.column.clone(), land.absent);
        // Every column visits its neighbours in the same order, so overlapping features agree.
        for origin in pos.around() {
            let entry = self.entry(origin, &context);
            match entry.features.get_or_init(|| self.features(origin, &context)) {
                Ok(writes) => {
                    for write in writes.iter().filter(|write| write.pos.column() == pos) {
                        let level = write.pos.tile().0.y - context.layout.tile_range().start;
                        let blocks = &mut builder.column.tiles[level as usize].blocks;
                        if !write.only_into_air || blocks.get(write.pos.cell()) == Block::AIR {
                            blocks.set(write.pos.cell(), write.block);
                            builder.column.keeps_light = false;
                        }
                    }
                }
                Err(error) if origin == pos => return Err(error.as_str().into()),
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        self.generator.survey(survey)
    }
}
