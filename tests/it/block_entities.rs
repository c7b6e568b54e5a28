//! Entities that blocks own.

use crate::support::{Game, WIDTHS, flat, logged, settings};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    access::{AreaCopy, BlockEntityBroken, BlockEntityData},
    journal::Cause,
    prelude::*,
    world::BlockEntity,
};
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

/// The position, block, cause and coins of each entity that was broken.
#[derive(Resource, Default)]
struct Spilled(Vec<(BlockPos, Block, Cause, u32)>);

fn spill(broken: On<BlockEntityBroken>, chests: Query<&Contents>, mut spilled: ResMut<Spilled>) {
    spilled.0.push((broken.pos, broken.block, broken.cause, chests.get(broken.entity).unwrap().coins));
}

fn watch_spills(game: &mut Game) {
    game.init_resource::<Spilled>().add_observer(spill);
}

fn copy(game: &mut Game, area: BlockBox) -> Result<AreaCopy, AccessError> {
    let mut state = SystemState::<(&World, Voxels)>::new(game.world_mut());
    let (ecs, voxels) = state.get(game.world()).unwrap();
    AreaCopy::of(ecs, &voxels, area)
}

fn coins_at(game: &mut Game, pos: BlockPos) -> Option<u32> {
    let entity = game.read(|voxels| voxels.block_entity(pos)).unwrap()?;
    Some(game.world().get::<Contents>(entity).unwrap().coins)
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

#[test]
fn a_broken_entity_is_announced_once_with_its_cause_and_components() {
    let edits: [(Cause, fn(&mut VoxelsMut)); 5] = [
        (Cause::Game, |voxels| assert!(voxels.set(CHEST, Block::AIR).is_ok())),
        (Cause::Tick, |voxels| assert!(voxels.with_cause(Cause::Tick).set(CHEST, Block::AIR).is_ok())),
        (Cause::Undo, |voxels| assert!(voxels.with_cause(Cause::Undo).fill_sphere(CHEST, 4.0, Block::AIR).is_ok())),
        (Cause::Game, |voxels| assert_eq!((voxels.detach(CHEST), voxels.detach(CHEST)), (Ok(true), Ok(false)))),
        (Cause::Game, |voxels| assert!(voxels.attach_copy(CHEST, &default()).is_ok())),
    ];
    for (cause, edit) in edits {
        let (mut game, _) = with_chest(16);
        watch_spills(&mut game);
        game.edit(|mut voxels| edit(&mut voxels));
        game.settle();
        assert_eq!(game.world().resource::<Spilled>().0, [(CHEST, game.block("chest"), cause, 3)]);
        assert_eq!(game.count::<Contents>(), 0);
    }
}

#[test]
fn an_entity_that_unloads_or_is_despawned_or_turned_is_not_broken() {
    let (mut game, loader) = with_chest(16);
    watch_spills(&mut game);
    game.round_trip(loader);
    game.insert_resource(settings(32));
    game.settle();
    let entity = chest(&mut game).unwrap();
    game.release(entity);

    game.place(CHEST, "log[axis=x]");
    game.edit(|mut voxels| voxels.attach(CHEST, contents(4))).unwrap();
    game.place(CHEST, "log[axis=z]");
    assert_eq!(coins_at(&mut game, CHEST), Some(4));
    let world = game.world_entity();
    game.world_mut().despawn(world);
    assert!(game.world().resource::<Spilled>().0.is_empty());
}

#[test]
fn a_pasted_entity_is_a_copy_of_that_moment_and_unloads_like_any_other() {
    let (area, offset) = (BlockBox::around(CHEST, 1), IVec3::new(5, 9, -6));
    for width in WIDTHS {
        let (mut game, loader) = with_chest(width);
        let original = chest(&mut game).unwrap();
        game.world_mut().get_mut::<Transform>(original).unwrap().translation.y += 0.25;
        let copied = copy(&mut game, area).unwrap();
        game.world_mut().get_mut::<Contents>(original).unwrap().coins = 40;

        game.edit(|mut voxels| voxels.paste_copy(&copied, area.min() + offset)).unwrap();
        let pasted = game.read(|voxels| voxels.block_entity(CHEST + offset)).unwrap().unwrap();
        let place = game.world().get::<Transform>(pasted).unwrap().translation;
        assert_eq!(place, (CHEST + offset).center() + Vec3::Y * 0.25);
        game.round_trip(loader);
        assert_eq!(game.state_at(CHEST + offset), "chest");
        assert_eq!([CHEST, CHEST + offset].map(|pos| coins_at(&mut game, pos)), [Some(40), Some(3)]);
        game.assert_consistent();
    }
}

#[test]
fn a_paste_breaks_the_entities_in_its_way_and_no_others() {
    let (mut game, _) = with_chest(16);
    watch_spills(&mut game);
    let copied = copy(&mut game, BlockBox::new(CHEST, CHEST + IVec3::X)).unwrap();
    let (under_chest, under_air) = (CHEST + IVec3::Z * 3, CHEST + IVec3::new(1, 0, 3));
    for (pos, coins) in [(under_chest, 7), (under_air, 8)] {
        game.place(pos, "chest");
        game.edit(|mut voxels| voxels.attach(pos, contents(coins))).unwrap();
    }
    let spilled = |game: &Game| game.world().resource::<Spilled>().0.iter().map(|spill| spill.3).collect::<Vec<_>>();

    game.edit(|mut voxels| voxels.paste_copy_where(&copied, under_chest, |block| block != Block::AIR)).unwrap();
    assert_eq!([under_chest, under_air].map(|pos| coins_at(&mut game, pos)), [Some(3), Some(8)]);
    assert_eq!(spilled(&game), [7]);
    game.edit(|mut voxels| voxels.paste_copy(&copied, under_chest)).unwrap();
    assert_eq!([under_chest, under_air].map(|pos| coins_at(&mut game, pos)), [Some(3), None]);
    assert_eq!(spilled(&game), [7, 8, 3]);
}

#[test]
fn an_area_that_is_not_loaded_is_neither_copied_nor_pasted_to() {
    let (mut game, _) = with_chest(16);
    let far = CHEST + IVec3::X * 900;
    assert!(matches!(copy(&mut game, BlockBox::new(CHEST, far)), Err(AccessError::Unloaded(_))));
    let copied = copy(&mut game, CHEST.into()).unwrap();
    assert_eq!(game.edit(|mut voxels| voxels.paste_copy(&copied, far)), Err(AccessError::Unloaded(far)));
    assert_eq!(game.count::<BlockEntity>(), 1);
}

#[test]
fn a_copy_keeps_the_components_that_this_app_cannot_read() {
    let (mut game, _) = with_chest(16);
    let data = BlockEntityData::new([("other_game::Hopper".to_owned(), "(speed:2)".to_owned())]);
    let entity = game.edit(|mut voxels| voxels.attach_copy(CHEST, &data)).unwrap();
    assert_eq!(BlockEntityData::of(game.world(), entity), Some(data));
    assert_eq!(logged("other_game::Hopper unread").len(), 1);
}
