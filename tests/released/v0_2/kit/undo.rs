//! Undo and redo.

use super::support::{GROUND, Game};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    journal::Cause,
    prelude::*,
    undo::{Conflicts, DropReason, StepDirection, StepDropped, StepReplayed, UndoError, UndoHistory, VoxelUndoPlugin},
};

const A: BlockPos = BlockPos::new(4, GROUND, 4);
const B: BlockPos = BlockPos::new(20, GROUND, 4);

fn editor(history: UndoHistory) -> (Game, Entity) {
    let mut game = Game::in_yard(|app| {
        app.add_plugins(VoxelUndoPlugin::default());
    });
    let owner = game.spawn(history);
    (game, owner)
}

fn with_history<T>(game: &mut Game, work: impl FnOnce(&mut UndoHistory, &mut VoxelsMut) -> T) -> T {
    let ecs = game.ecs();
    let mut state = SystemState::<(Query<&mut UndoHistory>, VoxelsMut)>::new(ecs);
    let (mut histories, mut voxels) = state.get_mut(ecs).unwrap();
    let result = work(histories.single_mut().unwrap().into_inner(), &mut voxels);
    state.apply(ecs);
    result
}

/// Undoes or redoes, and waits for the world to follow.
fn go(game: &mut Game, direction: StepDirection) -> Result<(), UndoError> {
    with_history(game, |history, _| match direction {
        StepDirection::Undo => history.undo(),
        StepDirection::Redo => history.redo(),
    })?;
    game.until(|game| !with_history(game, |history, _| history.is_busy()));
    Ok(())
}

pub fn steps() {
    let (mut game, owner) = editor(UndoHistory::default().with_conflicts(Conflicts::Overwrite));
    let (replayed, planks, glass) = (game.events::<StepReplayed>(), game.block("planks"), game.block("glass"));
    assert_eq!(go(&mut game, StepDirection::Undo), Err(UndoError::NothingToUndo));
    with_history(&mut game, |history, voxels| {
        let old: Result<Block, AccessError> = history.record(voxels, "Stroke", |voxels| voxels.set(A, planks));
        assert_eq!(old, Ok(Block::AIR));
        history.amend(voxels, "Stroke", |voxels| voxels.set(B, planks)).unwrap();

        history.begin(&*voxels, "Glaze");
        voxels.set(A, glass).unwrap();
        assert!(history.is_recording() && history.undo() == Err(UndoError::StepIsOpen));
        history.end(&*voxels);

        // It changes nothing that passes the filter, so it is no step.
        history.begin_where(&*voxels, "Ticks", |cause: Cause| cause == Cause::Tick);
        voxels.set((4, 30, 4), glass).unwrap();
        history.end(&*voxels);
        assert_eq!(history.undo_names().collect::<Vec<&str>>(), ["Glaze", "Stroke"]);
        assert!(history.bytes() > 0_usize && history.redo() == Err(UndoError::NothingToRedo));
    });

    go(&mut game, StepDirection::Undo).unwrap();
    assert!(game.has(A, "planks") && game.has(B, "planks"));
    go(&mut game, StepDirection::Undo).unwrap();
    assert!(game.has(A, "air") && game.has(B, "air") && game.has((4, 30, 4), "glass"));
    go(&mut game, StepDirection::Redo).unwrap();
    assert!(game.has(A, "planks") && game.has(B, "planks"));
    let last: StepReplayed = replayed.take().pop().unwrap();
    assert_eq!((last.entity, last.name.as_str(), last.direction), (owner, "Stroke", StepDirection::Redo));
    assert_eq!([last.kept_blocks, last.damaged_columns], [0_usize; 2]);

    with_history(&mut game, |history, _| {
        assert_eq!(history.redo_names().collect::<Vec<&str>>(), ["Glaze"]);
        history.clear();
        assert_eq!((history.undo_names().len(), history.redo_names().len()), (0, 0));
    });
}

pub fn limits() {
    let (mut game, owner) = editor(UndoHistory::default().with_conflicts(Conflicts::Keep));
    let (replayed, dropped) = (game.events::<StepReplayed>(), game.events::<StepDropped>());
    let planks = game.block("planks");
    let build = |game: &mut Game| {
        with_history(game, |history, voxels| {
            history.record(voxels, "Row", |voxels| voxels.fill(BlockBox::new(A, B), planks))
        })
    };
    build(&mut game).unwrap();
    game.put(B, "glass");
    go(&mut game, StepDirection::Undo).unwrap();
    assert!(game.has(A, "air") && game.has(B, "glass"));
    assert_eq!(replayed.take()[0].kept_blocks, 1);

    game.ecs().entity_mut(owner).insert(UndoHistory::default().with_max_bytes(1));
    build(&mut game).unwrap();
    let mut heard: Vec<StepDropped> = Vec::new();
    game.until(|_| {
        heard.extend(dropped.take());
        !heard.is_empty()
    });
    assert_eq!((heard[0].entity, heard[0].name.as_str(), heard[0].reason), (owner, "Row", DropReason::TooLarge));
    assert_ne!(heard[0].reason, DropReason::Lagged);
    assert!(game.has(A, "planks") && go(&mut game, StepDirection::Undo) == Err(UndoError::NothingToUndo));
}
