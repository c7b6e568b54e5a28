//! The manual: one page for each topic. Start with the tutorial.

/// The pages link to each other by reference. The first definition of a reference wins, so these take
/// the place of the `.md` files that each page names at its foot.
macro_rules! links {
    () => {
        "
[anvil]: ../anvil/index.html
[blocks]: ../blocks/index.html
[browser]: ../browser/index.html
[development]: ../development/index.html
[editing]: ../editing/index.html
[examples]: ../examples/index.html
[generation]: ../generation/index.html
[horizon]: ../horizon/index.html
[light]: ../light/index.html
[materials]: ../materials/index.html
[models]: ../models/index.html
[multiplayer]: ../multiplayer/index.html
[motion]: ../motion/index.html
[navigation]: ../navigation/index.html
[origin]: ../origin/index.html
[packs]: ../packs/index.html
[performance]: ../performance/index.html
[physics]: ../physics/index.html
[platforms]: ../platforms/index.html
[prefabs]: ../prefabs/index.html
[props]: ../props/index.html
[rendering]: ../rendering/index.html
[save-format]: ../save_format/index.html
[saves]: ../saves/index.html
[settings]: ../settings/index.html
[ships]: ../ships/index.html
[simulation]: ../simulation/index.html
[sky]: ../sky/index.html
[streaming]: ../streaming/index.html
[structures]: ../structures/index.html
[troubleshooting]: ../troubleshooting/index.html
[tutorial]: ../tutorial/index.html
[undo]: ../undo/index.html

"
    };
}

#[cfg(feature = "anvil")]
#[doc = links!()]
#[doc = include_str!("../docs/anvil.md")]
pub mod anvil {}

#[doc = links!()]
#[doc = include_str!("../docs/architecture.md")]
pub mod architecture {}

#[doc = links!()]
#[doc = include_str!("../docs/blocks.md")]
pub mod blocks {}

#[doc = links!()]
#[doc = include_str!("../docs/browser.md")]
pub mod browser {}

#[doc = links!()]
#[doc = include_str!("../docs/development.md")]
pub mod development {}

#[doc = links!()]
#[doc = include_str!("../docs/editing.md")]
pub mod editing {}

#[doc = links!()]
#[doc = include_str!("../docs/examples.md")]
pub mod examples {}

#[doc = links!()]
#[doc = include_str!("../docs/generation.md")]
pub mod generation {}

#[doc = links!()]
#[doc = include_str!("../docs/horizon.md")]
pub mod horizon {}

#[doc = links!()]
#[doc = include_str!("../docs/light.md")]
pub mod light {}

#[cfg(feature = "render")]
#[doc = links!()]
#[doc = include_str!("../docs/materials.md")]
pub mod materials {}

#[doc = links!()]
#[doc = include_str!("../docs/models.md")]
pub mod models {}

#[doc = links!()]
#[doc = include_str!("../docs/multiplayer.md")]
pub mod multiplayer {}

#[doc = links!()]
#[doc = include_str!("../docs/motion.md")]
pub mod motion {}

#[doc = links!()]
#[doc = include_str!("../docs/navigation.md")]
pub mod navigation {}

#[cfg(feature = "pack")]
#[doc = links!()]
#[doc = include_str!("../docs/packs.md")]
pub mod packs {}

#[doc = links!()]
#[doc = include_str!("../docs/origin.md")]
pub mod origin {}

#[doc = links!()]
#[doc = include_str!(concat!(env!("OUT_DIR"), "/performance.md"))]
pub mod performance {}

#[cfg(feature = "rapier")]
#[doc = links!()]
#[doc = include_str!("../docs/physics.md")]
pub mod physics {}

#[doc = links!()]
#[doc = include_str!("../docs/platforms.md")]
pub mod platforms {}

#[cfg(feature = "prefab_files")]
#[doc = links!()]
#[doc = include_str!("../docs/prefabs.md")]
pub mod prefabs {}

#[cfg(feature = "render")]
#[doc = links!()]
#[doc = include_str!("../docs/props.md")]
pub mod props {}

#[cfg(feature = "render")]
#[doc = links!()]
#[doc = include_str!("../docs/rendering.md")]
pub mod rendering {}

#[doc = links!()]
#[doc = include_str!("../docs/save-format.md")]
pub mod save_format {}

#[cfg(feature = "save")]
#[doc = links!()]
#[doc = include_str!("../docs/saves.md")]
pub mod saves {}

#[doc = links!()]
#[doc = include_str!("../docs/settings.md")]
pub mod settings {}

#[cfg(feature = "rapier")]
#[doc = links!()]
#[doc = include_str!("../docs/ships.md")]
pub mod ships {}

#[doc = links!()]
#[doc = include_str!("../docs/simulation.md")]
pub mod simulation {}

#[cfg(feature = "render")]
#[doc = links!()]
#[doc = include_str!("../docs/sky.md")]
pub mod sky {}

#[doc = links!()]
#[doc = include_str!("../docs/streaming.md")]
pub mod streaming {}

#[doc = links!()]
#[doc = include_str!("../docs/structures.md")]
pub mod structures {}

#[doc = links!()]
#[doc = include_str!("../docs/troubleshooting.md")]
pub mod troubleshooting {}

#[cfg(all(feature = "render", feature = "rapier", feature = "save"))]
#[doc = links!()]
#[doc = include_str!(concat!(env!("OUT_DIR"), "/tutorial.md"))]
pub mod tutorial {}

#[doc = links!()]
#[doc = include_str!("../docs/undo.md")]
pub mod undo {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    /// Rustdoc copies no files, so such a page must be the copy into which `build.rs` has put its pictures.
    #[test]
    fn no_page_with_a_picture_is_included_straight_from_its_folder() {
        for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").read_dir().unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_name().unwrap().display();
            let has_picture = path.is_file() && fs::read_to_string(&path).unwrap().contains("](images/");
            let is_straight = include_str!("manual.rs").contains(&format!("../docs/{name}"));
            assert!(!(has_picture && is_straight), "include {name} from OUT_DIR, as the tutorial is");
        }
    }
}
