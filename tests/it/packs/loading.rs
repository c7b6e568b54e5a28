//! Folders and zips, the plugin, hot reload, and `--pack`.

use super::{Draft, WHITE, child_of, cube_of, load, quads, textures};
use crate::support::{Game, example, flat, logged, settings};
use bevy::prelude::*;
use bevy_strata::{
    pack::{Pack, PackContents, ResourcePacks, VoxelPackPlugin},
    prelude::*,
};
use std::{
    fs,
    io::{Seek, Write},
};
use tempfile::tempdir;

fn registry_of(game: &Game) -> BlockRegistry {
    game.world().resource::<BlockRegistry>().clone()
}

fn game_with(packs: ResourcePacks, source: WorldSource) -> Game {
    Game::with(settings(16), source, |app| {
        app.add_plugins(VoxelPackPlugin::default()).insert_resource(packs);
    })
}

#[test]
fn folders_and_zips_as_tools_make_them_load_alike() {
    let (draft, folder) =
        (Draft::new().block("post", child_of("block/fence_post", "texture", "white")), tempdir().unwrap());
    let wanted = quads(&draft.registry(), "test:post");
    assert_eq!(wanted.len(), 6);
    draft.write(&folder.path().join("plain"));
    fs::write(folder.path().join("flat.zip"), draft.zipped(str::to_owned)).unwrap();
    fs::write(folder.path().join("nested.zip"), draft.zipped(|path| format!("My Pack/{path}"))).unwrap();
    fs::write(folder.path().join("windows.jar"), draft.zipped(|path| path.replace('/', "\\"))).unwrap();
    for name in ["plain", "flat.zip", "nested.zip", "windows.jar"] {
        assert_eq!(quads(&load([Pack::at(folder.path().join(name))]).0, "test:post"), wanted, "{name}");
    }
}

#[test]
fn many_blocks_load_on_several_threads_and_a_generator_can_rely_on_them() {
    struct Paved;

    impl Generator for Paved {
        fn fill(&self, column: &mut ColumnBuilder) -> Result {
            let paving = column.context().registry().get("test:b199")?;
            column.fill_layers(0..1, paving);
            Ok(())
        }
    }

    let names: Vec<String> = (0..200).map(|number| format!("b{number}")).collect();
    let draft =
        names.iter().fold(Draft::new(), |draft, name| draft.texture(name, |_, _| WHITE).block(name, cube_of(name)));
    let mut game = game_with(ResourcePacks::new([draft.pack()]), WorldSource::generator(Paved));
    game.hold(BlockBox::new((0, 0, 0), (1, 1, 1)));
    assert_eq!(game.state_at((0, 0, 0)), "test:b199");
    for name in &names {
        assert_eq!(textures(&registry_of(&game), &format!("test:{name}")), [name.as_str()]);
    }
}

#[test]
fn a_saved_file_changes_its_block_in_a_running_world() {
    let folder = tempdir().unwrap();
    Draft::new().block("live", cube_of("white")).write(folder.path());
    let mut game = game_with(ResourcePacks::new([folder.path()]).with_hot_reload(true), flat(0));
    game.hold(BlockBox::new((0, 0, 0), (1, 1, 1)));
    game.place((0, 5, 0), "test:live");
    let (registry, block) = (registry_of(&game), game.block("test:live"));
    assert_eq!(registry.info(block).opacity(), 15);

    Draft::default().file("models/block/live.json", "{ half saved").write(folder.path());
    game.until("the broken file is read", |game| !game.world().resource::<PackContents>().problems().is_empty());
    assert!(registry.info(block).is_placeholder());
    assert!(logged("live.json").iter().any(|line| line.starts_with("ERROR") && line.contains("`test:live`")));

    Draft::default().model("live", child_of("block/fence_post", "texture", "white")).write(folder.path());
    game.until("the mended file is read", |_| !registry.info(block).is_placeholder());
    assert_eq!((registry.info(block).opacity(), game.state_at((0, 5, 0))), (0, "test:live".to_owned()));

    game.world_mut().remove_resource::<ResourcePacks>();
    game.update();
    assert!(registry.info(block).is_placeholder() && !game.world().contains_resource::<PackContents>());
}

#[test]
fn console_takes_the_shapes_of_its_packs_and_later_ones_win() {
    let folder = tempdir().unwrap();
    let (cube, post) = (folder.path().join("cube"), folder.path().join("post.zip"));
    Draft::new().block("x", cube_of("white")).write(&cube);
    let slim = Draft::default().model("x", child_of("block/fence_post", "texture", "white"));
    fs::write(&post, slim.zipped(str::to_owned)).unwrap();
    for (packs, sky_light) in [([&post, &cube], "0"), ([&cube, &post], "15")] {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(b"set 0 120 0 test:x\nget 0 120 0\n").unwrap();
        input.rewind().unwrap();
        let output = example("console").arg("--pack").arg(packs[0]).arg("--pack").arg(packs[1]).stdin(input).output();
        let replies = String::from_utf8(output.unwrap().stdout).unwrap();
        let words: Vec<&str> = replies.split_whitespace().collect();
        assert!(matches!(words[..], ["ok", "test:x", _, sky, "0"] if sky == sky_light), "{replies}");
    }

    let refusal = example("console").args(["--pack", "no_such_pack"]).output().unwrap();
    assert!(!refusal.status.success() && String::from_utf8_lossy(&refusal.stderr).contains("no_such_pack"));
}
