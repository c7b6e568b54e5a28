//! What no sample shows, what is written, and prefabs as assets.

use super::{
    Loot, cells_of, coins_at,
    files::{chunk, dictionary, gunzip, gzip, litematic, mirrored_vox, nbt, schem, structure, text, vox, words},
    register_loot, scribble,
};
use crate::support::{Game, flat, settings};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    access::AreaCopy,
    anvil::{AnvilExport, define_minecraft_blocks},
    prefab::{BlockMap, NbtData, Prefab, VoxMaterial, VoxelPrefabPlugin},
    prelude::*,
};
use fastnbt::{IntArray, Value};
use fastrand::Rng;
use std::{collections::HashMap, fs};

/// The cells along x of a prefab that is one row, with `-` for an unset one.
fn row(prefab: &Prefab) -> Vec<&str> {
    assert_eq!(prefab.size().yz(), IVec2::ONE);
    (0..prefab.size().x).map(|x| prefab.get((x, 0, 0)).map_or("-", |state| state.text())).collect()
}

fn read(bytes: &[u8]) -> Prefab {
    Prefab::from_bytes(bytes).unwrap_or_else(|error| panic!("{error}"))
}

fn tag<'a>(root: &'a Value, path: &str) -> &'a Value {
    path.split('/').fold(root, |value, name| match value {
        Value::Compound(tags) => &tags[name],
        Value::List(items) => &items[name.parse::<usize>().unwrap()],
        other => panic!("{other:?} has no {name}"),
    })
}

#[test]
fn a_schem_keeps_air_apart_from_voids_and_carries_tags() {
    let prefab = read(&gzip(&nbt(&schem())));
    assert_eq!(row(&prefab), ["minecraft:air", "minecraft:chest[facing=west,type=single]", "-"]);
    let (pos, data) = prefab.entities().next().unwrap();
    let data = NbtData::of(data).unwrap();
    assert_eq!((pos, data.id()), (BlockPos::new(1, 0, 0), "minecraft:chest"));
    let tags: HashMap<String, Value> = fastnbt::from_bytes(data.bytes()).unwrap();
    assert_eq!(tags, HashMap::from([("LootTable".to_owned(), text("ruin"))]));
}

#[test]
fn the_later_region_of_a_litematic_wins() {
    let prefab = read(&nbt(&litematic()));
    assert_eq!((row(&prefab), prefab.offset()), (vec!["a:air", "a:two", "a:three", "a:air"], IVec3::NEG_X));
}

#[test]
fn a_vox_can_lack_a_palette_mirror_and_have_materials() {
    let colors = ["vox:color[rgb=ffffff]", "vox:color[rgb=ee0000]", "vox:color[rgb=111111]"];
    assert_eq!(row(&read(&vox(&[]))), colors);
    assert!(row(&read(&mirrored_vox())).into_iter().rev().eq(colors));

    let glowing = read(&vox(&[chunk("MATL", &[words(&[216]), dictionary(&[("_type", "_emit")])].concat())]));
    let (registry, map) = (BlockRegistry::default(), BlockMap::default().color([0; 3], "stone"));
    let stamp = glowing.stamp_with(&registry, &map.material(VoxMaterial::Emit, "lamp")).unwrap();
    assert_eq!([0, 1, 2].map(|x| stamp.get((x, 0, 0))), ["stone", "lamp", "stone"].map(|name| registry.get(name).ok()));
}

#[test]
fn what_is_written_reads_back() {
    let mut rng = Rng::with_seed(4);
    for round in 0..30 {
        let mut prefab = scribble(&mut rng, 16).0.with_offset(IVec3::new(-3, round, 7));
        // Up to 290 more states, so that indices take one byte and two.
        for (number, pos) in prefab.area().iter().take(round as usize * 10).enumerate() {
            prefab.set(pos, &format!("a:b[n={number}]")).unwrap();
        }
        let again = read(&prefab.to_schem().unwrap());
        assert_eq!(
            (again.size(), again.offset(), cells_of(&again)),
            (prefab.size(), prefab.offset(), cells_of(&prefab))
        );
    }
}

