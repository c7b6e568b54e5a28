//! What the journal says of each change.

use super::{GROUND, area, end, loaded, read};
use crate::{
    meshes::assert_same,
    model::Model,
    revisable::RevisableFloor,
    support::{Game, WIDTHS, flat, settings},
};
use bevy::prelude::*;
use bevy_strata::{
    access::{EditBatch, VoxelViewMut},
    journal::{BlockEntityEvent, Cause, Change, ColumnEvent, Entry, JournalLimits},
    prelude::*,
};
use fastrand::Rng;
use std::{collections::BTreeMap, time::Duration};

const CAUSES: [Cause; 4] = [Cause::Game, Cause::Tick, Cause::Undo, Cause::Peer { peer: 3, request: 41 }];

/// Each changed block with what it was and what it became, sorted.
fn cells(entries: &[Entry]) -> Vec<(BlockPos, Block, Block)> {
    let changes = entries.iter().flat_map(|entry| entry.change.cells());
    let mut cells: Vec<_> = changes.map(|cell| (cell.pos, cell.old, cell.new)).collect();
    cells.sort_by_key(|&(pos, ..)| pos);
    cells
}

fn random_pos(rng: &mut Rng) -> BlockPos {
    let (min, max) = (area().min(), area().max());
    BlockPos::new(rng.i32(min.x..=max.x), rng.i32(min.y..=max.y), rng.i32(min.z..=max.z))
}

/// Makes one edit of any kind, and returns the blocks that it was asked to write.
fn edit(mut voxels: VoxelViewMut, model: &Model, blocks: [Block; 4], rng: &mut Rng) -> BTreeMap<BlockPos, Block> {
    let [block, other] = [(); 2].map(|()| rng.choice(blocks).unwrap());
    let pos = random_pos(rng);
    let around = BlockBox::around(pos, rng.u32(..10)).intersection(area()).unwrap();
    match rng.u8(..4) {
        0 => {
            voxels.set(pos, block).unwrap();
            BTreeMap::from([(pos, block)])
        }
        1 => {
            voxels.fill(around, block).unwrap();
            around.iter().map(|pos| (pos, block)).collect()
        }
        2 => {
            voxels.replace(around, other, block).unwrap();
            around.iter().filter(|&pos| model.block(pos) == other).map(|pos| (pos, block)).collect()
        }
        _ => {
            // From far fewer to far more in a tile than the journal lists one by one.
            let count = 1 << rng.u32(..12);
            let writes: Vec<_> = (0_u32..count).map(|_| (random_pos(rng), rng.choice(blocks).unwrap())).collect();
            let mut batch = EditBatch::default();
            writes.iter().for_each(|&(pos, block)| batch.set(pos, block));
            voxels.apply(&batch).unwrap();
            BTreeMap::from_iter(writes)
        }
    }
}

#[test]
fn every_kind_of_edit_is_recorded_cell_by_cell_as_a_model_has_it() {
    for width in WIDTHS {
        let (mut game, mut cursor) = loaded(width);
        let mut model = Model::new(&game, area(), GROUND);
        let mut rng = Rng::with_seed(width.into());
        let blocks = ["air", "stone", "dirt", "glass"].map(|state| game.block(state));
        let mut edits = Vec::new();
        for _ in 0..80 {
            let (cause, first_seq) = (rng.choice(CAUSES).unwrap(), cursor.seq());
            let writes = game.edit(|mut voxels| edit(voxels.with_cause(cause), &model, blocks, &mut rng));
            let changes = writes.into_iter().map(|(pos, new)| (pos, model.block(pos), new));
            let expected: Vec<_> = changes.filter(|(_, old, new)| old != new).collect();
            for &(pos, _, new) in &expected {
                model.paint(pos.into(), |_, _| new);
            }
            (0..rng.u8(..2)).for_each(|_| game.update());

            let entries = read(&mut game, &mut cursor).unwrap();
            assert!(entries.iter().map(|entry| entry.seq).eq(first_seq..cursor.seq()));
            assert!(entries.iter().all(|entry| entry.cause == cause && entry.edit == entries[0].edit));
            assert_eq!(entries.is_empty(), expected.is_empty());
            edits.push((entries, expected));
        }
        // Compared only now, because entries share their tiles with a world that has gone on changing.
        for (number, (entries, expected)) in edits.iter().enumerate() {
            assert_same(&cells(entries), expected, &format!("edit {number} at width {width}"));
        }
        assert!(edits.iter().filter_map(|(entries, _)| entries.first()).is_sorted_by(|a, b| a.edit < b.edit));
        game.assert_consistent();
    }
}

