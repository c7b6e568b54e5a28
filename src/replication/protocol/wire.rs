//! Cuts a stream of bytes into messages.
//!
//! Each direction begins with `STRA` and the version in four bytes, which no version may change. Then come messages,
//! each after its length.

use super::PROTOCOL_VERSION;
use crate::replication::error::{ProtocolError, tidied};
use serde::{Serialize, de::DeserializeOwned};

const MAGIC: [u8; 4] = *b"STRA";

/// One end of a connection. Once it has failed, it takes and makes no more messages.
pub struct Wire {
    inbox: Vec<u8>,
    /// How much of `inbox` has been read.
    read: usize,
    outbox: Vec<u8>,
    is_greeted: bool,
    longest_message: usize,
    most_unread: usize,
    total_read: u64,
    total_written: u64,
    fault: Option<ProtocolError>,
    is_fault_reported: bool,
}

/// The first message of either direction.
#[derive(Serialize)]
enum Farewell {
    Goodbye(String),
}

/// A message as it lies in the stream. Many wires can send it.
pub fn frame(message: &impl Serialize) -> Vec<u8> {
    const PLAIN: &str = "messages are plain data";
    let body = postcard::to_stdvec(message).expect(PLAIN);
    let mut framed = postcard::to_stdvec(&(body.len() as u32)).expect(PLAIN);
    framed.extend(body);
    framed
}

impl Wire {
    /// The limits are for what the peer sends.
    pub fn new(longest_message: usize, most_unread: usize) -> Self {
        let outbox = [MAGIC, PROTOCOL_VERSION.to_le_bytes()].concat();
        Self {
            inbox: Vec::new(),
            read: 0,
            total_written: outbox.len() as u64,
            outbox,
            is_greeted: false,
            longest_message,
            most_unread,
            total_read: 0,
            fault: None,
            is_fault_reported: false,
        }
    }

    pub fn receive(&mut self, bytes: &[u8]) {
        if self.fault.is_some() {
            return;
        }
        if self.read >= self.unread() {
            self.inbox.drain(..self.read);
            self.read = 0;
        }
        match ProtocolError::check_limit(self.unread() + bytes.len(), self.most_unread, "unread bytes") {
            Ok(()) => self.inbox.extend_from_slice(bytes),
            Err(error) => self.fail(error),
        }
    }

    /// The next message, once all of it has come.
    pub fn read<M: DeserializeOwned>(&mut self) -> Option<M> {
        self.try_read().unwrap_or_else(|error| {
            self.fail(error);
            None
        })
    }

    pub fn send(&mut self, message: &impl Serialize) {
        self.send_framed(&frame(message));
    }

    pub fn send_framed(&mut self, framed: &[u8]) {
        if self.fault.is_none() {
            self.outbox.extend_from_slice(framed);
            self.total_written += framed.len() as u64;
        }
    }

    pub fn take_outgoing(&mut self) -> Vec<u8> {
        core::mem::take(&mut self.outbox)
    }

    /// Ends the connection, and tells the peer why.
    pub fn fail(&mut self, error: ProtocolError) {
        if !matches!(error, ProtocolError::ClosedByPeer(_)) {
            self.send(&Farewell::Goodbye(tidied(&error.to_string())));
        }
        self.fault.get_or_insert(error);
        self.inbox = Vec::new();
        self.read = 0;
    }

    pub fn fault(&self) -> Option<&ProtocolError> {
        self.fault.as_ref()
    }

    /// The fault, the first time that it is asked for.
    pub fn new_fault(&mut self) -> Option<ProtocolError> {
        let fault = self.fault.as_ref().filter(|_| !self.is_fault_reported)?.clone();
        self.is_fault_reported = true;
        Some(fault)
    }

    pub fn is_greeted(&self) -> bool {
        self.is_greeted
    }

    pub fn unread(&self) -> usize {
        self.inbox.len() - self.read
    }

    pub fn total_read(&self) -> u64 {
        self.total_read
    }

    pub fn total_written(&self) -> u64 {
        self.total_written
    }

    fn try_read<M: DeserializeOwned>(&mut self) -> Result<Option<M>, ProtocolError> {
        if !self.is_greeted && !self.read_greeting()? {
            return Ok(None);
        }
        let (length, rest) = match postcard::take_from_bytes::<u32>(&self.inbox[self.read..]) {
            Ok((length, rest)) => (length as usize, rest),
            Err(postcard::Error::DeserializeUnexpectedEnd) => return Ok(None),
            Err(error) => return Err(ProtocolError::malformed(error)),
        };
        ProtocolError::check_limit(length, self.longest_message, "bytes in a message")?;
        let Some((body, after)) = rest.split_at_checked(length) else { return Ok(None) };
        let (message, left_over) = postcard::take_from_bytes::<M>(body).map_err(ProtocolError::malformed)?;
        if !left_over.is_empty() {
            return Err(ProtocolError::malformed("it is longer than its contents"));
        }
        let taken = self.unread() - after.len();
        self.advance(taken);
        Ok(Some(message))
    }

    /// Returns whether it has come.
    fn read_greeting(&mut self) -> Result<bool, ProtocolError> {
        let (&[magic, version, ..], _) = self.inbox.as_chunks::<4>() else { return Ok(false) };
        if magic != MAGIC {
            return Err(ProtocolError::malformed("the peer does not speak this protocol at all"));
        }
        let theirs = u32::from_le_bytes(version);
        if theirs != PROTOCOL_VERSION {
            return Err(ProtocolError::Version { ours: PROTOCOL_VERSION, theirs });
        }
        self.is_greeted = true;
        self.advance(magic.len() + version.len());
        Ok(true)
    }

    fn advance(&mut self, bytes: usize) {
        self.read += bytes;
        self.total_read += bytes as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replication::protocol::{ToClient, ToServer};

    fn wire() -> Wire {
        Wire::new(1000, 10_000)
    }

    #[test]
    fn messages_survive_being_cut_anywhere() {
        let texts: Vec<String> = [0, 1, 126, 127, 128, 900].map(|length| "x".repeat(length)).into();
        let mut sender = wire();
        texts.iter().for_each(|text| sender.send(text));
        let stream = sender.take_outgoing();
        for piece in 1..200 {
            let (mut receiver, mut read) = (wire(), Vec::new());
            for bytes in stream.chunks(piece) {
                receiver.receive(bytes);
                read.extend(core::iter::from_fn(|| receiver.read::<String>()));
            }
            assert_eq!((&read, receiver.total_read()), (&texts, sender.total_written()));
        }
    }

    #[test]
    fn both_directions_understand_the_farewell() {
        let mut sender = wire();
        sender.fail(ProtocolError::Closed("closing time".to_owned()));
        let (stream, mut client, mut server) = (sender.take_outgoing(), wire(), wire());
        client.receive(&stream);
        server.receive(&stream);
        assert!(matches!(client.read(), Some(ToClient::Goodbye(cause)) if cause == "closing time"));
        assert!(matches!(server.read(), Some(ToServer::Goodbye(cause)) if cause == "closing time"));
    }
}
