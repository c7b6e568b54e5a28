use super::StructureError;
use crate::{
    coords::{BlockPos, Face},
    prefab::{BlockMap, Prefab},
};
use std::sync::Arc;

/// How a [`Piece`] meets the ground. One that cannot is not placed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fit {
    /// It goes where it is put, whatever is there: a bridge, or an upper floor.
    #[default]
    Rigid,
    /// The same, but only under the ground: a cellar.
    Buried {
        /// The fewest blocks of ground above it.
        cover: u32,
    },
    /// Its entrance takes the place of the top block of dry ground: a house.
    Level {
        /// How far the ground may lie above or below the entrance.
        max_step: u32,
        /// The state that carries each block of its lowest layer down to the ground.
        foundation: String,
    },
    /// Each block of its lowest layer takes the place of the top block of dry ground, with all that is above: a road.
    Draped {
        /// How far the ground may lie above or below the entrance.
        max_step: u32,
    },
}

impl Fit {
    /// Whether it is level or draped.
    pub fn is_on_surface(&self) -> bool {
        matches!(self, Self::Level { .. } | Self::Draped { .. })
    }
}

/// A prefab that knows how it joins others and how it meets the ground. Positions are cells of the prefab.
#[derive(Clone, Debug)]
pub struct Piece {
    pub(super) name: Arc<str>,
    pub(super) blocks: Arc<(Prefab, BlockMap)>,
    pub(super) fit: Fit,
    pub(super) entrance: (BlockPos, Face),
    pub(super) exits: Vec<Exit>,
    pub(super) markers: Vec<(Arc<str>, BlockPos)>,
    pub(super) at_most: usize,
}

/// A cell at which a piece from `pool` may join.
#[derive(Clone, Debug)]
pub(super) struct Exit {
    pub pos: BlockPos,
    pub facing: Face,
    pub pool: Arc<str>,
}

impl Piece {
    /// A rigid piece, whose entrance is the middle of its underside.
    pub fn new(name: &str, prefab: Prefab) -> Self {
        Self::mapped(name, prefab, BlockMap::default())
    }

    /// The same, with its states looked up through `map`.
    pub fn mapped(name: &str, prefab: Prefab, map: BlockMap) -> Self {
        let middle = prefab.size() / 2;
        Self {
            name: name.into(),
            blocks: Arc::new((prefab, map)),
            fit: Fit::Rigid,
            entrance: (BlockPos::new(middle.x, 0, middle.z), Face::NegY),
            exits: Vec::new(),
            markers: Vec::new(),
            at_most: usize::MAX,
        }
    }

    /// Sets how it meets the ground.
    pub fn with_fit(self, fit: Fit) -> Self {
        Self { fit, ..self }
    }

    /// Sets the cell by which it is placed. That goes next to the exit of another piece, with `facing` towards it.
    pub fn with_entrance(self, pos: impl Into<BlockPos>, facing: Face) -> Self {
        Self { entrance: (pos.into(), facing), ..self }
    }

    /// Adds a cell at its edge, beyond which a piece from `pool` may follow.
    pub fn with_exit(mut self, pos: impl Into<BlockPos>, facing: Face, pool: &str) -> Self {
        self.exits.push(Exit { pos: pos.into(), facing, pool: pool.into() });
        self
    }

    /// Names a cell, so that [`Site::markers`](super::Site::markers) can tell where it has gone.
    pub fn with_marker(mut self, name: &str, pos: impl Into<BlockPos>) -> Self {
        self.markers.push((name.into(), pos.into()));
        self
    }

    /// Limits how many pieces of its name one structure has.
    pub fn at_most(self, count: usize) -> Self {
        Self { at_most: count, ..self }
    }

    pub(super) fn prefab(&self) -> &Prefab {
        &self.blocks.0
    }

    pub(super) fn check(&self) -> Result<(), StructureError> {
        let (exits, markers) = (self.exits.iter().map(|exit| exit.pos), self.markers.iter().map(|marker| marker.1));
        match exits.chain(markers).chain([self.entrance.0]).find(|&pos| !self.prefab().area().contains(pos)) {
            Some(pos) => Err(StructureError::Outside { piece: self.name.to_string(), pos }),
            None => Ok(()),
        }
    }
}
