//! The crop: planted in the snow, ripened by lantern light, and picked by rolling over it.

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_strata::{prelude::*, replication::EditRequest, simulation::*};

use crate::{
    embers::{Ember, Mine},
    terrain::HostSystems,
};

pub const SEEDLING: &str = "berry_bush[age=0]";
pub const RIPE: &str = "berry_bush[age=2]";

pub fn plugin(app: &mut App) {
    app.add_plugins(VoxelSimulationPlugins)
        // A bush gets a tick about every 7 seconds.
        .insert_on_default_world(Simulation::default().with_random_tick_speed(30))
        .on_tick(TickKind::Random, "berry_bush", grow)
        .add_systems(Update, (plant.run_if(input_just_pressed(KeyCode::Space)), pick.in_set(HostSystems)))
        .add_observer(allow_only_planting);
}

/// Also runs on a guest, whose edit shows at once and goes to the host as a request.
fn plant(ember: Single<&Transform, With<Mine>>, mut voxels: VoxelsMut) -> Result {
    let pos = voxels.block_pos_at(ember.translation);
    if is_plot(&voxels, pos) {
        let seedling = voxels.registry().get(SEEDLING)?;
        voxels.set(pos, seedling)?;
    }
    Ok(())
}

fn is_plot(voxels: &impl ReadVoxels, pos: BlockPos) -> bool {
    let snow = voxels.registry().get("powder").ok();
    voxels.block(pos) == Ok(Block::AIR) && voxels.block(pos - IVec3::Y).ok() == snow
}

fn allow_only_planting(mut request: On<EditRequest>, voxels: Voxels) -> Result {
    let seedling = voxels.registry().get(SEEDLING)?;
    if !request.edits().iter().all(|&(pos, block)| block == seedling && is_plot(&voxels, pos)) {
        request.refuse("guests may only plant in the snow");
    }
    Ok(())
}

/// Only warm light counts: not the sky's, nor that of the blue lamp.
fn grow(In(tick): In<BlockTick>, mut voxels: VoxelsMut) -> Result {
    let is_warm = tick.light.is_some_and(|light| light.red() >= 9);
    if is_warm && let Some(older) = voxels.registry().with_next(tick.block, "age") {
        tick.voxels(&mut voxels).set(tick.pos, older)?;
    }
    Ok(())
}

fn pick(mut embers: Query<(&mut Ember, &Transform)>, mut voxels: VoxelsMut) -> Result {
    let (seedling, ripe) = (voxels.registry().get(SEEDLING)?, voxels.registry().get(RIPE)?);
    for (mut ember, transform) in &mut embers {
        let nearby = BlockBox::around(voxels.block_pos_at(transform.translation), 1);
        // Far from the clearing the land may still be loading, and then there is nothing to pick.
        if let Ok(picked @ 1..) = voxels.replace(nearby, ripe, seedling) {
            ember.berries += picked;
        }
    }
    Ok(())
}
