//! Settings and block files that change while a world runs.

use crate::{
    meshes::{assert_same, cube_faces, drawn},
    support::{Game, WIDTHS, flat, logged, record, recorded, settings},
};
use bevy::prelude::*;
use bevy_strata::{prelude::*, streaming::ChunkUnloaded};
use std::fs;
use tempfile::TempDir;

const LAMP: BlockPos = BlockPos::new(-1, 20, 0);

fn change(game: &mut Game, settings: VoxelSettings) {
    game.insert_resource(settings);
    game.settle();
}

fn width(game: &mut Game) -> Option<u32> {
    game.status(|status| status.layout()).map(|layout| layout.width())
}

fn block_light(game: &mut Game, pos: BlockPos) -> Option<u8> {
    game.read(|voxels| voxels.light(pos)).ok().map(|light| light.block())
}

/// Adds a loader that follows the view distance, and places a lamp.
fn start(game: &mut Game) {
    record::<ChunkUnloaded>(game);
    game.world_mut().spawn(ChunkLoader::default());
    game.settle();
    game.place(LAMP, "lamp");
}

fn started(width: u32) -> Game {
    let mut game = Game::new(settings(width), flat(8));
    start(&mut game);
    game
}

/// One file in an asset folder of its own.
struct AssetFile {
    folder: TempDir,
    name: &'static str,
}

impl AssetFile {
    fn new(name: &'static str, text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), text).unwrap();
        Self { folder, name }
    }

    fn game(&self, source: WorldSource, uses_it: impl Resource) -> Game {
        let assets = AssetPlugin {
            file_path: self.folder.path().to_str().unwrap().to_owned(),
            watch_for_changes_override: Some(false),
            ..default()
        };
        Game::with_plugins((assets, VoxelPlugins), settings(16), source, |app| _ = app.insert_resource(uses_it))
    }

    fn save(&self, game: &Game, text: &str) {
        fs::write(self.folder.path().join(self.name), text).unwrap();
        game.world().resource::<AssetServer>().reload(self.name);
    }

    /// Saves text whose error must name the file and `fault`, and must leave the world alone.
    fn save_broken(&self, game: &mut Game, text: &str, fault: &str) {
        game.settle();
        recorded::<ChunkUnloaded>(game);
        self.save(game, text);
        game.until("the error is logged", |_| logged(self.name).iter().any(|line| line.contains(fault)));
        (0..5).for_each(|_| game.update());
        assert!(recorded::<ChunkUnloaded>(game).is_empty());
    }
}

#[test]
fn a_new_chunk_size_applies_at_once_and_keeps_every_edit() {
    let (mut game, around) = (started(16), BlockBox::around(LAMP, 6));
    game.edit(|mut voxels| voxels.attach(LAMP, Name::new("beacon"))).unwrap();
    let mut planks = Vec::new();
    for (z, new_width) in (1..).zip([32, 64, 16]) {
        // This edit is made in the very frame of the change.
        planks.push(BlockPos::new(2, 16, z));
        game.place((2, 16, z), "planks");
        game.insert_resource(settings(new_width));
        game.update();
        assert_eq!(width(&mut game), Some(new_width));
        game.settle();
        assert!(planks.iter().all(|&pos| game.state_at(pos) == "planks"));
        assert_eq!(block_light(&mut game, LAMP + IVec3::X), Some(14));
        assert_eq!(cube_faces(&mut game, around).len(), 6 + 2 + 4 * planks.len());
        let entity = game.read(|voxels| voxels.block_entity(LAMP)).unwrap().unwrap();
        assert_eq!(game.world().get::<Name>(entity).unwrap().as_str(), "beacon");
    }
}

#[test]
fn edits_above_a_lowered_ceiling_return_when_it_is_raised() {
    for width in WIDTHS {
        let mut game = started(width);
        game.place((-1, 100, 0), "planks");
        change(&mut game, settings(width).with_chunk_size(width, 64).with_min_y(-16));
        assert!(matches!(game.read(|voxels| voxels.block((-1, 100, 0))), Err(AccessError::OutOfBounds { .. })));
        assert_eq!([game.state_at(LAMP), game.state_at((-1, -16, 0))], ["lamp", "stone"]);
        game.place(LAMP, "sand");
        change(&mut game, settings(width));
        assert_eq!([game.state_at(LAMP), game.state_at((-1, 100, 0))], ["sand", "planks"]);
    }
}

