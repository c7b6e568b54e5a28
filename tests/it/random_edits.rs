//! Random edits, loads and unloads must end where a plain array does.

use crate::{
    meshes::{assert_same, cube_faces, drawn},
    model::Model,
    support::{Game, WIDTHS, flat, record, recorded, settings},
};
use bevy::prelude::*;
use bevy_strata::{prelude::*, streaming::ChunkUnloaded};
use fastrand::Rng;

const GROUND: i32 = 8;
const LOADER_DISTANCE: u32 = 64;
const BLOCKS: [&str; 12] =
    ["air", "air", "air", "stone", "dirt", "glass", "red_glass", "leaves", "lamp", "torch", "water", "lava"];

fn edited_area() -> BlockBox {
    BlockBox::new((-24, -16, -24), (23, 47, 23))
}

fn random_pos(rng: &mut Rng, area: BlockBox) -> BlockPos {
    let (min, max) = (area.min(), area.max());
    let mut along = |low: i32, high: i32| {
        let anywhere = rng.i32(low..=high);
        // Half of all coordinates lie next to a border, where the faults are.
        if rng.bool() { anywhere } else { ((anywhere & !15) - rng.i32(0..2)).clamp(low, high) }
    };
    BlockPos::new(along(min.x, max.x), along(min.y, max.y), along(min.z, max.z))
}

fn random_box(rng: &mut Rng, longest: i32) -> BlockBox {
    let mut size = || rng.i32(0..longest);
    let (size, corner) = (IVec3::new(size(), size() / 2, size()), random_pos(rng, edited_area()));
    BlockBox::new(corner + -size / 2, corner + size / 2).intersection(edited_area()).unwrap()
}

/// Makes one edit in the world, and in the model too unless the world refuses it.
fn edit_both(game: &mut Game, model: &mut Model, rng: &mut Rng) -> Result<(), AccessError> {
    let [block, other] = [(); 2].map(|()| game.block(BLOCKS[rng.usize(..BLOCKS.len())]));
    let (changed, expected) = match rng.u8(..10) {
        0..=3 => {
            let pos = random_pos(rng, edited_area());
            let old = game.edit(|mut voxels| voxels.set(pos, block))?;
            assert_eq!(old, model.block(pos));
            (u64::from(old != block), model.paint(pos.into(), |_, _| block))
        }
        kind @ 4..=6 => {
            let area = random_box(rng, if kind == 6 { 48 } else { 10 });
            (game.edit(|mut voxels| voxels.fill(area, block))?, model.paint(area, |_, _| block))
        }
        7 => {
            let (center, radius) = (random_pos(rng, BlockBox::new((-18, -10, -18), (17, 41, 17))), rng.i32(1..=6));
            let is_inside = |pos: BlockPos| pos.as_ivec3().distance_squared(center.into()) <= radius * radius;
            (
                game.edit(|mut voxels| voxels.fill_sphere(center, radius as f32, block))?,
                model.paint(BlockBox::around(center, 6), |pos, old| if is_inside(pos) { block } else { old }),
            )
        }
        8 => {
            let area = random_box(rng, 30);
            (
                game.edit(|mut voxels| voxels.replace(area, other, block))?,
                model.paint(area, |_, old| if old == other { block } else { old }),
            )
        }
        _ => {
            let from = random_box(rng, 16);
            let size = from.max().as_ivec3() - from.min().as_ivec3();
            let to = random_pos(rng, BlockBox::new(edited_area().min(), edited_area().max() + -size));
            let (copy, before) = (game.read(|voxels| voxels.snapshot(from))?, model.clone());
            let back = from.min().as_ivec3() - to.as_ivec3();
            (
                game.edit(|mut voxels| voxels.paste(&copy, to))?,
                model.paint(BlockBox::new(to, to + size), |pos, _| before.block(pos + back)),
            )
        }
    };
    assert_eq!(changed, expected);
    Ok(())
}

fn play(game: &mut Game, model: &mut Model, rng: &mut Rng) {
    let loader = game.loader(Vec3::ZERO, LOADER_DISTANCE);
    for round in 0..4 {
        game.teleport(loader, Vec3::ZERO);
        // Edits start while the chunks further out are still being loaded and meshed.
        game.until("the middle is loaded", |game| game.status(|status| status.is_loaded(edited_area())));
        for step in 0..24 {
            if step == 18 {
                let away = if round % 2 == 0 { 1000.0 } else { rng.f32() * 160.0 };
                game.teleport(loader, Vec3::new(away, 0.0, rng.f32() * 80.0 - 40.0));
            }
            let result = edit_both(game, model, rng);
            assert!(result.is_ok() || (step >= 18 && matches!(result, Err(AccessError::Unloaded(_)))), "{result:?}");
            (0..rng.u8(..3)).for_each(|_| game.update());
        }
        game.assert_consistent();
        if round != 2 {
            game.settle();
        }
    }
    game.teleport(loader, Vec3::ZERO);
    game.settle();
    // These last edits reach the meshes only by remeshing, never by a reload.
    for _ in 0..24 {
        edit_both(game, model, rng).unwrap();
        (0..rng.u8(..3)).for_each(|_| game.update());
    }
    game.settle();
}

fn check(width: u32, seed: u64) {
    let context = format!("width {width}, seed {seed}");
    let settings = settings(width).with_chunk_size(width, 64).with_min_y(-16);
    let bounds = BlockBox::new((-40, -16, -40), (39, 47, 39));
    let mut game = Game::with(settings.clone(), flat(GROUND), record::<ChunkUnloaded>);
    let mut model = Model::new(&game, bounds, GROUND);
    play(&mut game, &mut model, &mut Rng::with_seed(seed));
    assert!(!recorded::<ChunkUnloaded>(&mut game).is_empty());

    model.assert_matches(&mut game, &context);
    let inner = BlockBox::new(bounds.min() + IVec3::ONE, bounds.max() + IVec3::NEG_ONE);
    let (shown, visible) = (cube_faces(&mut game, inner), model.visible_faces(inner));
    assert_eq!(shown.difference(&visible).next(), None, "a hidden face is drawn, {context}");
    assert_eq!(visible.difference(&shown).next(), None, "a visible face is missing, {context}");

    let mut fresh = Game::new(settings, WorldSource::generator(model));
    fresh.loader(Vec3::ZERO, LOADER_DISTANCE);
    fresh.settle();
    assert_same(&drawn(&mut game, bounds), &drawn(&mut fresh, bounds), &context);
}

#[test]
fn blocks_light_and_meshes_equal_a_model_built_from_scratch() {
    for width in WIDTHS {
        (0..2).for_each(|run| check(width, u64::from(width) + run));
    }
}
