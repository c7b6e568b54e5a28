//! One column as the store sees it, and its conversion to and from bytes.

use super::{
    codec::{Names, is_of_kind, parse, seal, unpack},
    error::StoreError,
    saved_entity::SavedEntity,
    schema::{ColumnV1, ColumnWithDataV1, EntityV1, PalettedV1, TileV1},
};
use crate::{
    block::{Biome, Block, BlockRegistry, Tables},
    coords::{BlockPos, ChunkLayout, ColumnPos},
    storage::{Column, TILE_PATCHES, Tile},
    world::{ColumnData, ColumnState},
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
    /// None stands for that of an older record.
    pub data: Option<ColumnData>,
    /// Whether the source has revised the column since any older record, whose blocks and entities are then void.
    pub supersedes: bool,
}

impl ColumnRecord {
    /// The blocks and biomes of a column.
    pub fn of(pos: ColumnPos, column: Column, layout: ChunkLayout) -> Self {
        let unlit = |tile: Tile| Tile { light: Default::default(), ..tile };
        let tiles = layout.tile_range().zip(column.tiles.into_iter().map(unlit)).collect();
        Self { pos, tiles, ..Self::default() }
    }

    /// What the store must keep of a loaded column, apart from its block entities.
    pub fn to_keep(pos: ColumnPos, column: Column, state: &ColumnState, layout: ChunkLayout) -> Self {
        let blocks = if state.provenance.is_saved_whole() { column } else { Column::default() };
        Self { data: Some(state.data.clone()), ..Self::of(pos, blocks, layout) }
    }

    /// Says that the source has the column's blocks again. A store cannot delete, so this is saved.
    pub fn tombstone(pos: ColumnPos) -> Self {
        Self { pos, supersedes: true, ..Self::default() }
    }

    pub fn is_tombstone(&self) -> bool {
        self.supersedes && self.tiles.is_empty() && self.data.is_none()
    }

    /// Adds what `older` holds and this record lacks, such as the heights above a lowered ceiling.
    pub fn keep_rest_of(&mut self, older: &Self) {
        if self.data.is_none() {
            self.data.clone_from(&older.data);
        }
        if self.supersedes {
            return;
        }
        self.supersedes = older.supersedes;
        let outside = older.entities.iter().filter(|entity| !self.tiles.contains_key(&entity.pos.tile().0.y));
        self.entities.extend(outside.cloned());
        for (&y, tile) in &older.tiles {
            self.tiles.entry(y).or_insert_with(|| tile.clone());
        }
    }

    pub fn to_bytes(&self, tables: &Tables) -> Result<Vec<u8>, StoreError> {
        let mut block_names = Names::default();
        let mut biome_names = Names::default();
        let mut tiles = Vec::with_capacity(self.tiles.len());
        for (&y, tile) in &self.tiles {
            let blocks = PalettedV1::of_blocks(&tile.blocks, tables, &mut block_names);
            let biomes = PalettedV1::of_biomes(&tile.biomes, tables, &mut biome_names);
            tiles.push(TileV1 { y, blocks, biomes });
        }
        let encode_entity = |entity: &SavedEntity| EntityV1 {
            pos: entity.pos.as_ivec3().into(),
            components: entity.components.to_vec(),
        };
        let column = ColumnV1 {
            x: self.pos.x,
            z: self.pos.z,
            block_names: block_names.list,
            biome_names: biome_names.list,
            tiles,
            entities: self.entities.iter().map(encode_entity).collect(),
        };
        let data: Vec<_> = self.data.iter().flatten().map(|(key, bytes)| (key.clone(), bytes.to_vec())).collect();
        if data.is_empty() { seal(&column) } else { seal(&ColumnWithDataV1 { column, data }) }
    }

    pub fn from_bytes(bytes: &[u8], registry: &BlockRegistry) -> Result<Self, StoreError> {
        Self::from_bytes_at(bytes, registry, |_| true)
    }

    /// [`Self::from_bytes`], with only the tiles at the heights that are wanted.
    pub fn from_bytes_at(
        bytes: &[u8],
        registry: &BlockRegistry,
        is_wanted: impl Fn(i32) -> bool,
    ) -> Result<Self, StoreError> {
        let has_data = is_of_kind::<ColumnWithDataV1>(bytes);
        let plain = if has_data { unpack::<ColumnWithDataV1>(bytes)? } else { unpack::<ColumnV1>(bytes)? };
        let ColumnWithDataV1 { column, data } =
            if has_data { parse(&plain)? } else { ColumnWithDataV1 { column: parse(&plain)?, data: Vec::new() } };
        // Before the names are looked up, because that adds unknown ones to the registry for good.
        column.check()?;
        let blocks = registry.get_or_keep_all(&column.block_names)?;
        let biomes = column.biome_names.iter().map(|name| registry.biome(name)).collect::<Result<Vec<_>, _>>()?;
        let mut tiles = BTreeMap::new();
        for tile in column.tiles.iter().filter(|tile| is_wanted(tile.y)) {
            tiles.insert(tile.y, tile.decode(&blocks, &biomes)?);
        }
        let pos = column.pos();
        let decode_entity =
            |entity: EntityV1| SavedEntity { pos: entity.block_pos(), components: entity.components.into() };
        let entities = column.entities.into_iter().map(decode_entity).collect();
        let data = data.into_iter().map(|(key, bytes)| (key, bytes.into())).collect();
        Ok(Self { pos, tiles, entities, data: Some(data), supersedes: false })
    }
}

