//! One layer's quads, as the GPU gets them. `render/shaders/quads.wgsl` decodes them.
//!
//! | Words | Contents |
//! |---|---|
//! | 1 | the number of quads |
//! | 1 | the number of long quads |
//! | 1 | the [`LayerMeshKind`]. That of a near mesh takes 3 bits, and the number of wide quads follows |
//! | 4 each | the wide quads |
//! | 3 each | the long quads |
//! | 2 each | the short quads |
//! | the rest | the biomes, two to a word |

use super::{
    buffer::QuadBuffer,
    footprint::Footprint,
    quad::{LONG_WORDS, LongQuad, SHORT_WORDS, ShortQuad, WIDE_WORDS, WideQuad},
};
use bevy::math::Vec3;
use core::fmt;
use std::sync::Arc;

/// The places of the header's words.
const QUAD_COUNT: usize = 0;
const LONG_COUNT: usize = 1;
const KIND: usize = 2;
/// The low bits of a near mesh's kind.
const SPAN_BITS: u32 = 3;

/// The quads of one layer of a subchunk, or of a patch of the horizon. There is at least one.
#[derive(Clone, PartialEq)]
pub(crate) struct LayerMesh {
    pub words: Arc<[u32]>,
    pub bounds: [Vec3; 2],
    /// Its quads are single translucent faces whose order depends on the viewer.
    pub needs_sorting: bool,
    /// Empty for the horizon.
    pub(super) footprint: Footprint,
    /// Only with `needs_sorting`, and only in a subchunk of several tiles.
    pub(super) unsplit: Option<Arc<Unsplit>>,
}

/// What splitting a layer into single faces loses. Remeshing some of its tiles needs it, because an
/// edit to one tile can end the need to sort all the others.
#[derive(PartialEq)]
pub(super) struct Unsplit {
    pub quads: QuadBuffer,
    /// How many of the single faces come from long quads. They lie before those of the short ones.
    pub faces_from_long: usize,
}

/// What a layer mesh's header says about its quads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LayerMeshKind {
    /// Tinted by the biomes at the corners of `span`³ tiles; 0 means one biome for all.
    Near { span: u32 },
    /// Each cell is `cell_size` blocks wide.
    Far { cell_size: u32 },
}

impl LayerMeshKind {
    const FAR_FLAG: u32 = 1 << 31;

    fn pack(self) -> u32 {
        match self {
            Self::Near { span } => span,
            Self::Far { cell_size } => cell_size | Self::FAR_FLAG,
        }
    }

    fn unpack(word: u32) -> Self {
        if word & Self::FAR_FLAG == 0 {
            Self::Near { span: word % (1 << SPAN_BITS) }
        } else {
            Self::Far { cell_size: word & !Self::FAR_FLAG }
        }
    }
}

impl LayerMesh {
    pub const HEADER_WORDS: usize = 3;

    /// None if there are no quads.
    pub fn new(
        kind: LayerMeshKind,
        long: &[LongQuad],
        short: &[ShortQuad],
        biomes: &[u32],
        bounds: [Vec3; 2],
    ) -> Option<Self> {
        Self::with_wide_quads(kind, &[], long, short, biomes, bounds)
    }

    /// [`Self::new`] for a near mesh that may have coloured light.
    pub fn with_wide_quads(
        kind: LayerMeshKind,
        wide: &[WideQuad],
        long: &[LongQuad],
        short: &[ShortQuad],
        biomes: &[u32],
        bounds: [Vec3; 2],
    ) -> Option<Self> {
        let count = wide.len() + long.len() + short.len();
        if count == 0 {
            return None;
        }
        let mut header = [0_u32; Self::HEADER_WORDS];
        header[QUAD_COUNT] = count as u32;
        header[LONG_COUNT] = long.len() as u32;
        header[KIND] = kind.pack() | ((wide.len() as u32) << SPAN_BITS);
        let words = concat([&header, wide.as_flattened(), long.as_flattened(), short.as_flattened(), biomes]);
        Some(Self { words, bounds, needs_sorting: false, footprint: Footprint::default(), unsplit: None })
    }

    /// The number of quads.
    pub fn len(&self) -> usize {
        self.words[QUAD_COUNT] as usize
    }

    pub fn kind(&self) -> LayerMeshKind {
        LayerMeshKind::unpack(self.words[KIND])
    }

    fn wide_count(&self) -> usize {
        match self.kind() {
            LayerMeshKind::Near { .. } => (self.words[KIND] >> SPAN_BITS) as usize,
            LayerMeshKind::Far { .. } => 0,
        }
    }

    fn long_count(&self) -> usize {
        self.words[LONG_COUNT] as usize
    }

    /// `count` quads, the first of which lies `skipped_words` after the header.
    fn quads_at<const WORDS: usize>(&self, skipped_words: usize, count: usize) -> &[[u32; WORDS]] {
        let (quads, _) = self.words[Self::HEADER_WORDS + skipped_words..].as_chunks::<WORDS>();
        &quads[..count]
    }

    pub fn wide_quads(&self) -> &[WideQuad] {
        self.quads_at::<WIDE_WORDS>(0, self.wide_count())
    }

    pub fn long_quads(&self) -> &[LongQuad] {
        self.quads_at::<LONG_WORDS>(self.wide_count() * WIDE_WORDS, self.long_count())
    }

    pub fn short_quads(&self) -> &[ShortQuad] {
        let (wide, long) = (self.wide_count(), self.long_count());
        self.quads_at::<SHORT_WORDS>(wide * WIDE_WORDS + long * LONG_WORDS, self.len() - wide - long)
    }

    /// The words of each quad, whatever its length.
    pub(super) fn packed_quads(&self) -> impl Iterator<Item = &[u32]> {
        let wide = self.wide_quads().iter().map(|quad| quad.as_slice());
        let long = self.long_quads().iter().map(|quad| quad.as_slice());
        wide.chain(long).chain(self.short_quads().iter().map(|quad| quad.as_slice()))
    }

    /// The bytes that the quads take, without the header and the biomes.
    pub(super) fn quad_bytes(&self) -> usize {
        size_of_val(self.wide_quads()) + size_of_val(self.long_quads()) + size_of_val(self.short_quads())
    }
}

/// Copies once, where a `Vec` would have to be copied again.
fn concat(parts: [&[u32]; 5]) -> Arc<[u32]> {
    let len: usize = parts.iter().map(|part| part.len()).sum();
    // The exact length of a range lets `collect` allocate the `Arc` directly.
    let mut words: Arc<[u32]> = (0..len).map(|_| 0).collect();
    let mut rest = Arc::get_mut(&mut words).expect("it is new");
    for part in parts {
        rest.split_off_mut(..part.len()).expect("it has room for all").copy_from_slice(part);
    }
    words
}

impl fmt::Debug for LayerMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} quads", self.len())
    }
}
