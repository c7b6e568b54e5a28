//! Hands out the slots of the face table, and takes back those that nothing uses.

use super::FaceDef;
use bevy::platform::collections::HashMap;
use std::collections::BTreeMap;

/// A quad has 18 bits for its face.
pub(super) const MAX_FACES: usize = 1 << 18;
/// Meshes refer to a retired face until they are rebuilt, so this many keep their slots while there is room.
const SPARED_FACES: usize = 1 << 14;

/// The bits of a face, which unlike its floats can be hashed.
pub(super) type FaceKey = [u32; size_of::<FaceDef>() / size_of::<u32>()];

pub(super) fn key_of(face: FaceDef) -> FaceKey {
    bytemuck::cast(face)
}

/// A face that needs a slot.
pub(super) struct WantedFace {
    pub face: FaceDef,
    pub uses: u32,
    /// The place in its draft of the first state to use it.
    pub first_user: usize,
}

#[derive(Default)]
pub(super) struct FaceSlots {
    ids: HashMap<FaceKey, u32>,
    slots: Vec<Slot>,
    /// The slots that nothing uses, by their `retired_at`.
    retired: BTreeMap<u64, u32>,
    retirements: u64,
}

#[derive(Default)]
struct Slot {
    uses: u32,
    retired_at: u64,
}

impl FaceSlots {
    pub fn in_use(&self) -> usize {
        self.slots.len() - self.retired.len()
    }

    /// How often a face has lost its last use.
    pub fn retirements(&self) -> u64 {
        self.retirements
    }

    /// The first face that [`Self::exchange`] would have no room for.
    pub fn first_excess<'a>(&self, wanted: &'a [WantedFace], released: &[u32]) -> Option<&'a WantedFace> {
        let mut uses_left: HashMap<u32, u32> = HashMap::new();
        for &id in released {
            *uses_left.entry(id).or_insert(self.slots[id as usize].uses) -= 1;
        }
        let mut new = Vec::new();
        for wish in wanted {
            match self.ids.get(&key_of(wish.face)) {
                Some(id) if self.slots[*id as usize].uses > 0 => _ = uses_left.remove(id),
                _ => new.push(wish),
            }
        }
        let freed = uses_left.values().filter(|&&uses| uses == 0).count();
        new.get(MAX_FACES - (self.in_use() - freed)).copied()
    }

    /// Gives up one use of each of `released`, and returns the id of each of `wanted`, which must fit.
    pub fn exchange(&mut self, table: &mut Vec<FaceDef>, wanted: &[WantedFace], released: &[u32]) -> Vec<u32> {
        // Known faces go first, so that none that stays loses its slot in between.
        let known: Vec<Option<u32>> = wanted.iter().map(|wish| self.use_known(wish)).collect();
        let mut reusable = self.retired.len().saturating_sub(SPARED_FACES);
        for &id in released {
            self.release(id);
        }
        let mut ids = Vec::with_capacity(wanted.len());
        for (wish, known) in wanted.iter().zip(known) {
            ids.push(known.unwrap_or_else(|| {
                let reuses = reusable > 0 || table.len() == MAX_FACES;
                reusable = reusable.saturating_sub(1);
                self.place(table, wish, reuses)
            }));
        }
        ids
    }

    fn use_known(&mut self, wish: &WantedFace) -> Option<u32> {
        let id = *self.ids.get(&key_of(wish.face))?;
        let slot = &mut self.slots[id as usize];
        if slot.uses == 0 {
            self.retired.remove(&slot.retired_at);
        }
        slot.uses += wish.uses;
        Some(id)
    }

    fn release(&mut self, id: u32) {
        let slot = &mut self.slots[id as usize];
        slot.uses -= 1;
        if slot.uses == 0 {
            self.retirements += 1;
            slot.retired_at = self.retirements;
            self.retired.insert(self.retirements, id);
        }
    }

    /// Puts a face in the slot that has been retired longest, or else in a new one.
    fn place(&mut self, table: &mut Vec<FaceDef>, wish: &WantedFace, reuses: bool) -> u32 {
        let id = if reuses {
            let (_, id) = self.retired.pop_first().expect("the caller has made sure that the faces fit");
            let evicted = core::mem::replace(&mut table[id as usize], wish.face);
            self.ids.remove(&key_of(evicted));
            id
        } else {
            table.push(wish.face);
            self.slots.push(Slot::default());
            table.len() as u32 - 1
        };
        self.slots[id as usize].uses = wish.uses;
        self.ids.insert(key_of(wish.face), id);
        id
    }
}
