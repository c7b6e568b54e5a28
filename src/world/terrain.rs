//! Finds tiles among the entities, for the crate's own systems.

use super::{Chunk, ChunkMap, ColumnState, DefaultWorld, InWorld, Setup};
use crate::{
    block::Block,
    coords::{BlockBox, BlockPos, ChunkLayout, ChunkPos, ColumnPos, TilePos},
    storage::{BiomeStorage, BlockStorage, BlockTile, Column, LightStorage, Tile, TileGrid, TileLight},
};
use bevy::{ecs::system::SystemParam, prelude::*};

#[derive(SystemParam, Clone, Copy)]
pub(crate) struct Terrain<'w, 's> {
    pub default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
    pub maps: Query<'w, 's, &'static ChunkMap>,
    pub chunks: Query<'w, 's, &'static Chunk>,
    pub subchunks: Query<'w, 's, (&'static BlockStorage, &'static LightStorage, &'static BiomeStorage)>,
}

#[derive(SystemParam)]
pub(crate) struct TerrainMut<'w, 's> {
    pub default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
    pub maps: Query<'w, 's, &'static mut ChunkMap>,
    pub chunks: Query<'w, 's, &'static mut Chunk>,
    pub subchunks: Query<'w, 's, (&'static mut BlockStorage, &'static mut LightStorage, &'static mut BiomeStorage)>,
}

/// One running world.
#[derive(Clone, Copy)]
pub(crate) struct WorldView<'w, 's> {
    terrain: Terrain<'w, 's>,
    pub map: &'w ChunkMap,
    pub setup: &'w Setup,
    pub layout: ChunkLayout,
}

impl<'w, 's> Terrain<'w, 's> {
    pub fn view(self, world: Entity) -> Option<WorldView<'w, 's>> {
        let map = self.maps.get_inner(world).ok()?;
        let setup = map.setup.as_ref()?;
        Some(WorldView { terrain: self, map, setup, layout: setup.layout })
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

    pub fn chunk_mut(&mut self, world: Entity, pos: ChunkPos) -> Option<&mut Chunk> {
        let entity = *self.maps.get(world).ok()?.chunks.get(&pos)?;
        self.chunks.get_mut(entity).ok().map(Mut::into_inner)
    }

    pub fn light_mut(&mut self, world: Entity, tile: TilePos) -> Option<&mut TileLight> {
        let (subchunk, slot) = self.read().view(world)?.locate(tile)?;
        Some(&mut self.subchunks.get_mut(subchunk).ok()?.1.into_inner().0[slot])
    }
}

impl<'w> WorldView<'w, '_> {
    pub fn chunk(&self, pos: ChunkPos) -> Option<&'w Chunk> {
        self.terrain.chunks.get_inner(*self.map.chunks.get(&pos)?).ok()
    }

    pub fn chunks(self) -> impl Iterator<Item = &'w Chunk> {
        self.map.chunks.values().filter_map(move |&entity| self.terrain.chunks.get_inner(entity).ok())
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
    pub fn storage(&self, tile: TilePos) -> Option<((&'w BlockStorage, &'w LightStorage, &'w BiomeStorage), usize)> {
        let (subchunk, slot) = self.locate(tile)?;
        Some((self.terrain.subchunks.get_inner(subchunk).ok()?, slot))
    }

    pub fn blocks(&self, tile: TilePos) -> Option<&'w BlockTile> {
        self.storage(tile).map(|((blocks, ..), slot)| &blocks.0[slot])
    }

    /// The block at `pos`, or air where nothing is in memory.
    pub fn block_or_air(&self, pos: BlockPos) -> Block {
        self.blocks(pos.tile()).map_or(Block::AIR, |tile| tile.get(pos.cell()))
    }

    pub fn tile(&self, pos: TilePos) -> Option<Tile> {
        let ((blocks, light, biomes), slot) = self.storage(pos)?;
        Some(Tile { blocks: blocks.0[slot].clone(), light: light.0[slot].clone(), biomes: biomes.0[slot].clone() })
    }

    pub fn column(&self, pos: ColumnPos) -> Option<Column> {
        let keeps_light = self.column_state(pos)?.keeps_light;
        let tiles = self.layout.tile_range().map(|y| self.tile(pos.tile(y))).collect::<Option<_>>()?;
        Some(Column { tiles, keeps_light })
    }

    /// A snapshot of `area`, with open air above and below the world.
    pub fn grid(&self, area: BlockBox) -> Option<TileGrid> {
        let range = self.layout.tile_range();
        TileGrid::gather(area, |pos| {
            let nearest = pos.column().tile(pos.0.y.clamp(range.start, range.end - 1));
            let tile = self.tile(nearest)?;
            Some(if nearest == pos {
                tile
            } else {
                Tile { biomes: tile.biomes, ..Tile::outside(self.setup.settings.has_sky) }
            })
        })
    }
}
