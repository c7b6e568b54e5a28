//! Finds tiles among the entities, for the crate's own systems.

use super::{
    chunk::{Chunk, ColumnState, Provenance},
    map::{ActiveSettings, ChunkMap},
    root::{DefaultWorld, InWorld},
    surroundings::Surroundings,
};
use crate::{
    block::{Block, Tables},
    coords::{BlockBox, BlockPos, ChunkLayout, ChunkPos, ColumnPos, TilePos},
    storage::{
        BiomeStorage, BiomeTile, BlockStorage, BlockTile, Column, Heightmap, LightStorage, Tile, TileGrid, TileLight,
    },
};
use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use smallvec::SmallVec;
use std::sync::Arc;

/// The components of one subchunk.
pub(crate) type Storages<'a> = (&'a BlockStorage, &'a LightStorage, &'a BiomeStorage);
type StoragesMut<'a> = (&'a mut BlockStorage, &'a mut LightStorage, &'a mut BiomeStorage);

/// A disabled world is paused. A disabled chunk of a running one is still part of it.
#[derive(SystemParam, Clone, Copy)]
pub(crate) struct Terrain<'w, 's> {
    pub default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
    pub maps: Query<'w, 's, &'static ChunkMap>,
    pub chunks: Query<'w, 's, &'static Chunk, Allow<Disabled>>,
    pub subchunks: Query<'w, 's, Storages<'static>, Allow<Disabled>>,
}

#[derive(SystemParam)]
pub(crate) struct TerrainMut<'w, 's> {
    pub default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
    pub maps: Query<'w, 's, &'static mut ChunkMap>,
    pub chunks: Query<'w, 's, &'static mut Chunk, Allow<Disabled>>,
    pub subchunks: Query<'w, 's, StoragesMut<'static>, Allow<Disabled>>,
}

/// One running world.
#[derive(Clone, Copy)]
pub(crate) struct WorldView<'w, 's> {
    terrain: Terrain<'w, 's>,
    pub map: &'w ChunkMap,
    pub active: &'w ActiveSettings,
    pub layout: ChunkLayout,
}

impl<'w, 's> Terrain<'w, 's> {
    pub fn view(self, world: Entity) -> Option<WorldView<'w, 's>> {
        let map = self.maps.get_inner(world).ok()?;
        let active = map.active.as_ref()?;
        Some(WorldView { terrain: self, map, active, layout: active.layout })
    }

    /// The world that an entity with or without [`InWorld`] belongs to.
    pub fn world_of(self, in_world: Option<&InWorld>) -> Option<Entity> {
        in_world.map(|in_world| in_world.0).or_else(|| self.default_world.single().ok())
    }

    /// Without one, an entity that is no world.
    pub fn default_world(self) -> Entity {
        self.world_of(None).unwrap_or(Entity::PLACEHOLDER)
    }
}

impl<'s> TerrainMut<'_, 's> {
    pub fn read(&self) -> Terrain<'_, 's> {
        Terrain {
            default_world: self.default_world.as_readonly(),
            maps: self.maps.as_readonly(),
            chunks: self.chunks.as_readonly(),
            subchunks: self.subchunks.as_readonly(),
        }
    }

    pub fn reborrow(&mut self) -> TerrainMut<'_, 's> {
        TerrainMut {
            default_world: self.default_world.reborrow(),
            maps: self.maps.reborrow(),
            chunks: self.chunks.reborrow(),
            subchunks: self.subchunks.reborrow(),
        }
    }

    /// For a world that is known to be running.
    pub fn running(&self, world: Entity) -> WorldView<'_, 's> {
        self.read().view(world).expect("the world is running")
    }

    pub fn chunk_mut(&mut self, world: Entity, pos: ChunkPos) -> Option<&mut Chunk> {
        let entity = *self.maps.get(world).ok()?.chunks.get(&pos)?;
        self.chunks.get_mut(entity).ok().map(Mut::into_inner)
    }

    pub fn column_state_mut(&mut self, world: Entity, pos: ColumnPos) -> Option<&mut ColumnState> {
        let layout = self.read().view(world)?.layout;
        Some(&mut self.chunk_mut(world, layout.chunk_of(pos))?.columns[layout.column_slot(pos)])
    }

    /// Only writing to the result marks the subchunk as changed.
    pub fn blocks_mut(&mut self, world: Entity, tile: TilePos) -> Option<Mut<'_, BlockTile>> {
        let (subchunk, slot) = self.locate_to_write(world, tile)?;
        let (blocks, ..) = self.subchunks.get_mut(subchunk).ok()?;
        Some(blocks.map_unchanged(|blocks| &mut blocks.0[slot]))
    }

    /// Only writing to the result marks the subchunk as changed.
    pub fn light_mut(&mut self, world: Entity, tile: TilePos) -> Option<Mut<'_, TileLight>> {
        let (subchunk, slot) = self.locate_to_write(world, tile)?;
        let (_, light, _) = self.subchunks.get_mut(subchunk).ok()?;
        Some(light.map_unchanged(|light| &mut light.0[slot]))
    }

    /// [`WorldView::locate`], which also drops the snapshot of the tile's column.
    fn locate_to_write(&mut self, world: Entity, tile: TilePos) -> Option<(Entity, usize)> {
        let map = self.maps.get(world).ok()?;
        let layout = map.active.as_ref()?.layout;
        let (subchunk, slot) = layout.locate(tile)?;
        let mut chunk = self.chunks.get_mut(*map.chunks.get(&subchunk.chunk)?).ok()?;
        chunk.bypass_change_detection().columns[layout.column_slot(tile.column())].snapshot.take();
        Some((chunk.subchunks[subchunk.level as usize], slot))
    }

    /// Measures the heights of a loaded column again.
    pub fn rescan_heights(&mut self, world: Entity, pos: ColumnPos, tables: &Tables) {
        let heights = self.running(world).measure_heights(pos, tables).expect("the column is loaded");
        self.column_state_mut(world, pos).expect("the column is loaded").heights = heights;
    }
}

