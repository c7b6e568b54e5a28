//! Ties the game to the page around it. `page.js` is the other side.

use crate::Step;
use bevy::{
    prelude::*,
    render::error_handler::{RenderError, RenderErrorHandler, RenderErrorPolicy},
    window::{CursorGrabMode, CursorOptions},
};
use bevy_strata::store::{SaveFailed, WorldSaved};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "./page.js")]
extern "C" {
    #[wasm_bindgen(js_name = queryValue)]
    pub fn query_value(name: &str) -> Option<String>;
    #[wasm_bindgen(js_name = showFailure)]
    pub fn show_failure(message: &str);
    #[wasm_bindgen(js_name = showGame)]
    fn show_game();
    #[wasm_bindgen(js_name = showSaveFailure)]
    fn show_save_failure(world: &str, cause: &str);
    #[wasm_bindgen(js_name = clearSaveFailure)]
    fn clear_save_failure(world: &str);
    #[wasm_bindgen(js_name = hasPointerLock)]
    fn has_pointer_lock() -> bool;
}

/// Makes the page's canvas the window.
pub fn canvas() -> WindowPlugin {
    let window = Window { canvas: Some("#game".to_owned()), fit_canvas_to_parent: true, ..default() };
    WindowPlugin { primary_window: Some(window), ..default() }
}

pub fn plugin(app: &mut App) {
    app.insert_resource(RenderErrorHandler(stop_drawing))
        .add_systems(PostStartup, show_game)
        .add_systems(Update, (follow_pointer_lock.before(Step::Look), show_saves));
}

/// Bevy would quit, and leave a frozen picture. This way the player is told, and the world is still saved.
fn stop_drawing(error: &RenderError, _: &mut World, _: &mut World) -> RenderErrorPolicy {
    show_failure(&format!("The graphics have failed ({:?}). Reload the page. {}", error.ty, error.description));
    RenderErrorPolicy::StopRendering
}

/// The page takes the lock, and the browser ends it without passing on the Esc key.
fn follow_pointer_lock(mut cursor: Single<&mut CursorOptions>) {
    let mode = if has_pointer_lock() { CursorGrabMode::Locked } else { CursorGrabMode::None };
    // Bevy would answer a change by asking for the lock again.
    cursor.bypass_change_detection().grab_mode = mode;
}

fn show_saves(mut saves: MessageReader<WorldSaved>, mut failures: MessageReader<SaveFailed>) {
    for saved in saves.read() {
        clear_save_failure(&saved.world.to_string());
    }
    for failed in failures.read() {
        show_save_failure(&failed.world.to_string(), &failed.error.to_string());
    }
}
