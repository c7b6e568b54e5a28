//! The memory of a history, and its time in a frame.

use super::*;
use bevy_strata::{
    schedule::FrameBudget,
    undo::{Conflicts, DropReason, StepDropped},
};
use std::time::Duration;

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Book(String);

#[test]
fn the_oldest_steps_go_first_and_no_more_than_must() {
    let pos = |index: usize| A + IVec3::Y * index as i32;
    let (mut game, _) = editor(16, default());
    build(&mut game, A, "sand");
    let step_bytes = history(&mut game).bytes();
    for fitting in 1..=6 {
        let (mut game, _) = editor(16, UndoHistory::default().with_max_bytes(step_bytes * fitting));
        (0..6).for_each(|index| build(&mut game, pos(index), "sand"));
        game.update();
        assert_eq!(history(&mut game).bytes(), step_bytes * fitting);
        (0..fitting).for_each(|_| undo(&mut game));
        assert!(history(&mut game).undo().is_err());
        for index in 0..6 {
            assert_eq!(game.state_at(pos(index)), if index + fitting < 6 { "sand" } else { "air" });
        }
    }
}

#[test]
fn a_step_that_cannot_fit_is_reported_and_takes_the_older_ones_with_it() {
    let large_steps: [fn(&mut Game); 2] = [
        |game| build(game, site(), "glass"),
        |game| {
            game.edit(|mut voxels| voxels.attach(B, Book("word ".repeat(1000)))).unwrap();
            build(game, B, "glass");
        },
    ];
    for large_step in large_steps {
        let (mut game, _) = editor(16, UndoHistory::default().with_max_bytes(4000));
        game.register_type::<Book>();
        listen::<StepDropped>(&mut game);
        build(&mut game, A, "sand");
        large_step(&mut game);
        game.update();
        let dropped: Vec<_> = heard::<StepDropped>(&game).iter().map(|step| (&*step.name, step.reason)).collect();
        assert_eq!(dropped, [("glass", DropReason::TooLarge)]);
        assert_eq!((undo_names(&mut game).len(), history(&mut game).bytes()), (0, 0));

        build(&mut game, B, "dirt");
        undo(&mut game);
        assert_eq!(game.state_at(B), "glass");
    }
}

#[test]
fn a_huge_step_is_replayed_in_pieces_within_the_budget() {
    let cases = [
        (Conflicts::Overwrite, BlockBox::new((0, GROUND, 0), (111, GROUND + 99, 111))),
        (Conflicts::Keep, BlockBox::new((0, GROUND, 0), (47, GROUND + 9, 47))),
    ];
    for (conflicts, area) in cases {
        let (mut game, _) = editor(16, UndoHistory::default().with_conflicts(conflicts));
        game.hold(area);
        build(&mut game, area, "stone");
        game.world_mut().resource_mut::<FrameBudget>().time = Duration::ZERO;
        history(&mut game).undo().unwrap();
        game.update();
        assert_eq!([area.min(), area.max()].map(|pos| game.state_at(pos)), ["air", "stone"]);
        catch_up(&mut game);
        assert_eq!(game.edit(|mut voxels| voxels.fill(area, Block::AIR)), Ok(0));
        redo(&mut game);
        let stone = game.block("stone");
        assert_eq!(game.edit(|mut voxels| voxels.fill(area, stone)), Ok(0));
    }
}

#[test]
fn a_step_can_be_redone_although_one_of_its_worlds_went_between_two_pieces() {
    let (mut game, _) = editor(16, default());
    let mut worlds =
        [16, 32].map(|width| game.world_mut().spawn((VoxelWorld::new(settings(width)), flat(GROUND))).id());
    // A step is replayed in the order of its worlds' entities.
    worlds.sort();
    let [_, second_hold] = worlds.map(|world| game.world_mut().spawn((KeepLoaded(site()), InWorld(world))).id());
    game.settle();
    let (sand, [first, second]) = (game.block("sand"), worlds);
    let block_in = |game: &mut Game, world: Entity| game.read(|voxels| voxels.in_world(world).block(A));
    step(&mut game, "both", |voxels| {
        voxels.in_world_mut(first).set(A, sand)?;
        voxels.in_world_mut(second).set(A, sand)
    });
    game.world_mut().resource_mut::<FrameBudget>().time = Duration::ZERO;
    history(&mut game).undo().unwrap();
    game.update();
    assert_eq!(worlds.map(|world| block_in(&mut game, world)), [Ok(Block::AIR), Ok(sand)]);

    game.world_mut().despawn(second_hold);
    game.world_mut().despawn(second);
    catch_up(&mut game);
    redo(&mut game);
    assert_eq!(block_in(&mut game, first), Ok(sand));
}
