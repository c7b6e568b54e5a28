//! Each thing that a character does.

use super::{FLOOR, GROUND, TICK, after, assert_near, east, on_floor, run_for, state_of, trace, with_mover, yard};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{motion::*, prelude::*};

#[test]
fn it_walks_over_seams_at_full_speed_and_slides_along_walls() {
    let mut game = yard();
    game.fill(BlockBox::new((0, GROUND, 10), (31, GROUND + 2, 10)), "bricks");
    let heading = DVec3::new(0.8, 0.0, 0.6);
    let start = on_floor(2.5, 9.0).with_velocity(heading * 4.3);
    let end = after(&mut game, start, CharacterInput::toward(heading), 6.0);
    assert_near(end.position.x, 2.5 + 0.8 * 4.3 * 6.0, 1e-3);
    assert_near(end.position.z, 9.7, 1e-6);
    assert_eq!((end.position.y, end.stance, end.is_blocked), (FLOOR, Stance::Standing, true));
}

#[test]
fn it_steps_onto_what_is_low_enough_even_under_a_lintel() {
    let mut game = yard();
    for lintel in ["air", "stone"] {
        game.place((8, GROUND + 2, 5), lintel);
        for layers in 1..=8 {
            game.place((8, GROUND, 5), &format!("snow_layer[layers={layers}]"));
            let most = if lintel == "air" { 0.6 } else { 0.2 };
            let has_passed = after(&mut game, on_floor(6.5, 5.5), east(), 1.0).position.x > 9.0;
            assert_eq!(has_passed, f64::from(layers) / 8.0 <= most, "{layers} layers under {lintel}");
        }
    }
}

#[test]
fn a_jump_is_as_high_at_any_rate_and_reports_its_landing() {
    let mut game = yard();
    let standing = after(&mut game, on_floor(5.5, 5.5), default(), 2.0 * TICK);
    for rate in [20_u32, 30, 64, 144, 500] {
        let (mut state, mut highest, mut landing) = (standing, 0.0_f64, 0.0_f64);
        with_mover(&mut game, |mover| {
            for step in 0..rate {
                let input = CharacterInput::default().with_jump(step == 0);
                mover.step(&Character::default(), &mut state, input, 1.0 / f64::from(rate)).unwrap();
                highest = highest.max(state.position.y - FLOOR);
                landing = landing.max(state.landing_speed);
            }
        });
        assert_near(highest, 1.25, 0.01);
        assert_near(landing, (2.0 * 28.0 * 1.25_f64).sqrt(), 1.5);
        assert_eq!(state, standing);
    }
}

#[test]
fn crouching_keeps_it_on_a_pillar_and_under_a_low_roof() {
    let mut game = yard();
    game.fill(BlockBox::new((8, GROUND, 8), (8, GROUND + 2, 8)), "stone");
    let top = CharacterState::at(DVec3::new(8.5, FLOOR + 3.0, 8.5));
    for degrees in (0..360).step_by(15) {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        let input = CharacterInput::toward(DVec3::new(cos, 0.0, sin));
        let end = after(&mut game, top, input.with_crouch(true), 2.0);
        assert_eq!(end.position.y, top.position.y, "{degrees}°");
        assert!((end.position - top.position).abs().max_element() > 0.75, "{degrees}°");
        assert_eq!(after(&mut game, top, input, 1.0).position.y, FLOOR);
    }

    game.fill(BlockBox::new((20, GROUND + 1, 5), (23, GROUND + 1, 5)), "slab[type=top]");
    assert_near(after(&mut game, on_floor(19.0, 5.5), east(), 1.0).position.x, 19.7, 1e-6);
    let inside = after(&mut game, on_floor(19.0, 5.5), east().with_crouch(true), 1.5);
    assert!(after(&mut game, inside, default(), 0.5).is_crouching);
    assert!(!after(&mut game, inside, east(), 3.5).is_crouching);
}

#[test]
fn it_climbs_a_ladder_holds_on_and_slides_down() {
    let mut game = yard();
    game.fill(BlockBox::new((9, GROUND, 5), (30, GROUND + 5, 5)), "stone");
    game.fill(BlockBox::new((8, GROUND, 5), (8, GROUND + 5, 5)), "ladder[facing=west]");
    let halfway = after(&mut game, on_floor(7.5, 5.5), east(), 1.5);
    assert!(halfway.stance == Stance::Climbing && halfway.position.y > FLOOR + 2.0, "{halfway:?}");
    let holding = after(&mut game, halfway, CharacterInput::default().with_crouch(true), 1.0);
    assert_eq!(holding.position.y, halfway.position.y);
    assert_eq!(after(&mut game, halfway, default(), 2.0).position.y, FLOOR);
    let on_top = after(&mut game, halfway, east(), 2.5);
    assert!(on_top.position.y == FLOOR + 6.0 && on_top.position.x > 9.0, "{on_top:?}");
}

#[test]
fn it_sinks_floats_climbs_out_and_drifts() {
    let mut game = yard();
    game.fill(BlockBox::new((4, 1, 4), (9, GROUND - 1, 9)), "water");
    let sunk = after(&mut game, on_floor(6.5, 6.5), default(), 8.0);
    assert_eq!((sunk.position.y, sunk.stance), (1.0, Stance::Swimming));
    let floating = after(&mut game, sunk, CharacterInput::default().with_jump(true), 4.0);
    assert_near(floating.position.y, FLOOR - 1.15, 0.15);
    let ashore = after(&mut game, floating, east().with_jump(true), 4.0);
    assert!(ashore.position.x > 11.0 && ashore.position.y >= FLOOR, "{ashore:?}");

    for level in 1..=7 {
        game.place((10 + level, GROUND, 20), &format!("flowing_water[level={level}]"));
    }
    let drifted = after(&mut game, on_floor(12.5, 20.5), default(), 2.0);
    assert_near(drifted.position.x, 12.5 + 2.0 * 1.4, 0.1);
}

