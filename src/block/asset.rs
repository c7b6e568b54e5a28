use super::{Biome, Block, BlockError, BlockRegistry, BlockSet, PendingBlocks};
use crate::settings::text;
use bevy::{
    asset::{AssetLoader, AssetPath, LoadContext, io::Reader},
    prelude::*,
};
use std::sync::Arc;

/// Provides the [`BlockRegistry`], and loads `.blocks.ron` assets.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelBlockPlugin;

/// Defines the blocks of loaded [`BlockFiles`], in `PreUpdate`.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct VoxelBlockSystems;

/// Block files to load as assets, in order. They reload when Bevy watches for changes.
///
/// Worlds wait until each file has loaded or failed, so generators can rely on its blocks.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::prelude::*};
/// App::new().insert_resource(BlockFiles::new(["game.blocks.ron"]));
/// ```
#[derive(Resource, Debug)]
pub struct BlockFiles {
    paths: Vec<AssetPath<'static>>,
    handles: Vec<Handle<BlockSet>>,
    loaded: bool,
}

impl BlockFiles {
    /// Uses the assets at `paths`. A later file overrides an earlier one.
    pub fn new(paths: impl IntoIterator<Item = impl Into<AssetPath<'static>>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), handles: Vec::new(), loaded: false }
    }

    /// Whether each file has been defined, or has logged its error.
    pub fn is_loaded(&self) -> bool {
        self.loaded
    }
}

impl Plugin for VoxelBlockPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<BlockRegistry>()
            .init_resource::<PendingBlocks>()
            .register_type::<Block>()
            .register_type::<Biome>();
        if app.world().contains_resource::<AssetServer>() {
            app.init_asset::<BlockSet>()
                .register_asset_loader(BlockSetLoader)
                .add_systems(PreUpdate, define_files.run_if(resource_exists::<BlockFiles>).in_set(VoxelBlockSystems));
            #[cfg(feature = "render")]
            app.add_plugins(super::meshes::plugin);
        } else {
            let complain = || error!("BlockFiles needs Bevy's AssetPlugin, added before VoxelPlugins");
            app.add_systems(PreUpdate, complain.run_if(resource_added::<BlockFiles>).in_set(VoxelBlockSystems));
        }
    }
}

pub(super) fn define_files(
    mut files: ResMut<BlockFiles>,
    mut events: MessageReader<AssetEvent<BlockSet>>,
    server: Res<AssetServer>,
    sets: Res<Assets<BlockSet>>,
    registry: Res<BlockRegistry>,
) {
    let events: Vec<_> = events.read().collect();
    if files.handles.len() != files.paths.len() {
        files.handles = files.paths.iter().map(|path| server.load(path)).collect();
    }
    let is_settled = |handle| sets.contains(handle) || server.load_state(handle).is_failed();
    if !files.loaded && !files.handles.iter().all(is_settled) {
        return;
    }
    let mut defined = Vec::new();
    for (path, handle) in files.paths.iter().zip(&files.handles) {
        let is_new = !files.loaded || events.iter().any(|event| event.is_modified(handle) || event.is_added(handle));
        let mut define = |set: BlockSet| {
            let set = Arc::new(BlockSet { file: Some(path.to_string().into()), ..set });
            match registry.define_quietly(&set) {
                Ok(()) => defined.push(set),
                Err(error) => error!("{error}"),
            }
        };
        if let Some(set) = sets.get(handle).filter(|_| is_new) {
            define(set.clone());
        }
        // A broken file keeps its place, so that it does not override later ones once it is mended.
        if !files.loaded && !registry.has_file(&path.to_string()) {
            define(BlockSet::default());
        }
    }
    // Only at the end, since a rule may name a block of a later file.
    for set in &defined {
        registry.log_warnings(set);
    }
    files.loaded = true;
}

#[derive(TypePath)]
struct BlockSetLoader;

impl AssetLoader for BlockSetLoader {
    type Asset = BlockSet;
    type Settings = ();
    type Error = BlockError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<BlockSet, BlockError> {
        BlockSet::from_ron(&text::read_asset(reader).await?)
    }

    fn extensions(&self) -> &[&str] {
        &["blocks.ron"]
    }
}
