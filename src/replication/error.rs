use bevy::prelude::*;
use core::fmt::Display;
use serde::{Deserialize, Serialize};

/// The characters that are kept of a text that a peer has had a say in.
const LONGEST_TEXT: usize = 300;

/// Why a connection has ended.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProtocolError {
    /// The two sides cannot understand each other.
    #[error("the peer speaks version {theirs} of the protocol, and this app version {ours}; update the older one")]
    Version {
        /// This app's [`PROTOCOL_VERSION`](super::PROTOCOL_VERSION).
        ours: u32,
        /// The peer's.
        theirs: u32,
    },
    /// The peer sent what no peer should.
    #[error("a message is malformed: {0}")]
    Malformed(String),
    /// The peer went past one of the [`limits`](super::limits).
    #[error("the limit of {limit} {what} is exceeded")]
    OverLimit {
        /// What is counted.
        what: &'static str,
        /// How many are allowed.
        limit: usize,
    },
    /// This app's game ended it, for this reason.
    #[error("{0}")]
    Closed(String),
    /// The peer ended it, and gave this cause.
    #[error("the peer ended the connection: {0}")]
    ClosedByPeer(String),
}

impl ProtocolError {
    pub(super) fn malformed(what: impl Display) -> Self {
        Self::Malformed(tidied(&what.to_string()))
    }

    pub(super) fn check_limit(count: usize, limit: usize, what: &'static str) -> Result<(), Self> {
        if count <= limit { Ok(()) } else { Err(Self::OverLimit { what, limit }) }
    }
}

/// Sent once when the protocol ends a connection. The transport should deliver the last bytes, and then close it.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ConnectionFailed {
    /// The [`RemoteClient`](super::RemoteClient), or none for the connection to this app's server.
    pub client: Option<Entity>,
    /// The cause.
    pub error: ProtocolError,
}

/// Why a server did not make a client's edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// A block is further from the client than its [`reach`](super::ClientAccess::reach).
    #[error("it is out of reach")]
    OutOfReach,
    /// The server does not have the place loaded for this client.
    #[error("the server does not have that place loaded for this client")]
    NotLoaded,
    /// The server has not registered one of its states.
    #[error("the server does not know that block")]
    UnknownBlock,
    /// The server's game refused it, for this reason.
    #[error("{0}")]
    Game(String),
}

/// A peer's text, made fit for a log.
pub(super) fn tidied(text: &str) -> String {
    text.chars().take(LONGEST_TEXT).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}
