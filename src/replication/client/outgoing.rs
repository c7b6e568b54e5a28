//! Tells the server where the client is, which columns it wants, and what it has edited.

use super::{cache::ColumnCache, outbox::Outbox, peer::RemoteServer, replica::Replica, source::Interest};
use crate::{
    access::{ReadVoxels, Voxels},
    block::BlockRegistry,
    coords::{BlockBox, ChunkLayout, ColumnPos},
    journal::{BlockEntityEvent, Cause, CellChange, Change, ColumnEvent, Entry, Journal},
    replication::{
        codec::Palette,
        error::ConnectionFailed,
        limits,
        protocol::{Request, Runs, ToServer},
    },
    schedule::ChunkLoader,
    world::{DefaultWorld, InWorld},
};
use bevy::prelude::*;
use std::collections::BTreeMap;

/// A client is where its loader for each world is: one that wants meshes, if it has several.
pub fn report_viewpoints(
    server: ResMut<RemoteServer>,
    loaders: Query<(&ChunkLoader, &GlobalTransform, Option<&InWorld>)>,
    default_world: Query<Entity, With<DefaultWorld>>,
    voxels: Voxels,
) {
    let RemoteServer { replicas, outbox, .. } = server.into_inner();
    let default_world = default_world.single().ok();
    for (&world, replica) in replicas {
        let own = loaders.iter().filter(|(.., tie)| tie.map(|tie| tie.0).or(default_world) == Some(replica.entity));
        let Some((_, transform, _)) = own.min_by_key(|(loader, ..)| !loader.meshes) else { continue };
        let pos = voxels.in_world(replica.entity).block_pos_at(transform.translation());
        let is_in_world = pos.x.unsigned_abs().max(pos.z.unsigned_abs()) <= ChunkLayout::MAX_COORDINATE as u32;
        if is_in_world && replica.viewpoint.replace(pos) != Some(pos) {
            outbox.push(&ToServer::Viewpoint { world, pos });
        }
    }
}

/// Edits come first: their column may have been let go of later in the same frame.
pub fn follow_worlds(
    server: ResMut<RemoteServer>,
    journals: Query<&Journal>,
    registry: Res<BlockRegistry>,
    mut cache: ResMut<ColumnCache>,
) {
    let RemoteServer { replicas, outbox, wire, .. } = server.into_inner();
    if wire.fault().is_some() {
        return;
    }
    for replica in replicas.values_mut() {
        match journals.get(replica.entity).map(|journal| journal.read(&mut replica.cursor)) {
            Ok(Ok(entries)) => replica.follow_journal(&entries, outbox, &registry),
            Ok(Err(_)) => replica.fetch_all_again(outbox),
            Err(_) => {}
        }
        replica.follow_source(outbox, &mut cache);
        if let Some(error) = replica.source.mailbox().fault.take() {
            wire.fail(error);
        }
    }
}

pub fn send(server: ResMut<RemoteServer>, mut failures: MessageWriter<ConnectionFailed>) {
    let RemoteServer { wire, outbox, acknowledged, syncs, .. } = server.into_inner();
    if let Some(error) = wire.new_fault() {
        warn!("the connection to the server has ended: {error}");
        failures.write(ConnectionFailed { client: None, error });
    }
    if !wire.is_greeted() {
        return;
    }
    if *acknowledged < wire.total_read() {
        *acknowledged = wire.total_read();
        wire.send(&ToServer::Ack(*acknowledged));
    }
    if syncs.sent != syncs.asked {
        syncs.sent = syncs.asked;
        outbox.push(&ToServer::Sync(syncs.sent));
    }
    outbox.flush(wire);
}

