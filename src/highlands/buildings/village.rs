//! Streets that branch from a well, with houses and fields along them.

use super::{
    CHEST, Drawing, fill_chests,
    houses::{House, field, watchtower},
    level,
};
use crate::{
    coords::Face,
    structure::{Fit, Grid, Kit, Piece, Site, Structure},
};
use bevy::prelude::*;
use std::sync::LazyLock;

const FEWEST_HOUSES: usize = 5;
const ROAD: Fit = Fit::Draped { max_step: 5 };

static KIT: LazyLock<Kit> = LazyLock::new(|| {
    let house = |name, width, depth, storeys, roof| House { name, width, depth, storeys, roof }.piece();
    Kit::default()
        .with("middle", 1, well())
        .with("main streets", 1, street())
        .with("streets", 3, street())
        .with("streets", 2, crossing())
        .with("streets", 0, house("cottage", 7, 5, 1, "thatch"))
        .with("lots", 4, house("cottage", 7, 5, 1, "thatch"))
        .with("lots", 4, house("house", 9, 7, 1, "roof_tile"))
        .with("lots", 3, house("townhouse", 9, 5, 2, "roof_tile"))
        .with("lots", 2, house("inn", 11, 7, 2, "shale").at_most(2))
        .with("lots", 2, watchtower().at_most(1))
        .with("lots", 3, field())
});

pub(crate) struct Village {
    pub spacing: u32,
}

impl Structure for Village {
    fn name(&self) -> &str {
        "village"
    }

    fn grid(&self) -> Grid {
        Grid::new(self.spacing, 80).with_tries(8)
    }

    fn plan(&self, site: &mut Site) -> Result {
        let start = site.start(0);
        let grass = site.context().registry().get("grass")?;
        if site.ground(start.x, start.z)?.is_none_or(|ground| ground.block != grass) {
            return Ok(());
        }
        site.assemble(&KIT, "middle", start, 5)?;
        // Each house has one chest.
        if site.markers(CHEST).len() < FEWEST_HOUSES {
            site.clear();
        }
        fill_chests(site, "village")
    }
}

/// A roofed well on a paved square.
fn well() -> Piece {
    let mut square = Drawing::new((11, 7, 11));
    square.fill((0, 1, 0), (10, 6, 10), "air");
    square.fill((0, 0, 0), (10, 0, 10), "path");
    square.fill((2, 0, 2), (8, 0, 8), "cobblestone");
    square.walls((4, 1, 4), (6, 1, 6), "mossy_cobblestone");
    square.set((5, 1, 5), "water");
    square.posts((4, 2, 4), (6, 3, 6), "fence");
    square.fill((3, 4, 3), (7, 4, 7), "roof_tile_slab");
    square.fill((4, 4, 4), (6, 4, 6), "roof_tile");
    square.set((5, 5, 5), "roof_tile_slab");
    square.posts((1, 1, 1), (9, 2, 9), "fence");
    square.posts((1, 3, 1), (9, 3, 9), "torch");
    let exits = [((5, 0, 0), Face::NegZ), ((5, 0, 10), Face::PosZ), ((0, 0, 5), Face::NegX), ((10, 0, 5), Face::PosX)];
    let well = square.piece("well", level(2));
    exits.into_iter().fold(well, |well, (cell, facing)| well.with_exit(cell, facing, "main streets"))
}

/// As long as the widest house, with a lot on each side.
fn street() -> Piece {
    let mut street = Drawing::new((5, 5, 13));
    street.fill((1, 0, 0), (3, 0, 12), "path");
    street.fill((0, 0, 6), (4, 0, 6), "path");
    for cell in [(1, 0, 2), (3, 0, 4), (2, 0, 8), (1, 0, 11)] {
        street.set(cell, "cobblestone");
    }
    street.set((0, 0, 11), "cobblestone");
    street.fill((0, 1, 11), (0, 3, 11), "fence");
    street.set((0, 4, 11), "lamp");
    street
        .piece("street", ROAD)
        .with_entrance((2, 0, 0), Face::NegZ)
        .with_exit((0, 0, 6), Face::NegX, "lots")
        .with_exit((4, 0, 6), Face::PosX, "lots")
        .with_exit((2, 0, 12), Face::PosZ, "streets")
}

fn crossing() -> Piece {
    let mut crossing = Drawing::new((5, 2, 5));
    crossing.fill((1, 0, 0), (3, 0, 4), "path");
    crossing.fill((0, 0, 1), (4, 0, 3), "path");
    crossing
        .piece("crossing", ROAD)
        .with_entrance((2, 0, 0), Face::NegZ)
        .with_exit((0, 0, 2), Face::NegX, "main streets")
        .with_exit((4, 0, 2), Face::PosX, "main streets")
        .with_exit((2, 0, 4), Face::PosZ, "main streets")
}
