//! What stands at one x and z, as the horizon sees it.

use super::survey::Surface;
use crate::block::{Biome, Block};
use core::ops::Range;
use smallvec::SmallVec;

/// An unbroken stretch of ground, leaves, glass or fluid at one x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// The height of its lowest block.
    pub bottom: i32,
    /// The first height above it.
    pub top: i32,
    /// Its highest block, which decides how it is drawn. One that only gives light, as a torch does, lights the land.
    pub block: Block,
    /// What its cliffs and its underside show.
    pub body: Block,
    /// Whether it is one block wide however wide its cell is, as a trunk is.
    pub is_post: bool,
}

impl Span {
    /// One block all the way through.
    pub fn new(heights: Range<i32>, block: Block) -> Self {
        Self { bottom: heights.start, top: heights.end, block, body: block, is_post: false }
    }

    /// From the world's floor up to, but not including, `top`.
    pub fn ground(top: i32, block: Block) -> Self {
        Self::new(i32::MIN..top, block)
    }

    /// One block wide.
    pub fn post(heights: Range<i32>, block: Block) -> Self {
        Self { is_post: true, ..Self::new(heights, block) }
    }

    /// Sets `body`.
    pub fn over(self, body: Block) -> Self {
        Self { body, ..self }
    }
}

/// The spans at one x and z, with air between them. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    spans: SmallVec<[Span; 3]>,
    biome: Biome,
}

impl Profile {
    /// The most spans that one holds.
    pub const MAX_SPANS: usize = 8;

    /// Adds a span on top, without the part of it that is not above the others.
    ///
    /// Past [`Self::MAX_SPANS`], the thinnest between the lowest and the highest is left out.
    #[inline]
    pub fn push(&mut self, mut span: Span) {
        span.bottom = self.spans.last().map_or(span.bottom, |below| span.bottom.max(below.top));
        if span.bottom >= span.top {
            return;
        }
        if self.spans.len() == Self::MAX_SPANS {
            let thickness = |index: &usize| self.spans[*index].top.abs_diff(self.spans[*index].bottom);
            let thinnest = (1..Self::MAX_SPANS).min_by_key(thickness).expect("there are several");
            self.spans.remove(thinnest);
        }
        self.spans.push(span);
    }

    /// [`Self::push`], for chaining.
    pub fn with(mut self, span: Span) -> Self {
        self.push(span);
        self
    }

    /// Sets the biome.
    pub fn in_biome(self, biome: Biome) -> Self {
        Self { biome, ..self }
    }

    /// From the bottom up. None is empty, and no two overlap.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The biome, for its colours.
    pub fn biome(&self) -> Biome {
        self.biome
    }

    /// [`Self::clip`], for chaining.
    pub(crate) fn within(mut self, heights: &Range<i32>) -> Self {
        self.clip(heights);
        self
    }

    /// Removes what lies outside `heights`.
    #[inline]
    pub(crate) fn clip(&mut self, heights: &Range<i32>) {
        let mut loses_any = false;
        for span in &mut self.spans {
            (span.bottom, span.top) = (span.bottom.max(heights.start), span.top.min(heights.end));
            loses_any |= span.bottom >= span.top;
        }
        if loses_any {
            self.spans.retain(|span| span.bottom < span.top);
        }
    }
}

/// Pushes the spans in turn.
impl FromIterator<Span> for Profile {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        let mut profile = Self::default();
        spans.into_iter().for_each(|span| profile.push(span));
        profile
    }
}

/// Solid from the floor up.
impl From<Surface> for Profile {
    #[inline]
    fn from(surface: Surface) -> Self {
        let ground = Span::ground(surface.y.saturating_add(1), surface.block);
        let fluid = surface.fluid.filter(|&(y, _)| y.saturating_add(1) > ground.top);
        let above = fluid.map_or(ground, |(y, fluid)| Span::new(ground.top..y.saturating_add(1), fluid));
        let count = 1 + usize::from(fluid.is_some());
        Self { spans: SmallVec::from_buf_and_len([ground, above, above], count), biome: surface.biome }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_spans_end_up_in_order_and_keep_the_ground_and_the_skyline() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in 1..40 {
            let mut profile = Profile::default().with(Span::ground(0, Block::AIR));
            let mut skyline = 0;
            for step in 0..count {
                let bottom = step * 8 + rng.i32(-10..10);
                let span = Span::new(bottom..bottom + rng.i32(-2..9), Block::AIR);
                skyline = if span.bottom < span.top { skyline.max(span.top) } else { skyline };
                profile.push(span);
            }
            let spans = profile.spans();
            assert!(spans.len() <= Profile::MAX_SPANS && spans.iter().all(|span| span.bottom < span.top));
            assert!(spans.windows(2).all(|pair| pair[0].top <= pair[1].bottom));
            assert_eq!((spans[0].top, spans[spans.len() - 1].top), (0, skyline));
        }
    }
}
