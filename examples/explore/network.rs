//! `--connect`: the world is a server's.

#[path = "../common/network.rs"]
#[expect(dead_code, reason = "this example never listens")]
mod udp;

use bevy::prelude::*;

pub fn connect(app: &mut App, address: &str) -> Result<(), String> {
    app.add_plugins(udp::plugin).add_systems(Update, udp::quit_on_loss);
    udp::connect(app, address)
}
