//! Ticks, fluids and the built-in behaviours.

mod behaviors;
mod flat_array;
mod fluids;
mod interruptions;
mod limits;
#[cfg(feature = "anvil")]
mod minecraft;
mod streams;
pub mod ticks;

use crate::support::{Game, flat, settings};
use bevy::prelude::*;
use bevy_strata::{prelude::*, simulation::*};

/// The height of the first block above the ground.
const GROUND: i32 = 8;

/// Columns on both sides of the origin, and of a chunk's border at every width.
fn yard() -> BlockBox {
    BlockBox::new((-32, 0, -32), (31, 47, 31))
}

/// A paused world of flat stone with nothing loaded.
fn paused(settings: VoxelSettings, setup: impl FnOnce(&mut App)) -> Game {
    Game::with_plugins((VoxelPlugins, VoxelSimulationPlugins), settings, flat(GROUND), |app| {
        app.insert_on_default_world(Simulation::paused());
        setup(app);
    })
}

/// The same, with the yard ready to tick.
fn in_yard(setup: impl FnOnce(&mut App)) -> Game {
    let mut game = paused(settings(16), setup);
    game.simulate(yard());
    game
}

impl Game {
    /// Keeps `area` ticking, and settles.
    pub fn simulate(&mut self, area: BlockBox) -> Entity {
        let keeper = self.world_mut().spawn(KeepSimulated(area)).id();
        self.until("the area is loaded", |game| game.status(|status| status.is_loaded(area.grown(16))));
        self.settle();
        keeper
    }

    pub fn simulation(&mut self) -> Mut<'_, Simulation> {
        let world = self.world_entity();
        self.world_mut().get_mut::<Simulation>(world).unwrap()
    }

    /// Runs so many ticks.
    pub fn tick(&mut self, ticks: u64) {
        self.simulation().step(ticks);
        self.until("the ticks have ended", |game| !game.simulation().is_stepping());
    }

    /// Every block of `area` that is not air or stone, by name, so that apps can be compared.
    fn things_in(&mut self, area: BlockBox) -> Vec<(BlockPos, String)> {
        self.read(|voxels| {
            let found = voxels.find(area, |info| !info.is_air() && info.name() != "stone").unwrap();
            found.map(|(pos, block)| (pos, voxels.registry().info(block).state().to_owned())).collect()
        })
    }

    fn count_of(&mut self, name: &str) -> usize {
        self.read(|voxels| voxels.find(yard(), |info| info.name() == name).unwrap().count())
    }

    fn define(&mut self, ron: &str) {
        let set = bevy_strata::block::BlockSet::from_ron(ron).unwrap();
        self.world().resource::<BlockRegistry>().define(set).unwrap();
    }
}
