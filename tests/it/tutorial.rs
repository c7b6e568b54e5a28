//! The tutorial's game can be won, and its page shows the code that is compiled.

#[path = "../../examples/tutorial/ember.rs"]
pub mod ember;
#[path = "../../examples/tutorial/lanterns.rs"]
mod lanterns;
#[path = "../../examples/tutorial/terrain.rs"]
pub mod terrain;

use crate::support::Game;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{
    bevy_rapier3d::prelude::{NoUserData, RapierPhysicsPlugin},
    prelude::*,
};
use std::{collections::BTreeSet, fs, path::Path, time::Duration};

/// Marks a comment and the line after it as the example's own.
const NOT_SHOWN: &str = "// Not in the tutorial";

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap().replace("\r\n", "\n")
}

fn as_shown(file: &str) -> String {
    let lines: Vec<_> = file.lines().collect();
    let is_shown = |&index: &usize| !lines[index.saturating_sub(1)..=index].iter().any(|line| line.contains(NOT_SHOWN));
    (0..lines.len()).filter(is_shown).map(|index| format!("{}\n", lines[index])).collect()
}

#[test]
fn the_page_shows_exactly_the_files_of_the_example() {
    let page = read("docs/tutorial.md");
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let is_source = |(language, _): &(&str, &str)| language.starts_with("rust") || *language == "ron";
    let shown: BTreeSet<_> = blocks.filter(is_source).map(|(_, code)| code.to_owned()).collect();

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/tutorial");
    let paths = [folder.join("assets"), folder].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = paths.map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().is_some_and(|ending| ending == "rs" || ending == "ron"));
    let files: BTreeSet<_> = sources.map(|path| as_shown(&read(path))).collect();
    assert_eq!(files.len(), 6);
    assert_eq!(shown.symmetric_difference(&files).next(), None, "this is in only one of the two");
}

/// The game without its view.
fn start(save: &Path) -> Game {
    Game::with_plugins(
        (AssetPlugin { file_path: "examples/tutorial/assets".to_owned(), ..default() }, VoxelPlugins),
        default(),
        default(),
        |app| {
            app.init_asset::<Mesh>()
                .init_asset::<Image>()
                .init_asset::<StandardMaterial>()
                .init_resource::<ButtonInput<KeyCode>>()
                .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
                .insert_resource(BlockFiles::new(["ember.blocks.ron"]))
                .insert_on_default_world(WorldStore::open(save).unwrap())
                .add_plugins((
                    RapierPhysicsPlugin::<NoUserData>::default(),
                    terrain::plugin,
                    ember::plugin,
                    lanterns::plugin,
                ));
            app.world_mut().spawn(Window::default());
        },
    )
}

fn title(game: &mut Game) -> String {
    let ecs = game.world_mut();
    ecs.query::<&Window>().single(ecs).unwrap().title.clone()
}

fn press_toward(game: &mut Game, goal: Vec3) {
    let ecs = game.world_mut();
    let way = goal - ecs.query_filtered::<&Transform, With<ember::Ember>>().single(ecs).unwrap().translation;
    let mut keys = ecs.resource_mut::<ButtonInput<KeyCode>>();
    keys.reset_all();
    for (key, distance) in
        [(KeyCode::KeyD, way.x), (KeyCode::KeyA, -way.x), (KeyCode::KeyS, way.z), (KeyCode::KeyW, -way.z)]
    {
        if distance > 0.5 {
            keys.press(key);
        }
    }
}

#[test]
fn the_keys_light_every_lantern_and_the_save_keeps_them_lit() {
    let folder = tempfile::tempdir().unwrap();
    let (save, won) = (folder.path().join("ember.strata"), "Ember: every lantern is lit. Good night!");
    let mut game = start(&save);
    game.until("the game starts", |game| title(game).starts_with("Ember: 1 of 12"));
    for (count, lantern) in (1..).zip(terrain::lantern_positions()).skip(1) {
        game.until(&format!("lantern {count} is lit"), |game| {
            press_toward(game, lantern.as_vec3() + 0.5);
            title(game).starts_with(&format!("Ember: {count} of")) || title(game) == won
        });
    }
    assert_eq!(title(&mut game), won);
    game.world_mut().write_message(AppExit::Success);
    game.update();
    drop(game);

    let mut game = start(&save);
    game.until("the game starts again", |game| title(game).starts_with("Ember"));
    assert_eq!(title(&mut game), won);
}
