//! The record of every change to a world.

use crate::support::{SPOT, app_with, block, default_world, edit, flat, load, place_chest, put, read, small, state_at, status, until};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    access::{EditBatch, VoxelChanges, VoxelViewMut},
    journal::{BlockEntityEvent, Cause, CellChange, Change, ColumnEvent, Entry, Journal, JournalCursor, JournalLimits, Lagged, TileChange},
    prelude::*,
};
use std::time::Duration;

/// A game whose journal forgets nothing with age, and what keeps its land loaded.
fn game() -> (App, Entity) {
    let mut app = app_with(small(), flat());
    app.world_mut().resource_mut::<JournalLimits>().age = Duration::MAX;
    let keep = load(&mut app, SPOT.into());
    until(&mut app, |app| status(app, |s| s.default_world().is_idle()));
    (app, keep)
}

fn end(app: &mut App) -> JournalCursor {
    read(app, |v| v.journal().unwrap().end())
}

fn entries(app: &mut App, cursor: &mut JournalCursor) -> Result<Vec<Entry>, Lagged> {
    read(app, |v| v.journal().unwrap().read(cursor))
}

pub fn edits() {
    let (mut app, _) = game();
    let (world, sand, cube) = (default_world(&mut app), block(&app, "sand"), BlockBox::of_tile(SPOT.column().tile(2)));
    let mut changes = SystemState::<VoxelChanges>::new(app.world_mut());
    assert!(!changes.get_mut(app.world_mut()).unwrap().read().unwrap().is_empty());

    let (first, peer) = (end(&mut app).seq(), Cause::Peer { peer: 3, request: 41 });
    edit(&mut app, |v| {
        v.with_cause(peer).set(SPOT, sand).unwrap();
        let mut view: VoxelViewMut = v.view_mut().caused_by(Cause::Tick);
        view.fill(cube, sand).unwrap();
    });
    let heard: Vec<Entry> = changes.get_mut(app.world_mut()).unwrap().read_world(world).unwrap();
    let [single, bulk] = heard.as_slice() else { panic!("{heard:?}") };
    assert_eq!((single.seq, single.cause, bulk.seq, bulk.cause), (first, peer, first + 1, Cause::Tick));
    assert!(single.edit < bulk.edit && single.change.bytes() > 0);
    let (Change::Cell(cell), Change::Tile(tile)) = (&single.change, &bulk.change) else { panic!("{heard:?}") };
    let (cell, tile): (CellChange, &TileChange) = (*cell, tile);
    assert_eq!((cell.pos, cell.old, cell.new), (SPOT, Block::AIR, sand));
    assert_eq!((tile.area(), tile.count(), tile.positions().len()), (cube, 4096, 4096));
    assert!(tile.cells().eq(bulk.change.cells()) && tile.cells().all(|cell| cell.new == sand));

    let mut undo = EditBatch::default();
    heard.iter().rev().for_each(|entry| undo.revert(&entry.change));
    assert_eq!(edit(&mut app, |v| v.with_cause(Cause::Undo).apply(&undo)), Ok(4097));
    assert_eq!([SPOT, cube.max()].map(|pos| state_at(&mut app, pos)), ["air"; 2]);
    assert!(![Cause::Source, Cause::Streaming].contains(&Cause::default()));

    read(&mut app, |v| {
        let all: Vec<(Entity, &Journal)> = v.view().all_journals().collect();
        let [(owner, journal)] = all[..] else { panic!("there is one world") };
        assert!(owner == world && journal.start() < journal.end() && journal.bytes() > 0 && journal.resets() > 0);
    });
}

pub fn lives() {
    let (mut app, keep) = game();
    let first = place_chest(&mut app, SPOT, 1);
    place_chest(&mut app, SPOT, 2);
    app.world_mut().despawn(keep);
    until(&mut app, |app| status(app, |s| s.default_world().stats().chunks == 0));
    load(&mut app, SPOT.into());
    put(&mut app, SPOT, "sand");
    let last = place_chest(&mut app, SPOT, 3);
    app.world_mut().despawn(last);
    app.update();

    let all = entries(&mut app, &mut JournalCursor::default()).unwrap();
    assert!(matches!(all[0].change, Change::Reset));
    let (mut owners, mut events, mut columns) = (Vec::new(), Vec::new(), Vec::new());
    for entry in all {
        match entry.change {
            Change::BlockEntity { pos, entity, event, .. } if pos == SPOT => {
                owners.push(entity);
                events.push(event);
            }
            Change::Column { pos, event, .. } if pos == SPOT.column() => columns.push((event, entry.cause)),
            _ => {}
        }
    }
    use BlockEntityEvent as E;
    assert_eq!(events, [E::Attached, E::Edited, E::Unloaded, E::Loaded, E::Broken, E::Attached, E::Despawned]);
    assert_eq!((owners[0], owners[6]), (first, last));
    assert_eq!(columns, [ColumnEvent::Loaded, ColumnEvent::Unloaded, ColumnEvent::Loaded].map(|event| (event, Cause::Streaming)));
}

pub fn limits() {
    let (mut app, _) = game();
    app.world_mut().resource_mut::<JournalLimits>().bytes = 0_usize;
    let mut cursor = end(&mut app);
    put(&mut app, SPOT, "sand");
    until(&mut app, |app| read(app, |v| v.journal().unwrap().start() > cursor));
    let lagged: Lagged = entries(&mut app, &mut cursor).unwrap_err();
    assert_eq!((lagged.missed, cursor), (1_u64, end(&mut app)));
    put(&mut app, SPOT, "air");
    assert_eq!(entries(&mut app, &mut cursor).unwrap().len(), 1);
}
