//! Merges visible faces that look alike into rectangles.

use super::quad::Shade;
use crate::{
    coords::{Face, TILE_CELLS},
    simd::each,
    storage::{CellMask, set_bits},
};

/// Per axis, the shift of its coordinate within a cell's index.
pub(super) const SHIFTS: [usize; 3] = [0, 8, 4];

/// Per axis, the cells that hold the same block as the next cell of the tile along it.
pub(super) struct Repeats([CellMask; 3]);

/// For each cell of a layer, the bit of the next cell along `axis`. It means nothing at the tile's far side.
#[inline(always)]
fn next(mask: &CellMask, y: usize, axis: usize) -> [u64; 4] {
    let here @ [_, b, c, d] = mask.layers()[y];
    match axis {
        0 => each(|word| here[word] >> 1),
        1 => mask.layers()[(y + 1) & 15],
        _ => each(|word| here[word] >> 16 | [b, c, d, 0][word] << 48),
    }
}

/// The cells that come after those of `here` along `axis`. `below` is the layer before it.
#[inline(always)]
fn following(here @ [a, b, c, _]: [u64; 4], below: [u64; 4], axis: usize) -> [u64; 4] {
    match axis {
        0 => each(|word| here[word] << 1),
        1 => below,
        _ => each(|word| here[word] << 16 | [0, a, b, c][word] >> 48),
    }
}

impl Repeats {
    /// From the bit planes of a palette's indices.
    #[inline(always)]
    pub fn of(planes: &[CellMask]) -> Self {
        let mut same = [CellMask([0x7fff_7fff_7fff_7fff; 64]), CellMask::FULL, CellMask::FULL];
        same[1].layers_mut()[15] = [0; 4];
        same[2].layers_mut().fill([u64::MAX, u64::MAX, u64::MAX, u64::MAX >> 16]);
        for plane in planes {
            for y in 0..16 {
                for (axis, same) in same.iter_mut().enumerate() {
                    let (here, next, same) = (plane.layers()[y], next(plane, y, axis), &mut same.layers_mut()[y]);
                    *same = each(|word| same[word] & !(here[word] ^ next[word]));
                }
            }
        }
        Self(same)
    }
}

/// A rectangle's first cell, with its width - 1 and height - 1 where a quad has them.
#[derive(Clone, Copy, Default)]
pub(super) struct Rectangle(pub u32);

impl Rectangle {
    #[inline(always)]
    pub fn new(cell: usize, width: usize, height: usize) -> Self {
        Self((cell | (width - 1) << 18 | (height - 1) << 22) as u32)
    }

    #[inline(always)]
    pub fn cell(self) -> usize {
        self.0 as usize % TILE_CELLS
    }
}

/// What must be equal, besides the block, for two faces to merge.
pub(super) trait Key: Copy + Eq {
    /// Whether the face may grow along each of its axes.
    fn can_stretch(self) -> [bool; 2];
}

/// The same light at every corner, as sky | block << 4.
impl Key for u8 {
    #[inline(always)]
    fn can_stretch(self) -> [bool; 2] {
        [true; 2]
    }
}

impl Key for Shade {
    #[inline(always)]
    fn can_stretch(self) -> [bool; 2] {
        Shade::can_stretch(self)
    }
}

/// Covers `faces` with rectangles, and returns the part of `out` that holds them.
#[inline(always)]
pub(super) fn merge<'a, K: Key>(
    face: Face,
    faces: &CellMask,
    repeats: &Repeats,
    key_at: impl Fn(usize) -> K,
    out: &'a mut [Rectangle; TILE_CELLS],
) -> &'a [Rectangle] {
    let [u, v] = face.plane_axes();
    let (same_u, step_u, step_v) = (&repeats.0[u], 1 << SHIFTS[u], 1 << SHIFTS[v]);
    // `continues` has the faces that go on along v. No earlier rectangle can have taken the cells beyond a
    // row without taking the row's, so it never changes. `visible` has the faces that touch one of their block.
    let (mut continues, mut visible, mut below) = (CellMask::EMPTY, CellMask::EMPTY, [0; 4]);
    for y in 0..16 {
        let (here, next_u, next_v) = (faces.layers()[y], next(faces, y, u), next(faces, y, v));
        let joins_u = each(|word| here[word] & next_u[word] & same_u.layers()[y][word]);
        let joins_v = each(|word| here[word] & next_v[word] & repeats.0[v].layers()[y][word]);
        let (after_u, after_v) = (following(joins_u, below, u), following(joins_v, below, v));
        visible.layers_mut()[y] = each(|word| joins_u[word] | joins_v[word] | after_u[word] | after_v[word]);
        (continues.layers_mut()[y], below) = (joins_v, joins_v);
    }
    let mut count = 0;
    let mut emit = |rectangle| {
        out[count % TILE_CELLS] = rectangle;
        count += 1;
    };
    for word in 0..64 {
        set_bits(faces.0[word] & !visible.0[word]).for_each(|bit| emit(Rectangle::new(word << 6 | bit, 1, 1)));
    }
    for word in 0..64 {
        while visible.0[word] != 0 {
            let (bits, bit) = (visible.0[word], visible.0[word].trailing_zeros() as usize);
            let first = word << 6 | bit;
            let key = key_at(first);
            let [along_u, along_v] = key.can_stretch();
            let (mut width, mut height, mut row) = (1, 1, first);
            if u == 0 {
                // A run along x lies within one word.
                let mut joined = (same_u.0[word] & bits >> 1) >> bit;
                while along_u & (joined & 1 == 1) && key_at(first + width) == key {
                    (width, joined) = (width + 1, joined >> 1);
                }
                let run = (1 << width) - 1;
                visible.0[word] = bits ^ run << bit;
                while along_v & (!continues.0[row >> 6 & 63] >> (row & 63) & run == 0)
                    && all_equal(row + step_v, 1, width, key, &key_at)
                {
                    (height, row) = (height + 1, row + step_v);
                    visible.0[row >> 6 & 63] ^= run << (row & 63);
                }
            } else {
                visible.0[word] = bits & (bits - 1);
                let (mut last, mut can_grow) = (first, along_v & continues.get(first));
                while along_u & same_u.get(last) & visible.get(last + step_u) && key_at(last + step_u) == key {
                    (width, last) = (width + 1, last + step_u);
                    visible.set(last, false);
                    can_grow &= continues.get(last);
                }
                while can_grow && all_equal(row + step_v, step_u, width, key, &key_at) {
                    (height, row) = (height + 1, row + step_v);
                    for cell in (0..width).map(|step| row + step * step_u) {
                        visible.set(cell, false);
                        can_grow &= continues.get(cell);
                    }
                }
            }
            emit(Rectangle::new(first, width, height));
        }
    }
    &out[..count]
}

#[inline(always)]
fn all_equal<K: Key>(first: usize, step: usize, count: usize, key: K, key_at: &impl Fn(usize) -> K) -> bool {
    let mut index = 0;
    while key_at(first + index * step) == key {
        index += 1;
        if index == count {
            return true;
        }
    }
    false
}
