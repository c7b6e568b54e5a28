//! The `level.dat` of an export.

use super::{export::export, files::text, open};
use crate::support::{Game, flat, settings};
use bevy_strata::{
    anvil::{AnvilExport, Dimension},
    prelude::*,
};
use fastnbt::Value;
use flate2::read::GzDecoder;
use std::{fs, io::Read, path::Path};
use tempfile::tempdir;

/// Exports stone below y = 20 around (40, -8).
fn write(target: &AnvilExport) {
    let area = BlockBox::new((32, 0, -16), (48, 127, 0));
    export(&mut Game::new(settings(16), flat(20)), area, target).unwrap();
}

/// The tag of `level.dat` that a path such as `Version/Id` leads to from `Data`.
fn tag(world: &Path, path: &str) -> Option<Value> {
    let mut plain = Vec::new();
    GzDecoder::new(fs::File::open(world.join("level.dat")).unwrap()).read_to_end(&mut plain).unwrap();
    let root: Value = fastnbt::from_bytes(&plain).unwrap();
    ["Data"].into_iter().chain(path.split('/')).try_fold(root, |value, name| match value {
        Value::Compound(mut tags) => tags.remove(name),
        _ => None,
    })
}

#[test]
fn a_new_world_has_what_the_game_lists_and_opens_it_by() {
    let saves = tempdir().unwrap();
    let world = saves.path().join("My Island");
    write(&AnvilExport::new(&world));
    for (path, expected) in [
        ("version", Value::Int(19133)),
        ("DataVersion", Value::Int(3953)),
        ("Version/Id", Value::Int(3953)),
        ("Version/Name", text("1.21")),
        ("LevelName", text("My Island")),
        ("SpawnX", Value::Int(40)),
        ("SpawnY", Value::Int(20)),
        ("SpawnZ", Value::Int(-8)),
        ("WorldGenSettings/dimensions/minecraft:overworld/generator/type", text("minecraft:flat")),
        ("WorldGenSettings/dimensions/minecraft:the_nether/generator/settings", text("minecraft:nether")),
        ("WorldGenSettings/dimensions/minecraft:the_end/type", text("minecraft:the_end")),
    ] {
        assert_eq!(tag(&world, path), Some(expected), "{path}");
    }
    assert_eq!(tag(&world, "Player"), None);
    assert!(open(&world).landmark().is_some());
}

#[test]
fn the_player_starts_in_the_dimension_that_was_exported() {
    let moon = Dimension::Custom("pack:moon".to_owned());
    for (dimension, id) in [(Dimension::Nether, "minecraft:the_nether"), (moon, "pack:moon")] {
        let world = tempdir().unwrap();
        write(&AnvilExport::new(world.path()).with_dimension(dimension).with_name("Far away"));
        assert_eq!(tag(world.path(), "LevelName"), Some(text("Far away")));
        assert_eq!(tag(world.path(), "Player/Dimension"), Some(text(id)));
        assert_eq!(tag(world.path(), "Player/Pos"), Some(Value::List([40.5, 20.0, -7.5].map(Value::Double).into())));
        assert!(tag(world.path(), &format!("WorldGenSettings/dimensions/{id}/generator")).is_some());
    }
}

#[test]
fn an_existing_world_keeps_its_own() {
    for name in ["level.dat", "level.dat_old"] {
        let world = tempdir().unwrap();
        fs::write(world.path().join(name), "the player's").unwrap();
        write(&AnvilExport::new(world.path()).with_overwrite(true));
        assert_eq!(fs::read_to_string(world.path().join(name)).unwrap(), "the player's");
        assert_eq!(world.path().read_dir().unwrap().count(), 2, "only `region` is new");
    }
}
