//! Sorts short quads by layer without a branch.

use super::{buffer::QuadBuffer, quad::ShortQuad};
use crate::{block::Layer, coords::TILE_CELLS};

/// The bits of each layer's count in [`Staged::counts`].
const COUNT_BITS: usize = u16::BITS as usize;

/// Room in each layer for all the faces of a tile that look one way.
pub(super) struct Staging(Box<[[ShortQuad; TILE_CELLS]; 3]>);

/// A [`Staging`] that is being filled.
pub(super) struct Staged<'a> {
    quads: &'a mut [[ShortQuad; TILE_CELLS]; 3],
    /// All three in one register. Lengths in memory would make each quad wait for the one before.
    counts: u64,
}

impl Staging {
    pub fn new() -> Self {
        Self(Box::new([[ShortQuad::default(); TILE_CELLS]; 3]))
    }

    #[inline(always)]
    pub fn start(&mut self) -> Staged<'_> {
        Staged { quads: &mut self.0, counts: 0 }
    }
}

impl Staged<'_> {
    #[inline(always)]
    pub fn push(&mut self, layer: Layer, quad: ShortQuad) {
        let shift = layer as usize * COUNT_BITS;
        // The remainder drops the other layers' counts, and stands in for a bounds check.
        let count = (self.counts >> shift) as usize % TILE_CELLS;
        self.quads[layer as usize][count] = quad;
        self.counts += 1 << shift;
    }

    /// Adds the quads to their layers' buffers.
    #[inline(always)]
    pub fn finish(self, out: &mut [QuadBuffer; 3]) {
        for (layer, (out, quads)) in out.iter_mut().zip(self.quads).enumerate() {
            let count = usize::from((self.counts >> (layer * COUNT_BITS)) as u16);
            if count > 0 {
                out.short.extend_from_slice(&quads[..count]);
            }
        }
    }
}
