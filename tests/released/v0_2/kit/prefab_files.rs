//! Prefabs in the files of other programs.

use super::prefab::{porch, texts};
use bevy_strata::{
    block::BlockError,
    prefab::{BlockMap, NbtData, Prefab, PrefabError, VoxMaterial},
    prelude::*,
    store::ComponentError,
};
use std::{io, path::PathBuf};

pub fn schematics() {
    let (prefab, folder) = (porch(), tempfile::tempdir().unwrap());
    let (bytes, path): (Vec<u8>, PathBuf) = (prefab.to_schem().unwrap(), folder.path().join("porch.schem"));
    assert_eq!(texts(&Prefab::from_bytes(&bytes).unwrap()), texts(&prefab));
    let variants: Vec<Prefab> = Prefab::variants_from_bytes(&bytes).unwrap();
    assert_eq!(variants.len(), 1);
    assert!(matches!(Prefab::from_bytes(&bytes[..bytes.len() / 2]), Err(PrefabError::Damaged(_))));

    match Prefab::load(&path) {
        Err(PrefabError::InFile { path: named, cause, .. }) => {
            assert!(named == path && matches!(*cause, PrefabError::Io(_)));
        }
        other => panic!("{other:?}"),
    }
    prefab.save_schem(&path).unwrap();
    assert_eq!(texts(&Prefab::load(&path).unwrap()), texts(&prefab));
}

fn nbt_text(text: &str) -> Vec<u8> {
    [(text.len() as u16).to_be_bytes().to_vec(), text.as_bytes().to_vec()].concat()
}

fn nbt_tag(kind: u8, name: &str, payload: Vec<u8>) -> Vec<u8> {
    [vec![kind], nbt_text(name), payload].concat()
}

fn nbt_compound(tags: &[Vec<u8>]) -> Vec<u8> {
    [tags.concat(), vec![0]].concat()
}

fn nbt_list(name: &str, kind: u8, items: &[Vec<u8>]) -> Vec<u8> {
    nbt_tag(9, name, [vec![kind], (items.len() as i32).to_be_bytes().to_vec(), items.concat()].concat())
}

/// A structure file of one locked chest.
fn chest_file() -> Vec<u8> {
    let int = |number: i32| number.to_be_bytes().to_vec();
    let data = nbt_compound(&[nbt_tag(8, "id", nbt_text("minecraft:chest")), nbt_tag(8, "Lock", nbt_text("sesame"))]);
    let pos = nbt_list("pos", 3, &[int(0), int(0), int(0)]);
    let root = nbt_compound(&[
        nbt_tag(3, "DataVersion", int(3465)),
        nbt_list("size", 3, &[int(1), int(1), int(1)]),
        nbt_list("palette", 10, &[nbt_compound(&[nbt_tag(8, "Name", nbt_text("minecraft:chest"))])]),
        nbt_list("blocks", 10, &[nbt_compound(&[pos, nbt_tag(3, "state", int(0)), nbt_tag(10, "nbt", data)])]),
    ]);
    nbt_tag(10, "", root)
}

pub fn block_data() {
    let read = Prefab::from_bytes(&chest_file()).unwrap();
    let rewritten = Prefab::from_bytes(&read.to_schem().unwrap()).unwrap();
    for prefab in [read, rewritten] {
        assert_eq!(prefab.get((0, 0, 0)).unwrap().name(), "minecraft:chest");
        let data: NbtData = NbtData::of(prefab.entities().next().unwrap().1).unwrap();
        let (id, bytes): (&str, &[u8]) = (data.id(), data.bytes());
        assert!(id == "minecraft:chest" && bytes.windows(6).any(|window| window == "sesame".as_bytes()));
    }
}

/// A white, a glowing red and a dark voxel of MagicaVoxel's own palette, along x.
fn vox_file() -> Vec<u8> {
    let words = |numbers: &[i32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>();
    let text = |text: &str| [words(&[text.len() as i32]), text.as_bytes().to_vec()].concat();
    let chunk = |id: &str, body: Vec<u8>| [id.as_bytes().to_vec(), words(&[body.len() as i32, 0]), body].concat();
    let children = [
        chunk("SIZE", words(&[3, 1, 1])),
        chunk("XYZI", [words(&[3]), vec![0, 0, 0, 1, 1, 0, 0, 216, 2, 0, 0, 255]].concat()),
        chunk("MATL", [words(&[216, 1]), text("_type"), text("_emit")].concat()),
    ]
    .concat();
    [b"VOX ".to_vec(), words(&[150]), b"MAIN".to_vec(), words(&[0, children.len() as i32]), children].concat()
}

pub fn voxels() {
    let (prefab, registry) = (Prefab::from_bytes(&vox_file()).unwrap(), BlockRegistry::default());
    let white = prefab.get((0, 0, 0)).unwrap();
    assert_eq!((white.color(), white.material()), (Some([255_u8; 3]), VoxMaterial::Diffuse));
    assert_eq!(prefab.get((1, 0, 0)).unwrap().material(), VoxMaterial::Emit);

    let map = BlockMap::default()
        .color([250, 250, 250], "planks")
        .color([0, 0, 0], "stone")
        .material(VoxMaterial::Emit, "lamp")
        .material(VoxMaterial::Glass, "glass")
        .material(VoxMaterial::Metal, "bricks")
        .material(VoxMaterial::Media, "air");
    let stamp = prefab.stamp_with(&registry, &map).unwrap();
    assert_eq!(
        [0, 1, 2].map(|x| stamp.get((x, 0, 0))),
        ["planks", "lamp", "stone"].map(|name| registry.get(name).ok())
    );

    let defined: Result<(), BlockError> = prefab.define_colors(&registry);
    defined.unwrap();
    let block: Block = prefab.stamp(&registry).unwrap().get((0, 0, 0)).unwrap();
    assert!(registry.info(block).is_cube() && !registry.info(block).is_placeholder());
}

/// Never called.
fn causes(error: PrefabError) {
    match error {
        PrefabError::Damaged(text) | PrefabError::Unsupported(text) => drop::<String>(text),
        PrefabError::TooLarge(limit) => _ = std::convert::identity::<&'static str>(limit),
        PrefabError::Unmapped { state, cause, .. } => drop::<(String, BlockError)>((state, cause)),
        PrefabError::Block(cause) => drop::<BlockError>(cause),
        PrefabError::Component(cause) => drop::<ComponentError>(cause),
        PrefabError::Io(cause) => drop::<io::Error>(cause),
        _ => {}
    }
}
