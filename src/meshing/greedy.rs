//! Greedy meshing: merges visible faces that look alike into rectangles, a whole y-layer at a time.
//!
//! Faces merge into *runs* along one axis, and runs with the same two ends *stack* along the other.

use super::{
    cell_list::CellList,
    face_shade::FaceShade,
    quad::Place,
    repeats::Repeats,
    shifts::{next_along, next_in_y_layer, previous_in_y_layer},
    tile_bits::{ROW_CELLS, X, Y, Y_LAYER_WORDS, cell_at_bit, stride},
};
use crate::{
    coords::{Face, TILE_CELLS},
    simd::each,
    storage::{CellMask, layers_of, set_bits},
};
use core::ops::Range;

/// Faces that make one quad.
#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    /// The index of its first cell.
    pub cell: usize,
    /// Within the tile.
    pub place: Place,
}

/// Room for the work of one [`MergeMasks`]. It is never cleared, so the y-layers without faces hold leftovers.
pub(super) struct MergeScratch {
    masks: [CellMask; 4],
    list: CellList,
}

impl MergeScratch {
    pub const EMPTY: Self = Self { masks: [CellMask::EMPTY; 4], list: CellList::EMPTY };
}

/// The faces of a tile that look one way, and which of them may share a quad.
pub(super) struct MergeMasks<'a> {
    face: Face,
    faces: &'a CellMask,
    /// A bit for each word of `faces` that has any.
    pub occupied_words: u64,
    /// For each of the face's two edges, the faces that may merge with the next one along it.
    along: [&'a mut CellMask; 2],
    spare: [&'a mut CellMask; 2],
    list: &'a mut CellList,
}

impl<'a> MergeMasks<'a> {
    /// Lets every face merge with those of the same block that touch it.
    #[inline(always)]
    pub fn new(face: Face, faces: &'a CellMask, repeats: &Repeats, scratch: &'a mut MergeScratch) -> Self {
        let MergeScratch { masks: [along_u, along_v, first_spare, second_spare], list } = scratch;
        let [u, v] = face.plane_axes();
        let occupied_words = faces.occupied_words();
        for y in layers_of(occupied_words) {
            let merges = |axis: usize| {
                let here = faces.layers()[y];
                let next = next_along(faces, y, axis);
                let same_block = repeats.y_layer(axis, y);
                each(|word| here[word] & next[word] & same_block[word])
            };
            let [merges_u, merges_v] = [merges(u), merges(v)];
            along_u.layers_mut()[y] = merges_u;
            along_v.layers_mut()[y] = merges_v;
        }
        Self { face, faces, occupied_words, along: [along_u, along_v], spare: [first_spare, second_spare], list }
    }

    /// The y-layers from the lowest face to the highest.
    #[inline(always)]
    pub fn heights(&self) -> Range<usize> {
        layers_of(self.occupied_words)
    }

    /// Keeps only the merges that lose nothing of the faces' shades.
    #[inline(always)]
    pub fn retain_equal_shades<const PAIRS: usize>(&mut self, shades: &[FaceShade<PAIRS>; TILE_CELLS]) {
        self.retain_among(&CellMask::FULL, |cell, next, edge| {
            // The remainders stand in for bounds checks, and `&` for a branch.
            let shade = shades[cell % TILE_CELLS];
            (shade == shades[next % TILE_CELLS]) & shade.can_stretch()[edge]
        });
    }

    /// Keeps only the merges whose two faces can both stretch toward each other. `can_stretch` is given an edge and
    /// a word, and returns a bit for each of its cells.
    #[inline(always)]
    pub fn retain_stretching(&mut self, can_stretch: impl Fn(usize, usize) -> u64) {
        let [u, v] = self.face.plane_axes();
        for (edge, axis) in [(0_usize, u), (1, v)] {
            let cells = &mut *self.spare[edge];
            for word in set_bits(self.occupied_words) {
                cells.0[word] = can_stretch(edge, word);
            }
            for y in layers_of(self.occupied_words) {
                let here = cells.layers()[y];
                let next = next_along(cells, y, axis);
                let merges = self.along[edge].layers()[y];
                self.along[edge].layers_mut()[y] = each(|word| merges[word] & here[word] & next[word]);
            }
        }
    }

    /// Of the merges that start in `cells`, keeps those that pass `test`. It is given the two cells,
    /// and the edge along which they merge, as 0 or 1.
    #[inline(always)]
    pub fn retain_among(&mut self, cells: &CellMask, test: impl Fn(usize, usize, usize) -> bool) {
        let words = self.faces.words_shared_with(cells);
        for edge in 0..2 {
            let merges = &mut *self.along[edge];
            let step = stride(self.face.plane_axes()[edge]);
            for word in set_bits(words) {
                let failure = |bit: usize| {
                    let cell = cell_at_bit(word, bit);
                    u64::from(!test(cell, cell + step, edge)) << bit
                };
                let tested = merges.0[word] & cells.0[word];
                merges.0[word] ^= set_bits(tested).fold(0, |failures, bit| failures | failure(bit));
            }
        }
    }

    /// [`Self::retain_among`] for a word at a time. `test` is given the two cells of the word's first
    /// bit, and returns a bit for each of the 64.
    #[inline(always)]
    pub fn retain_words_among(&mut self, cells: &CellMask, test: impl Fn(usize, usize) -> u64) {
        let [u, v] = self.face.plane_axes();
        for word in set_bits(self.occupied_words) {
            let first = cell_at_bit(word, 0);
            self.along[0].0[word] &= test(first, first + stride(u)) | !cells.0[word];
            self.along[1].0[word] &= test(first, first + stride(v)) | !cells.0[word];
        }
    }

    /// Divides the faces into rectangles, within which all may merge.
    #[inline(always)]
    pub fn for_each_rectangle(self, mut emit: impl FnMut(Rectangle)) {
        let axes = self.face.plane_axes();
        // Runs are upright where they can be, because a sweep through the y-layers finds their ends.
        let run_edge = if axes[1] == Y { 1 } else { 0 };
        let stack_edge = 1 - run_edge;
        let runs = AxisMerges { axis: axes[run_edge], mask: &*self.along[run_edge] };
        let across = AxisMerges { axis: axes[stack_edge], mask: &*self.along[stack_edge] };
        let [first_cells, stacked] = self.spare;
        stack_runs(self.faces, layers_of(self.occupied_words), runs, across, stacked, first_cells);

        let stacked = &*stacked;
        let [along_u, along_v] = if run_edge == 0 { [runs.mask, stacked] } else { [stacked, runs.mask] };
        // Where blocks or light change from cell to cell, nothing needs measuring.
        let merged_in = |word: usize| first_cells.0[word] & (along_u.0[word] | along_v.0[word]);
        let any_merged = set_bits(self.occupied_words).any(|word| merged_in(word) != 0);
        for &cell in self.list.fill(first_cells, self.occupied_words) {
            let cell = usize::from(cell) % TILE_CELLS;
            let mut place = Place::of_cell(cell);
            if any_merged {
                place = place.stretched(streak(along_u, cell, axes[0]), streak(along_v, cell, axes[1]));
            }
            emit(Rectangle { cell, place });
        }
    }
}

/// The faces that may merge with the next one along an axis.
#[derive(Clone, Copy)]
struct AxisMerges<'a> {
    axis: usize,
    mask: &'a CellMask,
}

