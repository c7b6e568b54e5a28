//! Palette indices in arrays of longs.

use super::error::{Parsed, damaged};

pub(super) const WIDEST_INDEX_BITS: usize = 15;

/// How one kind of array is packed.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    pub count: usize,
    pub min_bits: usize,
    /// Before 1.16, an index could continue in the next long.
    pub spans: bool,
}

impl Packing {
    pub const BLOCKS: Self = Self { count: 4096, min_bits: 4, spans: false };
    pub const BIOMES: Self = Self { count: 64, min_bits: 1, spans: false };
    pub const BIOMES_PER_BLOCK: Self = Self { count: 4096, min_bits: 1, spans: false };

    fn bits(self, palette_len: usize) -> usize {
        (palette_len.next_power_of_two().ilog2() as usize).max(self.min_bits)
    }

    fn longs_needed(self, bits: usize) -> usize {
        if self.spans { (self.count * bits).div_ceil(64) } else { self.count.div_ceil(64 / bits) }
    }

    /// The width of the indices in this many longs. Some writers use wider ones than their palette needs.
    pub fn stored_bits(self, longs: usize, palette_len: usize) -> Option<usize> {
        (self.bits(palette_len)..=WIDEST_INDEX_BITS).find(|&bits| self.longs_needed(bits) == longs)
    }

    /// None for a palette of one entry, which needs no data.
    pub fn pack(self, indices: &[u16], palette_len: usize) -> Option<Vec<i64>> {
        let bits = self.bits(palette_len);
        let long = |indices: &[u16]| indices.iter().rev().fold(0, |long, &index| long << bits | i64::from(index));
        (palette_len > 1).then(|| indices.chunks(64 / bits).map(long).collect())
    }

    pub fn unpack(self, longs: &[i64], palette_len: usize) -> Parsed<Vec<u16>> {
        if palette_len == 1 {
            return Ok(vec![0; self.count]);
        }
        let Some(bits) = self.stored_bits(longs.len(), palette_len) else {
            return Err(damaged(format!(
                "a palette of {palette_len} entries needs {} longs of data, but has {}",
                self.longs_needed(self.bits(palette_len)),
                longs.len()
            )));
        };
        let (mask, mut indices) = ((1 << bits) - 1, Vec::with_capacity(self.count + 64));
        if self.spans {
            let long = |index: usize| longs.get(index).map_or(0, |&long| u128::from(long as u64));
            indices.extend(
                (0..self.count)
                    .map(|index| index * bits)
                    .map(|bit| ((long(bit / 64) | long(bit / 64 + 1) << 64) >> (bit % 64)) as u16 & mask),
            );
        } else {
            longs
                .iter()
                .for_each(|&long| indices.extend((0..64 / bits).map(|slot| (long >> (slot * bits)) as u16 & mask)));
            indices.truncate(self.count);
        }
        match indices.iter().max() {
            Some(&index) if usize::from(index) >= palette_len => {
                Err(damaged(format!("index {index} is past a palette of {palette_len} entries")))
            }
            _ => Ok(indices),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indices_take_four_bits_or_more_and_never_span() {
        for (states, longs) in [(1, 0), (2, 256), (16, 256), (17, 342), (33, 410), (65, 456), (2048, 820), (4096, 820)]
        {
            let indices: Vec<u16> = (0..4096).map(|cell| cell * 7 % states).collect();
            let packed = Packing::BLOCKS.pack(&indices, states.into());
            assert_eq!((packed.is_some(), packed.as_ref().map_or(0, Vec::len)), (states > 1, longs));
            assert_eq!(Packing::BLOCKS.unpack(&packed.unwrap_or_default(), states.into()).unwrap(), indices);
        }
        assert_eq!(Packing::BIOMES.pack(&[1; 64], 2), Some(vec![-1]));
    }
}