#[test]
fn another_parser_finds_the_layout_of_version_3() {
    let written = read(&nbt(&schem())).with_offset(IVec3::new(1, -2, 3)).to_schem().unwrap();
    let root: Value = fastnbt::from_bytes(&gunzip(&written)).unwrap();
    for (path, expected) in [
        ("Version", Value::Int(3)),
        ("DataVersion", Value::Int(3953)),
        ("Width", Value::Short(3)),
        ("Length", Value::Short(1)),
        ("Offset", Value::IntArray(IntArray::new(vec![1, -2, 3]))),
        ("Blocks/BlockEntities/0/Id", text("minecraft:chest")),
        ("Blocks/BlockEntities/0/Pos", Value::IntArray(IntArray::new(vec![1, 0, 0]))),
        ("Blocks/BlockEntities/0/Data/LootTable", text("ruin")),
    ] {
        assert_eq!(tag(&root, &format!("Schematic/{path}")), &expected, "{path}");
    }
    let Value::ByteArray(data) = tag(&root, "Schematic/Blocks/Data") else { panic!("`Data` is no byte array") };
    let states = ["minecraft:air", "minecraft:chest[facing=west,type=single]", "minecraft:structure_void"];
    let indices = states.map(|state| tag(&root, &format!("Schematic/Blocks/Palette/{state}")).clone());
    assert!(data.iter().map(|&index| Value::Int(index.into())).eq(indices));
}

#[test]
fn built_in_blocks_can_be_written_under_minecraft_names() {
    let (mut prefab, export) = (Prefab::new((1, 1, 1)).unwrap(), AnvilExport::new(""));
    prefab.set((0, 0, 0), "log[axis=z]").unwrap();
    let renamed = prefab.map_states(|state| export.minecraft_state(state.text()).ok()).unwrap();
    assert_eq!(row(&read(&renamed.to_schem().unwrap())), ["minecraft:oak_log[axis=z]"]);
}

#[test]
fn tags_and_components_survive_a_paste_unloading_a_copy_and_a_file() {
    let mut game =
        Game::with(settings(16), flat(8), |app| register_loot(app.add_plugins(VoxelPrefabPlugin::default())));
    let registry = game.world().resource::<BlockRegistry>().clone();
    define_minecraft_blocks(&registry);
    let (original, area) = (read(&nbt(&schem())), BlockBox::new((0, 8, 0), (2, 8, 0)));
    let hold = game.hold(area);
    game.edit(|mut voxels| original.stamp(&registry).unwrap().paste(&mut voxels, area.min())).unwrap();
    for x in 0..2 {
        game.edit(|mut voxels| voxels.attach((x, 8, 0), Loot::new(x as u32, &registry))).unwrap();
    }
    game.release(hold);
    game.hold(area.grown(4));

    let mut state = SystemState::<Voxels>::new(game.world_mut());
    let copy = AreaCopy::of(game.world(), &state.get(game.world()).unwrap(), area).unwrap();
    let stamp = read(&Prefab::from_copy(&copy).unwrap().to_schem().unwrap()).stamp(&registry).unwrap();
    game.edit(|mut voxels| stamp.paste(&mut voxels, (0, 10, 2))).unwrap();
    assert_eq!([0, 1, 2].map(|x| coins_at(&mut game, (x, 10, 2))), [Some(0), Some(1), None]);
    let tags = [0, 1].map(|x| {
        let entity = game.read(|voxels| voxels.block_entity((x, 10, 2))).unwrap().unwrap();
        game.world().get::<NbtData>(entity).cloned()
    });
    assert_eq!(tags, [None, Some(NbtData::of(original.entities().next().unwrap().1).unwrap())]);
}

#[test]
fn every_format_is_an_asset() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("a.vox", vox(&[])),
        ("a.schem", nbt(&schem())),
        ("a.litematic", nbt(&litematic())),
        ("a.nbt", nbt(&structure())),
    ];
    for (name, bytes) in &files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let file_path = folder.path().to_str().unwrap().to_owned();
    let assets = AssetPlugin { file_path, watch_for_changes_override: Some(false), ..default() };
    let plugins = (assets, VoxelPlugins, VoxelPrefabPlugin::default());
    let mut game = Game::with_plugins(plugins, settings(16), flat(8), |_| {});
    let mut load = |path: &'static str| {
        let handle: Handle<Prefab> = game.world().resource::<AssetServer>().load(path);
        game.until("the prefab has loaded", |game| game.world().resource::<Assets<Prefab>>().contains(&handle));
        game.world().resource::<Assets<Prefab>>().get(&handle).unwrap().clone()
    };
    assert_eq!(row(&load("a.nbt#Palette1")), ["-", "a:birch"]);
    for (name, bytes) in files {
        assert_eq!(cells_of(&load(name)), cells_of(&read(&bytes)), "{name}");
    }
    assert_eq!(row(&read(&nbt(&structure()))), ["-", "a:oak"]);
}
