//! What each camera is in, and how far it sees.

use super::{
    Haze, Showing, Sky,
    daylight::{self, Daylight},
};
use crate::{
    access::{ReadVoxels, Voxels},
    block::BlockInfo,
    motion::Holds,
    schedule::{ChunkLoader, VoxelSystems, VoxelUpdate},
    settings::VoxelSettings,
    sky::{SkySystems, TimeOfDay},
    streaming::WorldStatus,
    world::{DefaultWorld, InWorld, VoxelWorld},
};
use bevy::{
    camera::visibility::RenderLayers,
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
    transform::helper::TransformHelper,
};

/// In blocks. The dome would otherwise close in on a camera with a tiny view distance.
const SHORTEST_SIGHT: u32 = 8;
/// The share of its colour that a haze keeps on the darkest night.
const DIMMEST_HAZE: f32 = 0.06;

/// Works out the light of the hour, and gives cameras a [`SkyView`]. The sky's light, fog and dome all need it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SkyViewPlugin;

impl Plugin for SkyViewPlugin {
    fn build(&self, app: &mut App) {
        let steps = (SkySystems::Observe, SkySystems::Apply).chain();
        app.init_resource::<TimeOfDay>()
            .init_resource::<Sky>()
            .init_resource::<Daylight>()
            .register_type::<Sky>()
            .register_type::<NoSky>()
            .register_type::<SkyView>()
            // Before the renderer takes the lighting, so that terrain and sky never differ by a frame.
            .configure_sets(VoxelUpdate, steps.after(VoxelSystems::Horizon).before(VoxelSystems::Render))
            .configure_sets(
                VoxelUpdate,
                (Showing::Light, Showing::Fog, Showing::Dome).chain().in_set(SkySystems::Apply),
            )
            .add_systems(VoxelUpdate, (daylight::update, update_views).chain().in_set(SkySystems::Observe));
    }
}

/// Keeps the sky and its fog from a camera. It can be added and removed at any time.
///
/// Orthographic cameras, and those that share no render layer with their world, have no sky anyway.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
pub struct NoSky;

/// What surrounds a camera. [`SkyViewPlugin`] keeps one on each camera that has the sky.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Debug, PartialEq)]
pub struct SkyView {
    pub(super) fog_color: LinearRgba,
    pub(super) reach: f32,
    /// The share of `reach` that is free of fog.
    pub(super) clear_share: f32,
    pub(super) is_open: bool,
    pub(super) world_has_sky: bool,
    fluid: Option<String>,
}

impl SkyView {
    /// The name of the fluid that the camera is in.
    pub fn fluid(&self) -> Option<&str> {
        self.fluid.as_deref()
    }

    /// How far the camera sees, in global units.
    pub fn reach(&self) -> f32 {
        self.reach
    }

    /// Whether the sky can be seen, which it cannot through a [`Haze`].
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// The view through clear air, with its reach in blocks.
    fn open(sky: &Sky, daylight: &Daylight, settings: &VoxelSettings, loader: Option<&ChunkLoader>) -> Self {
        let near = loader.and_then(|loader| loader.distance).unwrap_or(settings.view_distance);
        let near = near.clamp(SHORTEST_SIGHT, VoxelSettings::MAX_VIEW_DISTANCE);
        let (sight, clear_share) = if settings.horizon_distance > settings.view_distance {
            (settings.horizon_distance.max(near), sky.clear_share_with_horizon)
        } else {
            (near, sky.clear_share)
        };
        Self {
            fog_color: daylight.palette.horizon,
            reach: sky.visibility.min(sight as f32),
            clear_share,
            is_open: true,
            world_has_sky: settings.has_sky,
            fluid: None,
        }
    }

    fn enter(&mut self, haze: &Haze) {
        let light = if haze.glows { 1.0 } else { self.fog_color.luminance().clamp(DIMMEST_HAZE, 1.0) };
        self.fog_color = (haze.color * light).with_alpha(1.0);
        self.reach = self.reach.min(haze.visibility);
        self.clear_share = haze.clear_share;
        self.is_open = false;
    }
}

