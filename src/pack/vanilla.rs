//! What the game knows in code, and no pack says. Names are all there is to go by.

use super::{
    PackTint,
    name::{VANILLA, stem},
};
use crate::block::Tint;
use bevy::color::Color;

/// A word in the name of a texture that has the same tint in every biome, and that tint.
const FIXED_TINTS: [(&str, [u8; 3]); 6] = [
    ("birch", [126, 166, 88]),
    ("spruce", [94, 148, 98]),
    ("redstone", [176, 16, 8]),
    ("melon", [168, 200, 40]),
    ("pumpkin", [168, 200, 40]),
    ("litter", [160, 112, 64]),
];

/// Whether any of `words` is among those of a name, which underscores separate.
pub(super) fn mentions(name: &str, words: &[&str]) -> bool {
    stem(name).split('_').any(|word| words.contains(&word))
}

/// The colour for a face with a `tintindex`.
pub(super) fn tint(texture: &str, is_grey: bool) -> Option<PackTint> {
    let has = |words: &[&str]| mentions(texture, words);
    if texture.starts_with(VANILLA) {
        if has(&["cherry", "azalea", "pale", "bamboo", "stonecutter", "lava", "snow"]) {
            return None;
        }
        if let Some((_, [red, green, blue])) = FIXED_TINTS.into_iter().find(|&(word, _)| has(&[word])) {
            return Some(PackTint::Fixed(Color::srgb_u8(red, green, blue)));
        }
    } else if !is_grey && !has(&["grass", "water"]) {
        // A mod's texture that is already coloured would only turn muddy.
        return None;
    }
    let unless_water = if has(&["leaves", "leaf", "vine", "vines", "lily"]) { Tint::Foliage } else { Tint::Grass };
    Some(PackTint::Biome(if has(&["water"]) { Tint::Water } else { unless_water }))
}

/// Whether a face bends in the wind. Stacked plants do not, since they would part between their blocks.
pub(super) fn sways(model: &str, texture: &str) -> bool {
    const STILL: [&str; 10] =
        ["top", "bottom", "cane", "kelp", "vines", "cobweb", "amethyst", "crystal", "coral", "dripstone"];
    let is_plant = matches!(model.strip_prefix(VANILLA), Some("block/cross" | "block/tinted_cross" | "block/crop"));
    is_plant && !mentions(texture, &STILL)
}

pub(super) fn is_glass(texture: &str) -> bool {
    mentions(texture, &["glass"])
}

/// Whether a shape that is no cube stops light at the sides that it covers.
pub(super) fn blocks_light(name: &str) -> bool {
    const VANILLA_ONLY: [&str; 10] =
        ["snow", "farmland", "path", "piston", "enchanting", "frame", "lectern", "stonecutter", "daylight", "sculk"];
    let is_vanilla_shape = name.starts_with(VANILLA) && mentions(name, &VANILLA_ONLY) && !mentions(name, &["vein"]);
    is_vanilla_shape || mentions(name, &["slab", "stairs"])
}

/// Whether the game draws a block without its model, which is therefore empty.
pub(super) fn is_drawn_in_code(block: &str) -> bool {
    const ENDINGS: [&str; 18] = [
        "air", "banner", "barrier", "bed", "box", "chest", "column", "conduit", "gateway", "head", "lava", "light",
        "portal", "pot", "sign", "skull", "statue", "water",
    ];
    block.starts_with(VANILLA) && stem(block).rsplit('_').next().is_some_and(|last| ENDINGS.contains(&last))
}

/// The built-in texture of each fluid, and the one of a pack that replaces it.
#[cfg(feature = "render")]
pub(super) const FLUID_TEXTURES: [(&str, &str); 2] =
    [("water", "minecraft:block/water_still"), ("lava", "minecraft:block/lava_still")];
