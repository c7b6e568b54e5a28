use super::{
    area::{AreaId, LoadArea},
    budget::{BudgetStage, FrameClock},
    demand::Demand,
};
use crate::{
    coords::{BlockBox, BlockPos, ChunkLayout, Placement},
    settings::VoxelSettings,
    world::{InWorld, Remainder, Terrain, WorldView},
};
use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled, system::SystemParam},
    math::DVec3,
    prelude::*,
    transform::helper::TransformHelper,
};

/// Loads the world around its entity, which can be a camera, a player or anything else.
///
/// It serves the default world, unless the entity has [`InWorld`].
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Default, Debug)]
#[require(Transform)]
#[non_exhaustive]
pub struct ChunkLoader {
    /// How far to load, in blocks, up to 2048. The default is the world's `view_distance`.
    pub distance: Option<u32>,
    /// Whether its chunks are meshed, and have a horizon. Default: true.
    pub meshes: bool,
}

impl Default for ChunkLoader {
    fn default() -> Self {
        Self { distance: None, meshes: true }
    }
}

impl ChunkLoader {
    /// A loader whose chunks are not meshed, for servers and for creatures out of sight.
    pub fn headless() -> Self {
        Self { meshes: false, ..default() }
    }

    /// Sets `distance`.
    pub fn with_distance(self, blocks: u32) -> Self {
        Self { distance: Some(blocks), ..self }
    }
}

/// Keeps an area loaded, without meshes, for as long as this component exists.
///
/// It serves the default world, unless the entity has [`InWorld`]. An area wider than
/// [`KeepLoaded::MAX_WIDTH`] logs an error and is ignored.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Debug)]
pub struct KeepLoaded(pub BlockBox);

impl KeepLoaded {
    /// The most blocks that an area may span along x or z.
    pub const MAX_WIDTH: u32 = 4096;
}

/// Streaming and meshing then take in its changes, which costs as much again.
const PLANNING: BudgetStage = BudgetStage::new("plan").at_most(0.25);
/// Frames that a world may go without a loader, or a loader without a world, before a warning.
const PATIENCE: u32 = 120;

#[derive(SystemParam)]
pub(super) struct Askers<'w, 's> {
    loaders: Query<'w, 's, (Entity, &'static ChunkLoader, Option<&'static InWorld>)>,
    holds: Query<'w, 's, (Entity, Ref<'static, KeepLoaded>, Option<&'static InWorld>)>,
    remainders: Query<'w, 's, &'static Remainder>,
    terrain: Terrain<'w, 's>,
    transforms: TransformHelper<'w, 's>,
}

/// How long each world has waited for its first loader. One that has had a loader is past its patience for good.
#[derive(Default)]
pub(super) struct FramesWaited(EntityHashMap<u32>);

pub(super) fn plan(
    mut worlds: Query<(Entity, &mut Demand)>,
    askers: Askers,
    clock: Res<FrameClock>,
    mut waited: Local<FramesWaited>,
) {
    waited.0.retain(|&world, _| worlds.contains(world));
    for (world, mut demand) in clock.in_turn(&mut worlds) {
        let Some(view) = askers.terrain.view(world) else { continue };
        let mut areas: Vec<_> = demand.extra_areas.iter().map(|&area| (AreaId::Extra(area), area)).collect();
        areas.extend(askers.loader_areas(world, view));
        areas.extend(askers.held_areas(world, view.layout));
        let frames = waited.0.entry(world).or_default();
        *frames = if areas.is_empty() { frames.saturating_add(1) } else { u32::MAX };
        if *frames == PATIENCE {
            warn!("voxel world {world} has no loader, so it stays empty; add a ChunkLoader to your camera or player");
        }
        demand.ask_for(areas);
        clock.run(PLANNING, || demand.step(view.layout));
    }
}

/// Warns once if there are loaders, and there has never been a world.
pub(super) fn warn_of_no_world(
    worlds: Query<(), (With<Demand>, Allow<Disabled>)>,
    askers: Query<(), Or<(With<ChunkLoader>, With<KeepLoaded>)>>,
    mut frames: Local<u32>,
) {
    if !worlds.is_empty() {
        *frames = u32::MAX;
    } else if !askers.is_empty() {
        *frames = frames.saturating_add(1);
        if *frames == PATIENCE {
            warn!("there is a loader but no voxel world; spawn a VoxelWorld, or add VoxelWorldPlugin for the default");
        }
    }
}

impl Askers<'_, '_> {
    fn loader_areas(&self, world: Entity, view: WorldView) -> impl Iterator<Item = (AreaId, LoadArea)> {
        const FARTHEST: DVec3 = DVec3::splat(ChunkLayout::MAX_COORDINATE as f64);
        // `GlobalTransform` is a frame old here, and is not set at all on a new entity.
        let transform_of = |entity| self.transforms.compute_global_transform(entity).unwrap_or_default();
        let placement = Placement::new(&transform_of(world));
        let view_distance = view.active.settings.view_distance;
        let own = self.loaders.iter().filter(move |&(.., in_world)| self.terrain.world_of(in_world) == Some(world));
        own.filter_map(move |(entity, loader, _)| {
            let translation = transform_of(entity).translation();
            let point = placement.to_local(Remainder::restore(self.remainders.get(entity).ok(), translation));
            let column = BlockPos::containing_exactly(point.clamp(-FARTHEST, FARTHEST)).column();
            let reach = loader.distance.unwrap_or(view_distance).min(VoxelSettings::MAX_VIEW_DISTANCE);
            let area = LoadArea { min: column, max: column, reach, meshes: loader.meshes };
            point.is_finite().then_some((AreaId::Loader(entity), area))
        })
    }

    fn held_areas(&self, world: Entity, layout: ChunkLayout) -> Vec<(AreaId, LoadArea)> {
        let mut areas = Vec::new();
        for (entity, hold, in_world) in &self.holds {
            if self.terrain.world_of(in_world) != Some(world) {
                continue;
            }
            let (min, max) = (hold.0.min(), hold.0.max());
            if hold.0.size().xz().max_element() <= KeepLoaded::MAX_WIDTH.into() {
                let on_floor = |pos: BlockPos| BlockPos { y: layout.y_range().start, ..pos };
                let footprint = BlockBox::new(on_floor(min), on_floor(max)).intersection(layout.bounds());
                areas.extend(footprint.map(|footprint| (AreaId::Hold(entity), LoadArea::covering(footprint))));
            } else if hold.is_changed() {
                error!("KeepLoaded from {min} to {max} is ignored: it may span at most 4096 blocks");
            }
        }
        areas
    }
}
