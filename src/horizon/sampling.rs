//! Finds out what a patch's cells hold. It yields often, so that chunks go first.

use super::{
    cache::{Entry, HorizonCache},
    caves::close_caves,
    cells::{CELLS, Profiles, SIDE, cell_at, square},
    measuring::Shafts,
    outline::Outline,
    patch::Shape,
    scene::Style,
    tree::{FINEST_LEVEL, PatchPos},
};
use crate::{
    coords::{BlockPos, ColumnPos, TILE},
    generation::{ColumnBuilder, Profile, Survey, guarded},
    storage::Column,
    streaming::WorldInputs,
};
use bevy::{log::warn_once, math::IVec2, tasks::futures_lite::future::yield_now};
use core::hash::{Hash, Hasher};
use std::{hash::DefaultHasher, sync::Arc};

/// In a wider cell only the middle is measured, or hills would swell and lone trees would become boulders.
const WIDEST_MERGED_CELL: i32 = 4;

pub(super) struct Sampled {
    /// Without any edit.
    pub shape: Shape,
    pub outlines: Vec<(ColumnPos, Outline)>,
}

/// What a task needs of a world.
#[derive(Clone)]
pub(super) struct Sampler {
    pub inputs: WorldInputs,
    pub cache: Option<HorizonCache>,
}

impl Sampler {
    /// Samples a patch, and the outlines of the stored columns in `edited`.
    pub async fn sample(self, patch: PatchPos, edited: Vec<ColumnPos>, style: Style) -> Sampled {
        let cells = Arc::new(Profiles::pack(&self.cells(patch).await));
        let outlines = self.outlines(edited).await;
        Sampled { shape: Shape::new(cells, patch.cell_size(), style, &self.inputs.context.registry.tables()), outlines }
    }

    /// A patch's cells as the source has them.
    pub async fn cells(&self, patch: PatchPos) -> Vec<Profile> {
        if let Some(cells) = self.survey(patch) {
            return cells;
        }
        let WorldInputs { context, source, .. } = &self.inputs;
        // Such a source gives only the columns that are asked for in advance.
        if source.0.is_authoritative() {
            return vec![Profile::default(); CELLS];
        }
        let cached = self.cache.as_ref().and_then(|cache| {
            let stamp = self.stamp(self.version_of(patch)?);
            Some((cache, Entry { content: "land", patch, stamp }))
        });
        if let Some(cells) = cached.and_then(|(cache, entry)| cache.read(entry, CELLS, context)) {
            return cells;
        }
        let (cells, is_whole) = self.measure(patch).await;
        if is_whole && let Some((cache, entry)) = cached {
            cache.write(entry, &cells, context);
        }
        cells
    }

    /// The outlines of columns that the store holds.
    pub async fn outlines(&self, mut edited: Vec<ColumnPos>) -> Vec<(ColumnPos, Outline)> {
        // They are cached by the finest patches, of which every other patch is made.
        edited.sort_unstable_by_key(|&pos| (finest_patch(pos).index.to_array(), pos.x, pos.z));
        let groups: Vec<_> = edited.chunk_by(|&a, &b| finest_patch(a) == finest_patch(b)).collect();
        let mut outlines = Vec::new();
        for columns in groups {
            outlines.extend(self.outlines_in_finest_patch(columns).await);
            yield_now().await;
        }
        outlines
    }

    /// None if the source leaves it unanswered.
    fn survey(&self, patch: PatchPos) -> Option<Vec<Profile>> {
        let (context, cell_size) = (self.inputs.context.clone(), patch.cell_size() as u32);
        let mut survey = Survey { context, corner: patch.corner(), cell_size, cells: Vec::new() };
        let answered = guarded(|| self.inputs.source.0.survey(&mut survey));
        if let Err(error) = survey.check().map_err(str::to_owned).and(answered) {
            warn_once!("the horizon falls back on whole columns, because a survey failed: {error}");
        }
        Some(survey.cells).filter(|cells| !cells.is_empty())
    }

