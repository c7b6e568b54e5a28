//! Compares part of one world with the same part of another, in any app.

use crate::support::Game;
use bevy_strata::{access::Snapshot, prelude::*};

/// Blocks, biomes and light, with the registry that names them. It outlives its game.
pub struct Contents {
    pub snapshot: Snapshot,
    registry: BlockRegistry,
}

impl Contents {
    /// Loads `area`, and copies it once its light has settled.
    pub fn of(game: &mut Game, area: BlockBox) -> Self {
        game.hold(area);
        Self::as_loaded(game, area)
    }

    /// For an area that is loaded already. It runs no frame.
    pub fn as_loaded(game: &mut Game, area: BlockBox) -> Self {
        game.read(|voxels| Self { snapshot: voxels.snapshot(area).unwrap(), registry: voxels.registry().clone() })
    }

    #[track_caller]
    pub fn assert_same_as(&self, expected: &Self) {
        assert_eq!(self.snapshot.area(), expected.snapshot.area());
        for pos in self.snapshot.area().iter() {
            let [ours, theirs] = [self, expected]
                .map(|side| (side.snapshot.info(pos).unwrap().state(), side.snapshot.light(pos).unwrap()));
            assert_eq!(ours, theirs, "at {pos}");
            if (pos.x | pos.y | pos.z) & 3 == 0 {
                let [ours, theirs] =
                    [self, expected].map(|side| side.registry.biome_name(side.snapshot.biome(pos).unwrap()));
                assert_eq!(ours, theirs, "at {pos}");
            }
        }
    }
}
