//! Sorts two-word quads by layer without a branch.

use super::buffer::QuadBuffer;
use crate::{block::Layer, coords::TILE_CELLS};

/// Room in each layer for all the faces of a tile that look one way.
pub(super) struct Staging(Box<[[[u32; 2]; TILE_CELLS]; 3]>);

pub(super) struct Staged<'a> {
    quads: &'a mut [[[u32; 2]; TILE_CELLS]; 3],
    /// Sixteen bits for each layer. Lengths in memory would make each quad wait for the one before.
    counts: u64,
}

impl Staging {
    pub fn new() -> Self {
        Self(Box::new([[[0; 2]; TILE_CELLS]; 3]))
    }

    #[inline(always)]
    pub fn start(&mut self) -> Staged<'_> {
        Staged { quads: &mut self.0, counts: 0 }
    }
}

impl Staged<'_> {
    #[inline(always)]
    pub fn push(&mut self, layer: Layer, quad: [u32; 2]) {
        let shift = layer as usize * 16;
        self.quads[layer as usize][(self.counts >> shift) as usize % TILE_CELLS] = quad;
        self.counts += 1 << shift;
    }

    #[inline(always)]
    pub fn finish(self, out: &mut [QuadBuffer; 3]) {
        for (layer, (out, quads)) in out.iter_mut().zip(self.quads).enumerate() {
            let count = usize::from((self.counts >> (layer * 16)) as u16);
            if count > 0 {
                out.short.extend_from_slice(&quads[..count]);
            }
        }
    }
}
