//! A small world for tests, and the slow, obvious way to light it.

use super::{
    first_light,
    join::join_light,
    update::{Update, relight},
};
use crate::{
    block::{Block, BlockDefinition, BlockRegistry, BlockSet, Tables},
    coords::{BlockBox, BlockPos, ChunkLayout, ColumnPos, Face, TILE},
    storage::{Channel, Column, MAX_LIGHT, Tile, TileGrid},
};
use bevy::{math::IVec3, platform::collections::HashMap};
use fastrand::Rng;
use std::{collections::VecDeque, sync::Arc};

const COLUMNS_PER_EDGE: i32 = 4;
const TILES_PER_COLUMN: i32 = 3;
const SIZE: IVec3 = IVec3::new(COLUMNS_PER_EDGE * TILE, TILES_PER_COLUMN * TILE, COLUMNS_PER_EDGE * TILE);
/// What random scenes are made of. A name that is repeated is chosen more often.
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

/// What [`Scene::add_colors`] adds to them.
const COLORED_BLOCKS: [&str; 9] = [
    "red_lamp",
    "green_lamp",
    "blue_lamp",
    "red_stained_glass",
    "cyan_stained_glass",
    "ember",
    "haze",
    "shade",
    "violet_slab",
];

/// 4×4 columns from the origin, three tiles high.
pub struct Scene {
    pub columns: Vec<(ColumnPos, Column)>,
    pub tables: Arc<Tables>,
    pub has_sky: bool,
    choices: Vec<Block>,
    /// Those that are checked.
    channels: &'static [Channel],
}

impl Scene {
    pub fn registry() -> BlockRegistry {
        let registry = BlockRegistry::default();
        let smoke = BlockDefinition::new("smoke").layer(crate::block::Layer::Translucent).opacity(4);
        let slab = BlockDefinition::new("glowing_slab").model("slab").property("type", ["bottom"]).emission(9);
        let clear = |name: &str| BlockDefinition::new(name).layer(crate::block::Layer::Translucent);
        let ember = clear("ember").emission_rgb([13, 7, 2]);
        let haze = clear("haze").opacity(2).filter([0, 3, 6]);
        let shade = clear("shade").filter([15; 3]);
        let violet = BlockDefinition::new("violet_slab").model("slab").emission_rgb([8, 0, 12]).filter([0, 5, 0]);
        registry.define(BlockSet::from_iter([smoke, slab, ember, haze, shade, violet])).unwrap();
        registry
    }

    pub fn empty(registry: &BlockRegistry, has_sky: bool) -> Self {
        let column = Column { tiles: vec![Tile::default(); TILES_PER_COLUMN as usize], keeps_light: false };
        let columns = ColumnPos::default().square(COLUMNS_PER_EDGE).map(|pos| (pos, column.clone())).collect();
        let choices = BLOCKS.iter().filter_map(|name| registry.get(name).ok()).collect();
        Self { columns, tables: registry.tables(), has_sky, choices, channels: &[Channel::Sky, Channel::Block] }
    }

    pub fn random(registry: &BlockRegistry, rng: &mut Rng, has_sky: bool) -> Self {
        let mut scene = Self::empty(registry, has_sky);
        let top = if rng.bool() { SIZE.y } else { 28 };
        for round in 0..400 {
            let corner = BlockPos::new(rng.i32(-4..SIZE.x), rng.i32(0..top), rng.i32(-4..SIZE.z));
            // Broad slabs first, to make roofs and caves, and then specks.
            let longest = if round < 90 { 20 } else { 2 };
            let area =
                BlockBox::new(corner, corner + IVec3::new(rng.i32(0..longest), rng.i32(0..4), rng.i32(0..longest)));
            let block = scene.random_block(rng);
            for pos in area.iter().filter(|&pos| Self::bounds().contains(pos)) {
                scene.tile_mut(pos).blocks.set(pos.cell(), block);
            }
        }
        scene
    }

