use super::entry::{Cause, Change, EditId, Entry};
use crate::sync::lock;
use bevy::prelude::*;
use core::time::Duration;
use std::{
    collections::{VecDeque, vec_deque},
    sync::Mutex,
};

/// Entries stay for at least this many frames, so a reader that runs in every frame never lags.
const FRAMES_SPARED: usize = 2;
/// How many entries one step of trimming drops.
const ENTRIES_PER_STEP: usize = 256;

/// A world's recent changes. It is a component of the world, and can be read in a system that also edits.
///
/// [`VoxelChanges`](crate::access::VoxelChanges) is the short way to read it.
#[derive(Component, Default)]
pub struct Journal(Mutex<Log>);

/// A reader's place in one [`Journal`]. The default is its very beginning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct JournalCursor(u64);

/// A reader has missed entries, because it did not read within the [`JournalLimits`].
///
/// Its cursor has moved to the end. It should look at the world afresh, and read on from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a reader of the journal missed {missed} entries; read more often, or raise JournalLimits")]
#[non_exhaustive]
pub struct Lagged {
    /// How many entries it will never see.
    pub missed: u64,
}

/// How much each world's [`Journal`] keeps. The last two frames are always kept, so a huge edit can exceed it briefly.
#[derive(Resource, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct JournalLimits {
    /// Memory. Default: 8 MiB, which is about 130,000 single edits.
    pub bytes: usize,
    /// Real time. Default: 10 seconds.
    pub age: Duration,
}

impl Default for JournalLimits {
    fn default() -> Self {
        Self { bytes: 8 << 20, age: Duration::from_secs(10) }
    }
}

#[derive(Default)]
struct Log {
    entries: VecDeque<Entry>,
    next_seq: u64,
    /// Entries before this one are as good as gone, though their memory may not be freed yet.
    first_kept: u64,
    resets: u64,
    /// Running totals.
    bytes_written: u64,
    bytes_given_up: u64,
    bytes_freed: u64,
    /// The ends of the frames that have entries left, oldest first.
    frames: VecDeque<FrameEnd>,
    frames_ended: usize,
}

struct FrameEnd {
    frame: usize,
    time: Duration,
    next_seq: u64,
    bytes_written: u64,
}

impl JournalCursor {
    /// The `seq` of the next entry that it will read.
    pub fn seq(self) -> u64 {
        self.0
    }
}

impl Journal {
    /// A cursor that will read only what happens from here on. Its `seq` can tag a snapshot of the world.
    pub fn end(&self) -> JournalCursor {
        JournalCursor(lock(&self.0).next_seq)
    }

    /// A cursor at the oldest entry that is still kept.
    pub fn start(&self) -> JournalCursor {
        JournalCursor(lock(&self.0).first_kept)
    }

    /// The entries from `cursor` on, which moves past them.
    pub fn read(&self, cursor: &mut JournalCursor) -> Result<Vec<Entry>, Lagged> {
        Ok(lock(&self.0).unread(cursor)?.cloned().collect())
    }

    /// The memory that its entries take.
    pub fn bytes(&self) -> usize {
        let log = lock(&self.0);
        (log.bytes_written - log.bytes_freed) as usize
    }

    /// How many times it has recorded [`Change::Reset`]. What was read at another count may be of another world.
    pub fn resets(&self) -> u64 {
        lock(&self.0).resets
    }

    /// The id that the next call of [`Self::record`] will give its entries.
    pub(crate) fn next_edit(&self) -> EditId {
        EditId(lock(&self.0).next_seq)
    }

    /// [`Self::read`] without the copies. `visit` must not use the journal.
    pub(crate) fn visit(&self, cursor: &mut JournalCursor, visit: impl FnMut(&Entry)) -> Result<(), Lagged> {
        lock(&self.0).unread(cursor)?.for_each(visit);
        Ok(())
    }

    /// Appends the changes of one edit.
    pub(crate) fn record(&self, cause: Cause, changes: impl IntoIterator<Item = Change>) {
        let mut log = lock(&self.0);
        let edit = EditId(log.next_seq);
        for change in changes {
            let seq = log.next_seq;
            log.next_seq += 1;
            log.resets += u64::from(matches!(change, Change::Reset));
            log.bytes_written += change.bytes() as u64;
            log.entries.push_back(Entry { seq, edit, cause, change });
        }
    }

