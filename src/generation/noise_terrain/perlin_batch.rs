//! Perlin noise in two dimensions, at many places at once. It equals [`Perlin`] but for the rounding of `f32`.
//!
//! One look in a table gives all of a cell's gradients. The rest is plain arithmetic that becomes vector instructions.

use super::perlin::{PERIOD, Perlin};
use bevy::math::{DVec2, Vec2};
use core::{cell::RefCell, f32::consts::SQRT_2};
use std::rc::Rc;

pub(super) const LANES: usize = 64;
/// One number for each place of a batch.
pub(super) type Lanes = [f32; LANES];

/// The places of a batch, counted from one that is near them all.
pub(super) struct Offsets {
    pub xs: Lanes,
    pub ys: Lanes,
}

/// The noise with the gradients of every cell worked out.
pub(super) struct PerlinTable {
    perlin: Perlin,
    /// By x and then y. Each corner has two bits, y running fastest.
    gradients: Box<[[u8; PERIOD]; PERIOD]>,
}

impl PerlinTable {
    /// Making one takes about as long as a survey, so each thread keeps its last.
    pub fn of(perlin: &Perlin) -> Rc<Self> {
        thread_local!(static LAST: RefCell<Option<Rc<PerlinTable>>> = const { RefCell::new(None) });
        LAST.with_borrow_mut(|last| {
            last.take_if(|table| table.perlin != *perlin);
            last.get_or_insert_with(|| Rc::new(Self::new(perlin))).clone()
        })
    }

    fn new(perlin: &Perlin) -> Self {
        let gradient = |x: u8, y: u8| perlin.mix(perlin.mix(0, x), y) & 0b11;
        let side = |x: u8, y: u8| gradient(x, y) | (gradient(x, y.wrapping_add(1)) << 2);
        let row = |x: u8| core::array::from_fn(|y| side(x, y as u8) | (side(x.wrapping_add(1), y as u8) << 4));
        let rows: Vec<[u8; PERIOD]> = (0..=u8::MAX).map(row).collect();
        Self { perlin: perlin.clone(), gradients: rows.try_into().expect("each byte has a row") }
    }

    /// The noise at `origin + turn.rotate(offset)`, for each offset. `turn` scales too.
    #[inline(always)]
    pub fn get(&self, origin: DVec2, turn: Vec2, offsets: &Offsets) -> Lanes {
        let first_cell = origin.floor();
        let start = (origin - first_cell).as_vec2();
        let first_cell = first_cell.as_i64vec2().as_u8vec2();
        let (mut dxs, mut dys, mut cells) = ([0.0; LANES], [0.0; LANES], [0_u32; LANES]);
        for (lane, cell) in cells.iter_mut().enumerate() {
            let point = start + turn.rotate(Vec2::new(offsets.xs[lane], offsets.ys[lane]));
            let (x, y) = (point.x.floor(), point.y.floor());
            (dxs[lane], dys[lane]) = (point.x - x, point.y - y);
            *cell = (cell_number(first_cell.x, x) << u8::BITS) | cell_number(first_cell.y, y);
        }
        let mut gradients = [0_u8; LANES];
        for (gradients, &cell) in gradients.iter_mut().zip(&cells) {
            *gradients = self.gradients.as_flattened()[usize::from(cell as u16)];
        }
        let mut values = [0.0; LANES];
        for (lane, value) in values.iter_mut().enumerate() {
            let (dx, dy, corners) = (dxs[lane], dys[lane], u32::from(gradients[lane]));
            let lower = ease(dot(corners, dx, dy), dot(corners >> 2, dx, dy - 1.0), dy);
            let upper = ease(dot(corners >> 4, dx - 1.0, dy), dot(corners >> 6, dx - 1.0, dy - 1.0), dy);
            *value = (ease(lower, upper, dx) * SQRT_2).clamp(-1.0, 1.0);
        }
        values
    }
}

/// The cell that lies a whole number of `steps` from `first`.
#[inline(always)]
fn cell_number(first: u8, steps: f32) -> u32 {
    /// Adding it to a whole number puts that number in the lowest bits. A cast would not become a vector instruction.
    const TO_LOW_BITS: f32 = (3 << 22) as f32;
    (steps + (TO_LOW_BITS + f32::from(first))).to_bits() % PERIOD as u32
}

/// With the gradient whose two signs are the lowest bits of `signs`.
#[inline(always)]
fn dot(signs: u32, dx: f32, dy: f32) -> f32 {
    negated_if_odd(dx, signs) + negated_if_odd(dy, signs >> 1)
}

#[inline(always)]
fn negated_if_odd(value: f32, number: u32) -> f32 {
    const SIGN_BIT: u32 = u32::BITS - 1;
    f32::from_bits(value.to_bits() ^ (number << SIGN_BIT))
}

/// Blends the values at a cell's two sides, `t` of the way across.
#[inline(always)]
fn ease(lower: f32, upper: f32, t: f32) -> f32 {
    lower + (upper - lower) * (t * t * t * (t * (t * 6.0 - 15.0) + 10.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use noise::NoiseFn;

    #[test]
    fn every_value_is_close_to_that_of_one_place_alone() {
        let mut rng = fastrand::Rng::with_seed(35);
        for reach in [2.0, 300.0, 1e8].repeat(10) {
            let perlin = Perlin::new(rng.u32(..));
            let origin = (DVec2::new(rng.f64(), rng.f64()) * 2.0 - 1.0) * reach;
            let turn = Vec2::new(rng.f32(), rng.f32()) - 0.5;
            let [xs, ys]: [Lanes; 2] = [(); 2].map(|()| core::array::from_fn(|_| rng.i32(-50..50) as f32));
            let values = PerlinTable::of(&perlin).get(origin, turn, &Offsets { xs, ys });
            for ((x, y), value) in xs.into_iter().zip(ys).zip(values) {
                let point = origin + turn.as_dvec2().rotate(Vec2::new(x, y).as_dvec2());
                assert!((perlin.get(point.to_array()) - f64::from(value)).abs() < 1e-4, "at {point}");
            }
        }
    }
}
