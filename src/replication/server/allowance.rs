//! Shares out the server's time.

use bevy::prelude::*;
use core::time::Duration;
use std::collections::VecDeque;

/// Grows at a steady rate, up to one second's worth. It starts full, and can be overdrawn.
#[derive(Default)]
pub struct Allowance {
    spent: f64,
    updated: Duration,
}

impl Allowance {
    pub fn left(&mut self, now: Duration, per_second: f64) -> f64 {
        let elapsed = now.saturating_sub(self.updated).as_secs_f64();
        self.updated = now;
        // An infinite rate over no time is NaN, which `max` passes over.
        self.spent = (self.spent - per_second * elapsed).max(0.0);
        per_second - self.spent
    }

    pub fn spend(&mut self, amount: f64) {
        self.spent += amount;
    }
}

/// Remembers where the last frame's budget ran out, so that no client waits for another to be served twice.
#[derive(Default)]
pub struct Turns {
    pub last_served: Option<Entity>,
}

impl Turns {
    pub fn order(&self, clients: impl Iterator<Item = Entity>) -> VecDeque<Entity> {
        let mut clients: Vec<_> = clients.collect();
        clients.sort_unstable();
        let served = clients.partition_point(|&client| Some(client) <= self.last_served);
        clients.rotate_left(served);
        clients.into()
    }
}
