//! Thin wrappers that open the algorithms to the benchmarks and fuzzers. None of this is stable.

use crate::{
    access::Snapshot,
    block::{Block, BlockInfo, BlockRegistry, Tables},
    coords::{BlockBox, BlockPos, ChunkLayout, ColumnPos},
    generation::{ColumnBuilder, SourceContext, WorldSource, sample_densely},
    light::{first_light, relight},
    meshing::{Mesher, Quality, TerrainMesh},
    schedule::FrameClock,
    settings::VoxelSettings,
    storage::{BlockTile, Column, Light, Tile, TileGrid},
};
use bevy::{platform::collections::HashMap, prelude::*};
use core::time::Duration;
use std::sync::Arc;

/// Runs every Anvil parser on `bytes`. No input may make it panic.
#[cfg(feature = "anvil")]
pub fn parse_anything(bytes: &[u8]) {
    crate::anvil::parse_anything(bytes);
}

/// How long the latest [`VoxelUpdate`](crate::schedule::VoxelUpdate) took.
pub fn update_time(ecs: &World) -> Duration {
    ecs.resource::<FrameClock>().last_update()
}

/// Whether the block's shape can close a side to light, as a slab's does.
pub fn shapes_light(info: &BlockInfo) -> bool {
    info.traits.shaped
}

/// Stored blocks and light outside any world. It reaches one block past the area it was made for.
pub struct Volume {
    grid: TileGrid,
    tables: Arc<Tables>,
}

impl Volume {
    /// The contents of a snapshot.
    pub fn of(snapshot: &Snapshot) -> Self {
        Self { grid: snapshot.grid.clone(), tables: snapshot.tables.clone() }
    }

    /// The contents of a snapshot with its blocks swapped for others. The light stays as it was.
    pub fn replacing(snapshot: &Snapshot, registry: &BlockRegistry, replace: impl Fn(Block) -> Block) -> Self {
        Self::from_tiles(snapshot.area(), registry, |origin| {
            let tile = snapshot.grid.tile(origin.tile());
            let blocks = match &tile.blocks {
                BlockTile::Uniform(block) => BlockTile::Uniform(replace(*block)),
                packed => BlockTile::from_fn(|cell| replace(packed.get(cell))),
            };
            Tile { blocks, ..tile.clone() }
        })
    }

    /// Blocks from a closure, all in full sky light.
    pub fn from_fn(area: BlockBox, registry: &BlockRegistry, block_at: impl Fn(BlockPos) -> Block) -> Self {
        Self::from_tiles(area, registry, |origin| Tile {
            blocks: BlockTile::from_fn(|cell| block_at(origin.tile().block(cell))),
            ..Tile::outside(true)
        })
    }

    fn from_tiles(area: BlockBox, registry: &BlockRegistry, tile_at: impl Fn(BlockPos) -> Tile) -> Self {
        let grid = TileGrid::gather(area.grown(1), |pos| Some(tile_at(pos.origin()))).expect("no tile is missing");
        Self { grid, tables: registry.tables() }
    }

    /// The block at `pos`.
    pub fn block(&self, pos: BlockPos) -> Block {
        self.grid.block(pos)
    }

    /// Whether the tiles that `area` reaches into hold only air.
    pub fn is_air(&self, area: BlockBox) -> bool {
        area.tiles().flat_map(|pos| self.grid.tile(pos).blocks.blocks()).all(|block| self.tables.traits(block).air)
    }

    /// The blocks of `area` without their light. It must be square, and made of whole tiles.
    pub fn unlit(&self, area: BlockBox) -> Columns {
        let layout = ChunkLayout::new(16, area.size().y as u32, area.min().y);
        let column = |pos: ColumnPos| {
            let tile = |y| Tile { light: default(), ..self.grid.tile(pos.tile(y)).clone() };
            (pos, Column { tiles: layout.tile_range().map(tile).collect(), keeps_light: false })
        };
        Columns { columns: area.columns().map(column).collect(), layout, tables: self.tables.clone() }
    }

