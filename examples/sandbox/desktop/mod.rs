//! The game in a window: its command line, its save files, and play over UDP.

mod checks;
mod figures;
#[path = "../../common/mouse.rs"]
mod mouse;
mod multiplayer;

use crate::{Step, add_game, default_settings};
use bevy::prelude::*;
use bevy_strata::prelude::*;
use clap::Parser;
use std::path::PathBuf;

/// The part of a frame that loading may take. Most of that work is on other threads.
pub const STREAMING_SHARE: f32 = 0.125;

/// A small first-person game. The controls are on screen.
#[derive(Parser)]
struct Options {
    /// Keeps the world in this file, and the boat in one beside it.
    #[arg(long, value_name = "FILE", default_value = "sandbox.strata")]
    save: PathBuf,
    /// Reads the world's settings from this RON file.
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    multiplayer: multiplayer::MultiplayerOptions,
}

/// The file that keeps the boat's blocks.
#[derive(Resource)]
pub struct BoatSave(PathBuf);

impl BoatSave {
    pub fn open(&mut self) -> Result<WorldStore> {
        Ok(WorldStore::open(&self.0)?)
    }
}

pub fn main() -> AppExit {
    play(Options::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        AppExit::error()
    })
}

fn play(options: Options) -> Result<AppExit, Box<dyn std::error::Error>> {
    let settings = match options.settings {
        Some(file) => VoxelSettings::from_file(file)?,
        None => default_settings(),
    };
    let boat_save = BoatSave(options.save.with_added_extension("boat"));
    // A guest's world is the host's to save.
    let store = if options.multiplayer.is_guest() { WorldStore::default() } else { WorldStore::open(options.save)? };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(task_pools_for_terrain()));
    add_game(&mut app, settings, store, boat_save);
    // Late, so that the click that takes the mouse does not also break a block.
    app.add_systems(Update, mouse::grab.after(Step::Act));
    options.multiplayer.install(&mut app)?;
    Ok(app.run())
}
