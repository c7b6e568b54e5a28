//! Noise is costly, so it is sampled at every fourth block and blended in between.

use super::noise::mix;
use crate::coords::{ColumnPos, TILE_EDGE, cell_x, cell_z};
use bytemuck::Pod;

const STEP: usize = 4;
/// The last sample of each row lies in the next column.
const SAMPLES_PER_EDGE: usize = TILE_EDGE / STEP + 1;

/// The samples of one column. A sample is a struct of `f32`s.
pub(super) struct Lattice<T>([T; SAMPLES_PER_EDGE * SAMPLES_PER_EDGE]);

impl<T: Pod> Lattice<T> {
    pub fn new(column: ColumnPos, sample_at: impl Fn(i32, i32) -> T) -> Self {
        let corner = column.corner(0);
        Self(core::array::from_fn(|index| {
            let (x, z) = (index % SAMPLES_PER_EDGE * STEP, index / SAMPLES_PER_EDGE * STEP);
            sample_at(corner.x + x as i32, corner.z + z as i32)
        }))
    }

    #[inline(always)]
    pub fn around(&self, shaft: usize) -> Between<'_, T> {
        let (x, z) = (cell_x(shaft), cell_z(shaft));
        let north = z / STEP * SAMPLES_PER_EDGE + x / STEP;
        let south = north + SAMPLES_PER_EDGE;
        Between::new([&self.0[north], &self.0[north + 1], &self.0[south], &self.0[south + 1]], x, z)
    }
}

/// The four samples around one place, for when no others of its column are needed.
pub(super) struct Square<T> {
    corners: [T; 4],
    x: usize,
    z: usize,
}

impl<T: Pod> Square<T> {
    pub fn new(at_x: i32, at_z: i32, sample_at: impl Fn(i32, i32) -> T) -> Self {
        let step = STEP as i32;
        let (x, z) = (at_x.rem_euclid(step), at_z.rem_euclid(step));
        let (west, north) = (at_x - x, at_z - z);
        let first = sample_at(west, north);
        // At a point of the lattice, the far corner has no share in the value or the slopes.
        let last = if (x, z) == (0, 0) { first } else { sample_at(west + step, north + step) };
        let corners = [first, sample_at(west + step, north), sample_at(west, north + step), last];
        Self { corners, x: x as usize, z: z as usize }
    }

    pub fn place(&self) -> Between<'_, T> {
        Between::new(self.corners.each_ref(), self.x, self.z)
    }
}

/// A place between four samples.
pub(super) struct Between<'a, T> {
    /// North-west, north-east, south-west and south-east.
    corners: [&'a T; 4],
    east: f32,
    south: f32,
}

impl<'a, T: Pod> Between<'a, T> {
    #[inline(always)]
    fn new(corners: [&'a T; 4], x: usize, z: usize) -> Self {
        let share = |blocks: usize| (blocks % STEP) as f32 / STEP as f32;
        Self { corners, east: share(x), south: share(z) }
    }

    #[inline(always)]
    pub fn value(&self) -> T {
        let [north_west, north_east, south_west, south_east] = self.corners;
        blend(&blend(north_west, north_east, self.east), &blend(south_west, south_east, self.east), self.south)
    }

    /// How fast one field changes, for each block across.
    #[inline(always)]
    pub fn slope(&self, field: impl Fn(&T) -> f32) -> f32 {
        let [north_west, north_east, south_west, south_east] = self.corners;
        let along_x = mix(field(north_east) - field(north_west), field(south_east) - field(south_west), self.south);
        let along_z = mix(field(south_west) - field(north_west), field(south_east) - field(north_east), self.east);
        (along_x * along_x + along_z * along_z).sqrt() / STEP as f32
    }
}

#[inline(always)]
fn blend<T: Pod>(from: &T, to: &T, share: f32) -> T {
    let mut blended = *from;
    let fields: &mut [f32] = bytemuck::cast_slice_mut(core::slice::from_mut(&mut blended));
    let targets: &[f32] = bytemuck::cast_slice(core::slice::from_ref(to));
    for (field, &target) in fields.iter_mut().zip(targets) {
        *field = mix(*field, target, share);
    }
    blended
}