    /// Builds the colliders of the tile that holds `pos`.
    #[cfg(feature = "rapier")]
    pub fn colliders(&self, pos: BlockPos) -> Vec<bevy_rapier3d::prelude::Collider> {
        let shapes = crate::physics::build_shapes(&self.grid, pos.tile(), &self.tables, Vec3::ONE);
        shapes.into_iter().map(|shape| shape.collider).collect()
    }
}

/// The mesher, with the scratch space that a worker thread keeps.
#[derive(Default)]
pub struct SubchunkMesher(Mesher);

impl SubchunkMesher {
    /// Meshes the subchunk `area` with the occlusion and smoothing of `settings`.
    pub fn mesh(&mut self, volume: &Volume, area: BlockBox, settings: &VoxelSettings) -> TerrainMesh {
        let layers = self.0.mesh(&volume.grid, area, &volume.tables, Quality::of(settings));
        TerrainMesh { world: Entity::PLACEHOLDER, restarts: 0, origin: area.min(), layers }
    }
}

/// A square of columns under an open sky. Positions outside it panic.
#[derive(Clone)]
pub struct Columns {
    columns: Vec<(ColumnPos, Column)>,
    layout: ChunkLayout,
    tables: Arc<Tables>,
}

impl Columns {
    /// The index of the column that holds `pos`, and of the tile within it.
    fn locate(&self, pos: BlockPos) -> (usize, usize) {
        let column = self.columns.iter().position(|(column, _)| *column == pos.column());
        (column.expect("the position is inside"), (pos.tile().0.y - self.layout.tile_range().start) as usize)
    }

    fn tile(&self, pos: BlockPos) -> &Tile {
        let (column, level) = self.locate(pos);
        &self.columns[column].1.tiles[level]
    }

    /// The block at `pos`.
    pub fn block(&self, pos: BlockPos) -> Block {
        self.tile(pos).blocks.get(pos.cell())
    }

    /// The light at `pos`.
    pub fn light(&self, pos: BlockPos) -> Light {
        self.tile(pos).light_at(pos.cell())
    }

    /// Lights each unlit column, as if walls stood around it.
    pub fn first_light(&mut self) {
        first_light(&mut self.columns, &self.tables, true);
    }

    /// Sets a block and relights. Returns how many times a cell's light was written.
    pub fn place(&mut self, pos: BlockPos, block: Block) -> usize {
        let (column, level) = self.locate(pos);
        let blocks = &mut self.columns[column].1.tiles[level].blocks;
        let before: HashMap<_, _> = [(pos.tile(), blocks.clone())].into_iter().collect();
        blocks.set(pos.cell(), block);
        let update = relight(&self.columns, &before, &self.tables, self.layout, true);
        update.relit.into_iter().for_each(|relit| relit.apply(&mut self.columns));
        update.writes
    }
}

/// Runs a source on the calling thread, without a world.
pub struct SourceRunner {
    source: WorldSource,
    context: SourceContext,
}

impl SourceRunner {
    /// Prepares `source` for a world with these settings.
    pub fn new(source: WorldSource, settings: &VoxelSettings, registry: &BlockRegistry) -> Result<Self> {
        source.0.prepare(registry);
        let (layout, seed, has_sky) = (settings.layout()?, settings.seed, settings.has_sky);
        Ok(Self { source, context: SourceContext { registry: registry.clone(), layout, seed, has_sky } })
    }

    /// Loads and packs one column. None if the source has nothing there.
    pub fn load(&self, pos: ColumnPos) -> Result<Option<Columns>> {
        let sourced = self.source.load(ColumnBuilder::new(pos, &self.context))?;
        let (layout, tables) = (self.context.layout, self.context.registry.tables());
        Ok((!sourced.is_absent).then(|| Columns { columns: vec![(pos, sourced.column)], layout, tables }))
    }

    /// Samples the built-in terrain's noise at every block below the surface of one column.
    /// Returns how many of them are hollow.
    pub fn sample_densely(&self, pos: ColumnPos) -> usize {
        sample_densely(&ColumnBuilder::new(pos, &self.context))
    }
}
