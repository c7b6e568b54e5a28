//! A click takes the mouse. Esc frees it, as does leaving the window.

use bevy::{
    prelude::*,
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};

pub fn grab(
    window: Single<(&Window, &mut CursorOptions), With<PrimaryWindow>>,
    buttons: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    let (window, mut cursor) = window.into_inner();
    if buttons.just_pressed(MouseButton::Left) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::Locked, false);
    } else if !cursor.visible && (keys.just_pressed(KeyCode::Escape) || !window.focused) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::None, true);
    }
}
