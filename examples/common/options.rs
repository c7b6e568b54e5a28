//! The flags that choose a world, its blocks and its files.

use bevy::prelude::*;
use bevy_strata::{
    anvil::AnvilSource,
    block::BlockSet,
    horizon::HorizonCache,
    pack::{ResourcePacks, VoxelPackPlugin},
    prelude::*,
};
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
    /// Add the blocks of this RON file. It can be repeated, and later files win
    #[arg(long, value_name = "FILE")]
    pub blocks: Vec<PathBuf>,
    /// Use this Minecraft resource pack, a folder or a zip file. It can be repeated, and later packs win
    #[arg(long, value_name = "PATH")]
    pub pack: Vec<PathBuf>,
    /// Keep edits in this file, which is created if it does not exist
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Keep the horizon of the save or the Minecraft world in this folder, so that it shows sooner next time
    #[arg(long, value_name = "DIR")]
    pub horizon_cache: Option<PathBuf>,
}

/// What the flags name, opened and checked.
pub struct ChosenWorld {
    pub settings: VoxelSettings,
    pub anvil: Option<AnvilSource>,
    blocks: Vec<BlockSet>,
    packs: Option<ResourcePacks>,
    save: Option<PathBuf>,
    horizon_cache: Option<HorizonCache>,
}

impl WorldOptions {
    /// Opens every file but the save. `fallback` is for when neither `--settings` nor `--anvil` is given.
    pub fn open(&self, fallback: VoxelSettings) -> Result<ChosenWorld, String> {
        let settings =
            self.settings.as_ref().map(VoxelSettings::from_file).transpose().map_err(|error| error.to_string())?;
        let anvil = self.anvil.as_ref().map(AnvilSource::open).transpose().map_err(|error| error.to_string())?;
        let blocks =
            self.blocks.iter().map(BlockSet::from_file).collect::<Result<_, _>>().map_err(|error| error.to_string())?;
        let packs = ResourcePacks::new(&self.pack);
        packs.check().map_err(|problem| problem.to_string())?;
        Ok(ChosenWorld {
            settings: settings.or(anvil.as_ref().map(AnvilSource::settings)).unwrap_or(fallback),
            anvil: anvil.map(|source| source.with_relight(self.relight)),
            blocks,
            packs: (!self.pack.is_empty()).then_some(packs),
            save: self.save.clone(),
            horizon_cache: self.horizon_cache.as_ref().map(HorizonCache::new),
        })
    }
}

impl ChosenWorld {
    /// Makes this the default world of an app that has `VoxelPlugins`.
    pub fn install(self, app: &mut App) -> Result<(), String> {
        let registry = app.world().resource::<BlockRegistry>();
        self.blocks.into_iter().try_for_each(|set| registry.define(set)).map_err(|error| error.to_string())?;
        app.insert_resource(self.settings);
        if let Some(packs) = self.packs {
            app.add_plugins(VoxelPackPlugin::default()).insert_resource(packs);
        }
        if let Some(source) = self.anvil {
            app.insert_on_default_world(WorldSource::new(source));
        }
        if let Some(cache) = self.horizon_cache {
            app.insert_on_default_world(cache);
        }
        // Last, so that a mistake in another flag leaves no new file behind.
        if let Some(path) = self.save {
            app.insert_on_default_world(WorldStore::open(path).map_err(|error| error.to_string())?);
        }
        Ok(())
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
