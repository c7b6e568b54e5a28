//! A save serializes the block entities that have changed, and no others.

use super::{GROUND, Slot, data_at, save};
use crate::support::Game;
use bevy::prelude::*;
use bevy_strata::prelude::*;
use serde::{Deserialize, Serialize, Serializer};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Tests run side by side, so only one may use [`Counter`].
static SERIALIZED: AtomicUsize = AtomicUsize::new(0);

#[derive(Component, Reflect, Serialize, Deserialize)]
#[reflect(Component, Serialize, Deserialize)]
struct Counter {
    #[serde(serialize_with = "serialize_and_count")]
    value: usize,
}

fn serialize_and_count<S: Serializer>(value: &usize, serializer: S) -> Result<S::Ok, S::Error> {
    SERIALIZED.fetch_add(1, Ordering::Relaxed);
    value.serialize(serializer)
}

/// Counts from before `change`, through some idle frames and a save.
fn serialized_after(game: &mut Game, change: impl FnOnce(&mut Game)) -> usize {
    SERIALIZED.store(0, Ordering::Relaxed);
    change(game);
    (0..3).for_each(|_| game.update());
    save(game);
    SERIALIZED.load(Ordering::Relaxed)
}

#[test]
fn each_change_to_a_block_entity_is_serialized_once_however_many_there_are() {
    for side in [1, 10, 100] {
        let area = BlockBox::new((0, GROUND, 0), (side - 1, GROUND, side - 1));
        let spots: Vec<_> = area.iter().collect();
        let play = |slot: &Slot| {
            let mut game = slot.play(16);
            game.register_type::<Counter>();
            game
        };
        let slot = Slot::new();
        let mut game = play(&slot);
        game.hold(area);
        game.fill(area, "chest");
        let attach_all = |game: &mut Game| {
            game.edit(|mut voxels| {
                for &pos in &spots {
                    voxels.attach(pos, Counter { value: 0 }).unwrap();
                }
            });
        };
        assert_eq!(serialized_after(&mut game, attach_all), spots.len());
        assert_eq!(serialized_after(&mut game, |_| {}), 0, "of {} that are unchanged", spots.len());
        assert_eq!(serialized_after(&mut game, |game| game.place(area.min() + IVec3::Y, "bricks")), 0);

        for changed in [1, spots.len().div_ceil(3), spots.len()] {
            let change = |game: &mut Game| {
                let entities: Vec<_> = game.read(|voxels| {
                    spots[..changed].iter().map(|&pos| voxels.block_entity(pos).unwrap().unwrap()).collect()
                });
                for entity in entities {
                    game.world_mut().get_mut::<Counter>(entity).unwrap().value += 1;
                }
            };
            assert_eq!(serialized_after(&mut game, change), changed, "of {}", spots.len());
        }

        let copy = slot.copy();
        let mut game = play(&copy);
        assert_eq!(serialized_after(&mut game, |game| _ = game.hold(area)), 0, "of {} just loaded", spots.len());
        assert_eq!(data_at::<Counter>(&mut game, spots[0]).value, 3);
    }
}