/// Finds the runs that stack. `stacked` gets the first cell of each run that the next one fits on, and
/// `first_cells` that of each run that starts a rectangle. Runs lie along x or y, and stack along x or z.
#[inline(always)]
fn stack_runs(
    faces: &CellMask,
    heights: Range<usize>,
    runs: AxisMerges,
    across: AxisMerges,
    stacked: &mut CellMask,
    first_cells: &mut CellMask,
) {
    // The cells from which on their run does not match the next. Upright runs carry it down from above.
    let mut misfit = [0; Y_LAYER_WORDS];
    for y in heights.clone().rev() {
        let continues = runs.mask.layers()[y];
        let is_continuation = match runs.axis {
            // The y-layer below holds leftovers.
            Y if y == heights.start => [0; Y_LAYER_WORDS],
            Y => runs.mask.layers()[(y - 1) % ROW_CELLS],
            axis => previous_in_y_layer(continues, axis),
        };
        let next_continues = next_in_y_layer(continues, across.axis);
        let next_is_continuation = next_in_y_layer(is_continuation, across.axis);
        let differs = each(|word| {
            let cannot_merge = !across.mask.layers()[y][word];
            let ends_differ = continues[word] ^ next_continues[word];
            let starts_differ = is_continuation[word] ^ next_is_continuation[word];
            cannot_merge | ends_differ | starts_differ
        });
        // A run fits only if all its cells do, so each cell's verdict is carried back to the first.
        misfit = match runs.axis {
            Y => each(|word| differs[word] | (misfit[word] & continues[word])),
            _ => each(|word| spread_back(differs[word], continues[word])),
        };
        let run_starts = each(|word| faces.layers()[y][word] & !is_continuation[word]);
        let fits = each(|word| run_starts[word] & !misfit[word]);
        let lies_on_another = previous_in_y_layer(fits, across.axis);
        stacked.layers_mut()[y] = fits;
        first_cells.layers_mut()[y] = each(|word| run_starts[word] & !lies_on_another[word]);
    }
}

/// Copies each bit of `bits` to the lower ones of its run. Doubling the reach covers a row in four steps.
#[inline(always)]
fn spread_back(mut bits: u64, mut continues: u64) -> u64 {
    for reach in [1, 2, 4, 8] {
        bits |= bits >> reach & continues;
        continues &= continues >> reach;
    }
    bits
}

/// How many cells are set without a gap, from `cell` on along `axis`. None at the tile's far side may be.
#[inline(always)]
fn streak(mask: &CellMask, cell: usize, axis: usize) -> u32 {
    /// Most streaks are shorter. Measuring those without a branch spares the processor a guess.
    const PROBES: u8 = 3;

    let x = cell % ROW_CELLS;
    let row_step: u8 = (stride(axis) / ROW_CELLS) as u8;
    // A byte indexes the 256 rows without a bounds check.
    let row_at = |steps: u8| mask.rows()[usize::from(((cell / ROW_CELLS) as u8).wrapping_add(steps * row_step))];
    if axis == X {
        return (u32::from(row_at(0)) >> x).trailing_ones();
    }
    let (mut unbroken, mut count) = (1_u32 << x, 0);
    for steps in 0..PROBES {
        unbroken &= u32::from(row_at(steps));
        count += unbroken;
    }
    let mut count = count >> x;
    while unbroken != 0 && u32::from(row_at(count as u8)) & unbroken != 0 {
        count += 1;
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
            let (mut merges, mut found) = (MergeMasks::new(face, &faces, &Repeats::EVERYWHERE, &mut space), Vec::new());
            merges.retain_among(&CellMask::FULL, |cell, next, _| keys[cell] == keys[next]);
            merges.for_each_rectangle(|rectangle| found.push((rectangle.cell, rectangle.place.0)));
            let key_at = |at: IVec3| keys[cell_index(at)].filter(|_| at >> 4 == IVec3::ZERO);
            assert_eq!(found, naive_rectangles(face, key_at), "round {round}, face {face}");
            assert!(round < 9 || found.len() == 16);
        }
    }
}
