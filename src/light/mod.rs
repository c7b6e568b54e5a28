//! Sky and block light.
//!
//! 1. Light moves to the six neighbours, and loses `max(1, opacity)` of the cell it enters.
//! 2. Block light starts in each emitter's own cell, even an opaque one.
//! 3. Sky light is 15 from the top down to the first cell with any opacity, or the first closed face.
//! 4. A move is closed when the two touching shapes together cover the whole side.
//! 5. Block light follows these rules in red, green and blue. For each, a block's filter can raise its opacity.
//!
//! A column is first lit alone (`first`), then joined to its neighbours (`join`), and from then on
//! updated after each small edit (`update`). After a large one it is lit from scratch (`sweep`).

mod area_flood;
mod background;
mod border;
mod channels;
mod first;
mod flood;
mod front;
mod join;
mod layer;
mod page;
mod redefinition;
#[cfg(test)]
pub(crate) mod reference;
mod relit;
mod sweep;
mod systems;
mod unpacked;
mod update;
mod volume;

pub use systems::VoxelLightPlugin;

pub(crate) use first::first_light;
pub(crate) use join::join_new_borders;
pub(crate) use relit::Relit;
pub(crate) use systems::{RelightEdits, Relighting};
pub(crate) use update::ChangedCells;
#[cfg(feature = "internals")]
pub(crate) use update::relight;
