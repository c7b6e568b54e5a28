//! A small first-person game: walk, swim, fly, build, row a boat, throw boxes and blow craters until the sun goes down.

mod aim;
mod boat;
mod breaking;
mod building;
mod hand;
mod hotbar;
mod hud;
mod looks;
mod mobs;
#[cfg_attr(not(target_arch = "wasm32"), path = "desktop/mod.rs")]
#[cfg_attr(target_arch = "wasm32", path = "web/mod.rs")]
mod platform;
mod player;
mod progress;
mod requests;
mod rowing;
mod sun;
mod toys;
mod undo;
mod view;

use bevy::prelude::*;
use bevy_strata::{
    bevy_rapier3d::prelude::*, prelude::*, schedule::FrameBudget, settings::Terrain, simulation::VoxelSimulationPlugins,
};
use platform::main;

fn default_settings() -> VoxelSettings {
    VoxelSettings::default()
        .with_terrain(Terrain::Highlands)
        .with_chunk_size(32, 256)
        .with_view_distance(256)
        .with_horizon_distance(4096)
}

/// Adds all that is the same on the desktop and in a browser, to an app that has Bevy's own plugins.
fn add_game(app: &mut App, settings: VoxelSettings, store: WorldStore, boat_save: platform::BoatSave) {
    app.add_plugins((VoxelPlugins, VoxelSkyPlugins))
        .insert_resource(settings)
        .insert_on_default_world(store)
        .insert_resource(boat_save)
        // Fixed steps make a box fly as far at 3 frames a second as at 300.
        .insert_resource(TimestepMode::Fixed { dt: Time::<Fixed>::default().timestep().as_secs_f32(), substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule())
        .add_message::<requests::Request>()
        .configure_sets(Update, (Step::Look, Step::Aim, Step::Act, Step::Simulate, Step::Show).chain())
        .add_plugins((breaking::plugin, hand::plugin, hotbar::plugin, looks::plugin, sun::plugin))
        .add_plugins((view::plugin, player::plugin, aim::plugin, building::plugin, toys::plugin, hud::plugin))
        .add_plugins((VoxelSimulationPlugins, undo::plugin, progress::plugin, mobs::plugin))
        .add_plugins((bevy_strata::origin::VoxelOriginPlugin::default(), boat::plugin, rowing::plugin))
        .add_systems(Update, (scale_streaming_to_frame, remove_fallen.in_set(Step::Simulate)));
}

/// The parts of a frame, in order.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    Look,
    Aim,
    Act,
    /// Mobs, boxes, the boat and the sun. A guest leaves this to the host.
    Simulate,
    Show,
}

/// Whether a key is down, or was tapped within this frame, as happens when frames are slow.
fn held(keys: &ButtonInput<KeyCode>, key: KeyCode) -> bool {
    keys.pressed(key) || keys.just_pressed(key)
}

/// -1, 0 or 1, from two opposed keys.
fn key_axis(keys: &ButtonInput<KeyCode>, negative: KeyCode, positive: KeyCode) -> f32 {
    f32::from(held(keys, positive)) - f32::from(held(keys, negative))
}

/// A budget fixed for fast frames would starve loading on a slow machine.
fn scale_streaming_to_frame(time: Res<Time>, mut budget: ResMut<FrameBudget>) {
    budget.time = time.delta().mul_f32(platform::STREAMING_SHARE);
}

/// Whether something has dropped out of the bottom of the world.
fn has_fallen(transform: &Transform, voxels: &Voxels) -> bool {
    voxels.layout().is_some_and(|layout| transform.translation.y < layout.y_range().start as f32 - 32.0)
}

fn remove_fallen(
    things: Query<(Entity, &Transform), Or<(With<RigidBody>, With<mobs::Mob>)>>,
    voxels: Voxels,
    mut commands: Commands,
) {
    for (entity, _) in things.iter().filter(|(_, transform)| has_fallen(transform, &voxels)) {
        commands.entity(entity).try_despawn();
    }
}
