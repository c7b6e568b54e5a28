//! Merges visible faces that look alike into rectangles, a whole layer of a tile at a time.
//!
//! Faces join into runs along one axis, and runs with the same two ends stack along the other.

use crate::{
    coords::{CELL_SHIFTS, Face, TILE_CELLS},
    simd::each,
    storage::{CellMask, EAST_EDGE, set_bits},
};

type Layer = [u64; 4];

/// For each cell of a layer, the bit of the next cell along x or z. It means nothing at the tile's far side.
#[inline(always)]
fn next_in_layer(here @ [_, b, c, d]: Layer, axis: usize) -> Layer {
    match axis {
        0 => each(|word| here[word] >> 1),
        _ => each(|word| here[word] >> 16 | [b, c, d, 0][word] << 48),
    }
}

/// [`next_in_layer`] along any axis.
#[inline(always)]
fn next(mask: &CellMask, y: usize, axis: usize) -> Layer {
    if axis == 1 { mask.layers()[(y + 1) & 15] } else { next_in_layer(mask.layers()[y], axis) }
}

/// The cells that come after those of `here` along x or z. None of those may be at the tile's far side.
#[inline(always)]
fn following(here @ [a, b, c, _]: Layer, axis: usize) -> Layer {
    match axis {
        0 => each(|word| here[word] << 1),
        _ => each(|word| here[word] << 16 | [0, a, b, c][word] >> 48),
    }
}

/// Per axis, the cells that hold the same block as the next cell of the tile along it.
pub(super) struct Repeats([CellMask; 3]);

impl Repeats {
    /// As in a tile of one block.
    pub const EVERYWHERE: Self = {
        let (mut along_y, mut along_z, mut word) = (CellMask::FULL, CellMask::FULL, 0);
        while word < 16 {
            along_y.0[60 + word % 4] = 0;
            along_z.0[word * 4 + 3] = u64::MAX >> 16;
            word += 1;
        }
        Self([CellMask([!EAST_EDGE; 64]), along_y, along_z])
    };

    /// From the bit planes of a palette's indices.
    #[inline(always)]
    pub fn of(planes: &[CellMask]) -> Self {
        let mut same = Self::EVERYWHERE;
        for plane in planes {
            for y in 0..16 {
                for (axis, same) in same.0.iter_mut().enumerate() {
                    let (here, next, same) = (plane.layers()[y], next(plane, y, axis), &mut same.layers_mut()[y]);
                    *same = each(|word| same[word] & !(here[word] ^ next[word]));
                }
            }
        }
        same
    }
}

/// A rectangle's first cell, with its width - 1 and height - 1 where a quad has them.
#[derive(Clone, Copy)]
pub(super) struct Rectangle(pub u32);

impl Rectangle {
    #[inline(always)]
    pub fn cell(self) -> usize {
        self.0 as usize % TILE_CELLS
    }
}

/// The faces of a tile that look one way, and which of them may share a quad.
pub(super) struct Joins<'a> {
    face: Face,
    faces: &'a CellMask,
    /// For each of the face's plane axes, the faces that join the next one along it.
    along: [CellMask; 2],
}

impl<'a> Joins<'a> {
    /// Joins all faces that touch one of the same block.
    #[inline(always)]
    pub fn new(face: Face, faces: &'a CellMask, repeats: &Repeats) -> Self {
        let mut along = [CellMask::EMPTY; 2];
        for (joins, axis) in along.iter_mut().zip(face.plane_axes()) {
            for y in 0..16 {
                let (here, next, same) = (faces.layers()[y], next(faces, y, axis), repeats.0[axis].layers()[y]);
                joins.layers_mut()[y] = each(|word| here[word] & next[word] & same[word]);
            }
        }
        Self { face, faces, along }
    }

    /// Keeps the joins that pass `test`. It is given the two cells, and the plane axis as 0 or 1.
    #[inline(always)]
    pub fn retain(&mut self, test: impl Fn(usize, usize, usize) -> bool) {
        for side in 0..2 {
            let (joins, step) = (&mut self.along[side], 1 << CELL_SHIFTS[self.face.plane_axes()[side]]);
            for word in set_bits(joins.occupied_words()) {
                let kept = |bit| u64::from(test(word << 6 | bit, (word << 6 | bit) + step, side)) << bit;
                joins.0[word] = set_bits(joins.0[word]).fold(0, |joins, bit| joins | kept(bit));
            }
        }
    }

