//! The villages and dungeons of Highlands, and the tools that their pieces are drawn with.

mod dungeon;
mod houses;
mod village;

pub(super) use dungeon::Dungeon;
pub(super) use village::Village;

use crate::{
    coords::BlockBox,
    prefab::Prefab,
    structure::{Fit, Loot, Piece, Site},
};
use bevy::prelude::*;

const DRAWN_INSIDE: &str = "the built-in pieces are drawn inside their boxes";
/// The marker of a chest.
const CHEST: &str = "chest";

type Cell = (i32, i32, i32);

/// A prefab that is being drawn. North is the front.
struct Drawing(Prefab);

impl Drawing {
    fn new(size: Cell) -> Self {
        Self(Prefab::new(size).expect(DRAWN_INSIDE))
    }

    fn set(&mut self, cell: Cell, state: &str) {
        self.fill(cell, cell, state);
    }

    fn fill(&mut self, from: Cell, to: Cell, state: &str) {
        self.0.fill(BlockBox::new(from, to), state).expect(DRAWN_INSIDE);
    }

    /// The four sides of a box. `from` is its lowest corner.
    fn walls(&mut self, from: Cell, to: Cell, state: &str) {
        self.fill(from, (to.0, to.1, from.2), state);
        self.fill(from, (from.0, to.1, to.2), state);
        self.fill((from.0, from.1, to.2), to, state);
        self.fill((to.0, from.1, from.2), to, state);
    }

    /// The four upright edges of a box.
    fn posts(&mut self, from: Cell, to: Cell, state: &str) {
        for (x, z) in [(from.0, from.2), (to.0, from.2), (from.0, to.2), (to.0, to.2)] {
            self.fill((x, from.1, z), (x, to.1, z), state);
        }
    }

    /// Clears the ring around a pillar that stands at `foot`, and winds steps up it, two for each layer.
    ///
    /// Step 0 is north of the pillar, and this flight begins with `first_step`.
    fn spiral(&mut self, foot: Cell, layers: i32, first_step: i32) {
        const RING: [(i32, i32); 8] = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];
        const HALVES: [&str; 2] = ["stone_slab[type=bottom]", "stone_slab[type=top]"];

        let (x, y, z) = foot;
        self.fill((x - 1, y, z - 1), (x + 1, y + layers - 1, z + 1), "air");
        self.fill(foot, (x, y + layers - 1, z), "stone_bricks");
        for step in 0..2 * layers {
            let (east, south) = RING[(first_step + step) as usize % RING.len()];
            self.set((x + east, y + step / 2, z + south), HALVES[step as usize % 2]);
        }
    }

    fn piece(self, name: &str, fit: Fit) -> Piece {
        Piece::new(name, self.0).with_fit(fit)
    }
}

fn level(max_step: u32) -> Fit {
    Fit::Level { max_step, foundation: "cobblestone".to_owned() }
}

fn fill_chests(site: &mut Site, table: &str) -> Result {
    for chest in site.markers(CHEST) {
        let seed = site.random(0..i32::MAX) as u32;
        site.attach(chest, Loot::new(table, seed))?;
    }
    Ok(())
}
