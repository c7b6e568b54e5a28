//! The `tick` command, which is the only way that time passes.

use crate::{Outcome, server::Server};
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    simulation::{KeepSimulated, Simulation},
};

/// Almost 14 hours of a game.
const MOST_TICKS: u64 = 1_000_000;
/// A column ticks only while those around it are loaded.
const MARGIN: u32 = 16;

/// Runs `ticks` ticks in the columns within `radius` blocks of `(x, z)`, along each axis.
pub fn tick(server: &mut Server, ticks: u64, x: i32, z: i32, radius: u32) -> Outcome<()> {
    if ticks > MOST_TICKS {
        return Err(format!("the limit is {MOST_TICKS} ticks in one command").into());
    }
    if server.is_client() {
        return Err("a client has no ticks of its own; give the command to the server".into());
    }
    let bounds = server.layout.bounds();
    let middle = BlockPos::new(x, bounds.min().y, z);
    let within = |reach: u32| BlockBox::around(middle, reach).intersection(bounds).unwrap_or(middle.into());
    let loaded = within(radius.saturating_add(MARGIN));
    server.load(loaded)?;

    let keeper = server.app.world_mut().spawn(KeepSimulated(within(radius))).id();
    simulation(server).step(ticks);
    let outcome = server.until(|server| !simulation(server).is_stepping());
    server.app.world_mut().despawn(keeper);
    outcome.and_then(|()| server.settle(loaded))
}

fn simulation(server: &mut Server) -> Mut<'_, Simulation> {
    let ecs = server.app.world_mut();
    ecs.query::<&mut Simulation>().single_mut(ecs).expect("the default world is simulated")
}
