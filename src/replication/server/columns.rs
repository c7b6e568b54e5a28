//! Encodes each column once, for all the clients that get it.

use crate::{
    access::Snapshot, block::BlockRegistry, coords::ColumnPos, replication::codec::EncodedColumn, schedule::spawn_task,
};
use bevy::{platform::collections::HashMap, tasks::Task};
use std::sync::{Arc, OnceLock};

/// With more edits than this after it, an encoding is not worth sending again.
const LONGEST_TAIL: usize = 1024;
/// One that nobody has had yet is kept for longer, or a column that is edited in every frame would never be sent.
const LONGEST_UNUSED_TAIL: usize = 256 << 10;

/// An encoding lasts while its column is loaded, and little edited.
#[derive(Default)]
pub struct Encodings(HashMap<ColumnPos, Encoding>);

pub struct Encoding {
    result: Arc<OnceLock<EncodedColumn>>,
    /// Dropping it cancels the work.
    _task: Task<()>,
    /// The framed edits since its snapshot.
    pub tail: Vec<u8>,
    pub is_used: bool,
}

impl Encoding {
    pub fn finished(&self) -> Option<&EncodedColumn> {
        self.result.get()
    }
}

impl Encodings {
    pub fn get_mut(&mut self, column: ColumnPos) -> Option<&mut Encoding> {
        self.0.get_mut(&column)
    }

    pub fn start(&mut self, column: ColumnPos, snapshot: Snapshot, registry: BlockRegistry) {
        let result = Arc::new(OnceLock::new());
        let slot = result.clone();
        let encode = async move { _ = slot.set(EncodedColumn::of(&snapshot, &registry)) };
        let task = spawn_task(encode);
        self.0.insert(column, Encoding { result, _task: task, tail: Vec::new(), is_used: false });
    }

    pub fn contains(&self, column: ColumnPos) -> bool {
        self.0.contains_key(&column)
    }

    pub fn is_unused(&self, column: ColumnPos) -> bool {
        self.0.get(&column).is_some_and(|encoding| !encoding.is_used)
    }

    pub fn add_edits(&mut self, column: ColumnPos, framed: &[u8]) {
        let Some(encoding) = self.0.get_mut(&column) else { return };
        let longest = if encoding.is_used { LONGEST_TAIL } else { LONGEST_UNUSED_TAIL };
        if encoding.tail.len() + framed.len() <= longest {
            encoding.tail.extend_from_slice(framed);
        } else {
            self.forget(column);
        }
    }

    pub fn forget(&mut self, column: ColumnPos) {
        self.0.remove(&column);
    }
}
