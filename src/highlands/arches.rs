//! Arches of rock that stand out from the cliffs, with one leg near the face.

use super::{
    land::{Land, SEA_LEVEL},
    noise::Dice,
    shaft::{Shaft, Span},
    strata::bed_at,
};
use crate::simd::floor;

/// A square of this width has at most one arch, and all of it. No column lies in two squares.
const SPACING: i32 = 128;
/// No part of an arch is farther than this from its middle, along x or z.
const REACH: i32 = 40;

/// Half an upright ring, which is thicker at its legs.
pub(super) struct Arch {
    middle: [i32; 2],
    /// From leg to leg, of length 1.
    direction: [f32; 2],
    /// The height from which it curves.
    base: f32,
    /// To the middle of the rock: from the middle of the arch to a leg, and from the base to the crown.
    half_span: f32,
    rise: f32,
}

impl Land {
    /// The arch that may come within `margin` blocks of a place.
    pub fn arch_near(&self, x: i32, z: i32, margin: i32) -> Option<Arch> {
        let square = [x.div_euclid(SPACING), z.div_euclid(SPACING)];
        let [east, south, width, height] = self.noise.roll(Dice::Arch, square[0], square[1]);
        let within = |square: i32, roll: u8| square * SPACING + REACH + i32::from(roll) % (SPACING - 2 * REACH);
        let middle = [within(square[0], east), within(square[1], south)];
        if (x - middle[0]).abs().max((z - middle[1]).abs()) > REACH + margin {
            return None;
        }
        let sample = self.sample(middle[0], middle[1]);
        let base = sample.ground.max(SEA_LEVEL as f32);
        let cliff = sample.plateau - base;
        if !(-32.0..-12.0).contains(&sample.inside) || cliff < 17.0 || sample.altitude > 0.15 {
            return None;
        }
        let towards_cliff =
            [[4, 0], [0, 4]].map(|[x, z]| self.sample(middle[0] + x, middle[1] + z).inside - sample.inside);
        let length = (towards_cliff[0] * towards_cliff[0] + towards_cliff[1] * towards_cliff[1]).sqrt();
        (length > 0.5).then(|| Arch {
            middle,
            direction: towards_cliff.map(|part| part / length),
            base,
            half_span: 17.0 + f32::from(width % 12),
            rise: cliff.min(40.0) * (0.75 + f32::from(height) / 1024.0),
        })
    }
}

impl Arch {
    pub fn span(&self, x: i32, z: i32, shaft: &Shaft) -> Option<Span> {
        let (east, south) = ((x - self.middle[0]) as f32, (z - self.middle[1]) as f32);
        let along = east * self.direction[0] + south * self.direction[1];
        let across = south * self.direction[0] - east * self.direction[1];
        let towards_leg = (along.abs() / self.half_span).min(1.0);
        let radius = 3.8 + 3.4 * towards_leg * towards_leg + shaft.roughness.clamp(-1.0, 1.0) * 0.9;
        if across.abs() >= radius {
            return None;
        }
        // The ring's section is round, so this shaft lies between two ellipses.
        let thickness = (radius * radius - across * across).sqrt();
        let ellipse = |offset: f32| {
            let share = along / (self.half_span + offset);
            (share.abs() < 1.0).then(|| floor(self.base + (self.rise + offset) * (1.0 - share * share).sqrt()))
        };
        let top = ellipse(thickness)?;
        // A soft bed on top has worn away.
        let top = top - i32::from(bed_at(top - 1, shaft.uplift).wear() > 1.5 && thickness > 2.0);
        // Past the opening it is a leg, which goes all the way down.
        let bottom = ellipse(-thickness).unwrap_or(i32::MIN);
        (top > bottom).then_some(Span::bare(bottom, top))
    }
}
