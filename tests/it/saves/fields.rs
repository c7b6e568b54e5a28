//! A game's block data comes back as it went in, or the log says why not.

use super::{Chest, GROUND, Slot, build, chest_at, data_at, exit, leave, save};
use crate::support::{Game, logged};
use bevy::{platform::collections::HashMap, prelude::*};
use bevy_strata::{block::Biome, prelude::*};

const SPOT: BlockPos = BlockPos::new(5, GROUND, 5);

#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component)]
struct Inventory {
    slots: Vec<(Block, u8)>,
    fuel: Option<Block>,
    prices: HashMap<Block, u32>,
    made_in: Biome,
}

impl Inventory {
    fn sample(game: &Game) -> Self {
        let [marble, basalt, log] = ["marble", "basalt", "log[axis=x]"].map(|state| game.block(state));
        Self {
            slots: vec![(marble, 3), (Block::AIR, 0), (log, 64)],
            fuel: Some(basalt),
            prices: [(marble, 10), (basalt, 20)].into_iter().collect(),
            made_in: game.world().resource::<BlockRegistry>().biome("game:marble").unwrap(),
        }
    }
}

/// Each name becomes a block and a biome, so their ids follow this order.
fn play_with(slot: &Slot, names: &[&str]) -> Game {
    let mut game = slot.play(16);
    game.register_type::<Inventory>();
    let registry = game.world().resource::<BlockRegistry>();
    for &name in names {
        registry.define(BlockDefinition::new(name)).unwrap();
        registry.biome(&format!("game:{name}")).unwrap();
    }
    game
}

#[test]
fn blocks_and_biomes_in_a_block_entity_keep_their_meaning_when_their_ids_change() {
    let slot = Slot::new();
    let mut game = play_with(&slot, &["marble", "basalt"]);
    let (hold, first) = (build(&mut game, SPOT, "chest"), Inventory::sample(&game));
    let attached = Inventory::sample(&game);
    game.edit(|mut voxels| voxels.attach(SPOT, attached)).unwrap();
    leave(&mut game, hold);
    game.hold(SPOT.into());
    assert_eq!(*data_at::<Inventory>(&mut game, SPOT), first);
    exit(game);

    // A game that lacks them writes the inventory again.
    let mut game = play_with(&slot, &["slate"]);
    game.hold(SPOT.into());
    data_at::<Inventory>(&mut game, SPOT).slots[0].1 = 4;
    exit(game);

    for names in [["basalt", "marble", "slate"], ["slate", "basalt", "marble"]] {
        let mut game = play_with(&slot, &names);
        game.hold(SPOT.into());
        let mut expected = Inventory::sample(&game);
        assert!(expected.fuel != first.fuel || expected.slots[0] != first.slots[0], "the block ids are the same");
        assert_ne!(expected.made_in, first.made_in);
        expected.slots[0].1 = 4;
        assert_eq!(*data_at::<Inventory>(&mut game, SPOT), expected, "{names:?}");
        exit(game);
    }
}

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
struct Strongbox {
    coins: u32,
    opened_by: Option<Entity>,
    owner: Entity,
    visits: Vec<(Entity, u8)>,
}

#[test]
fn entities_in_a_block_entity_last_for_the_run_and_never_point_at_a_stranger() {
    let slot = Slot::new();
    let play = || {
        let mut game = slot.play(16);
        game.register_type::<Strongbox>();
        game
    };
    let mut game = play();
    let (hold, player) = (build(&mut game, SPOT, "chest"), game.world_mut().spawn_empty().id());
    let strongbox = Strongbox { coins: 12, opened_by: Some(player), owner: player, visits: vec![(player, 2)] };
    game.edit(|mut voxels| voxels.attach(SPOT, strongbox.clone())).unwrap();
    leave(&mut game, hold);
    // So that it comes back from the file.
    save(&mut game);
    game.hold(SPOT.into());
    assert_eq!(*data_at::<Strongbox>(&mut game, SPOT), strongbox);
    exit(game);

    let nobody = Entity::PLACEHOLDER;
    let cleared = Strongbox { coins: 12, opened_by: None, owner: nobody, visits: vec![(nobody, 2)] };
    for run in 0..2 {
        let mut game = play();
        game.hold(SPOT.into());
        assert_eq!(*data_at::<Strongbox>(&mut game, SPOT), cleared, "run {run}");
        exit(game);
    }
    assert!(!logged("come from another run").is_empty());
}

#[derive(Component, Reflect)]
struct NotReflectedAsComponent;

#[derive(Component)]
struct NotReflectedAtAll;

#[test]
fn a_component_that_cannot_be_saved_is_named_once_and_costs_only_itself() {
    let slot = Slot::new();
    let mut game = slot.play(16);
    game.register_type::<NotReflectedAsComponent>();
    for coins in 0..3 {
        let hold = build(&mut game, SPOT, "chest");
        let data = (Chest { coins }, NotReflectedAsComponent, NotReflectedAtAll);
        game.edit(|mut voxels| voxels.attach(SPOT, data)).unwrap();
        leave(&mut game, hold);
    }
    game.hold(SPOT.into());
    assert_eq!(chest_at(&mut game, SPOT).coins, 2);
    for (name, cause) in [("NotReflectedAsComponent", "lacks #[reflect(Component)]"), ("NotReflectedAtAll", "register")]
    {
        let warnings = logged(name);
        assert!(warnings.len() == 1 && warnings[0].contains(cause), "{name}: {warnings:?}");
    }
    assert_eq!(logged("lose their bevy_"), Vec::<String>::new(), "the game is blamed for Bevy's components");
}
