//! All that the server knows about one client.

use super::{access::ClientAccess, allowance::Allowance, view::View, window::Window};
use crate::{
    coords::ColumnPos,
    replication::{
        codec::FNV_PRIME,
        error::{ProtocolError, Refusal},
        limits,
        protocol::{ToClient, Wire, WorldId},
    },
};
use bevy::{math::DVec3, prelude::*};
use std::collections::{BTreeMap, VecDeque};

/// How far edits may run past the window. Beyond that, their columns are sent afresh when there is room.
const BACKLOG_BYTES: u64 = 256 << 10;

/// The server's end of a connection. Put one on an entity for each client, once the game has let it in.
///
/// Pass it the client's bytes, and send the client what it gives, reliably and in order. They may be cut and joined
/// anywhere. Remove it when the connection ends, and its land unloads.
#[derive(Component)]
#[require(ClientAccess)]
pub struct RemoteClient {
    pub(super) link: Link,
    pub(super) views: BTreeMap<WorldId, View>,
    pub(super) work: Allowance,
    pub(super) requests_judged: u64,
    pub(super) verdicts: VecDeque<PendingVerdict>,
    pub(super) sync: Option<PendingSync>,
}

pub(super) struct Link {
    pub wire: Wire,
    pub window: Window,
    /// How many of the server's block names the client has.
    names_sent: usize,
}

/// Columns that must be up to date on the client before it gets an answer.
pub(super) type Awaited = Vec<(WorldId, ColumnPos)>;

pub(super) struct PendingVerdict {
    pub verdict: Result<(), Refusal>,
    pub awaited: Awaited,
}

pub(super) struct PendingSync {
    pub token: u32,
    /// None until the edits from before it have been sent.
    pub awaited: Option<Awaited>,
}

impl Default for RemoteClient {
    fn default() -> Self {
        let wire = Wire::new(limits::CLIENT_MESSAGE_BYTES, limits::CLIENT_UNREAD_BYTES);
        Self {
            link: Link { wire, window: Window::default(), names_sent: 0 },
            views: BTreeMap::new(),
            work: Allowance::default(),
            requests_judged: 0,
            verdicts: VecDeque::new(),
            sync: None,
        }
    }
}

impl RemoteClient {
    /// Takes bytes from the client. They are acted on in [`Receive`](crate::replication::ReplicationSystems::Receive).
    pub fn receive(&mut self, bytes: &[u8]) {
        self.link.wire.receive(bytes);
    }

    /// The bytes to send to the client. Take them after [`Send`](crate::replication::ReplicationSystems::Send).
    pub fn take_outgoing(&mut self) -> Vec<u8> {
        self.link.wire.take_outgoing()
    }

    /// Ends the connection, and tells the client why.
    pub fn disconnect(&mut self, reason: impl Into<String>) {
        self.link.wire.fail(ProtocolError::Closed(reason.into()));
    }

    /// Why the connection has ended, if it has.
    pub fn fault(&self) -> Option<&ProtocolError> {
        self.link.wire.fault()
    }

    /// Whether the client has been sent this column, still wants it, and may still see it.
    pub fn holds(&self, world: Entity, column: ColumnPos) -> bool {
        self.view_of(world).is_some_and(|view| view.holds(column))
    }

    /// A number that differs whenever an answer of [`Self::holds`] may.
    pub fn holdings_revision(&self) -> u64 {
        let mix = |mixed: u64, (&id, view): (&WorldId, &View)| {
            mixed.wrapping_mul(FNV_PRIME).wrapping_add((u64::from(id) << 32) + view.revision)
        };
        self.views.iter().fold(0, mix)
    }

    /// Where the server takes the client to be, in a world's own coordinates.
    pub fn position(&self, world: Entity) -> Option<DVec3> {
        self.view_of(world)?.position
    }

    /// The bytes made for the client so far.
    pub fn bytes_sent(&self) -> u64 {
        self.link.wire.total_written()
    }

    /// Those that it has yet to act on.
    pub fn bytes_in_flight(&self) -> u64 {
        self.link.in_flight()
    }

    /// How many bytes may be in flight before terrain waits. It follows the link, from 16 KiB to 2 MiB.
    pub fn window(&self) -> u64 {
        self.link.window.size()
    }

    pub(super) fn view_of(&self, world: Entity) -> Option<&View> {
        self.views.values().find(|view| view.world == world)
    }
}

impl Link {
    pub fn in_flight(&self) -> u64 {
        self.wire.total_written() - self.window.acknowledged()
    }

    /// The bytes that the window has left for what can wait.
    pub fn room(&self) -> u64 {
        self.window.size().saturating_sub(self.in_flight())
    }

    /// Whether there is room for what should overtake terrain.
    pub fn takes_changes(&self) -> bool {
        self.in_flight() < self.window.size() + BACKLOG_BYTES
    }

    /// Sends framed edits, after any of the names that the client lacks.
    pub fn send_edits(&mut self, framed: &[u8], names: &[String]) {
        for name in &names[self.names_sent..] {
            self.wire.send(&ToClient::BlockName(name.clone()));
        }
        self.names_sent = names.len();
        self.wire.send_framed(framed);
    }
}
