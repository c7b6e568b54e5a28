//! Codes a stack of square layers of palette numbers.
//!
//! A layer or a row may repeat the one below. Otherwise a cell is most likely the one below, west or north of it.

use super::bits::{Coder, Numbers, Odds};

/// Palette entries that get odds of their own. Later ones share the last.
const KINDS: usize = 32;
/// The ways in which a cell's neighbours can agree with each other.
const PATTERNS: usize = 32;

struct Model {
    /// By whether the last layer repeated.
    layer_repeats: [Odds; 2],
    /// By whether the last row repeated, and whether this one did in the layer below.
    row_repeats: [[Odds; 2]; 2],
    by_below: [Guesses; KINDS],
}

/// What is known about the cells that lie on one kind of cell.
#[derive(Clone, Copy)]
struct Guesses {
    is_below: [Odds; PATTERNS],
    /// By whether west and north agree.
    is_west: [Odds; 2],
    is_north: Odds,
    other: Numbers,
}

/// Encodes `cells`, or decodes into them. They are whole layers of `EDGE`×`EDGE`, from the floor up.
pub fn code_grid<const EDGE: usize>(coder: &mut impl Coder, cells: &mut [u16]) {
    let guesses = Guesses {
        is_below: [Odds::EVEN; PATTERNS],
        is_west: [Odds::EVEN; 2],
        is_north: Odds::EVEN,
        other: Numbers::NEW,
    };
    let mut model =
        Model { layer_repeats: [Odds::EVEN; 2], row_repeats: [[Odds::EVEN; 2]; 2], by_below: [guesses; KINDS] };
    let under_floor = vec![0_u16; EDGE * EDGE];
    let mut below = under_floor.as_slice();
    let mut layer_repeated = false;
    let mut rows_repeated = [false; EDGE];
    for layer in cells.chunks_exact_mut(EDGE * EDGE) {
        layer_repeated = coder.code(&mut model.layer_repeats[usize::from(layer_repeated)], *layer == *below);
        if layer_repeated {
            layer.copy_from_slice(below);
        } else {
            model.code_layer(coder, layer, below, &mut rows_repeated);
        }
        below = layer;
    }
}

impl Model {
    fn code_layer<const EDGE: usize>(
        &mut self,
        coder: &mut impl Coder,
        layer: &mut [u16],
        below: &[u16],
        rows_repeated: &mut [bool; EDGE],
    ) {
        let mut last_repeated = false;
        for (z, repeated) in rows_repeated.iter_mut().enumerate() {
            let row = z * EDGE..(z + 1) * EDGE;
            let odds = &mut self.row_repeats[usize::from(last_repeated)][usize::from(*repeated)];
            *repeated = coder.code(odds, layer[row.clone()] == below[row.clone()]);
            last_repeated = *repeated;
            if *repeated {
                layer[row.clone()].copy_from_slice(&below[row]);
                continue;
            }
            for cell in row {
                layer[cell] = self.code_cell::<EDGE>(coder, layer, below, cell);
            }
        }
    }

    /// Of `layer`, a decoder knows only the cells before `cell`.
    #[inline]
    fn code_cell<const EDGE: usize>(
        &mut self,
        coder: &mut impl Coder,
        layer: &[u16],
        below: &[u16],
        cell: usize,
    ) -> u16 {
        let (value, under) = (layer[cell], below[cell]);
        let with_its_below = |near: usize| (layer[near], below[near]);
        let to_north = cell.checked_sub(EDGE).map(with_its_below);
        let to_west = if cell.is_multiple_of(EDGE) { to_north } else { Some(with_its_below(cell - 1)) };
        let (west, under_west) = to_west.unwrap_or((under, under));
        let (north, under_north) = to_north.unwrap_or((west, under_west));
        let is_even_ahead = [cell + 1, cell + EDGE].iter().all(|&near| below.get(near).is_none_or(|&it| it == under));
        let clues = [west == under, north == under, west == under_west, north == under_north, is_even_ahead];
        let pattern = clues.iter().fold(0, |pattern, &clue| pattern * 2 + usize::from(clue));

        let guesses = &mut self.by_below[usize::from(under).min(KINDS - 1)];
        if coder.code(&mut guesses.is_below[pattern], value == under) {
            under
        } else if west != under && coder.code(&mut guesses.is_west[usize::from(west == north)], value == west) {
            west
        } else if north != under && north != west && coder.code(&mut guesses.is_north, value == north) {
            north
        } else {
            guesses.other.code(coder, value)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replication::codec::bits::{Decoder, Encoder};

    #[test]
    fn grids_from_even_to_noisy_come_back() {
        let mut rng = fastrand::Rng::with_seed(3);
        for (noise, kinds) in [(0, 1), (1, 2), (20, 5), (300, 40), (1000, u16::MAX)] {
            let mut cell_at =
                |cell: usize| if rng.u32(..1000) < noise { rng.u16(..kinds) } else { (cell / 700) as u16 };
            let cells: Vec<u16> = (0..16 * 16 * 20).map(&mut cell_at).collect();
            let mut encoder = Encoder::new();
            code_grid::<16>(&mut encoder, &mut cells.clone());
            let bytes = encoder.finish();
            let (mut decoder, mut read) = (Decoder::new(&bytes), vec![0; cells.len()]);
            code_grid::<16>(&mut decoder, &mut read);
            assert!(read == cells && decoder.is_exact(), "with noise {noise}");
        }
    }
}
