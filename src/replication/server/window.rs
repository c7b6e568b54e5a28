//! How many bytes may be under way to a client.
//!
//! The window grows while acknowledgements come as quickly as they ever did, and shrinks once a queue delays them.
//! So it fills the link, and an edit waits behind little terrain.

use crate::replication::error::ProtocolError;
use core::time::Duration;
use std::collections::VecDeque;

const KIBIBYTE: u64 = 1024;
const SMALLEST: u64 = 16 * KIBIBYTE;
const FIRST: u64 = 64 * KIBIBYTE;
const LARGEST: u64 = 2048 * KIBIBYTE;
/// A delay up to this long may be the two sides' frames, and no queue.
const JITTER: Duration = Duration::from_millis(40);
/// A lost packet delays a round or two. Only a queue delays this many.
const ROUNDS_TO_SHRINK: usize = 3;
const MOST_MARKS: usize = 1024;

pub struct Window {
    size: u64,
    sent: u64,
    acknowledged: u64,
    /// The first byte of each frame's messages, and when it was sent.
    marks: VecDeque<(u64, Duration)>,
    /// The round trip of the empty link.
    quickest: Duration,
    /// The quickest round trip of this round, and of those before it.
    recent: [Duration; ROUNDS_TO_SHRINK],
    /// A round is over when this byte has arrived.
    round_end: u64,
    was_full: bool,
    has_shrunk: bool,
}

impl Default for Window {
    fn default() -> Self {
        Self {
            size: FIRST,
            sent: 0,
            acknowledged: 0,
            marks: VecDeque::new(),
            quickest: Duration::MAX,
            recent: [Duration::ZERO; ROUNDS_TO_SHRINK],
            round_end: 0,
            was_full: false,
            has_shrunk: false,
        }
    }
}

impl Window {
    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn acknowledged(&self) -> u64 {
        self.acknowledged
    }

    /// `total` bytes have been sent so far.
    pub fn note_sent(&mut self, total: u64, now: Duration) {
        if total > self.sent && self.marks.len() < MOST_MARKS {
            self.marks.push_back((self.sent, now));
        }
        self.sent = total;
        self.was_full |= total - self.acknowledged >= self.size;
    }

    pub fn acknowledge(&mut self, total: u64, now: Duration) -> Result<(), ProtocolError> {
        if !(self.acknowledged..=self.sent).contains(&total) {
            return Err(ProtocolError::malformed("it acknowledges bytes out of order, or that were never sent"));
        }
        self.acknowledged = total;
        let arrived = self.marks.partition_point(|&(first, _)| first < total);
        let Some((_, sent_at)) = self.marks.drain(..arrived).next_back() else { return Ok(()) };
        let round_trip = now.saturating_sub(sent_at);
        self.quickest = self.quickest.min(round_trip);
        self.recent[0] = self.recent[0].min(round_trip);
        if total > self.round_end {
            self.end_round(round_trip);
        }
        Ok(())
    }

    fn end_round(&mut self, latest: Duration) {
        let tolerated = self.quickest + JITTER.max(self.quickest / 4);
        let lasting = self.recent.into_iter().fold(Duration::MAX, Duration::min);
        if lasting > tolerated {
            if self.size == SMALLEST {
                // This little is no queue: the route itself has become slower.
                self.quickest = lasting;
            }
            self.size = (self.size as f64 * tolerated.div_duration_f64(lasting).max(0.5)) as u64;
            self.has_shrunk = true;
            // What is under way was sent with the old size.
            self.recent[0] = Duration::ZERO;
        } else if self.was_full && latest <= tolerated {
            self.size += if self.has_shrunk { self.size / 4 } else { self.size };
        }
        self.size = self.size.clamp(SMALLEST, LARGEST);
        self.recent.rotate_right(1);
        self.recent[0] = Duration::MAX;
        self.round_end = self.sent;
        self.was_full = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: f64 = 1.0 / 60.0;
    const FRAMES: u32 = 3600;
    const PACKET: u64 = 1000;

    /// Keeps a link full for a minute. Returns the share of it that was used, and the seconds of queue at the end.
    fn saturate(bytes_per_second: f64, round_trip: f64) -> (f64, f64) {
        let (mut window, mut acknowledgements) = (Window::default(), VecDeque::new());
        let (mut sent, mut link_free_at) = (0, 0.0_f64);
        for now in (0..FRAMES).map(|frame| f64::from(frame) * FRAME) {
            let arrived = acknowledgements.partition_point(|&(_, at): &(u64, f64)| at <= now);
            if let Some((total, _)) = acknowledgements.drain(..arrived).next_back() {
                window.acknowledge(total, Duration::from_secs_f64(now)).unwrap();
            }
            while sent - window.acknowledged() < window.size() {
                sent += PACKET;
                link_free_at = link_free_at.max(now) + PACKET as f64 / bytes_per_second;
                acknowledgements.push_back((sent, link_free_at + round_trip));
            }
            window.note_sent(sent, Duration::from_secs_f64(now));
        }
        let end = f64::from(FRAMES) * FRAME;
        (window.acknowledged() as f64 / (bytes_per_second * end), link_free_at - end)
    }

    #[test]
    fn the_window_fills_links_of_every_kind_and_keeps_their_queues_short() {
        for megabits in [1.0, 3.0, 10.0, 50.0] {
            for round_trip in [0.005, 0.03, 0.1, 0.25] {
                let (used, queue) = saturate(megabits * 125_000.0, round_trip);
                assert!(used > 0.9 && queue < 0.3, "{megabits} Mbit/s, {round_trip} s: used {used}, queue {queue} s");
            }
        }
    }
}
