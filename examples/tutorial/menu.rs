//! The menu: start a new winter, open a saved one, or join a host.

use std::path::PathBuf;

use bevy::{input::keyboard::KeyCode::*, prelude::*};
use bevy_strata::{prelude::*, save::SaveFile, simulation::Simulation};

use crate::{hut, network, terrain::Winter};

const DIGITS: [KeyCode; 9] = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];

#[derive(Resource)]
pub struct SaveFolder(pub PathBuf);

/// The saves that the digits open.
#[derive(Component)]
pub struct Menu(Vec<PathBuf>);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, show).add_systems(Update, choose);
}

fn show(folder: Res<SaveFolder>, mut commands: Commands) -> Result {
    let mut text = "EMBER\n\nN  New winter\nJ  Join a host\n".to_string();
    let mut paths = Vec::new();
    for save in SaveFile::list(&folder.0)?.into_iter().flatten().take(DIGITS.len()) {
        let name = save.path.file_stem().unwrap_or_default().display();
        let berries: u32 = save.data("berries")?.unwrap_or(0);
        text += &format!("\n{}  {name}, berries: {berries}", paths.len() + 1);
        paths.push(save.path);
    }
    commands.spawn((Menu(paths), Text(text), Node { margin: UiRect::all(auto()), ..default() }));
    Ok(())
}

fn choose(
    menu: Single<(Entity, &Menu)>,
    keys: Res<ButtonInput<KeyCode>>,
    folder: Res<SaveFolder>,
    mut commands: Commands,
) {
    let (entity, Menu(saves)) = *menu;
    let mut new = (1..).map(|number| folder.0.join(format!("winter-{number}.strata"))).filter(|path| !path.exists());
    let path = match saves.iter().zip(DIGITS).find(|&(_, digit)| keys.just_pressed(digit)) {
        Some((path, _)) => Some(path.clone()),
        None if keys.just_pressed(KeyN) => new.next(),
        None if keys.just_pressed(KeyJ) => None,
        None => return,
    };
    commands.queue(move |ecs: &mut World| match path.map_or_else(|| Ok(()), |path| open(ecs, path)) {
        Ok(()) => _ = ecs.despawn(entity),
        Err(error) => warn!("{error}"),
    });
    if keys.just_pressed(KeyJ) {
        commands.queue(network::join);
    }
}

fn open(ecs: &mut World, path: PathBuf) -> Result {
    let store = WorldStore::open(path)?;
    let source = WorldSource::generator(Winter { hut: hut::build(ecs.resource())? });
    let mut simulation = Simulation::default();
    simulation.random_tick_speed = 30;
    let world = ecs.query_filtered::<Entity, With<DefaultWorld>>().single(ecs)?;
    ecs.entity_mut(world).insert((store, source, simulation));
    network::host(ecs)
}
