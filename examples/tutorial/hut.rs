//! The goal: fill the hut's chest, and its lamp turns from blue to rose.

use bevy::prelude::*;
use bevy_strata::{
    prefab::{Prefab, Stamp},
    prelude::*,
    replication::ReplicateAppExt,
};

use crate::{
    embers::Ember,
    terrain::{HostSystems, SHORE},
};

pub const GOAL: u64 = 30;
pub const CORNER: BlockPos = BlockPos::new(-4, SHORE - 1, -19);
// These two are from the corner.
pub const CHEST: IVec3 = ivec3(4, 1, 3);
pub const LAMP: IVec3 = ivec3(4, 4, 6);

#[derive(Component, Reflect)]
#[reflect(Component)]
pub struct Chest {
    pub berries: u64,
}

pub fn plugin(app: &mut App) {
    app.replicate_block_component::<Chest>().add_systems(Update, fill_chest.in_set(HostSystems));
}

/// A log hut that is open to the south, where the camera is.
pub fn build(registry: &BlockRegistry) -> Result<Stamp> {
    let mut hut = Prefab::new((9, 9, 7))?;
    hut.fill(BlockBox::new((1, 0, 1), (7, 0, 5)), "planks")?;
    hut.fill(BlockBox::new((1, 1, 1), (7, 4, 5)), "pine_trunk")?;
    hut.fill(BlockBox::new((2, 1, 2), (6, 3, 5)), "air")?;
    for step in 0..3 {
        hut.fill(BlockBox::new((step, 5 + step, 0), (8 - step, 5 + step, 6)), "powder")?;
        hut.fill(BlockBox::new((step + 1, 5 + step, 1), (7 - step, 5 + step, 6)), "planks")?;
    }
    hut.fill(BlockBox::new((3, 8, 0), (5, 8, 6)), "powder")?;
    hut.set(LAMP, "hut_lamp")?;
    hut.set(CHEST, "chest")?;
    hut.attach(CHEST, Chest { berries: 0 }, registry)?;
    Ok(hut.stamp(registry)?)
}

fn fill_chest(
    mut embers: Query<(&mut Ember, &Transform)>,
    mut chest: Single<&mut Chest>,
    mut store: Single<&mut WorldStore, With<DefaultWorld>>,
    mut voxels: VoxelsMut,
) -> Result {
    for (mut ember, transform) in &mut embers {
        if ember.berries > 0 && transform.translation.distance((CORNER + CHEST).center()) < 3.0 {
            chest.berries += std::mem::take(&mut ember.berries);
            // The menu cannot look into a chest, but it can read a keyed value.
            store.set_data("berries", &chest.berries)?;
        }
    }
    if chest.berries >= GOAL {
        let rose = voxels.registry().get("hut_lamp[full=true]")?;
        voxels.set(CORNER + LAMP, rose)?;
    }
    Ok(())
}
