use super::Stream;
use crate::{
    coords::{BlockBox, ChunkLayout, ChunkPos, TILE_CELLS},
    light::Relighting,
    meshing::{MeshQueue, TerrainMesh},
    schedule::{Demand, Level},
    settings::VoxelSettings,
    storage::Tile,
    world::{Origin, Terrain, WorldView},
};
use bevy::{ecs::system::SystemParam, prelude::*};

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
    terrain: Terrain<'w, 's>,
    worlds: Query<'w, 's, (&'static Demand, &'static Stream, &'static Relighting, &'static MeshQueue)>,
    meshes: Query<'w, 's, &'static TerrainMesh>,
}

/// The status of one world. A world that has not started, or does not exist, has nothing loaded.
pub struct StatusView<'a> {
    running: Option<Running<'a>>,
}

struct Running<'a> {
    world: Entity,
    view: WorldView<'a, 'a>,
    demand: &'a Demand,
    stream: &'a Stream,
    light: &'a Relighting,
    queue: &'a MeshQueue,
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
        self.world(self.terrain.default_world())
    }

    /// The status of any world.
    pub fn world(&self, world: Entity) -> StatusView<'_> {
        let parts = self.terrain.view(world).zip(self.worlds.get(world).ok());
        let running = parts.map(|(view, (demand, stream, light, queue))| Running {
            world,
            view,
            demand,
            stream,
            light,
            queue,
            meshes: self.meshes,
        });
        StatusView { running }
    }
}

impl Running<'_> {
    fn is_ready(&self, pos: ChunkPos) -> bool {
        self.view.chunk(pos).is_some_and(|chunk| chunk.ready)
    }

    fn is_lit(&self, pos: ChunkPos) -> bool {
        let mut reached = self.view.map.edited.keys().flat_map(|tile| tile.column().around());
        self.is_ready(pos)
            && !self.light.unsettled.contains(&pos)
            && reached.all(|column| self.view.layout.chunk_of(column) != pos)
    }
}

impl StatusView<'_> {
    fn every_chunk(&self, area: BlockBox, test: impl Fn(&Running, ChunkPos) -> bool) -> bool {
        self.running.as_ref().is_some_and(|running| running.view.layout.chunks_in(area).all(|pos| test(running, pos)))
    }

    /// The settings that the world is running with, which have the seed of its save.
    pub fn settings(&self) -> Option<&VoxelSettings> {
        Some(&self.running.as_ref()?.view.setup.settings)
    }

    /// How the world is cut into chunks.
    pub fn layout(&self) -> Option<ChunkLayout> {
        Some(self.running.as_ref()?.view.layout)
    }

    /// Whether the chunks that `area` reaches into are ready. Reads and edits then fail only above or below the
    /// world, and in a column that has [failed](super::ColumnFailed).
    pub fn is_loaded(&self, area: impl Into<BlockBox>) -> bool {
        self.every_chunk(area.into(), |running, pos| running.is_ready(pos))
    }

    /// Whether `area` is loaded, and its light shows every edit.
    pub fn is_lit(&self, area: impl Into<BlockBox>) -> bool {
        self.every_chunk(area.into(), |running, pos| running.is_lit(pos))
    }

    /// Whether `area` is lit, and its meshes show every edit.
    pub fn is_meshed(&self, area: impl Into<BlockBox>) -> bool {
        self.every_chunk(area.into(), |running, pos| running.is_lit(pos) && running.queue.is_current(pos))
    }

    /// Counts the wanted chunks.
    pub fn progress(&self) -> Progress {
        let Some(running) = &self.running else { return Progress::default() };
        let mut progress = Progress { horizon_pending: running.stream.far_backlog, ..default() };
        for (pos, need) in running.demand.order.iter().map(|&pos| (pos, running.demand.need(pos))) {
            let is_done =
                if need.meshes == Level::Wanted { running.queue.is_shown(pos) } else { running.is_ready(pos) };
            progress.wanted += usize::from(need.ready == Level::Wanted);
            progress.done += usize::from(need.ready == Level::Wanted && is_done);
        }
        progress
    }

    /// Whether the world has started, and has no loading, lighting, meshing or unloading left to do.
    pub fn is_idle(&self) -> bool {
        self.running.as_ref().is_some_and(|Running { view, stream, light, queue, .. }| {
            stream.backlog()
                + stream.to_unload.len()
                + stream.far_backlog
                + light.unsettled.len()
                + view.map.edited.len()
                + queue.backlog()
                == 0
        })
    }

    /// Measures the world. It visits every subchunk, so do not call it every frame.
    pub fn stats(&self) -> WorldStats {
        let mut stats = WorldStats::default();
        let Some(Running { world, view, meshes, .. }) = &self.running else { return stats };
        for chunk in view.chunks().filter(|chunk| chunk.columns.iter().any(|column| column.origin != Origin::Absent)) {
            stats.chunks += 1;
            stats.subchunks += chunk.subchunks.len();
            let present = view
                .layout
                .columns(chunk.pos)
                .zip(&chunk.columns)
                .filter(|(_, column)| column.origin != Origin::Absent);
            let tiles = present.flat_map(|(column, _)| view.layout.tile_range().map(move |y| column.tile(y)));
            for ((blocks, light, biomes), slot) in tiles.filter_map(|tile| view.storage(tile)) {
                let light = light.0[slot].heap_bytes();
                stats.blocks += TILE_CELLS as u64;
                stats.storage_bytes +=
                    size_of::<Tile>() + blocks.0[slot].heap_bytes() + light + biomes.0[slot].heap_bytes();
            }
        }
        for mesh in meshes.iter().filter(|mesh| mesh.world == *world) {
            stats.quads += mesh.quad_count();
            stats.quad_bytes += mesh.quad_bytes();
        }
        stats
    }
}