#[test]
fn it_slides_on_ice() {
    let mut game = yard();
    game.fill(BlockBox::new((0, GROUND - 1, 8), (31, GROUND - 1, 8)), "ice");
    let [on_stone, on_ice] = [4.5, 8.5].map(|z| {
        let running = after(&mut game, on_floor(2.5, z), east(), 3.0);
        after(&mut game, running, default(), 3.0).position.x - running.position.x
    });
    assert!(on_stone < 0.25 && on_ice > 2.0, "{on_stone} on stone, {on_ice} on ice");
}

#[test]
fn it_is_pushed_out_of_a_block_but_not_through_a_wall() {
    let mut game = yard();
    game.place((8, GROUND, 8), "stone");
    assert_near(after(&mut game, on_floor(8.8, 8.5), default(), TICK).position.x, 9.3, 1e-6);
    for side in Face::SIDES {
        let foot = BlockPos::new(8, GROUND, 8).neighbor(side);
        game.fill(BlockBox::new(foot, foot + IVec3::Y * 2), "stone");
    }
    let lifted = after(&mut game, on_floor(8.5, 8.5), default(), TICK);
    assert_eq!(lifted.position, DVec3::new(8.5, FLOOR + 1.0, 8.5));
}

#[test]
fn what_cannot_move_says_why_and_stays_as_it_is() {
    let mut game = yard();
    let (normal, free) = (Character::default(), on_floor(5.5, 5.5));
    let cases = [
        (normal, CharacterState::at(DVec3::new(5.5, 0.5, 5.5)), east(), TICK, "inside the ground"),
        (normal, on_floor(500.0, 5.5), east(), TICK, "nothing is loaded"),
        (normal, on_floor(f64::NAN, 5.5), east(), TICK, "`position`"),
        (normal, on_floor(1e300, 5.5), east(), TICK, "`position`"),
        (normal, free.with_velocity(DVec3::INFINITY), east(), TICK, "`velocity`"),
        (normal, free, CharacterInput::toward(DVec3::NAN), TICK, "`movement`"),
        (normal, free, east(), f64::NAN, "`seconds`"),
        (normal.with_size(1e6, 1.8), free, east(), TICK, "`width`"),
        (normal.with_walk_speed(-1.0), free, east(), TICK, "`walk_speed`"),
    ];
    for (character, start, input, seconds, cause) in cases {
        let mut state = start;
        let halt = with_mover(&mut game, |mover| mover.step(&character, &mut state, input, seconds)).unwrap_err();
        assert!(halt.to_string().contains(cause), "{halt}");
        assert_eq!(format!("{state:?}"), format!("{start:?}"));
    }
}

#[test]
fn it_waits_at_unloaded_ground_and_goes_on_when_that_comes() {
    let mut game = yard();
    let rim = game.read(|voxels| (0..).find(|&x| voxels.block((x, 0, 5)).is_err())).unwrap();
    let walker = game.world_mut().spawn((Character::default(), east(), on_floor(f64::from(rim) - 2.0, 5.5))).id();
    let beyond = Transform::from_xyz(rim as f32 + 8.0, 9.0, 5.5);
    let waiter = game.world_mut().spawn((Character::default(), beyond)).id();
    run_for(&mut game, 1.0);
    assert_near(state_of(&game, walker).position.x, f64::from(rim) - 0.3, 1e-6);
    assert_eq!(game.world().get::<Halt>(waiter), Some(&Halt::Unloaded));
    assert_eq!(game.world().get::<Transform>(waiter), Some(&beyond));

    game.hold(BlockPos::new(rim, 0, 5).into());
    run_for(&mut game, 1.0);
    assert!(state_of(&game, walker).position.x > f64::from(rim) + 3.0);
    assert_eq!(game.world().get::<Halt>(waiter), None);
    assert_eq!(game.world().get::<Transform>(waiter).unwrap().translation, beyond.translation.with_y(GROUND as f32));
}

#[test]
fn a_walk_is_the_same_to_the_bit_at_any_distance() {
    let mut game = yard();
    let walks = [0, 100_000_000, -999_999_008].map(|x| {
        game.hold(BlockBox::new((x, 0, 0), (x + 15, 0, 15)));
        for (along, state) in (3..).step_by(2).zip(["slab", "stairs[facing=east]", "fence", "chest", "water"]) {
            game.fill(BlockBox::new((x + along, GROUND, 0), (x + along, GROUND, 15)), state);
        }
        let (origin, heading) = (f64::from(x), DVec3::new(0.9, 0.0, 0.17));
        let mut states = trace(&mut game, on_floor(origin + 1.5, 2.5), CharacterInput::toward(heading * 0.002), 1.0);
        assert!(states[63].position.x > states[0].position.x + 0.005, "a slow walk does not move at x = {x}");
        states.extend(trace(&mut game, on_floor(origin + 1.5, 2.5), CharacterInput::toward(heading), 1.0));
        let last = *states.last().unwrap();
        states.extend(trace(&mut game, last, CharacterInput::toward(heading).with_jump(true), 2.0));
        states.iter_mut().for_each(|state| state.position.x -= origin);
        states
    });
    assert!(walks[0].last().unwrap().position.x > 7.0);
    assert!(walks[0] == walks[1] && walks[0] == walks[2]);
}
