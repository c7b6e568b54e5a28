//! Walks over every built-in shape, checked against the collision boxes that the world itself gives.

use super::{FLOOR, GROUND, TICK, on_floor, with_mover, yard};
use crate::support::Game;
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{motion::*, prelude::*};
use std::collections::BTreeMap;

const SPEEDS: [f64; 7] = [0.5, 1.3, 4.3, 9.0, 27.0, 80.0, 300.0];
/// Sizes are rounded to about a millionth of a block.
const ROUNDING: f64 = 2e-6;

/// One state for each different set of collision boxes.
fn solid_shapes(game: &Game) -> Vec<Block> {
    let registry = game.world().resource::<BlockRegistry>();
    let solid = registry.blocks().filter(|&block| registry.info(block).is_solid());
    let key = |block| {
        let info = registry.info(block);
        info.fixed_collision_boxes().map_or_else(|| info.name().to_owned(), |boxes| format!("{boxes:?}"))
    };
    let shapes: Vec<_> = solid.map(|block| (key(block), block)).collect::<BTreeMap<_, _>>().into_values().collect();
    assert!(shapes.len() > 30, "only {} shapes", shapes.len());
    shapes
}

fn boxes_in(voxels: &Voxels, area: BlockBox) -> Vec<[DVec3; 2]> {
    let of_cell = |pos: BlockPos| {
        let (boxes, corner) = (voxels.collision_boxes(pos).unwrap(), pos.as_ivec3().as_dvec3());
        boxes.into_iter().map(move |part| [part.min, part.max].map(|point| point.as_dvec3() + corner))
    };
    area.iter().flat_map(of_cell).collect()
}

/// Holds all that a character of up to 2 by 3 blocks touches.
fn cells_around(state: &CharacterState) -> BlockBox {
    let feet = BlockPos::containing_exactly(state.position);
    BlockBox::new(feet + IVec3::NEG_ONE, feet + IVec3::new(1, 3, 1))
}

fn overlaps(boxes: &[[DVec3; 2]], character: &Character, state: &CharacterState, offset: DVec3) -> bool {
    let half = DVec3::new(character.width / 2.0, 0.0, character.width / 2.0);
    let min = state.position + offset - half + ROUNDING;
    let max = state.position + offset + half + DVec3::Y * character.height_in(state) - ROUNDING;
    boxes.iter().any(|&[low, high]| low.cmplt(max).all() && high.cmpgt(min).all())
}

fn sprinter(speed: f64) -> Character {
    let mut character = Character::default().with_walk_speed(speed);
    // Waterlogged shapes would carry it off its line.
    character.drift_speed = 0.0;
    character.acceleration = Character::MAX_ACCELERATION;
    character.air_acceleration = Character::MAX_ACCELERATION;
    character
}

#[test]
fn it_crosses_every_shape_from_every_side_at_every_speed() {
    let (mut game, mut rng) = (yard(), fastrand::Rng::with_seed(22));
    let patch = BlockBox::new((15, GROUND, 15), (16, GROUND, 16));
    for block in solid_shapes(&game) {
        game.edit(|mut voxels| voxels.fill(patch, block)).unwrap();
        let (boxes, name) = (game.read(|voxels| boxes_in(&voxels, patch)), game.state_at(patch.min()));
        with_mover(&mut game, |mover| {
            for (side, speed) in Face::SIDES.into_iter().flat_map(|side| SPEEDS.map(|speed| (side, speed))) {
                let mut character = sprinter(speed);
                character.step_height = boxes.iter().map(|[_, high]| high.y - FLOOR).fold(1.0, f64::max);
                let (heading, middle) = (side.normal().as_dvec3(), DVec3::new(16.0, FLOOR, 16.0));
                let aside = heading.cross(DVec3::Y) * (rng.f64() * 2.4 - 1.2);
                let mut state = CharacterState::at(middle - heading * (1.4 + rng.f64()) + aside);
                let mut seconds_left = 2.0 + 4.0 / speed.min(character.climb_speed);
                while (state.position - middle).dot(heading) < 1.4 {
                    mover.step(&character, &mut state, CharacterInput::toward(heading), TICK).unwrap();
                    let is_inside = state.position.y < FLOOR || overlaps(&boxes, &character, &state, DVec3::ZERO);
                    assert!(!is_inside, "it entered {name} at {speed} toward {side}: {state:?}");
                    seconds_left -= TICK;
                    assert!(seconds_left > 0.0, "it stuck on {name} at {speed} toward {side}: {state:?}");
                }
            }
        });
    }
}

