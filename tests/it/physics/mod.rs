//! Rapier's bodies on terrain, through the Bevy plugins, at one fixed step per update.

mod buried;
mod colliders;
mod containment;
mod contexts;
mod groups;
mod hits;
mod holding;
mod saving;
mod shifting;
mod ships;
mod sliding;
mod walking;

use crate::support::{Game, settings};
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{
    bevy_rapier3d::{parry::shape::Cuboid, prelude::*},
    coords::ColumnPos,
    generation::ChunkSource,
    physics::WaitingForGround,
    prelude::*,
};
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

const STEP_SECONDS: f32 = 1.0 / 60.0;

/// One layer of each block, from y = 0 up. A clone shares its stall.
#[derive(Clone)]
struct Floor {
    layers: Vec<&'static str>,
    is_stalled: Arc<AtomicBool>,
}

impl Floor {
    fn of(layers: &[&'static str]) -> Self {
        Self { layers: layers.to_vec(), is_stalled: default() }
    }

    fn stall(&self, is_stalled: bool) {
        self.is_stalled.store(is_stalled, Ordering::Relaxed);
    }

    fn source(&self) -> WorldSource {
        WorldSource::new(self.clone())
    }
}

impl ChunkSource for Floor {
    fn load(&self, column: &mut ColumnBuilder) -> Result {
        for (y, name) in (0..).zip(&self.layers) {
            let block = column.context().registry().get(name)?;
            column.fill_layers(y..y + 1, block);
        }
        Ok(())
    }

    // Stalling here, and not in `load`, leaves the shared task pool to the other tests.
    fn poll(&self, _: ColumnPos) -> bool {
        !self.is_stalled.load(Ordering::Relaxed)
    }
}

/// A world with rapier and no loader, as on a server.
fn simulation(width: u32, source: WorldSource) -> Game {
    Game::with(settings(width), source, |app| {
        app.insert_resource(TimestepMode::Fixed { dt: STEP_SECONDS, substeps: 1 })
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(STEP_SECONDS)))
            .add_plugins(RapierPhysicsPlugin::<NoUserData>::default());
    })
}

fn cube(side: f32) -> Collider {
    Collider::cuboid(side / 2.0, side / 2.0, side / 2.0)
}

/// Every common shape. Each is one unit tall, and stands on its own.
fn shapes() -> [(&'static str, Collider); 4] {
    let corners = [(0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)];
    let frustum: Vec<_> =
        corners.into_iter().flat_map(|(x, z)| [Vec3::new(x, -0.5, z), Vec3::new(x * 0.6, 0.5, z * 0.6)]).collect();
    let lying_capsule = Collider::capsule(Vec3::NEG_Z * 0.3, Vec3::Z * 0.3, 0.5);
    [
        ("box", cube(1.0)),
        ("capsule", lying_capsule),
        ("ball", Collider::ball(0.5)),
        ("convex hull", Collider::convex_hull(&frustum).unwrap()),
    ]
}

/// A closed triangle mesh.
fn mesh_cube(side: f32) -> Collider {
    let (vertices, triangles) = Cuboid::new(Vec3::splat(side / 2.0)).to_trimesh();
    Collider::trimesh(vertices, triangles).unwrap()
}

/// Weightless, and thrown.
fn thrown(velocity: Vec3) -> impl Bundle {
    (GravityScale(0.0), Velocity::linear(velocity))
}

fn spawn_character(game: &mut Game, at: Vec3, filter_groups: Option<CollisionGroups>) -> Entity {
    let controller = KinematicCharacterController { filter_groups, min_slope_slide_angle: -1.0, ..default() };
    let parts = (RigidBody::KinematicPositionBased, Collider::capsule_y(0.6, 0.3), controller);
    game.world_mut().spawn((parts, Transform::from_translation(at))).id()
}

fn walk(game: &mut Game, character: Entity, stride: Vec3) {
    push(game, character, stride);
    game.until("the character has ground", |game| {
        let is_free = !is_held(game, character);
        if !is_free {
            push(game, character, stride);
        }
        is_free
    });
}

/// Pushes a character for `steps` steps in which it is free, and gives the outcome of the last.
fn stride(game: &mut Game, character: Entity, by: Vec3, steps: u32) -> KinematicCharacterControllerOutput {
    simulate(game, character, 2);
    for _ in 0..steps {
        walk(game, character, by);
    }
    game.world().get::<KinematicCharacterControllerOutput>(character).unwrap().clone()
}

fn spawn_body(game: &mut Game, at: Vec3, parts: impl Bundle) -> Entity {
    let body = (RigidBody::Dynamic, Velocity::zero(), Transform::from_translation(at));
    game.world_mut().spawn(body).insert(parts).id()
}

fn position(game: &Game, body: Entity) -> Vec3 {
    game.world().get::<Transform>(body).unwrap().translation
}

fn velocity(game: &Game, body: Entity) -> Vec3 {
    game.world().get::<Velocity>(body).unwrap().linear
}

fn launch(game: &mut Game, body: Entity, linear: Vec3) {
    game.world_mut().get_mut::<Velocity>(body).unwrap().linear = linear;
}

fn push(game: &mut Game, character: Entity, stride: Vec3) {
    game.world_mut().get_mut::<KinematicCharacterController>(character).unwrap().translation = Some(stride);
}

fn is_held(game: &Game, body: Entity) -> bool {
    game.world().get::<WaitingForGround>(body).is_some()
}

/// Counts only the steps in which `body` is free, so that the speed of loading changes nothing.
fn simulate(game: &mut Game, body: Entity, steps: u32) {
    for _ in 0..steps {
        game.until("the body has ground", |game| !is_held(game, body));
    }
}

/// Gives every body at least `steps` steps, and calls `check` after each update.
fn simulate_all(game: &mut Game, bodies: &[Entity], steps: u32, mut check: impl FnMut(&Game)) {
    let mut taken = vec![0; bodies.len()];
    game.until("every body has had its steps", |game| {
        check(game);
        for (taken, &body) in taken.iter_mut().zip(bodies) {
            *taken += u32::from(!is_held(game, body));
        }
        taken.iter().all(|&taken| taken >= steps)
    });
}

#[track_caller]
fn assert_rests_at(game: &mut Game, body: Entity, height: f32, case: &str) {
    simulate(game, body, 150);
    let (at, moving) = (position(game, body), velocity(game, body));
    assert!((at.y - height).abs() < 0.02, "{case}: it is at {at}, and should rest at y = {height}");
    assert!(moving.y.abs() < 0.05, "{case}: it still moves at {moving}");
}