impl Replica {
    fn follow_journal(&mut self, entries: &[Entry], outbox: &mut Outbox, registry: &BlockRegistry) {
        for edit in entries.chunk_by(|a, b| a.edit == b.edit) {
            for entry in edit {
                match entry.change {
                    Change::Reset => self.has_started = true,
                    Change::Column { pos, event: ColumnEvent::Loaded, .. } => self.block_entities.apply_again(pos),
                    _ => {}
                }
            }
            let is_own = !matches!(edit[0].cause, Cause::Peer { .. } | Cause::Source | Cause::Streaming);
            if !is_own || !self.has_started {
                continue;
            }
            match edit {
                // Only blocks go to the server, so it never hears of an entity that an undo or a prefab gives or takes.
                [Entry { change: Change::BlockEntity { pos, event, .. }, .. }] => {
                    if *event != BlockEntityEvent::Edited {
                        self.block_entities.correct(*pos);
                    }
                }
                _ => self.request_edit(edit, outbox, registry),
            }
        }
    }

    /// It unpacks one column at a time, because a large fill takes far more memory cell by cell.
    fn request_edit(&mut self, edit: &[Entry], outbox: &mut Outbox, registry: &BlockRegistry) {
        let heights = self.facts.heights;
        let mut by_column = BTreeMap::<ColumnPos, Vec<&Change>>::new();
        for Entry { change, .. } in edit {
            if let Some(first) = change.cells().next() {
                by_column.entry(first.pos.column()).or_default().push(change);
            }
        }
        let mut unsent = Vec::new();
        for changes in by_column.into_values() {
            let mut cells: Vec<_> = changes.into_iter().flat_map(Change::cells).collect();
            cells.retain(|cell| heights.range().contains(&cell.pos.y));
            cells.sort_by_key(|cell| heights.cell_of(cell.pos));
            for cell in cells {
                unsent.push(cell);
                if unsent.len() == limits::REQUEST_BLOCKS {
                    self.request(&unsent, outbox, registry);
                    unsent.clear();
                }
            }
        }
        if !unsent.is_empty() {
            self.request(&unsent, outbox, registry);
        }
    }

    /// `changes` are sorted by column and cell, and there is at least one.
    fn request(&mut self, changes: &[CellChange], outbox: &mut Outbox, registry: &BlockRegistry) {
        let heights = self.facts.heights;
        let by_column = || changes.chunk_by(|a, b| a.pos.column() == b.pos.column());
        let mut blocks = Palette::default();
        let mut columns = Vec::new();
        for part in by_column() {
            let runs = Runs::of(part.iter().map(|change| (heights.cell_of(change.pos), blocks.number(change.new))));
            columns.push((part[0].pos.column(), runs));
        }
        let names = blocks.entries.iter().map(|&block| registry.info(block).state().to_owned()).collect();
        let positions = changes.iter().map(|change| change.pos.as_ivec3());
        let area =
            BlockBox::new(positions.clone().fold(IVec3::MAX, IVec3::min), positions.fold(IVec3::MIN, IVec3::max));
        let number = outbox.push_request(Request { world: self.facts.id, names, columns }, area, changes.len());
        for part in by_column() {
            self.blocks.predict(part[0].pos.column(), part, number);
        }
    }

    /// For when edits were missed, which the server can then never have.
    fn fetch_all_again(&mut self, outbox: &mut Outbox) {
        self.has_started = true;
        for &column in self.source.mailbox().columns.keys() {
            outbox.push(&ToServer::Want { world: self.facts.id, column, cached: None });
        }
    }

    fn follow_source(&mut self, outbox: &mut Outbox, cache: &mut ColumnCache) {
        let world = self.facts.id;
        let interests = core::mem::take(&mut self.source.mailbox().interests);
        for interest in interests {
            match interest {
                Interest::Wanted(column) => {
                    let cached = cache.get(self.cache_key(column)).map(|cached| cached.hash);
                    outbox.push(&ToServer::Want { world, column, cached });
                }
                Interest::Released(column) => {
                    self.blocks.forget(column);
                    self.block_entities.forget(column);
                    outbox.push(&ToServer::Release { world, column });
                }
            }
        }
        let patches = core::mem::take(&mut self.source.mailbox().patches_to_ask);
        patches.into_iter().for_each(|area| outbox.push(&ToServer::WantPatch { world, area }));
    }
}
