//! A sealed crypt, in which coloured lamps mix and white ones shine through stained glass.

use crate::plan::Plan;

const FLOOR: i32 = 10;
const CEILING: i32 = 18;
const WEST: i32 = 30;
const EAST: i32 = 54;
const NORTH: i32 = 38;
const SOUTH: i32 = 60;

pub fn build(plan: &mut Plan) {
    plan.fill((WEST - 3, FLOOR, NORTH - 3), (EAST + 3, CEILING, SOUTH + 1), "stone_bricks");
    plan.fill((WEST, FLOOR + 1, NORTH), (EAST, CEILING - 1, SOUTH), "air");
    // A white floor shows the colours as they are.
    plan.fill((WEST, FLOOR, NORTH), (EAST, FLOOR, SOUTH), "snow");
    for (x, z, lamp) in [(37, 50, "red_lamp"), (42, 45, "green_lamp"), (47, 50, "blue_lamp")] {
        plan.set((x, FLOOR + 1, z), lamp);
        plan.set((x, FLOOR + 2, z), "stone_slab");
    }
    for (x, glass) in [(33, "magenta_stained_glass"), (42, "yellow_stained_glass"), (51, "cyan_stained_glass")] {
        window(plan, x, glass);
    }
    for x in [37, 47] {
        plan.fill((x, FLOOR + 1, NORTH + 3), (x, CEILING - 1, NORTH + 3), "stone_bricks");
        plan.fill((x, CEILING - 1, NORTH), (x, CEILING - 1, SOUTH), "log[axis=z]");
    }
}

/// In the north wall, with white lamps behind it.
fn window(plan: &mut Plan, x: i32, glass: &str) {
    for (z, state) in [(NORTH - 1, glass), (NORTH - 2, "lamp")] {
        plan.fill((x - 1, FLOOR + 1, z), (x + 1, FLOOR + 4, z), state);
        plan.set((x, FLOOR + 5, z), state);
    }
}
