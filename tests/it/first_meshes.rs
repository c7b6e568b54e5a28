//! The meshes that a chunk gets from the task that joins its light.

use crate::{
    meshes::{assert_same, drawn},
    support::{Game, WIDTHS, record, recorded, settings},
};
use bevy::prelude::*;
use bevy_strata::{
    meshing::ChunkMeshed,
    prelude::*,
    schedule::{FrameBudget, FrameClock},
    streaming::ChunkLoaded,
};
use core::time::Duration;

const DISTANCE: u32 = 40;
const FLOOR: i32 = 4;
const ROOF: i32 = 17;

/// A hall with scattered lamps, pillars and skylights, so that light of every kind crosses every border.
struct Hall;

impl Generator for Hall {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let (pos, registry) = (column.pos(), column.context().registry().clone());
        let mut rng = fastrand::Rng::with_seed(u64::from(pos.x as u32) << 32 | u64::from(pos.z as u32));
        let mut anywhere = |y: i32| pos.corner(y) + ivec3(rng.i32(0..16), 0, rng.i32(0..16));
        let stone = registry.get("stone")?;
        column.fill_layers(0..FLOOR, stone);
        column.fill_layers(ROOF..ROOF + 1, stone);
        column.set(anywhere(ROOF), Block::AIR);
        let lamp = ["torch", "red_lamp", "torch", "blue_lamp", "air"][(pos.x + 2 * pos.z).rem_euclid(5) as usize];
        column.set(anywhere(FLOOR), registry.get(lamp)?);
        for pillar in [(); 20].map(|()| anywhere(FLOOR)) {
            column.fill_run(pillar.x, pillar.z, FLOOR..ROOF, stone);
        }
        Ok(())
    }
}

/// Its clock stands still, so every task ends in the frame in which it starts, and no stage runs out of time.
fn hall(width: u32) -> Game {
    let mut budget = FrameBudget::generous();
    budget.main_thread_only = true;
    let mut game = Game::with(settings(width), WorldSource::generator(Hall), |app| {
        record::<ChunkLoaded>(app);
        record::<ChunkMeshed>(app);
    });
    game.world_mut().insert_resource(budget);
    game.world_mut().insert_resource(FrameClock::with_time_source(|| Duration::ZERO));
    game
}

fn view() -> BlockBox {
    BlockBox::around((0, 0, 0), 200)
}

/// Meshes the view again with tasks of their own, in chunks that stay ready.
fn assert_equals_meshes_made_later(game: &mut Game, loader: Entity, context: &str) {
    let first = drawn(game, view());
    assert!(!first.is_empty(), "{context}");
    game.hold(BlockBox::around((0, 0, 0), DISTANCE + 64));
    game.release(loader);
    assert_same(&drawn(game, view()), &[], context);
    game.loader(Vec3::ZERO, DISTANCE);
    game.settle();
    assert_same(&first, &drawn(game, view()), context);
}

#[test]
fn a_chunk_is_shown_as_it_becomes_ready_and_looks_as_if_meshed_later() {
    for width in WIDTHS {
        let mut game = hall(width);
        let loader = game.loader(Vec3::ZERO, DISTANCE);
        game.until("a chunk is meshed", |game| {
            let meshed = recorded::<ChunkMeshed>(game).len();
            assert_eq!(meshed, recorded::<ChunkLoaded>(game).len());
            meshed > 0
        });
        game.settle();
        assert_equals_meshes_made_later(&mut game, loader, &format!("width {width}"));
    }
}

#[test]
fn an_edit_beside_a_chunk_that_is_being_joined_is_in_its_meshes() {
    for width in WIDTHS {
        for (frames_before, is_large) in (0..4).flat_map(|frames| [(frames, false), (frames, true)]) {
            let mut game = hall(width);
            let corner = BlockPos::new(0, FLOOR, 0);
            game.hold(corner.into());
            let loader = game.loader(Vec3::ZERO, DISTANCE);
            (0..frames_before).for_each(|_| game.update());
            if is_large {
                game.fill(BlockBox::new(corner, corner + ivec3(15, 20, 15)), "glass");
            }
            game.place(corner, "green_lamp");
            game.settle();
            let context = format!("width {width}, after {frames_before} frames, large: {is_large}");
            assert_equals_meshes_made_later(&mut game, loader, &context);
        }
    }
}

#[test]
fn a_change_of_quality_while_a_chunk_is_being_joined_is_in_its_meshes() {
    for frames_before in 1..5 {
        let mut game = hall(16);
        let loader = game.loader(Vec3::ZERO, DISTANCE);
        (0..frames_before).for_each(|_| game.update());
        game.world_mut().resource_mut::<VoxelSettings>().ambient_occlusion = false;
        game.settle();
        assert_equals_meshes_made_later(&mut game, loader, &format!("after {frames_before} frames"));
    }
}
