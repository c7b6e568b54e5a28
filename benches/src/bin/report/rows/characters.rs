//! Characters on the built-in terrain: one step beside rapier's controller, and a crowd that follows paths.

use crate::{
    game::Game,
    row::{Row, ensure},
    timing::{FRAME_RATE, Pace, micros_each, percentile, timed},
};
use bevy::{app::Plugins, math::DVec3, prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{
    bevy_rapier3d::{plugin::systems::update_character_controls, prelude::*},
    motion::{BlockShapes, Character, CharacterInput, CharacterState, Mover},
    navigation::{FollowerStatus, PathFollower, VoxelNavigationPlugin},
    physics::WaitingForGround,
    prelude::*,
    schedule::FrameBudget,
};
use cpu_time::ThreadTime;
use fastrand::Rng;

const WALKERS: usize = 50;
const STEPS: usize = 600;
const STEP_SECONDS: f64 = 1.0 / FRAME_RATE as f64;
/// The gap that rapier keeps around its capsule.
const SKIN: f32 = 0.02;

const MOBS: usize = 1000;
const MOB_FRAMES: usize = 900;
/// Mobs stay within this distance of the origin.
const PASTURE: i32 = 80;
/// How far a mob is sent, along each axis.
const ERRAND: i32 = 32;

/// The middle of the top of a random block on the surface.
fn random_place(game: &mut Game, rng: &mut Rng, near: IVec3, reach: i32) -> Result<DVec3> {
    let [x, z] = [near.x, near.z].map(|middle| (middle + rng.i32(-reach..=reach)).clamp(-PASTURE, PASTURE));
    let top = game.voxels(|voxels| voxels.surface_height(x, z))?.ok_or("there is no ground")?;
    Ok(IVec3::new(x, top + 1, z).as_dvec3() + DVec3::new(0.5, 0.0, 0.5))
}

fn land_with<M>(plugins: impl Plugins<M>) -> Result<Game> {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin)).add_plugins(plugins);
    let mut game = Game::in_app(app, VoxelSettings::default(), WorldSource::default());
    game.hold(BlockBox::around((0, 64, 0), (PASTURE + ERRAND) as u32))?;
    Ok(game)
}

/// One walk, made by our mover. Rapier's controller is put where each step begins, and asked for the same step.
struct Twins {
    heading: DVec3,
    state: CharacterState,
    capsule: Entity,
}

fn capsule() -> impl Bundle {
    let autostep = CharacterAutostep {
        max_height: CharacterLength::Absolute(0.6),
        min_width: CharacterLength::Absolute(0.25),
        include_dynamic_bodies: false,
    };
    let controller = KinematicCharacterController {
        offset: CharacterLength::Absolute(SKIN),
        autostep: Some(autostep),
        snap_to_ground: None,
        ..default()
    };
    let shape = Collider::capsule_y(0.6, 0.3 - SKIN);
    let output = KinematicCharacterControllerOutput::default();
    (RigidBody::KinematicPositionBased, shape, controller, output, Transform::default())
}

/// Returns the seconds that rapier took, and how many of its characters stood on the ground.
fn step_with_rapier(game: &mut Game, walkers: &[Twins], character: &Character) -> Result<(f64, usize)> {
    for Twins { state, capsule, .. } in walkers {
        let center = (state.position + DVec3::Y * character.height / 2.0).as_vec3();
        game.app.world_mut().entity_mut(*capsule).insert(Transform::from_translation(center));
    }
    Pace::Brisk.until(|| {
        game.app.update();
        Ok(walkers.iter().all(|walker| game.app.world().get::<WaitingForGround>(walker.capsule).is_none()))
    })?;
    let ecs = game.app.world_mut();
    for Twins { heading, state, capsule } in walkers {
        let velocity = (*heading * character.walk_speed).with_y(state.velocity.y - character.gravity * STEP_SECONDS);
        let mut controller = ecs.get_mut::<KinematicCharacterController>(*capsule).ok_or("a capsule is gone")?;
        controller.translation = Some((velocity * STEP_SECONDS).as_vec3());
    }
    let (seconds, ran) = timed(|| ecs.run_system_cached(update_character_controls));
    ran?;
    let outputs = walkers.iter().filter_map(|walker| ecs.get::<KinematicCharacterControllerOutput>(walker.capsule));
    Ok((seconds, outputs.filter(|output| output.grounded).count()))
}

