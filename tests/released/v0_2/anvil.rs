//! The new options for Minecraft worlds.

use crate::support::{SPOT, at_home, put, read};
use bevy::prelude::*;
use bevy_strata::{
    anvil::{AnvilErrorKind, AnvilExport, AnvilSource},
    prelude::*,
};

fn too_new(kind: AnvilErrorKind) -> Option<(i32, String)> {
    match kind {
        AnvilErrorKind::TooNew { version, cause, .. } => Some((version, cause)),
        _ => None,
    }
}

pub fn export() {
    let dir = tempfile::tempdir().unwrap();
    let export = AnvilExport::new(dir.path()).with_name("Home");
    assert_eq!(export.minecraft_state("log[axis=x]").unwrap(), "minecraft:oak_log[axis=x]");
    assert!(too_new(export.minecraft_state("no_such_block").unwrap_err().kind).is_none());

    let mut app = at_home();
    put(&mut app, (3, 40, 3), "stone");
    let [whole, low] = [63, 15].map(|top| read(&mut app, |v| v.snapshot(BlockBox::new((0, 0, 0), (15, top, 15))).unwrap()));
    let has_high_stone = || {
        let sections = AnvilSource::open(dir.path()).unwrap().sections(SPOT.column()).unwrap().unwrap();
        sections.iter().any(|section| section.y() == 2 && section.block(UVec3::new(3, 8, 3)) == "minecraft:stone")
    };
    export.write(&whole).unwrap();
    export.write(&low).unwrap();
    assert!(dir.path().join("level.dat").is_file() && has_high_stone());
    export.with_overwrite(true).write(&low).unwrap();
    assert!(!has_high_stone());

    let source = AnvilSource::open(dir.path()).unwrap();
    assert!(!source.reads_unfinished());
    assert!(source.with_unfinished(true).reads_unfinished());
}
