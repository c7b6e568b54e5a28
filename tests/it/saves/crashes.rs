//! Another process writes a save, and is killed while it does.
//!
//! That process is this test binary, running [`WRITER_TEST`] with [`SAVE_VARIABLE`] set.

use super::{GROUND, Slot, exit, hooked, play, save};
use crate::support::{Game, flat, settings};
use bevy_strata::{
    access::EditBatch,
    prelude::*,
    save::{SaveErrorKind, SaveFile},
};
use std::{
    env, fs,
    io::{self, BufRead, BufReader, Lines, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    thread,
    time::Duration,
};

const WRITER_TEST: &str = "saves::crashes::a_writer_killed_200_times_loses_nothing_and_leaves_no_half_edit";
const SAVE_VARIABLE: &str = "BEVY_STRATA_TEST_WRITER_SAVE";
/// Sets the writer's reports apart from the test harness's output.
const PREFIX: &str = "writer: ";
const COUNTER_BITS: usize = 16;

/// It reaches into four columns, so each save has four records.
fn edited_area() -> BlockBox {
    BlockBox::new((-16, GROUND, -16), (15, GROUND + 3, 15))
}

/// Every block that bulk edit number `edit` writes. The first few spell the number; edit 0 is the empty world.
fn blocks_of(game: &Game, edit: u64) -> Vec<Block> {
    let (palette, mut rng) =
        (["air", "bricks", "planks", "sand", "clay"].map(|name| game.block(name)), fastrand::Rng::with_seed(edit));
    let index = |cell: usize| match cell {
        _ if edit == 0 => 0,
        0..COUNTER_BITS => ((edit >> cell) & 1) as usize,
        _ => rng.usize(..palette.len()),
    };
    (0..edited_area().volume() as usize).map(index).map(|index| palette[index]).collect()
}

/// The number of the edit that the world holds, which must be there whole.
fn edit_in(game: &mut Game) -> u64 {
    let blocks: Vec<_> = game.read(|voxels| edited_area().iter().map(|pos| voxels.block(pos).unwrap()).collect());
    let edit = (0..COUNTER_BITS).map(|bit| u64::from(blocks[bit] != Block::AIR) << bit).sum();
    assert!(blocks == blocks_of(game, edit), "the save holds only part of edit {edit}");
    edit
}

/// Reports which edit the save holds, waits for a line of input, then edits and saves until it is killed.
fn run_writer(path: &Path) {
    let store = hooked(SaveFile::open(path).unwrap(), |_| writeln!(io::stdout(), "{PREFIX}committing"));
    let mut game = play(settings(16).with_chunk_size(16, 32), flat(GROUND), store);
    game.hold(edited_area());
    let found = edit_in(&mut game);
    println!("{PREFIX}found {found}");
    if io::stdin().lines().next().is_none() {
        return;
    }
    for edit in found + 1..1 << COUNTER_BITS {
        let mut batch = EditBatch::default();
        edited_area().iter().zip(blocks_of(&game, edit)).for_each(|(pos, block)| batch.set(pos, block));
        game.edit(|mut voxels| voxels.apply(&batch)).unwrap();
        save(&mut game);
        println!("{PREFIX}confirmed {edit}");
    }
}

struct Writer {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Writer {
    /// Returns once the writer has the save open, with the number of the edit that it found there.
    fn start(slot: &Slot) -> (Self, u64) {
        let mut process = Command::new(env::current_exe().unwrap())
            .args(["--exact", WRITER_TEST, "--nocapture"])
            .env(SAVE_VARIABLE, &slot.path)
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
    fn kill_after(mut self, commits: usize, delay: Duration) -> Vec<String> {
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

#[test]
fn a_writer_killed_200_times_loses_nothing_and_leaves_no_half_edit() {
    if let Some(path) = env::var_os(SAVE_VARIABLE) {
        return run_writer(Path::new(&path));
    }
    let (slot, mut rng) = (Slot::new(), fastrand::Rng::with_seed(200));
    let (mut writer, mut found) = Writer::start(&slot);
    let mut interrupted = 0;
    for kill in 0..200 {
        // Spread over orders of magnitude, since a commit takes 0.1 ms on one disk and 10 ms on another.
        let delay = Duration::from_micros(2f64.powf(rng.f64() * 14.0) as u64);
        let reports = writer.kill_after(rng.usize(1..=3), delay);
        let confirmation = reports.iter().rev().find_map(|report| report.strip_prefix("confirmed "));
        let confirmed = confirmation.map_or(found, |edit| edit.parse().unwrap());
        (writer, found) = Writer::start(&slot);
        assert!((confirmed..=confirmed + 1).contains(&found), "kill {kill}: confirmed {confirmed}, but found {found}");
        interrupted += u32::from(found == confirmed && reports.last().is_some_and(|last| last == "committing"));
    }
    println!("{found} edits were saved, and {interrupted} of 200 kills undid a commit that had begun");
    assert!(found > 0);
}

#[test]
fn a_save_that_another_process_has_open_is_refused_untouched() {
    let slot = Slot::new();
    exit(slot.play(16));
    let before = fs::read(&slot.path).unwrap();
    let (writer, _) = Writer::start(&slot);
    let Err(error) = WorldStore::open(&slot.path) else { panic!("two processes have the save open") };
    assert!(matches!(error.kind, SaveErrorKind::InUse), "{error}");
    drop(writer);
    assert!(fs::read(&slot.path).unwrap() == before, "the file was changed");
    assert!(WorldStore::open(&slot.path).is_ok(), "the lock outlived its process");
}
