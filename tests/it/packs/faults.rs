//! Broken files, limits, and paths that would leave a pack.

use super::{Draft, WHITE, cube_of, load, made_of, png, textures};
use bevy_strata::pack::{Pack, ResourcePacks};
use serde_json::json;
use std::fs;
use tempfile::tempdir;

fn sound() -> Draft {
    Draft::new().block("good", cube_of("white")).texture("own", |_, _| WHITE).block("bad", cube_of("own"))
}

/// `test:bad` is lost to one problem, whose message has these words, and `test:good` is not.
#[track_caller]
fn assert_costs_only_its_block(pack: Pack, words: &[&str]) {
    let (registry, contents) = load([pack]);
    let messages: Vec<String> = contents.problems().iter().map(ToString::to_string).collect();
    let is_named = |message: &String| words.iter().chain(&["`test:bad`"]).all(|word| message.contains(word));
    assert!(matches!(&messages[..], [only] if is_named(only)), "{words:?} in {messages:#?}");
    assert_eq!(contents.blocks(), ["test:good"]);
    assert_eq!(textures(&registry, "test:good"), ["white"]);
}

/// A PNG of one texel, whose header claims this size.
fn claiming(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = png(1, 1, |_, _| WHITE);
    bytes[16..24].copy_from_slice([width.to_be_bytes(), height.to_be_bytes()].as_flattened());
    let checksum = crc32fast::hash(&bytes[12..29]);
    bytes[29..33].copy_from_slice(&checksum.to_be_bytes());
    bytes
}

#[test]
fn a_broken_or_missing_file_costs_only_its_own_block() {
    let check = |draft: Draft, words: &[&str]| assert_costs_only_its_block(draft.pack(), words);
    let (state, model, texture) = ("blockstates/bad.json", "models/block/bad.json", "textures/block/own.png");
    check(sound().file(state, "{\"variants\":\n{"), &[state, "line 2"]);
    check(sound().file(state, "[]"), &[state, "an object"]);
    check(sound().blockstate("bad", json!({"variants": {"": {"model": "a", "y": 45}}})), &[state, "`y`", "90"]);
    check(sound().blockstate("bad", json!({"variants": {"": {"model": "test:block/gone"}}})), &["gone.json"]);
    check(sound().file(model, ""), &[model, "not JSON"]);
    check(sound().model("bad", json!({"loader": "forge:obj"})), &[model, "`loader`"]);
    check(sound().model("bad", json!({"parent": "block/cube_all"})), &[model, "slot `all`"]);
    check(sound().model("bad", json!({"parent": "block/cube_all", "textures": {"all": "#up"}})), &[model, "loop"]);
    check(sound().model("bad", made_of(json!([{"from": [0, 0, 0], "to": [1, 33, 1]}]))), &[model, "item 1", "`to`"]);
    check(sound().model("bad", cube_of("gone")), &["textures/block/gone.png", "no pack"]);
    check(sound().file(texture, "GIF89a"), &[texture, "PNG"]);
    check(sound().file(texture, &png(16, 16, |_, _| WHITE)[..50]), &[texture, "PNG"]);
}

#[test]
fn loops_and_oversized_files_are_refused() {
    let check = |draft: Draft, words: &[&str]| assert_costs_only_its_block(draft.pack(), words);
    let child = |parent: &str| json!({"parent": format!("test:block/{parent}")});
    check(sound().model("bad", child("bad")), &["bad.json", "loop"]);
    check(sound().model("bad", child("twin")).model("twin", child("bad")), &["bad.json", "loop"]);
    let chain = (0..100).fold(sound(), |draft, link| draft.model(&link.to_string(), child(&(link + 1).to_string())));
    check(chain.model("bad", child("0")), &["bad.json", "64 deep"]);
    check(sound().file("textures/block/own.png", claiming(60_000, 60_000)), &["own.png", "60000×60000", "limit"]);

    let padded = sound().file("models/block/bad.json", " ".repeat(5 << 20) + "{}");
    assert_costs_only_its_block(Pack::from_zip("padded.zip", padded.zipped(str::to_owned)), &["padded.zip", "4 MiB"]);
}

#[test]
fn an_archive_that_claims_too_much_is_refused_unread() {
    let mut zip = sound().zipped(str::to_owned);
    // The unpacked size of the first entry, in the central directory.
    let size = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    zip[size..size + 4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    let message = ResourcePacks::new([Pack::from_zip("huge.zip", zip)]).check().unwrap_err().to_string();
    assert!(message.contains("huge.zip") && message.contains("limit"), "{message}");
}

#[test]
fn a_broken_animation_or_map_costs_no_block() {
    for file in ["own.png.mcmeta", "own_n.png"].into_iter().take(if cfg!(feature = "render") { 2 } else { 1 }) {
        let (_, contents) = load([sound().file(&format!("textures/block/{file}"), "{").pack()]);
        assert!(matches!(contents.problems(), [only] if only.file.ends_with(file)), "{:?}", contents.problems());
        assert_eq!(contents.blocks(), ["test:bad", "test:good"]);
    }
}

#[test]
fn a_pack_that_cannot_be_opened_is_named_and_the_others_load() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("text.zip"), "no archive").unwrap();
    fs::create_dir(folder.path().join("empty")).unwrap();
    for (name, words) in [("absent", "no such"), ("text.zip", "zip file"), ("empty", "`assets`")] {
        let packs = ResourcePacks::new([sound().pack(), Pack::at(folder.path().join(name))]);
        let (problem, contents) = (packs.check().unwrap_err(), packs.load());
        assert!(problem.file.ends_with(name) && problem.cause.contains(words), "{problem}");
        assert_eq!((contents.problems(), contents.blocks().len()), ([problem].as_slice(), 2));
    }
}

#[test]
fn no_name_or_link_leaves_the_pack() {
    let folder = tempdir().unwrap();
    let (root, outside) = (folder.path().join("pack"), folder.path().join("outside.png"));
    fs::write(&outside, png(16, 16, |_, _| WHITE)).unwrap();
    let absolute = folder.path().join("outside").display().to_string();
    for name in ["test:../../../../outside", "test:block/../../../../../outside", absolute.as_str()] {
        sound().model("bad", json!({"parent": "block/cube_all", "textures": {"all": name}})).write(&root);
        assert_costs_only_its_block(Pack::at(&root), &["bad.json", "no name within a pack"]);
    }
    #[cfg(unix)]
    {
        sound().model("bad", cube_of("link")).write(&root);
        std::os::unix::fs::symlink(&outside, root.join("assets/test/textures/block/link.png")).unwrap();
        let (_, contents) = load([Pack::at(&root)]);
        assert_eq!(contents.blocks(), ["test:good"]);
        assert!(contents.problems().iter().any(|problem| problem.cause.contains("leaves the pack")));
    }
}
