//! Measures `bevy_strata` beside its peers, and prints one row for each figure.

mod game;
mod hills;
mod memory;
mod peers;
mod row;
mod rows;
mod sample;
mod timing;
mod trial;

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, TaskPoolBuilder},
};
use clap::Parser;
use std::{num::NonZeroUsize, process::ExitCode};
use trial::Trial;

/// Measures bevy_strata beside its peers. Set ANVIL_SAMPLES to use the jungle sample.
///
/// It fails if the two sides of a row disagree about their output, but not if a limit is missed.
#[derive(Parser)]
struct Options {
    /// Ends with the figures as one line of JSON.
    #[arg(long)]
    json: bool,
    /// Runs only the rows whose key contains this, and those measured along with them.
    #[arg(long, value_name = "SUBSTRING")]
    only: Option<String>,
    /// Worker threads, in place of Bevy's default. Rows that name their own count keep it.
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// Runs one side of a row, as the report does in a process of its own.
    #[arg(long)]
    trial: Option<Trial>,
    /// Makes the trial count memory, which slows it.
    #[arg(long, requires = "trial")]
    count_memory: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    if let Some(threads) = options.threads {
        AsyncComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads.get()).build());
    }
    let result = match options.trial {
        Some(trial) => trial.run_here(options.count_memory),
        None => report(&options),
    };
    result.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn report(options: &Options) -> Result {
    let only = options.only.as_deref().unwrap_or_default();
    let chosen: Vec<_> = rows::SECTIONS.iter().filter(|(keys, _)| keys.iter().any(|key| key.contains(only))).collect();
    row::ensure(!chosen.is_empty(), || format!("no row's key contains `{only}`; some need `--all-features`"))?;
    println!("{}\n", row::heading());
    let (mut figures, mut failed) = (serde_json::Map::new(), Vec::new());
    for (keys, measure) in chosen {
        match measure() {
            Ok(rows) => {
                for row in rows {
                    println!("{row}");
                    figures.extend(row.figures().map(|(key, value)| (key, value.into())));
                }
            }
            Err(error) => {
                println!("{}: FAILED: {error}", keys[0]);
                failed.push(keys[0]);
            }
        }
    }
    if options.json {
        println!("{}", serde_json::Value::Object(figures));
    }
    row::ensure(failed.is_empty(), || format!("could not measure {}", failed.join(", ")))
}
