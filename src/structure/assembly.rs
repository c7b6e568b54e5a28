//! Grows a structure from its first piece, exit by exit.

use super::{Piece, Site, StructureError};
use crate::{
    coords::{BlockPos, Face},
    prefab::Orientation,
};
use bevy::prelude::*;
use std::collections::{BTreeMap, VecDeque};

/// Pieces in named *pools*, from which exits draw.
#[derive(Clone, Debug, Default)]
pub struct Kit {
    pools: BTreeMap<String, Vec<(u16, Piece)>>,
}

impl Kit {
    /// Adds a piece to a pool. It is drawn in proportion to `weight`, and with 0 only when no other fits.
    pub fn with(mut self, pool: &str, weight: u16, piece: Piece) -> Self {
        self.pools.entry(pool.to_owned()).or_default().push((weight, piece));
        self
    }
}

/// The cell beyond an exit.
struct Opening<'a> {
    pos: BlockPos,
    /// The way that an entrance here must face. None for the first piece.
    facing: Option<Face>,
    /// That of the piece before.
    orientation: Orientation,
    pool: &'a str,
    /// How many more pieces may follow the one that goes here.
    depth: u32,
}

impl Site<'_> {
    /// Places a piece from `pool` with its entrance at `entrance`, then one at each of its exits, and so on.
    ///
    /// Each exit takes the first piece that fits, in a random order by weight, or else stays open. `depth` steps from
    /// the first piece, only pieces without exits are drawn.
    pub fn assemble(&mut self, kit: &Kit, pool: &str, entrance: impl Into<BlockPos>, depth: u32) -> Result {
        let orientation = Orientation::ALL[self.random(0..Orientation::ALL.len() as i32) as usize];
        let mut openings = VecDeque::from([Opening { pos: entrance.into(), facing: None, orientation, pool, depth }]);
        while let Some(opening) = openings.pop_front() {
            let choices = kit.pools.get(opening.pool);
            let choices = choices.ok_or_else(|| StructureError::UnknownPool(opening.pool.to_owned()))?;
            let mut choices: Vec<&(u16, Piece)> =
                choices.iter().filter(|(_, piece)| opening.depth > 0 || piece.exits.is_empty()).collect();
            while let Some(piece) = self.draw(&mut choices) {
                let Some(orientation) = self.orientation_at(&opening, piece) else { continue };
                let Some(placed) = self.place(piece, opening.pos, orientation)? else { continue };
                for exit in &piece.exits {
                    let facing = orientation.face(exit.facing);
                    openings.push_back(Opening {
                        pos: placed.cell(exit.pos).neighbor(facing),
                        facing: Some(facing.opposite()),
                        orientation,
                        pool: &exit.pool,
                        depth: opening.depth - 1,
                    });
                }
                break;
            }
        }
        Ok(())
    }

    /// Takes one out of `choices`.
    fn draw<'kit>(&mut self, choices: &mut Vec<&'kit (u16, Piece)>) -> Option<&'kit Piece> {
        if choices.is_empty() {
            return None;
        }
        let total = choices.iter().fold(0_i32, |total, choice| total.saturating_add(choice.0.into()));
        let mut roll = self.random(0..total);
        let drawn = choices.iter().position(|choice| {
            roll -= i32::from(choice.0);
            roll < 0
        });
        let (_, piece) = choices.remove(drawn.unwrap_or(0));
        Some(piece)
    }

    /// None if no turn makes its entrance face the exit.
    fn orientation_at(&mut self, opening: &Opening, piece: &Piece) -> Option<Orientation> {
        let own = piece.entrance.1;
        match opening.facing {
            None => Some(opening.orientation),
            // Pieces above each other turn together, so that their stairs meet.
            Some(facing @ (Face::NegY | Face::PosY)) => (own == facing).then_some(opening.orientation),
            Some(facing) => {
                let mirror = if self.chance(0.5) { Orientation::MIRROR_X } else { Orientation::IDENTITY };
                Orientation::turning(mirror.face(own), facing).map(|turn| mirror.then(turn))
            }
        }
    }
}