    /// Loads the columns under a patch. Also returns whether none of them failed.
    async fn measure(&self, patch: PatchPos) -> (Vec<Profile>, bool) {
        let (context, size) = (&self.inputs.context, patch.cell_size());
        let floor = context.y_range().start;
        let cells_per_column = (TILE / size).max(1);
        let (mut cells, mut is_whole) = (vec![Profile::default(); CELLS], true);
        for group in square(SIDE / cells_per_column) {
            let first = group * cells_per_column;
            let loaded = self.load(patch.corner() + first * size + size / 2, size);
            is_whole &= loaded.is_ok();
            let Ok(Some(column)) = loaded else { continue };
            self.measure_column(&column, patch, first, &mut cells);
            yield_now().await;
        }
        close_caves(&mut cells, size, floor, &context.registry.tables());
        (cells, is_whole)
    }

    /// Fills the cells from `first` on that lie in one column.
    fn measure_column(&self, column: &Column, patch: PatchPos, first: IVec2, cells: &mut [Profile]) {
        let (size, tables) = (patch.cell_size(), self.inputs.context.registry.tables());
        let shafts = Shafts::of(column, self.inputs.context.y_range().start, &tables);
        for place in square((TILE / size).max(1)).map(|step| first + step) {
            let corner = patch.corner() + place * size;
            cells[cell_at(place)] = if size <= WIDEST_MERGED_CELL {
                shafts.square(corner, size)
            } else {
                shafts.profile(corner + size / 2)
            };
        }
    }

    /// The column at an x and z. None where the source has nothing.
    fn load(&self, at: IVec2, cell_size: i32) -> Result<Option<Column>, String> {
        let mut builder = ColumnBuilder::new(BlockPos::new(at.x, 0, at.y).column(), &self.inputs.context);
        // Features need the land of nine columns, and samples this far apart share none.
        builder.is_sketch = cell_size > TILE;
        let sourced = self.inputs.source.load(builder)?;
        Ok((!sourced.is_absent).then_some(sourced.column))
    }

    async fn outlines_in_finest_patch(&self, columns: &[ColumnPos]) -> Vec<(ColumnPos, Outline)> {
        let context = &self.inputs.context;
        let cached = self.cache.as_ref().and_then(|cache| Some((cache, self.entry_of(columns)?)));
        let count = columns.len() * Outline::PROFILES;
        if let Some(profiles) = cached.and_then(|(cache, entry)| cache.read(entry, count, context)) {
            let outlines = profiles.chunks(Outline::PROFILES).map(|profiles| Outline(Profiles::pack(profiles)));
            return columns.iter().copied().zip(outlines).collect();
        }
        let mut outlines = Vec::new();
        for &pos in columns {
            if let Ok(loaded) = self.inputs.load_column(pos) {
                outlines.push((pos, Outline::of(&loaded.column, context.y_range().start, &context.registry.tables())));
            }
            yield_now().await;
        }
        // A column may have been stored anew in the meantime.
        if let Some((cache, entry)) = cached
            && outlines.len() == columns.len()
            && self.entry_of(columns) == Some(entry)
        {
            let profiles: Vec<_> = outlines.iter().flat_map(|(_, outline)| outline.0.unpack()).collect();
            cache.write(entry, &profiles, context);
        }
        outlines
    }

    /// None unless they are all in a save.
    fn entry_of(&self, columns: &[ColumnPos]) -> Option<Entry> {
        let (store, patch) = (&self.inputs.store, finest_patch(*columns.first()?));
        if !store.is_save() {
            return None;
        }
        let records: Vec<_> = columns.iter().map(|&pos| Some((pos, store.checksum(pos)?))).collect::<Option<_>>()?;
        // The source gives the heights that a record lacks.
        Some(Entry { content: "edits", patch, stamp: self.stamp((records, self.version_of(patch))) })
    }

    fn version_of(&self, patch: PatchPos) -> Option<u64> {
        self.inputs.source.0.survey_version(patch.corner(), patch.cell_size() as u32)
    }

    /// Mixes `version` with all else that samples depend on. Should the hash change, they are only taken again.
    fn stamp(&self, version: impl Hash) -> u64 {
        let WorldInputs { context, source, .. } = &self.inputs;
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), context.seed, context.y_range(), source.0.terrain_name(), version)
            .hash(&mut hasher);
        hasher.finish()
    }
}

fn finest_patch(column: ColumnPos) -> PatchPos {
    PatchPos::containing(column, FINEST_LEVEL)
}