pub fn one_step() -> Result<Vec<Row>> {
    let (mut game, mut rng) = (land_with(RapierPhysicsPlugin::<NoUserData>::default())?, Rng::with_seed(22));
    let mut walkers = Vec::new();
    for _ in 0..WALKERS {
        let state = CharacterState::at(random_place(&mut game, &mut rng, IVec3::ZERO, PASTURE / 2)?);
        let (sin, cos) = (rng.f64() * std::f64::consts::TAU).sin_cos();
        let capsule = game.app.world_mut().spawn(capsule()).id();
        walkers.push(Twins { heading: DVec3::new(cos, 0.0, sin), state, capsule });
    }
    let (character, mut shapes) = (Character::default(), BlockShapes::default());
    let (mut ours, mut theirs, mut grounded) = (0.0, 0.0, 0);
    for _ in 0..STEPS {
        let (seconds, on_ground) = step_with_rapier(&mut game, &walkers, &character)?;
        theirs += seconds;
        grounded += on_ground;
        let (seconds, stepped) = game.voxels(|voxels| {
            Ok(timed(|| {
                let mut mover = Mover::new(voxels.view(), &mut shapes);
                walkers.iter_mut().try_for_each(|Twins { heading, state, .. }| {
                    let input = CharacterInput::toward(*heading).with_jump(state.is_blocked);
                    mover.step(&character, state, input, STEP_SECONDS)
                })
            }))
        })?;
        stepped?;
        ours += seconds;
    }
    let steps = WALKERS * STEPS;
    ensure(grounded > steps / 10, || format!("rapier found ground in only {grounded} of {steps} steps"))?;
    let note = format!("{WALKERS} characters walk and jump for {STEPS} steps; rapier's time leaves out its colliders");
    let micros = micros_each([ours, theirs], steps);
    Ok(vec![Row::ratio("character_step_vs_rapier", micros, "µs").at_most(0.2).noting(note)])
}

/// Gives a new errand to each mob that has none. Returns how many are on their way.
fn send_on_errands(game: &mut Game, mobs: &[Entity], rng: &mut Rng) -> Result<usize> {
    let mut walking = 0;
    for &mob in mobs {
        let ecs = game.app.world();
        let (follower, state) =
            ecs.get::<PathFollower>(mob).zip(ecs.get::<CharacterState>(mob)).ok_or("a mob is gone")?;
        let (status, position) = (follower.status(), state.position);
        walking += usize::from(status == FollowerStatus::Walking);
        if !matches!(status, FollowerStatus::Walking | FollowerStatus::Searching) {
            let destination = random_place(game, rng, position.as_ivec3(), ERRAND)?;
            game.app.world_mut().get_mut::<PathFollower>(mob).ok_or("a mob is gone")?.go_to(destination);
        }
    }
    Ok(walking)
}

pub fn crowd() -> Result<Vec<Row>> {
    let (mut game, mut rng) = (land_with(VoxelNavigationPlugin::default())?, Rng::with_seed(1000));
    game.app.insert_resource(FrameBudget::default()).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    game.run_systems_on_main_thread();
    let mut mobs = Vec::new();
    for _ in 0..MOBS {
        let state = CharacterState::at(random_place(&mut game, &mut rng, IVec3::ZERO, PASTURE)?);
        mobs.push(game.app.world_mut().spawn((PathFollower::default(), state)).id());
    }
    let (mut millis, mut walking) = (Vec::new(), Vec::new());
    Pace::Display.until(|| {
        walking.push(send_on_errands(&mut game, &mobs, &mut rng)? as f64);
        let start = ThreadTime::now();
        game.app.update();
        millis.push(start.elapsed().as_secs_f64() * 1e3);
        Ok(millis.len() == MOB_FRAMES)
    })?;
    let walking = percentile(&mut walking, 0.5);
    ensure(walking > MOBS as f64 * 0.7, || format!("only {walking} mobs were walking in the median frame"))?;
    let budget = FrameBudget::default().time.as_secs_f64() * 1e3;
    let (median, worst) = (percentile(&mut millis, 0.5), percentile(&mut millis, 0.99));
    let note = format!("whole frames on the main thread; the median takes {median:.2} ms, with {walking} mobs walking");
    Ok(vec![Row::ratio("mobs_1000_p99_vs_budget", [worst, budget], "ms").at_most(1.0).noting(note)])
}
