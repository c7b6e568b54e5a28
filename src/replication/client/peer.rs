//! All that a client knows about its server.

use super::{outbox::Outbox, replica::Replica};
use crate::{
    block::Block,
    replication::{
        error::ProtocolError,
        limits,
        protocol::{Wire, WorldId},
    },
};
use bevy::prelude::*;
use std::collections::BTreeMap;

/// A client's end of its connection. Insert a new one for each connection, and remove it when that ends.
///
/// Pass it the server's bytes, and send the server what it gives, reliably and in order. They may be cut and joined
/// anywhere. Without it the worlds keep their land, and their edits go nowhere.
#[derive(Resource)]
pub struct RemoteServer {
    pub(super) wire: Wire,
    pub(super) outbox: Outbox,
    /// What the numbers in the server's edits stand for.
    pub(super) blocks: Vec<Block>,
    pub(super) replicas: BTreeMap<WorldId, Replica>,
    /// Whether the worlds of an earlier connection have been cleared away.
    pub(super) has_begun: bool,
    pub(super) acknowledged: u64,
    pub(super) syncs: Syncs,
    bytes_received: u64,
}

/// The latest of the game's calls to `sync` that has got this far.
#[derive(Default)]
pub(super) struct Syncs {
    pub asked: u32,
    pub sent: u32,
    pub answered: u32,
}

impl Default for RemoteServer {
    fn default() -> Self {
        Self {
            wire: Wire::new(limits::SERVER_MESSAGE_BYTES, limits::SERVER_UNREAD_BYTES),
            outbox: default(),
            blocks: Vec::new(),
            replicas: BTreeMap::new(),
            has_begun: false,
            acknowledged: 0,
            syncs: default(),
            bytes_received: 0,
        }
    }
}

impl RemoteServer {
    /// Takes bytes from the server. They are acted on in [`Receive`](crate::replication::ReplicationSystems::Receive).
    pub fn receive(&mut self, bytes: &[u8]) {
        self.bytes_received += bytes.len() as u64;
        self.wire.receive(bytes);
    }

    /// The bytes to send to the server. Take them after [`Send`](crate::replication::ReplicationSystems::Send).
    ///
    /// There are none until the server has spoken, so it can take its time to let the client in.
    pub fn take_outgoing(&mut self) -> Vec<u8> {
        if self.bytes_received == 0 { Vec::new() } else { self.wire.take_outgoing() }
    }

    /// Ends the connection, and tells the server why.
    pub fn disconnect(&mut self, reason: impl Into<String>) {
        self.wire.fail(ProtocolError::Closed(reason.into()));
    }

    /// Why the connection has ended, if it has.
    pub fn fault(&self) -> Option<&ProtocolError> {
        self.wire.fault()
    }

    /// Asks the server to say when this client has caught up. See [`Self::is_synced`].
    pub fn sync(&mut self) {
        self.syncs.asked = self.syncs.asked.wrapping_add(1);
    }

    /// Whether the server has judged every edit from before the last [`Self::sync`], and all that it had for this
    /// client by then has arrived. New chunks and light may still be under way in the world itself.
    pub fn is_synced(&self) -> bool {
        self.syncs.answered == self.syncs.asked && self.replicas.values().all(|it| it.block_entities.are_applied())
    }

    /// How many of this client's requests have no verdict yet.
    pub fn open_requests(&self) -> usize {
        self.outbox.open_requests()
    }

    /// The bytes that have come so far.
    pub fn bytes_received(&self) -> u64 {
        self.bytes_received
    }
}
