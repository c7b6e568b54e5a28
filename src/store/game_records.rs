//! The records that a store keeps beside its columns: keyed values, and pages of entities.

use super::{
    StoreError,
    backend::StoreKey,
    buffer::BufferedStore,
    codec::{seal, unseal},
    components::Components,
    contents::existing,
    schema::{EntitiesV2, EntityV2, PoseV2, ValueV2},
    values::Values,
};
use crate::coords::ColumnPos;
use bevy::{
    log::warn,
    platform::collections::{HashMap, HashSet},
};
use std::{collections::BTreeSet, sync::Arc};

/// A [`SavedWithChunk`](super::SavedWithChunk) entity in its saved form.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StoredEntity {
    pub(super) pose: PoseV2,
    pub(super) components: Components,
}

/// Some of the entities of a column, by the number of their record.
pub(crate) type Page = (u32, Result<Vec<StoredEntity>, StoreError>);

pub(super) enum GameRecord {
    Value(Arc<ValueV2>),
    Entities(ColumnPos, Vec<StoredEntity>),
}

pub(super) type PendingRecords = HashMap<StoreKey, Arc<GameRecord>>;

#[derive(Default)]
pub(crate) struct GameRecords {
    pub values: Values,
    pub(super) pending: PendingRecords,
    /// The keys of those that the store has.
    pub(super) stored: HashSet<StoreKey>,
    /// The pages that may hold entities, committed or not.
    pub(super) pages: HashMap<ColumnPos, BTreeSet<u32>>,
    /// Whether the end of the last frame left some entities unchecked. What is pending is then not one moment.
    pub(super) is_behind: bool,
}

impl GameRecords {
    pub(super) fn is_empty(&self) -> bool {
        self.values.is_empty() && self.pages.is_empty()
    }

    pub(super) fn has_pending_entities(&self) -> bool {
        self.pending.keys().any(|key| matches!(key, StoreKey::Entities(..)))
    }

    /// Without a text, it removes the value.
    pub(super) fn set_value(&mut self, key: &str, text: Option<String>) {
        if let Some((slot, value)) = self.values.set(key, text) {
            self.pending.insert(StoreKey::Data(slot), Arc::new(GameRecord::Value(value)));
        }
    }

    /// Has the next save write every value from memory, so that a copy does not need their stored records.
    pub(super) fn stash_all_values(&mut self) {
        let records = self.values.records();
        self.pending.extend(records.map(|(slot, value)| (StoreKey::Data(slot), Arc::new(GameRecord::Value(value)))));
    }

    /// A page of the column that holds nothing, so that writing it loses nothing.
    pub(super) fn free_page(&self, pos: ColumnPos) -> u32 {
        let taken = self.pages.get(&pos);
        (0..).find(|page| taken.is_none_or(|taken| !taken.contains(page))).expect("the pages are endless")
    }

    /// Puts a page in line for the next save. A store cannot delete, so one that has become empty is saved too.
    pub(super) fn stash_page(&mut self, pos: ColumnPos, page: u32, entities: Vec<StoredEntity>) {
        let taken = self.pages.entry(pos).or_default();
        let was_taken = if entities.is_empty() { taken.remove(&page) } else { !taken.insert(page) };
        if taken.is_empty() {
            self.pages.remove(&pos);
        }
        if was_taken || !entities.is_empty() {
            self.pending.insert(StoreKey::Entities(pos, page), Arc::new(GameRecord::Entities(pos, entities)));
        }
    }

    /// The pages of a column, each with its entities if the store does not have those yet.
    fn pages_of(&self, pos: ColumnPos) -> Vec<(u32, Option<Vec<StoredEntity>>)> {
        let pending = |page| match &**self.pending.get(&StoreKey::Entities(pos, page))? {
            GameRecord::Entities(_, entities) => Some(entities.clone()),
            GameRecord::Value(_) => None,
        };
        self.pages.get(&pos).into_iter().flatten().map(|&page| (page, pending(page))).collect()
    }

    /// Notes that the store has `record` now.
    pub(super) fn confirm(&mut self, key: StoreKey, record: &Arc<GameRecord>) {
        self.stored.insert(key);
        if self.pending.get(&key).is_some_and(|pending| Arc::ptr_eq(pending, record)) {
            self.pending.remove(&key);
        }
    }
}

