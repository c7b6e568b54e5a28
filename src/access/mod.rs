//! Reading and changing worlds from game code.
//!
//! [`Voxels`] and [`VoxelsMut`] are system parameters for the default world, and give a view of
//! any other. Their methods are those of [`ReadVoxels`] and [`EditVoxels`].

mod batch;
mod changes;
mod copy;
mod cursor;
mod edit;
mod entities;
mod entity_events;
mod error;
mod fluid;
mod messages;
mod params;
mod ray;
mod read;
mod revisions;
mod scatter;
mod snapshot;
mod view;
mod write;

pub use batch::EditBatch;
pub use changes::VoxelChanges;
pub use copy::{AreaCopy, BlockEntityData};
pub use cursor::BlockCursor;
pub use edit::EditVoxels;
pub use entity_events::{BeforeBlockEntityEdit, BlockEntityBroken};
pub use error::AccessError;
pub use fluid::FluidCell;
pub use messages::{AreaChanged, BlockChanged};
pub use params::{Voxels, VoxelsMut};
pub use ray::{RayHit, RayResult};
pub use read::ReadVoxels;
pub use snapshot::Snapshot;
pub use view::{VoxelView, VoxelViewMut};

use crate::{
    schedule::{BudgetStage, CorePlugin, FrameClock, VoxelSystems, VoxelUpdate},
    streaming::Stream,
};
use bevy::prelude::*;

/// Light and meshing then take in the changes, which costs as much again.
const REVISING: BudgetStage = BudgetStage::new("revise").at_most(0.5);

/// Adds the messages that [`VoxelsMut`] sends, and takes in the columns that sources revise.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelAccessPlugin;

impl Plugin for VoxelAccessPlugin {
    fn build(&self, app: &mut App) {
        CorePlugin::Access.announce(app);
        // This delivery is for a `SystemState` that edits, and is never applied.
        let systems = (follow_sources, messages::deliver).chain();
        app.init_resource::<messages::Outbox>()
            .add_message::<BlockChanged>()
            .add_message::<AreaChanged>()
            .add_systems(VoxelUpdate, systems.after(VoxelSystems::Plan).before(VoxelSystems::Light));
    }
}

fn follow_sources(worlds: Query<(Entity, &Stream)>, mut voxels: VoxelsMut, clock: Res<FrameClock>) {
    for (world, stream) in clock.in_turn(worlds) {
        let mut voxels = voxels.in_world_mut(world);
        let mut postponed = Vec::new();
        voxels.take_announcements();
        clock.run(REVISING, || voxels.revise_next(&mut postponed));
        postponed.into_iter().for_each(|pos| stream.revisions.push(pos));
    }
}
