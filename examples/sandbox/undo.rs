//! Ctrl+Z and Ctrl+Y. What the player does to blocks in one frame is one step.

use crate::{Step, held, hud::Notice};
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    undo::{UndoHistory, VoxelUndoPlugin},
};

pub fn plugin(app: &mut App) {
    let begin = begin_step.after(Step::Aim).before(Step::Act);
    let end = (end_step, undo_or_redo).chain().after(Step::Act).before(Step::Simulate);
    app.add_plugins(VoxelUndoPlugin::default()).add_systems(Update, (begin, end));
    app.world_mut().spawn(UndoHistory::default());
}

fn begin_step(mut history: Single<&mut UndoHistory>, voxels: Voxels) {
    history.begin(&voxels, "Build");
}

fn end_step(mut history: Single<&mut UndoHistory>, voxels: Voxels) {
    history.end(&voxels);
}

fn undo_or_redo(
    mut history: Single<&mut UndoHistory>,
    keys: Res<ButtonInput<KeyCode>>,
    mut notices: MessageWriter<Notice>,
) {
    let has_control = held(&keys, KeyCode::ControlLeft) || held(&keys, KeyCode::ControlRight);
    let outcome = if has_control && keys.just_pressed(KeyCode::KeyZ) {
        history.undo()
    } else if has_control && keys.just_pressed(KeyCode::KeyY) {
        history.redo()
    } else {
        return;
    };
    if let Err(error) = outcome {
        notices.write(Notice(error.to_string()));
    }
}
