//! A server is killed while a client's edits arrive. `SERVER_KILLS` says how many times.
//!
//! A verdict promises nothing about the disk. An edit is confirmed by the first `WorldSaved` after a `request_save`
//! that followed it.

use super::network::{GROUND, HOME, Network, low, peer};
use crate::{
    saves::writer::{
        Writer, any_delay, last_confirmed, open_for_writer, report_confirmed, report_found, save_to_write,
    },
    support::{Game, flat, record, recorded},
};
use bevy_strata::{
    access::EditBatch,
    prelude::*,
    replication::{ClientAccess, EditRefused},
    store::WorldSaved,
};
use std::{env, path::Path};

const SERVER_TEST: &str = "replication::crashes::a_killed_server_loses_no_confirmed_edit";
const ROWS: u64 = 32;

/// Where edit number `edit` goes. A row lies in two columns, and spells the number in each.
fn row_of(edit: u64) -> BlockBox {
    let z = (edit % ROWS) as i32 - 16;
    BlockBox::new((-16, GROUND, z), (15, GROUND + 1, z))
}

/// The bit of its row's number that a block stands for. Air is 0.
fn bit_at(pos: BlockPos) -> u64 {
    1 << (pos.x.rem_euclid(16) + 16 * (pos.y - GROUND))
}

fn make_edit(game: &mut Game, edit: u64) {
    let (bricks, mut batch) = (game.block("bricks"), EditBatch::default());
    for pos in row_of(edit).iter() {
        batch.set(pos, if edit & bit_at(pos) == 0 { Block::AIR } else { bricks });
    }
    game.edit(|mut voxels| voxels.apply(&batch)).unwrap();
}

/// The number in a row, on which its two columns must agree.
fn number_in(game: &mut Game, row: BlockBox) -> u64 {
    let filled: Vec<_> =
        game.read(|voxels| row.iter().filter(|&pos| voxels.block(pos).unwrap() != Block::AIR).collect());
    let west: u64 = filled.iter().copied().filter(|pos| pos.x < 0).map(bit_at).sum();
    let east: u64 = filled.iter().copied().filter(|pos| pos.x >= 0).map(bit_at).sum();
    assert_eq!(west, east, "{row:?} holds only part of an edit");
    west
}

/// The number of the last edit in the world. Each earlier one must be there too, unless a later one took its row.
fn last_edit_in(game: &mut Game) -> u64 {
    let found: Vec<_> = (0..ROWS).map(|row| number_in(game, row_of(row))).collect();
    let last = found.iter().copied().max().unwrap();
    let mut expected = vec![0; ROWS as usize];
    for edit in last.saturating_sub(ROWS)..=last {
        expected[(edit % ROWS) as usize] = edit;
    }
    assert_eq!(found, expected, "an edit before {last} is missing");
    last
}

/// Its client makes an edit in every frame, and never waits for a verdict or a save.
fn run_server(path: &Path) {
    let mut network = Network::new(peer(low(16), flat(GROUND), |app| {
        app.insert_on_default_world(open_for_writer(path));
        record::<WorldSaved>(app);
    }));
    network.join(low(16), HOME);
    network.clients[0].access = ClientAccess::default().with_reach(64.0);
    network.clients[0].delay = 2;
    network.settle();
    let found = last_edit_in(&mut network.server);
    assert_eq!(last_edit_in(network.game(0)), found, "the client gets what was saved");
    if !report_found(found) {
        return;
    }

    let world = network.server.world_entity();
    let (mut requested, mut confirmed) = (found, found);
    for edit in found + 1..=u64::from(u32::MAX) {
        make_edit(network.game(0), edit);
        network.steps(1);
        assert!(recorded::<EditRefused>(&mut network.game(0).app).is_empty(), "an edit was refused");
        if !recorded::<WorldSaved>(&mut network.server.app).is_empty() {
            confirmed = requested;
            report_confirmed(confirmed);
        }
        let accepted = last_edit_in(&mut network.server);
        if confirmed == requested && accepted > requested {
            requested = accepted;
            network.server.world_mut().get_mut::<WorldStore>(world).unwrap().request_save();
        }
    }
}

#[test]
fn a_killed_server_loses_no_confirmed_edit() {
    if let Some(path) = save_to_write() {
        return run_server(&path);
    }
    let kills: u32 = env::var("SERVER_KILLS").map_or(5, |kills| kills.parse().unwrap());
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(24));
    let path = folder.path().join("server.strata");
    let (mut server, mut found) = Writer::start(SERVER_TEST, &path);
    let mut kills_after_confirmation = 0;
    for kill in 0..kills {
        // By its second commit, a server has confirmed the first.
        let reports = server.kill_after(rng.usize(2..=4), any_delay(&mut rng));
        let confirmed = last_confirmed(&reports).unwrap_or(found);
        kills_after_confirmation += u32::from(confirmed > found);
        (server, found) = Writer::start(SERVER_TEST, &path);
        assert!(found >= confirmed, "kill {kill}: confirmed {confirmed}, but found {found}");
    }
    println!("{found} edits were saved through {kills} kills");
    assert!(kills_after_confirmation > 0, "no edit was ever confirmed");
}
