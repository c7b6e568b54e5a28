//! Ember: roll a glowing coal around a frozen pond, and light every lantern.

mod ember;
mod lanterns;
mod terrain;
mod view;

use bevy::prelude::*;
use bevy_strata::{
    bevy_rapier3d::prelude::{NoUserData, RapierPhysicsPlugin},
    prelude::*,
};

fn main() -> Result {
    let mut app = App::new();
    // Nearest sampling keeps the ember's texture as crisp as the blocks.
    let plugins = DefaultPlugins.set(ImagePlugin::default_nearest());
    // By default, terrain loads on only a quarter of the cores.
    let plugins = plugins.set(task_pools_for_terrain());
    // Not in the tutorial: a game of your own has its files in `assets`.
    let plugins = plugins.set(AssetPlugin { file_path: "examples/tutorial/assets".to_owned(), ..default() });
    app.add_plugins(plugins)
        .add_plugins((VoxelPlugins, RapierPhysicsPlugin::<NoUserData>::default()))
        .insert_resource(BlockFiles::new(["ember.blocks.ron"]))
        .add_plugins((terrain::plugin, ember::plugin, lanterns::plugin, view::plugin));
    // Every edit is saved from here on. Delete the file to play again.
    app.insert_on_default_world(WorldStore::open("ember.strata")?);
    app.run();
    Ok(())
}
