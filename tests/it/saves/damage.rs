//! One bad column or page costs only itself.

use super::{GROUND, Slot, await_message, build, data_at, exit, fail_to_save, leave, save, store_of};
use crate::support::{Game, record, recorded};
use bevy::prelude::*;
use bevy_strata::{
    access::EditBatch,
    coords::ColumnPos,
    prelude::*,
    save::SaveErrorKind,
    store::{SaveFailed, StoreError, WorldCopied},
    streaming::ColumnFailed,
};
use std::{collections::BTreeSet, fs};

const FAR: BlockPos = BlockPos::new(-500, GROUND, 0);
const MEBIBYTE: usize = 1 << 20;
const PAGE_BYTES: usize = 4096;
/// The layers of noise in each column of a row. The records run from a corner of a page to several pages.
const LAYERS: [i32; 10] = [1, 2, 4, 8, 16, 16, 24, 32, 64, 100];

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Book(String);

/// One column, with room for 33 books.
fn shelf() -> BlockBox {
    BlockBox::new((32, GROUND, 48), (42, GROUND + 2, 48))
}

/// A game with more on its shelf than a record holds, and bricks far away.
fn overfilled(slot: &Slot) -> (Game, Entity) {
    let mut game = slot.play(16);
    game.register_type::<Book>();
    let hold = game.hold(shelf());
    build(&mut game, FAR, "bricks");
    game.fill(shelf(), "chest");
    for pos in shelf().iter() {
        game.edit(|mut voxels| voxels.attach(pos, Book("a".repeat(MEBIBYTE)))).unwrap();
    }
    (game, hold)
}

#[test]
fn a_column_that_is_too_large_is_named_and_waits_while_the_others_are_saved() {
    let (slot, first) = (Slot::new(), shelf().min());
    let (mut game, hold) = overfilled(&slot);
    let error = fail_to_save(&mut game).error;
    assert!(matches!(error, StoreError::Column { pos, .. } if pos == first.column()), "{error}");
    assert!(["(2, 3)", "32 MiB"].iter().all(|part| error.to_string().contains(part)), "{error}");
    assert_eq!(slot.states_at([FAR, first]), ["bricks", "air"]);

    leave(&mut game, hold);
    game.hold(shelf());
    assert_eq!(data_at::<Book>(&mut game, first).0.len(), MEBIBYTE);
    for pos in shelf().iter() {
        data_at::<Book>(&mut game, pos).0.truncate(10);
    }
    save(&mut game);
    assert_eq!(slot.states_at([FAR, first]), ["bricks", "chest"]);
}

#[test]
fn a_backup_names_the_column_that_is_too_large_for_it() {
    let (slot, backup) = (Slot::new(), Slot::new());
    let (mut game, _) = overfilled(&slot);
    store_of(&mut game).back_up_to(&backup.path);
    assert_eq!(await_message::<WorldCopied>(&mut game).damaged, [shelf().min().column()]);
    assert_eq!(backup.states_at([FAR]), ["bricks"]);
}

fn row() -> BlockBox {
    BlockBox::new((0, GROUND, 0), (LAYERS.len() as i32 * 16 - 1, GROUND, 15))
}

/// The blocks of one column of the row, which do not compress.
fn noise(game: &Game, index: usize) -> Vec<(BlockPos, Block)> {
    let palette = ["bricks", "planks", "sand", "clay", "stone"].map(|name| game.block(name));
    let (x, mut rng) = (index as i32 * 16, fastrand::Rng::with_seed(index as u64));
    let area = BlockBox::new((x, GROUND, 0), (x + 15, GROUND + LAYERS[index] - 1, 15));
    area.iter().map(|pos| (pos, palette[rng.usize(..palette.len())])).collect()
}

fn save_of_many_pages() -> Vec<u8> {
    let slot = Slot::new();
    let mut game = slot.play(16);
    game.hold(row());
    let mut batch = EditBatch::default();
    for (pos, block) in (0..LAYERS.len()).flat_map(|index| noise(&game, index)) {
        batch.set(pos, block);
    }
    game.edit(|mut voxels| voxels.apply(&batch)).unwrap();
    exit(game);
    fs::read(&slot.path).unwrap()
}

/// Loads the row and returns the columns that are reported, after checking that every other one is whole.
fn lost_columns(game: &mut Game, page: usize) -> BTreeSet<ColumnPos> {
    record::<ColumnFailed>(game);
    game.hold(row());
    let lost: BTreeSet<_> = recorded::<ColumnFailed>(game).iter().map(|failure| failure.pos).collect();
    for index in (0..LAYERS.len()).filter(|&index| !lost.contains(&ColumnPos::new(index as i32, 0))) {
        let blocks = noise(game, index);
        let is_whole = game.read(|voxels| blocks.iter().all(|&(pos, block)| voxels.block(pos) == Ok(block)));
        assert!(is_whole, "without page {page}, column {index} has changed and is not reported");
    }
    lost
}

#[test]
fn a_save_with_any_one_page_zeroed_is_refused_untouched_or_goes_on_saving() {
    let whole = save_of_many_pages();
    let pages = whole.len() / PAGE_BYTES;
    assert!(pages >= 7, "the save has only {pages} pages");
    let mut refused = Vec::new();
    for page in 0..pages {
        let (slot, mut bytes) = (Slot::new(), whole.clone());
        bytes[page * PAGE_BYTES..][..PAGE_BYTES].fill(0);
        fs::write(&slot.path, &bytes).unwrap();
        if let Err(error) = WorldStore::open(&slot.path) {
            let is_explained =
                matches!(error.kind, SaveErrorKind::NotASave | SaveErrorKind::Store(StoreError::Damaged(_)));
            assert!(is_explained, "page {page}: {error}");
            assert!(fs::read(&slot.path).unwrap() == bytes, "page {page}: the refused file was changed");
            refused.push(page);
            continue;
        }
        let mut game = slot.play(16);
        let lost = lost_columns(&mut game, page);
        assert!(lost.len() < LAYERS.len(), "page {page} cost every column");

        // Both a new record, and a new version of each that is left.
        let tops = (0..LAYERS.len() as i32).map(|index| BlockPos::new(index * 16, 127, 0));
        let edits: Vec<_> = tops.filter(|pos| !lost.contains(&pos.column())).chain([FAR]).collect();
        game.hold(FAR.into());
        edits.iter().for_each(|&pos| game.place(pos, "glass"));
        store_of(&mut game).request_save();
        game.until("the save has ended", |game| {
            let failures = recorded::<SaveFailed>(game);
            assert!(failures.is_empty(), "page {page}: {failures:?}");
            !store_of(game).is_saving()
        });

        let copy = slot.copy();
        let mut game = copy.play(16);
        assert_eq!(lost_columns(&mut game, page), lost, "page {page}");
        game.hold(FAR.into());
        assert!(edits.iter().all(|&pos| game.state_at(pos) == "glass"), "page {page}: an edit is lost");
    }
    // The file's first page, the root of the table, and the page with the seed.
    assert!(refused.len() <= 3, "refused without any of the pages {refused:?}");
}