impl<'w> WorldView<'w, '_> {
    pub fn chunk(&self, pos: ChunkPos) -> Option<&'w Chunk> {
        self.chunk_entity(*self.map.chunks.get(&pos)?)
    }

    pub fn chunk_entity(&self, entity: Entity) -> Option<&'w Chunk> {
        self.terrain.chunks.get_inner(entity).ok()
    }

    pub fn is_ready(&self, pos: ChunkPos) -> bool {
        self.chunk(pos).is_some_and(|chunk| chunk.ready)
    }

    pub fn column_state(&self, pos: ColumnPos) -> Option<&'w ColumnState> {
        Some(&self.chunk(self.layout.chunk_of(pos))?.columns[self.layout.column_slot(pos)])
    }

    /// The subchunk entity that holds a tile, and the tile's index in its components.
    pub fn locate(&self, tile: TilePos) -> Option<(Entity, usize)> {
        let (subchunk, slot) = self.layout.locate(tile)?;
        Some((self.chunk(subchunk.chunk)?.subchunks[subchunk.level as usize], slot))
    }

    /// The storage that holds a tile, and the tile's index in it.
    pub fn storage(&self, tile: TilePos) -> Option<(Storages<'w>, usize)> {
        let (subchunk, slot) = self.locate(tile)?;
        Some((self.terrain.subchunks.get_inner(subchunk).ok()?, slot))
    }

    /// [`Self::storage`], only within the world's bounds, and in a column that is ready and whole.
    pub fn readable_storage(&self, tile: TilePos) -> Option<(Storages<'w>, usize)> {
        let (subchunk, slot) = self.layout.locate(tile).filter(|_| self.layout.bounds().contains(tile.origin()))?;
        let chunk = self.chunk(subchunk.chunk).filter(|chunk| chunk.ready)?;
        let is_whole = chunk.columns[self.layout.column_slot(tile.column())].provenance != Provenance::Damaged;
        let storages = self.terrain.subchunks.get_inner(chunk.subchunks[subchunk.level as usize]).ok()?;
        is_whole.then_some((storages, slot))
    }

    /// What [`Self::storage`] gives for each tile of a column, from the floor up.
    pub fn column_storage(&self, pos: ColumnPos) -> Option<ColumnStorage<'w>> {
        let chunk = self.chunk(self.layout.chunk_of(pos))?;
        gather_storage(chunk, pos, self.layout, |subchunk| self.terrain.subchunks.get_inner(subchunk).ok())
    }

    pub fn blocks(&self, tile: TilePos) -> Option<&'w BlockTile> {
        self.storage(tile).map(|((blocks, ..), slot)| &blocks.0[slot])
    }

    /// Above and below the world, those of the nearest tile in it.
    pub fn biomes(&self, tile: TilePos) -> Option<&'w BiomeTile> {
        self.storage(self.nearest_inside(tile)).map(|((.., biomes), slot)| &biomes.0[slot])
    }

    /// The block at `pos`, or air where nothing is in memory.
    pub fn block_or_air(&self, pos: BlockPos) -> Block {
        self.blocks(pos.tile()).map_or(Block::AIR, |tile| tile.get(pos.cell()))
    }

    pub fn column(&self, pos: ColumnPos) -> Option<Column> {
        let keeps_light = self.column_state(pos)?.keeps_light;
        Some(Column { tiles: self.column_storage(pos)?.into_iter().map(copy_tile).collect(), keeps_light })
    }

    /// A chunk's columns and the ring around them, for a task. None while a neighbour is missing.
    pub fn surroundings(&self, pos: ChunkPos) -> Option<Surroundings> {
        let around = self.chunk(pos)?.around;
        let chunks = around.iter().map(|&entity| self.chunk_entity(entity?));
        let chunks: SmallVec<[_; 9]> = chunks.collect::<Option<_>>()?;
        let count = (self.layout.span() as usize + 2).pow(2);
        let (mut columns, mut ready) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for column in self.layout.padded_columns(pos) {
            let holder = self.layout.chunk_of(column);
            let holder = chunks[Chunk::index_around(holder.x - pos.x, holder.z - pos.z)];
            let snapshot = &holder.columns[self.layout.column_slot(column)].snapshot;
            let gather = || Arc::new(self.column(column).expect("it is loaded"));
            columns.push((column, snapshot.get_or_init(gather).clone()));
            ready.extend(holder.ready.then_some(column));
        }
        let has_sky = self.active.settings.has_sky;
        Some(Surroundings { layout: self.layout, has_sky, columns, ready, outside: Tile::outside(has_sky) })
    }

    pub fn measure_heights(&self, pos: ColumnPos, tables: &Tables) -> Option<Heightmap> {
        let storage = self.column_storage(pos)?;
        Some(Heightmap::of(storage.iter().map(|&((blocks, ..), slot)| &blocks.0[slot]), tables))
    }

    /// A snapshot of `area`, with open air above and below the world.
    pub fn grid(&self, area: BlockBox) -> Option<TileGrid> {
        // A grid visits its columns in this order at every height.
        let chunks = area.columns().map(|pos| self.chunk(self.layout.chunk_of(pos)));
        let chunks: SmallVec<[_; 9]> = chunks.collect::<Option<_>>()?;
        let mut chunks = chunks.iter().cycle();
        TileGrid::gather(area, |pos| {
            let chunk = chunks.next().expect("an area has a column");
            let nearest = self.nearest_inside(pos);
            let (subchunk, slot) = self.layout.locate(nearest).expect("it is inside the world");
            debug_assert_eq!(subchunk.chunk, chunk.pos);
            let tile =
                copy_tile((self.terrain.subchunks.get_inner(chunk.subchunks[subchunk.level as usize]).ok()?, slot));
            Some(if nearest == pos {
                tile
            } else {
                Tile { biomes: tile.biomes, ..Tile::outside(self.active.settings.has_sky) }
            })
        })
    }

    fn nearest_inside(&self, tile: TilePos) -> TilePos {
        let heights = self.layout.tile_range();
        tile.column().tile(tile.0.y.clamp(heights.start, heights.end - 1))
    }
}

