//! Takes profiles from real blocks.

use super::{
    caves::TALL_HOLLOW,
    cells::QUARTERS,
    looks::Kind,
    merging::{Width, merge},
};
use crate::{
    block::{Block, Tables},
    coords::{BlockPos, TILE},
    generation::{Profile, Span},
    storage::{BiomeTile, BlockTile, Column},
};
use bevy::math::IVec2;
use smallvec::SmallVec;

/// A span's body is the block this far down, which is under the usual soil.
pub(super) const BODY_DEPTH: i32 = 6;
/// A low hollow under a roof this many times as thick is a cave, whatever lies beside it.
const CAVE_ROOF: i32 = 3;

/// A column, ready to be measured at any x and z.
pub(super) struct Shafts<'a> {
    /// From the floor up.
    tiles: SmallVec<[(&'a BlockTile, &'a BiomeTile, Filling); 24]>,
    floor: i32,
    tables: &'a Tables,
}

#[derive(Clone, Copy, PartialEq)]
enum Filling {
    Empty,
    Solid,
    Mixed,
}

impl<'a> Shafts<'a> {
    pub fn new(tiles: impl Iterator<Item = (&'a BlockTile, &'a BiomeTile)>, floor: i32, tables: &'a Tables) -> Self {
        let filling_of = |blocks: &BlockTile| {
            if !blocks.holds(|block| Kind::of(block, tables).is_some()) {
                Filling::Empty
            } else if blocks.holds(|block| Kind::of(block, tables) != Some(Kind::Solid)) {
                Filling::Mixed
            } else {
                Filling::Solid
            }
        };
        Self { tiles: tiles.map(|(blocks, biomes)| (blocks, biomes, filling_of(blocks))).collect(), floor, tables }
    }

    pub fn of(column: &'a Column, floor: i32, tables: &'a Tables) -> Self {
        Self::new(column.tiles.iter().map(|tile| (&tile.blocks, &tile.biomes)), floor, tables)
    }

    /// All that stands in a square. `side` is a power of two.
    pub fn square(&self, corner: IVec2, side: i32) -> Profile {
        if side == 1 {
            return self.profile(corner);
        }
        let half = side / 2;
        let quarters = QUARTERS.map(|at| self.square(corner + at * half, half));
        merge(&quarters, if half == 1 { Width::Block } else { Width::Cell }, self.tables)
    }

    pub fn profile(&self, at: IVec2) -> Profile {
        let cell_at = |y: i32| BlockPos::new(at.x, y, at.y).cell();
        let mut descent = Descent::default();
        for (index, &(blocks, _, filling)) in self.tiles.iter().enumerate().rev() {
            let bottom = self.floor + index as i32 * TILE;
            if filling == Filling::Empty || (filling == Filling::Solid && descent.passes_solid_tile(bottom)) {
                continue;
            }
            for y in (bottom..bottom + TILE).rev() {
                let block = blocks.get(cell_at(y));
                if let Some(kind) = Kind::of(block, self.tables) {
                    descent.add(y, block, kind);
                }
            }
        }
        let Some((highest, _)) = descent.0.first() else { return Profile::default() };
        let y = highest.top - 1;
        let (_, biomes, _) = self.tiles[((y - self.floor) / TILE) as usize];
        descent.0.iter().rev().map(|&(span, _)| span).collect::<Profile>().in_biome(biomes.get(cell_at(y)))
    }
}

/// The spans met so far on the way down.
#[derive(Default)]
struct Descent(SmallVec<[(Span, Kind); 8]>);

impl Descent {
    /// Takes in a whole solid tile, unless one of its blocks would show.
    fn passes_solid_tile(&mut self, bottom: i32) -> bool {
        match self.0.last_mut() {
            Some((span, Kind::Solid)) if span.bottom == bottom + TILE && span.top - span.bottom >= BODY_DEPTH => {
                span.bottom = bottom;
                true
            }
            _ => false,
        }
    }

    #[inline]
    fn add(&mut self, y: i32, block: Block, kind: Kind) {
        if kind == Kind::Solid {
            self.close_cave_above(y);
        }
        match self.0.last_mut() {
            Some((span, its_kind)) if *its_kind == kind && span.bottom == y + 1 => {
                span.bottom = y;
                if span.top - y <= BODY_DEPTH {
                    span.body = block;
                }
            }
            _ => self.0.push((Span::new(y..y + 1, block), kind)),
        }
    }

    #[inline]
    fn close_cave_above(&mut self, y: i32) {
        let Some(index) = self.0.iter().rposition(|&(_, kind)| kind == Kind::Solid) else { return };
        let roof = &mut self.0[index].0;
        let height = roof.bottom - (y + 1);
        if height < TALL_HOLLOW && height * CAVE_ROOF <= roof.top - roof.bottom {
            roof.bottom = y + 1;
            self.0.truncate(index + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::block::BlockRegistry;

    #[test]
    fn skipping_tiles_changes_nothing_and_every_solid_block_lies_in_a_span() {
        let registry = BlockRegistry::default();
        let names = ["air", "stone", "air", "dirt", "glass", "leaves", "water", "tall_grass"];
        let blocks = names.map(|name| registry.get(name).unwrap());
        let (tables, biomes) = (registry.tables(), BiomeTile::default());
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let mut shaft = Vec::new();
            for _ in 0..Profile::MAX_SPANS {
                shaft.extend(vec![blocks[rng.usize(..blocks.len())]; rng.usize(1..40)]);
            }
            shaft.resize(320, Block::AIR);
            let tiles: Vec<_> = shaft.chunks(16).map(|layers| BlockTile::from_fn(|cell| layers[cell / 256])).collect();
            let mut shafts = Shafts::new(tiles.iter().map(|tile| (tile, &biomes)), -32, &tables);
            let profile = shafts.profile(IVec2::new(3, -5));

            shafts.tiles.iter_mut().for_each(|(.., filling)| *filling = Filling::Mixed);
            assert_eq!(profile, shafts.profile(IVec2::new(3, -5)));
            for (y, _) in (-32..).zip(&shaft).filter(|&(_, &block)| tables.traits(block).opaque_cube) {
                let span = profile.spans().iter().find(|span| (span.bottom..span.top).contains(&y)).unwrap();
                assert_eq!(span.block, shaft[(span.top + 31) as usize]);
            }
        }
    }
}