    /// Scatters coloured lamps and filters over the western half, so that colour meets white. Edits then use them too.
    pub fn add_colors(&mut self, registry: &BlockRegistry, rng: &mut Rng) {
        let colored = COLORED_BLOCKS.map(|name| registry.get(name).unwrap());
        for block in colored.repeat(3) {
            let center = BlockPos::new(rng.i32(0..SIZE.x / 2), rng.i32(0..SIZE.y), rng.i32(0..SIZE.z));
            let reach = if self.tables.traits(block).emission > 0 { 0 } else { rng.u32(0..4) };
            for pos in BlockBox::around(center, reach).iter().filter(|&pos| Self::bounds().contains(pos)) {
                self.tile_mut(pos).blocks.set(pos.cell(), block);
            }
        }
        self.choices.extend(colored);
        self.channels = &[Channel::Sky, Channel::Red, Channel::Green, Channel::Blue];
    }

    pub fn random_edits(&self, rng: &mut Rng) -> Vec<(BlockPos, Block)> {
        let mut edits = Vec::new();
        for _ in 0..rng.usize(1..12) {
            let corner = BlockPos::new(rng.i32(0..SIZE.x), rng.i32(0..SIZE.y), rng.i32(0..SIZE.z));
            let area = BlockBox::around(corner, rng.u32(0..3));
            let block = self.random_block(rng);
            edits.extend(area.iter().filter(|&pos| Self::bounds().contains(pos)).map(|pos| (pos, block)));
        }
        edits
    }

    fn random_block(&self, rng: &mut Rng) -> Block {
        self.choices[rng.usize(..self.choices.len())]
    }

    fn bounds() -> BlockBox {
        BlockBox::new(IVec3::ZERO, SIZE - 1)
    }

    fn tile(&self, pos: BlockPos) -> &Tile {
        let (_, column) = &self.columns[column_index(pos.column())];
        &column.tiles[(pos.y / TILE) as usize]
    }

    pub fn tile_mut(&mut self, pos: BlockPos) -> &mut Tile {
        let (_, column) = &mut self.columns[column_index(pos.column())];
        &mut column.tiles[(pos.y / TILE) as usize]
    }

    pub fn grid(&self) -> TileGrid {
        let tile = |pos: BlockPos| {
            if Self::bounds().contains(pos) { self.tile(pos).clone() } else { Tile::outside(self.has_sky) }
        };
        TileGrid::gather(Self::bounds().grown(1), |pos| Some(tile(pos.origin()))).unwrap()
    }

    /// Lights chunks `span` columns wide one by one, then joins them.
    pub fn light_in_chunks(&mut self, span: i32) {
        for chunk in ColumnPos::default().square(COLUMNS_PER_EDGE / span) {
            let indices = ColumnPos::new(chunk.x * span, chunk.z * span).square(span).map(column_index);
            let mut columns: Vec<_> = indices.clone().map(|index| self.columns[index].clone()).collect();
            first_light(&mut columns, &self.tables, self.has_sky);
            for (index, column) in indices.zip(columns) {
                self.columns[index] = column;
            }
        }
        for relit in join_light(&self.columns, &self.tables, self.has_sky) {
            relit.apply(&mut self.columns);
        }
    }

    pub fn edit(&mut self, edits: impl IntoIterator<Item = (BlockPos, Block)>, with_sky: bool) -> Update {
        let mut before = HashMap::new();
        for (pos, block) in edits {
            before.entry(pos.tile()).or_insert_with(|| self.tile(pos).blocks.clone());
            self.tile_mut(pos).blocks.set(pos.cell(), block);
        }
        let layout = ChunkLayout::new(TILE as u32, SIZE.y as u32, 0);
        let mut update = relight(&self.columns, &before, &self.tables, layout, with_sky);
        for relit in update.relit.drain(..) {
            relit.apply(&mut self.columns);
        }
        update
    }

    pub fn assert_light_is_right(&self, context: &str) {
        for &channel in self.channels {
            let naive = NaiveLighting::of(self, channel);
            let sources = match channel {
                Channel::Sky if self.has_sky => naive.sunlit_cells(),
                Channel::Sky => VecDeque::new(),
                _ => naive.emitters(),
            };
            self.assert_levels(channel, &naive.flood(sources, |_| true), context);
        }
    }

    /// For each channel, the level of every cell once its light has spread into the columns that take any.
    pub fn naive_joins(&self) -> Vec<(Channel, Vec<u8>)> {
        self.channels.iter().map(|&channel| (channel, self.naive_join(channel))).collect()
    }

