//! Runs that need a process of their own, because Bevy's task pools are made once per process.

use crate::{row::ensure, rows};
use bevy::prelude::Result;
use clap::ValueEnum;
use std::{collections::BTreeMap, env, process::Command};

/// What a trial measured, by name.
pub type Figures = BTreeMap<String, f64>;

pub fn figures<const N: usize>(entries: [(&str, f64); N]) -> Figures {
    entries.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Trial {
    /// Loads the built-in terrain.
    BuiltIn,
    /// Loads the hills with the default width and budget.
    #[cfg(feature = "voxel_world")]
    HillsWithDefaults,
    /// Loads the hills with the width of bevy_voxel_world, and a generous budget.
    #[cfg(feature = "voxel_world")]
    Hills,
    /// Loads the hills in bevy_voxel_world.
    #[cfg(feature = "voxel_world")]
    PeerHills,
    /// Draws settled frames.
    #[cfg(feature = "renderer")]
    Frames,
}

impl Trial {
    /// Runs in this process, and prints the figures as JSON.
    pub fn run_here(self, count_memory: bool) -> Result {
        let figures = match self {
            Self::BuiltIn => rows::streaming::load_built_in(count_memory),
            #[cfg(feature = "voxel_world")]
            Self::HillsWithDefaults => rows::rivalry::load_ours_with_defaults(count_memory),
            #[cfg(feature = "voxel_world")]
            Self::Hills => rows::rivalry::load_ours(count_memory),
            #[cfg(feature = "voxel_world")]
            Self::PeerHills => rows::rivalry::load_theirs(count_memory),
            #[cfg(feature = "renderer")]
            Self::Frames => rows::drawing::draw_frames(),
        }?;
        println!("{}", serde_json::to_string(&figures)?);
        Ok(())
    }

    /// Runs in a new process with this many worker threads.
    pub fn run_apart(self, threads: usize, count_memory: bool) -> Result<Figures> {
        let name = self.to_possible_value().ok_or("the trial has no name")?;
        let output = Command::new(env::current_exe()?)
            .args(["--trial", name.get_name(), "--threads", &threads.to_string()])
            .args(count_memory.then_some("--count-memory"))
            .output()?;
        ensure(output.status.success(), || {
            format!("trial {} failed: {}", name.get_name(), String::from_utf8_lossy(&output.stderr))
        })?;
        Ok(serde_json::from_str(String::from_utf8_lossy(&output.stdout).lines().last().unwrap_or_default())?)
    }
}
