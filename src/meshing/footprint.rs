//! The bounds of a layer mesh, kept tile by tile so that remeshing can shrink them.

use super::tile_set::{LocalTile, TileSet};
use crate::coords::TILE;
use bevy::math::Vec3;

/// Blocks of room around a tile whose quads stay inside it.
const TIGHT_MARGIN: f32 = 0.1;
/// Blocks of room around a tile whose quads may reach out of it.
const OVERHANG_MARGIN: f32 = 1.0;

/// Which tiles give quads to one layer of a subchunk.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Footprint {
    occupied: TileSet,
    /// Those of `occupied` whose quads may reach out of the tile.
    overhanging: TileSet,
}

impl Footprint {
    pub fn add(&mut self, tile: LocalTile, overhangs: bool) {
        self.occupied.set(tile, true);
        self.overhanging.set(tile, overhangs);
    }

    /// Takes what `fresh` says of `tiles`, and keeps the rest.
    pub fn spliced(mut self, fresh: &Self, tiles: &TileSet) -> Self {
        for tile in tiles.iter() {
            self.occupied.set(tile, fresh.occupied.contains(tile));
            self.overhanging.set(tile, fresh.overhanging.contains(tile));
        }
        self
    }

    /// The lowest and the highest corner of a box around the quads, counted from the subchunk's lowest corner.
    pub fn bounds(&self) -> [Vec3; 2] {
        let mut min = Vec3::INFINITY;
        let mut max = Vec3::NEG_INFINITY;
        for tile in self.occupied.iter() {
            let margin = if self.overhanging.contains(tile) { OVERHANG_MARGIN } else { TIGHT_MARGIN };
            let origin = tile.origin();
            min = min.min(origin.as_vec3() - margin);
            max = max.max((origin + TILE).as_vec3() + margin);
        }
        [min, max]
    }
}
