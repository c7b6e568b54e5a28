//! Finds the block under the crosshair, and outlines it.

use crate::{Step, view::Eye};
use bevy::prelude::*;
use bevy_strata::{
    access::RayHit,
    prelude::*,
    render::{BlockOutline, OnBlock},
};

const ARM_REACH: f32 = 6.0;
const SIGHT: f32 = 96.0;

/// The first block along the line of sight, and the world that it is in.
#[derive(Resource, Default)]
pub struct Target(pub Option<(Entity, RayHit)>);

impl Target {
    pub fn within_reach(&self) -> Option<(Entity, RayHit)> {
        self.0.filter(|(_, hit)| hit.distance <= ARM_REACH)
    }
}

/// Keeps an entity on the target, while that is within reach.
#[derive(Component)]
pub struct OnTarget;

pub fn plugin(app: &mut App) {
    app.init_resource::<Target>().add_systems(Update, (find_target, mark_target).chain().in_set(Step::Aim));
    app.world_mut().spawn((BlockOutline::default(), OnTarget));
}

fn find_target(
    eye: Single<&GlobalTransform, With<Eye>>,
    worlds: Query<Entity, With<VoxelWorld>>,
    voxels: Voxels,
    mut target: ResMut<Target>,
) {
    let sight = Ray3d::new(eye.translation(), eye.forward());
    let hits = worlds.iter().filter_map(|world| Some((world, voxels.in_world(world).raycast(sight, SIGHT).hit()?)));
    target.0 = hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
}

fn mark_target(marks: Query<Entity, With<OnTarget>>, target: Res<Target>, mut commands: Commands) {
    let aimed = target.within_reach();
    for mark in &marks {
        commands.entity(mark).insert(OnBlock(aimed.map(|(_, hit)| hit.pos)));
        if let Some((world, _)) = aimed {
            commands.entity(mark).insert(InWorld(world));
        }
    }
}