#[test]
fn a_batch_of_two_distant_blocks_is_two_cells() {
    let (mut game, _) = loaded(16);
    let [near, far] = [BlockPos::new(0, 20, 0), BlockPos::new(3000, 20, 3000)];
    game.hold(far.into());
    let (mut cursor, mut batch, sand) = (end(&mut game), EditBatch::default(), game.block("sand"));
    batch.set(near, sand);
    batch.set(far, sand);
    assert_eq!(game.edit(|mut voxels| voxels.apply(&batch)), Ok(2));
    let entries = read(&mut game, &mut cursor).unwrap();
    assert_eq!(cells(&entries), [(near, Block::AIR, sand), (far, Block::AIR, sand)]);
}

#[test]
fn a_refused_edit_is_not_recorded() {
    let (mut game, mut cursor) = loaded(16);
    let partly_loaded = BlockBox::new((0, 0, 0), (500, 0, 0));
    assert!(game.edit(|mut voxels| voxels.fill(partly_loaded, Block::AIR)).is_err());
    assert!(read(&mut game, &mut cursor).unwrap().is_empty());
}

#[test]
fn a_revision_is_recorded_before_the_edit_that_follows_it() {
    let (floor, pos) = (RevisableFloor::default(), BlockPos::new(3, 0, 3));
    let mut game = Game::new(settings(16), floor.source());
    game.hold(pos.into());
    let mut cursor = end(&mut game);
    floor.revise(pos, "sand");
    game.place(pos, "dirt");

    let [stone, sand, dirt] = ["stone", "sand", "dirt"].map(|state| game.block(state));
    let entries = read(&mut game, &mut cursor).unwrap();
    let (edit, revision) = entries.split_last().unwrap();
    let mut revised: Vec<_> = BlockBox::new((0, 0, 0), (15, 0, 15)).iter().map(|pos| (pos, stone, sand)).collect();
    revised.sort_by_key(|&(pos, ..)| pos);
    assert!(revision.iter().all(|entry| entry.cause == Cause::Source));
    assert_same(&cells(revision), &revised, "the revision");
    assert_eq!((edit.cause, cells(std::slice::from_ref(edit))), (Cause::Game, vec![(pos, sand, dirt)]));
}

#[test]
fn the_lives_of_columns_and_block_entities_are_recorded_in_order() {
    #[derive(Debug, PartialEq)]
    enum Seen {
        Reset,
        Column(ColumnEvent),
        Owner(BlockEntityEvent),
    }

    const POS: BlockPos = BlockPos::new(3, 7, 3);
    let attach = |game: &mut Game| game.edit(|mut voxels| voxels.attach(POS, Name::new("owner"))).unwrap();
    let mut game = Game::new(settings(16), flat(GROUND));
    game.world_mut().resource_mut::<JournalLimits>().age = Duration::MAX;
    let hold = game.hold(POS.into());
    attach(&mut game);
    game.release(hold);
    game.hold(POS.into());
    game.place(POS, "sand");
    let owner = attach(&mut game);
    game.release(owner);
    game.insert_resource(settings(16).with_seed(77));
    game.update();

    let entries = read(&mut game, &mut default()).unwrap();
    let seen = entries.iter().filter_map(|entry| match entry.change {
        Change::Reset => Some(Seen::Reset),
        Change::Column { pos, event, .. } if pos == POS.column() => Some(Seen::Column(event)),
        Change::BlockEntity { pos: POS, event, .. } => Some(Seen::Owner(event)),
        _ => None,
    });
    // A chunk stops being ready when the first of the nine around it goes, which may be itself.
    let (owners, columns): (Vec<_>, Vec<_>) = seen.partition(|seen| matches!(seen, Seen::Owner(_)));
    let [came, went] = [ColumnEvent::Loaded, ColumnEvent::Unloaded].map(Seen::Column);
    assert_eq!(columns, [Seen::Reset, came, went, Seen::Column(ColumnEvent::Loaded), Seen::Reset]);
    use BlockEntityEvent::*;
    assert_eq!(owners, [Attached, Unloaded, Loaded, Broken, Attached, Despawned].map(Seen::Owner));
}
