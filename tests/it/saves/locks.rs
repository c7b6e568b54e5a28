//! A save has one user at a time, and is free as soon as that one has gone.

use super::{GROUND, Slot, await_message, build, play, save};
use crate::support::settings;
use bevy::prelude::*;
use bevy_strata::{generation::ChunkSource, prelude::*, save::SaveErrorKind, store::WorldSaved};
use std::{
    env,
    process::Command,
    sync::{Mutex, mpsc},
};

const OPENER_TEST: &str = "saves::locks::copying_an_open_save_does_not_let_another_process_in";
const SAVE_VARIABLE: &str = "BEVY_STRATA_TEST_OPENER_SAVE";
/// Sets the opener's report apart from the test harness's output.
const PREFIX: &str = "opener: ";
const SPOT: BlockPos = BlockPos::new(3, GROUND, 3);

/// Runs this test binary again, which says whether it could open the save.
fn open_in_another_process(slot: &Slot) -> String {
    let mut opener = Command::new(env::current_exe().unwrap());
    let output = opener.args(["--exact", OPENER_TEST, "--nocapture"]).env(SAVE_VARIABLE, &slot.path).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    let report = text.lines().find_map(|line| Some(line.split_once(PREFIX)?.1));
    report.unwrap_or_else(|| panic!("the opener made no report: {output:?}")).to_owned()
}

#[test]
fn copying_an_open_save_does_not_let_another_process_in() {
    if let Some(path) = env::var_os(SAVE_VARIABLE) {
        match WorldStore::open(path).map_err(|error| error.kind) {
            Ok(_) => println!("{PREFIX}opened"),
            Err(SaveErrorKind::InUse) => println!("{PREFIX}in use"),
            Err(other) => println!("{PREFIX}{other}"),
        }
        return;
    }
    let slot = Slot::new();
    let mut game = slot.play(16);
    build(&mut game, SPOT, "bricks");
    save(&mut game);

    // Closing the descriptor that copying opens ends every POSIX lock of this process on the file.
    let backup = slot.copy();
    assert_eq!(open_in_another_process(&slot), "in use");
    assert_eq!(open_in_another_process(&backup), "opened");
    game.place(SPOT, "planks");
    save(&mut game);
    assert_eq!(slot.states_at([SPOT]), ["planks"]);

    drop(game);
    assert_eq!(open_in_another_process(&slot), "opened");
    assert_eq!(slot.folder.path().read_dir().unwrap().count(), 1, "something is left beside the save");
}

/// Its first load says that it has begun, and lasts until the test lets it go.
struct Stalling(Mutex<Option<(mpsc::Sender<()>, mpsc::Receiver<()>)>>);

impl ChunkSource for Stalling {
    fn load(&self, _: &mut ColumnBuilder) -> Result {
        let first = self.0.lock().unwrap().take();
        if let Some((began, stall)) = first {
            _ = began.send(());
            _ = stall.recv();
        }
        Ok(())
    }
}

#[test]
fn a_load_that_is_still_running_does_not_keep_a_despawned_worlds_save_locked() {
    let (slot, (began, beginnings), (stall, stalled)) = (Slot::new(), mpsc::channel(), mpsc::channel());
    let source = WorldSource::new(Stalling(Mutex::new(Some((began, stalled)))));
    let mut game = play(settings(16), source, slot.store());
    game.world_mut().spawn(KeepLoaded(SPOT.into()));
    game.until("a load has begun", |_| beginnings.try_recv().is_ok());

    let world = game.world_entity();
    game.world_mut().despawn(world);
    await_message::<WorldSaved>(&mut game);
    assert_eq!(WorldStore::open(&slot.path).err().map(|error| error.to_string()), None);
    assert!(stall.send(()).is_ok(), "the load had ended, so this shows nothing");
}
