//! The chunk entities from before a restart, which are too many to despawn in one frame.

use crate::coords::{ChunkLayout, ChunkPos};
use bevy::{platform::collections::HashMap, prelude::*};

/// They are hidden and no part of their world. Each restart adds the chunks of one layout, and none of those is empty.
#[derive(Default)]
pub(super) struct Discarded(Vec<(ChunkLayout, HashMap<ChunkPos, Entity>)>);

impl Discarded {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, layout: ChunkLayout, chunks: HashMap<ChunkPos, Entity>) {
        self.0.push((layout, chunks));
        self.drop_empty();
    }

    pub fn take_any(&mut self) -> Option<Entity> {
        let (_, chunks) = self.0.first_mut()?;
        let (_, entity) = chunks.extract_if(|_, _| true).next().expect("none is empty");
        self.drop_empty();
        Some(entity)
    }

    /// Takes those that have the position of a new chunk, or any of its blocks. A game never sees two in one place.
    pub fn take_in_the_way_of(&mut self, new: ChunkPos, layout: ChunkLayout) -> Vec<Entity> {
        let mut taken = Vec::new();
        for (old_layout, chunks) in &mut self.0 {
            let overlapping = layout.columns(new).map(|column| old_layout.chunk_of(column));
            taken.extend(overlapping.chain([new]).filter_map(|pos| chunks.remove(&pos)));
        }
        self.drop_empty();
        taken
    }

    fn drop_empty(&mut self) {
        self.0.retain(|(_, chunks)| !chunks.is_empty());
    }
}
