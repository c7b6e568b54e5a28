//! Block entities come back with their blocks.

use super::*;
use crate::support::WIDTHS;
use bevy_strata::{
    access::BlockEntityBroken,
    journal::Cause,
    world::{BlockEntity, Chunk},
};

fn place_chest(game: &mut Game, coins: u32) {
    let chest = game.block("chest");
    step(game, "chest", |voxels| {
        voxels.set(A, chest)?;
        voxels.attach(A, Coins(coins))
    });
}

fn owner(game: &mut Game) -> Option<Entity> {
    game.read(|voxels| voxels.block_entity(A)).unwrap()
}

fn coins(game: &mut Game) -> Option<u32> {
    let entity = owner(game)?;
    Some(game.world().get::<Coins>(entity).unwrap().0)
}

#[test]
fn a_chest_comes_back_with_what_it_held_when_it_went() {
    let (mut game, _) = editor(16, default());
    listen::<BlockEntityBroken>(&mut game);
    place_chest(&mut game, 3);
    let entity = owner(&mut game).unwrap();
    game.world_mut().get_mut::<Coins>(entity).unwrap().0 = 40;
    undo(&mut game);
    assert_eq!((game.state_at(A).as_str(), game.count::<BlockEntity>()), ("air", 0));
    redo(&mut game);
    assert_eq!(coins(&mut game), Some(40));

    build(&mut game, BlockBox::around(A, 3), "sand");
    undo(&mut game);
    assert_eq!((game.state_at(A).as_str(), coins(&mut game)), ("chest", Some(40)));
    let causes: Vec<_> = heard::<BlockEntityBroken>(&game).iter().map(|broken| broken.cause).collect();
    assert_eq!(causes, [Cause::Undo, Cause::Game]);
}

#[test]
fn a_chest_is_copied_before_an_observer_empties_it() {
    let (mut game, _) = editor(16, default());
    game.add_observer(|broken: On<BlockEntityBroken>, mut chests: Query<&mut Coins>| {
        chests.get_mut(broken.entity).unwrap().0 = 0;
    });
    place_chest(&mut game, 3);
    build(&mut game, A, "air");
    undo(&mut game);
    assert_eq!(coins(&mut game), Some(3));
}

#[test]
fn one_system_can_record_several_steps_and_undo_some() {
    fn act(mut history: Single<&mut UndoHistory>, mut voxels: VoxelsMut) -> Result {
        for coins in 1..=3 {
            history.record(&mut voxels, "attach", |voxels| voxels.attach(A, Coins(coins)))?;
        }
        history.record(&mut voxels, "detach", |voxels| voxels.detach(A))?;
        history.undo()?;
        history.undo()?;
        Ok(())
    }

    let (mut game, _) = editor(16, default());
    game.add_systems(Update, act.run_if(run_once));
    catch_up(&mut game);
    assert_eq!(coins(&mut game), Some(2));
    for expected in [Some(1), None] {
        undo(&mut game);
        assert_eq!(coins(&mut game), expected);
    }
    for expected in [Some(1), Some(2), Some(3), None] {
        redo(&mut game);
        assert_eq!(coins(&mut game), expected);
    }
}

#[test]
fn an_entity_that_the_game_despawns_in_an_open_step_comes_back() {
    let (mut game, _) = editor(16, default());
    place_chest(&mut game, 3);
    with_history(&mut game, |history, voxels| history.begin(voxels, "despawn"));
    let entity = owner(&mut game).unwrap();
    game.release(entity);
    with_history(&mut game, |history, voxels| history.end(voxels));
    undo(&mut game);
    assert_eq!(coins(&mut game), Some(3));
}

#[test]
fn a_step_far_from_any_loader_is_loaded_replayed_and_let_go() {
    for width in WIDTHS {
        let (mut game, mut hold) = editor(width, default());
        place_chest(&mut game, 3);
        build(&mut game, BlockBox::new(A, C), "sand");
        let rounds: [(fn(&mut Game), _, _); 3] =
            [(undo, "chest", Some(3)), (undo, "air", None), (redo, "chest", Some(3))];
        for (replay, state, expected) in rounds {
            game.release(hold);
            replay(&mut game);
            game.settle();
            assert_eq!((game.count::<KeepLoaded>(), game.count::<Chunk>()), (0, 0));
            hold = game.hold(site());
            assert_eq!(states(&mut game), [state, "air", "air"]);
            assert_eq!(coins(&mut game), expected);
        }
    }
}
