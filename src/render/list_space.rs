//! Keeps the buffer that holds the lists of all views large enough.
//!
//! Materials bind it, so it can grow only between frames, before anyone knows what the next one needs.

use super::{DrawStats, QuadPool, material::SharedBindings};
use bevy::{prelude::*, render::storage::ShaderBuffer};

const LEAST_BYTES: u64 = 4 << 20;
/// Each word stands for 128 vertex indices, and a draw's base vertex is an `i32`.
const MOST_BYTES: u64 = 64 << 20;
/// A list of all that is in the pool takes about a thirtieth of its bytes, and most views see a small part.
const POOL_BYTES_PER_BYTE: u64 = 8;
/// How many times the latest frame's lists must fit.
const HEADROOM: u64 = 2;

pub(super) fn grow(
    pool: Res<QuadPool>,
    stats: Res<DrawStats>,
    mut shared: ResMut<SharedBindings>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
) -> Result {
    let expected = (pool.capacity_bytes() as u64 / POOL_BYTES_PER_BYTE).max(stats.list_bytes() * HEADROOM);
    let bytes = expected.next_power_of_two().clamp(LEAST_BYTES, MOST_BYTES).min(pool.largest_page_bytes());
    if buffers.get(&shared.lists).is_none_or(|buffer| buffer.buffer_description.size < bytes) {
        buffers.insert(shared.lists.id(), ShaderBuffer::with_size(bytes as usize, default()))?;
        shared.replacements += 1;
    }
    Ok(())
}
