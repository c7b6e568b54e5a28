//! Finds the block under the crosshair, and outlines it.

use crate::{Step, view::Eye};
use bevy::{
    light::NotShadowCaster,
    math::bounding::{Aabb3d, BoundingVolume},
    prelude::*,
};
use bevy_strata::{access::RayHit, prelude::*};

const ARM_REACH: f32 = 6.0;
const SIGHT: f32 = 96.0;
const LINE_WIDTH: f32 = 0.02;

/// The first block along the line of sight, and the world that it is in.
#[derive(Resource, Default)]
pub struct Target(pub Option<(Entity, RayHit)>);

impl Target {
    pub fn within_reach(&self) -> Option<(Entity, RayHit)> {
        self.0.filter(|(_, hit)| hit.distance <= ARM_REACH)
    }
}

/// One bar of the outline, as the middle of an edge of the cube from -1 to 1.
#[derive(Component)]
struct Edge(Vec3);

pub fn plugin(app: &mut App) {
    app.init_resource::<Target>()
        .add_systems(Startup, spawn_outline)
        .add_systems(Update, (find_target.in_set(Step::Aim), fit_outline.in_set(Step::Show)));
}

fn spawn_outline(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let bar = Mesh3d(meshes.add(Cuboid::from_length(1.0)));
    let ink = MeshMaterial3d(materials.add(StandardMaterial { base_color: Color::BLACK, unlit: true, ..default() }));
    let points = BlockBox::around((0, 0, 0), 1).iter().map(BlockPos::as_ivec3);
    for middle in points.filter(|point| point.length_squared() == 2) {
        commands.spawn((Edge(middle.as_vec3()), bar.clone(), ink.clone(), NotShadowCaster, Visibility::Hidden));
    }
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

fn fit_outline(
    mut edges: Query<(&Edge, &mut Transform, &mut Visibility)>,
    worlds: Query<&Transform, (With<VoxelWorld>, Without<Edge>)>,
    target: Res<Target>,
    voxels: Voxels,
) {
    let aimed =
        target.within_reach().and_then(|(world, hit)| Some((voxels.in_world(world), worlds.get(world).ok()?, hit)));
    for (Edge(middle), mut transform, mut visibility) in &mut edges {
        visibility.set_if_neq(if aimed.is_some() { Visibility::Inherited } else { Visibility::Hidden });
        let Some((world, pose, hit)) = aimed else { continue };
        let bounds = bounds_of(world, hit.pos);
        let (center, half_size) = (Vec3::from(bounds.center()), Vec3::from(bounds.half_size()));
        let local = hit.pos.as_ivec3().as_dvec3() + (center + half_size * *middle).as_dvec3();
        let scale = (Vec3::ONE - middle.abs()) * half_size * 2.0 + LINE_WIDTH;
        *transform = pose.with_translation(world.placement().to_global(local).as_vec3()).with_scale(scale);
    }
}

/// The box around a block's solid parts, within its cell. Plants and torches have none, and get their whole cell.
fn bounds_of(voxels: impl ReadVoxels, pos: BlockPos) -> Aabb3d {
    let parts = voxels.collision_boxes(pos).unwrap_or_default();
    let cell = Aabb3d::new(Vec3::splat(0.5), Vec3::splat(0.5));
    parts.into_iter().reduce(|all, part| all.merge(&part)).unwrap_or(cell)
}
