//! `--connect`: the world is a server's.

#[path = "../common/network.rs"]
#[expect(dead_code, reason = "this example never listens")]
mod udp;

use bevy::prelude::*;

pub fn connect(app: &mut App, address: &str) -> Result<(), String> {
    app.add_plugins(udp::plugin).add_systems(Update, quit.run_if(resource_exists::<udp::ConnectionLost>));
    udp::connect(app, address)
}

fn quit(lost: Res<udp::ConnectionLost>, mut exit: MessageWriter<AppExit>) {
    error!("{}", lost.0);
    exit.write(AppExit::error());
}