#[test]
fn view_distance_and_shading_change_without_a_reload() {
    for width in WIDTHS {
        let (mut game, far, ground) = (started(width), BlockPos::new(100, 0, 0), BlockBox::around((0, 8, 0), 4));
        game.place((0, 8, 0), "stone");
        game.settle();
        let shaded = drawn(&mut game, ground);
        assert!(!game.status(|status| status.is_loaded(far)));
        let mut wider = settings(width).with_view_distance(100);
        wider.ambient_occlusion = false;
        change(&mut game, wider);
        assert!(game.status(|status| status.is_meshed(far)));
        assert!(drawn(&mut game, ground) != shaded);
        change(&mut game, settings(width).with_view_distance(100));
        assert_same(&drawn(&mut game, ground), &shaded, "with occlusion again");
        assert!(recorded::<ChunkUnloaded>(&mut game).is_empty());
    }
}

#[test]
fn turning_the_sky_off_or_swapping_the_source_keeps_edits() {
    for width in WIDTHS {
        let mut game = started(width);
        change(&mut game, settings(width).with_sky(false));
        let light = game.read(|voxels| voxels.light(LAMP + IVec3::Y)).unwrap();
        assert_eq!((light.sky(), light.block()), (0, 14));
        game.insert_on_default_world(flat(12));
        game.settle();
        assert_eq!([game.state_at(LAMP), game.state_at((0, 11, 0))], ["lamp", "stone"]);
    }
}

#[test]
fn invalid_settings_log_once_and_leave_the_world_alone() {
    let mut game = started(16);
    game.insert_resource(settings(32).with_view_distance(987_654));
    (0..10).for_each(|_| game.update());
    assert_eq!(logged("`view_distance` is 987654").len(), 1);
    assert_eq!((width(&mut game), game.state_at(LAMP).as_str()), (Some(16), "lamp"));
    assert!(recorded::<ChunkUnloaded>(&mut game).is_empty());
    change(&mut game, settings(32));
    assert_eq!(width(&mut game), Some(32));
}

#[test]
fn a_world_follows_its_settings_file_through_a_broken_version() {
    let file = AssetFile::new("followed.settings.ron", "(chunk_size: (32, 64, 32), view_distance: 16)");
    let mut game = file.game(flat(8), SettingsFile::new(file.name));
    game.until("the world has started", |game| width(game).is_some());
    assert_eq!(width(&mut game), Some(32));
    start(&mut game);

    file.save_broken(&mut game, "(chunk_size: (20, 64, 20))", "chunk_size");
    assert_eq!((width(&mut game), game.state_at(LAMP).as_str()), (Some(32), "lamp"));

    file.save(&game, "(chunk_size: (64, 128, 64), view_distance: 16)");
    game.until("the new size applies", |game| width(game) == Some(64));
    game.settle();
    assert_eq!(game.state_at(LAMP), "lamp");
}

#[test]
fn a_world_waits_for_its_block_file_and_follows_it_through_a_broken_version() {
    const CRYSTAL: BlockPos = BlockPos::new(0, 60, 0);
    let crystal = |field: &str| format!(r#"(blocks: [(name: "crystal", texture: "lamp", {field})])"#);
    let file = AssetFile::new("followed.blocks.ron", &crystal("emission: 9"));
    let source = WorldSource::from_fn(|pos| if pos == CRYSTAL { "crystal" } else { "air" });
    let mut game = file.game(source, BlockFiles::new([file.name]));
    start(&mut game);
    let (block, beside) = (game.block("crystal"), CRYSTAL + IVec3::NEG_X);
    assert_eq!(block_light(&mut game, beside), Some(8));

    file.save_broken(&mut game, &crystal("sparkle: 3"), "sparkle");
    assert_eq!(block_light(&mut game, beside), Some(8));

    file.save(&game, &crystal("emission: 12"));
    game.until("the new emission shows", |game| block_light(game, beside) == Some(11));
    game.settle();
    assert_eq!(game.read(|voxels| voxels.block(CRYSTAL)), Ok(block));
    assert_eq!(game.state_at(LAMP), "lamp");
}

#[test]
fn a_mended_block_file_keeps_its_place_in_the_order() {
    for broken in ["(blocks: [", r#"(blocks: [(name: "gem", model: "no_such_model")])"#] {
        let file = AssetFile::new("first.blocks.ron", broken);
        fs::write(file.folder.path().join("second.blocks.ron"), r#"(blocks: [(name: "gem", emission: 2)])"#).unwrap();
        let mut game = file.game(flat(8), BlockFiles::new([file.name, "second.blocks.ron"]));
        game.until("the files have loaded", |game| game.world().resource::<BlockFiles>().is_loaded());
        file.save(&game, r#"(blocks: [(name: "gem", emission: 1), (name: "pebble")])"#);
        let registry = game.world().resource::<BlockRegistry>().clone();
        game.until("the mended file is defined", |_| registry.get("pebble").is_ok());
        assert_eq!(registry.info(game.block("gem")).emission(), 2, "after {broken}");
    }
}
