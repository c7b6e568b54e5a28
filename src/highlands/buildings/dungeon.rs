//! A ruin over a winding stair, which leads down to halls, passages and vaults.

use super::{CHEST, Cell, Drawing, fill_chests, level};
use crate::{
    coords::{BlockBox, Face},
    split_mix::hash,
    structure::{Fit, Grid, Kit, Piece, Site, Structure},
};
use bevy::prelude::*;
use std::sync::LazyLock;

const FEWEST_PIECES: usize = 10;
const STAIR_LAYERS: i32 = 23;
const BURIED: Fit = Fit::Buried { cover: 4 };

static KIT: LazyLock<Kit> = LazyLock::new(|| {
    Kit::default()
        .with("ruins", 1, ruin())
        .with("stairs", 1, winding_stair())
        .with("halls", 1, hall())
        .with("ways", 4, passage())
        .with("ways", 2, descent())
        .with("ways", 0, dead_end())
        .with("rooms", 2, hall().at_most(3))
        .with("rooms", 3, fork())
        .with("rooms", 2, library())
        .with("rooms", 2, vault())
        .with("rooms", 0, dead_end())
});

pub(crate) struct Dungeon {
    pub spacing: u32,
}

impl Structure for Dungeon {
    fn name(&self) -> &str {
        "dungeon"
    }

    fn grid(&self) -> Grid {
        Grid::new(self.spacing, 64).with_tries(3)
    }

    fn plan(&self, site: &mut Site) -> Result {
        let start = site.start(0);
        site.assemble(&KIT, "ruins", start, 8)?;
        if site.pieces().len() < FEWEST_PIECES {
            site.clear();
        }
        fill_chests(site, "dungeon")
    }
}

/// Fills a box with bricks, some of which have crumbled.
fn masonry(drawing: &mut Drawing, from: Cell, to: Cell) {
    drawing.fill(from, to, "stone_bricks");
    for pos in BlockBox::new(from, to).iter().filter(|pos| hash(pos.y as u64, pos.x, pos.z).is_multiple_of(5)) {
        drawing.set((pos.x, pos.y, pos.z), "mossy_cobblestone");
    }
}

/// A hollow box, with a doorway in the middle of each of `ways_on` and of its north side, which is its entrance.
fn room(name: &str, size: Cell, ways_on: &[Face], pool: &str, furnish: impl FnOnce(&mut Drawing)) -> Piece {
    let (east, top, south) = (size.0 - 1, size.1 - 1, size.2 - 1);
    let threshold = |side: Face| match side {
        Face::NegX => (0, 0, south / 2),
        Face::PosX => (east, 0, south / 2),
        Face::PosZ => (east / 2, 0, south),
        _ => (east / 2, 0, 0),
    };
    let mut room = Drawing::new(size);
    masonry(&mut room, (0, 0, 0), (east, top, south));
    room.fill((1, 1, 1), (east - 1, top - 1, south - 1), "air");
    room.fill((1, 0, 1), (east - 1, 0, south - 1), "shale");
    for &side in ways_on.iter().chain(&[Face::NegZ]) {
        let ((x, _, z), across) = (threshold(side), side.normal().abs());
        room.fill((x - across.z, 1, z - across.x), (x + across.z, 3, z + across.x), "air");
    }
    furnish(&mut room);
    let piece = room.piece(name, BURIED).with_entrance(threshold(Face::NegZ), Face::NegZ);
    ways_on.iter().fold(piece, |piece, &side| piece.with_exit(threshold(side), side, pool))
}

fn ruin() -> Piece {
    let mut ruin = Drawing::new((9, 8, 9));
    masonry(&mut ruin, (0, 0, 0), (8, 7, 8));
    ruin.fill((1, 1, 1), (7, 7, 7), "air");
    // The walls have fallen, most of all in their middles.
    for pos in BlockBox::new((0, 0, 0), (8, 0, 8)).iter() {
        let from_middle = (pos.x - 4).abs().min((pos.z - 4).abs());
        let standing = (2 * from_middle - 2 - (hash(0, pos.x, pos.z) % 3) as i32).max(0);
        ruin.fill((pos.x, 1 + standing, pos.z), (pos.x, 7, pos.z), "air");
    }
    ruin.spiral((4, 0, 4), 1, 2 * STAIR_LAYERS);
    ruin.fill((4, 1, 4), (4, 3, 4), "stone_bricks");
    ruin.set((4, 4, 4), "violet_crystal");
    ruin.piece("ruin", level(2)).with_exit((4, 0, 4), Face::NegY, "stairs")
}

