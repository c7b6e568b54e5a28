//! What a soak holds at its checkpoints. The memory is that of the whole process, so a soak must run alone.

use std::fs;

#[derive(Default)]
pub struct Footprints {
    entities: Vec<usize>,
    /// Empty where the system does not tell it.
    resident_bytes: Vec<usize>,
}

impl Footprints {
    /// Notes one checkpoint, and describes it.
    pub fn take(&mut self, entities: usize) -> String {
        let bytes = resident_memory();
        self.entities.push(entities);
        self.resident_bytes.extend(bytes);
        let size = bytes.map_or("memory unknown".to_owned(), |bytes| format!("{} MiB", bytes >> 20));
        format!("{entities} entities, {size}")
    }

    /// The first third of the checkpoints is left out, since caches and the allocator are still filling up.
    #[track_caller]
    pub fn assert_level(&self) {
        let Self { entities, resident_bytes } = self;
        assert!(entities.len().is_multiple_of(3), "the checkpoints must divide into thirds");
        let third = entities.len() / 3;
        assert!(entities[third..].iter().all(|&count| count == entities[third]), "entities: {entities:?}");
        let peaks: Vec<_> = resident_bytes.chunks(third).filter_map(|part| part.iter().max().copied()).collect();
        if let [_, middle, last] = peaks[..] {
            assert!(last <= middle + middle / 10 + (16 << 20), "resident bytes keep growing: {resident_bytes:?}");
        }
    }
}

fn resident_memory() -> Option<usize> {
    let pages: usize = fs::read_to_string("/proc/self/statm").ok()?.split_whitespace().nth(1)?.parse().ok()?;
    Some(pages * 4096)
}