#[test]
fn among_a_jumble_of_shapes_it_is_stopped_only_by_what_it_touches() {
    let (mut game, mut rng) = (yard(), fastrand::Rng::with_seed(23));
    let (shapes, field) = (solid_shapes(&game), BlockBox::new((3, GROUND, 3), (28, GROUND + 3, 28)));
    game.fill(BlockBox::new((2, GROUND, 2), (29, GROUND + 30, 29)), "glass");
    game.fill(BlockBox::new(field.min(), (28, GROUND + 29, 28)), "air");
    game.edit(|mut voxels| {
        for pos in field.iter() {
            if rng.u32(..10) == 0 {
                voxels.set(pos, shapes[rng.usize(..shapes.len())]).unwrap();
            }
        }
    });
    game.read(|voxels| {
        let (mut shapes, mut other_shapes) = (BlockShapes::default(), BlockShapes::default());
        let mut mover = Mover::new(voxels.view(), &mut shapes);
        let mut blocked_steps = 0;
        for speed in SPEEDS.into_iter().cycle().take(42) {
            let character = sprinter(speed).with_size(0.2 + rng.f64() * 1.5, 0.4 + rng.f64() * 2.0);
            let mut state = CharacterState::at(DVec3::new(6.0 + rng.f64() * 20.0, FLOOR + 4.0, 6.0 + rng.f64() * 20.0));
            let mut input = CharacterInput::default();
            for step in 0..300 {
                if step % 20 == 0 {
                    let movement = DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5).normalize();
                    input = CharacterInput::toward(movement).with_jump(rng.bool()).with_crouch(rng.u32(..5) == 0);
                }
                let mut afresh = state;
                mover.step(&character, &mut state, input, TICK).unwrap();
                Mover::new(voxels.view(), &mut other_shapes).step(&character, &mut afresh, input, TICK).unwrap();
                assert_eq!(state, afresh, "what a mover has read before changes its answer");

                let boxes = boxes_in(&voxels, cells_around(&state));
                let touches = |way: DVec3| overlaps(&boxes, &character, &state, way * 1e-4);
                assert!(!touches(DVec3::ZERO), "it entered a block: {character:?} {state:?}");
                assert!(state.stance != Stance::Standing || touches(DVec3::NEG_Y), "it stands on air: {state:?}");
                // Along one axis, and in a step of one piece, it cannot slide past what has stopped it.
                let mut probe = state.with_velocity(DVec3::ZERO);
                mover
                    .step(&character.with_walk_speed(4.0), &mut probe, CharacterInput::toward(DVec3::X), TICK)
                    .unwrap();
                if probe.is_blocked {
                    blocked_steps += 1;
                    let ahead = boxes_in(&voxels, cells_around(&probe));
                    assert!(overlaps(&ahead, &character, &probe, DVec3::X * 1e-4), "it caught on air: {probe:?}");
                }
            }
        }
        assert!(blocked_steps > 100, "only {blocked_steps} steps met a block");
    });
}

#[test]
fn nothing_tunnels_through_a_pane_or_a_thin_floor() {
    let mut game = yard();
    game.fill(BlockBox::new((20, GROUND, 0), (20, GROUND + 3, 31)), "glass_pane");
    game.place((5, 40, 5), "snow_layer");
    with_mover(&mut game, |mover| {
        for (speed, seconds) in (1..=20).flat_map(|n| [(f64::from(n) * 50.0, TICK), (f64::from(n) * 50.0, 1.0)]) {
            let mut character = sprinter(speed);
            character.fall_speed = speed;
            let mut runner = on_floor(17.5, 5.3);
            let mut faller = CharacterState::at(DVec3::new(5.5, 43.0, 5.5)).with_velocity(DVec3::NEG_Y * speed);
            for _ in 0..5 {
                mover.step(&character, &mut runner, CharacterInput::toward(DVec3::X), seconds).unwrap();
                mover.step(&character, &mut faller, default(), seconds).unwrap();
            }
            assert!((runner.position.x - (20.4375 - 0.3)).abs() < ROUNDING, "at {speed}: {runner:?}");
            assert_eq!(faller.position.y, 40.125, "at {speed}");
        }
    });
}
