//! Keeps the player, the boat's place and the time of day in the save, so that the game goes on where it was left.

use crate::{
    Step,
    boat::{self, Boat},
    building::{HOTBAR, Selected},
    platform::BoatSave,
    player::{Lost, Player},
    requests::Pose,
};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{
    motion::{CharacterInput, CharacterState},
    origin::{AbsolutePosition, FloatingOrigin},
    prelude::*,
    sky::TimeOfDay,
};
use serde::{Deserialize, Serialize};

const KEY: &str = "sandbox/progress";

/// A keyed value, and not entities in their chunks, because these decide which chunks load.
#[derive(Serialize, Deserialize)]
struct Progress {
    player: (DVec3, Quat),
    boat: Option<(DVec3, Quat)>,
    flies: bool,
    selected: usize,
    time: TimeOfDay,
}

pub fn plugin(app: &mut App) {
    app.add_systems(PostStartup, restore).add_systems(Update, remember.after(Step::Simulate));
}

/// It runs before the world starts, so the first chunks to load are those around the player.
fn restore(
    store: Single<&WorldStore, With<DefaultWorld>>,
    player: Single<Entity, With<Player>>,
    mut boat_save: ResMut<BoatSave>,
    mut commands: Commands,
) {
    // A value that cannot be read starts afresh, and the rest of the save is played as usual.
    let Ok(Some(last)) = store.data::<Progress>(KEY).inspect_err(|error| warn!("{error}")) else { return };
    let (position, rotation) = last.player;
    let pose = (CharacterState::at(position), AbsolutePosition::new(position), Transform::from_rotation(rotation));
    commands.entity(*player).remove::<Lost>().insert((pose, CharacterInput::default().with_fly(last.flies)));
    commands.insert_resource(Selected(last.selected % HOTBAR.len()));
    commands.insert_resource(last.time);
    if let Some((position, rotation)) = last.boat
        && let Err(error) = boat::spawn(&mut boat_save, Pose { position, rotation }, &mut commands)
    {
        warn!("cannot bring the boat back: {error}");
    }
}

/// In every frame, since any frame may be the one that a save holds.
fn remember(
    mut store: Single<&mut WorldStore, With<DefaultWorld>>,
    player: Single<(&Transform, &CharacterInput), (With<Player>, Without<Lost>)>,
    boat: Option<Single<(&AbsolutePosition, &Transform), With<Boat>>>,
    (origin, selected, time): (Res<FloatingOrigin>, Res<Selected>, Res<TimeOfDay>),
) -> Result {
    let (transform, input) = *player;
    let player = (origin.to_absolute(transform.translation), transform.rotation);
    let boat = boat.map(|boat| (boat.0.get(), boat.1.rotation));
    store.set_data(KEY, &Progress { player, boat, flies: input.fly, selected: selected.0, time: *time })?;
    Ok(())
}
