//! The cells of one patch of the horizon.

use super::{
    Palette,
    bits::{Coder, Decoder, Encoder, Numbers},
    grid::code_grid,
};
use crate::{
    block::{Biome, Block, BlockError, BlockRegistry},
    generation::{Profile, Span, Survey},
    replication::{error::ProtocolError, protocol::Heights},
};
use serde::{Deserialize, Serialize};

const SIDE: usize = Survey::SIDE as usize;
const CELLS: usize = SIDE * SIDE;
/// Each cell has room for its most spans: the lowest of all cells come first, then the next, and so on.
const SLOTS: usize = CELLS * Profile::MAX_SPANS;

#[derive(Serialize, Deserialize)]
struct Packed {
    fills: Vec<Fill>,
    biomes: Vec<String>,
    coded: Vec<u8>,
}

/// A span without its heights.
#[derive(Serialize, Deserialize)]
struct Fill {
    block: String,
    /// None if it is the same.
    body: Option<String>,
    is_post: bool,
}

/// A patch as numbers.
struct Grids {
    biomes: Vec<u16>,
    /// Counted from 1. An empty slot has 0.
    fills: Vec<u16>,
    /// From the floor.
    tops: Vec<u16>,
    /// The air under each span.
    gaps: Vec<u16>,
}

pub fn encode_patch(cells: &[Profile], heights: Heights, registry: &BlockRegistry) -> Vec<u8> {
    let (mut fills, mut biomes, mut grids) = (Palette::default(), Palette::default(), Grids::new());
    for (cell, profile) in cells.iter().enumerate() {
        grids.biomes[cell] = biomes.number(profile.biome()) as u16;
        let mut below = heights.floor;
        for (slot, span) in slots_of(cell).zip(profile.spans()) {
            grids.fills[slot] = fills.number((span.block, span.body, span.is_post)) as u16 + 1;
            grids.tops[slot] = (span.top - heights.floor) as u16;
            grids.gaps[slot] = (span.bottom - below) as u16;
            below = span.top;
        }
    }
    let mut encoder = Encoder::new();
    grids.code(&mut encoder);

    let name = |block: Block| registry.info(block).state().to_owned();
    let named = |(block, body, is_post): (Block, Block, bool)| Fill {
        block: name(block),
        body: (body != block).then(|| name(body)),
        is_post,
    };
    let packed = Packed {
        fills: fills.entries.into_iter().map(named).collect(),
        biomes: biomes.entries.into_iter().map(|biome| registry.biome_name(biome).to_string()).collect(),
        coded: encoder.finish(),
    };
    postcard::to_stdvec(&packed).expect("it is plain data")
}

pub fn decode_patch(bytes: &[u8], heights: Heights, registry: &BlockRegistry) -> Result<Vec<Profile>, ProtocolError> {
    let packed: Packed = postcard::from_bytes(bytes).map_err(ProtocolError::malformed)?;
    let (mut grids, mut decoder) = (Grids::new(), Decoder::new(&packed.coded));
    grids.code(&mut decoder);
    if !decoder.is_exact() || !grids.fit(&packed, heights) {
        return Err(ProtocolError::malformed("a patch's cells do not fit its world or its names"));
    }

    let look_up = |fill: &Fill| -> Result<Span, BlockError> {
        let block = registry.get_or_keep(&fill.block)?;
        let body = fill.body.as_ref().map_or(Ok(block), |body| registry.get_or_keep(body))?;
        let span = if fill.is_post { Span::post(0..0, block) } else { Span::new(0..0, block) };
        Ok(span.over(body))
    };
    let fills: Result<Vec<Span>, _> = packed.fills.iter().map(look_up).collect();
    let biomes: Result<Vec<Biome>, _> = packed.biomes.iter().map(|name| registry.biome(name)).collect();
    let (fills, biomes) = (fills.map_err(ProtocolError::malformed)?, biomes.map_err(ProtocolError::malformed)?);
    let profile_of = |cell: usize| {
        let mut profile = Profile::default().in_biome(biomes[usize::from(grids.biomes[cell])]);
        for (fill, bottom, top) in grids.spans_of(cell) {
            let mut span = fills[fill];
            (span.bottom, span.top) = (heights.floor + bottom as i32, heights.floor + top as i32);
            profile.push(span);
        }
        profile
    };
    Ok((0..CELLS).map(profile_of).collect())
}

