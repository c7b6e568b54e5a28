//! The queue of the places that a search has yet to look at.

use std::collections::BinaryHeap;

/// Gives out the node with the lowest estimate, and among equals the newest, which is the farthest along.
///
/// Over open land, that is nearly always one that has just come in. So the others are not sorted until one is needed.
pub(super) struct Frontier {
    /// The best that has come in since the last was taken.
    leader: Rank,
    /// The best in the two lists.
    rival: Rank,
    unsorted: Vec<Rank>,
    sorted: BinaryHeap<Rank>,
}

/// An estimate and a node as one number, which compares without branches. The greatest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u128);

impl Rank {
    const NONE: Self = Self(0);

    #[inline]
    fn new(estimate: u64, node: u32) -> Self {
        Self(u128::from(u64::MAX - estimate) << u64::BITS | u128::from(node))
    }

    #[inline]
    fn node(self) -> u32 {
        self.0 as u32
    }
}

impl Frontier {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            leader: Rank::NONE,
            rival: Rank::NONE,
            unsorted: Vec::with_capacity(capacity),
            sorted: BinaryHeap::new(),
        }
    }

    #[inline]
    pub fn push(&mut self, estimate: u64, node: u32) {
        let rank = Rank::new(estimate, node);
        let loser = self.leader.min(rank);
        self.leader = self.leader.max(rank);
        if loser != Rank::NONE {
            self.rival = self.rival.max(loser);
            self.unsorted.push(loser);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        let leader = core::mem::replace(&mut self.leader, Rank::NONE);
        if leader > self.rival {
            return Some(leader.node());
        }
        if leader != Rank::NONE {
            self.unsorted.push(leader);
        }
        self.sorted.extend(self.unsorted.drain(..));
        let best = self.sorted.pop()?;
        self.rival = self.sorted.peek().copied().unwrap_or(Rank::NONE);
        Some(best.node())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use core::cmp::Reverse;

    #[test]
    fn it_gives_nodes_in_the_order_of_a_plain_heap() {
        let mut rng = fastrand::Rng::with_seed(22);
        for share_of_pushes in [0.3, 0.5, 0.8] {
            let (mut frontier, mut heap) = (Frontier::with_capacity(0), BinaryHeap::new());
            for _ in 0..2000 {
                if rng.f32() < share_of_pushes {
                    let (estimate, node) = (rng.u64(..20), rng.u32(..20));
                    frontier.push(estimate, node);
                    heap.push((Reverse(estimate), node));
                } else {
                    assert_eq!(frontier.pop(), heap.pop().map(|(_, node)| node));
                }
            }
        }
    }
}
