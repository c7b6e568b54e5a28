//! Spawns the camera, and finds it a place with a view once the land around it has loaded.

use crate::fly::FlyCamera;
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{
    coords::ColumnPos,
    origin::{AbsolutePosition, OriginFocus, VoxelOriginPlugin},
    prelude::*,
};

/// Where the camera waits for the land to load, which is above the low land at the origin.
const WAITING_HEIGHT: f64 = 110.0;
const DEFAULT_HEADING: DVec3 = DVec3::new(0.8, -0.25, 0.6);
/// How far around the start the land is looked at, in blocks.
const SURVEY_REACH: u32 = 96;
const SURVEY_STEP: usize = 4;
/// The camera clears everything within this distance by `CLEARANCE`.
const NEARBY: f64 = 28.0;
const CLEARANCE: f64 = 20.0;
/// The least height of a cave that is worth starting in.
const ROOMY: usize = 6;

/// What is known about the view before the world loads. As a plugin, it spawns the camera.
#[derive(Resource, Clone, Copy)]
pub struct Viewpoint {
    pub camera: Option<DVec3>,
    pub look_at: Option<DVec3>,
    pub landmark: Option<ColumnPos>,
}

/// On the camera until it has been given its place.
#[derive(Component)]
struct Unplaced;

impl Plugin for Viewpoint {
    fn build(&self, app: &mut App) {
        app.add_plugins(VoxelOriginPlugin::default())
            .insert_resource(*self)
            .add_systems(Startup, spawn_camera)
            .add_systems(Update, place_camera);
    }
}

impl Viewpoint {
    /// The middle of the first column, at height 0.
    fn start(&self) -> BlockPos {
        self.landmark.unwrap_or_default().corner(0) + IVec3::new(8, 0, 8)
    }

    fn pose(&self, eye: DVec3, heading: DVec3) -> (AbsolutePosition, Transform) {
        let forward = self.look_at.map_or(heading, |target| target - eye);
        (AbsolutePosition::new(eye), Transform::IDENTITY.looking_to(forward.as_vec3(), Vec3::Y))
    }
}

fn center(pos: BlockPos) -> DVec3 {
    pos.as_ivec3().as_dvec3() + 0.5
}

fn spawn_camera(mut commands: Commands, viewpoint: Res<Viewpoint>) {
    let eye = viewpoint.camera.unwrap_or(center(viewpoint.start()).with_y(WAITING_HEIGHT));
    let lens = Projection::Perspective(PerspectiveProjection { fov: 60f32.to_radians(), ..default() });
    let pose = (viewpoint.pose(eye, DEFAULT_HEADING), OriginFocus);
    let mut camera = commands.spawn((Camera3d::default(), lens, pose, ChunkLoader::default(), FlyCamera::default()));
    if viewpoint.camera.is_none() {
        camera.insert(Unplaced);
    }
}

fn place_camera(
    camera: Single<(Entity, &AbsolutePosition), With<Unplaced>>,
    viewpoint: Res<Viewpoint>,
    voxels: Voxels,
    status: WorldStatus,
    mut commands: Commands,
) {
    let ((entity, position), world, start) = (camera.into_inner(), status.default_world(), viewpoint.start());
    let Some(settings) = world.settings() else { return };
    // The corners of the square must lie within the round view.
    let area = BlockBox::around(start, SURVEY_REACH.min(settings.view_distance * 2 / 3));
    if position.get().xz() != center(start).xz() {
        // The player has flown off already.
        commands.entity(entity).remove::<Unplaced>();
    } else if world.is_loaded(area) {
        let (ground, sight) = (survey(&voxels, area), settings.view_distance as f64);
        let cave = if settings.has_sky { None } else { tallest_cave(&voxels, &ground, settings.min_y) };
        let eye = cave.or_else(|| above(&ground, center(start), sight)).unwrap_or(position.get());
        let heading = heading(&ground, eye, sight);
        let pose = viewpoint.pose(eye, if cave.is_some() { heading.with_y(0.0) } else { heading });
        commands.entity(entity).insert(pose).remove::<Unplaced>();
    }
}

/// The highest blocks on a grid over `area`, leaving out the places that have none.
fn survey(voxels: &Voxels, area: BlockBox) -> Vec<DVec3> {
    let (min, max) = (area.min(), area.max());
    let row = |z: i32| (min.x..=max.x).step_by(SURVEY_STEP).map(move |x| (x, z));
    let top = |(x, z): (i32, i32)| Some(center(BlockPos::new(x, voxels.surface_height(x, z).ok()??, z)));
    (min.z..=max.z).step_by(SURVEY_STEP).flat_map(row).filter_map(top).collect()
}

fn above(ground: &[DVec3], start: DVec3, sight: f64) -> Option<DVec3> {
    let nearby = ground.iter().filter(|top| top.xz().distance(start.xz()) <= NEARBY);
    nearby.map(|top| top.y).reduce(f64::max).map(|highest| start.with_y(highest + CLEARANCE.min(sight / 4.0).max(2.0)))
}

/// The middle of the tallest run of air under a roof, for worlds such as the Nether.
fn tallest_cave(voxels: &Voxels, ground: &[DVec3], floor: i32) -> Option<DVec3> {
    let (mut tallest, mut middle) = (ROOMY - 1, None);
    for roof in ground.iter().map(|&top| BlockPos::containing_exactly(top)) {
        let mut run = 0;
        for pos in (floor..roof.y).map(|y| BlockPos { y, ..roof }) {
            let is_air = voxels.block(pos).is_ok_and(|block| voxels.registry().info(block).is_air());
            run = if is_air { run + 1 } else { 0 };
            if run > tallest {
                (tallest, middle) = (run, Some(center(pos) - DVec3::Y * (run / 2) as f64));
            }
        }
    }
    middle
}

/// Towards where most of the land is, high land counting more, and down enough to fill the view with it.
fn heading(ground: &[DVec3], eye: DVec3, sight: f64) -> DVec3 {
    let Some(lowest) = ground.iter().map(|top| top.y).reduce(f64::min) else { return DEFAULT_HEADING };
    let weight = |top: &DVec3| 4.0 + top.y - lowest;
    let total: f64 = ground.iter().map(weight).sum();
    let offset = ground.iter().map(|top| (*top - eye) * weight(top)).sum::<DVec3>() / total;
    let level = offset.with_y(0.0).normalize_or(DEFAULT_HEADING.with_y(0.0));
    (level * (SURVEY_REACH as f64).min(sight / 2.0)).with_y(offset.y.min(0.0))
}
