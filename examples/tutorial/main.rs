//! Ember: light the lanterns, grow berries by their light, and fill the hut's chest together.

mod berries;
mod connection;
mod embers;
mod hares;
mod hut;
mod lanterns;
mod menu;
mod terrain;
mod view;

use bevy::prelude::*;
use bevy_strata::prelude::*;

fn main() -> Result {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:7777".to_string());
    // Embers get textures as crisp as the blocks', and terrain loads on more than a quarter of the cores.
    let plugins = DefaultPlugins.set(ImagePlugin::default_nearest()).set(task_pools_for_terrain());
    // Not in the tutorial: a game of your own has its files in `assets`.
    let plugins = plugins.set(AssetPlugin { file_path: "examples/tutorial/assets".to_owned(), ..default() });
    App::new()
        .add_plugins((plugins, VoxelPlugins))
        .insert_resource(BlockFiles::new(["ember.blocks.ron"]))
        .insert_resource(connection::Address(address.parse()?))
        .insert_resource(menu::SaveFolder("saves".into()))
        // The connection comes first, because the others tell it what to share.
        .add_plugins((connection::plugin, terrain::plugin, hut::plugin, embers::plugin, lanterns::plugin))
        .add_plugins((berries::plugin, hares::plugin, menu::plugin, view::plugin))
        .run();
    Ok(())
}
