//! Characters, carriers and their hulls.

use super::support::{FLOOR, GROUND, Game, STEP, near, small};
use bevy::{ecs::system::SystemState, math::DVec3, prelude::*};
use bevy_strata::{
    bevy_rapier3d::prelude::{
        Collider, ColliderMassProperties, NoUserData, RapierPhysicsPlugin, RigidBody, TimestepMode,
    },
    motion::{
        Aboard, BlockShapes, CLIMBABLE, Carrier, Character, CharacterInput, CharacterState, CharacterWorlds, Halt,
        Holds, Hull, MotionSystems, Mover, PushesBodies, Stance, VoxelMotionPlugin,
    },
    physics::WaitingForGround,
    prelude::*,
};

fn at(x: f64, y: f64, z: f64) -> CharacterState {
    CharacterState::at(DVec3::new(x, y, z))
}

/// The state after each of `steps` steps.
fn trace(
    game: &mut Game,
    character: Character,
    mut state: CharacterState,
    input: CharacterInput,
    steps: usize,
) -> Result<Vec<CharacterState>, Halt> {
    game.read(|voxels| {
        let mut shapes = BlockShapes::default();
        let mut mover = Mover::new(voxels.view(), &mut shapes);
        let mut states = Vec::new();
        for _ in 0..steps {
            let stepped: Result<(), Halt> = mover.step(&character, &mut state, input, STEP);
            stepped?;
            states.push(state);
        }
        Ok(states)
    })
}

pub fn by_hand() {
    let c = Character::default();
    let _: [f64; 5] = [c.width, c.height, c.crouch_height, c.step_height, c.jump_height];
    let _: [f64; 5] = [c.walk_speed, c.crouch_speed, c.climb_speed, c.swim_speed, c.fly_speed];
    let _: [f64; 5] = [c.drift_speed, c.fall_speed, c.gravity, c.acceleration, c.air_acceleration];
    assert!((Character::MIN_SIZE..=Character::MAX_SIZE).contains(&c.height));
    assert!(c.fall_speed <= Character::MAX_SPEED && c.gravity <= Character::MAX_ACCELERATION);
    assert!(STEP <= Mover::LONGEST_STEP);
    let dog: Character = c.with_size(0.5, 0.75).with_walk_speed(6.0);
    assert_eq!((dog.width, dog.height, dog.walk_speed), (0.5, 0.75, 6.0));
    assert_eq!(ron::from_str::<Character>("(walk_speed: 6.0)").unwrap(), c.with_walk_speed(6.0));

    let (still, east) = (CharacterInput::default(), CharacterInput::toward(DVec3::X));
    let all = east.with_jump(true).with_crouch(true).with_fly(true);
    assert_eq!((all.movement, all.jump, all.crouch, all.fly), (DVec3::X, true, true, true));

    let mut game = Game::in_yard(|_| {});
    let start = at(4.5, FLOOR, 4.5);
    game.fill((12, GROUND, 0), (12, GROUND + 5, 8), "stone");
    let walk = trace(&mut game, c, start, east, 192).unwrap();
    assert_eq!(walk, trace(&mut game, c, start, east, 192).unwrap());
    near(walk[48].velocity.x, c.walk_speed, 0.01);
    near(walk[191].position.x, 12.0 - c.width / 2.0, 0.01);
    assert!(walk[191].is_blocked && walk[191].stance == Stance::Standing);

    let jump = trace(&mut game, c, start, still.with_jump(true), 64).unwrap();
    near(jump.iter().map(|state| state.position.y).fold(0.0, f64::max), FLOOR + c.jump_height, 0.1);
    assert!(jump.iter().any(|state| state.stance == Stance::Airborne));
    let fall = trace(&mut game, c, at(4.5, FLOOR + 3.0, 4.5).with_velocity(DVec3::NEG_Y), still, 64).unwrap();
    assert!(fall.iter().any(|state| state.landing_speed > 1.0));

    let ducked = trace(&mut game, c, start, still.with_crouch(true), 4).unwrap()[3];
    assert!(ducked.is_crouching);
    assert_eq!((c.height_in(&ducked), c.height_in(&start)), (c.crouch_height, c.height));

    game.fill((11, GROUND, 2), (11, GROUND + 5, 2), "ladder[facing=west]");
    game.fill((2, GROUND, 20), (6, GROUND + 5, 24), "water");
    assert!(game.registry().info(game.block("ladder")).has_tag(CLIMBABLE));
    for (from, input, stance) in [
        (at(11.4, FLOOR + 1.0, 2.5), still.with_jump(true), Stance::Climbing),
        (at(4.5, FLOOR + 2.0, 22.5), still, Stance::Swimming),
        (at(4.5, FLOOR + 2.0, 4.5), still.with_fly(true), Stance::Flying),
    ] {
        assert_eq!(trace(&mut game, c, from, input, 8).unwrap()[7].stance, stance);
    }

    game.fill((16, GROUND, 16), (30, GROUND + 20, 30), "stone");
    assert_eq!(trace(&mut game, c, at(23.5, FLOOR + 8.0, 23.5), still, 1), Err(Halt::Buried));
    assert_eq!(trace(&mut game, c, at(5000.0, FLOOR, 0.0), still, 1), Err(Halt::Unloaded));
    match trace(&mut game, c, at(f64::NAN, FLOOR, 0.0), still, 1) {
        Err(Halt::NotFinite(field)) => assert_eq!(field, "position"),
        other => panic!("{other:?}"),
    }
    match trace(&mut game, c.with_size(0.0, 1.0), start, still, 1) {
        Err(Halt::OutOfRange { field, min, max, .. }) => {
            assert_eq!((field, min, max), ("width", Character::MIN_SIZE, Character::MAX_SIZE));
        }
        other => panic!("{other:?}"),
    }
}

