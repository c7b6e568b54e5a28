//! Endless, lit, editable and saved block worlds for Bevy.
//!
//! Add [`VoxelPlugins`], and give an entity a [`ChunkLoader`](schedule::ChunkLoader):
//!
//! ```no_run
#![doc = include_str!("../examples/minimal.rs")]
//! ```
//!
//! The [`manual`] has a page for each topic, and the [`prelude`] has what most games need.
#![cfg_attr(
    not(all(feature = "render", feature = "rapier", feature = "prefab_files", not(target_arch = "wasm32"))),
    allow(unused, reason = "the core keeps helpers for the optional features; the full build finds what is dead")
)]

#[cfg(feature = "anvil")]
mod atomic_file;
mod debug;
mod memory;
#[cfg(feature = "anvil")]
mod nbt_walk;
mod simd;
mod split_mix;
mod sync;
mod unique_queue;

pub mod access;
#[cfg(feature = "anvil")]
pub mod anvil;
pub mod block;
pub mod coords;
pub mod generation;
pub mod highlands;
pub mod horizon;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
pub mod journal;
pub mod light;
#[cfg(feature = "render")]
pub mod look;
pub mod manual;
pub mod meshing;
pub mod motion;
pub mod navigation;
pub mod origin;
#[cfg(feature = "pack")]
pub mod pack;
#[cfg(feature = "rapier")]
pub mod physics;
#[cfg(feature = "picking")]
pub mod picking;
pub mod prefab;
#[cfg(feature = "render")]
pub mod render;
pub mod replication;
#[cfg(all(feature = "save", not(target_arch = "wasm32")))]
pub mod save;
pub mod schedule;
pub mod settings;
pub mod simulation;
pub mod sky;
pub mod storage;
pub mod store;
pub mod streaming;
pub mod structure;
pub mod undo;
pub mod world;

/// The version of rapier that the colliders are built for.
#[cfg(feature = "rapier")]
pub use bevy_rapier3d;

use bevy::app::{PluginGroup, PluginGroupBuilder};

/// What most games need.
pub mod prelude {
    pub use crate::{
        VoxelPlugins,
        access::{AccessError, AreaChanged, BlockChanged, EditVoxels, RayResult, ReadVoxels, Voxels, VoxelsMut},
        block::{Block, BlockDefinition, BlockFiles, BlockRegistry, Layer},
        coords::{BlockBox, BlockPos, Face},
        generation::{ColumnBuilder, FeatureArea, Generator, WorldSource},
        schedule::{ChunkLoader, KeepLoaded, task_pools_for_terrain},
        settings::{SettingsFile, VoxelSettings},
        store::{SavedWithChunk, WorldStore},
        streaming::WorldStatus,
        world::{DefaultWorld, DefaultWorldExt, InWorld, VoxelWorld},
    };
    #[cfg(feature = "render")]
    pub use crate::{
        look::VoxelLookPlugins,
        render::{BlockModel, VoxelLighting, VoxelLit},
        sky::VoxelSkyPlugins,
    };
}

/// Everything that a block world needs. Add it after `DefaultPlugins` or `MinimalPlugins`.
///
/// It spawns the default world. In an app without Bevy's renderer, nothing is drawn and the rest works.
#[derive(Debug, Default)]
pub struct VoxelPlugins;

impl PluginGroup for VoxelPlugins {
    fn build(self) -> PluginGroupBuilder {
        let group = PluginGroupBuilder::start::<Self>()
            .add(settings::VoxelSettingsPlugin)
            .add(block::VoxelBlockPlugin)
            .add(schedule::VoxelSchedulePlugin)
            .add(store::VoxelStorePlugin)
            .add(light::VoxelLightPlugin)
            .add(meshing::VoxelMeshingPlugin)
            .add(streaming::VoxelStreamingPlugin)
            .add(access::VoxelAccessPlugin)
            .add(horizon::VoxelHorizonPlugin::default())
            .add(highlands::VoxelHighlandsPlugin);
        #[cfg(feature = "render")]
        let group = group.add(render::VoxelRenderPlugin);
        #[cfg(feature = "rapier")]
        let group = group.add(physics::VoxelPhysicsPlugin);
        // Last, so that the default world is spawned whole.
        group.add(world::VoxelWorldPlugin)
    }
}
