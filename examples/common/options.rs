//! The flags that choose a world: `--settings`, `--anvil`, `--relight` and `--save`.

use bevy::prelude::*;
use bevy_strata::{anvil::AnvilSource, prelude::*};
use std::{path::PathBuf, process::ExitCode};

/// Include these in a command line with `#[command(flatten)]`.
#[derive(clap::Args)]
pub struct WorldOptions {
    /// Read the chunk size, seed and view distance from this RON file
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
    /// Open this Minecraft Java world instead of generating terrain
    #[arg(long, value_name = "DIR")]
    pub anvil: Option<PathBuf>,
    /// Compute the Minecraft world's light instead of using what it stores
    #[arg(long)]
    pub relight: bool,
    /// Keep edits in this file, which is created if it does not exist
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
}

/// What the flags name, opened and checked.
pub struct ChosenWorld {
    pub settings: VoxelSettings,
    pub anvil: Option<AnvilSource>,
    store: Option<WorldStore>,
}

impl WorldOptions {
    /// Opens every file. `fallback` is for when neither `--settings` nor `--anvil` is given.
    pub fn open(&self, fallback: VoxelSettings) -> Result<ChosenWorld, String> {
        let settings =
            self.settings.as_ref().map(VoxelSettings::from_file).transpose().map_err(|error| error.to_string())?;
        let anvil = self.anvil.as_ref().map(AnvilSource::open).transpose().map_err(|error| error.to_string())?;
        // Last, so that a mistake in another flag leaves no new file behind.
        let store = self.save.as_ref().map(WorldStore::open).transpose().map_err(|error| error.to_string())?;
        Ok(ChosenWorld {
            settings: settings.or(anvil.as_ref().map(AnvilSource::settings)).unwrap_or(fallback),
            anvil: anvil.map(|source| source.with_relight(self.relight)),
            store,
        })
    }
}

impl ChosenWorld {
    /// Makes this the default world of an app that has `VoxelPlugins`.
    pub fn install(self, app: &mut App) {
        app.insert_resource(self.settings);
        if let Some(source) = self.anvil {
            app.insert_on_default_world(WorldSource::new(source));
        }
        if let Some(store) = self.store {
            app.insert_on_default_world(store);
        }
    }
}

/// Prints the cause of a failure on standard error, and gives `main` its return value.
pub fn exit_code(outcome: Result<(), String>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("error: {cause}");
            ExitCode::FAILURE
        }
    }
}
