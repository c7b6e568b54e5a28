//! Merges visible faces that look alike into rectangles, a whole layer of a tile at a time.
//!
//! Faces join into runs along one axis, and runs with the same two ends stack along the other.

use super::quad::Shade;
use crate::{
    coords::{CELL_SHIFTS, Face, TILE_CELLS},
    simd::each,
    storage::{CellMask, EAST_EDGE, layers_of, set_bits},
};
use core::ops::Range;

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

    /// Replaces `layers` with those of the tile whose palette indices have these bit planes.
    #[inline(always)]
    pub fn read(&mut self, planes: &[CellMask], layers: Range<usize>) {
        for y in layers {
            let mut changes = [[0; 4]; 3];
            for plane in planes {
                for (axis, changes) in changes.iter_mut().enumerate() {
                    let (here, next) = (plane.layers()[y], next(plane, y, axis));
                    *changes = each(|word| changes[word] | here[word] ^ next[word]);
                }
            }
            for (axis, same) in self.0.iter_mut().enumerate() {
                same.layers_mut()[y] = each(|word| Self::EVERYWHERE.0[axis].layers()[y][word] & !changes[axis][word]);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    /// The first cell.
    pub cell: usize,
    /// That cell, the width - 1 and the height - 1, where a quad has them.
    pub bits: u32,
}

/// Room for the masks of one [`MergeMasks`]. It is never cleared, so the layers without faces hold leftovers.
pub(super) struct MergeScratch([CellMask; 4]);

impl MergeScratch {
    pub const EMPTY: Self = Self([CellMask::EMPTY; 4]);
}

/// The faces of a tile that look one way, and which of them may share a quad.
pub(super) struct MergeMasks<'a> {
    face: Face,
    faces: &'a CellMask,
    /// The words of `faces` that have any.
    words: u64,
    /// For each of the face's plane axes, the faces that join the next one along it.
    along: [&'a mut CellMask; 2],
    spare: [&'a mut CellMask; 2],
}

impl<'a> MergeMasks<'a> {
    /// Joins all faces that touch one of the same block.
    #[inline(always)]
    pub fn new(face: Face, faces: &'a CellMask, repeats: &Repeats, space: &'a mut MergeScratch) -> Self {
        let ([first, second, third, fourth], [u, v]) = (&mut space.0, face.plane_axes());
        let words = faces.occupied_words();
        for y in layers_of(words) {
            let joins = |axis: usize| {
                let (here, next, same) = (faces.layers()[y], next(faces, y, axis), repeats.0[axis].layers()[y]);
                each(|word| here[word] & next[word] & same[word])
            };
            (first.layers_mut()[y], second.layers_mut()[y]) = (joins(u), joins(v));
        }
        Self { face, faces, words, along: [first, second], spare: [third, fourth] }
    }

    /// Parts the joins that would lose something of the faces' shades.
    #[inline(always)]
    pub fn part_by_shade(&mut self, shades: &[Shade; TILE_CELLS]) {
        self.retain_among(&CellMask::FULL, |cell, next, side| {
            let shade = shades[cell % TILE_CELLS];
            (shade == shades[next % TILE_CELLS]) & shade.can_stretch()[side]
        });
    }

    /// Parts the joins that start in `cells` and fail `test`. It is given the two cells, and the plane axis as 0 or 1.
    #[inline(always)]
    pub fn retain_among(&mut self, cells: &CellMask, test: impl Fn(usize, usize, usize) -> bool) {
        let words = self.faces.words_shared_with(cells);
        for side in 0..2 {
            let (joins, step) = (&mut *self.along[side], 1 << CELL_SHIFTS[self.face.plane_axes()[side]]);
            for word in set_bits(words) {
                let cut = |bit| u64::from(!test(word << 6 | bit, (word << 6 | bit) + step, side)) << bit;
                joins.0[word] ^= set_bits(joins.0[word] & cells.0[word]).fold(0, |cuts, bit| cuts | cut(bit));
            }
        }
    }

    /// The same for 64 cells at a time. `test` is given the two cells of the first, and returns a bit for each.
    #[inline(always)]
    pub fn retain_words_among(&mut self, cells: &CellMask, test: impl Fn(usize, usize) -> u64) {
        let [u, v] = self.face.plane_axes();
        for word in set_bits(self.words) {
            self.along[0].0[word] &= test(word << 6, (word << 6) + (1 << CELL_SHIFTS[u])) | !cells.0[word];
            self.along[1].0[word] &= test(word << 6, (word << 6) + (1 << CELL_SHIFTS[v])) | !cells.0[word];
        }
    }

    /// Covers the faces with rectangles that cross nothing but joins.
    #[inline(always)]
    pub fn for_each_rectangle(self, mut emit: impl FnMut(Rectangle)) {
        // Runs are upright where they can be, because a sweep through the layers finds their ends.
        let axes = self.face.plane_axes();
        let (run, stack) = if axes[1] == 1 { (1, 0) } else { (0, 1) };
        let (runs, across) = (&*self.along[run], &*self.along[stack]);
        // `stacked` has the first cell of each run that the next one fits on.
        let ([corners, stacked], mut misfit) = (self.spare, [0; 4]);
        let layers = layers_of(self.words);
        for y in layers.clone().rev() {
            let goes_on = runs.layers()[y];
            let came = match axes[run] {
                1 if y == layers.start => [0; 4],
                1 => runs.layers()[(y - 1) & 15],
                axis => following(goes_on, axis),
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
        let (along_u, along_v) = if run == 0 { (runs, &*stacked) } else { (&*stacked, runs) };
        for word in set_bits(self.words) {
            let first_row = (word as u32 & 60) << 4 | (word as u32 & 3) << 14;
            for bit in set_bits(corners.0[word]) {
                let (cell, place) = (word << 6 | bit, first_row | (bit as u32 * 0x101) & 0x300f);
                let (width, height) = (streak(along_u, cell, axes[0]), streak(along_v, cell, axes[1]));
                emit(Rectangle { cell, bits: place | width << 18 | height << 22 });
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
    let (mut count, mut row) = (0, (cell >> 4) as u8);
    while mask.rows()[usize::from(row)] & 1 << (cell & 15) != 0 {
        (count, row) = (count + 1, row.wrapping_add(1 << (CELL_SHIFTS[axis] - 4)));
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coords::{cell_index, cell_offset};
    use bevy::math::IVec3;

    /// Finds runs and stacks them one cell at a time.
    fn naive_rectangles(face: Face, key_at: impl Fn(IVec3) -> Option<u8>) -> Vec<(usize, u32)> {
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
            Some((cell, (at.x | at.y << 6 | at.z << 12 | extent.dot(u) << 18 | extent.dot(v) << 22) as u32))
        };
        (0..TILE_CELLS).filter_map(rectangle).collect()
    }

    #[test]
    fn rectangles_equal_those_found_cell_by_cell() {
        let (mut rng, mut space) = (fastrand::Rng::with_seed(8), MergeScratch::EMPTY);
        for (round, face) in (0..10).flat_map(|round| Face::ALL.map(|face| (round, face))) {
            // Ever fewer holes and odd keys, down to a full tile of one key.
            let rarity = if round == 9 { 0.0 } else { 0.5_f32.powi(round + 1) };
            let layers = if round % 2 == 0 { rng.usize(..8)..rng.usize(7..16) } else { 0..16 };
            let key = |cell: usize| {
                (layers.contains(&(cell >> 8)) && rng.f32() >= rarity).then(|| u8::from(rng.f32() < rarity))
            };
            let keys: Vec<_> = (0..TILE_CELLS).map(key).collect();
            let mut faces = CellMask::EMPTY;
            (0..TILE_CELLS).for_each(|cell| faces.set(cell, keys[cell].is_some()));
            let (mut joins, mut found) = (MergeMasks::new(face, &faces, &Repeats::EVERYWHERE, &mut space), Vec::new());
            joins.retain_among(&CellMask::FULL, |cell, next, _| keys[cell] == keys[next]);
            joins.for_each_rectangle(|rectangle| found.push((rectangle.cell, rectangle.bits)));
            let key_at = |at: IVec3| keys[cell_index(at)].filter(|_| at >> 4 == IVec3::ZERO);
            assert_eq!(found, naive_rectangles(face, key_at), "round {round}, face {face}");
            assert!(round < 9 || found.len() == 16);
        }
    }
}
