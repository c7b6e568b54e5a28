//! Villages, dungeons and other builds that span many columns. See [the manual](crate::manual::structures).
//!
//! A [`Structure`] makes a [`Plan`] from the seed and the ground alone, once for each square of its [`Grid`]. Every
//! column then writes its own part of the plan, which is why the order of loading cannot matter.

mod assembly;
mod error;
mod finder;
mod fitting;
mod grid;
mod piece;
mod plan;
mod planner;
mod search;
mod site;

pub use assembly::Kit;
pub use error::StructureError;
pub use finder::{StructureFinder, WorldStructures};
pub use grid::Grid;
pub use piece::{Fit, Piece};
pub use plan::{PlacedPiece, Plan};
pub use planner::WithStructures;
pub use site::Site;

use bevy::prelude::*;

/// A kind of structure. Add it to a generator with [`WithStructures`].
pub trait Structure: Send + Sync + 'static {
    /// The name by which it is [found](StructureFinder). Its places depend on this too.
    fn name(&self) -> &str;

    /// How far apart they are, and how large.
    fn grid(&self) -> Grid;

    /// Lays one out around [`Site::start`], or leaves the site empty if the place does not suit.
    ///
    /// It may run more than once and on any thread, so it must depend on the site alone.
    fn plan(&self, site: &mut Site) -> Result;
}

/// Marks a chest for the game to fill. The chests of the built-in structures have it.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
// A block entity does not save the components whose path is this crate's.
#[type_path = "strata_structure"]
#[non_exhaustive]
pub struct Loot {
    /// The kind of place, such as `village` or `dungeon`.
    pub table: String,
    /// Differs from chest to chest, and is the same whenever this one is generated.
    pub seed: u32,
}

impl Loot {
    /// Marks a chest of this kind of place.
    pub fn new(table: impl Into<String>, seed: u32) -> Self {
        Self { table: table.into(), seed }
    }
}
