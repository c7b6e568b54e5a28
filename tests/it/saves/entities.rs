//! Entities that unload, save and return with their column.

use super::{Cart, GROUND, Slot, await_message, build, carts, exit, leave, play, play_in, save, store_of, visit};
use crate::support::{Game, WIDTHS, flat, record, recorded, settings};
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    schedule::FrameBudget,
    store::{ChunkStore, EntityRestored, MemoryStore, StoreKey, Unloading, WorldCopied},
    streaming::EntitiesFailed,
};
use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

const HOME: BlockPos = BlockPos::new(3, GROUND, 3);
const FAR: BlockPos = BlockPos::new(-800, GROUND, 3);

fn open(width: u32, records: &MemoryStore) -> Game {
    play(settings(width), flat(GROUND), WorldStore::new(records.clone()).unwrap().with_autosave(None))
}

fn spawn_cart(game: &mut Game, coins: u32, at: Vec3) -> Entity {
    game.world_mut().spawn((Cart { coins }, SavedWithChunk, Transform::from_translation(at))).id()
}

fn coins(game: &mut Game) -> Vec<u32> {
    carts(game).into_iter().map(|(coins, ..)| coins).collect()
}

fn pages(records: &MemoryStore) -> Vec<StoreKey> {
    records.keys().unwrap().into_iter().filter(|key| matches!(key, StoreKey::Entities(..))).collect()
}