/// 69 planks: a floor, and a rim around it.
fn tub(pos: BlockPos) -> &'static str {
    match (pos.x.abs(), pos.y, pos.z.abs()) {
        (0..=2, 0, 0..=4) | (2, 1, 0..=4) | (0..=2, 1, 4) => "planks",
        _ => "air",
    }
}

pub fn on_a_carrier() {
    let mut game = Game::in_yard(|app| {
        app.add_plugins(VoxelMotionPlugin::default());
        app.add_systems(FixedUpdate, (|| {}).before(MotionSystems::Step));
        app.add_systems(PostUpdate, (|| {}).after(MotionSystems::Place));
    });
    let (carrier, limit): (Carrier, u32) = (Carrier(BlockBox::new((-8, 0, -8), (7, 7, 7))), Carrier::MAX_SIZE);
    assert!(carrier.0.contains((0, 0, 0)) && limit >= 256);
    let place = Transform::from_xyz(10.0, 20.0, 10.0);
    let boat = game.spawn((VoxelWorld::new(small()), WorldSource::from_fn(tub), carrier, place));
    game.until(|game| game.get::<Hull>(boat).is_some_and(|hull| hull.mass() > 0.0));

    let hull: &Hull = game.get(boat).unwrap();
    let (mass, center, displacement): (f32, Vec3, f32) = (hull.mass(), hull.center_of_mass(), hull.displacement());
    assert_eq!(hull.bounds(), Some(BlockBox::new((-2, 0, -4), (2, 1, 4))));
    assert!((mass - 69.0 * Hull::DEFAULT_DENSITY).abs() < 0.01 && displacement > mass);
    assert!(center.xz().abs_diff_eq(Vec2::splat(0.5), 0.01));

    let rider = game.spawn((Character::default(), at(10.5, 21.5, 10.5)));
    let walker = game.spawn((Character::default(), Transform::from_xyz(24.5, 10.0, 24.5)));
    let stands =
        |game: &Game, who: Entity| game.get::<CharacterState>(who).is_some_and(|it| it.stance == Stance::Standing);
    game.until(|game| stands(game, rider) && stands(game, walker));
    assert_eq!(game.get::<Aboard>(rider).map(|aboard| aboard.0), Some(boat));
    near(game.get::<CharacterState>(rider).unwrap().position.y, 1.0, 0.01);

    let land = game.default_world();
    let mut state = SystemState::<(CharacterWorlds, Holds, Voxels)>::new(game.ecs());
    let (worlds, holds, voxels) = state.get_mut(game.ecs()).unwrap();
    assert_eq!([worlds.of(rider), worlds.of(walker), worlds.of(boat)], [Some(boat), Some(land), None]);
    assert!(holds.is_dry(&voxels, Vec3::new(10.5, 21.5, 10.5)) && !holds.is_dry(&voxels, Vec3::new(20.5, 21.5, 10.5)));

    for _ in 0..32 {
        game.ecs().get_mut::<Transform>(boat).unwrap().translation.x += 0.125;
        game.app.update();
    }
    game.until(|game| (game.get::<Transform>(rider).unwrap().translation.x - 14.5).abs() < 0.01);

    let stray = game.spawn((Character::default(), at(5000.0, FLOOR, 0.0)));
    game.until(|game| game.get::<Halt>(stray) == Some(&Halt::Unloaded));
}

pub fn against_bodies() {
    let mut game = Game::in_yard(|app| {
        app.add_plugins(VoxelMotionPlugin::default());
        app.insert_resource(TimestepMode::Fixed { dt: STEP as f32, substeps: 1 });
        app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default());
    });
    let place = Transform::from_xyz(8.5, GROUND as f32 + 0.5, 8.5);
    let body =
        game.spawn((RigidBody::Dynamic, Collider::cuboid(0.5, 0.5, 0.5), ColliderMassProperties::Mass(1.0), place));
    game.until(|game| game.get::<WaitingForGround>(body).is_none());

    let pushes: PushesBodies = PushesBodies::default().with_force(60.0);
    assert_eq!(pushes.force, 60.0_f32);
    game.spawn((pushes, at(6.5, FLOOR, 8.5), CharacterInput::toward(DVec3::X)));
    game.until(|game| game.get::<Transform>(body).unwrap().translation.x > 9.5);
}
