//! Resource packs.

use super::support::Game;
use bevy::prelude::*;
use bevy_strata::{
    block::{BlockError, Tint},
    pack::{Pack, PackContents, PackProblem, PackTint, ResourcePacks, VoxelPackPlugin},
    prelude::*,
    render::VoxelTextures,
};
use std::fs;

/// 16 by 16 opaque white texels.
const WHITE_PNG: &[u8] = b"\
    \x89PNG\x0d\x0a\x1a\x0a\x00\x00\x00\x0dIHDR\x00\x00\x00\x10\x00\x00\x00\x10\x08\x06\x00\x00\x00\x1f\xf3\xff\
    a\x00\x00\x00\x16IDATx\xdac\xf8O!`\x185`\xd4\x80Q\x03\x86\x8b\x01\x00]x\xfc.\xad!\xa9^\x00\x00\x00\x00IEND\xae\
    B`\x82";

/// Holds `assets/gems/blockstates/opal.json`, whose one variant has the model `gems:block/ruby`.
const OPAL_ZIP: &[u8] = b"\
    PK\x03\x04\x14\x00\x00\x00\x00\x00\x00\x00!\x00\xb6\xbe\x0b&-\x00\x00\x00-\x00\x00\x00!\x00\x00\x00assets/g\
    ems/blockstates/opal.json{\x22variants\x22:{\x22\x22:{\x22model\x22:\x22gems:block/ruby\x22}}}PK\x01\x02\x14\
    \x03\x14\x00\x00\x00\x00\x00\x00\x00!\x00\xb6\xbe\x0b&-\x00\x00\x00-\x00\x00\x00!\x00\x00\x00\x00\x00\x00\x00\
    \x00\x00\x00\x00\x80\x01\x00\x00\x00\x00assets/gems/blockstates/opal.jsonPK\x05\x06\x00\x00\x00\x00\x01\x00\
    \x01\x00O\x00\x00\x00l\x00\x00\x00\x00\x00";

fn gems() -> Vec<(String, Vec<u8>)> {
    let ruby = r#"{"variants": {"lit=false": {"model": "gems:block/ruby"}, "lit=true": {"model": "gems:block/ruby"}}}"#;
    let model = r#"{"parent": "block/cube_all", "textures": {"all": "gems:block/ruby"}}"#;
    vec![
        ("assets/gems/blockstates/ruby.json".to_owned(), ruby.as_bytes().to_vec()),
        ("assets/gems/models/block/ruby.json".to_owned(), model.as_bytes().to_vec()),
        ("assets/gems/textures/block/ruby.png".to_owned(), WHITE_PNG.to_vec()),
    ]
}

pub fn contents() {
    let mut packs: ResourcePacks = ResourcePacks::new([Pack::from_files("gems", gems())])
        .with_tint("gems:block/ruby", PackTint::Fixed(Color::WHITE))
        .with_tint("gems:block/moss", PackTint::Biome(Tint::Grass));
    packs.push(Pack::from_zip("opal.zip", OPAL_ZIP));
    let checked: Result<(), PackProblem> = packs.check();
    assert_eq!(checked, Ok(()));

    let contents: PackContents = packs.load();
    let blocks: Vec<&str> = contents.blocks();
    assert!(blocks.contains(&"gems:opal") && blocks.contains(&"gems:ruby"));
    assert_eq!(contents.properties("gems:ruby"), vec![("lit", vec!["false", "true"])]);
    assert!(contents.problems().is_empty(), "{:?}", contents.problems());
    let mut textures = VoxelTextures::in_folder("textures");
    contents.supply(&mut textures);
    assert!(textures.remove("gems:block/ruby").is_some());

    // A broken file costs only its own block, and a server gets the shapes without the images.
    packs.push(Pack::from_files("flawed", [("assets/gems/blockstates/flaw.json".to_owned(), b"{".to_vec())]));
    let contents = packs.without_images().load();
    let problem: &PackProblem = &contents.problems()[0];
    let (file, cause, blocks): (&String, &String, &Vec<String>) = (&problem.file, &problem.cause, &problem.blocks);
    assert!(file.ends_with("flaw.json") && !cause.is_empty());
    assert_eq!(*blocks, ["gems:flaw"]);
    let registry = BlockRegistry::default();
    let defined: Result<(), BlockError> = contents.define(&registry);
    defined.unwrap();
    let opal = registry.info(registry.get("gems:opal").unwrap());
    assert!(opal.is_solid() && !opal.is_placeholder());
    assert_eq!(opal.opacity(), 15);
}

pub fn plugin() {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in gems() {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    assert!(ResourcePacks::new([folder.path().join("missing")]).check().is_err());

    let packs = ResourcePacks::new([Pack::at(folder.path())]).with_hot_reload(false);
    let mut game = Game::in_yard(|app| {
        app.add_plugins(VoxelPackPlugin::default()).insert_resource(packs);
    });
    game.put((4, 20, 4), "gems:ruby[lit=true]");
    assert!(game.has((4, 20, 4), "gems:ruby[lit=true]"));

    game.ecs().resource_mut::<ResourcePacks>().push(Pack::from_zip("opal.zip", OPAL_ZIP));
    game.until(|game| game.ecs().resource::<PackContents>().blocks().contains(&"gems:opal"));
}