#[test]
fn entities_equal_a_plain_list_through_moves_unloading_restarts_and_reopening() {
    const SITES: [BlockPos; 3] = [HOME, BlockPos::new(400, GROUND, -1), FAR];
    for seed in 0..6 {
        let (records, mut rng) = (MemoryStore::default(), fastrand::Rng::with_seed(seed));
        let mut game = open(16, &records);
        let mut holds: [Option<Entity>; 3] = [None; 3];
        // Each has the number of the step that last changed it as its coins, so they are sorted.
        let mut expected: Vec<(u32, Vec3)> = Vec::new();
        for step in 0..100 {
            let site = rng.usize(..SITES.len());
            let place = SITES[site].center() + Vec3::X * (rng.f32() * 32.0 - 16.0);
            match (rng.u8(..14), rng.choice(carts(&mut game))) {
                (0..3, _) if expected.len() < 12 => {
                    spawn_cart(&mut game, step, place);
                    expected.push((step, place));
                }
                (0..6, Some((coins, _, entity))) => {
                    game.teleport(entity, place);
                    game.world_mut().get_mut::<Cart>(entity).unwrap().coins = step;
                    expected.retain(|cart| cart.0 != coins);
                    expected.push((step, place));
                }
                (6, Some((coins, _, entity))) => {
                    game.world_mut().despawn(entity);
                    expected.retain(|cart| cart.0 != coins);
                }
                (7, _) => store_of(&mut game).request_save(),
                (8, _) => _ = game.insert_resource(settings(WIDTHS[rng.usize(..2)])),
                (9, _) => {
                    exit(game);
                    (game, holds) = (open(WIDTHS[rng.usize(..2)], &records), [None; 3]);
                }
                _ => match holds[site].take() {
                    Some(hold) => _ = game.world_mut().despawn(hold),
                    None => holds[site] = Some(game.world_mut().spawn(KeepLoaded(SITES[site].into())).id()),
                },
            }
            // Otherwise the next step meets loads and saves that are under way.
            if rng.bool() {
                game.update();
                continue;
            }
            game.settle();
            let is_loaded = |&(_, at): &(u32, Vec3)| game.status(|status| status.is_loaded(BlockPos::containing(at)));
            let loaded: Vec<_> = expected.iter().copied().filter(is_loaded).collect();
            let found: Vec<_> = carts(&mut game).into_iter().map(|(coins, at, _)| (coins, at)).collect();
            assert_eq!(found, loaded, "seed {seed}, step {step}");
        }
        exit(game);
        let mut game = open(16, &records);
        for site in SITES {
            game.hold(BlockBox::new(site + IVec3::X * -17, site + IVec3::X * 17));
        }
        let found: Vec<_> = carts(&mut game).into_iter().map(|(coins, at, _)| (coins, at)).collect();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn an_entity_waits_for_a_column_that_is_wanted_and_neither_keeps_nor_edits_it() {
    let records = MemoryStore::default();
    let mut game = open(16, &records);
    let cart = spawn_cart(&mut game, 1, HOME.center());
    let hold = game.hold(HOME.into());
    assert_eq!(carts(&mut game), [(1, HOME.center(), cart)]);
    leave(&mut game, hold);
    assert_eq!((game.count::<Cart>(), game.status(|status| status.stats().chunks)), (0, 0));
    exit(game);
    assert_eq!(pages(&records), [StoreKey::Entities(HOME.column(), 0)]);
    assert_eq!(records.read(StoreKey::Column(HOME.column())).unwrap(), None);
}

#[test]
fn entities_that_stray_into_an_unloaded_column_share_a_page_and_join_those_there() {
    let records = MemoryStore::default();
    for run in 0..2 {
        let mut game = open(16, &records);
        game.hold(HOME.into());
        for stray in 0..5 {
            spawn_cart(&mut game, run * 5 + stray, FAR.center());
            save(&mut game);
            assert_eq!(game.count::<Cart>(), 0);
        }
        assert_eq!(pages(&records).len(), run as usize + 1);
    }
    for run in 0..2 {
        let mut game = open(16, &records);
        game.hold(FAR.into());
        assert_eq!(coins(&mut game), (run..10).collect::<Vec<_>>());
        let (.., first) = carts(&mut game)[0];
        game.world_mut().despawn(first);
        exit(game);
    }
}

#[test]
fn a_damaged_page_costs_only_itself_and_is_never_saved_over() {
    let (records, beside) = (MemoryStore::default(), HOME + IVec3::X * 16);
    let mut game = open(32, &records);
    build(&mut game, HOME, "bricks");
    spawn_cart(&mut game, 1, HOME.center());
    spawn_cart(&mut game, 2, beside.center());
    exit(game);
    let key = StoreKey::Entities(HOME.column(), 0);
    let whole = records.read(key).unwrap().unwrap();
    let mut damaged = whole.clone();
    damaged[20] ^= 1;
    records.commit(&[(key, damaged.clone())]).unwrap();

    for expected in [vec![2], vec![2, 3]] {
        let mut game = open(32, &records);
        record::<EntitiesFailed>(&mut game);
        assert_eq!((visit(&mut game, HOME).as_str(), coins(&mut game)), ("bricks", expected.clone()));
        let failed: Vec<_> = recorded::<EntitiesFailed>(&mut game).iter().map(|failure| failure.pos).collect();
        assert_eq!(failed, [HOME.column()]);
        spawn_cart(&mut game, expected.len() as u32 + 2, HOME.center());
        exit(game);
        assert_eq!(records.read(key).unwrap().as_ref(), Some(&damaged));
    }

    records.commit(&[(key, whole)]).unwrap();
    let mut game = open(32, &records);
    game.hold(HOME.into());
    assert_eq!(coins(&mut game), [1, 2, 3, 4]);
}

#[test]
fn a_component_that_a_game_does_not_know_is_kept_for_one_that_does() {
    #[derive(Component, Reflect, Debug, PartialEq)]
    #[reflect(Component)]
    struct Cargo(Block);

    let records = MemoryStore::default();
    let mut game = open(16, &records);
    game.register_type::<Cargo>();
    let (cart, sand) = (spawn_cart(&mut game, 1, HOME.center()), game.block("sand"));
    game.world_mut().entity_mut(cart).insert(Cargo(sand));
    exit(game);

    // A type registry of its own, so that this holds even where Bevy registers types by itself.
    let mut game = open(16, &records);
    let types = AppTypeRegistry::default();
    types.write().register::<Cart>();
    game.insert_resource(types);
    game.hold(HOME.into());
    assert_eq!(game.count::<Cargo>(), 0);
    let (.., cart) = carts(&mut game)[0];
    game.world_mut().get_mut::<Cart>(cart).unwrap().coins = 2;
    exit(game);

    let mut game = open(16, &records);
    game.register_type::<Cargo>();
    game.hold(HOME.into());
    let (coins, _, cart) = carts(&mut game)[0];
    assert_eq!((coins, game.world().get::<Cargo>(cart)), (2, Some(&Cargo(sand))));
}

#[test]
fn a_game_can_tell_death_from_unloading_and_hears_of_a_return() {
    let mut game = play_in(WorldStore::default());
    let log = Arc::new(Mutex::new(Vec::new()));
    let (removals, returns) = (log.clone(), log.clone());
    game.add_observer(move |remove: On<Remove, Cart>, carts: Query<(&Cart, Has<Unloading>)>| {
        let (cart, is_unloading) = carts.get(remove.entity).unwrap();
        removals.lock().unwrap().push((cart.coins, if is_unloading { "unloads" } else { "dies" }));
    });
    game.add_observer(move |restored: On<EntityRestored>, carts: Query<&Cart>| {
        returns.lock().unwrap().push((carts.get(restored.entity).unwrap().coins, "returns"));
    });
    let (world, hold) = (game.world_entity(), game.hold(HOME.into()));
    let [doomed, child, rider] = [0, 1, 2].map(|coins| spawn_cart(&mut game, coins, Vec3::ONE));
    game.world_mut().entity_mut(child).insert(ChildOf(world));
    game.world_mut().entity_mut(rider).insert(ChildOf(child));
    game.settle();
    game.release(doomed);
    leave(&mut game, hold);
    game.hold(HOME.into());
    let returned = carts(&mut game);
    let parent_of = |cart: Entity| game.world().get::<ChildOf>(cart).map(ChildOf::parent);
    let found: Vec<_> = returned.into_iter().map(|(_, at, cart)| (parent_of(cart), at)).collect();
    assert_eq!(found, [(Some(world), Vec3::ONE), (None, Vec3::splat(2.0))]);
    game.release(world);

    let log = log.lock().unwrap();
    let history = |coins: u32| log.iter().filter(|entry| entry.0 == coins).map(|entry| entry.1).collect::<Vec<_>>();
    assert_eq!(history(0), ["dies"]);
    assert_eq!([history(1), history(2)], [["unloads", "returns", "unloads"]; 2]);
}

#[test]
fn an_entity_returns_to_its_own_world_wherever_that_has_moved() {
    let records = MemoryStore::default();
    let in_world = Transform::from_translation(HOME.center()).with_rotation(Quat::from_rotation_x(0.3));
    for run in 0..4 {
        let turn = Quat::from_rotation_y(run as f32);
        let placed = Transform::from_xyz(run as f32 * 300.0, 7.0, -90.0).with_rotation(turn);
        let mut game = play_in(WorldStore::default());
        game.hold(HOME.into());
        let parts = (VoxelWorld::new(settings(16)), flat(GROUND), WorldStore::new(records.clone()).unwrap(), placed);
        let world = game.world_mut().spawn(parts).id();
        game.world_mut().spawn((KeepLoaded(HOME.into()), InWorld(world)));
        if run == 0 {
            game.world_mut().spawn((Cart { coins: 1 }, SavedWithChunk, InWorld(world), placed * in_world));
        }
        game.settle();
        let [(.., cart)] = carts(&mut game)[..] else { panic!("run {run} has not one cart") };
        let (found, owner) = game.world().entity(cart).components::<(&Transform, &InWorld)>();
        assert!(found.to_matrix().abs_diff_eq((placed * in_world).to_matrix(), 1e-3), "run {run}: {found:?}");
        assert_eq!(owner.0, world);
        exit(game);
    }
}

#[test]
fn entities_reach_a_first_save_and_its_backup() {
    let (slot, backup) = (Slot::new(), Slot::new());
    let mut game = play_in(WorldStore::default());
    game.hold(HOME.into());
    spawn_cart(&mut game, 1, HOME.center());
    spawn_cart(&mut game, 2, FAR.center());
    game.settle();
    game.insert_on_default_world(slot.store());
    save(&mut game);
    spawn_cart(&mut game, 3, HOME.center());
    store_of(&mut game).back_up_to(&backup.path);
    await_message::<WorldCopied>(&mut game);
    exit(game);
    for file in [slot, backup] {
        let mut game = file.play(16);
        game.hold(HOME.into());
        game.hold(FAR.into());
        assert_eq!(coins(&mut game), [1, 2, 3]);
    }
}

/// With no time to spare, a frame serializes at most eight entities.
#[test]
fn an_app_that_is_dropped_saves_one_moment_or_none() {
    for count in [1, 7, 9, 40] {
        let records = MemoryStore::default();
        let mut game = open(16, &records);
        game.hold(HOME.into());
        let all: Vec<_> = (0..count).map(|_| spawn_cart(&mut game, 10, HOME.center())).collect();
        store_of(&mut game).set_data("purse", &0_u32).unwrap();
        save(&mut game);
        game.world_mut().resource_mut::<FrameBudget>().time = Duration::ZERO;
        for frame in 1..=3_u32 {
            all.iter().for_each(|&cart| game.world_mut().get_mut::<Cart>(cart).unwrap().coins -= 1);
            store_of(&mut game).set_data("purse", &(frame * count)).unwrap();
            game.update();
        }
        drop(game);

        let mut game = open(16, &records);
        game.hold(HOME.into());
        let purse: u32 = store_of(&mut game).data("purse").unwrap().unwrap();
        assert_eq!(purse + coins(&mut game).iter().sum::<u32>(), 10 * count);
        assert!(count > 8 || purse == 3 * count, "{count} carts could all be checked, and were not saved");
    }
}
