//! The manual: one page for each topic. Start with the tutorial.

#[cfg(feature = "anvil")]
#[doc = include_str!("../docs/anvil.md")]
pub mod anvil {}

#[doc = include_str!("../docs/architecture.md")]
pub mod architecture {}

#[doc = include_str!("../docs/blocks.md")]
pub mod blocks {}

#[doc = include_str!("../docs/development.md")]
pub mod development {}

#[doc = include_str!("../docs/editing.md")]
pub mod editing {}

#[doc = include_str!("../docs/generation.md")]
pub mod generation {}

#[doc = include_str!("../docs/horizon.md")]
pub mod horizon {}

#[cfg(feature = "rapier")]
#[doc = include_str!("../docs/physics.md")]
pub mod physics {}

#[cfg(feature = "render")]
#[doc = include_str!("../docs/rendering.md")]
pub mod rendering {}

#[doc = include_str!("../docs/save-format.md")]
pub mod save_format {}

#[cfg(feature = "save")]
#[doc = include_str!("../docs/saves.md")]
pub mod saves {}

#[doc = include_str!("../docs/settings.md")]
pub mod settings {}

#[doc = include_str!("../docs/streaming.md")]
pub mod streaming {}

#[doc = include_str!("../docs/troubleshooting.md")]
pub mod troubleshooting {}

#[cfg(all(feature = "render", feature = "rapier", feature = "save"))]
#[doc = include_str!("../docs/tutorial.md")]
pub mod tutorial {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
