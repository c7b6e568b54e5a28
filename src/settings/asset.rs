use super::{SettingsError, VoxelSettings, text};
use bevy::{
    asset::{AssetLoader, AssetPath, LoadContext, io::Reader},
    prelude::*,
};

/// Provides the [`VoxelSettings`] resource, and loads `.settings.ron` assets.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelSettingsPlugin;

/// Copies a loaded [`SettingsFile`] into the [`VoxelSettings`] resource, in `PreUpdate`.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct VoxelSettingsSystems;

/// Takes the [`VoxelSettings`] resource from a RON asset, and follows the file when Bevy watches it.
///
/// The default world waits for the first load. A broken file logs its error and changes nothing.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::prelude::*};
/// App::new().insert_resource(SettingsFile::new("world.settings.ron"));
/// ```
#[derive(Resource, Debug)]
pub struct SettingsFile {
    path: AssetPath<'static>,
    handle: Option<Handle<VoxelSettings>>,
    applied: Option<VoxelSettings>,
}

impl SettingsFile {
    /// Uses the asset at `path`.
    pub fn new(path: impl Into<AssetPath<'static>>) -> Self {
        Self { path: path.into(), handle: None, applied: None }
    }

    /// Whether the file has been read successfully at least once.
    pub fn is_loaded(&self) -> bool {
        self.applied.is_some()
    }
}

impl Plugin for VoxelSettingsPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<VoxelSettings>().register_type::<VoxelSettings>();
        if app.world().contains_resource::<AssetServer>() {
            app.init_asset::<VoxelSettings>().register_asset_loader(SettingsLoader).add_systems(
                PreUpdate,
                follow_file.run_if(resource_exists::<SettingsFile>).in_set(VoxelSettingsSystems),
            );
        } else {
            let complain = || error!("SettingsFile needs Bevy's AssetPlugin, added before VoxelPlugins");
            app.add_systems(PreUpdate, complain.run_if(resource_added::<SettingsFile>).in_set(VoxelSettingsSystems));
        }
    }
}

fn follow_file(
    mut file: ResMut<SettingsFile>,
    server: Res<AssetServer>,
    assets: Res<Assets<VoxelSettings>>,
    mut settings: ResMut<VoxelSettings>,
) {
    let SettingsFile { path, handle, applied } = &mut *file;
    let loaded = assets.get(&*handle.get_or_insert_with(|| server.load(path.clone())));
    if let Some(loaded) = loaded
        && applied.as_ref() != Some(loaded)
    {
        *applied = Some(loaded.clone());
        *settings = loaded.clone();
    }
}

#[derive(TypePath)]
struct SettingsLoader;

impl AssetLoader for SettingsLoader {
    type Asset = VoxelSettings;
    type Settings = ();
    type Error = SettingsError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> Result<VoxelSettings, SettingsError> {
        VoxelSettings::from_ron(&text::read_asset(reader).await?)
    }

    fn extensions(&self) -> &[&str] {
        &["settings.ron"]
    }
}
