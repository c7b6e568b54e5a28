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

/// The first block along the line of sight.
#[derive(Resource, Default)]
pub struct Target(pub Option<RayHit>);

impl Target {
    pub fn within_reach(&self) -> Option<RayHit> {
        self.0.filter(|hit| hit.distance <= ARM_REACH)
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

fn find_target(eye: Single<&Transform, With<Eye>>, voxels: Voxels, mut target: ResMut<Target>) {
    target.0 = voxels.raycast(Ray3d::new(eye.translation, eye.forward()), SIGHT).hit();
}

fn fit_outline(mut edges: Query<(&Edge, &mut Transform, &mut Visibility)>, target: Res<Target>, voxels: Voxels) {
    let bounds = target.within_reach().map(|hit| bounds_of(&voxels, hit.pos));
    for (Edge(middle), mut transform, mut visibility) in &mut edges {
        visibility.set_if_neq(if bounds.is_some() { Visibility::Inherited } else { Visibility::Hidden });
        if let Some(bounds) = bounds {
            let (center, half_size) = (Vec3::from(bounds.center()), Vec3::from(bounds.half_size()));
            transform.translation = center + half_size * *middle;
            transform.scale = (Vec3::ONE - middle.abs()) * half_size * 2.0 + LINE_WIDTH;
        }
    }
}

/// The box around a block's solid parts. Plants and torches have none, and get their whole cell.
fn bounds_of(voxels: &Voxels, pos: BlockPos) -> Aabb3d {
    let parts = voxels.collision_boxes(pos).unwrap_or_default();
    let cell = Aabb3d::new(Vec3::splat(0.5), Vec3::splat(0.5));
    parts.into_iter().reduce(|all, part| all.merge(&part)).unwrap_or(cell).translated_by(pos.as_ivec3().as_vec3())
}