impl ColumnV1<'_> {
    fn pos(&self) -> ColumnPos {
        ColumnPos::new(self.x, self.z)
    }

    /// Refuses what no writer produces.
    fn check(&self) -> Result<(), StoreError> {
        let are_in_order = self.tiles.is_sorted_by(|a, b| a.y < b.y);
        let are_in_range = self.tiles.iter().all(|tile| TILE_HEIGHTS.contains(&tile.y));
        if !are_in_order || !are_in_range {
            return Err(StoreError::damaged("its tiles are out of order or out of range"));
        }
        if self.entities.iter().any(|entity| entity.block_pos().column() != self.pos()) {
            return Err(StoreError::damaged("a block entity lies outside its column"));
        }
        if self.biome_names.len() > self.tiles.len() * TILE_PATCHES {
            return Err(StoreError::damaged("it names more biomes than it has room for"));
        }
        Ok(())
    }
}

impl EntityV1 {
    fn block_pos(&self) -> BlockPos {
        IVec3::from(self.pos).into()
    }
}

impl TileV1<'_> {
    /// `blocks` and `biomes` are what the record's names stand for.
    fn decode(&self, blocks: &[Block], biomes: &[Biome]) -> Result<Tile, StoreError> {
        let misfit = || StoreError::damaged("a palette does not fit its indices");
        let blocks = self.blocks.to_blocks(blocks).ok_or_else(misfit)?;
        let biomes = self.biomes.to_biomes(biomes).ok_or_else(misfit)?;
        Ok(Tile { blocks, biomes, ..Tile::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        coords::TILE_CELLS,
        storage::{BiomeTile, BlockTile},
        store::mutated,
    };

    fn sample(registry: &BlockRegistry) -> ColumnRecord {
        let blocks = ["stone", "log[axis=x]", "dropped[kind=old]"].map(|name| registry.get_or_keep(name).unwrap());
        let biomes = ["plains", "desert", "mod:moon"].map(|name| registry.biome(name).unwrap());
        let tile = Tile {
            blocks: BlockTile::from_fn(|cell| blocks[cell % 7 % 3]),
            biomes: BiomeTile::from_patches(core::array::from_fn(|patch| biomes[patch % 3])),
            ..Tile::default()
        };
        let entity =
            SavedEntity { pos: BlockPos::new(-16, 3, 40), components: [("game::Chest".into(), "(3)".into())].into() };
        ColumnRecord {
            pos: ColumnPos::new(-1, 2),
            tiles: [(-2, tile), (0, Tile::default())].into(),
            entities: vec![entity],
            data: Some([("ticks".to_owned(), [1, 2, 3].into())].into()),
            supersedes: false,
        }
    }

    #[test]
    fn a_record_reads_back_by_name_in_another_registry() {
        let (writer, reader) = (BlockRegistry::default(), BlockRegistry::default());
        reader.get_or_keep("shifts_the_ids").unwrap();
        let record = sample(&writer);
        let read = ColumnRecord::from_bytes(&record.to_bytes(&writer.tables()).unwrap(), &reader).unwrap();
        assert_eq!((read.pos, &read.entities, &read.data), (record.pos, &record.entities, &record.data));
        for (a, b) in record.tiles.values().zip(read.tiles.values()) {
            for cell in 0..TILE_CELLS {
                assert_eq!(writer.info(a.blocks.get(cell)).state(), reader.info(b.blocks.get(cell)).state());
                assert_eq!(writer.biome_name(a.biomes.get(cell)), reader.biome_name(b.biomes.get(cell)));
            }
        }
    }

    #[test]
    fn a_record_is_completed_the_same_without_the_tiles_that_it_replaces() {
        let registry = BlockRegistry::default();
        let older = sample(&registry).to_bytes(&registry.tables()).unwrap();
        let mut rng = fastrand::Rng::with_seed(37);
        for _ in 0..50 {
            let tiles = (-2..=1).filter(|_| rng.bool()).map(|y| (y, Tile::default())).collect();
            let newer = ColumnRecord { pos: ColumnPos::new(-1, 2), tiles, ..ColumnRecord::default() };
            let whole = ColumnRecord::from_bytes(&older, &registry).unwrap();
            let rest = ColumnRecord::from_bytes_at(&older, &registry, |y| !newer.tiles.contains_key(&y)).unwrap();
            let [from_whole, from_rest] = [whole, rest].map(|stored| {
                let mut record = newer.clone();
                record.keep_rest_of(&stored);
                record.to_bytes(&registry.tables()).unwrap()
            });
            assert_eq!(from_whole, from_rest);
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
