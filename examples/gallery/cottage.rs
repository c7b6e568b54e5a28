//! The cottage on the headland, with its garden and jetty. The door faces north, across the lake.

use crate::plan::Plan;

pub fn build(plan: &mut Plan) {
    walls(plan);
    roof(plan);
    lights(plan);
    garden(plan);
    jetty(plan);
}

fn walls(plan: &mut Plan) {
    plan.fill((-18, 32, 10), (-10, 33, 16), "cobblestone");
    plan.fill((-18, 34, 10), (-10, 36, 16), "sandstone");
    plan.fill((-17, 33, 11), (-11, 36, 15), "air");
    plan.fill((-17, 32, 11), (-11, 32, 15), "planks");
    for x in [-18, -10] {
        plan.fill((x, 33, 10), (x, 36, 10), "log");
        plan.fill((x, 33, 16), (x, 36, 16), "log");
        plan.fill((x, 36, 11), (x, 36, 15), "log[axis=z]");
        plan.fill((x, 34, 12), (x, 35, 14), "glass_pane");
    }
    for x in [-17, -12] {
        plan.fill((x, 34, 10), (x + 1, 35, 10), "glass_pane");
    }
    plan.fill((-14, 33, 10), (-14, 34, 10), "air");
    plan.set((-14, 33, 15), "chest");
}

fn roof(plan: &mut Plan) {
    for step in 0..4 {
        let (y, north, south) = (36 + step, 9 + step, 17 - step);
        plan.fill((-19, y, north), (-9, y, north), "stairs[facing=south]");
        plan.fill((-19, y, south), (-9, y, south), "stairs[facing=north]");
        if step > 0 {
            for x in [-18, -10] {
                plan.fill((x, y, north + 1), (x, y, south - 1), "sandstone");
            }
        }
    }
    plan.fill((-19, 39, 13), (-9, 39, 13), "log[axis=x]");
    plan.fill((-19, 40, 13), (-9, 40, 13), "slab");
    plan.fill((-16, 37, 12), (-16, 41, 12), "bricks");
    plan.set((-16, 42, 12), "stone_slab");
}

fn lights(plan: &mut Plan) {
    for pos in [(-12, 35, 12), (-16, 35, 12), (-10, 37, 13)] {
        plan.set(pos, "lamp");
    }
    for x in [-15, -13] {
        plan.set((x, 34, 9), "wall_torch[facing=north]");
    }
    for z in [10, 16] {
        plan.set((-9, 35, z), "wall_torch[facing=east]");
    }
}

fn garden(plan: &mut Plan) {
    plan.fill((-6, 32, 10), (-6, 32, 16), "grass");
    plan.fill((-6, 33, 10), (-6, 33, 16), "fence");
    for z in [10, 16] {
        plan.fill((-9, 33, z), (-7, 33, z), "fence");
    }
    plan.set((-6, 34, 10), "torch");
    plan.fill((-9, 33, 11), (-9, 33, 15), "red_flower");
    plan.fill((-8, 33, 11), (-8, 33, 15), "yellow_flower");
    for x in [-17, -12] {
        plan.fill((x, 33, 9), (x + 1, 33, 9), "leaves");
    }
    plan.fill((-14, 32, 5), (-14, 32, 9), "gravel");
}

fn jetty(plan: &mut Plan) {
    plan.fill((-15, 32, -3), (-13, 32, 4), "slab");
    for x in [-16, -12] {
        for z in [-3, 1] {
            plan.fill((x, 24, z), (x, 32, z), "log");
        }
        plan.set((x, 33, -3), "fence");
        plan.set((x, 34, -3), "torch");
    }
}
