//! Entities that blocks own.

use crate::support::{Game, WIDTHS, flat, logged, settings};
use bevy::prelude::*;
use bevy_strata::{prelude::*, world::BlockEntity};
use std::collections::HashMap;

const CHEST: BlockPos = BlockPos::new(-1, 8, 3);

#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component)]
struct Contents {
    coins: u32,
    label: String,
}

fn contents(coins: u32) -> Contents {
    Contents { coins, label: "loot".to_owned() }
}

/// A world with a chest of 3 coins, and its loader.
fn with_chest(width: u32) -> (Game, Entity) {
    let mut game = Game::with(settings(width), flat(8), |app| _ = app.register_type::<Contents>());
    let loader = game.loader(Vec3::ZERO, 16);
    game.settle();
    game.place(CHEST, "chest");
    game.edit(|mut voxels| voxels.attach(CHEST, contents(3))).unwrap();
    (game, loader)
}

fn chest(game: &mut Game) -> Option<Entity> {
    game.read(|voxels| voxels.block_entity(CHEST)).unwrap()
}

#[test]
fn a_block_entity_unloads_with_its_chunk_and_returns() {
    for width in WIDTHS {
        let (mut game, loader) = with_chest(width);
        game.release(loader);
        assert_eq!((game.count::<BlockEntity>(), game.count::<Contents>()), (0, 0));
        game.hold(CHEST.into());
        let entity = chest(&mut game).unwrap();
        assert_eq!(game.world().get::<Contents>(entity), Some(&contents(3)));
        assert_eq!(game.world().get::<BlockEntity>(entity).unwrap().pos(), CHEST);
        assert_eq!(game.count::<BlockEntity>(), 1);
    }
}

#[test]
fn a_change_to_the_components_alone_is_kept() {
    for width in WIDTHS {
        let (mut game, loader) = with_chest(width);
        game.round_trip(loader);
        let entity = chest(&mut game).unwrap();
        game.world_mut().get_mut::<Contents>(entity).unwrap().coins = 40;
        game.round_trip(loader);
        let entity = chest(&mut game).unwrap();
        assert_eq!(game.world().get::<Contents>(entity), Some(&contents(40)));
    }
}

#[test]
fn a_block_entity_goes_for_good_with_its_block_or_when_despawned() {
    let removals: [fn(&mut Game); 3] = [
        |game| game.place(CHEST, "air"),
        |game| game.fill(BlockBox::around(CHEST, 2), "stone"),
        |game| {
            let entity = chest(game).unwrap();
            game.world_mut().despawn(entity);
        },
    ];
    for width in WIDTHS {
        for remove in removals {
            let (mut game, loader) = with_chest(width);
            game.round_trip(loader);
            remove(&mut game);
            assert_eq!((chest(&mut game), game.count::<Contents>()), (None, 0));
            game.round_trip(loader);
            assert_eq!((chest(&mut game), game.count::<Contents>()), (None, 0));
        }
    }
}

#[test]
fn maps_keyed_by_positions_return_and_other_keys_cause_no_panic() {
    #[derive(Component, Reflect, Debug, PartialEq)]
    #[reflect(Component)]
    struct Wires(HashMap<BlockPos, Face>);

    #[derive(Reflect, PartialEq, Eq, Hash)]
    struct OwnKey(u8, u8);

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    struct Unreadable(HashMap<OwnKey, u8>);

    let (mut game, loader) = with_chest(16);
    game.register_type::<Wires>().register_type::<Unreadable>();
    let wires = || Wires([(CHEST, Face::PosX)].into());
    game.edit(|mut voxels| voxels.attach(CHEST, (wires(), Unreadable([(OwnKey(1, 2), 3)].into())))).unwrap();
    game.round_trip(loader);
    let entity = chest(&mut game).unwrap();
    assert_eq!(game.world().get::<Wires>(entity), Some(&wires()));
    assert_eq!(logged("Unreadable unread").len(), 1);
}
