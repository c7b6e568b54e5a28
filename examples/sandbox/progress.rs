//! Keeps the player and the time of day in the world's save, so that the game goes on where it was left.

use crate::{
    Step,
    building::{HOTBAR, Selected},
    player::{self, Mode, Player},
    view::Eye,
};
use bevy::prelude::*;
use bevy_strata::{prelude::*, sky::TimeOfDay};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

const PLAYER: &str = "sandbox/player";
const TIME_OF_DAY: &str = "sandbox/time_of_day";

/// A keyed value, and not an entity in its chunk, because the player decides which chunks load.
#[derive(Serialize, Deserialize)]
struct SavedPlayer {
    position: Vec3,
    view: Quat,
    mode: Mode,
    selected: usize,
}

pub fn plugin(app: &mut App) {
    app.add_systems(PostStartup, (restore_player, restore_time))
        .add_systems(Update, (remember_player, remember_time).after(Step::Act));
}

/// A value that cannot be read starts afresh, and the rest of the save is played as usual.
fn saved<T: DeserializeOwned>(store: &WorldStore, key: &str) -> Option<T> {
    store.data(key).inspect_err(|error| warn!("{error}")).ok().flatten()
}

/// It runs before the world starts, so the first chunks to load are those around the player.
fn restore_player(
    store: Single<&WorldStore, With<DefaultWorld>>,
    mut eye: Single<&mut Transform, With<Eye>>,
    mut selected: ResMut<Selected>,
    mut commands: Commands,
) {
    let Some(last) = saved::<SavedPlayer>(*store, PLAYER) else { return };
    eye.rotation = last.view;
    selected.0 = last.selected % HOTBAR.len();
    commands.spawn(player::body(last.position, last.mode));
}

fn restore_time(store: Single<&WorldStore, With<DefaultWorld>>, mut time: ResMut<TimeOfDay>) {
    if let Some(last) = saved::<TimeOfDay>(*store, TIME_OF_DAY) {
        *time = last;
    }
}

/// In every frame, since any frame may be the one that a save holds.
fn remember_player(
    mut store: Single<&mut WorldStore, With<DefaultWorld>>,
    body: Single<(&Player, &Transform)>,
    eye: Single<&Transform, With<Eye>>,
    selected: Res<Selected>,
) -> Result {
    let (player, transform) = *body;
    let now =
        SavedPlayer { position: transform.translation, view: eye.rotation, mode: player.mode, selected: selected.0 };
    store.set_data(PLAYER, &now)?;
    Ok(())
}

fn remember_time(mut store: Single<&mut WorldStore, With<DefaultWorld>>, time: Res<TimeOfDay>) -> Result {
    store.set_data(TIME_OF_DAY, &*time)?;
    Ok(())
}
