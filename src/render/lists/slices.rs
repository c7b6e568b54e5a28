//! The table of all slices on the GPU, in regions that a view can reject whole.

use super::facing::Sections;
use crate::{
    block::Layer,
    coords::{BlockPos, TILE},
};
use bevy::{platform::collections::HashMap, prelude::*};
use std::collections::BTreeMap;

/// Log₂ of the width of a region, in blocks. It is as high as its world.
const REGION_SHIFT: i32 = 6;

/// A world between two restarts. The slices from before the last one wait to be removed, and are not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::render) struct WorldId {
    pub entity: Entity,
    pub restarts: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::render) struct SliceId {
    pub world: WorldId,
    /// The entity with the mesh.
    pub source: Entity,
    pub layer: Layer,
    pub origin: BlockPos,
    pub is_horizon: bool,
}

/// Patches of the horizon are wide, so they stay out of the regions of near terrain.
type RegionKey = (bool, i32, i32);

impl SliceId {
    fn region(&self) -> RegionKey {
        (self.is_horizon, self.origin.x >> REGION_SHIFT, self.origin.z >> REGION_SHIFT)
    }

    /// The corner of its region.
    pub(super) fn corner(&self) -> IVec3 {
        (self.origin.as_ivec3().with_y(0) >> REGION_SHIFT) << REGION_SHIFT
    }

    /// The order within a region. Where quads overlap it decides the picture, so it must not depend on loading.
    fn rank(&self) -> (BlockPos, usize, Entity) {
        (self.origin, self.layer as usize, self.source)
    }
}

/// A box along a world's own axes. Those of slices and regions count from the region's corner.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Bounds {
    const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn center(self) -> Vec3A {
        self.min.midpoint(self.max)
    }

    pub fn moved(self, offset: Vec3A) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

#[derive(Clone)]
pub(in crate::render) struct Slice {
    pub(super) id: SliceId,
    pub(super) page: usize,
    /// Its first word in that page.
    pub(super) address: u32,
    pub(super) bounds: Bounds,
    /// The lowest and the highest tile with quads. They mean nothing for the horizon.
    pub(super) tiles: [IVec3; 2],
    pub(super) sections: Sections,
}

impl Slice {
    /// `bounds` are those of its layer mesh, which count from its origin.
    pub fn new(id: SliceId, page: usize, address: u32, bounds: [Vec3; 2], sections: Sections) -> Self {
        let [min, max] = bounds.map(|corner| (id.origin.as_ivec3() - id.corner()).as_vec3a() + Vec3A::from(corner));
        // The bounds of near terrain are whole tiles and a small margin.
        let [first, end] = bounds.map(|corner| id.origin.tile().0 + (corner / TILE as f32).round().as_ivec3());
        Self { id, page, address, bounds: Bounds { min, max }, tiles: [first, end - 1], sections }
    }
}

pub(super) struct Region {
    pub corner: IVec3,
    pub bounds: Bounds,
    /// By rank.
    pub slices: Vec<Slice>,
}

impl Region {
    fn find(&self, id: &SliceId) -> Result<usize, usize> {
        self.slices.binary_search_by_key(&id.rank(), |slice| slice.id.rank())
    }

    fn fit_bounds(&mut self) {
        self.bounds = self.slices.iter().map(|slice| slice.bounds).fold(Bounds::EMPTY, Bounds::union);
    }
}

#[derive(Resource, Default)]
pub(in crate::render) struct SliceTable {
    worlds: HashMap<WorldId, BTreeMap<RegionKey, Region>>,
    revision: u64,
}

impl SliceTable {
    /// Counts the changes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn clear(&mut self) {
        self.revision += 1;
        self.worlds.clear();
    }

    /// It replaces any slice with the same id.
    pub fn insert(&mut self, slice: Slice) {
        self.revision += 1;
        let regions = self.worlds.entry(slice.id.world).or_default();
        let empty = Region { corner: slice.id.corner(), bounds: Bounds::EMPTY, slices: Vec::new() };
        let region = regions.entry(slice.id.region()).or_insert(empty);
        match region.find(&slice.id) {
            Ok(index) => {
                region.slices[index] = slice;
                region.fit_bounds();
            }
            Err(index) => {
                region.bounds = region.bounds.union(slice.bounds);
                region.slices.insert(index, slice);
            }
        }
    }

    pub fn remove(&mut self, id: &SliceId) {
        self.revision += 1;
        let Some(regions) = self.worlds.get_mut(&id.world) else { return };
        let Some(region) = regions.get_mut(&id.region()) else { return };
        let Ok(index) = region.find(id) else { return };
        region.slices.remove(index);
        region.fit_bounds();
        if region.slices.is_empty() {
            regions.remove(&id.region());
        }
        if regions.is_empty() {
            self.worlds.remove(&id.world);
        }
    }

    pub(super) fn regions(&self, world: WorldId) -> impl Iterator<Item = &Region> {
        self.worlds.get(&world).into_iter().flat_map(BTreeMap::values)
    }
}
