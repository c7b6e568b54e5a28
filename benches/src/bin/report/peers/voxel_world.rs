//! `bevy_voxel_world`, headless, over the hills.
//!
//! It always loads a ball of chunks. Those outside the compared volume get a level of detail of one
//! empty cell, so that it pays next to nothing for them.

use crate::{game::finish_building, hills::Patch, sample::cube, timing::Pace};
use bevy::{platform::collections::HashSet, prelude::*, shader::Shader};
use bevy_voxel_world::prelude::{
    ChunkDespawnStrategy, ChunkSpawnStrategy, ChunkWillSpawn, LodLevel, VoxelLookupDelegate, VoxelLookupFn,
    VoxelWorldCamera, VoxelWorldConfig, VoxelWorldPlugin, WorldVoxel, padded_chunk_shape_uniform,
};
use std::sync::Arc;

pub const WIDTH: i32 = 32;
const CAMERA_CHUNK: IVec3 = IVec3::new(0, 2, 0);
const FULL_DETAIL: LodLevel = 0;

#[derive(Resource, Clone, Default)]
struct Config {
    wanted: Arc<HashSet<IVec3>>,
    radius: u32,
}

impl VoxelWorldConfig for Config {
    type MaterialIndex = u8;
    type ChunkUserBundle = ();

    fn spawning_distance(&self) -> u32 {
        self.radius
    }

    fn min_despawn_distance(&self) -> u32 {
        self.radius
    }

    fn chunk_despawn_strategy(&self) -> ChunkDespawnStrategy {
        ChunkDespawnStrategy::FarAway
    }

    fn chunk_spawn_strategy(&self) -> ChunkSpawnStrategy {
        ChunkSpawnStrategy::Close
    }

    fn max_spawn_per_frame(&self) -> usize {
        usize::MAX
    }

    fn spawning_rays(&self) -> usize {
        0
    }

    fn attach_chunks_to_root(&self) -> bool {
        false
    }

    fn chunk_lod(&self, chunk: IVec3, previous: Option<LodLevel>, _camera: Vec3) -> LodLevel {
        previous.unwrap_or_else(|| if self.wanted.contains(&chunk) { FULL_DETAIL } else { FULL_DETAIL + 1 })
    }

    fn chunk_data_shape(&self, level: LodLevel) -> UVec3 {
        padded_chunk_shape_uniform(if level == FULL_DETAIL { WIDTH as u32 } else { 1 })
    }

    fn chunk_meshing_shape(&self, level: LodLevel) -> UVec3 {
        self.chunk_data_shape(level)
    }

    fn voxel_lookup_delegate(&self) -> VoxelLookupDelegate<u8> {
        Box::new(|chunk, level, _| lookup(chunk, level))
    }
}

fn lookup(chunk: IVec3, level: LodLevel) -> VoxelLookupFn<u8> {
    if level != FULL_DETAIL {
        return Box::new(|_, _| WorldVoxel::Air);
    }
    // Sampled on the first look-up, because only that runs off the main thread.
    let mut patch: Option<Patch> = None;
    Box::new(move |pos, _| {
        let patch = patch.get_or_insert_with(|| Patch::new(cube((chunk * WIDTH).into(), WIDTH).grown(1)));
        patch.ground(pos).map_or(WorldVoxel::Air, |ground| WorldVoxel::Solid(ground as u8))
    })
}

pub struct PeerGame {
    pub app: App,
    missing: HashSet<IVec3>,
}

impl PeerGame {
    pub fn new(wanted: HashSet<IVec3>) -> Self {
        let farthest = wanted.iter().map(|chunk| chunk.distance_squared(CAMERA_CHUNK)).fold(0, i32::max);
        let config = Config { wanted: Arc::new(wanted.clone()), radius: f64::from(farthest).sqrt().ceil() as u32 };
        let mut app = App::new();
        // Its `minimal()` never publishes meshes, so it gets a material and the assets that needs.
        app.add_plugins((MinimalPlugins, AssetPlugin::default(), TransformPlugin))
            .init_asset::<Mesh>()
            .init_asset::<Shader>()
            .init_asset::<StandardMaterial>()
            .add_plugins(VoxelWorldPlugin::with_config(config).with_material(StandardMaterial::default()));
        finish_building(&mut app);
        let eye = Transform::from_translation((CAMERA_CHUNK * WIDTH).as_vec3());
        let camera = (Camera::default(), eye, GlobalTransform::from(eye), VoxelWorldCamera::<Config>::default());
        app.world_mut().spawn(camera);
        Self { app, missing: wanted }
    }

    /// Returns the seconds until every wanted chunk is meshed.
    pub fn load_view(&mut self, pace: Pace) -> Result<f64> {
        pace.until(|| {
            self.app.update();
            for spawned in self.app.world_mut().resource_mut::<Messages<ChunkWillSpawn<Config>>>().drain() {
                self.missing.remove(&spawned.chunk_key);
            }
            Ok(self.missing.is_empty())
        })
    }

    /// The block faces in all meshes. It gives each a quad of its own.
    pub fn faces(&mut self) -> usize {
        let ecs = self.app.world_mut();
        let mut drawn = ecs.query::<&Mesh3d>();
        let meshes = ecs.resource::<Assets<Mesh>>();
        drawn.iter(ecs).filter_map(|mesh| meshes.get(&mesh.0)).map(|mesh| mesh.count_vertices() / 4).sum()
    }
}
