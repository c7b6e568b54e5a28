//! Thin wrappers that open the algorithms to the benchmarks and fuzzers. None of this is stable.

use crate::{
    access::{EditBatch, Snapshot},
    block::{Block, BlockInfo, BlockRegistry, Tables},
    coords::{BlockBox, BlockPos, ChunkLayout, ColumnPos, TilePos},
    generation::{ColumnBuilder, SourceContext, WorldSource},
    light::{first_light, join_new_borders, relight},
    meshing::{FaceConnectivity, Mesher, Quality, TerrainMesh},
    schedule::FrameClock,
    settings::VoxelSettings,
    storage::{BlockTile, Column, Light, Tile, TileGrid},
    store::ColumnRecord,
};
use bevy::{platform::collections::HashMap, prelude::*};
use core::{hint::black_box, time::Duration};
use std::sync::Arc;

pub use crate::generation::noise_alone::NoiseAlone;

/// Runs every Anvil parser on `bytes`. No input may make it panic.
#[cfg(feature = "anvil")]
pub fn parse_anything(bytes: &[u8]) {
    crate::anvil::parse_anything(bytes);
}

/// Runs every decoder of the save format on `bytes`. No input may make it panic. `registry` gains the names in it.
pub fn parse_saved(bytes: &[u8], registry: &BlockRegistry) {
    for record in crate::store::records_from(bytes) {
        crate::store::parse_record(&record, registry);
        _ = EditBatch::from_bytes(&record, registry);
    }
    crate::store::parse_component(bytes, registry);
    crate::simulation::parse_column_data(bytes);
}

/// Inflates a zlib stream with the library that reads Anvil chunks, and does nothing else.
#[cfg(feature = "anvil")]
pub fn inflate(packed: &[u8]) -> Result<Vec<u8>> {
    use std::io::Read;

    let mut plain = Vec::new();
    flate2::bufread::ZlibDecoder::new(packed).read_to_end(&mut plain)?;
    Ok(plain)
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

    /// The blocks around `area`, with `columns` and their light in place of its own.
    pub fn with_columns(&self, columns: &Columns, area: BlockBox) -> Self {
        let tile_at =
            |pos: TilePos| if area.contains(pos.origin()) { columns.tile(pos.origin()) } else { self.grid.tile(pos) };
        let grid = TileGrid::gather(area.grown(1), |pos| Some(tile_at(pos).clone())).expect("no tile is missing");
        Self { grid, tables: self.tables.clone() }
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

    /// The blocks of `area` without their light. It must be made of whole tiles.
    pub fn unlit(&self, area: BlockBox) -> Columns {
        let mut unlit = self.lit(area);
        for (_, column) in &mut unlit.columns {
            column.keeps_light = false;
            column.tiles.iter_mut().for_each(|tile| tile.light = default());
        }
        unlit
    }

    /// The blocks of `area` with their light, which lighting then leaves as it is. It must be made of whole tiles.
    pub fn lit(&self, area: BlockBox) -> Columns {
        let layout = ChunkLayout::new(16, area.size().y as u32, area.min().y);
        let column = |pos: ColumnPos| {
            let tiles = layout.tile_range().map(|y| self.grid.tile(pos.tile(y)).clone()).collect();
            (pos, Column { tiles, keeps_light: true })
        };
        Columns { columns: area.columns().map(column).collect(), layout, tables: self.tables.clone() }
    }

    /// Finds the passages that cave culling needs in the tiles of `area`, and discards them.
    pub fn find_passages(&self, area: BlockBox) {
        for pos in area.tiles() {
            black_box(FaceConnectivity::of(&self.grid.tile(pos).blocks, &self.tables));
        }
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

/// Some columns under an open sky. Positions outside them panic.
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

    /// Those of the columns that `area` reaches into.
    pub fn part(&self, area: BlockBox) -> Self {
        let find = |pos: ColumnPos| self.columns.iter().find(|(column, _)| *column == pos).cloned();
        Self { columns: area.columns().filter_map(find).collect(), layout: self.layout, tables: self.tables.clone() }
    }

    /// Puts the columns of `part` in place of its own.
    pub fn replace_with(&mut self, part: Self) {
        for (pos, new) in part.columns {
            let (_, old) = self.columns.iter_mut().find(|(column, _)| *column == pos).expect("the part is inside");
            *old = new;
        }
    }

    /// Lights each unlit column, as if walls stood around it.
    pub fn first_light(&mut self) {
        first_light(&mut self.columns, &self.tables, true);
    }

    /// Lets light cross every border between the columns.
    pub fn join(&mut self) {
        self.join_beside(&[]);
    }

    /// [`Self::join`], where the columns `joined` have each been joined with all eight around them before.
    pub fn join_beside(&mut self, joined: &[ColumnPos]) {
        for relit in join_new_borders(&self.columns, joined, &self.tables, true) {
            relit.apply(&mut self.columns);
        }
    }

    /// Each column as a save holds it.
    pub fn save(&self) -> Result<Vec<SavedColumn>> {
        let mut saved = Vec::new();
        for (pos, column) in &self.columns {
            let bytes = ColumnRecord::of(*pos, column.clone(), self.layout).to_bytes(&self.tables)?;
            saved.push(SavedColumn { bytes, layout: self.layout });
        }
        Ok(saved)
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

/// The record of one column.
pub struct SavedColumn {
    bytes: Vec<u8>,
    layout: ChunkLayout,
}

impl SavedColumn {
    /// Reads it, as a world does.
    pub fn decode(&self, registry: &BlockRegistry) -> Result<Columns> {
        let record = ColumnRecord::from_bytes(&self.bytes, registry)?;
        let column = Column { tiles: record.tiles.into_values().collect(), keeps_light: false };
        Ok(Columns { columns: vec![(record.pos, column)], layout: self.layout, tables: registry.tables() })
    }

    /// Undoes its LZ4 compression, and does nothing else.
    pub fn decompress(&self) -> Result<Vec<u8>> {
        const VERSION_AND_KIND_BYTES: usize = 2;
        const CHECKSUM_BYTES: usize = 4;

        let sized_block = &self.bytes[VERSION_AND_KIND_BYTES..self.bytes.len() - CHECKSUM_BYTES];
        Ok(lz4_flex::decompress_size_prepended(sized_block)?)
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

    /// The noise that the built-in terrain would sample in this runner's world.
    pub fn noise_alone(&self) -> NoiseAlone {
        NoiseAlone::new(&self.context)
    }
}