fn winding_stair() -> Piece {
    let mut stair = Drawing::new((5, STAIR_LAYERS + 1, 5));
    masonry(&mut stair, (0, 0, 0), (4, STAIR_LAYERS, 4));
    stair.spiral((2, 1, 2), STAIR_LAYERS, 0);
    for y in (4..STAIR_LAYERS).step_by(8) {
        stair.set((2, y, 2), "amber_crystal");
    }
    stair.fill((2, 1, 0), (2, 3, 0), "air");
    let stair = stair.piece("winding stair", Fit::Rigid);
    stair.with_entrance((2, STAIR_LAYERS, 2), Face::PosY).with_exit((2, 0, 0), Face::NegZ, "halls")
}

fn hall() -> Piece {
    let hall = room("hall", (13, 9, 13), &[Face::NegX, Face::PosX, Face::PosZ], "ways", |hall| {
        hall.posts((3, 1, 3), (9, 7, 9), "limestone");
        hall.posts((3, 4, 3), (9, 4, 9), "azure_crystal");
        hall.fill((5, 1, 5), (7, 1, 7), "stone_slab");
        hall.set((6, 1, 6), "limestone");
        hall.set((6, 2, 6), "chest");
    });
    hall.with_marker(CHEST, (6, 2, 6))
}

fn passage() -> Piece {
    room("passage", (5, 5, 9), &[Face::PosZ], "rooms", |passage| passage.set((1, 3, 4), "wall_torch[facing=east]"))
}

fn fork() -> Piece {
    room("fork", (7, 6, 7), &[Face::NegX, Face::PosX], "ways", |fork| fork.set((3, 2, 6), "jade_crystal"))
}

fn library() -> Piece {
    let library = room("library", (9, 6, 9), &[], "", |library| {
        for x in [1, 7] {
            library.fill((x, 1, 2), (x, 4, 7), "bookcase");
        }
        library.set((4, 5, 4), "amber_crystal");
        library.set((4, 1, 7), "chest");
    });
    library.with_marker(CHEST, (4, 1, 7))
}

fn vault() -> Piece {
    let vault = room("vault", (7, 6, 7), &[], "", |vault| {
        vault.posts((1, 1, 1), (5, 1, 5), "gold_ore");
        vault.posts((1, 2, 1), (5, 2, 5), "violet_crystal");
        vault.set((3, 1, 5), "chest");
    });
    vault.with_marker(CHEST, (3, 1, 5))
}

/// A flight of stairs, five blocks down.
fn descent() -> Piece {
    const DROP: i32 = 5;

    let mut descent = Drawing::new((5, DROP + 6, DROP + 3));
    masonry(&mut descent, (0, 0, 0), (4, DROP + 5, DROP + 2));
    for z in 0..DROP + 3 {
        let floor = (DROP + 1 - z).clamp(0, DROP);
        descent.fill((1, floor + 1, z), (3, floor + 4, z), "air");
        if (1..=DROP).contains(&z) {
            descent.fill((1, floor, z), (3, floor, z), "stone_stairs[facing=north]");
        }
    }
    descent.set((0, 5, 4), "amber_crystal");
    let descent = descent.piece("descent", BURIED);
    descent.with_entrance((2, DROP, 0), Face::NegZ).with_exit((2, 0, DROP + 2), Face::PosZ, "rooms")
}

/// Walls up a doorway.
fn dead_end() -> Piece {
    let mut wall = Drawing::new((5, 5, 1));
    masonry(&mut wall, (0, 0, 0), (4, 4, 0));
    wall.piece("dead end", Fit::Rigid).with_entrance((2, 0, 0), Face::NegZ)
}
