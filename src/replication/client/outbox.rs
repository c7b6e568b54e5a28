//! Holds a client's messages back, in order, so that a burst of edits stays within the server's limits.

use crate::{
    coords::{BlockBox, ColumnPos},
    replication::{
        limits,
        protocol::{Request, ToServer, Wire, WorldId, frame},
    },
};
use std::collections::VecDeque;

/// A quarter of a second of the server's patience, so that acknowledgements do not wait long behind requests.
const WORK_IN_FLIGHT: usize = limits::WORK_PER_SECOND as usize / 4;

#[derive(Default)]
pub struct Outbox {
    /// Framed messages, and whether each is a request.
    waiting: VecDeque<(Vec<u8>, bool)>,
    /// Oldest first. The first `in_flight` have been sent.
    open: VecDeque<OpenRequest>,
    in_flight: usize,
    work_in_flight: usize,
    requests_so_far: u32,
}

pub struct OpenRequest {
    pub number: u32,
    pub world: WorldId,
    pub columns: Vec<ColumnPos>,
    pub area: BlockBox,
    work: usize,
}

impl Outbox {
    pub fn push(&mut self, message: &ToServer) {
        self.waiting.push_back((frame(message), false));
    }

    /// Returns the request's number.
    pub fn push_request(&mut self, request: Request, area: BlockBox, blocks: usize) -> u32 {
        let (world, columns) = (request.world, request.columns.iter().map(|&(column, _)| column).collect());
        let framed = frame(&ToServer::Request(request));
        self.requests_so_far = self.requests_so_far.wrapping_add(1);
        self.open.push_back(OpenRequest {
            number: self.requests_so_far,
            world,
            columns,
            area,
            work: framed.len() + blocks,
        });
        self.waiting.push_back((framed, true));
        self.requests_so_far
    }

    pub fn flush(&mut self, wire: &mut Wire) {
        while let Some((framed, is_request)) = self.waiting.front() {
            if *is_request {
                if self.in_flight == limits::OPEN_REQUESTS || self.work_in_flight >= WORK_IN_FLIGHT {
                    return;
                }
                self.work_in_flight += self.open[self.in_flight].work;
                self.in_flight += 1;
            }
            wire.send_framed(framed);
            self.waiting.pop_front();
        }
    }

    /// Takes the request that a verdict is about. None if no request is under way.
    pub fn close_oldest(&mut self) -> Option<OpenRequest> {
        self.in_flight = self.in_flight.checked_sub(1)?;
        let request = self.open.pop_front().expect("what is in flight is open");
        self.work_in_flight -= request.work;
        Some(request)
    }

    pub fn open_requests(&self) -> usize {
        self.open.len()
    }
}
