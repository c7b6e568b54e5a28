//! A few small creatures for each player, which follow wherever they can get to.

use crate::{Step, looks::Look, player::standing_on};
use bevy::{prelude::*, time::common_conditions::on_timer};
use bevy_strata::{
    motion::{Character, CharacterState, CharacterWorlds, Halt, PushesBodies},
    navigation::{NavigationSystems, PathFollower, VoxelNavigationPlugin, Walker},
    prelude::*,
};
use std::time::Duration;

pub const SIZE: Vec3 = Vec3::new(0.6, 0.8, 0.6);
const HERD: usize = 4;
const SPAWN_DISTANCE: f32 = 10.0;
/// One that falls this far behind makes room for a new one.
const LOST_DISTANCE: f32 = 64.0;
const TURN_RATE: f32 = 10.0;

/// Has a herd.
#[derive(Component)]
pub struct Leader;

#[derive(Component, PartialEq)]
pub struct Mob {
    leader: Entity,
    /// Its place in the herd. Each keeps another distance, so that they do not pile up.
    number: usize,
}

pub fn plugin(app: &mut App) {
    let upkeep = (remove_lost, fill_herds).run_if(on_timer(Duration::from_secs(1)));
    app.add_plugins(VoxelNavigationPlugin::default())
        .add_systems(Update, (upkeep, follow_leaders.before(NavigationSystems::Plan)).in_set(Step::Simulate));
}

fn fill_herds(
    leaders: Query<(Entity, &Transform), With<Leader>>,
    mobs: Query<&Mob>,
    voxels: Voxels,
    time: Res<Time>,
    mut commands: Commands,
) {
    let around = Quat::from_rotation_y(time.elapsed_secs()) * Vec3::X * SPAWN_DISTANCE;
    for (leader, transform) in &leaders {
        let mut herd = (0..HERD).map(|number| Mob { leader, number });
        let Some(missing) = herd.find(|wanted| mobs.iter().all(|mob| mob != wanted)) else { continue };
        let BlockPos { x, z, .. } = voxels.block_pos_at(transform.translation + around);
        let Ok(Some(top)) = voxels.surface_height(x, z) else { continue };

        let character = Character::default().with_size(SIZE.x.into(), SIZE.y.into()).with_walk_speed(3.8);
        let follower = PathFollower::new(Walker::from(&character)).with_stop_distance(2.0 + missing.number as f64);
        let body = (character, standing_on(BlockPos::new(x, top, z)), PushesBodies::default());
        commands.spawn((missing, Look::Mob, body, follower));
    }
}

fn remove_lost(
    leaders: Query<&Transform, With<Leader>>,
    mobs: Query<(Entity, &Mob, &Transform, Option<&Halt>)>,
    mut commands: Commands,
) {
    for (entity, mob, transform, halt) in &mobs {
        let is_near = |leader: &Transform| leader.translation.xz().distance(transform.translation.xz()) < LOST_DISTANCE;
        if halt == Some(&Halt::Buried) || !leaders.get(mob.leader).is_ok_and(is_near) {
            commands.entity(entity).try_despawn();
        }
    }
}

fn follow_leaders(
    leaders: Query<&Transform, With<Leader>>,
    mut mobs: Query<(Entity, &Mob, &mut PathFollower, &CharacterState, &mut Transform), Without<Leader>>,
    worlds: CharacterWorlds,
    voxels: Voxels,
    time: Res<Time>,
) {
    for (entity, mob, mut follower, state, mut transform) in &mut mobs {
        let (Some(world), Ok(leader)) = (worlds.of(entity), leaders.get(mob.leader)) else { continue };
        let placement = voxels.in_world(world).placement();
        follower.go_to(placement.to_local(leader.translation));
        let level = placement.vector_to_global(state.velocity).as_vec3().with_y(0.0);
        if level.length() > 0.5 {
            let ahead = Transform::IDENTITY.looking_to(level, Vec3::Y).rotation;
            transform.rotation.smooth_nudge(&ahead, TURN_RATE, time.delta_secs());
        }
    }
}
