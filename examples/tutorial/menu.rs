//! The menu: start a new winter, open a saved one, or join a host.

use std::{net::UdpSocket, path::PathBuf};

use bevy::{input::keyboard::KeyCode::*, prelude::*};
use bevy_strata::{prelude::*, save::SaveFile};

use crate::connection::{Address, host, join};

const DIGITS: [KeyCode; 9] = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];

#[derive(Resource)]
pub struct SaveFolder(pub PathBuf);

/// The file that each key opens.
#[derive(Component)]
pub struct Menu(Vec<(KeyCode, PathBuf)>);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, show).add_systems(Update, choose);
}

fn show(folder: Res<SaveFolder>, mut commands: Commands) -> Result {
    let new = (1..).map(|number| folder.0.join(format!("winter-{number}.strata"))).find(|path| !path.exists());
    let mut files = vec![(KeyN, new.expect("the numbers never end"))];
    let mut text = "EMBER\n\nN  New winter\nJ  Join a host\n".to_string();
    for (digit, save) in DIGITS.into_iter().zip(SaveFile::list(&folder.0)?.into_iter().flatten()) {
        let name = save.path.file_stem().unwrap_or_default().display();
        let berries = save.data::<u64>("berries").ok().flatten().unwrap_or(0);
        text += &format!("\n{}  {name}, berries: {berries}", files.len());
        files.push((digit, save.path));
    }
    let middle = Node { margin: UiRect::all(auto()), padding: UiRect::all(px(16)), ..default() };
    commands.spawn((Menu(files), Text(text), BackgroundColor(Color::BLACK.with_alpha(0.7)), middle));
    Ok(())
}

fn choose(menu: Single<(Entity, &Menu)>, keys: Res<ButtonInput<KeyCode>>, mut commands: Commands) {
    let (entity, Menu(files)) = menu.into_inner();
    let file = files.iter().find(|(key, _)| keys.just_pressed(*key)).map(|(_, path)| path.clone());
    if file.is_some() || keys.just_pressed(KeyJ) {
        commands.queue(move |ecs: &mut World| {
            let started = if let Some(path) = file { open(ecs, path) } else { join(ecs) };
            match started {
                Ok(()) => _ = ecs.despawn(entity),
                Err(error) => _ = ecs.spawn((TextSpan(format!("\n\n{error}")), ChildOf(entity))),
            }
        });
    }
}

fn open(ecs: &mut World, path: PathBuf) -> Result {
    // First, so that no file is made if another host has the address.
    let socket = UdpSocket::bind(ecs.resource::<Address>().0)?;
    let world = ecs.query_filtered::<Entity, With<DefaultWorld>>().single(ecs)?;
    // The world starts again from this file, and every edit is saved from here on.
    ecs.entity_mut(world).insert(WorldStore::open(path)?);
    host(ecs, socket)
}
