//! Builds that are made once and placed many times. See [the manual](crate::manual::prefabs).
//!
//! A [`Prefab`] holds states by name. A [`Stamp`] is a prefab whose names have been looked up, ready to be turned and
//! written to a world or a column.

mod blueprint;
mod capture;
mod entity;
mod error;
#[cfg(feature = "prefab_files")]
mod files;
mod map;
mod orientation;
mod palette;
mod placing;
mod shafts;
mod stamp;
mod turned_state;

pub use blueprint::Prefab;
pub use entity::NbtData;
pub use error::PrefabError;
pub use map::BlockMap;
pub use orientation::Orientation;
pub use palette::{PrefabState, VoxMaterial};
pub use stamp::{BlockRun, Stamp};

use bevy::prelude::*;

/// Makes [`Prefab`] an asset, and lets block entities hold [`NbtData`]. Add it after Bevy's `AssetPlugin`, if any.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelPrefabPlugin;

impl Plugin for VoxelPrefabPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<NbtData>();
        if app.world().contains_resource::<AssetServer>() {
            app.init_asset::<Prefab>();
            #[cfg(feature = "prefab_files")]
            app.register_asset_loader(files::PrefabLoader);
        }
    }
}