    /// Covers the faces with rectangles that cross nothing but joins.
    #[inline(always)]
    pub fn for_each_rectangle(&self, mut emit: impl FnMut(Rectangle)) {
        // Runs are upright where they can be, because a sweep through the layers finds their ends.
        let axes = self.face.plane_axes();
        let (run, stack) = if axes[1] == 1 { (1, 0) } else { (0, 1) };
        let (runs, across) = (&self.along[run], &self.along[stack]);
        // `stacked` has the first cell of each run that the next one fits on.
        let (mut corners, mut stacked, mut misfit) = (CellMask::EMPTY, CellMask::EMPTY, [0; 4]);
        for y in (0..16).rev() {
            let goes_on = runs.layers()[y];
            let came = match (axes[run], y) {
                (1, 0) => [0; 4],
                (1, _) => runs.layers()[y - 1],
                (axis, _) => following(goes_on, axis),
            };
            let (next_goes_on, next_came) = (next_in_layer(goes_on, axes[stack]), next_in_layer(came, axes[stack]));
            let differs = each(|word| {
                !across.layers()[y][word] | (goes_on[word] ^ next_goes_on[word]) | (came[word] ^ next_came[word])
            });
            // A run fits only if all its cells do, so each cell's verdict is carried back to the first.
            misfit = match axes[run] {
                1 => each(|word| differs[word] | misfit[word] & goes_on[word]),
                _ => each(|word| spread_back(differs[word], goes_on[word])),
            };
            let starts = each(|word| self.faces.layers()[y][word] & !came[word]);
            let fits = each(|word| starts[word] & !misfit[word]);
            let covered = following(fits, axes[stack]);
            (stacked.layers_mut()[y], corners.layers_mut()[y]) = (fits, each(|word| starts[word] & !covered[word]));
        }
        let (along_u, along_v) = if run == 0 { (runs, &stacked) } else { (&stacked, runs) };
        for word in set_bits(corners.occupied_words()) {
            for cell in set_bits(corners.0[word]).map(|bit| word << 6 | bit) {
                let (width, height) = (streak(along_u, cell, axes[0]), streak(along_v, cell, axes[1]));
                emit(Rectangle(cell as u32 | width << 18 | height << 22));
            }
        }
    }
}

/// Copies each bit of `bits` to the lower ones that `goes_on` links it to.
#[inline(always)]
fn spread_back(mut bits: u64, mut goes_on: u64) -> u64 {
    for shift in [1, 2, 4, 8] {
        bits |= bits >> shift & goes_on;
        goes_on &= goes_on >> shift;
    }
    bits
}

/// How many cells in a row are set, from `cell` on along `axis`. None at the tile's far side may be.
#[inline(always)]
fn streak(mask: &CellMask, cell: usize, axis: usize) -> u32 {
    if axis == 0 {
        return (mask.0[cell >> 6 & 63] >> (cell & 63)).trailing_ones();
    }
    let mut count = 0;
    while mask.get(cell + (count << CELL_SHIFTS[axis])) {
        count += 1;
    }
    count as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coords::{cell_index, cell_offset};
    use bevy::math::IVec3;

    /// Finds runs and stacks them one cell at a time.
    fn naive_rectangles(face: Face, key_at: impl Fn(IVec3) -> Option<u8>) -> Vec<u32> {
        let [u, v] = face.plane_axes().map(|axis| IVec3::AXES[axis]);
        let (run, stack) = if v == IVec3::Y { (v, u) } else { (u, v) };
        let run_from = |at: IVec3| {
            let key = key_at(at).filter(|&key| key_at(at - run) != Some(key))?;
            Some((key, (1..).take_while(|&step| key_at(at + run * step) == Some(key)).count() as i32))
        };
        let rectangle = |cell: usize| {
            let at = cell_offset(cell);
            let first = run_from(at).filter(|&first| run_from(at - stack) != Some(first))?;
            let stacked = (1..).take_while(|&step| run_from(at + stack * step) == Some(first)).count() as i32;
            let extent = run * first.1 + stack * stacked;
            Some((cell as i32 | extent.dot(u) << 18 | extent.dot(v) << 22) as u32)
        };
        (0..TILE_CELLS).filter_map(rectangle).collect()
    }

    #[test]
    fn rectangles_equal_those_found_cell_by_cell() {
        let mut rng = fastrand::Rng::with_seed(8);
        for (round, face) in (0..10).flat_map(|round| Face::ALL.map(|face| (round, face))) {
            // Ever fewer holes and odd keys, down to a full tile of one key.
            let rarity = if round == 9 { 0.0 } else { 0.5_f32.powi(round + 1) };
            let keys: Vec<_> =
                (0..TILE_CELLS).map(|_| (rng.f32() >= rarity).then(|| u8::from(rng.f32() < rarity))).collect();
            let mut faces = CellMask::EMPTY;
            (0..TILE_CELLS).for_each(|cell| faces.set(cell, keys[cell].is_some()));
            let (mut joins, mut found) = (Joins::new(face, &faces, &Repeats::EVERYWHERE), Vec::new());
            joins.retain(|cell, next, _| keys[cell] == keys[next]);
            joins.for_each_rectangle(|rectangle| found.push(rectangle.0));
            let key_at = |at: IVec3| keys[cell_index(at)].filter(|_| at >> 4 == IVec3::ZERO);
            assert_eq!(found, naive_rectangles(face, key_at), "round {round}, face {face}");
            assert!(round < 9 || found.len() == 16);
        }
    }
}
