//! A world that changes by itself: ticks, flowing fluids, and blocks that fall, drop off and grow.
//!
//! Add [`VoxelSimulationPlugins`]. The [manual](crate::manual::simulation) has the rules and examples.

mod agenda;
mod behaviors;
mod cells;
mod control;
mod dice;
mod fluids;
mod handlers;
mod pending;
mod random;
mod range;
mod record;
mod runner;
mod tick;
mod ticks;
mod upkeep;
mod waking;

pub use behaviors::{BlockDropped, FallingBlocksPlugin, GrowthPlugin, SpreadingPlugin, SupportPlugin, open_or_close};
pub use control::Simulation;
pub use fluids::FluidsPlugin;
pub use handlers::TickAppExt;
pub use range::{KeepSimulated, SimulationDistance};
pub use tick::{BlockTick, TickKind};
pub use ticks::Ticks;

use crate::{
    schedule::{VoxelSystems, VoxelUpdate},
    world::DefaultWorld,
};
use bevy::{app::PluginGroupBuilder, prelude::*};

/// Reads `bytes` as each kind of data that the simulation keeps with a column.
#[cfg(feature = "internals")]
pub(crate) fn parse_column_data(bytes: &[u8]) {
    _ = record::decode(bytes, crate::coords::ColumnPos::new(0, 0), 0);
    _ = fluids::decode_levels(bytes);
}

/// Ticks, and every behaviour that a block file can set. Add it after [`VoxelPlugins`](crate::VoxelPlugins).
///
/// Disable one of its plugins to do without that behaviour, or to put your own in its place.
#[derive(Debug, Default)]
pub struct VoxelSimulationPlugins;

impl PluginGroup for VoxelSimulationPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(VoxelTickPlugin)
            .add(SupportPlugin)
            .add(FallingBlocksPlugin)
            .add(FluidsPlugin)
            .add(SpreadingPlugin)
            .add(GrowthPlugin)
    }
}

/// Runs the ticks of every world that has a [`Simulation`], and gives the default world one.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelTickPlugin;

/// The systems in [`VoxelUpdate`] that run ticks. They come after drawing, and before chunks unload.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct TickSystems;

impl Plugin for VoxelTickPlugin {
    fn build(&self, app: &mut App) {
        let ticking = (range::follow_loaders, control::pass_time, runner::run_ticks, upkeep::put_away);
        // Whatever is pending must be with its column whenever that may unload or be saved.
        let before_restarts =
            (range::load_kept_areas, upkeep::put_away).after(VoxelSystems::Begin).before(VoxelSystems::Configure);
        app.init_resource::<handlers::Handlers>()
            .init_resource::<ticks::TickingWorld>()
            .register_type::<Simulation>()
            .register_type::<SimulationDistance>()
            .register_type::<KeepSimulated>()
            .configure_sets(VoxelUpdate, TickSystems.after(VoxelSystems::Render).before(VoxelSystems::Stream))
            .add_systems(VoxelUpdate, (before_restarts, ticking.chain().in_set(TickSystems)))
            .add_systems(Last, upkeep::put_away);
        let ecs = app.world_mut();
        if let Ok(world) = ecs.query_filtered::<Entity, With<DefaultWorld>>().single(ecs) {
            ecs.entity_mut(world).insert_if_new(Simulation::default());
        }
    }
}