    /// Ends a frame, and gives up the frames that are past the limits. So edits are always given up whole.
    pub(crate) fn end_frame(&self, time: Duration, limits: &JournalLimits) {
        let log = &mut *lock(&self.0);
        log.frames_ended += 1;
        let seq_before = log.frames.back().map_or(log.first_kept, |last| last.next_seq);
        if log.next_seq > seq_before {
            let Log { frames_ended: frame, next_seq, bytes_written, .. } = *log;
            log.frames.push_back(FrameEnd { frame, time, next_seq, bytes_written });
        }
        while let Some(oldest) = log.frames.front() {
            let is_spared = log.frames_ended - oldest.frame < FRAMES_SPARED;
            let is_too_much = log.bytes_written - log.bytes_given_up > limits.bytes as u64;
            let is_too_old = time.saturating_sub(oldest.time) > limits.age;
            if is_spared || !(is_too_much || is_too_old) {
                break;
            }
            log.first_kept = oldest.next_seq;
            log.bytes_given_up = oldest.bytes_written;
            log.frames.pop_front();
        }
    }

    /// Frees some of the entries that were given up, and returns whether there were any.
    ///
    /// It frees at least as many as the last frame wrote, so that memory stays bounded at any budget.
    pub(crate) fn free_some(&self) -> bool {
        let log = &mut *lock(&self.0);
        let given_up = log.entries.len() - (log.next_seq - log.first_kept) as usize;
        let count = given_up.min(ENTRIES_PER_STEP.max(log.written_in_last_frame()));
        log.bytes_freed += log.entries.drain(..count).map(|entry| entry.change.bytes() as u64).sum::<u64>();
        if count > 0 && log.entries.len() < log.entries.capacity() / 16 {
            log.entries.shrink_to(log.entries.len() * 2);
        }
        count > 0
    }

    /// Says which of its invariants is broken, if any is.
    pub(crate) fn check(&self) -> Result<(), String> {
        let log = lock(&self.0);
        let first = log.next_seq - log.entries.len() as u64;
        let bytes: u64 = log.entries.iter().map(|entry| entry.change.bytes() as u64).sum();
        let first_kept = log.entries.get((log.first_kept.saturating_sub(first)) as usize);
        if !log.entries.iter().map(|entry| entry.seq).eq(first..log.next_seq) || first > log.first_kept {
            Err("the journal has a gap".to_owned())
        } else if first_kept.is_some_and(|entry| entry.edit != EditId(entry.seq)) {
            Err("the journal starts within an edit".to_owned())
        } else if bytes != log.bytes_written - log.bytes_freed {
            Err("the journal has lost count of its bytes".to_owned())
        } else {
            Ok(())
        }
    }
}

impl Log {
    fn unread(&self, cursor: &mut JournalCursor) -> Result<vec_deque::Iter<'_, Entry>, Lagged> {
        let from = core::mem::replace(&mut cursor.0, self.next_seq).min(self.next_seq);
        if from < self.first_kept {
            return Err(Lagged { missed: self.next_seq - from });
        }
        let count = (self.next_seq - from) as usize;
        Ok(self.entries.range(self.entries.len() - count..))
    }

    fn written_in_last_frame(&self) -> usize {
        let mut newest_first = self.frames.iter().rev();
        let Some(last) = newest_first.next().filter(|last| last.frame == self.frames_ended) else { return 0 };
        (last.next_seq - newest_first.next().map_or(self.first_kept, |before| before.next_seq)) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_finds_each_kind_of_damage() {
        let damages: [(&str, fn(&mut Log)); 3] = [
            ("gap", |log| _ = log.entries.remove(1)),
            ("within an edit", |log| log.first_kept = 1),
            ("bytes", |log| log.bytes_written += 1),
        ];
        for (name, damage) in damages {
            let journal = Journal::default();
            journal.record(Cause::Game, vec![Change::Reset; 3]);
            assert_eq!(journal.check(), Ok(()));
            damage(&mut lock(&journal.0));
            assert!(journal.check().unwrap_err().contains(name));
        }
    }
}
