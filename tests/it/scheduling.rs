//! The order of the crate's systems.

use crate::support::{Game, flat, settings};
use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use bevy_strata::{prelude::*, schedule::VoxelUpdate, streaming::VoxelDiagnosticsPlugin};
use std::collections::HashMap;

#[test]
fn no_two_of_our_systems_conflict_in_an_open_order() {
    let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
    let plugins = (assets, VoxelPlugins, VoxelDiagnosticsPlugin::default());
    let mut game = Game::with_plugins(plugins, settings(16), flat(8), |_| {});
    game.update();
    let schedules = game.world().resource::<Schedules>();
    for label in [PreUpdate.intern(), VoxelUpdate.intern(), Last.intern()] {
        let schedule = schedules.get(label).unwrap();
        let names = schedule.systems().unwrap().map(|(key, system)| (key, system.name().to_string()));
        let ours: HashMap<_, _> = names.filter(|(_, name)| name.contains("bevy_strata")).collect();
        assert!(ours.len() >= 2, "{label:?} has only {ours:?}");
        let conflicts = schedule.graph().conflicting_systems().iter();
        let ambiguous: Vec<_> = conflicts.filter_map(|(a, b, _)| ours.get(a).zip(ours.get(b))).collect();
        assert!(ambiguous.is_empty(), "in {label:?}: {ambiguous:#?}");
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
