//! One column as the store sees it, and its conversion to and from bytes.

use super::{
    Names, StoreError,
    schema::{ColumnV1, EntityV1, PalettedV1, TileV1},
    seal, unseal,
};
use crate::{
    block::{BlockRegistry, Tables},
    coords::{BlockPos, ColumnPos, TILE_CELLS},
    storage::{BiomeTile, BlockTile, Tile},
    world::{SavedEntity, WorldView},
};
use bevy::math::IVec3;
use std::collections::BTreeMap;

/// The tile heights that any settings can reach.
const TILE_HEIGHTS: core::ops::Range<i32> = -256..512;

#[derive(Clone, Debug, Default)]
pub(crate) struct ColumnRecord {
    pub pos: ColumnPos,
    /// By tile height. They hold no light.
    pub tiles: BTreeMap<i32, Tile>,
    pub entities: Vec<SavedEntity>,
}

impl ColumnRecord {
    /// The blocks and biomes of a loaded column.
    pub fn of(view: WorldView, pos: ColumnPos) -> Option<Self> {
        let unlit = |tile: Tile| Tile { light: Default::default(), ..tile };
        let tiles = view.layout.tile_range().zip(view.column(pos)?.tiles.into_iter().map(unlit)).collect();
        Some(Self { pos, tiles, entities: Vec::new() })
    }

    /// Adds what `older` holds at heights that this record lacks.
    pub fn keep_rest_of(&mut self, older: &Self) {
        let outside = older.entities.iter().filter(|entity| !self.tiles.contains_key(&entity.pos.tile().0.y));
        self.entities.extend(outside.cloned());
        for (&y, tile) in &older.tiles {
            self.tiles.entry(y).or_insert_with(|| tile.clone());
        }
    }

    pub fn to_bytes(&self, tables: &Tables) -> Result<Vec<u8>, StoreError> {
        let (mut blocks, mut biomes) = (Names::default(), Names::default());
        let tile = |(&y, tile): (&i32, &Tile)| {
            // A free palette entry is never pointed at, so any name in use can stand in for it.
            let in_use = |(block, count)| if count > 0 { block } else { tile.blocks.get(0) };
            let palette =
                tile.blocks.palette().map(in_use).map(|block| blocks.number(block, tables.info(block).state()));
            let blocks =
                PalettedV1 { palette: palette.collect(), planes: bytemuck::cast_slice(tile.blocks.planes()).to_vec() };
            let patches = tile.biomes.patches().map(|biome| biomes.number(biome, &tables.biomes[biome.index()].name));
            TileV1 { y, blocks, biomes: PalettedV1::pack(&patches) }
        };
        let tiles = self.tiles.iter().map(tile).collect();
        let entity = |entity: &SavedEntity| EntityV1 {
            pos: entity.pos.as_ivec3().into(),
            components: entity.components.clone(),
        };
        let entities = self.entities.iter().map(entity).collect();
        seal(&ColumnV1 {
            x: self.pos.x,
            z: self.pos.z,
            block_names: blocks.list,
            biome_names: biomes.list,
            tiles,
            entities,
        })
    }

    pub fn from_bytes(bytes: &[u8], registry: &BlockRegistry) -> Result<Self, StoreError> {
        let column: ColumnV1 = unseal(bytes)?;
        let pos = ColumnPos::new(column.x, column.z);
        if !column.tiles.is_sorted_by(|a, b| a.y < b.y)
            || column.tiles.iter().any(|tile| !TILE_HEIGHTS.contains(&tile.y))
        {
            return Err(StoreError::damaged("its tiles are out of order or out of range"));
        }
        let entity = |entity: EntityV1| SavedEntity {
            pos: BlockPos::from(IVec3::from(entity.pos)),
            components: entity.components,
        };
        let entities: Vec<_> = column.entities.into_iter().map(entity).collect();
        if entities.iter().any(|entity| entity.pos.column() != pos) {
            return Err(StoreError::damaged("a block entity lies outside its column"));
        }
        if column.biome_names.len() > column.tiles.len() * 64 {
            return Err(StoreError::damaged("it names more biomes than it has room for"));
        }
        let blocks = registry.get_or_keep_all(&column.block_names)?;
        let biomes = column.biome_names.iter().map(|name| registry.biome(name)).collect::<Result<Vec<_>, _>>()?;
        let tile = |tile: &TileV1| {
            let unpacked = tile.blocks.unpack::<_, TILE_CELLS>(&blocks).zip(tile.biomes.unpack(&biomes));
            let (blocks, biomes) = unpacked.ok_or_else(|| StoreError::damaged("a palette does not fit its indices"))?;
            Ok((
                tile.y,
                Tile {
                    blocks: BlockTile::from_dense(&blocks),
                    biomes: BiomeTile::from_patches(biomes),
                    ..Tile::default()
                },
            ))
        };
        Ok(Self { pos, tiles: column.tiles.iter().map(tile).collect::<Result<_, StoreError>>()?, entities })
    }
}

