//! Gradient noise from a hash, and the curves that shape it.

use crate::split_mix::hash;

/// One use of the noise: a sum of octaves.
#[derive(Clone, Copy)]
pub(super) struct Field {
    /// Makes it unrelated to the other fields.
    pub number: u32,
    /// Of the first octave, in blocks. Each further octave has half.
    pub wavelength: f64,
    pub octaves: u32,
    /// The weight of each octave against the one before.
    pub gain: f32,
}

impl Field {
    pub const fn new(number: u32, wavelength: f64, octaves: u32) -> Self {
        Self { number, wavelength, octaves, gain: 0.5 }
    }

    pub const fn with_gain(self, gain: f32) -> Self {
        Self { gain, ..self }
    }
}

/// Each field has this many salts, one for each octave.
const SALTS_PER_FIELD: u32 = 16;

/// The uses of plain random bits. Their salts lie past those of all fields.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(super) enum Dice {
    Roughness = 1 << 20,
    Arch,
    Spike,
    Cluster,
    CrystalColor,
    Flower,
}

#[derive(Clone, Copy)]
pub(super) struct Noise(u32);

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self(hash(seed, 2, 0) as u32)
    }

    /// Four random bytes for a place.
    #[inline]
    pub fn roll(self, dice: Dice, x: i32, z: i32) -> [u8; 4] {
        self.bits(dice as u32, x, z).to_le_bytes()
    }

    /// Rolling noise around zero. It is mostly within 0.7 either way.
    #[inline]
    pub fn fractal(self, field: Field, at: [f64; 2]) -> f32 {
        let (mut sum, mut weight) = (0.0, 1.0);
        for value in self.octaves(field, at) {
            sum += value * weight;
            weight *= field.gain;
        }
        sum
    }

    /// Each is turned, to hide the grid of the noise.
    #[inline]
    pub fn octaves(self, field: Field, [x, z]: [f64; 2]) -> impl Iterator<Item = f32> {
        let number = f64::from(field.number);
        let mut point = [
            (x * 0.96 + z * 0.28) / field.wavelength + number * 0.37 + 0.21,
            (z * 0.96 - x * 0.28) / field.wavelength + number * 0.61 + 0.43,
        ];
        (0..field.octaves).map(move |octave| {
            let [x, z] = point;
            point = [x * 1.6 - z * 1.2 + 0.31, x * 1.2 + z * 1.6 + 0.57];
            self.gradient(field.number * SALTS_PER_FIELD + octave, [x, z])
        })
    }

    /// The one noise that is finer than the lattice: bumps about four blocks wide.
    #[inline]
    pub fn roughness(self, x: i32, z: i32) -> f32 {
        let (x, z) = (f64::from(x), f64::from(z));
        self.gradient(Dice::Roughness as u32, [x * 0.186 + z * 0.139, z * 0.186 - x * 0.139])
    }

    #[inline(always)]
    fn bits(self, salt: u32, x: i32, z: i32) -> u32 {
        let place = (x as u32).wrapping_mul(0x9e37_79b1) ^ (z as u32).wrapping_mul(0x85eb_ca77);
        let mut bits = place ^ self.0.wrapping_add(salt.wrapping_mul(0x632b_e5ab));
        bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
        bits = (bits ^ (bits >> 13)).wrapping_mul(0x297a_2d39);
        bits ^ (bits >> 16)
    }

    #[inline]
    fn gradient(self, salt: u32, [x, z]: [f64; 2]) -> f32 {
        /// Brings the values to about -1 to 1.
        const SCALE: f32 = 1.0 / 16_384.0;

        let ((cell_x, dx), (cell_z, dz)) = (split(x), split(z));
        // The two halves of a corner's bits are its slopes along x and z.
        let from_corner = |east: i32, south: i32| {
            let bits = self.bits(salt, cell_x.wrapping_add(east), cell_z.wrapping_add(south));
            f32::from((bits >> 16) as i16) * (dx - east as f32) + f32::from(bits as i16) * (dz - south as f32)
        };
        let north = mix(from_corner(0, 0), from_corner(1, 0), ease(dx));
        let south = mix(from_corner(0, 1), from_corner(1, 1), ease(dx));
        mix(north, south, ease(dz)) * SCALE
    }
}

/// The cell of a coordinate, and the distance into it. `floor` would be a library call on some processors.
#[inline(always)]
fn split(coordinate: f64) -> (i32, f32) {
    let truncated = coordinate as i64;
    let cell = truncated - i64::from(coordinate < truncated as f64);
    (cell as i32, (coordinate - cell as f64) as f32)
}

#[inline(always)]
pub(super) fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

#[inline(always)]
pub(super) fn ease(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

/// Rises evenly from 0 at `from` to 1 at `to`.
#[inline(always)]
pub(super) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// [`ramp`] with rounded ends.
#[inline(always)]
pub(super) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    ease(ramp(from, to, value))
}
