//! The goal: light every lantern. The blocks are the only record of progress, so the save holds that too.

use bevy::prelude::*;
use bevy_strata::prelude::*;

use crate::{
    ember::Ember,
    terrain::{LANTERNS, SHORE, lantern_positions},
};

/// How near the middle of a lantern the ember must come, in blocks.
const REACH: f32 = 2.8;

pub fn plugin(app: &mut App) {
    // Lanterns can be counted only while they are loaded, and the player may roll far away.
    app.world_mut().spawn(KeepLoaded(ring()));
    app.add_systems(Update, (light_nearby, show_progress).chain().run_if(ring_is_loaded));
}

fn ring() -> BlockBox {
    BlockBox::around((0, SHORE, 0), 24)
}

fn ring_is_loaded(status: WorldStatus) -> bool {
    status.default_world().is_loaded(ring())
}

fn light_nearby(ember: Single<&Transform, With<Ember>>, mut voxels: VoxelsMut) -> Result {
    let lit = voxels.registry().get("paper_lantern[lit=true]")?;
    for pos in lantern_positions() {
        if ember.translation.distance(pos.as_vec3() + 0.5) < REACH && voxels.block(pos)? != lit {
            voxels.set(pos, lit)?;
        }
    }
    Ok(())
}

fn show_progress(voxels: Voxels, window: Single<&mut Window>) -> Result {
    let lit = voxels.registry().get("paper_lantern[lit=true]")?;
    let title = match lantern_positions().filter(|&pos| voxels.block(pos).is_ok_and(|block| block == lit)).count() {
        LANTERNS => "Ember: every lantern is lit. Good night!".to_string(),
        count => format!("Ember: {count} of {LANTERNS} lanterns lit. Roll with WASD or the arrows"),
    };
    window.into_inner().map_unchanged(|window| &mut window.title).set_if_neq(title);
    Ok(())
}
