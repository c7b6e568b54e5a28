//! The goal: a body collects the crystals that it comes close to.

use bevy::prelude::*;
use bevy_strata::{bevy_rapier3d::prelude::RigidBody, prelude::*};

const CONTROLS: &str = "WASD rolls, Space jumps.";

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_label).add_systems(Update, collect);
}

fn spawn_label(mut commands: Commands) {
    commands.spawn(Text::new(CONTROLS));
}

fn collect(
    ball: Single<&Transform, With<RigidBody>>,
    mut label: Single<&mut Text>,
    mut voxels: VoxelsMut,
    mut score: Local<u64>,
) {
    let reach = BlockBox::around(BlockPos::containing(ball.translation), 2);
    // In the first frames, neither the block file nor the land has loaded.
    if let Ok(crystal) = voxels.registry().get("crystal")
        && let Ok(taken @ 1..) = voxels.replace(reach, crystal, Block::AIR)
    {
        *score += taken;
        label.0 = format!("{CONTROLS} Crystals: {}", *score);
    }
}
