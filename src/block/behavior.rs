//! What a block file says of how blocks and fluids act over time. Nothing acts without the simulation's plugins.

use super::{BlockFilter, values::Whole};
use serde::Deserialize;

/// How a state acts over time. See [`BlockInfo::behavior`](super::BlockInfo::behavior).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Behavior {
    /// It falls when nothing holds it up.
    pub falls: bool,
    /// Fluids wash it away, and falling blocks crush it.
    pub fragile: bool,
    /// Using it toggles its property `open`.
    pub opens: bool,
    /// It drops off unless it has all of these.
    pub needs: Vec<Support>,
    /// It takes over nearby blocks.
    pub spreads: Option<Spreading>,
    /// One of its properties advances.
    pub grows: Option<Growth>,
}

/// A neighbour that a block cannot do without.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Support {
    /// Where it must be.
    pub side: SupportSide,
    /// What it must be. If the list is empty, any solid block will do.
    #[serde(default)]
    pub of: Vec<BlockFilter>,
}

/// Where a [`Support`] lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum SupportSide {
    /// Under the block.
    Below,
    /// Over it.
    Above,
    /// Opposite to its property `facing`.
    Behind,
}

/// How a block takes over others, as grass does.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spreading {
    /// The blocks that it replaces.
    pub onto: Vec<BlockFilter>,
    #[serde(default)]
    pub(super) light: Whole,
}

impl Spreading {
    /// The least light in which it spreads.
    pub fn light(&self) -> u8 {
        self.light.0 as u8
    }
}

/// How a block passes through the values of a property, as a crop does.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Growth {
    /// The property.
    pub property: String,
    /// How likely a random tick is to advance it.
    #[serde(default = "certain")]
    pub chance: f32,
    #[serde(default)]
    pub(super) light: Whole,
}

fn certain() -> f32 {
    1.0
}

impl Growth {
    /// The least light in which it grows.
    pub fn light(&self) -> u8 {
        self.light.0 as u8
    }
}

/// How a fluid flows. See [`BlockRegistry::flow`](super::BlockRegistry::flow).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Flow {
    pub(super) source: Option<String>,
    pub(super) flowing: Option<String>,
    pub(super) reach: Whole,
    pub(super) delay: Whole,
    pub(super) search: Whole,
    /// Whether a cell between two sources becomes one.
    pub new_sources: bool,
    /// What it turns into where it meets other fluids.
    pub mixes: Vec<Mix>,
}

impl Default for Flow {
    fn default() -> Self {
        Self {
            source: None,
            flowing: None,
            reach: Whole(Self::MAX_REACH.into()),
            delay: Whole(5),
            search: Whole(4),
            new_sources: false,
            mixes: Vec::new(),
        }
    }
}

impl Flow {
    /// The most that [`Self::reach`] can be, which is also the thinnest level.
    pub(super) const MAX_REACH: u8 = 7;
    /// The most that [`Self::search`] can be.
    pub const MAX_SEARCH: u8 = 6;
    /// The `level` of falling fluid. A source has 0.
    pub const FALLING: u8 = 8;

    /// The block that is a source of `fluid`, which has this flow.
    pub fn source(&self, fluid: &str) -> String {
        self.source.clone().unwrap_or_else(|| fluid.to_owned())
    }

    /// The block that is `fluid` at the levels from 1 to 8.
    pub fn flowing(&self, fluid: &str) -> String {
        self.flowing.clone().unwrap_or_else(|| format!("flowing_{fluid}"))
    }

    /// How many blocks it flows over level ground, from 1 to 7.
    pub fn reach(&self) -> u8 {
        self.reach.0 as u8
    }

    /// The ticks between one step and the next.
    pub fn delay(&self) -> u32 {
        self.delay.0 as u32
    }

    /// How many steps past its neighbours it looks for a way down.
    pub fn search(&self) -> u8 {
        self.search.0 as u8
    }
}

/// What a fluid and another make.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Mix {
    /// The other fluid.
    pub with: String,
    /// What a source becomes with the other beside or above it.
    pub source: Option<String>,
    /// What flow becomes with the other beside or above it.
    pub flow: Option<String>,
    /// What the other becomes when this one falls into it.
    pub below: Option<String>,
}
