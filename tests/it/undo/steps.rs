//! What a step takes in, and what undoing it does to blocks.

use super::*;
use bevy_strata::{
    journal::{Cause, JournalLimits},
    undo::{Conflicts, StepDirection, StepReplayed, UndoError},
};

#[test]
fn steps_go_back_and_forth_by_name_and_a_new_one_ends_the_redos() {
    let (mut game, _) = editor(16, default());
    listen::<StepReplayed>(&mut game);
    assert_eq!(history(&mut game).undo(), Err(UndoError::NothingToUndo));
    build(&mut game, A, "sand");
    build(&mut game, B, "dirt");
    assert_eq!(undo_names(&mut game), ["dirt", "sand"]);

    undo(&mut game);
    undo(&mut game);
    assert_eq!(states(&mut game), ["air"; 3]);
    assert!(history(&mut game).redo_names().eq(["sand", "dirt"]));
    redo(&mut game);
    build(&mut game, C, "glass");
    assert_eq!(history(&mut game).redo(), Err(UndoError::NothingToRedo));
    assert_eq!(states(&mut game), ["sand", "air", "glass"]);

    let replays: Vec<_> = heard::<StepReplayed>(&game).iter().map(|step| (&*step.name, step.direction)).collect();
    assert_eq!(replays, [("dirt", StepDirection::Undo), ("sand", StepDirection::Undo), ("sand", StepDirection::Redo)]);
}

#[test]
fn an_undo_is_made_and_lit_in_one_frame_and_has_a_cause_of_its_own() {
    let (mut game, _) = editor(16, default());
    build(&mut game, A, "lamp");
    game.settle();
    let mut cursor = game.read(|voxels| voxels.journal().unwrap().end());
    history(&mut game).undo().unwrap();
    game.update();
    assert_eq!(game.read(|voxels| voxels.light(B)).unwrap().block(), 0);
    let entries = game.read(|voxels| voxels.journal().unwrap().read(&mut cursor)).unwrap();
    assert_eq!(entries.iter().map(|entry| entry.cause).collect::<Vec<_>>(), [Cause::Undo]);
}

#[test]
fn a_refused_edit_is_no_step_but_what_came_before_the_refusal_is() {
    let (mut game, _) = editor(16, default());
    let (sand, far) = (game.block("sand"), A + IVec3::X * 900);
    with_history(&mut game, |history, voxels| {
        history.record(voxels, "refused", |voxels| voxels.set(far, sand)).unwrap_err();
        history.record(voxels, "half", |voxels| voxels.set(A, sand).and_then(|_| voxels.set(far, sand))).unwrap_err();
        history.record(voxels, "same", |voxels| voxels.set(A, sand)).unwrap();
        history.begin(voxels, "idle");
        history.end(voxels);
    });
    assert_eq!(undo_names(&mut game), ["same", "half"]);
    undo(&mut game);
    assert_eq!(game.state_at(A), "sand");
    undo(&mut game);
    assert_eq!(game.state_at(A), "air");
}

#[test]
fn an_open_step_takes_the_causes_that_it_is_asked_to_over_many_frames() {
    let cases: [(fn(&mut UndoHistory, &mut VoxelsMut), [&str; 3]); 3] = [
        (|history, voxels| history.begin(voxels, "game"), ["air", "sand", "sand"]),
        (|history, voxels| history.begin_where(voxels, "all", |_| true), ["air"; 3]),
        (
            |history, voxels| history.begin_where(voxels, "peer", |cause| matches!(cause, Cause::Peer { peer: 7, .. })),
            ["sand", "sand", "air"],
        ),
    ];
    for (begin, expected) in cases {
        let (mut game, hold) = editor(16, default());
        let sand = game.block("sand");
        // It outlasts the journal's memory, and the columns.
        game.world_mut().resource_mut::<JournalLimits>().bytes = 0;
        with_history(&mut game, begin);
        for (pos, cause) in [(A, Cause::Game), (B, Cause::Tick), (C, Cause::Peer { peer: 7, request: 1 })] {
            game.edit(|mut voxels| voxels.with_cause(cause).set(pos, sand)).unwrap();
            (0..4).for_each(|_| game.update());
        }
        game.release(hold);
        game.hold(site());
        assert_eq!(history(&mut game).undo(), Err(UndoError::StepIsOpen));
        with_history(&mut game, |history, voxels| history.end(voxels));
        undo(&mut game);
        assert_eq!(states(&mut game), expected);
    }
}

