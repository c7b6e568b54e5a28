use super::{Demand, Spot};
use crate::{
    coords::{BlockBox, BlockPos, ChunkLayout},
    settings::VoxelSettings,
    world::{InWorld, Terrain},
};
use bevy::{ecs::entity::EntityHashMap, prelude::*, transform::helper::TransformHelper};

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

/// Frames that a world may go without a loader before it warns.
const PATIENCE: u32 = 120;

pub(super) fn plan(
    mut worlds: Query<(Entity, &mut Demand)>,
    loaders: Query<(Entity, &ChunkLoader, Option<&InWorld>)>,
    holds: Query<(Ref<KeepLoaded>, Option<&InWorld>)>,
    terrain: Terrain,
    transforms: TransformHelper,
    mut frames_unwanted: Local<EntityHashMap<u32>>,
) {
    frames_unwanted.retain(|&world, _| worlds.contains(world));
    for (world, mut demand) in &mut worlds {
        let Some(view) = terrain.view(world) else { continue };
        let belongs = |in_world| terrain.world_of(in_world) == Some(world);
        // `GlobalTransform` is a frame old here, and is not set at all on a new entity.
        let placement = |entity| transforms.compute_global_transform(entity).unwrap_or_default();
        let to_local = placement(world).affine().inverse();
        let mut spots = demand.extra_spots.clone();
        for (entity, loader, _) in loaders.iter().filter(|loader| belongs(loader.2)) {
            let point = to_local.transform_point3(placement(entity).translation());
            if point.is_finite() {
                let column = BlockPos::containing(point.clamp(-FARTHEST, FARTHEST)).column();
                let reach =
                    loader.distance.unwrap_or(view.setup.settings.view_distance).min(VoxelSettings::MAX_VIEW_DISTANCE);
                spots.push(Spot { min: column, max: column, reach, meshes: loader.meshes });
            }
        }
        for (hold, _) in holds.iter().filter(|hold| belongs(hold.1)) {
            if hold.0.size().xz().max_element() <= KeepLoaded::MAX_WIDTH.into() {
                let flat = |pos: BlockPos| BlockPos { y: view.layout.y_range().start, ..pos };
                let footprint = BlockBox::new(flat(hold.0.min()), flat(hold.0.max()));
                spots.extend(footprint.intersection(view.layout.bounds()).map(Spot::covering));
            } else if hold.is_changed() {
                error!(
                    "KeepLoaded from {} to {} is ignored: it may span at most 4096 blocks",
                    hold.0.min(),
                    hold.0.max()
                );
            }
        }
        spots.sort_unstable();
        spots.dedup();
        let frames = frames_unwanted.entry(world).or_default();
        *frames = if spots.is_empty() { frames.saturating_add(1) } else { u32::MAX };
        if *frames == PATIENCE {
            warn!("voxel world {world} has no loader, so it stays empty; add a ChunkLoader to your camera or player");
        }
        if spots != demand.spots {
            demand.plan(spots, view.layout);
        }
    }
}

const FARTHEST: Vec3 = Vec3::splat(ChunkLayout::MAX_COORDINATE as f32);
