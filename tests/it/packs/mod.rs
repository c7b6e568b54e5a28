//! Resource packs: real ones where `PACK_SAMPLES` has them, and made-up ones always.

mod blocks;
mod faults;
mod geometry;
mod loading;
mod mutations;
mod samples;

use bevy_strata::{
    block::ModelQuad,
    pack::{Pack, PackContents, ResourcePacks},
    prelude::*,
};
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    fs,
    io::{Cursor, Write},
    path::Path,
};
use zip::{ZipWriter, write::SimpleFileOptions};

const WHITE: [u8; 4] = [255; 4];

/// The files of a made-up pack. Names with no namespace are in `test`.
#[derive(Clone, Default)]
struct Draft(BTreeMap<String, Vec<u8>>);

impl Draft {
    /// Holds the texture `test:block/white`.
    fn new() -> Self {
        Self::default().texture("white", |_, _| WHITE)
    }

    fn file(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let (namespace, path) = path.split_once(':').unwrap_or(("test", path));
        self.0.insert(format!("assets/{namespace}/{path}"), bytes.into());
        self
    }

    fn texture(self, name: &str, texel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        self.file(&format!("textures/block/{name}.png"), png(16, 16, texel))
    }

    fn model(self, name: &str, model: Value) -> Self {
        self.file(&format!("models/block/{name}.json"), model.to_string())
    }

    fn blockstate(self, name: &str, blockstate: Value) -> Self {
        self.file(&format!("blockstates/{name}.json"), blockstate.to_string())
    }

    /// A block whose only variant is a model of the same name.
    fn block(self, name: &str, model: Value) -> Self {
        self.model(name, model).blockstate(name, json!({"variants": {"": {"model": format!("test:block/{name}")}}}))
    }

    fn pack(&self) -> Pack {
        Pack::from_files("draft", self.0.clone())
    }

    fn write(&self, folder: &Path) {
        for (path, bytes) in &self.0 {
            fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), bytes).unwrap();
        }
    }

    fn zipped(&self, rename: impl Fn(&str) -> String) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in &self.0 {
            zip.start_file(rename(path), SimpleFileOptions::default()).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    /// Fails if the pack has a problem.
    #[track_caller]
    fn registry(&self) -> BlockRegistry {
        let (registry, contents) = load([self.pack()]);
        assert!(contents.problems().is_empty(), "{:#?}", contents.problems());
        registry
    }
}

fn load(packs: impl IntoIterator<Item = Pack>) -> (BlockRegistry, PackContents) {
    let (registry, contents) = (BlockRegistry::default(), ResourcePacks::new(packs).load());
    contents.define(&registry).unwrap();
    (registry, contents)
}

fn png(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let texels: Vec<u8> = (0..width * height).flat_map(|index| texel(index % width, index / width)).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&texels).unwrap();
    writer.finish().unwrap();
    bytes
}

fn child_of(parent: &str, slot: &str, texture: &str) -> Value {
    json!({"parent": parent, "textures": {slot: format!("test:block/{texture}")}})
}

fn cube_of(texture: &str) -> Value {
    child_of("block/cube_all", "all", texture)
}

/// A model of these elements, whose slot `all` is white.
fn made_of(elements: Value) -> Value {
    json!({"textures": {"all": "test:block/white"}, "elements": elements})
}

#[track_caller]
fn quads(registry: &BlockRegistry, state: &str) -> Vec<ModelQuad> {
    registry.quads(registry.get(state).unwrap())
}

/// The last parts of the names of the textures that a state shows, sorted and each once.
#[track_caller]
fn textures(registry: &BlockRegistry, state: &str) -> Vec<String> {
    let stem = |quad: &ModelQuad| quad.texture.as_deref().unwrap().rsplit('/').next().unwrap().to_owned();
    let mut names: Vec<String> = quads(registry, state).iter().map(stem).collect();
    names.sort();
    names.dedup();
    names
}

/// Every combination of the values that a block's file names.
fn states_of(contents: &PackContents, block: &str) -> Vec<String> {
    let mut lists = vec![Vec::<String>::new()];
    for (key, values) in contents.properties(block) {
        let mut longer = Vec::new();
        for list in &lists {
            longer.extend(values.iter().map(|value| [list.clone(), vec![format!("{key}={value}")]].concat()));
        }
        lists = longer;
    }
    lists.iter().map(|list| format!("{block}[{}]", list.join(","))).collect()
}
