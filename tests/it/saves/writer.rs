//! A process that writes numbered edits to a save until it is killed, and the reports that it makes meanwhile.
//!
//! It is this test binary, running one test with [`SAVE_VARIABLE`] set.

use super::hooked;
use bevy_strata::{prelude::*, save::SaveFile};
use std::{
    env,
    io::{self, BufRead, BufReader, Lines, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
    thread,
    time::Duration,
};

const SAVE_VARIABLE: &str = "BEVY_STRATA_TEST_WRITER_SAVE";
/// Sets the writer's reports apart from the test harness's output.
const PREFIX: &str = "writer: ";

pub struct Writer {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Writer {
    /// Returns once the writer has the save open, with the number of the edit that it found there.
    pub fn start(test: &str, save: &Path) -> (Self, u64) {
        let mut process = Command::new(env::current_exe().unwrap())
            .args(["--exact", test, "--nocapture"])
            .env(SAVE_VARIABLE, save)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut writer = Self { process, output };
        let report = writer.report().expect("the writer opens the save, and finds a whole edit");
        (writer, report.strip_prefix("found ").unwrap().parse().unwrap())
    }

    /// None once the process has ended.
    fn report(&mut self) -> Option<String> {
        self.output.find_map(|line| Some(line.unwrap().split_once(PREFIX)?.1.to_owned()))
    }

    /// Lets it write, kills it `delay` after it begins its `commits`th commit, and returns all its reports.
    pub fn kill_after(mut self, commits: usize, delay: Duration) -> Vec<String> {
        writeln!(self.process.stdin.as_mut().unwrap()).unwrap();
        let mut reports = Vec::<String>::new();
        while reports.iter().filter(|report| *report == "committing").count() < commits {
            reports.push(self.report().expect("the writer runs until it is killed"));
        }
        thread::sleep(delay);
        self.process.kill().unwrap();
        reports.extend(std::iter::from_fn(|| self.report()));
        reports
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Spread over orders of magnitude, since a commit takes 0.1 ms on one disk and 10 ms on another.
pub fn any_delay(rng: &mut fastrand::Rng) -> Duration {
    Duration::from_micros(2f64.powf(rng.f64() * 14.0) as u64)
}

/// The number of the last edit that a writer has reported as saved.
pub fn last_confirmed(reports: &[String]) -> Option<u64> {
    reports.iter().rev().find_map(|report| report.strip_prefix("confirmed ")).map(|edit| edit.parse().unwrap())
}

/// The path of the save, if this process is a writer.
pub fn save_to_write() -> Option<PathBuf> {
    env::var_os(SAVE_VARIABLE).map(PathBuf::from)
}

/// A store that saves only when it is asked to, and reports each commit as it begins.
pub fn open_for_writer(path: &Path) -> WorldStore {
    hooked(SaveFile::open(path).unwrap(), |_| writeln!(io::stdout(), "{PREFIX}committing"))
}

/// Reports which edit the save holds, and waits for an answer. Returns whether the writer is to go on.
pub fn report_found(edit: u64) -> bool {
    println!("{PREFIX}found {edit}");
    io::stdin().lines().next().is_some()
}

pub fn report_confirmed(edit: u64) {
    println!("{PREFIX}confirmed {edit}");
}
