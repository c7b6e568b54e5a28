//! What the world must hold, and the comparisons with it.

use super::{
    source::{GROUND, MAX_Y, MIN_Y, column_box},
    steps::arena,
};
use crate::{model::Model, support::Game};
use bevy::prelude::*;
use bevy_strata::{coords::ColumnPos, prelude::*, world::BlockEntity};
use std::collections::{BTreeMap, BTreeSet};

/// Light carries an edit this far.
const LIGHT_REACH: u32 = 16;

#[derive(Component, Reflect)]
#[reflect(Component)]
pub struct Coins(pub u32);

/// The arena and all that its light reaches, over the world's whole height.
pub fn lit_area() -> BlockBox {
    let area = arena().grown(LIGHT_REACH);
    BlockBox::new(BlockPos { y: MIN_Y, ..area.min() }, BlockPos { y: MAX_Y, ..area.max() })
}

/// It serves every app of a run, since the ids of the built-in blocks are the same in every registry.
pub struct Expected {
    blocks: Model,
    registry: BlockRegistry,
    coins: BTreeMap<BlockPos, u32>,
    /// Wherever a block entity has been, so that one which comes back is noticed.
    sites: BTreeSet<BlockPos>,
}

impl Expected {
    pub fn new(game: &Game) -> Self {
        Self {
            blocks: Model::new(game, lit_area(), GROUND),
            registry: game.world().resource::<BlockRegistry>().clone(),
            coins: BTreeMap::new(),
            sites: BTreeSet::new(),
        }
    }

    pub fn block(&self, pos: BlockPos) -> Block {
        self.blocks.block(pos)
    }

    /// Returns how many blocks changed.
    pub fn fill(&mut self, area: BlockBox, state: &str) -> u64 {
        let Self { blocks, registry, coins, .. } = self;
        let block = registry.get(state).unwrap();
        let info = registry.info(block);
        coins.retain(|&pos, _| !area.contains(pos) || registry.info(blocks.block(pos)).name() == info.name());
        blocks.paint(area, |_, _| block)
    }

    pub fn revise(&mut self, column: ColumnPos, features: &[(BlockBox, &str)]) {
        let whole = column_box(column);
        self.fill(whole, "stone");
        self.fill(BlockBox::new(column.corner(GROUND), whole.max()), "air");
        for &(area, state) in features {
            self.fill(area, state);
        }
    }

    pub fn set_coins(&mut self, pos: BlockPos, coins: u32) {
        self.coins.insert(pos, coins);
        self.sites.insert(pos);
    }

    /// The block of one of the block entities, if there are any.
    pub fn owner(&self, nth: usize) -> Option<BlockPos> {
        self.coins.keys().copied().cycle().nth(nth)
    }

    /// Compares the blocks, surface heights and block entities of a loaded column.
    pub fn assert_column(&self, game: &mut Game, column: ColumnPos) {
        let area = column_box(column);
        game.read(|voxels| {
            let snapshot = voxels.snapshot(area).unwrap();
            for pos in area.iter() {
                let (found, expected) = (snapshot.block(pos).unwrap(), self.block(pos));
                assert!(found == expected, "{pos} is {}, not {}", self.state(found), self.state(expected));
            }
            for top in BlockBox::new(column.corner(MAX_Y), area.max()).iter() {
                let surface = (MIN_Y..=MAX_Y).rfind(|&y| self.block(BlockPos { y, ..top }) != Block::AIR);
                assert_eq!(voxels.surface_height(top.x, top.z), Ok(surface), "the surface under {top}");
            }
        });
        for &pos in self.sites.iter().filter(|pos| pos.column() == column) {
            let entity = game.read(|voxels| voxels.block_entity(pos)).unwrap();
            let found = entity.map(|entity| game.world().get::<Coins>(entity).expect("the entity has its data").0);
            assert_eq!(found, self.coins.get(&pos).copied(), "the coins at {pos}");
        }
    }

    /// Compares light, and counts the block entities. All of [`lit_area`] must be loaded and settled.
    pub fn assert_whole(&self, game: &mut Game) {
        self.blocks.assert_matches(game, "after settling");
        assert_eq!(game.count::<BlockEntity>(), self.coins.len(), "the number of block entities");
    }

    fn state(&self, block: Block) -> String {
        self.registry.info(block).state().to_owned()
    }
}
