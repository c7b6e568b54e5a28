//! Files that are damaged, foreign or past a limit.

use super::{
    cells_of,
    files::{
        bytes, chunk, compound, group_node, gunzip, gzip, ints, litematic, mirrored_vox, nbt, region, schem,
        shape_node, structure, text, transform_node, vox, with, words,
    },
};
use bevy_strata::prefab::Prefab;
use fastnbt::Value;
use fastrand::Rng;

#[track_caller]
fn assert_refused(file: &[u8], cause: &str) {
    let message = Prefab::from_bytes(file).unwrap_err().to_string();
    assert!(message.contains(cause), "`{message}` lacks `{cause}`");
}

#[test]
fn an_nbt_file_is_refused_with_the_cause() {
    let regions = |only: Value| compound([("Regions", compound([("shed", only)]))]);
    let block = |pos, state| Value::List(vec![compound([("pos", ints(pos)), ("state", Value::Int(state))])]);
    let stray = Value::List(vec![compound([("Id", text("a:b")), ("Pos", ints([3, 0, 0]))])]);
    let tall = with(with(schem(), "Height", Value::Short(4000)), "Length", Value::Short(4000));
    for (root, cause) in [
        (with(schem(), "Width", Value::Short(-1)), "its size is 65535 by 1 by 1"),
        (tall, "asks for 48000000 blocks, but `BlockData` has 3"),
        (with(schem(), "BlockData", bytes(&[0, 0, 9])), "the index 9, which `Palette` lacks"),
        (with(schem(), "BlockData", bytes(&[0, 0, 0xff, 0xff, 0x7f])), "an index above 65,535"),
        (with(schem(), "Palette", text("stone")), "`Palette` must hold a compound"),
        (with(schem(), "Palette", compound([("a[b", Value::Int(0))])), "`a[b` is not a block state"),
        (with(schem(), "BlockEntities", stray), "block entity at (3, 0, 0) is outside"),
        (with(schem(), "Version", Value::Int(4)), "version 4"),
        (compound([("Width", Value::Short(1)), ("Materials", text("Alpha"))]), "MCEdit"),
        (regions(region([0; 3], [100; 3], &["a:b"], &[0])), "region `shed`: its size asks for 31250 longs"),
        (regions(region([0; 3], [1000; 3], &["a:b"], &[0])), "67,108,864 cells"),
        (regions(region([i32::MIN; 3], [i32::MIN; 3], &["a:b"], &[0])), "each side must be"),
        (regions(region([0; 3], [1; 3], &["a:b"], &[3])), "the index 3"),
        (with(structure(), "size", ints([i32::MAX; 3])), "each side must be"),
        (with(structure(), "blocks", block([0, -1, 0], 0)), "outside the `size`"),
        (with(structure(), "blocks", block([0, 0, 0], 1)), "the `state` 1"),
        (compound([("size", ints([1; 3]))]), "`palette` is missing"),
        (compound([("Data", compound([]))]), "it is not a .vox"),
    ] {
        assert_refused(&nbt(&root), cause);
    }
    assert_refused(&[[10, 0, 0].repeat(100_000), vec![0; 100_000]].concat(), "nest 512 deep");
    assert_refused(&gzip(&nbt(&schem()))[..40], "gzip");
    assert_refused(b"", "it is not a .vox");
}

#[test]
fn a_vox_file_is_refused_with_the_cause() {
    let doubling: Vec<_> = (0..40).map(|id| group_node(id, &[id + 1; 2])).chain([shape_node(40, 0)]).collect();
    let far = transform_node(1, 2, &[("_t", "2000000000 0 0")]);
    for (chunks, cause) in [
        (vec![chunk("SIZE", &words(&[1, 1, 1])), chunk("XYZI", &words(&[i32::MAX]))], "`XYZI` is cut short"),
        (vec![chunk("XYZI", &words(&[0]))], "no `SIZE`"),
        (vec![transform_node(0, 1, &[("_r", "0")]), shape_node(1, 0)], "no rotation"),
        (vec![transform_node(0, 1, &[("_t", "1 2")]), shape_node(1, 0)], "three whole numbers"),
        (vec![transform_node(0, 0, &[])], "a loop"),
        (vec![transform_node(0, 7, &[])], "lacks node 7"),
        (vec![shape_node(0, 1)], "lacks model 1"),
        (vec![group_node(0, &[])], "no visible voxel"),
        (vec![group_node(0, &[1, 2]), far, shape_node(2, 0)], "each side must be"),
        (doubling, "262,144 nodes"),
    ] {
        assert_refused(&vox(&chunks), cause);
    }
}

#[test]
fn an_error_names_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ruin.schem");
    assert!(Prefab::load(&path).unwrap_err().to_string().contains("ruin.schem: "));
    std::fs::write(&path, &nbt(&schem())[..30]).unwrap();
    assert!(Prefab::load(&path).unwrap_err().to_string().contains("ruin.schem: the file is damaged"));
}

#[test]
fn every_file_that_is_cut_short_is_refused() {
    for file in [nbt(&schem()), gzip(&nbt(&schem())), nbt(&litematic()), nbt(&structure()), mirrored_vox()] {
        assert!(Prefab::from_bytes(&file).is_ok());
        assert!((0..file.len()).all(|length| Prefab::from_bytes(&file[..length]).is_err()));
    }
}

#[test]
fn mutated_files_are_refused_or_whole() {
    let mut rng = Rng::with_seed(21);
    let version_3 = gunzip(&Prefab::from_bytes(&nbt(&schem())).unwrap().to_schem().unwrap());
    for file in [nbt(&schem()), version_3, nbt(&litematic()), nbt(&structure()), mirrored_vox()] {
        let (mut refused, mut accepted) = (0, 0);
        for _ in 0..3000 {
            let mut mutated = file.clone();
            for _ in 0..rng.usize(1..4) {
                let value = [0, 1, 0x7f, 0x80, 0xff, rng.u8(..), rng.u8(..), rng.u8(b'0'..=b'z')][rng.usize(..8)];
                mutated[rng.usize(..file.len())] = value;
            }
            let Ok(prefab) = Prefab::from_bytes(&mutated) else {
                refused += 1;
                continue;
            };
            accepted += 1;
            let cells = cells_of(&prefab);
            assert!(cells.keys().all(|&pos| prefab.area().contains(pos)));
            if prefab.area().volume() < 1000 {
                assert_eq!(cells_of(&Prefab::from_bytes(&prefab.to_schem().unwrap()).unwrap()), cells);
            }
        }
        assert!(refused > 1000 && accepted > 20, "{refused} were refused, and {accepted} accepted");
    }
}
