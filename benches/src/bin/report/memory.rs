//! A global allocator that can count. Timed runs leave it off, and pay one load of an unchanging flag.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed},
};

pub const MEGABYTE: f64 = 1e6;

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static GROWTH: AtomicIsize = AtomicIsize::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Counting;

#[inline]
fn count(bytes: isize) {
    if IS_COUNTING.load(Relaxed) {
        GROWTH.fetch_add(bytes, Relaxed);
    }
}

// SAFETY: every call goes to `System` with its arguments unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(new_size as isize - layout.size() as isize);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.realloc(pointer, layout, new_size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Runs `work`. If `is_counted`, also returns the bytes by which the heap grew, over all threads.
pub fn growth<T>(is_counted: bool, work: impl FnOnce() -> T) -> (f64, T) {
    GROWTH.store(0, Relaxed);
    IS_COUNTING.store(is_counted, Relaxed);
    let result = work();
    IS_COUNTING.store(false, Relaxed);
    (GROWTH.load(Relaxed) as f64, result)
}
