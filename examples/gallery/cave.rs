//! A sealed cavern under the meadow, lit only by torches and lava.

use crate::plan::Plan;
use bevy::prelude::*;
use bevy_strata::prelude::*;
use noise::{NoiseFn, Perlin};

const CENTER: BlockPos = BlockPos::new(0, 13, 45);
const RADII: Vec3 = vec3(16.0, 7.0, 9.0);
const FLOOR: i32 = 10;
const POOL: Vec2 = vec2(-6.0, 44.0);
const ORES: [&str; 6] = ["coal_ore", "iron_ore", "copper_ore", "gold_ore", "diamond_ore", "gravel"];

pub fn dig(plan: &mut Plan) {
    seed_ores(plan);
    hollow_out(plan);
    // A fall of lava feeds the pool.
    plan.fill((-8, FLOOR, 43), (-8, FLOOR, 44), "lava");
    plan.fill((-8, FLOOR + 1, 43), (-8, 19, 44), "flowing_lava[level=8]");
    for (x, z, height) in [(-2, 49, 3), (-1, 40, 2), (-11, 48, 4)] {
        plan.fill((x, FLOOR + 1, z), (x, FLOOR + height, z), "stone");
        plan.set((x + 1, FLOOR + 1, z), "stone_stairs[facing=west]");
        plan.fill((x - 1, 16, z), (x - 1, 20, z), "stone");
    }
    furnish(plan);
}

fn seed_ores(plan: &mut Plan) {
    let mut random = fastrand::Rng::with_seed(3);
    for ore in ORES.repeat(40) {
        let vein = CENTER + ivec3(random.i32(-18..18), random.i32(-4..8), random.i32(-11..11));
        for pos in BlockBox::new(vein, vein + IVec3::ONE).iter().filter(|_| random.f32() < 0.7) {
            plan.set(pos, ore);
        }
    }
}

fn hollow_out(plan: &mut Plan) {
    let noise = Perlin::new(2);
    for pos in BlockBox::new((-20, FLOOR, 33), (20, 21, 57)).iter() {
        let roughness = 0.15 * noise.get((pos.center() / 4.5).as_dvec3().to_array()) as f32;
        if pos.y == FLOOR {
            if pos.center().xz().distance(POOL) / 4.5 + roughness < 1.0 {
                plan.set(pos, "lava");
            }
        } else if ((pos.center() - CENTER.center()) / RADII).length() + roughness < 1.0 {
            plan.set(pos, "air");
        }
    }
}

/// What the miners left.
fn furnish(plan: &mut Plan) {
    for (z, brace, facing) in [(41, 42, "north"), (49, 48, "south")] {
        plan.fill((2, FLOOR + 1, z), (2, 15, z), "log");
        plan.set((3, 13, z), "wall_torch[facing=east]");
        plan.set((2, 15, brace), &format!("stairs[facing={facing},half=top]"));
    }
    plan.fill((2, 16, 38), (2, 16, 52), "log[axis=z]");
    plan.set((3, FLOOR + 1, 48), "chest");
    plan.fill((0, FLOOR + 1, 42), (0, FLOOR + 1, 44), "fence");
    plan.set((0, FLOOR + 2, 42), "torch");
    for (x, z) in [(-5, 50), (-12, 46), (-4, 39), (8, 49)] {
        plan.set((x, FLOOR + 1, z), "torch");
    }
    for (x, z) in [(3, 43), (4, 42), (1, 47)] {
        plan.set((x, FLOOR + 1, z), "mushroom");
    }
}
