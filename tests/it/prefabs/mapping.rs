//! Names and colours to a game's blocks.

use bevy_strata::{
    prefab::{BlockMap, Orientation, Prefab, PrefabError},
    prelude::*,
};

/// The states in a row along x.
fn row(states: &[&str]) -> Prefab {
    let mut prefab = Prefab::new((states.len() as i32, 1, 1)).unwrap();
    for (x, state) in (0..).zip(states) {
        prefab.set((x, 0, 0), state).unwrap();
    }
    prefab
}

#[test]
fn each_kind_of_entry_applies_in_its_order() {
    let map = BlockMap::default()
        .name("minecraft:oak_door", "door")
        .name("minecraft:oak_slab", "slab[waterlogged=false]")
        .name("minecraft:grass_block", "grass")
        .name("minecraft:grass_block[ snowy=true ]", "snowy_grass")
        .skip("minecraft:jigsaw")
        .color([200, 40, 40], "bricks")
        .color([128, 128, 128], "stone")
        .fallback("clay");
    let cases = [
        (
            "minecraft:oak_door[facing=east,half=upper,powered=true]",
            Some("door[facing=east,half=upper,hinge=left,open=false]"),
        ),
        ("minecraft:oak_slab[type=top,waterlogged=true]", Some("slab[type=top,waterlogged=false]")),
        ("minecraft:grass_block[snowy=false]", Some("grass")),
        ("minecraft:grass_block[snowy=true]", Some("snowy_grass")),
        ("minecraft:jigsaw[orientation=north_up]", None),
        ("minecraft:structure_void", None),
        ("vox:color[rgb=ff0000]", Some("bricks")),
        ("vox:color[rgb=909898]", Some("stone")),
        ("minecraft:cave_air", Some("air")),
        ("log", Some("log[axis=y]")),
        ("mod:machine", Some("clay")),
    ];
    let registry = BlockRegistry::default();
    let stamp = row(&cases.map(|(from, _)| from)).stamp_with(&registry, &map).unwrap();
    for (x, (from, to)) in (0..).zip(cases) {
        let found = stamp.get((x, 0, 0)).map(|block| registry.info(block).state().to_owned());
        assert_eq!(found.as_deref(), to, "{from}");
    }
}

#[test]
fn a_state_without_a_block_is_named_with_the_fix() {
    let (registry, prefab) = (BlockRegistry::default(), row(&["stone", "mod:machine[on=true]"]));
    let error = prefab.stamp(&registry).unwrap_err();
    assert!(matches!(&error, PrefabError::Unmapped { state, .. } if state == "mod:machine[on=true]"), "{error}");
    assert!(error.to_string().contains("BlockMap"), "{error}");
    let error = prefab.stamp_with(&registry, &BlockMap::default().name("mod:machine", "stoen")).unwrap_err();
    assert!(error.to_string().contains("`stoen`"), "{error}");

    let renamed = prefab.map_states(|state| (state.name() == "mod:machine").then(|| "lamp".to_owned())).unwrap();
    let stamp = renamed.stamp(&registry).unwrap();
    assert_eq!([0, 1].map(|x| stamp.get((x, 0, 0))), [None, registry.get("lamp").ok()]);
}

#[test]
fn a_default_property_turns_too() {
    let registry = BlockRegistry::default();
    let stamp = row(&["wall_torch"]).stamp(&registry).unwrap().oriented(Orientation::turned(1));
    assert_eq!(stamp.get((0, 0, 0)), Some(registry.get("wall_torch[facing=east]").unwrap()));
}

#[test]
fn colours_can_be_blocks_of_their_own() {
    let (registry, prefab) = (BlockRegistry::default(), row(&["vox:color[rgb=ff8000]", "vox:color[rgb=0000aa]"]));
    assert!(prefab.stamp(&registry).is_err());
    prefab.define_colors(&registry).unwrap();
    let info = registry.info(prefab.stamp(&registry).unwrap().get((1, 0, 0)).unwrap());
    assert_eq!((info.state(), info.is_cube()), ("vox:color[rgb=0000aa]", true));
}
