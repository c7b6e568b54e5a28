//! Runs a [`Generator`] as a source: a column is its own land plus the features of nine columns.

use super::{
    builder::{ColumnBuilder, FOREIGN, SourceContext, SourcedColumn},
    cache::{Cache, Cached},
    features::{BareColumn, FeatureArea, Features, Write},
    source::{ChunkSource, Generator, guarded},
    survey::Survey,
};
use crate::{
    block::Block,
    coords::{BlockPos, ColumnPos},
    storage::Heightmap,
    sync::lock,
};
use bevy::{platform::collections::HashSet, prelude::*};
use core::{any::Any, cell::Cell};
use std::sync::{Arc, Mutex};

pub(super) struct Generated<G> {
    generator: G,
    cache: Mutex<Cache>,
}

/// Features that must not be kept for later.
enum Unfit {
    Failed(String),
    /// They were placed without some of the land around them.
    Partial(Features),
}

impl<G: Generator> Generated<G> {
    pub fn new(generator: G) -> Self {
        Self { generator, cache: Mutex::default() }
    }

    fn cached(&self, pos: ColumnPos, context: &SourceContext) -> Arc<Cached> {
        lock(&self.cache).entry((pos, context.seed, context.y_range()))
    }

    fn land(&self, pos: ColumnPos, context: &SourceContext) -> Result<Arc<BareColumn>, String> {
        self.cached(pos, context).land.get_or_make(|| {
            let mut builder = ColumnBuilder::new(pos, context);
            guarded(|| self.generator.fill(&mut builder))?;
            let SourcedColumn { column, is_absent, attached } = builder.into_checked()?;
            let heights = Heightmap::of(column.tiles.iter().map(|tile| &tile.blocks), &context.registry.tables());
            Ok(BareColumn { column, heights, is_absent, attached })
        })
    }

    fn features(&self, pos: ColumnPos, context: &SourceContext) -> Result<Arc<Features>, String> {
        let decorate = || {
            let lacks_land = Cell::new(false);
            let fetch = |pos| self.land(pos, context).inspect_err(|_| lacks_land.set(true)).ok();
            let mut area = FeatureArea::new(pos, context, &fetch);
            guarded(|| self.generator.decorate(&mut area)).map_err(Unfit::Failed)?;
            let tables = context.registry.tables();
            if !area.features.writes.iter().all(|write| tables.contains(write.block)) {
                return Err(Unfit::Failed(FOREIGN.to_owned()));
            }
            if lacks_land.get() { Err(Unfit::Partial(area.features)) } else { Ok(area.features) }
        };
        match self.cached(pos, context).features.get_or_make(decorate) {
            Ok(features) => Ok(features),
            Err(Unfit::Partial(features)) => Ok(Arc::new(features)),
            Err(Unfit::Failed(error)) => Err(error),
        }
    }
}

impl<G: Generator> ChunkSource for Generated<G> {
    fn load(&self, builder: &mut ColumnBuilder) -> Result {
        if builder.is_sketch {
            return self.generator.fill(builder);
        }
        let pos = builder.pos();
        let context = builder.context().clone();
        let land = self.land(pos, &context)?;
        builder.column = land.column.clone();
        builder.absent = land.is_absent;
        builder.attached.clone_from(&land.attached);
        let mut carved = HashSet::new();
        // Every column visits its neighbours in the same order, so overlapping features agree.
        for origin in pos.around() {
            match self.features(origin, &context) {
                Ok(features) => {
                    for write in features.writes.iter().filter(|write| write.pos.column() == pos) {
                        apply(write, builder, &mut carved);
                    }
                    builder.attached.extend(features.attached.iter().filter(|part| part.pos.column() == pos).cloned());
                }
                Err(error) if origin == pos => return Err(error.into()),
                // That column reports it when it loads.
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        self.generator.survey(survey)
    }

    fn answer(&self, context: &SourceContext, question: &mut dyn Any) -> Result {
        self.generator.answer(context, question)
    }

    fn terrain_name(&self) -> Option<&str> {
        self.generator.terrain_name()
    }

    /// The land of a generator never changes under one name.
    fn survey_version(&self, _: IVec2, _: u32) -> Option<u64> {
        self.generator.terrain_name().map(|_| 0)
    }

    fn poll(&self, column: ColumnPos) -> bool {
        lock(&self.cache).hold(column);
        true
    }

    /// A generator revises nothing, but this is the call that comes in every frame.
    fn take_revised(&self) -> Vec<ColumnPos> {
        lock(&self.cache).trim();
        Vec::new()
    }

    fn release(&self, column: ColumnPos) {
        lock(&self.cache).release(column);
    }
}

/// `carved` are the cells that a feature has set to air.
fn apply(write: &Write, builder: &mut ColumnBuilder, carved: &mut HashSet<BlockPos>) {
    let tile_index = write.pos.tile().0.y - builder.context().layout.tile_range().start;
    let blocks = &mut builder.column.tiles[tile_index as usize].blocks;
    if write.only_into_air && (blocks.get(write.pos.cell()) != Block::AIR || carved.contains(&write.pos)) {
        return;
    }
    if !write.only_into_air && write.block == Block::AIR {
        carved.insert(write.pos);
    }
    blocks.set(write.pos.cell(), write.block);
    builder.column.keeps_light = false;
}
