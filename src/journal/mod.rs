//! The record of every change to a world, in order. See [the manual](crate::manual::editing).
//!
//! Edits, sources and streaming write it. Light, colliders, the horizon and the game each read it with a cursor.

mod entry;
mod log;

pub use entry::{BlockEntityEvent, Cause, CellChange, Change, ColumnEvent, EditId, Entry, TileChange};
pub use log::{Journal, JournalCursor, JournalLimits, Lagged};

pub(crate) use entry::ChangedTile;
