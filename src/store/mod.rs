//! Keeps edited columns while their chunks are unloaded, in memory or in a save.
//!
//! An edit goes from `Unsaved` on its world, to the `BufferedStore` when its chunk unloads or a save begins, and
//! from there to the [`ChunkStore`]. Each hands on what it holds when it is dropped. The game's entities take the same
//! way from `Rosters`, and its keyed values go straight to the `BufferedStore`.

mod async_store;
mod backend;
mod block_entities;
#[cfg(all(feature = "save", target_arch = "wasm32"))]
mod browser;
mod buffer;
mod codec;
mod component_text;
mod components;
mod contents;
mod copy;
mod entities;
mod error;
mod fields;
#[cfg(feature = "internals")]
mod fuzzing;
mod game_records;
mod lease;
mod paletted;
mod record;
mod saved_entity;
mod schema;
mod trigger;
mod unsaved;
mod values;
mod world_store;
mod writer;

pub use async_store::AsyncStore;
pub use backend::{ChunkStore, MemoryStore, StoreKey};
pub use component_text::{ComponentError, ComponentText, component_text};
pub use copy::{CopyFailed, WorldCopied};
pub use entities::{EntityRestored, SavedWithChunk, Unloading};
pub use error::StoreError;
pub use trigger::SaveTrigger;
pub use values::{DataError, DataErrorKind};
pub use world_store::WorldStore;
pub use writer::{SaveFailed, WorldSaved};

pub(crate) use backend::{Backend, CopyRequest, Records};
pub(crate) use block_entities::{restore_block_entity, stash_columns};
pub(crate) use buffer::BufferedStore;
#[cfg(test)]
pub(crate) use codec::mutated;
pub(crate) use codec::{Names, seal, unseal};
pub(crate) use components::TransientComponents;
pub(crate) use contents::Contents;
pub(crate) use entities::{
    EntityIndex, Rosters, despawn_unloaded, locate_moved, note_moves, put_all_away, restore_next, unload_next,
};
#[cfg(feature = "internals")]
pub(crate) use fuzzing::{parse_component, parse_record, records_from};
pub(crate) use game_records::Page;
pub(crate) use record::ColumnRecord;
pub(crate) use saved_entity::SavedEntity;
pub(crate) use schema::{EditsV1, PatchV1, RunV1};
pub(crate) use unsaved::Unsaved;
pub(crate) use values::Values;
pub(crate) use writer::Writers;

use crate::{
    schedule::{CorePlugin, VoxelSystems, VoxelUpdate},
    world::{RequireLate, VoxelWorld},
};
use bevy::{
    app::MainScheduleOrder,
    ecs::{change_detection::Tick, schedule::ScheduleLabel},
    prelude::*,
};

/// Keeps edits through unloading, and saves worlds that have a [`WorldStore`] of their own.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelStorePlugin;

/// Runs after `Last`, where block entities may still change and `AppExit` may still be written.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct EndOfFrame;

impl Plugin for VoxelStorePlugin {
    fn build(&self, app: &mut App) {
        CorePlugin::Store.announce(app);
        app.require_late::<VoxelWorld, WorldStore>()
            .require_late::<VoxelWorld, Unsaved>()
            .require_late::<VoxelWorld, Rosters>()
            .register_type::<WorldStore>()
            .register_type::<SavedWithChunk>()
            .init_resource::<EntityIndex>()
            .init_resource::<TransientComponents>()
            .init_resource::<Writers>()
            .init_resource::<fields::RunId>()
            .add_message::<WorldSaved>()
            .add_message::<SaveFailed>()
            .add_message::<WorldCopied>()
            .add_message::<CopyFailed>()
            .add_systems(VoxelUpdate, writer::advance.in_set(VoxelSystems::Store))
            .add_systems(
                EndOfFrame,
                (writer::follow_block_entities, writer::finish.run_if(on_message::<AppExit>)).chain(),
            )
            .add_observer(writer::unload_entities_of_despawned_world)
            .add_observer(writer::close_removed_world)
            .add_observer(entities::note_added)
            .add_observer(entities::note_removed)
            .add_observer(block_entities::note_added)
            .add_observer(block_entities::note_removed);
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, EndOfFrame);
    }
}

/// The tick of a capture by code that cannot advance it. Writes outside systems share the present tick, so those still
/// to come must count as newer.
fn tick_just_before(ecs: &World) -> Tick {
    Tick::new(ecs.read_change_tick().get().wrapping_sub(1))
}
