use super::{census::Census, stream::Stream};
use crate::{
    coords::{BlockBox, ChunkLayout, ChunkPos},
    journal::Journal,
    light::Relighting,
    meshing::{MeshQueue, TerrainMesh},
    schedule::{Demand, Interest},
    settings::VoxelSettings,
    store::Rosters,
    world::{ActiveSettings, DefaultWorld},
};
use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};

/// How many patches the horizon has yet to show.
#[derive(Component, Default)]
pub(crate) struct HorizonBacklog(pub usize);

/// Tells how far worlds have got with loading.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::prelude::*};
/// fn loading_screen(status: WorldStatus) {
///     let progress = status.default_world().progress();
///     info!("{:.0}% loaded", progress.fraction() * 100.0);
/// }
/// ```
#[derive(SystemParam)]
pub struct WorldStatus<'w, 's> {
    default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
    worlds: Query<'w, 's, Parts>,
    meshes: Query<'w, 's, &'static TerrainMesh>,
}

/// The status of one world. A world that has not started, or does not exist, has nothing loaded.
pub struct StatusView<'a> {
    running: Option<Running<'a>>,
}

/// Edits write none of these, so a system can have both the status and `VoxelsMut`.
#[derive(QueryData)]
struct Parts {
    census: &'static Census,
    demand: &'static Demand,
    stream: &'static Stream,
    rosters: &'static Rosters,
    journal: &'static Journal,
    light: &'static Relighting,
    queue: &'static MeshQueue,
    horizon: &'static HorizonBacklog,
}

struct Running<'a> {
    world: Entity,
    active: &'a ActiveSettings,
    parts: PartsItem<'a, 'a>,
    meshes: Query<'a, 'a, &'static TerrainMesh>,
}

/// How much of what loaders want is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Chunks that loaders want.
    pub wanted: usize,
    /// Those that are loaded, and meshed if that is wanted too.
    pub done: usize,
    /// Patches of the horizon that are still to come.
    pub horizon_pending: usize,
}

/// The size of a world. It leaves out columns that the source does not have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldStats {
    /// Chunks in memory, ready or not.
    pub chunks: usize,
    /// Their subchunks.
    pub subchunks: usize,
    /// Their cells, air included.
    pub blocks: u64,
    /// The memory of their blocks, light and biomes.
    pub storage_bytes: usize,
    /// Quads in all meshes, drawn or not, the horizon's included.
    pub quads: usize,
    /// Those quads' records.
    pub quad_bytes: usize,
}

impl Progress {
    /// From 0 to 1. It is 0 while nothing is wanted.
    pub fn fraction(self) -> f32 {
        self.done as f32 / (self.wanted + self.horizon_pending).max(1) as f32
    }

    /// Whether something is wanted, and all of it is there.
    pub fn is_complete(self) -> bool {
        self.wanted > 0 && self.done == self.wanted && self.horizon_pending == 0
    }
}

impl WorldStatus<'_, '_> {
    /// The status of the default world.
    pub fn default_world(&self) -> StatusView<'_> {
        self.world(self.default_world.single().unwrap_or(Entity::PLACEHOLDER))
    }

    /// The status of any world.
    pub fn world(&self, world: Entity) -> StatusView<'_> {
        let running = self.worlds.get(world).ok().and_then(|parts| {
            Some(Running { world, active: parts.census.active.as_ref()?, parts, meshes: self.meshes })
        });
        StatusView { running }
    }
}

impl Running<'_> {
    fn chunks_in(&self, area: BlockBox) -> impl Iterator<Item = ChunkPos> {
        self.active.layout.chunks_in(area)
    }

    fn is_lit(&self, area: BlockBox) -> bool {
        let unsettled = self.parts.light.unsettled(self.parts.journal);
        let is_settled = |pos| !self.active.layout.columns(pos).any(|column| unsettled.contains(column));
        self.chunks_in(area).all(|pos| self.parts.census.is_ready(pos) && is_settled(pos))
    }
}

impl StatusView<'_> {
    /// The settings that the world is running with, which have the seed of its save.
    pub fn settings(&self) -> Option<&VoxelSettings> {
        Some(&self.running.as_ref()?.active.settings)
    }

    /// How the world is cut into chunks.
    pub fn layout(&self) -> Option<ChunkLayout> {
        Some(self.running.as_ref()?.active.layout)
    }

    /// Whether the chunks that `area` reaches into are ready. Reads and edits then fail only above or below the
    /// world, and in a column that has [failed](super::ColumnFailed).
    pub fn is_loaded(&self, area: impl Into<BlockBox>) -> bool {
        self.running
            .as_ref()
            .is_some_and(|running| running.chunks_in(area.into()).all(|pos| running.parts.census.is_ready(pos)))
    }

    /// Whether `area` is loaded, and its light shows every edit.
    pub fn is_lit(&self, area: impl Into<BlockBox>) -> bool {
        self.running.as_ref().is_some_and(|running| running.is_lit(area.into()))
    }

    /// Whether `area` is lit, and its meshes show every edit.
    pub fn is_meshed(&self, area: impl Into<BlockBox>) -> bool {
        let area = area.into();
        let is_current = |running: &Running| running.chunks_in(area).all(|pos| running.parts.queue.is_current(pos));
        self.running.as_ref().is_some_and(|running| running.is_lit(area) && is_current(running))
    }

    /// Counts the wanted chunks.
    pub fn progress(&self) -> Progress {
        let Some(Running { parts, .. }) = &self.running else { return Progress::default() };
        // An area that is still to be planned counts as one chunk, so that the world is not complete without it.
        let mut progress = Progress { wanted: parts.demand.backlog(), done: 0, horizon_pending: parts.horizon.0 };
        for (pos, need) in parts.demand.needs().filter(|(_, need)| need.ready == Interest::Wanted) {
            let is_done =
                if need.meshes == Interest::Wanted { parts.queue.is_shown(pos) } else { parts.census.is_ready(pos) };
            progress.wanted += 1;
            progress.done += usize::from(is_done);
        }
        progress
    }

    /// Whether the world has started, and has no loading, lighting, meshing or unloading left to do.
    pub fn is_idle(&self) -> bool {
        let Some(Running { parts, .. }) = &self.running else { return false };
        parts.demand.backlog() == 0
            && parts.stream.is_idle()
            && parts.rosters.is_idle()
            && parts.horizon.0 == 0
            && parts.queue.backlog() == 0
            && parts.census.is_up_to_date()
            && parts.light.unsettled(parts.journal).is_empty()
    }

    /// Measures the world, which shows edits once it is idle again. It visits every mesh, so do not call it every frame.
    pub fn stats(&self) -> WorldStats {
        let Some(Running { world, active, parts, meshes }) = &self.running else { return WorldStats::default() };
        let size = parts.census.total();
        let subchunks = size.chunks * active.layout.levels() as usize;
        let mut stats =
            WorldStats { chunks: size.chunks, subchunks, blocks: size.blocks, storage_bytes: size.bytes, ..default() };
        for mesh in meshes.iter().filter(|mesh| mesh.world == *world && mesh.restarts == active.restarts) {
            stats.quads += mesh.quad_count();
            stats.quad_bytes += mesh.quad_bytes();
        }
        stats
    }
}
