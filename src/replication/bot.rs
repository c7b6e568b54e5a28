//! A client without a world, so that a benchmark can put a hundred of them on one server.

use super::{
    limits,
    protocol::{COLUMN_WIDTH, Heights, Request, Runs, ToClient, ToServer, Wire, WorldId},
};
use crate::coords::{BlockBox, BlockPos, ColumnPos};
use bevy::platform::collections::HashMap;

/// It asks for a circle of the default world, acknowledges all that comes, and counts it.
pub struct Bot {
    wire: Wire,
    view_distance: u32,
    world: Option<(WorldId, Heights)>,
    pos: Option<BlockPos>,
    /// What it has asked for, and whether that has come.
    columns: HashMap<ColumnPos, bool>,
    acknowledged: u64,
    /// Its edits that the server has made.
    pub accepted: usize,
    /// Those that it has not.
    pub refused: usize,
}

impl Bot {
    /// One that sees this many blocks.
    pub fn new(view_distance: u32) -> Self {
        let wire = Wire::new(limits::SERVER_MESSAGE_BYTES, limits::SERVER_UNREAD_BYTES);
        let columns = HashMap::new();
        Self { wire, view_distance, world: None, pos: None, columns, acknowledged: 0, accepted: 0, refused: 0 }
    }

    /// Takes the server's bytes, goes to `pos`, and returns the bytes for the server.
    pub fn exchange(&mut self, bytes: &[u8], pos: BlockPos) -> Vec<u8> {
        self.wire.receive(bytes);
        while let Some(message) = self.wire.read::<ToClient>() {
            match message {
                ToClient::World(facts) if facts.is_default => self.world = Some((facts.id, facts.heights)),
                ToClient::Column { column, .. } => {
                    _ = self.columns.entry(column).and_modify(|has_come| *has_come = true);
                }
                ToClient::Verdict(Ok(())) => self.accepted += 1,
                ToClient::Verdict(Err(_)) => self.refused += 1,
                _ => {}
            }
        }
        if self.acknowledged < self.wire.total_read() {
            self.acknowledged = self.wire.total_read();
            self.wire.send(&ToServer::Ack(self.acknowledged));
        }
        self.walk_to(pos);
        self.wire.take_outgoing()
    }

    /// Asks for one block.
    pub fn place(&mut self, pos: BlockPos, state: &str) {
        let Some((world, heights)) = self.world else { return };
        let columns = vec![(pos.column(), Runs::of([(heights.cell_of(pos), 0)]))];
        self.wire.send(&ToServer::Request(Request { world, names: vec![state.to_owned()], columns }));
    }

    /// Whether all that it has asked for has come.
    pub fn has_its_view(&self) -> bool {
        !self.columns.is_empty() && self.columns.values().all(|&has_come| has_come)
    }

    /// The columns that it has asked for.
    pub fn columns(&self) -> impl Iterator<Item = ColumnPos> {
        self.columns.keys().copied()
    }

    fn walk_to(&mut self, pos: BlockPos) {
        let Some((world, _)) = self.world else { return };
        let old = self.pos.replace(pos);
        if old != Some(pos) {
            self.wire.send(&ToServer::Viewpoint { world, pos });
        }
        let center = pos.column();
        if old.map(BlockPos::column) == Some(center) {
            return;
        }
        let radius = self.view_distance as i32 / COLUMN_WIDTH;
        let is_near = |column: ColumnPos| (column.x - center.x).pow(2) + (column.z - center.z).pow(2) <= radius.pow(2);
        for (column, _) in self.columns.extract_if(|&column, _| !is_near(column)) {
            self.wire.send(&ToServer::Release { world, column });
        }
        for column in BlockBox::around(pos, self.view_distance).columns().filter(|&column| is_near(column)) {
            self.columns.entry(column).or_insert_with(|| {
                self.wire.send(&ToServer::Want { world, column, cached: None });
                false
            });
        }
    }
}
