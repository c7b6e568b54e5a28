//! A view's list, as the GPU gets it. `find_quad` in `shaders/quads.wgsl` reads it.
//!
//! The vertex shader knows only the number of its quad among all that the view draws. A *signpost* for every 32 quads
//! leads it to a run, from which it steps on to its own. So runs have any length, and no quad is padding.
//!
//! | Words | Contents |
//! |---|---|
//! | 1 for each signpost | The words from here to a run: 24 bits. That run's quads before the signpost: the low 8 |
//! | 2 for each run | Its slice's address. Then its first quad in the slice: 24 bits, and its quads - 1: the low 8 |
//!
//! No word depends on where the list lies in its buffer.

use super::slices::Slice;
use bevy::prelude::*;
use core::ops::Range;

pub(in crate::render) const QUADS_PER_SIGNPOST: u32 = 32;
/// The low bits of a word, which count quads within a run.
pub(super) const COUNT_BITS: u32 = 8;
const LONGEST_RUN: u32 = 1 << COUNT_BITS;
const SIGNPOSTS_PER_RUN: usize = (LONGEST_RUN / QUADS_PER_SIGNPOST) as usize;
const WORDS_PER_RUN: usize = 2;

#[derive(Default)]
pub(in crate::render) struct RunList {
    pub words: Vec<u32>,
    /// In the order of drawing.
    pub stretches: Vec<Stretch>,
    /// The source of each slice in it, and how many quads that gives.
    pub sources: Vec<(Entity, u32)>,
}

/// Consecutive quads of a list, which one anchor draws.
pub(in crate::render) struct Stretch {
    pub anchor: Entity,
    pub quads: Range<u32>,
}

#[derive(Default)]
pub(super) struct RunWriter {
    /// Until the list is finished, they count words from the first run.
    signposts: Vec<u32>,
    runs: Vec<u32>,
    stretches: Vec<Stretch>,
    sources: Vec<(Entity, u32)>,
    quad_count: u32,
}

impl RunWriter {
    /// With room for so many slices of usual size.
    pub fn with_capacity(slices: usize) -> Self {
        const USUAL_RUNS: usize = 4;
        const USUAL_SIGNPOSTS: usize = 10;
        Self {
            signposts: Vec::with_capacity(slices * (USUAL_SIGNPOSTS + USUAL_RUNS * WORDS_PER_RUN)),
            runs: Vec::with_capacity(slices * USUAL_RUNS * WORDS_PER_RUN),
            sources: Vec::with_capacity(slices),
            ..default()
        }
    }

    /// Adds some ranges of a slice's quads.
    pub fn push_slice(&mut self, anchor: Entity, slice: &Slice, ranges: impl Iterator<Item = Range<u32>>) {
        let quads_before = self.quad_count;
        for quads in ranges {
            for first in quads.clone().step_by(LONGEST_RUN as usize) {
                self.push_run(slice.address, first, (quads.end - first).min(LONGEST_RUN));
            }
        }
        if self.quad_count == quads_before {
            return;
        }
        self.sources.push((slice.id.source, self.quad_count - quads_before));
        match self.stretches.last_mut() {
            Some(stretch) if stretch.anchor == anchor => stretch.quads.end = self.quad_count,
            _ => self.stretches.push(Stretch { anchor, quads: quads_before..self.quad_count }),
        }
    }

    #[inline]
    fn push_run(&mut self, address: u32, first: u32, length: u32) {
        let before_signpost = self.signposts.len() as u32 * QUADS_PER_SIGNPOST - self.quad_count;
        let first_signpost = ((self.runs.len() as u32) << COUNT_BITS) | before_signpost;
        self.quad_count += length;
        // Writing as many as a run can have and dropping the rest is faster than a loop whose end is hard to predict.
        let most: [u32; SIGNPOSTS_PER_RUN] =
            core::array::from_fn(|index| first_signpost + index as u32 * QUADS_PER_SIGNPOST);
        self.signposts.extend_from_slice(&most);
        self.signposts.truncate(self.quad_count.div_ceil(QUADS_PER_SIGNPOST) as usize);
        self.runs.extend([address, (first << COUNT_BITS) | (length - 1)]);
    }

    pub fn finish(self) -> RunList {
        let mut words = self.signposts;
        for (words_to_runs, signpost) in (1_u32..).zip(words.iter_mut().rev()) {
            // A list so long that this wraps fits in no buffer, and is never drawn.
            *signpost = signpost.wrapping_add(words_to_runs << COUNT_BITS);
        }
        words.extend_from_slice(&self.runs);
        RunList { words, stretches: self.stretches, sources: self.sources }
    }
}
