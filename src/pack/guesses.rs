//! Blockstates for the game's own blocks, where packs hold only their textures or their models.

use super::{
    blockstate::{Blockstate, Placement, values_in},
    look::Workshop,
    model::{ModelFile, Slot},
    name::{VANILLA, stem},
    stand_ins::stand_in,
    vanilla::mentions,
};
use crate::block::Layer;
use std::collections::BTreeSet;

const FOLDER: &str = "minecraft:block/";
/// Blocks that are no plain cubes, or whose states need several models.
const SHAPED: &str = "anvil bamboo bars beacon bed bell button cactus cake campfire candle carpet cauldron chain \
    comparator composter conduit door egg enchanting farmland fence frame gate grindstone hopper ladder lantern \
    lectern pane path pickle piston plant plate portal pot rail repeater rod scaffolding sensor shrieker shulker slab \
    snow stairs stand stonecutter torch trapdoor tripwire wall daylight water lava flower";
const PLANTS: &str = "sapling tulip poppy dandelion allium orchid bluet daisy cornflower rose fungus cobweb";

/// The key of a variant, and its quarter turns about x and y.
type Turns = &'static [(&'static str, [u8; 2])];

const UPRIGHT: Turns = &[
    ("", [0, 0]),
    ("axis=x", [1, 1]),
    ("axis=z", [1, 0]),
    ("facing=east", [0, 1]),
    ("facing=south", [0, 2]),
    ("facing=west", [0, 3]),
];
const POINTING_UP: Turns = &[
    ("", [0, 0]),
    ("facing=down", [2, 0]),
    ("facing=north", [1, 0]),
    ("facing=east", [1, 1]),
    ("facing=south", [1, 2]),
    ("facing=west", [1, 3]),
];

/// Guesses at each block that `is_known` denies, and adds the models that it makes up to the workshop.
pub(super) fn guess(workshop: &mut Workshop, is_known: impl Fn(&str) -> bool) -> Vec<(String, Blockstate<Placement>)> {
    let textures = workshop.textures.keys().filter_map(|name| name.strip_prefix(FOLDER));
    let textures = textures.map(|name| name.strip_suffix("_side").unwrap_or(name));
    let models = workshop.models.keys().filter_map(|name| name.strip_prefix(FOLDER));
    let names: BTreeSet<String> = textures.chain(models).filter(|name| !name.contains('/')).map(Into::into).collect();

    let mut blocks = Vec::new();
    for name in names {
        let (block, model) = (format!("{VANILLA}{}", block_showing(&name)), format!("{FOLDER}{name}"));
        let is_rod = name.ends_with("_rod") && workshop.models.contains_key(&model);
        let is_shaped = is_among(&block, SHAPED) && !is_rod && !is_cube_anyway(&block);
        if is_shaped || is_known(&block) || stand_in(&model).is_some() {
            continue;
        }
        if !workshop.models.contains_key(&model) {
            let Some(made_up) = model_from_textures(&name, workshop) else { continue };
            workshop.models.insert(model.clone(), Ok(made_up));
        }
        blocks.push((block, turning(&model, if is_rod { POINTING_UP } else { UPRIGHT })));
    }
    blocks
}

fn block_showing(texture: &str) -> &str {
    match texture {
        "magma" => "magma_block",
        "snow" => "snow_block",
        same => same,
    }
}

fn is_among(name: &str, words: &str) -> bool {
    stem(name).split('_').any(|own| words.split(' ').any(|word| word == own))
}

fn is_cube_anyway(block: &str) -> bool {
    matches!(stem(block), "sea_lantern" | "snow_block" | "bamboo_block" | "bamboo_planks" | "bamboo_mosaic")
}

fn model_from_textures(name: &str, workshop: &Workshop) -> Option<ModelFile> {
    // Those are textures of a block, and no blocks themselves.
    if mentions(name, &["top", "bottom", "front", "side", "overlay", "on"]) {
        return None;
    }
    let find = |ending: &str| workshop.textures.get(&format!("{FOLDER}{name}{ending}"))?.as_ref().ok();
    let side = find("").or_else(|| find("_side"))?;
    let (parent, slots) = if is_among(name, PLANTS) {
        ("cross", vec![("cross", side)])
    } else if name.ends_with("_leaves") {
        ("leaves", vec![("all", side)])
    } else if side.coverage.layer() != Layer::Opaque && !mentions(name, &["glass", "ice"]) {
        return None;
    } else if let Some(top) = find("_top") {
        let dirt = workshop.textures.get("minecraft:block/dirt").and_then(|dirt| dirt.as_ref().ok());
        let is_soil = matches!(name, "grass_block" | "podzol" | "mycelium");
        let bottom = find("_bottom").or(dirt.filter(|_| is_soil)).unwrap_or(top);
        let parent = if name == "grass_block" { "cube_tinted_top" } else { "orientable_with_bottom" };
        (parent, vec![("bottom", bottom), ("front", find("_front").unwrap_or(side)), ("side", side), ("top", top)])
    } else if find("").is_some() {
        ("cube_all", vec![("all", side)])
    } else {
        return None;
    };
    let slots = slots
        .into_iter()
        .map(|(slot, texture)| (slot.to_owned(), Slot { target: texture.name.to_string(), is_translucent: false }));
    Some(ModelFile { parent: Some(format!("{FOLDER}{parent}")), slots: slots.collect(), ..ModelFile::default() })
}

fn turning(model: &str, turns: Turns) -> Blockstate<Placement> {
    let variant = |&(key, [x, y]): &(&str, [u8; 2])| {
        let placement = Placement { model: model.to_owned(), quarter_turns: [x, y, 0], locks_uvs: false };
        (values_in(key).expect("the keys above are valid"), vec![(1, placement)])
    };
    Blockstate::Variants(turns.iter().map(variant).collect())
}
