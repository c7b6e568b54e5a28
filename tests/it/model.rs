//! A box of blocks in a plain array, lit and meshed in the slow, obvious way.

use crate::support::Game;
use bevy::prelude::*;
use bevy_strata::prelude::*;
use std::collections::{HashSet, VecDeque};

#[derive(Clone, Copy)]
struct Cell {
    block: Block,
    emission: u8,
    opacity: u8,
    /// Its layer, if it is a cube.
    cube: Option<Layer>,
}

/// Part of a world of flat stone under a sky, over the world's whole height.
///
/// Its light is exact as long as edits stay 16 blocks away from its sides. It knows nothing of
/// shapes that block light, such as slabs.
#[derive(Clone)]
pub struct Model {
    bounds: BlockBox,
    ground: i32,
    registry: BlockRegistry,
    /// In the order of `BlockBox::iter`.
    cells: Vec<Cell>,
}

impl Cell {
    fn new(block: Block, registry: &BlockRegistry) -> Self {
        let info = registry.info(block);
        Self { block, emission: info.emission(), opacity: info.opacity(), cube: info.is_cube().then(|| info.layer()) }
    }
}

impl Model {
    /// Stone below `y = ground`.
    pub fn new(game: &Game, bounds: BlockBox, ground: i32) -> Self {
        let registry = game.world().resource::<BlockRegistry>().clone();
        let [stone, air] = [game.block("stone"), Block::AIR].map(|block| Cell::new(block, &registry));
        let cells = bounds.iter().map(|pos| if pos.y < ground { stone } else { air }).collect();
        Self { bounds, ground, registry, cells }
    }

    fn index(&self, pos: BlockPos) -> usize {
        let min = self.bounds.min().as_ivec3();
        let (offset, size) = (pos.as_ivec3() - min, self.bounds.max().as_ivec3() - min + 1);
        ((offset.y * size.z + offset.z) * size.x + offset.x) as usize
    }

    fn cell(&self, pos: BlockPos) -> Cell {
        self.cells[self.index(pos)]
    }

    pub fn block(&self, pos: BlockPos) -> Block {
        self.cell(pos).block
    }

    /// Gives each block of `area` the result of `new(position, old)`, and returns how many changed.
    pub fn paint(&mut self, area: BlockBox, new: impl Fn(BlockPos, Block) -> Block) -> u64 {
        let mut changed = 0;
        for pos in area.iter() {
            let (index, block) = (self.index(pos), new(pos, self.block(pos)));
            changed += u64::from(self.cells[index].block != block);
            self.cells[index] = Cell::new(block, &self.registry);
        }
        changed
    }

    fn flood(&self, mut queue: VecDeque<(BlockPos, u8)>) -> Vec<u8> {
        let mut light = vec![0; self.cells.len()];
        while let Some((pos, level)) = queue.pop_front() {
            if level > light[self.index(pos)] {
                light[self.index(pos)] = level;
                let around = Face::ALL.map(|face| pos.neighbor(face)).into_iter();
                let entered = |next| (next, level.saturating_sub(self.cell(next).opacity.max(1)));
                queue.extend(around.filter(|&next| self.bounds.contains(next)).map(entered));
            }
        }
        light
    }

    fn sky_light(&self) -> Vec<u8> {
        let (min, max, mut seeds) = (self.bounds.min(), self.bounds.max(), VecDeque::new());
        for top in BlockBox::new(BlockPos { y: max.y, ..min }, max).iter() {
            for pos in (min.y..=max.y).rev().map(|y| BlockPos { y, ..top }) {
                let opacity = self.cell(pos).opacity;
                seeds.push_back((pos, 15 - opacity));
                if opacity > 0 {
                    break;
                }
            }
        }
        self.flood(seeds)
    }

    fn block_light(&self) -> Vec<u8> {
        self.flood(self.bounds.iter().map(|pos| (pos, self.cell(pos).emission)).collect())
    }

    /// Checks every block and both kinds of light of the default world.
    pub fn assert_matches(&self, game: &mut Game, context: &str) {
        let world = game.read(|voxels| voxels.snapshot(self.bounds)).unwrap();
        let (sky_light, block_light) = (self.sky_light(), self.block_light());
        for (index, pos) in self.bounds.iter().enumerate() {
            let light = world.light(pos).unwrap();
            assert_eq!(
                (world.block(pos).unwrap(), light.sky(), light.block()),
                (self.block(pos), sky_light[index], block_light[index]),
                "block, sky light and block light at {pos}, {context}"
            );
        }
    }

    /// The faces that can be seen of the cubes in `area`, which must not touch the model's edges.
    pub fn visible_faces(&self, area: BlockBox) -> HashSet<(BlockPos, Face)> {
        let is_visible = |&(pos, face): &(BlockPos, Face)| {
            let (own, front) = (self.cell(pos), self.cell(pos.neighbor(face)));
            let is_inner = own.cube == Some(Layer::Translucent) && own.block == front.block;
            own.cube.is_some() && front.cube != Some(Layer::Opaque) && !is_inner
        };
        area.iter().flat_map(|pos| Face::ALL.map(|face| (pos, face))).filter(is_visible).collect()
    }
}

impl Generator for Model {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        column.fill_layers(self.bounds.min().y..self.ground, column.context().registry().get("stone")?);
        for pos in column.bounds().intersection(self.bounds).into_iter().flat_map(BlockBox::iter) {
            // The ids of the built-in blocks are the same in every registry.
            column.set(pos, self.block(pos));
        }
        Ok(())
    }
}