pub(crate) type ColumnStorage<'a> = SmallVec<[(Storages<'a>, usize); 24]>;

/// A loaded column, for code that has the whole ECS world and no queries. It sees disabled worlds too.
pub(crate) fn read_column(ecs: &World, world: Entity, pos: ColumnPos) -> Option<(Column, &ColumnState, ChunkLayout)> {
    let map = ecs.get::<ChunkMap>(world)?;
    let layout = map.active.as_ref()?.layout;
    let chunk = ecs.get::<Chunk>(*map.chunks.get(&layout.chunk_of(pos))?)?;
    let state = &chunk.columns[layout.column_slot(pos)];
    let storages_of = |subchunk| Some((ecs.get(subchunk)?, ecs.get(subchunk)?, ecs.get(subchunk)?));
    let tiles = gather_storage(chunk, pos, layout, storages_of)?.into_iter().map(copy_tile).collect();
    Some((Column { tiles, keeps_light: state.keeps_light }, state, layout))
}

/// Looks each subchunk up once.
fn gather_storage<'a>(
    chunk: &Chunk,
    pos: ColumnPos,
    layout: ChunkLayout,
    storages_of: impl Fn(Entity) -> Option<Storages<'a>>,
) -> Option<ColumnStorage<'a>> {
    let span = layout.span() as usize;
    let lowest_slot = layout.column_slot(pos);
    let mut tiles = ColumnStorage::new();
    for &subchunk in &chunk.subchunks {
        let storages = storages_of(subchunk)?;
        tiles.extend((0..span).map(|up| (storages, lowest_slot + up * span * span)));
    }
    Some(tiles)
}

fn copy_tile(((blocks, light, biomes), slot): (Storages, usize)) -> Tile {
    Tile { blocks: blocks.0[slot].clone(), light: light.0[slot].clone(), biomes: biomes.0[slot].clone() }
}
