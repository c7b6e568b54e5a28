//! What stands along a village's streets.

use super::{CHEST, Drawing, level};
use crate::{coords::Face, structure::Piece};

const STOREY: i32 = 4;

/// A timber-framed house with a gabled roof. Its walls start at x = 1 and z = 1, under the eaves.
pub(super) struct House {
    pub name: &'static str,
    /// Both are odd. One with an upper storey is at least 9 wide.
    pub width: i32,
    pub depth: i32,
    pub storeys: i32,
    /// The block that the roof's stairs and slabs are named after.
    pub roof: &'static str,
}

impl House {
    pub fn piece(&self) -> Piece {
        let Self { width, depth, .. } = *self;
        let (door, eaves, pitch) = (self.door(), self.eaves(), self.pitch());
        let mut house = Drawing::new((width + 2, eaves + pitch + 2, depth + 2));
        house.fill((0, 1, 0), (width + 1, eaves + pitch + 1, depth + 1), "air");
        house.fill((1, 0, 1), (width, 0, depth), "cobblestone");
        for storey in 0..self.storeys {
            self.draw_storey(&mut house, storey * STOREY);
        }
        house.walls((1, 1, 1), (width, 1, depth), "cobblestone");
        house.posts((1, 1, 1), (width, eaves, depth), "dark_log");
        self.draw_roof(&mut house);
        house.fill((width - 1, 1, depth - 1), (width - 1, eaves + pitch + 1, depth - 1), "bricks");
        if self.storeys > 1 {
            house.fill((2, STOREY, depth - 1), (4, STOREY, depth - 1), "air");
            for step in 0..STOREY {
                house.set((2 + step, 1 + step, depth - 1), "stairs[facing=east]");
            }
        }

        house.set((door, 0, 0), "path");
        house.set((door, 1, 1), "door[facing=south,half=lower]");
        house.set((door, 2, 1), "door[facing=south,half=upper]");
        house.set((door, 3, 0), "wall_torch[facing=north]");
        house.set((2, 1, 2), "chest");
        house.fill((width - 1, 1, 2), (width - 1, 2, 2), "bookcase");
        house.piece(self.name, level(3)).with_entrance((door, 0, 0), Face::NegZ).with_marker(CHEST, (2, 1, 2))
    }

    fn door(&self) -> i32 {
        (self.width + 1) / 2
    }

    fn eaves(&self) -> i32 {
        self.storeys * STOREY
    }

    /// The rows of stairs on each side of the ridge, which is also the ridge's z.
    fn pitch(&self) -> i32 {
        (self.depth + 1) / 2
    }

    fn draw_storey(&self, house: &mut Drawing, floor: i32) {
        let Self { width, depth, .. } = *self;
        let (door, beam) = (self.door(), floor + STOREY);
        house.fill((2, floor, 2), (width - 1, floor, depth - 1), "planks");
        house.walls((1, floor + 1, 1), (width, beam, depth), "plaster");
        for z in [1, depth] {
            house.fill((1, beam, z), (width, beam, z), "dark_log[axis=x]");
            for x in [door - 2, door + 2] {
                house.set((x, floor + 2, z), "glass_pane");
            }
        }
        for x in [1, width] {
            house.fill((x, beam, 2), (x, beam, depth - 1), "dark_log[axis=z]");
            house.set((x, floor + 2, self.pitch()), "glass_pane");
        }
        house.set((door, floor + 3, 2), "wall_torch[facing=south]");
    }

    fn draw_roof(&self, house: &mut Drawing) {
        let Self { width, depth, roof, .. } = *self;
        let (eaves, pitch) = (self.eaves(), self.pitch());
        for row in 0..pitch {
            let y = eaves + row;
            for (z, facing) in [(row, "south"), (depth + 1 - row, "north")] {
                house.fill((0, y, z), (width + 1, y, z), &format!("{roof}_stairs[facing={facing}]"));
            }
            if row > 0 {
                house.fill((1, y, row + 1), (1, y, depth - row), "plaster");
                house.fill((width, y, row + 1), (width, y, depth - row), "plaster");
            }
        }
        let ridge = eaves + pitch;
        house.fill((0, ridge - 1, pitch), (width + 1, ridge - 1, pitch), "dark_log[axis=x]");
        house.fill((0, ridge, pitch), (width + 1, ridge, pitch), &format!("{roof}_slab"));
    }
}

/// A stone tower with a lit gallery.
pub(super) fn watchtower() -> Piece {
    let mut tower = Drawing::new((7, 19, 7));
    tower.fill((0, 1, 0), (6, 18, 6), "air");
    tower.fill((1, 0, 1), (5, 12, 5), "stone_bricks");
    tower.posts((1, 0, 1), (5, 11, 5), "cobblestone");
    tower.spiral((3, 1, 3), 12, 0);
    for (cell, y) in [((5, 3), 4), ((3, 5), 9), ((1, 3), 6), ((3, 1), 7)] {
        tower.set((cell.0, y, cell.1), "glass_pane");
    }
    tower.walls((0, 12, 0), (6, 12, 6), "planks");
    tower.walls((0, 13, 0), (6, 13, 6), "fence");
    tower.posts((0, 13, 0), (6, 15, 6), "dark_log");
    tower.fill((0, 16, 0), (6, 16, 6), "shale_slab");
    tower.fill((1, 16, 1), (5, 16, 5), "shale");
    tower.fill((2, 17, 2), (4, 17, 4), "shale");
    tower.set((3, 18, 3), "shale_slab");
    tower.set((3, 13, 3), "lamp");
    tower.set((3, 0, 0), "path");
    tower.fill((3, 1, 1), (3, 3, 1), "air");
    tower.piece("watchtower", level(3)).with_entrance((3, 0, 0), Face::NegZ)
}

/// Wheat on both sides of a ditch.
pub(super) fn field() -> Piece {
    let mut field = Drawing::new((11, 5, 9));
    field.fill((0, 1, 0), (10, 4, 8), "air");
    field.walls((0, 0, 0), (10, 0, 8), "log");
    field.fill((1, 0, 1), (9, 0, 7), "tilled_soil");
    field.fill((1, 1, 1), (9, 1, 7), "wheat[age=7]");
    field.fill((5, 0, 1), (5, 0, 7), "water");
    field.fill((5, 1, 1), (5, 1, 7), "air");
    field.posts((0, 1, 0), (10, 1, 8), "fence");
    field.piece("field", level(2)).with_entrance((5, 0, 0), Face::NegZ)
}
