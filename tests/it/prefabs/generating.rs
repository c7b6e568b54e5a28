//! Stamps and block entities from a generator.

use super::{Loot, assert_shows, cells_of, coins_at, moved, register_loot, scribble};
use crate::support::{Game, WIDTHS, flat, load_orders, settings};
use bevy::prelude::*;
use bevy_strata::{coords::ColumnPos, prefab::Orientation, prelude::*, store::MemoryStore, world::BlockEntity};
use fastrand::Rng;

const CHEST: BlockPos = BlockPos::new(-1, 8, 3);

/// Stone below y = 8, and what two closures add.
struct Meadow<F, D>(F, D);

impl<F, D> Generator for Meadow<F, D>
where
    F: Fn(&mut ColumnBuilder) -> Result + Send + Sync + 'static,
    D: Fn(&mut FeatureArea) -> Result + Send + Sync + 'static,
{
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let stone = column.context().registry().get("stone")?;
        column.fill_layers(0..8, stone);
        self.0(column)
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        if area.pos() == ColumnPos::new(0, 0) { self.1(area) } else { Ok(()) }
    }
}

/// `decorate` runs only for the column at the origin.
fn meadow(
    fill: impl Fn(&mut ColumnBuilder) -> Result + Send + Sync + 'static,
    decorate: impl Fn(&mut FeatureArea) -> Result + Send + Sync + 'static,
) -> WorldSource {
    WorldSource::generator(Meadow(fill, decorate))
}

/// A feature that reaches into the next column.
fn with_chest(coins: u32) -> WorldSource {
    meadow(
        |_| Ok(()),
        move |area| {
            let registry = area.context().registry();
            area.set(CHEST, registry.get("chest")?);
            Ok(area.attach(CHEST, Loot::new(coins, registry))?)
        },
    )
}

fn open(source: WorldSource, store: &MemoryStore) -> (Game, Entity) {
    let mut game = Game::with(settings(16), source, |app| {
        register_loot(app);
        app.insert_on_default_world(WorldStore::new(store.clone()).unwrap());
    });
    let hold = game.hold(CHEST.into());
    (game, hold)
}

#[test]
fn a_stamp_across_columns_is_whole_in_every_load_order_from_fill_and_from_decorate() {
    let (registry, corner) = (BlockRegistry::default(), BlockPos::new(-11, 3, -9));
    for (round, width) in WIDTHS.into_iter().enumerate() {
        let orientation = Orientation::ALL[round * 3 + 1];
        let mut prefab = scribble(&mut Rng::with_seed(round as u64), 40).0;
        let far = prefab.area().max();
        prefab.set(far, "chest").unwrap();
        prefab.attach(far, Loot::new(9, &registry), &registry).unwrap();
        let expected = moved(cells_of(&prefab.oriented(orientation).unwrap()), corner);
        let chest = corner + orientation.cell(far, prefab.size()).as_ivec3();

        let (filled, decorated) = (prefab.clone(), prefab);
        let from_fill = meadow(
            move |column| {
                filled.stamp(column.context().registry())?.oriented(orientation).write_to(column, corner);
                Ok(())
            },
            |_| Ok(()),
        );
        let from_decorate = meadow(
            |_| Ok(()),
            move |area| {
                decorated.stamp(area.context().registry())?.oriented(orientation).place_in(area, corner);
                Ok(())
            },
        );
        for source in [from_fill, from_decorate] {
            let mut game = Game::with(settings(width), source, register_loot);
            for pos in &load_orders(BlockPos::default(), 16)[round] {
                game.hold((*pos).into());
            }
            assert_shows(&mut game, BlockBox::new((-12, 2, -10), (30, 44, 32)), &expected);
            assert_eq!((coins_at(&mut game, chest), game.count::<BlockEntity>()), (Some(9), 1));
            game.assert_consistent();
        }
    }
}

#[test]
fn an_entity_is_dropped_if_another_block_takes_the_place() {
    let at = |x| BlockPos::new(x, 8, 0);
    let source = meadow(
        move |column| {
            let registry = column.context().registry().clone();
            for x in 0..3 {
                column.set(at(x), registry.get("log")?);
                column.attach(at(x), Loot::new(1, &registry))?;
            }
            Ok(())
        },
        move |area| {
            let registry = area.context().registry();
            area.set(at(0), registry.get("bricks")?);
            area.set(at(1), registry.get("log[axis=x]")?);
            area.set_if_air(at(2), registry.get("chest")?);
            area.attach(at(2), Loot::new(2, registry))?;
            Ok(area.attach((3, 7, 0), Loot::new(3, registry))?)
        },
    );
    let mut game = Game::with(settings(16), source, register_loot);
    game.hold(at(0).into());
    assert_eq!([0, 1, 2].map(|x| coins_at(&mut game, at(x))), [None, Some(1), Some(1)]);
    assert_eq!(coins_at(&mut game, (3, 7, 0)), Some(3), "the land can own one");
}

#[test]
fn loot_that_nobody_touched_is_not_saved() {
    let store = MemoryStore::default();
    let (mut game, hold) = open(with_chest(5), &store);
    assert_eq!(coins_at(&mut game, CHEST), Some(5));
    game.release(hold);
    game.hold(CHEST.into());
    assert_eq!((coins_at(&mut game, CHEST), game.count::<BlockEntity>()), (Some(5), 1));
    game.exit();

    let (mut game, _) = open(with_chest(6), &store);
    assert_eq!(coins_at(&mut game, CHEST), Some(6));
    game.insert_on_default_world(flat(8));
    game.settle();
    assert_eq!((game.state_at(CHEST).as_str(), game.count::<BlockEntity>()), ("air", 0));
}

#[test]
fn loot_is_never_handed_out_twice() {
    let changes: [(fn(&mut Game, Entity), Option<u32>); 4] = [
        (|game, chest| game.world_mut().get_mut::<Loot>(chest).unwrap().coins = 0, Some(0)),
        (|game, chest| assert!(game.world_mut().despawn(chest)), None),
        (|game, _| game.place(CHEST, "air"), None),
        (|game, _| game.place(CHEST + IVec3::Y, "torch"), Some(5)),
    ];
    for (change, coins) in changes {
        let store = MemoryStore::default();
        let (mut game, hold) = open(with_chest(5), &store);
        let chest = game.read(|voxels| voxels.block_entity(CHEST)).unwrap().unwrap();
        change(&mut game, chest);
        game.release(hold);
        game.hold(CHEST.into());
        assert_eq!((coins_at(&mut game, CHEST), game.count::<BlockEntity>()), (coins, coins.iter().count()));
        game.exit();

        let (mut game, _) = open(with_chest(5), &store);
        assert_eq!((coins_at(&mut game, CHEST), game.count::<BlockEntity>()), (coins, coins.iter().count()));
    }
}