impl PalettedV1 {
    fn pack(cells: &[u32]) -> Self {
        let mut palette = cells.to_vec();
        palette.sort_unstable();
        palette.dedup();
        let index = |name: u32| palette.partition_point(|&listed| listed < name);
        let byte = |bit: u32, cells: &[u32]| {
            cells.iter().rev().fold(0, |byte, &name| byte << 1 | (index(name) >> bit & 1) as u8)
        };
        let bits = 0..palette.len().next_power_of_two().ilog2();
        let planes = bits.flat_map(|bit| cells.chunks(8).map(move |cells| byte(bit, cells))).collect();
        Self { palette, planes }
    }

    fn unpack<T: Copy + Default, const CELLS: usize>(&self, named: &[T]) -> Option<[T; CELLS]> {
        let palette: Vec<T> =
            self.palette.iter().map(|&name| named.get(name as usize).copied()).collect::<Option<_>>()?;
        let bits = palette.len().next_power_of_two().ilog2() as usize;
        if self.planes.len() != bits * CELLS / 8 || bits > 13 {
            return None;
        }
        let mut cells = [*palette.first()?; CELLS];
        for (cell, out) in cells.iter_mut().enumerate().filter(|_| bits > 0) {
            let bit = |plane: usize| usize::from(self.planes[(plane * CELLS + cell) / 8] >> (cell % 8) & 1) << plane;
            *out = *palette.get((0..bits).map(bit).sum::<usize>())?;
        }
        Some(cells)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::mutated;

    fn sample(registry: &BlockRegistry) -> ColumnRecord {
        let blocks = ["stone", "log[axis=x]", "dropped[kind=old]"].map(|name| registry.get_or_keep(name).unwrap());
        let biomes = ["plains", "desert", "mod:moon"].map(|name| registry.biome(name).unwrap());
        let tile = Tile {
            blocks: BlockTile::from_fn(|cell| blocks[cell % 7 % 3]),
            biomes: BiomeTile::from_patches(core::array::from_fn(|patch| biomes[patch % 3])),
            ..Tile::default()
        };
        let entity =
            SavedEntity { pos: BlockPos::new(-16, 3, 40), components: vec![("game::Chest".into(), "(3)".into())] };
        ColumnRecord {
            pos: ColumnPos::new(-1, 2),
            tiles: [(-2, tile), (0, Tile::default())].into(),
            entities: vec![entity],
        }
    }

    #[test]
    fn a_record_reads_back_by_name_in_another_registry() {
        let (writer, reader) = (BlockRegistry::default(), BlockRegistry::default());
        reader.get_or_keep("shifts_the_ids").unwrap();
        let record = sample(&writer);
        let read = ColumnRecord::from_bytes(&record.to_bytes(&writer.tables()).unwrap(), &reader).unwrap();
        assert_eq!((read.pos, &read.entities), (record.pos, &record.entities));
        for (a, b) in record.tiles.values().zip(read.tiles.values()) {
            for cell in 0..TILE_CELLS {
                assert_eq!(writer.info(a.blocks.get(cell)).state(), reader.info(b.blocks.get(cell)).state());
                assert_eq!(writer.biome_name(a.biomes.get(cell)), reader.biome_name(b.biomes.get(cell)));
            }
        }
    }

    #[test]
    fn any_flipped_bit_is_caught_and_no_payload_panics() {
        let registry = BlockRegistry::default();
        let bytes = sample(&registry).to_bytes(&registry.tables()).unwrap();
        for bit in 0..bytes.len() * 8 {
            let mut damaged = bytes.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(matches!(ColumnRecord::from_bytes(&damaged, &registry), Err(StoreError::Damaged(_))));
        }
        let mut rng = fastrand::Rng::with_seed(7);
        let refused = (0..3000).filter(|_| ColumnRecord::from_bytes(&mutated(&bytes, &mut rng), &registry).is_err());
        assert!(refused.count() > 500);
    }
}
