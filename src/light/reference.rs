//! A small world for tests, and the slow, obvious way to light it.

use super::{first_light, join_light, relight, update::Update};
use crate::{
    block::{Block, BlockDefinition, BlockRegistry, BlockSet, Tables},
    coords::{BlockBox, BlockPos, ChunkLayout, ColumnPos, Face},
    storage::{Channel, Column, Tile, TileGrid},
};
use bevy::{math::IVec3, platform::collections::HashMap};
use fastrand::Rng;
use std::{collections::VecDeque, sync::Arc};

const SIZE: IVec3 = IVec3::new(64, 48, 64);
const BLOCKS: [&str; 19] = [
    "air",
    "air",
    "air",
    "stone",
    "stone",
    "dirt",
    "water",
    "leaves",
    "glass",
    "red_glass",
    "lamp",
    "torch",
    "lava",
    "slab",
    "slab[type=top]",
    "stairs[facing=east]",
    "flowing_water[level=3]",
    "smoke",
    "glowing_slab",
];

/// 4×4 columns from the origin, three tiles high.
pub struct Scene {
    pub columns: Vec<(ColumnPos, Column)>,
    pub tables: Arc<Tables>,
    pub has_sky: bool,
    choices: Vec<Block>,
}

impl Scene {
    pub fn registry() -> BlockRegistry {
        let registry = BlockRegistry::default();
        let smoke = BlockDefinition::new("smoke").layer(crate::block::Layer::Translucent).opacity(4);
        let slab = BlockDefinition::new("glowing_slab").model("slab").property("type", ["bottom"]).emission(9);
        registry.define(BlockSet::from_iter([smoke, slab])).unwrap();
        registry
    }

    pub fn empty(registry: &BlockRegistry, has_sky: bool) -> Self {
        let column = Column { tiles: vec![Tile::default(); 3], keeps_light: false };
        let columns = ColumnPos::default().square(4).map(|pos| (pos, column.clone())).collect();
        let choices = BLOCKS.iter().filter_map(|name| registry.get(name).ok()).collect();
        Self { columns, tables: registry.tables(), has_sky, choices }
    }

    pub fn random(registry: &BlockRegistry, rng: &mut Rng, has_sky: bool) -> Self {
        let mut scene = Self::empty(registry, has_sky);
        let top = if rng.bool() { SIZE.y } else { 28 };
        for round in 0..400 {
            let corner = BlockPos::new(rng.i32(-4..64), rng.i32(0..top), rng.i32(-4..64));
            let longest = if round < 90 { 20 } else { 2 };
            let area =
                BlockBox::new(corner, corner + IVec3::new(rng.i32(0..longest), rng.i32(0..4), rng.i32(0..longest)));
            let block = scene.choices[rng.usize(..scene.choices.len())];
            for pos in area.iter().filter(|&pos| Self::bounds().contains(pos)) {
                scene.tile_mut(pos).blocks.set(pos.cell(), block);
            }
        }
        scene
    }

    pub fn random_edits(&self, rng: &mut Rng) -> Vec<(BlockPos, Block)> {
        let mut edits = Vec::new();
        for _ in 0..rng.usize(1..12) {
            let corner = BlockPos::new(rng.i32(0..64), rng.i32(0..SIZE.y), rng.i32(0..64));
            let (area, block) =
                (BlockBox::around(corner, rng.u32(0..3)), self.choices[rng.usize(..self.choices.len())]);
            edits.extend(area.iter().filter(|&pos| Self::bounds().contains(pos)).map(|pos| (pos, block)));
        }
        edits
    }

    fn bounds() -> BlockBox {
        BlockBox::new(IVec3::ZERO, SIZE - 1)
    }

    fn tile(&self, pos: BlockPos) -> &Tile {
        &self.columns[(pos.z / 16 * 4 + pos.x / 16) as usize].1.tiles[pos.y as usize / 16]
    }

