//! The limits of fluids and faces count only what is in use.

use super::{define, info};
use bevy::prelude::*;
use bevy_strata::{block::BlockSet, prelude::*};
use std::fs;

const MAX_FACES: usize = 262_144;
/// The model `grid` has 64 boxes that do not touch.
const GRID_FACES: usize = 64 * 6;

fn fluid(name: &str, opacity: usize) -> String {
    format!(
        r#"(blocks: [(name: "{name}", model: "none", fluid: "{name}")], fluids: {{"{name}": (opacity: {opacity})}})"#
    )
}

fn with_grid_model() -> BlockRegistry {
    let part = |index: u32| {
        let (x, z) = (index % 8 * 2, index / 8 * 2);
        format!("(from: ({x}, 0, {z}), to: ({}, 1, {}))", x + 1, z + 1)
    };
    let (registry, parts) = (BlockRegistry::default(), (0..64).map(part).collect::<Vec<_>>().join(", "));
    define(&registry, &format!(r#"(models: {{"grid": (parts: [{parts}])}})"#)).unwrap();
    registry
}

/// A block that shares no face with one of another `shade`.
fn grid(name: &str, shade: usize) -> BlockDefinition {
    BlockDefinition::new(name).model("grid").texture("stone").color(LinearRgba::rgb(shade as f32 / 4096.0, 0.5, 0.5))
}

#[test]
fn one_fluid_can_be_redefined_without_end() {
    let registry = BlockRegistry::default();
    for round in 0..300 {
        define(&registry, &fluid("acid", round / 100)).unwrap();
    }
    assert_eq!(info(&registry, "acid").opacity(), 2);
}

#[test]
fn a_file_that_keeps_renaming_its_fluid_stays_within_the_limit() {
    let (registry, folder) = (BlockRegistry::default(), tempfile::tempdir().unwrap());
    let path = folder.path().join("fluid.blocks.ron");
    for round in 0..300 {
        fs::write(&path, fluid(&format!("acid_{round}"), 1)).unwrap();
        registry.define(BlockSet::from_file(&path).unwrap()).unwrap();
    }
    assert_eq!(info(&registry, "acid_299").fluid(), Some("acid_299"));
}

#[test]
fn the_limit_of_fluids_blames_the_one_too_many() {
    let registry = BlockRegistry::default();
    // Water and lava are built in.
    for number in 2..255 {
        define(&registry, &fluid(&format!("acid_{number}"), 1)).unwrap();
    }
    let message = define(&registry, r#"(fluids: {"lava": (), "tar": (), "water": ()})"#).unwrap_err().to_string();
    assert!(message.contains("`tar`") && message.contains("255"), "{message}");
    assert_eq!(info(&registry, "water").opacity(), 1);
    define(&registry, &fluid("acid_2", 5)).unwrap();
}

#[test]
fn one_block_can_be_redefined_past_the_limit_of_faces() {
    let registry = with_grid_model();
    for shade in 0..MAX_FACES / GRID_FACES + 20 {
        registry.define(grid("chameleon", shade)).unwrap();
    }
}

#[test]
fn going_past_the_limit_of_faces_is_an_error_that_changes_nothing() {
    let registry = with_grid_model();
    let mut fitting = 0;
    while registry.define(grid(&format!("grid_{fitting}"), fitting)).is_ok() {
        fitting += 1;
        assert!(fitting * GRID_FACES <= MAX_FACES);
    }
    assert!(fitting * GRID_FACES > MAX_FACES * 9 / 10);

    let count = registry.blocks().len();
    let set = BlockSet::from_iter([BlockDefinition::new("stone").opacity(3), grid("last_straw", 2000)]);
    let message = registry.define(set).unwrap_err().to_string();
    assert!(message.contains("`last_straw`") && message.contains("262,144"), "{message}");
    assert!(registry.get("last_straw").is_err());
    assert_eq!((registry.blocks().len(), info(&registry, "stone").opacity()), (count, 15));

    // The faces of a block make room for those that replace them.
    for shade in 3000..3005 {
        registry.define(grid("grid_0", shade)).unwrap();
    }
}