#[test]
fn a_recorded_step_leaves_out_ticks() {
    let (mut game, _) = editor(16, default());
    let sand = game.block("sand");
    step(&mut game, "both", |voxels| {
        voxels.set(A, sand)?;
        voxels.with_cause(Cause::Tick).set(B, sand)
    });
    undo(&mut game);
    assert_eq!(states(&mut game), ["air", "sand", "air"]);
}

#[test]
fn a_stroke_is_amended_until_something_comes_between() {
    let (mut game, _) = editor(16, default());
    let sand = game.block("sand");
    let paint = |game: &mut Game, pos: BlockPos| {
        with_history(game, |history, voxels| history.amend(voxels, "paint", |voxels| voxels.set(pos, sand))).unwrap();
        game.update();
    };
    paint(&mut game, A);
    paint(&mut game, B);
    build(&mut game, C, "dirt");
    paint(&mut game, C);
    assert_eq!(undo_names(&mut game), ["paint", "dirt", "paint"]);
    for expected in [["sand", "sand", "dirt"], ["sand", "sand", "air"], ["air"; 3]] {
        undo(&mut game);
        assert_eq!(states(&mut game), expected);
    }
}

#[test]
fn a_block_that_has_changed_since_is_overwritten_or_kept_but_never_lost() {
    for (conflicts, left, kept_blocks) in [(Conflicts::Overwrite, "air", 0), (Conflicts::Keep, "glass", 1)] {
        let (mut game, _) = editor(16, UndoHistory::default().with_conflicts(conflicts));
        listen::<StepReplayed>(&mut game);
        build(&mut game, BlockBox::new(A, C).grown(2), "sand");
        game.place(B, "glass");
        undo(&mut game);
        assert_eq!(states(&mut game), ["air", left, "air"]);
        assert_eq!(heard::<StepReplayed>(&game)[0].kept_blocks, kept_blocks);
        redo(&mut game);
        assert_eq!(states(&mut game), ["sand", "glass", "sand"]);
    }
}

#[test]
fn a_step_spans_worlds_and_forgets_those_that_go_or_start_over() {
    let (mut game, _) = editor(16, default());
    let other = game.world_mut().spawn((VoxelWorld::new(settings(32)), flat(GROUND))).id();
    let other_hold = game.world_mut().spawn((KeepLoaded(site()), InWorld(other))).id();
    game.settle();
    let sand = game.block("sand");
    let blocks = |game: &mut Game| game.read(|voxels| [voxels.block(A), voxels.in_world(other).block(A)]);
    step(&mut game, "both", |voxels| {
        voxels.set(A, sand)?;
        voxels.in_world_mut(other).set(A, sand)
    });
    undo(&mut game);
    assert_eq!(blocks(&mut game), [Ok(Block::AIR), Ok(Block::AIR)]);
    redo(&mut game);
    assert_eq!(blocks(&mut game), [Ok(sand), Ok(sand)]);

    step(&mut game, "other", |voxels| voxels.in_world_mut(other).set(B, sand));
    game.world_mut().despawn(other_hold);
    game.release(other);
    assert_eq!(undo_names(&mut game), ["both"]);
    undo(&mut game);
    assert_eq!(game.state_at(A), "air");

    game.insert_on_default_world(flat(GROUND + 1));
    game.settle();
    game.update();
    assert_eq!(history(&mut game).redo(), Err(UndoError::NothingToRedo));
    assert_eq!(history(&mut game).bytes(), 0);
}
