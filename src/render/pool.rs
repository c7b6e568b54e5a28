//! Hands out ranges of GPU buffers.

use crate::block::Layer;
use bevy::{prelude::*, render::storage::ShaderBuffer};
use offset_allocator::{Allocation, Allocator};

const FIRST_PAGE_BYTES: u64 = 16 << 20;
const LARGEST_PAGE_BYTES: u64 = 128 << 20;
/// A new page is this many times as large as all before it. Each page costs every view a draw for each layer.
const GROWTH: u64 = 3;
const WORD_BYTES: usize = size_of::<u32>();
/// The bytes that a page needs for each word of a lease. The allocator rounds sizes up by as much as an eighth.
const ROOM_PER_WORD: u64 = WORD_BYTES as u64 + 1;
/// A page's allocator can keep track of one range for each so many bytes, and of a few more.
const BYTES_PER_RANGE: u32 = 512;
const SPARE_RANGES: u32 = 16;
/// A check reads every lease, so debug builds make one after this share of them has changed.
const LEASES_PER_UNCHECKED_CHANGE: usize = 8;

/// The GPU memory that holds all quads. It exists only while terrain can be drawn.
///
/// It grows by adding pages of at most 128 MiB, so growing copies nothing.
#[derive(Resource)]
pub struct QuadPool {
    pages: Vec<Page>,
    largest_page_bytes: u64,
    used_words: usize,
    lease_count: usize,
    unchecked_changes: usize,
}

struct Page {
    buffer: Handle<ShaderBuffer>,
    ranges: Allocator,
    bytes: usize,
    /// Translucent quads have pages of their own: they are drawn in order, and each change of page would cost a draw.
    is_translucent: bool,
}

/// A range of one page.
pub(super) struct Lease {
    pub page: usize,
    range: Allocation,
    words: usize,
}

impl Lease {
    pub fn first_word(&self) -> u32 {
        self.range.offset
    }

    fn end_word(&self) -> usize {
        self.first_word() as usize + self.words
    }
}

impl QuadPool {
    /// The bytes that meshes take up.
    pub fn used_bytes(&self) -> usize {
        self.used_words * WORD_BYTES
    }

    /// The bytes of all pages.
    pub fn capacity_bytes(&self) -> usize {
        self.pages.iter().map(|page| page.bytes).sum()
    }

    /// The number of pages. Each is one buffer and one binding.
    pub fn pages(&self) -> usize {
        self.pages.len()
    }

    pub(super) fn new(binding_limit: u64) -> Self {
        let largest_page_bytes = binding_limit.min(LARGEST_PAGE_BYTES);
        Self { pages: Vec::new(), largest_page_bytes, used_words: 0, lease_count: 0, unchecked_changes: 0 }
    }

    pub(super) fn largest_page_bytes(&self) -> u64 {
        self.largest_page_bytes
    }

    pub(super) fn buffer(&self, page: usize) -> &Handle<ShaderBuffer> {
        &self.pages[page].buffer
    }

    /// None if no page can be that large.
    pub(super) fn lease(&mut self, layer: Layer, words: usize, buffers: &mut Assets<ShaderBuffer>) -> Option<Lease> {
        let room = words as u64 * ROOM_PER_WORD;
        if room > self.largest_page_bytes {
            return None;
        }
        let is_translucent = layer == Layer::Translucent;
        let mut full_bytes = 0;
        for page in 0..self.pages.len() {
            if self.pages[page].is_translucent != is_translucent {
                continue;
            }
            if let Some(lease) = self.lease_in(page, words) {
                return Some(lease);
            }
            full_bytes += self.pages[page].bytes as u64;
        }

        let wanted = (full_bytes * GROWTH).max(FIRST_PAGE_BYTES).max(room.next_power_of_two());
        let bytes = wanted.min(self.largest_page_bytes) as usize;
        let buffer = buffers.add(ShaderBuffer::with_size(bytes, default()));
        let ranges =
            Allocator::with_max_allocs((bytes / WORD_BYTES) as u32, bytes as u32 / BYTES_PER_RANGE + SPARE_RANGES);
        self.pages.push(Page { buffer, ranges, bytes, is_translucent });
        self.lease_in(self.pages.len() - 1, words)
    }

    /// None if that page is too full.
    fn lease_in(&mut self, page: usize, words: usize) -> Option<Lease> {
        let range = self.pages[page].ranges.allocate(words as u32)?;
        self.used_words += words;
        self.lease_count += 1;
        self.unchecked_changes += 1;
        Some(Lease { page, range, words })
    }

    pub(super) fn release(&mut self, lease: Lease) {
        self.used_words -= lease.words;
        self.lease_count -= 1;
        self.unchecked_changes += 1;
        self.pages[lease.page].ranges.free(lease.range);
    }

    pub(super) fn is_check_due(&self) -> bool {
        self.unchecked_changes * LEASES_PER_UNCHECKED_CHANGE > self.lease_count
    }

    /// Panics unless `leases` are exactly those that are out, and each has a range of its own within its page.
    pub(super) fn check_invariants<'a>(&mut self, leases: impl Iterator<Item = &'a Lease>) {
        self.unchecked_changes = 0;
        let mut leases: Vec<_> = leases.collect();
        assert_eq!(leases.len(), self.lease_count, "a lease was dropped without being released");
        assert_eq!(leases.iter().map(|lease| lease.words).sum::<usize>(), self.used_words, "words are miscounted");
        for lease in &leases {
            let page = &self.pages[lease.page];
            assert!(lease.end_word() * WORD_BYTES <= page.bytes, "a lease reaches past page {}", lease.page);
            let reserved = page.ranges.allocation_size(lease.range) as usize;
            assert_eq!(reserved, lease.words, "the allocator disagrees about a lease in page {}", lease.page);
        }
        leases.sort_unstable_by_key(|lease| (lease.page, lease.first_word()));
        for pair in leases.windows(2) {
            let are_apart = pair[0].page != pair[1].page || pair[0].end_word() <= pair[1].first_word() as usize;
            assert!(are_apart, "two leases overlap in page {}", pair[0].page);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leases_never_overlap_and_freed_room_is_used_again() {
        let (mut pool, mut buffers) = (QuadPool::new(1 << 20), Assets::default());
        let (mut rng, mut leases) = (fastrand::Rng::with_seed(11), Vec::new());
        for _ in 0..5000 {
            let layer = Layer::ALL[rng.usize(..3)];
            let lease = pool.lease(layer, rng.usize(5..20_000), &mut buffers).unwrap();
            assert_eq!(pool.pages[lease.page].is_translucent, layer == Layer::Translucent);
            leases.push(lease);
            if leases.len() > 100 {
                pool.release(leases.swap_remove(rng.usize(..100)));
            }
            pool.check_invariants(leases.iter());
        }
        assert!((4..11).contains(&pool.pages()), "{} pages", pool.pages());
        assert!(pool.lease(Layer::Opaque, 1 << 18, &mut buffers).is_none());
        leases.into_iter().for_each(|lease| pool.release(lease));
        assert_eq!(pool.used_bytes(), 0);
    }

    #[test]
    #[should_panic(expected = "without being released")]
    fn the_check_finds_a_lost_lease() {
        let mut pool = QuadPool::new(1 << 20);
        _ = pool.lease(Layer::Opaque, 10, &mut Assets::default());
        pool.check_invariants(core::iter::empty());
    }
}
