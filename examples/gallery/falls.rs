//! A spring on a crag, whose stream runs to the edge and falls into the lake.

use crate::plan::Plan;

/// The height of the lake's top block, and that of the stream.
const LAKE: i32 = 31;
const STREAM: i32 = 37;
/// The stream runs west, from the first x to the second.
const SPRING: i32 = 23;
const BRINK: i32 = 18;

pub fn build(plan: &mut Plan) {
    // Each step is narrower and higher than the last.
    for (spread, top) in [(2, LAKE + 2), (1, LAKE + 4), (0, STREAM)] {
        let (from, to) = ((BRINK + 1, -4 - spread), (SPRING + 2 + spread, spread));
        plan.fill((from.0, LAKE - 3, from.1), (to.0, top - 1, to.1), "stone");
        plan.fill((from.0, top, from.1), (to.0, top, to.1), "grass");
    }
    for (x, z, plant) in [(19, -4, "fern"), (21, 0, "tall_grass"), (23, -4, "red_flower"), (24, -1, "tall_grass")] {
        plan.set((x, STREAM + 1, z), plant);
    }
    plan.fill((SPRING, STREAM, -3), (SPRING, STREAM, -1), "water");
    for x in BRINK..SPRING {
        plan.fill((x, STREAM, -3), (x, STREAM, -1), &format!("flowing_water[level={}]", SPRING - x));
    }
    plan.fill((BRINK, LAKE + 1, -3), (BRINK, STREAM - 1, -1), "flowing_water[level=8]");
    plan.fill((BRINK - 3, LAKE - 2, -4), (BRINK, LAKE, 0), "water");
}
