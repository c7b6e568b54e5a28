//! The commands that move builds between the world and files: `paste` and `copy`.

use crate::{Outcome, server::Server};
use bevy::{ecs::system::SystemState, math::IVec3};
use bevy_strata::{
    access::AreaCopy,
    prefab::{Orientation, Prefab},
    prelude::*,
};

/// Replies with the size of the box, after the turn.
pub fn paste(server: &mut Server, file: &str, corner: BlockPos, quarter_turns: i32) -> Outcome<String> {
    let prefab = Prefab::load(file)?;
    let stamp = server.voxels(|voxels| prefab.stamp(voxels.registry())).map_err(|error| format!("{file}: {error}"))?;
    let stamp = stamp.oriented(Orientation::turned(quarter_turns));
    let area = stamp.bounds(corner);
    server.load(area)?;
    server.step(file, |voxels| stamp.paste(voxels, corner))?;
    server.settle(area)?;
    let IVec3 { x, y, z } = stamp.size();
    Ok(format!("{x} {y} {z}"))
}

/// Writes `area`, with its block entities, as a Sponge schematic.
pub fn copy(server: &mut Server, file: &str, area: BlockBox) -> Outcome<String> {
    server.load(area)?;
    let mut state = SystemState::<Voxels>::new(server.app.world_mut());
    let ecs = server.app.world();
    let copy = AreaCopy::of(ecs, &state.get(ecs).expect("VoxelPlugins is added"), area)?;
    Prefab::from_copy(&copy)?.save_schem(file)?;
    Ok("ok".to_owned())
}
