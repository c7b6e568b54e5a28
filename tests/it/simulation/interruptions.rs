//! Unloading, saving, chunk widths and budgets change nothing about what happens.

use super::{
    GROUND, in_yard, paused,
    ticks::{heard, listen, schedule},
    yard,
};
use crate::{
    counting::limit_steps,
    support::{Game, WIDTHS, logged, settings},
};
use bevy::prelude::*;
use bevy_strata::{prelude::*, simulation::*};

/// Something of every behaviour, piled up at random so that they get in each other's way.
fn make_a_mess(game: &mut Game, rng: &mut fastrand::Rng) {
    let things =
        ["water", "water", "lava", "sand", "gravel", "fence", "slab", "grass", "wheat", "torch", "air", "stone"];
    for _ in 0..10 {
        let corner = IVec3::new(rng.i32(-20..16), GROUND + rng.i32(0..2), rng.i32(-20..16));
        game.fill(BlockBox::new(corner, corner + IVec3::new(4, 0, 4)), "dirt");
        for _ in 0..6 {
            let pos = corner + IVec3::new(rng.i32(0..5), if rng.bool() { 1 } else { rng.i32(1..12) }, rng.i32(0..5));
            game.place(pos, rng.choice(things).unwrap());
        }
    }
}

/// Plays one seed's story. `between` may do anything to the game between two ticks.
fn story(seed: u64, mut game: Game, mut between: impl FnMut(Game) -> Game) -> Vec<Vec<(BlockPos, String)>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut scenes = Vec::new();
    for round in 0..16 {
        if round % 6 == 0 {
            make_a_mess(&mut game, &mut rng);
        }
        game = between(game);
        game.simulation().random_tick_speed = 200;
        game.tick(rng.u64(1..12));
        scenes.push(game.things_in(yard()));
    }
    scenes
}

fn unbroken(seed: u64) -> Vec<Vec<(BlockPos, String)>> {
    let scenes = story(seed, in_yard(|_| {}), |game| game);
    assert!(scenes.windows(2).filter(|pair| pair[0] != pair[1]).count() > 12, "too little happens");
    scenes
}

#[test]
fn the_result_is_the_same_at_every_width_and_budget() {
    for (seed, (width, steps)) in (0..).zip(WIDTHS.into_iter().zip([0, 7, 40])) {
        let mut game = paused(settings(width), |_| {});
        game.simulate(yard());
        limit_steps(&mut game, steps);
        assert!(story(seed, game, |game| game) == unbroken(seed), "width {width}");
    }
}

#[cfg(feature = "save")]
#[test]
fn unloading_saving_and_reopening_between_ticks_changes_nothing() {
    for seed in 10..13 {
        let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
        let open = |width| {
            let store = WorldStore::open(folder.path().join("world.strata")).unwrap();
            let mut game = paused(settings(width), |app| _ = app.insert_on_default_world(store));
            let keeper = game.simulate(yard());
            (game, keeper)
        };
        let (game, mut keeper) = open(16);
        let scenes = story(seed, game, |mut game| {
            if rng.bool() {
                game.release(keeper);
                assert!(!game.status(|status| status.is_loaded(BlockPos::default())));
            } else {
                game.exit();
                (game, keeper) = open(rng.choice(WIDTHS).unwrap());
                return game;
            }
            keeper = game.simulate(yard());
            game
        });
        assert!(scenes == unbroken(seed), "seed {seed}");
    }
}

#[test]
fn with_partial_unloading_no_fluid_stays_frozen_and_no_sand_is_lost() {
    for (seed, width) in (0..).zip(WIDTHS) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut game = paused(settings(width), |_| {});
        let land = BlockBox::new((-96, 0, -16), (95, 47, 15));
        let keeper = game.simulate(land);
        // On the borders of columns, and too far apart to meet.
        let springs: Vec<_> =
            (-5..=5).map(|column| BlockPos::new(column * 16 - rng.i32(0..2), GROUND + 2, 0)).collect();
        for &spring in &springs {
            game.place(spring, "water");
            game.fill(BlockBox::new((spring.x, 20, 12), (spring.x + 1, 24, 12)), "sand");
        }
        game.release(keeper);
        let loader = game.world_mut().spawn(ChunkLoader::headless().with_distance(48)).id();
        game.simulation().resume();
        for _ in 0..40 {
            game.teleport(loader, Vec3::X * rng.i32(-150..150) as f32);
            // Ticks go on while chunks come and go.
            for _ in 0..rng.u32(1..12) {
                game.tick(1);
            }
            if rng.bool() {
                game.settle();
            }
        }
        game.simulation().pause();
        game.simulate(land);
        game.tick(100);
        let things = game.things_in(land);
        let sand: Vec<_> = things.iter().filter(|(_, state)| state == "sand").collect();
        assert!(sand.len() == springs.len() * 10 && sand.iter().all(|(pos, _)| pos.y < GROUND + 5));
        // A source in mid-air feeds a cross of five falls, each of which spreads seven blocks.
        let is_reached = |pos: BlockPos| springs.iter().any(|spring| (pos.x - spring.x).abs() + pos.z.abs() <= 8);
        for pos in BlockBox::new((-95, GROUND, -10), (94, GROUND, 10)).iter() {
            assert_eq!(things.iter().any(|(other, _)| *other == pos), is_reached(pos), "{pos} at width {width}");
        }
    }
}

#[test]
fn damaged_ticks_cost_only_themselves_and_are_kept() {
    let mut game = paused(settings(16), |app| listen(app, TickKind::Scheduled, "lamp"));
    let hold = game.hold(yard());
    let [damaged, sound] = [5, 21].map(|x| BlockPos::new(x, GROUND, -27));
    for pos in [damaged, sound] {
        game.place(pos, "lamp");
        schedule(&mut game, pos, 4).unwrap();
    }
    game.update();
    let data = |game: &mut Game, key: &str| {
        game.read(|voxels| voxels.column_data(damaged.column(), key).unwrap().map(<[u8]>::to_vec))
    };
    let mut bytes = data(&mut game, "strata/ticks").unwrap();
    bytes.pop();
    game.edit(|mut voxels| voxels.set_column_data(damaged.column(), "strata/ticks", &bytes)).unwrap();
    game.release(hold);

    game.simulate(yard());
    game.tick(5);
    assert_eq!(heard(&mut game), [(sound, 4)]);
    schedule(&mut game, damaged, 1).unwrap();
    game.tick(1);
    assert_eq!(heard(&mut game), [(damaged, 6)]);
    assert_eq!(data(&mut game, "strata/ticks/damaged-1"), Some(bytes));
    assert_eq!(logged("column (0, -2): `strata/ticks` is damaged").len(), 1);
}
