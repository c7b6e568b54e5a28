//! A headless server: it reads one command a line, and answers each with one line or `error: CAUSE`.
//!
//! ```text
//! printf 'set 0 100 0 torch\nget 1 100 0\n' | cargo run --example console
//! ```

mod command;
mod network;
#[path = "../common/options.rs"]
mod options;
mod prefabs;
mod probes;
mod server;
mod ticking;
mod walking;

use bevy::prelude::{AppExit, default};
use clap::Parser;
use command::Command;
use options::WorldOptions;
use server::Server;
use std::{
    error::Error,
    io::{self, BufRead, Write},
    process::{ExitCode, Termination},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Lines that may be read ahead of the one being answered.
const READ_AHEAD: usize = 256;

/// A headless block world that takes commands on standard input.
#[derive(Parser)]
#[command(name = "console", after_help = command::help())]
struct Flags {
    #[command(flatten)]
    world: WorldOptions,
    #[command(flatten)]
    network: network::NetworkOptions,
}

fn main() -> ExitCode {
    match run(&Flags::parse()) {
        Ok(exit) => exit.report(),
        Err(error) => options::exit_code(Err(error)),
    }
}

fn run(flags: &Flags) -> Result<AppExit, String> {
    let mut server = Server::start(flags.world.open(default())?, flags.world.save.is_some(), &flags.network)?;
    server.join().map_err(|error| error.to_string())?;
    // Edits are saved even if the conversation broke off.
    let conversation = converse(&mut server);
    if flags.world.save.is_some() {
        server.save().map_err(|error| error.to_string())?;
    }
    server.leave().map_err(|error| error.to_string())?;
    conversation
}

/// Answers commands until the input ends or a signal comes.
fn converse(server: &mut Server) -> Result<AppExit, String> {
    let (lines, mut output) = (read_lines(), io::stdout().lock());
    loop {
        server.keep_ticking();
        if let Some(exit) = server.app.should_exit() {
            return Ok(exit);
        }
        let line = match lines.recv_timeout(server.update_period()) {
            Ok(line) => line.map_err(|error| format!("cannot read standard input: {error}"))?,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return Ok(AppExit::Success),
        };
        let reply = match Command::parse(&line) {
            Ok(Some(command)) => command.run(server),
            Ok(None) => continue,
            Err(error) => Err(error),
        };
        let reply = reply.unwrap_or_else(|error| format!("error: {error}").replace(char::is_control, " "));
        writeln!(output, "{reply}")
            .and_then(|()| output.flush())
            .map_err(|error| format!("cannot write to standard output: {error}"))?;
    }
}

/// Reads on another thread, so that the world can save on its timer, and end on a signal, while nobody types.
fn read_lines() -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::sync_channel(READ_AHEAD);
    thread::spawn(move || io::stdin().lock().split(b'\n').try_for_each(|line| sender.send(line)));
    receiver
}