fn slots_of(cell: usize) -> impl Iterator<Item = usize> {
    (cell..SLOTS).step_by(CELLS)
}

impl Grids {
    fn new() -> Self {
        Self { biomes: vec![0; CELLS], fills: vec![0; SLOTS], tops: vec![0; SLOTS], gaps: vec![0; SLOTS] }
    }

    /// The index of each span's fill, and its bottom and top from the floor.
    fn spans_of(&self, cell: usize) -> impl Iterator<Item = (usize, u32, u32)> {
        slots_of(cell).filter(|&slot| self.fills[slot] > 0).scan(0, |below: &mut u32, slot| {
            let (bottom, top) = (*below + u32::from(self.gaps[slot]), u32::from(self.tops[slot]));
            *below = top;
            Some((usize::from(self.fills[slot]) - 1, bottom, top))
        })
    }

    fn fit(&self, packed: &Packed, heights: Heights) -> bool {
        let mut spans = (0..CELLS).flat_map(|cell| self.spans_of(cell));
        packed.fills.len() <= SLOTS
            && packed.biomes.len() <= CELLS
            && self.biomes.iter().all(|&biome| usize::from(biome) < packed.biomes.len())
            && spans.all(|(fill, bottom, top)| fill < packed.fills.len() && bottom < top && top <= heights.count)
    }

    /// Each top is coded as its difference from those of the spans to its west and north that are alike.
    fn code(&mut self, coder: &mut impl Coder) {
        code_grid::<SIDE>(coder, &mut self.biomes);
        code_grid::<SIDE>(coder, &mut self.fills);
        for first in (0..SLOTS).step_by(CELLS) {
            let (mut differences, mut gaps, mut last_top) = (Numbers::NEW, Numbers::NEW, 0);
            for cell in (0..CELLS).filter(|cell| self.fills[first + cell] > 0) {
                let slot = first + cell;
                let top_at = |near: usize| (self.fills[near] == self.fills[slot]).then(|| self.tops[near]);
                let west = if cell.is_multiple_of(SIDE) { None } else { top_at(slot - 1) };
                let north = if cell < SIDE { None } else { top_at(slot - SIDE) };
                let nearest: u16 = west.or(north).unwrap_or(last_top);
                let guess = nearest.midpoint(north.unwrap_or(nearest));
                let difference = unfold(differences.code(coder, fold(self.tops[slot].wrapping_sub(guess) as i16)));
                last_top = guess.wrapping_add_signed(difference);
                self.tops[slot] = last_top;
                self.gaps[slot] = gaps.code(coder, self.gaps[slot]);
            }
        }
    }
}

/// Numbers 0, -1, 1, -2 and so on from 0 up.
fn fold(number: i16) -> u16 {
    ((number << 1) ^ (number >> 15)) as u16
}

fn unfold(folded: u16) -> i16 {
    (folded >> 1) as i16 ^ -((folded & 1) as i16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_comes_back_and_one_cut_short_is_refused() {
        let (registry, heights) = (BlockRegistry::default(), Heights::of(-64..320));
        let blocks = ["stone", "sand", "water", "log"].map(|name| registry.get(name).unwrap());
        let biomes = ["plains", "desert"].map(|name| registry.biome(name).unwrap());
        let mut rng = fastrand::Rng::with_seed(4);
        for most_spans in 1..=Profile::MAX_SPANS as i32 {
            let mut random_profile = || {
                let mut profile = Profile::default().in_biome(biomes[rng.usize(..2)]);
                for level in 0..rng.i32(0..=most_spans) {
                    let top = 320 - (most_spans - 1 - level) * 48 - rng.i32(0..20);
                    let new = if rng.bool() { Span::new } else { Span::post };
                    let span = new((top - rng.i32(1..60)).max(-64)..top, blocks[rng.usize(..4)]);
                    profile.push(span.over(blocks[rng.usize(..2)]));
                }
                profile
            };
            let cells: Vec<_> = (0..CELLS).map(|_| random_profile()).collect();
            let bytes = encode_patch(&cells, heights, &registry);
            assert_eq!(decode_patch(&bytes, heights, &registry), Ok(cells));
            assert!((0..bytes.len()).all(|length| decode_patch(&bytes[..length], heights, &registry).is_err()));
            assert!(decode_patch(&bytes, Heights::of(-64..0), &registry).is_err());
        }
    }
}