impl BufferedStore {
    /// Every page that may hold entities of a column.
    pub fn load_entities(&self, pos: ColumnPos) -> Vec<Page> {
        let stored = |page| decode_page(pos, &existing(self.backend()?.read(StoreKey::Entities(pos, page)))?);
        let pages = self.game_records().pages_of(pos);
        pages.into_iter().map(|(page, pending)| (page, pending.map_or_else(|| stored(page), Ok))).collect()
    }

    /// Gives a new save the entities of a world that had none, and the values that it has not set itself.
    pub fn inherit_game_data(&self, old: &Self) {
        let values: Vec<_> = old.game_records().values.records().collect();
        let columns: Vec<_> = old.game_records().pages.keys().copied().collect();
        let mut records = self.game_records();
        for (_, value) in values {
            if !records.values.knows(&value.key) {
                records.set_value(&value.key, value.text.clone());
            }
        }
        for pos in columns {
            for (page, entities) in old.load_entities(pos) {
                match entities {
                    Ok(entities) => records.stash_page(pos, page, entities),
                    Err(error) => warn!("entities of column {pos} do not reach the world's new store: {error}"),
                }
            }
        }
    }
}

/// The bytes of all that can be written, and the causes for the rest.
pub(super) fn encode(records: &PendingRecords) -> (Vec<(StoreKey, Vec<u8>)>, Vec<StoreError>) {
    let mut encoded = Vec::new();
    let mut failed = HashMap::new();
    for (&key, record) in records {
        match &**record {
            GameRecord::Value(value) => encoded.push((key, seal(&**value).expect("the size of a value is limited"))),
            GameRecord::Entities(pos, entities) => match encode_page(*pos, entities) {
                Ok(bytes) => encoded.push((key, bytes)),
                Err(cause) => _ = failed.insert(*pos, cause),
            },
        }
    }
    // Entities move between the pages of a column, so those are written together or not at all.
    encoded.retain(|(key, _)| !matches!(key, StoreKey::Entities(pos, _) if failed.contains_key(pos)));
    (encoded, failed.into_iter().map(|(pos, cause)| StoreError::Column { pos, cause: Box::new(cause) }).collect())
}

fn encode_page(pos: ColumnPos, entities: &[StoredEntity]) -> Result<Vec<u8>, StoreError> {
    let encode = |entity: &StoredEntity| EntityV2 { pose: entity.pose, components: entity.components.to_vec() };
    seal(&EntitiesV2 { x: pos.x, z: pos.z, entities: entities.iter().map(encode).collect() })
}

pub(super) fn decode_page(pos: ColumnPos, bytes: &[u8]) -> Result<Vec<StoredEntity>, StoreError> {
    let page: EntitiesV2 = unseal(bytes)?;
    if ColumnPos::new(page.x, page.z) != pos {
        return Err(StoreError::damaged("it is the record of another column"));
    }
    if !page.entities.iter().all(|entity| entity.pose.is_finite() && entity.pose.column() == pos) {
        return Err(StoreError::damaged("an entity lies outside its column"));
    }
    let decode = |entity: EntityV2| StoredEntity { pose: entity.pose, components: entity.components.into() };
    Ok(page.entities.into_iter().map(decode).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::mutated;

    #[test]
    fn a_page_reads_back_and_no_payload_panics() {
        let pose =
            PoseV2 { position: [-0.5, 70.0, 33.25], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3], is_child: false };
        let entities = vec![StoredEntity { pose, components: [("game::Mob".into(), "(3)".into())].into() }; 2];
        let bytes = encode_page(pose.column(), &entities).unwrap();
        assert_eq!(decode_page(ColumnPos::new(-1, 2), &bytes).unwrap(), entities);
        assert!(matches!(decode_page(ColumnPos::new(0, 2), &bytes), Err(StoreError::Damaged(_))));
        let mut rng = fastrand::Rng::with_seed(17);
        let refused = (0..2000).filter(|_| decode_page(pose.column(), &mutated(&bytes, &mut rng)).is_err());
        assert!(refused.count() > 100);
    }
}
