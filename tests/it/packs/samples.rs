//! The real packs.

use super::{load, quads, states_of, textures};
use crate::support::sample_path;
use bevy_strata::{pack::Pack, prelude::*};
use std::fs;

const WITH_BLOCKSTATES: [&str; 5] = ["better-end", "farmers-delight", "galacticraft", "handmade", "undergarden"];

#[test]
fn every_state_of_every_block_has_a_look() {
    let Some(samples) = sample_path("PACK_SAMPLES") else { return };
    for pack in WITH_BLOCKSTATES {
        let (registry, contents) = load([Pack::at(samples.join(pack))]);
        assert!(contents.problems().is_empty(), "{:#?}", contents.problems());
        let namespace = fs::read_dir(samples.join(pack).join("assets")).unwrap().next().unwrap().unwrap().path();
        assert_eq!(contents.blocks().len(), fs::read_dir(namespace.join("blockstates")).unwrap().count(), "{pack}");
        for block in contents.blocks() {
            assert!(!quads(&registry, block).is_empty(), "{block}");
            for state in states_of(&contents, block) {
                assert!(!registry.info(registry.get(&state).unwrap()).is_placeholder(), "{state}");
                for quad in quads(&registry, &state) {
                    let (_, path) = quad.texture.as_deref().unwrap().split_once(':').unwrap();
                    assert!(namespace.join(format!("textures/{path}.png")).is_file(), "{state} shows {path}");
                }
            }
        }
    }
}

#[test]
fn real_blocks_have_the_parts_and_layers_that_their_files_describe() {
    let Some(samples) = sample_path("PACK_SAMPLES") else { return };
    let (registry, _) = load(WITH_BLOCKSTATES.map(|pack| Pack::at(samples.join(pack))));
    for (properties, lamps) in [("lit=false,locked=true,mode=a", 0), ("lit=true,mode=a", 1), ("lit=true,mode=b", 2)] {
        assert_eq!(quads(&registry, &format!("sample:panel[{properties}]")).len(), 6 + 5 * lamps, "{properties}");
    }
    assert_eq!(textures(&registry, "sample:panel[mode=a]"), ["panel"]);
    for (state, layer, is_cube, is_solid) in [
        ("undergarden:smogstem_log[axis=x]", Layer::Opaque, true, true),
        ("galacticraft:aluminum_decoration_stairs", Layer::Opaque, false, true),
        ("farmersdelight:onions[age=7]", Layer::Cutout, false, false),
    ] {
        let info = registry.info(registry.get(state).unwrap());
        assert_eq!((info.layer(), info.is_cube(), info.is_solid()), (layer, is_cube, is_solid), "{state}");
    }
}

#[test]
fn a_pack_of_textures_alone_covers_the_blocks_that_they_are_named_after() {
    let Some(samples) = sample_path("PACK_SAMPLES") else { return };
    let (registry, contents) = load([Pack::at(samples.join("rezcraft"))]);
    assert!(contents.problems().is_empty(), "{:#?}", contents.problems());
    let names =
        "bricks cobblestone diamond_ore end_rod glass iron_block magma_block oak_leaves oak_log sea_lantern stone";
    assert_eq!(contents.blocks(), names.split(' ').map(|name| format!("minecraft:{name}")).collect::<Vec<_>>());
    assert_eq!(textures(&registry, "minecraft:oak_log[axis=z]"), ["oak_log", "oak_log_top"]);
}
