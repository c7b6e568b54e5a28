//! Hands out ranges of GPU buffers.

use bevy::{prelude::*, render::storage::ShaderBuffer};
use offset_allocator::{Allocation, Allocator};
use std::sync::Arc;

const FIRST_PAGE_BYTES: u64 = 16 << 20;
const LARGEST_PAGE_BYTES: u64 = 128 << 20;

/// The GPU memory that holds all quads. It exists only while terrain can be drawn.
///
/// It grows by adding pages, each as large as all before it and at most 128 MiB, so growing copies nothing.
#[derive(Resource)]
pub struct QuadPool {
    pages: Vec<Page>,
    largest_page_bytes: u64,
    used_words: usize,
    /// What the GPU has yet to be sent, in order.
    pub(super) writes: Vec<Write>,
}

struct Page {
    buffer: Handle<ShaderBuffer>,
    ranges: Allocator,
    bytes: usize,
}

/// A range of one page.
pub(super) struct Lease {
    pub page: usize,
    range: Allocation,
    words: usize,
}

pub(super) struct Write {
    pub buffer: AssetId<ShaderBuffer>,
    pub first_word: u32,
    pub words: Arc<[u32]>,
}

impl Lease {
    pub fn first_word(&self) -> u32 {
        self.range.offset
    }
}

impl QuadPool {
    /// The bytes that meshes take up.
    pub fn used_bytes(&self) -> usize {
        self.used_words * 4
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
        Self { pages: Vec::new(), largest_page_bytes, used_words: 0, writes: Vec::new() }
    }

    pub(super) fn buffer(&self, page: usize) -> &Handle<ShaderBuffer> {
        &self.pages[page].buffer
    }

    /// None if no page can be that large.
    pub(super) fn lease(&mut self, words: usize, buffers: &mut Assets<ShaderBuffer>) -> Option<Lease> {
        // The allocator rounds sizes up by as much as an eighth.
        let room = words as u64 * 5;
        if room > self.largest_page_bytes {
            return None;
        }
        (0..self.pages.len()).find_map(|page| self.lease_in(page, words)).or_else(|| {
            let wanted = (self.capacity_bytes() as u64).max(FIRST_PAGE_BYTES).max(room.next_power_of_two());
            let bytes = wanted.min(self.largest_page_bytes) as usize;
            let ranges = Allocator::with_max_allocs(bytes as u32 / 4, bytes as u32 / 512 + 16);
            self.pages.push(Page { buffer: buffers.add(ShaderBuffer::with_size(bytes, default())), ranges, bytes });
            self.lease_in(self.pages.len() - 1, words)
        })
    }

    /// None if that page is too full.
    pub(super) fn lease_in(&mut self, page: usize, words: usize) -> Option<Lease> {
        let range = self.pages[page].ranges.allocate(words as u32)?;
        self.used_words += words;
        Some(Lease { page, range, words })
    }

    pub(super) fn release(&mut self, lease: Lease) {
        self.used_words -= lease.words;
        self.pages[lease.page].ranges.free(lease.range);
    }

    pub(super) fn write(&mut self, lease: &Lease, words: Arc<[u32]>) {
        self.writes.push(Write { buffer: self.buffer(lease.page).id(), first_word: lease.first_word(), words });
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
            leases.push(pool.lease(rng.usize(5..20_000), &mut buffers).unwrap());
            if leases.len() > 100 {
                pool.release(leases.swap_remove(rng.usize(..100)));
            }
        }
        leases.sort_by_key(|lease| (lease.page, lease.first_word()));
        let end = |lease: &Lease| (lease.page, lease.first_word() + lease.words as u32);
        assert!(leases.windows(2).all(|pair| end(&pair[0]) <= (pair[1].page, pair[1].first_word())));
        assert!(leases.iter().all(|lease| end(lease).1 <= 1 << 18));
        assert!((4..9).contains(&pool.pages()), "{} pages", pool.pages());
        assert!(pool.lease(1 << 18, &mut buffers).is_none());
        leases.into_iter().for_each(|lease| pool.release(lease));
        assert_eq!(pool.used_bytes(), 0);
    }
}