    pub fn tile_mut(&mut self, pos: BlockPos) -> &mut Tile {
        &mut self.columns[(pos.z / 16 * 4 + pos.x / 16) as usize].1.tiles[pos.y as usize / 16]
    }

    pub fn grid(&self) -> TileGrid {
        let tile = |pos: BlockPos| {
            if Self::bounds().contains(pos) { self.tile(pos).clone() } else { Tile::outside(self.has_sky) }
        };
        TileGrid::gather(Self::bounds().grown(1), |pos| Some(tile(pos.origin()))).unwrap()
    }

    /// Lights chunks `span` columns wide one by one, then joins them.
    pub fn light_in_chunks(&mut self, span: i32) {
        for corner in ColumnPos::default().square(4 / span) {
            let indices =
                ColumnPos::new(corner.x * span, corner.z * span).square(span).map(|pos| (pos.z * 4 + pos.x) as usize);
            let mut chunk: Vec<_> = indices.clone().map(|index| self.columns[index].clone()).collect();
            first_light(&mut chunk, &self.tables, self.has_sky);
            indices.zip(chunk).for_each(|(index, column)| self.columns[index] = column);
        }
        join_light(&self.columns, &self.tables, self.has_sky)
            .into_iter()
            .for_each(|relit| relit.apply(&mut self.columns));
    }

    pub fn edit(&mut self, edits: impl IntoIterator<Item = (BlockPos, Block)>, with_sky: bool) -> Update {
        let mut before = HashMap::new();
        for (pos, block) in edits {
            before.entry(pos.tile()).or_insert_with(|| self.tile(pos).blocks.clone());
            self.tile_mut(pos).blocks.set(pos.cell(), block);
        }
        let mut update = relight(&self.columns, &before, &self.tables, ChunkLayout::new(16, 48, 0), with_sky);
        update.relit.drain(..).for_each(|relit| relit.apply(&mut self.columns));
        update
    }

    pub fn assert_light_is_right(&self, context: &str) {
        let index = |pos: BlockPos| ((pos.y * SIZE.z + pos.z) * SIZE.x + pos.x) as usize;
        // One layer of air lies above the world, and only shines straight down.
        let mut blocks: Vec<Block> = Self::bounds().iter().map(|pos| self.tile(pos).blocks.get(pos.cell())).collect();
        blocks.extend(vec![Block::AIR; (SIZE.x * SIZE.z) as usize]);
        let traits = |pos| self.tables.traits(blocks[index(pos)]);
        let closed =
            |pos: BlockPos, face| self.tables.closes_light(blocks[index(pos)], face, blocks[index(pos.neighbor(face))]);
        for channel in [Channel::Sky, Channel::Block] {
            let mut light = vec![0_u8; blocks.len()];
            let mut queue = VecDeque::new();
            if channel == Channel::Block {
                queue.extend(Self::bounds().iter().map(|pos| (pos, traits(pos).emission)));
            } else if self.has_sky {
                for mut pos in BlockBox::new((0, SIZE.y, 0), (63, SIZE.y, 63)).iter() {
                    queue.push_back((pos, 15));
                    while pos.y > 0 && traits(pos.neighbor(Face::NegY)).opacity == 0 && !closed(pos, Face::NegY) {
                        pos.y -= 1;
                        queue.push_back((pos, 15));
                    }
                }
            }
            while let Some((pos, level)) = queue.pop_front() {
                if level > light[index(pos)] {
                    light[index(pos)] = level;
                    for face in Face::ALL
                        .into_iter()
                        .filter(|&face| Self::bounds().contains(pos.neighbor(face)) && !closed(pos, face))
                    {
                        queue.push_back((
                            pos.neighbor(face),
                            level.saturating_sub(traits(pos.neighbor(face)).opacity.max(1)),
                        ));
                    }
                }
            }
            for pos in Self::bounds().iter() {
                let found = self.tile(pos).light[channel as usize].get(pos.cell());
                assert_eq!(found, light[index(pos)], "{channel:?} light at {pos} after {context}");
            }
        }
    }
}
