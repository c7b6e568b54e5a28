//! A column's blocks and biomes. Clients work out their own light.

use super::{
    Palette,
    bits::{Decoder, Encoder},
    content_hash,
    grid::code_grid,
};
use crate::{
    access::Snapshot,
    block::{Biome, Block, BlockRegistry},
    coords::{BlockPos, ColumnPos},
    generation::ColumnBuilder,
    replication::{
        error::ProtocolError,
        protocol::{COLUMN_WIDTH, ContentHash, Heights},
    },
};
use bevy::math::IVec3;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const EDGE: usize = COLUMN_WIDTH as usize;
/// Blocks along the edge of the cube that has one biome.
const BIOME_SIZE: usize = 4;
const BIOME_EDGE: usize = EDGE / BIOME_SIZE;

/// It is cheap to clone.
#[derive(Clone, Debug)]
pub struct EncodedColumn {
    pub bytes: Arc<[u8]>,
    pub hash: ContentHash,
}

pub struct DecodedColumn {
    heights: Heights,
    blocks: Vec<Block>,
    biomes: Vec<Biome>,
}

#[derive(Serialize, Deserialize)]
struct Packed {
    blocks: Vec<String>,
    biomes: Vec<String>,
    coded: Vec<u8>,
}

impl EncodedColumn {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { hash: content_hash(&bytes), bytes: bytes.into() }
    }

    /// `snapshot` is of one whole column.
    pub fn of(snapshot: &Snapshot, registry: &BlockRegistry) -> Self {
        const INSIDE: &str = "the snapshot covers the column";
        let (corner, top) = (snapshot.area().min(), snapshot.area().max().y);
        let (mut blocks, mut cells) = (Palette::default(), Vec::new());
        for y in (corner.y..=top).step_by(EDGE) {
            let tile = snapshot.tile_blocks(BlockPos { y, ..corner }.tile()).expect(INSIDE);
            cells.extend(tile.iter().map(|&block| blocks.number(block) as u16));
        }
        let mut biomes = Palette::default();
        let biome_of = |cube| biomes.number(snapshot.biome(corner + biome_offset(cube)).expect(INSIDE)) as u16;
        let mut cubes: Vec<_> = (0..cells.len() / BIOME_SIZE.pow(3)).map(biome_of).collect();

        let mut encoder = Encoder::new();
        code_grid::<EDGE>(&mut encoder, &mut cells);
        code_grid::<BIOME_EDGE>(&mut encoder, &mut cubes);
        let packed = Packed {
            blocks: blocks.entries.iter().map(|&block| registry.info(block).state().to_owned()).collect(),
            biomes: biomes.entries.iter().map(|&biome| registry.biome_name(biome).to_string()).collect(),
            coded: encoder.finish(),
        };
        Self::new(postcard::to_stdvec(&packed).expect("it is plain data"))
    }

    /// A block that this app does not know becomes a placeholder under its name.
    pub fn decode(&self, heights: Heights, registry: &BlockRegistry) -> Result<DecodedColumn, ProtocolError> {
        let (packed, padding) = postcard::take_from_bytes::<Packed>(&self.bytes).map_err(ProtocolError::malformed)?;
        // A client keeps these bytes for as long as it holds the column.
        if !padding.is_empty() {
            return Err(ProtocolError::malformed("a column is longer than its contents"));
        }
        let mut cells = vec![0; heights.cells()];
        let mut cubes = vec![0; heights.cells() / BIOME_SIZE.pow(3)];
        let mut decoder = Decoder::new(&packed.coded);
        code_grid::<EDGE>(&mut decoder, &mut cells);
        code_grid::<BIOME_EDGE>(&mut decoder, &mut cubes);
        // Before the names are looked up, because that adds unknown ones to the registry for good.
        let names_used = |numbers: &[u16]| numbers.iter().copied().max().map_or(0, |last| usize::from(last) + 1);
        if !decoder.is_exact() || names_used(&cells) != packed.blocks.len() || names_used(&cubes) != packed.biomes.len()
        {
            return Err(ProtocolError::malformed("a column's cells do not fit its height or its names"));
        }
        let blocks: Result<Vec<_>, _> = packed.blocks.iter().map(|name| registry.get_or_keep(name)).collect();
        let biomes: Result<Vec<_>, _> = packed.biomes.iter().map(|name| registry.biome(name)).collect();
        let (blocks, biomes) = (blocks.map_err(ProtocolError::malformed)?, biomes.map_err(ProtocolError::malformed)?);
        Ok(DecodedColumn {
            heights,
            blocks: cells.iter().map(|&number| blocks[usize::from(number)]).collect(),
            biomes: cubes.iter().map(|&number| biomes[usize::from(number)]).collect(),
        })
    }
}

impl DecodedColumn {
    pub fn cells(&self, column: ColumnPos) -> impl Iterator<Item = (BlockPos, Block)> {
        (0..).zip(&self.blocks).map(move |(cell, &block)| (self.heights.pos_of(column, cell), block))
    }

    /// The builder's heights must be those that it was decoded for.
    pub fn fill(&self, builder: &mut ColumnBuilder) {
        let column = builder.pos();
        let (tiles, _) = self.blocks.as_chunks::<{ EDGE * EDGE * EDGE }>();
        for (y, blocks) in self.heights.range().step_by(EDGE).zip(tiles) {
            builder.set_tile_blocks(column.corner(y).tile(), blocks);
        }
        builder.fill_biomes(|pos| {
            let cube = (pos.as_ivec3() - column.corner(self.heights.floor).as_ivec3()) / BIOME_SIZE as i32;
            self.biomes[(cube.y as usize * BIOME_EDGE + cube.z as usize) * BIOME_EDGE + cube.x as usize]
        });
    }
}

/// From a column's lowest corner to that of one of its biome cubes.
fn biome_offset(cube: usize) -> IVec3 {
    let (row, x) = (cube / BIOME_EDGE, cube % BIOME_EDGE);
    IVec3::new(x as i32, (row / BIOME_EDGE) as i32, (row % BIOME_EDGE) as i32) * BIOME_SIZE as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_padded_column_is_refused() {
        let (registry, heights, mut encoder) = (BlockRegistry::default(), Heights::of(0..16), Encoder::new());
        code_grid::<EDGE>(&mut encoder, &mut [0; EDGE.pow(3)]);
        code_grid::<BIOME_EDGE>(&mut encoder, &mut [0; BIOME_EDGE.pow(3)]);
        let packed = Packed { blocks: vec!["stone".into()], biomes: vec!["plains".into()], coded: encoder.finish() };
        for padding in [0, 1, 1000] {
            let column = EncodedColumn::new([postcard::to_stdvec(&packed).unwrap(), vec![0; padding]].concat());
            assert_eq!(column.decode(heights, &registry).is_ok(), padding == 0);
        }
    }
}
