//! The order of the crate's systems.

use crate::support::{Game, flat, settings};
use bevy::prelude::*;
use bevy_strata::{prelude::*, streaming::VoxelDiagnosticsPlugin};
use std::collections::HashMap;

fn assert_no_open_order(ecs: &mut World) {
    let labels: Vec<_> = ecs.resource::<Schedules>().iter().map(|(_, schedule)| schedule.label()).collect();
    let (mut checked, mut ambiguous) = (0, Vec::new());
    for label in labels {
        ecs.schedule_scope(label, |ecs, schedule| {
            schedule.initialize(ecs).unwrap();
            let names = schedule.systems().unwrap().map(|(key, system)| (key, system.name().to_string()));
            let ours: HashMap<_, _> =
                names.filter(|(_, name)| name.trim_start_matches('<').starts_with("bevy_strata")).collect();
            let conflicts = schedule.graph().conflicting_systems().iter();
            let pairs = conflicts.filter_map(|(a, b, _)| ours.get(a).zip(ours.get(b)));
            ambiguous.extend(pairs.map(|(a, b)| format!("{label:?}: {a} and {b}")));
            checked += ours.len();
        });
    }
    assert!(checked >= 20, "only {checked} systems were recognized as ours");
    assert!(ambiguous.is_empty(), "{ambiguous:#?}");
}

#[test]
fn no_two_of_our_systems_conflict_in_an_open_order() {
    let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
    let plugins = (assets, VoxelPlugins, VoxelDiagnosticsPlugin::default());
    let mut game = Game::with_plugins(plugins, settings(16), flat(8), |_| {});
    assert_no_open_order(game.world_mut());
}

/// The systems that exist only with a GPU are not among them.
#[cfg(all(feature = "pack", feature = "picking", feature = "rapier", feature = "replicon"))]
#[test]
fn no_two_systems_of_the_whole_kit_conflict_in_an_open_order() {
    use bevy::{ecs::schedule::ScheduleLabel, picking::PickingPlugin, state::app::StatesPlugin};
    use bevy_replicon::prelude::{RepliconPlugins, ServerPlugin};
    use bevy_strata::{
        bevy_rapier3d::prelude::{NoUserData, RapierPhysicsPlugin},
        navigation::VoxelNavigationPlugin,
        origin::VoxelOriginPlugin,
        pack::VoxelPackPlugin,
        picking::VoxelPickingPlugin,
        prefab::VoxelPrefabPlugin,
        replication::{ReplicateAppExt, VoxelReplicationPlugin, VoxelRepliconPlugin},
        simulation::VoxelSimulationPlugins,
        structure::Loot,
        undo::VoxelUndoPlugin,
    };

    for physics_schedule in [PostUpdate.intern(), FixedUpdate.intern()] {
        let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
        let mut game = Game::with_plugins((assets, VoxelPlugins), settings(16), flat(8), |app| {
            app.add_plugins((StatesPlugin, PickingPlugin, RepliconPlugins.set(ServerPlugin::new(PostUpdate))))
                .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_schedule(physics_schedule))
                .add_plugins((VoxelDiagnosticsPlugin::default(), VoxelOriginPlugin::default(), VoxelLookPlugins))
                .add_plugins((VoxelPackPlugin::default(), VoxelPickingPlugin::default(), VoxelPrefabPlugin::default()))
                .add_plugins((VoxelNavigationPlugin::default(), VoxelSimulationPlugins, VoxelUndoPlugin::default()))
                .add_plugins((VoxelReplicationPlugin::default(), VoxelRepliconPlugin::default()))
                .replicate_block_component::<Name>()
                .replicate_private_block_component::<Loot>();
        });
        assert_no_open_order(game.world_mut());
    }
}

#[test]
fn an_edit_made_in_update_is_meshed_before_post_update() {
    #[derive(Resource, Default)]
    struct MeshedInTime(Vec<bool>);

    const POS: BlockPos = BlockPos::new(0, 20, 0);
    let toggle = |mut voxels: VoxelsMut| {
        let next = if voxels.block(POS) == Ok(Block::AIR) { "stone" } else { "air" };
        let block = voxels.registry().get(next).unwrap();
        voxels.set(POS, block).unwrap();
    };
    let note = |status: WorldStatus, mut frames: ResMut<MeshedInTime>| {
        frames.0.push(status.default_world().is_meshed(POS));
    };
    let mut game = Game::new(settings(16), flat(8));
    game.loader(Vec3::ZERO, 32);
    game.settle();
    game.init_resource::<MeshedInTime>().add_systems(Update, (toggle, note).chain()).add_systems(PostUpdate, note);
    (0..2).for_each(|_| game.update());
    assert_eq!(game.world().resource::<MeshedInTime>().0, [false, true, false, true]);
}