    fn naive_join(&self, channel: Channel) -> Vec<u8> {
        let present = Self::bounds().iter().map(|pos| (pos, self.tile(pos).light[channel].get(pos.cell())));
        let takes_light = |pos: BlockPos| !self.columns[column_index(pos.column())].1.keeps_light;
        NaiveLighting::of(self, channel).flood(present.collect(), takes_light)
    }

    pub fn assert_levels(&self, channel: Channel, levels: &[u8], context: &str) {
        for pos in Self::bounds().iter() {
            let found = self.tile(pos).light[channel].get(pos.cell());
            assert_eq!(found, levels[block_index(pos)], "{channel:?} light at {pos} after {context}");
        }
    }
}

fn column_index(pos: ColumnPos) -> usize {
    (pos.z * COLUMNS_PER_EDGE + pos.x) as usize
}

fn block_index(pos: BlockPos) -> usize {
    ((pos.y * SIZE.z + pos.z) * SIZE.x + pos.x) as usize
}

/// Cells, each with a level that it is offered.
type Offers = VecDeque<(BlockPos, u8)>;

/// The rules of light, followed one cell at a time.
struct NaiveLighting<'a> {
    /// By [`block_index`]. One layer of air lies above the world, and only shines straight down.
    blocks: Vec<Block>,
    tables: &'a Tables,
    channel: Channel,
}

impl<'a> NaiveLighting<'a> {
    fn of(scene: &'a Scene, channel: Channel) -> Self {
        let mut blocks: Vec<Block> = Scene::bounds().iter().map(|pos| scene.tile(pos).blocks.get(pos.cell())).collect();
        blocks.extend(vec![Block::AIR; (SIZE.x * SIZE.z) as usize]);
        Self { blocks, tables: &scene.tables, channel }
    }

    fn block(&self, pos: BlockPos) -> Block {
        self.blocks[block_index(pos)]
    }

    fn opacity(&self, pos: BlockPos) -> u8 {
        let info = self.tables.info(self.block(pos));
        self.color().map_or(info.opacity(), |color| info.opacity_rgb()[color])
    }

    fn emission(&self, pos: BlockPos) -> u8 {
        let info = self.tables.info(self.block(pos));
        self.color().map_or(info.emission(), |color| info.emission_rgb()[color])
    }

    fn color(&self) -> Option<usize> {
        Channel::COLORS.iter().position(|&color| color == self.channel)
    }

    fn is_closed(&self, pos: BlockPos, face: Face) -> bool {
        self.tables.closes_light(self.block(pos), face, self.block(pos.neighbor(face)))
    }

    fn emitters(&self) -> Offers {
        Scene::bounds().iter().map(|pos| (pos, self.emission(pos))).collect()
    }

    fn sunlit_cells(&self) -> Offers {
        let mut offers = Offers::new();
        for mut pos in BlockBox::new((0, SIZE.y, 0), (SIZE.x - 1, SIZE.y, SIZE.z - 1)).iter() {
            offers.push_back((pos, MAX_LIGHT));
            while pos.y > 0 && self.opacity(pos.neighbor(Face::NegY)) == 0 && !self.is_closed(pos, Face::NegY) {
                pos.y -= 1;
                offers.push_back((pos, MAX_LIGHT));
            }
        }
        offers
    }

    /// The level of every cell, by [`block_index`].
    fn flood(&self, mut offers: Offers, takes_light: impl Fn(BlockPos) -> bool) -> Vec<u8> {
        let mut levels = vec![0_u8; self.blocks.len()];
        while let Some((pos, level)) = offers.pop_front() {
            if level <= levels[block_index(pos)] {
                continue;
            }
            levels[block_index(pos)] = level;
            for face in Face::ALL {
                let neighbor = pos.neighbor(face);
                if Scene::bounds().contains(neighbor) && takes_light(neighbor) && !self.is_closed(pos, face) {
                    let cost = self.opacity(neighbor).max(1);
                    offers.push_back((neighbor, level.saturating_sub(cost)));
                }
            }
        }
        levels
    }
}
