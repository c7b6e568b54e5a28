//! The game of `docs/tutorial.md`: roll a ball over dunes, and collect crystals that stay collected.

mod ball;
mod crystals;
mod dunes;

use bevy::prelude::*;
use bevy_strata::prelude::*;

fn main() -> Result<AppExit> {
    // A game of your own has its files in `assets`, and needs no such setting.
    let assets = AssetPlugin { file_path: "examples/tutorial/assets".to_owned(), ..default() };
    let exit = App::new()
        .add_plugins((DefaultPlugins.set(assets), VoxelPlugins))
        .insert_resource(VoxelSettings::default().with_view_distance(128))
        .insert_resource(BlockFiles::new(["game.blocks.ron"]))
        .insert_on_default_world(WorldStore::open("tutorial.strata")?)
        .add_plugins((dunes::plugin, ball::plugin, crystals::plugin))
        .run();
    Ok(exit)
}