#[derive(QueryData)]
struct Viewer {
    entity: Entity,
    projection: &'static Projection,
    layers: Option<&'static RenderLayers>,
    loader: Option<&'static ChunkLoader>,
    in_world: Option<&'static InWorld>,
    has_opted_out: Has<NoSky>,
}

#[derive(SystemParam)]
struct Surroundings<'w, 's> {
    sky: Res<'w, Sky>,
    daylight: Res<'w, Daylight>,
    default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
    worlds: Query<'w, 's, (&'static VoxelWorld, Option<&'static RenderLayers>)>,
    status: WorldStatus<'w, 's>,
    voxels: Voxels<'w, 's>,
    holds: Holds<'w, 's>,
    transforms: TransformHelper<'w, 's>,
}

impl Surroundings<'_, '_> {
    /// The camera's world. There may be none, as behind a menu, and then the sky is that of the default settings.
    fn world_of(&self, viewer: &ViewerItem) -> Entity {
        match viewer.in_world {
            Some(in_world) => in_world.0,
            None => self.default_world.single().unwrap_or(Entity::PLACEHOLDER),
        }
    }

    /// Those that the world runs with, or until it has started, those that it was given.
    fn settings_of(&self, world: Entity) -> VoxelSettings {
        let given = self.worlds.get(world).ok().map(|(world, _)| &world.settings);
        self.status.world(world).settings().or(given).cloned().unwrap_or_default()
    }

    fn has_sky(&self, viewer: &ViewerItem) -> bool {
        let world_layers = self.worlds.get(self.world_of(viewer)).ok().and_then(|(_, layers)| layers);
        // A camera that draws only the hand or an icon would paint its sky over the picture.
        let sees_world = viewer.layers.unwrap_or_default().intersects(world_layers.unwrap_or_default());
        sees_world && !viewer.has_opted_out && !matches!(viewer.projection, Projection::Orthographic(_))
    }

    fn view_of(&self, viewer: &ViewerItem) -> SkyView {
        let world = self.world_of(viewer);
        let voxels = self.voxels.in_world(world);
        let settings = self.settings_of(world);
        // `GlobalTransform` is a frame old here, and is not set at all on a new entity.
        let eye = self.transforms.compute_global_transform(viewer.entity).unwrap_or_default().translation();

        let mut view = SkyView::open(&self.sky, &self.daylight, &settings, viewer.loader);
        if !settings.has_sky {
            view.enter(&self.sky.skyless);
        }
        view.fluid = fluid_at(&voxels, eye).filter(|_| !self.holds.is_dry(&voxels, eye));
        if let Some(haze) = view.fluid().and_then(|fluid| self.sky.fluids.get(fluid)) {
            view.enter(haze);
        }
        let block_width = voxels.placement().vector_to_global(Vec3::X).length();
        view.reach *= block_width as f32;
        view
    }
}

fn fluid_at(voxels: &impl ReadVoxels, point: Vec3) -> Option<String> {
    let block = voxels.block(voxels.block_pos_at(point)).ok()?;
    let info = voxels.registry().info(block);
    let fluid = info.fluid()?;
    // A bare fluid ends below the top of its cell, and a ray of no length hits it only from inside.
    let is_wet = |_, info: &BlockInfo| info.fluid().is_some();
    let is_submerged =
        info.has_shape() || voxels.raycast_where(Ray3d::new(point, Dir3::Y), 0.0, is_wet).hit().is_some();
    is_submerged.then(|| fluid.to_owned())
}

fn update_views(
    mut cameras: Query<(Viewer, Option<&mut SkyView>), With<Camera3d>>,
    surroundings: Surroundings,
    mut commands: Commands,
) {
    for (viewer, view) in &mut cameras {
        match (surroundings.has_sky(&viewer), view) {
            (true, Some(mut view)) => _ = view.set_if_neq(surroundings.view_of(&viewer)),
            (true, None) => _ = commands.entity(viewer.entity).try_insert(surroundings.view_of(&viewer)),
            (false, Some(_)) => _ = commands.entity(viewer.entity).try_remove::<SkyView>(),
            (false, None) => {}
        }
    }
}
