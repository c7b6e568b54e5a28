//! The passages of a whole world, in a form that a task can take along.

use super::walk::Walk;
use crate::{
    coords::{BlockBox, ChunkLayout, ChunkPos, TILE, TilePos},
    meshing::FaceConnectivity,
};
use bevy::{
    math::{IVec2, IVec3, Vec3Swizzles},
    platform::collections::HashMap,
};
use core::cell::Cell;
use std::sync::Arc;

/// Log₂ of the number of chunks along the edge of a district.
const DISTRICT_SHIFT: i32 = 3;

/// For each tile of a chunk, by subchunk and then by slot.
pub(super) type ChunkPassages = Arc<[FaceConnectivity]>;

/// Clones share their districts of chunks until one changes, so a snapshot is cheap. A missing chunk is air.
#[derive(Clone)]
pub(super) struct PassageMap {
    pub layout: ChunkLayout,
    districts: HashMap<IVec2, Arc<HashMap<ChunkPos, ChunkPassages>>>,
}

fn district_of(chunk: ChunkPos) -> IVec2 {
    IVec2::new(chunk.x, chunk.z) >> DISTRICT_SHIFT
}

impl PassageMap {
    pub fn new(layout: ChunkLayout) -> Self {
        Self { layout, districts: HashMap::new() }
    }

    /// Returns whether the change may let a line through that was stopped before.
    pub fn set(&mut self, chunk: ChunkPos, passages: Option<&ChunkPassages>) -> bool {
        let district = Arc::make_mut(self.districts.entry(district_of(chunk)).or_default());
        let Some(new) = passages else {
            let was_known = district.remove(&chunk).is_some();
            if district.is_empty() {
                self.districts.remove(&district_of(chunk));
            }
            return was_known;
        };
        let Some(old) = district.insert(chunk, new.clone()) else { return false };
        old.iter().zip(new.iter()).any(|(old, new)| old != new && *old != FaceConnectivity::OPEN)
    }

    fn get(&self, chunk: ChunkPos) -> Option<&ChunkPassages> {
        self.districts.get(&district_of(chunk))?.get(&chunk)
    }

    /// Walks the chunks within about `reach` blocks of `eyes`.
    pub fn walk(&self, eyes: BlockBox, reach: u32) -> Walk {
        // The walk goes column by column, so it mostly asks for the same chunk again.
        let latest: Cell<Option<(ChunkPos, Option<&ChunkPassages>)>> = Cell::new(None);
        Walk::new(self.area(eyes.min().tile().0, reach), eyes, |tile| {
            let Some((subchunk, slot)) = self.layout.locate(TilePos(tile)) else {
                return FaceConnectivity::THROUGH_AIR;
            };
            let passages = match latest.get() {
                Some((chunk, passages)) if chunk == subchunk.chunk => passages,
                _ => self.get(subchunk.chunk),
            };
            latest.set(Some((subchunk.chunk, passages)));
            match passages {
                Some(passages) => &*passages[subchunk.level as usize * self.layout.tiles_per_subchunk() + slot].0,
                None => FaceConnectivity::THROUGH_AIR,
            }
        })
    }

    /// The lowest and highest tile of the chunks near `center`. Without any, that tile alone.
    fn area(&self, center: IVec3, reach: u32) -> [IVec3; 2] {
        let max_tiles = reach.div_ceil(TILE as u32) as i32;
        let chunks = self.districts.values().flat_map(|district| district.keys());
        chunks
            .map(|&chunk| self.layout.chunk_box(chunk))
            .map(|blocks| [blocks.min().tile().0, blocks.max().tile().0])
            .filter(|&[min, _]| (min - center).xz().abs().max_element() <= max_tiles)
            .reduce(|[min, max], [other_min, other_max]| [min.min(other_min), max.max(other_max)])
            .unwrap_or([center; 2])
    }
}
