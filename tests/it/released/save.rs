//! A released save over the built-in terrain opens whole, with the land around its edits.

use super::{checksums, frozen, offer_to_freeze};
use crate::support::{Game, WIDTHS, settings};
use bevy::prelude::*;
use bevy_strata::prelude::*;
use std::{collections::HashMap, fs, path::Path};

const NAME: &str = "version_1_over_terrain.strata";
const CHESTS: [BlockPos; 3] = [BlockPos::new(-1, 90, -1), BlockPos::new(-2, 12, -1), BlockPos::new(17, 127, 3)];
/// Of the blocks and of the biomes in [`surroundings`].
const RELEASED_CHECKSUMS: [u32; 2] = [0x8ee0_3329, 0xe28f_c461];

#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component)]
#[type_path = "game"]
struct Locker {
    items: Vec<(String, u8)>,
    lock: Lock,
    wires: HashMap<BlockPos, Face>,
    wear: Option<f32>,
}

#[derive(Reflect, Debug, PartialEq)]
#[type_path = "game"]
enum Lock {
    Open,
    Code { digits: [u8; 3] },
}

fn contents(index: usize) -> (Locker, Name, Transform) {
    let locker = Locker {
        items: vec![("pain d'épices \"n° 1\"".to_owned(), 64); index],
        lock: if index == 0 { Lock::Open } else { Lock::Code { digits: [4, 0, index as u8] } },
        wires: [(CHESTS[index], Face::NegZ)].into(),
        wear: (index > 1).then_some(0.125),
    };
    (locker, Name::new(format!("locker {index}")), Transform::from_xyz(index as f32, 2.5, -3.0))
}

/// The edited columns, and a ring of untouched ones.
fn surroundings() -> BlockBox {
    BlockBox::new((-32, 0, -32), (47, 127, 31))
}

fn open(path: &Path, settings: VoxelSettings) -> Game {
    let mut game = Game::with(settings, WorldSource::default(), |app| {
        app.register_type::<Locker>().insert_on_default_world(WorldStore::open(path).unwrap());
    });
    game.hold(surroundings());
    game
}

fn assert_opens_whole(path: &Path) {
    for width in WIDTHS {
        let mut game = open(path, settings(width));
        assert_eq!(checksums(&mut game, surroundings()), RELEASED_CHECKSUMS);
        for (index, pos) in CHESTS.into_iter().enumerate() {
            let entity = game.read(|voxels| voxels.block_entity(pos)).unwrap().unwrap();
            let (locker, name, transform) = contents(index);
            let found = game.world().entity(entity);
            assert_eq!((found.get(), found.get(), found.get()), (Some(&locker), Some(&name), Some(&transform)));
        }
    }
}

#[test]
fn this_build_saves_the_same_world() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(NAME);
    let mut game = open(&path, settings(16).with_seed(1_234_567));
    game.fill(BlockBox::new((-6, 50, -6), (5, 80, 5)), "air");
    game.fill(BlockBox::new((-6, 49, -6), (20, 49, 5)), "planks");
    for (index, pos) in CHESTS.into_iter().enumerate() {
        game.place(pos, "chest");
        game.edit(|mut voxels| voxels.attach(pos, contents(index))).unwrap();
    }
    game.world_mut().write_message(AppExit::Success);
    game.update();
    drop(game);
    offer_to_freeze(NAME, &fs::read(&path).unwrap());
    assert_opens_whole(&path);
}

#[test]
fn the_released_save_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(NAME);
    fs::write(&path, frozen(NAME)).unwrap();
    assert_opens_whole(&path);
}
