//! Ember: light the lanterns, grow berries by their light, and fill the hut's chest together.

mod berries;
mod embers;
mod hares;
mod hut;
mod lanterns;
mod menu;
mod network;
mod terrain;
mod view;

use bevy::prelude::*;
use bevy_strata::prelude::*;

fn main() -> Result {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:7777".into()).parse()?;
    // Nearest sampling keeps the ember's texture as crisp as the blocks.
    let plugins = DefaultPlugins.set(ImagePlugin::default_nearest());
    // By default, terrain loads on only a quarter of the cores.
    let plugins = plugins.set(task_pools_for_terrain());
    App::new()
        .add_plugins((plugins, VoxelPlugins))
        .insert_resource(BlockFiles::new(["ember.blocks.ron"]))
        .insert_resource(network::Address(address))
        .insert_resource(menu::SaveFolder("saves".into()))
        // The network comes first, because the others tell it what to share.
        .add_plugins((network::plugin, terrain::plugin, hut::plugin, embers::plugin, lanterns::plugin))
        .add_plugins((berries::plugin, hares::plugin, menu::plugin, view::plugin))
        .run();
    Ok(())
}
