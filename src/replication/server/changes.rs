//! Turns a frame of the journal into one message for each edited column, for all the clients that hold it.

use super::{
    peer::RemoteClient,
    view::State,
    worlds::{ServedWorld, ServedWorlds},
};
use crate::{
    block::{Block, BlockRegistry},
    coords::ColumnPos,
    journal::{Change, ColumnEvent, Entry},
    replication::{
        codec::Palette,
        protocol::{Runs, ToClient, WorldFacts, frame},
    },
    schedule::{BudgetStage, FrameClock},
};
use bevy::prelude::*;
use std::collections::BTreeMap;

/// It cannot wait, because a column that is sent later in the frame has these edits in it.
const BROADCASTING: BudgetStage = BudgetStage::new("broadcast_edits");
/// A column with more changed blocks than this is encoded afresh, off the main thread.
const MOST_BLOCKS_PER_COLUMN: usize = 4096;
/// So are the rest once a frame has had this many, unless they have only a few.
const MOST_BLOCKS_PER_FRAME: usize = 32_768;
const FEW_BLOCKS: usize = 16;

/// Numbers blocks for all clients alike, so that they can share messages.
#[derive(Default)]
pub struct BlockNames {
    numbers: Palette<Block>,
    pub list: Vec<String>,
}

/// What a frame did to one column.
#[derive(Default)]
struct ColumnNews<'a> {
    changes: Vec<&'a Change>,
    blocks: usize,
    has_unloaded: bool,
}

impl BlockNames {
    fn number(&mut self, block: Block, registry: &BlockRegistry) -> u32 {
        let number = self.numbers.number(block);
        if number as usize == self.list.len() {
            self.list.push(registry.info(block).state().to_owned());
        }
        number
    }
}

pub fn broadcast(
    mut clients: Query<&mut RemoteClient>,
    served: ResMut<ServedWorlds>,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
) {
    let ServedWorlds { by_id, names, .. } = served.into_inner();
    for world in by_id.values_mut().filter(|world| !world.news.is_empty()) {
        let mut clients: Vec<_> = clients.iter_mut().map(Mut::into_inner).collect();
        clock.charge(BROADCASTING, || broadcast_world(world, &mut clients, names, &registry));
    }
}

fn broadcast_world(
    world: &mut ServedWorld,
    clients: &mut [&mut RemoteClient],
    names: &mut BlockNames,
    registry: &BlockRegistry,
) {
    let entries = core::mem::take(&mut world.news);
    let mut blocks_left = MOST_BLOCKS_PER_FRAME;
    let mut messages = Vec::new();
    for (column, news) in by_column(&entries) {
        let is_small = news.blocks <= blocks_left.clamp(FEW_BLOCKS, MOST_BLOCKS_PER_COLUMN);
        let is_followed = |client: &&mut RemoteClient| {
            client.views.get(&world.facts.id).is_some_and(|view| view.state(column) == Some(State::Current))
        };
        let is_needed = is_small && (world.encodings.contains(column) || clients.iter().any(is_followed));
        // Land can change unseen while it is not loaded, so its holders must get all of it again.
        let framed = if !news.has_unloaded && (is_needed || world.encodings.is_unused(column)) {
            blocks_left = blocks_left.saturating_sub(news.blocks);
            let framed = encode(column, &news, &world.facts, names, registry);
            world.encodings.add_edits(column, &framed);
            Some(framed)
        } else {
            world.encodings.forget(column);
            None
        };
        messages.push((column, framed, news.blocks > 0));
    }

    for client in clients {
        let RemoteClient { link, views, .. } = &mut **client;
        let Some(view) = views.get_mut(&world.facts.id) else { continue };
        for (column, framed, is_edited) in &messages {
            match (view.state(*column), framed) {
                (Some(State::Current), Some(framed)) if link.takes_changes() => link.send_edits(framed, &names.list),
                (Some(State::Current), _) => view.fall_behind(*column),
                (None, _) if *is_edited => view.far.note_edit(*column, view.scope, world.facts.horizon_distance),
                _ => {}
            }
        }
    }
}

fn by_column(entries: &[Entry]) -> BTreeMap<ColumnPos, ColumnNews<'_>> {
    let mut columns = BTreeMap::<ColumnPos, ColumnNews>::new();
    for Entry { change, .. } in entries {
        let (column, blocks) = match change {
            Change::Cell(cell) => (cell.pos.column(), 1),
            Change::Tile(tile) => (tile.area().min().column(), tile.count()),
            Change::Column { pos, event: ColumnEvent::Unloaded, .. } => {
                columns.entry(*pos).or_default().has_unloaded = true;
                continue;
            }
            _ => continue,
        };
        let news = columns.entry(column).or_default();
        news.changes.push(change);
        news.blocks += blocks;
    }
    columns
}

/// A cell that has changed more than once gets its last block.
fn encode(
    column: ColumnPos,
    news: &ColumnNews,
    facts: &WorldFacts,
    names: &mut BlockNames,
    registry: &BlockRegistry,
) -> Vec<u8> {
    let changed = news.changes.iter().flat_map(|change| change.cells());
    let mut cells: Vec<_> = changed.map(|cell| (facts.heights.cell_of(cell.pos), cell.new)).collect();
    cells.sort_by_key(|&(cell, _)| cell);
    let last_writes = cells.chunk_by(|a, b| a.0 == b.0).filter_map(|writes| writes.last());
    let runs = Runs::of(last_writes.map(|&(cell, block)| (cell, names.number(block, registry))));
    frame(&ToClient::Edits { world: facts.id, column, runs })
}
