//! Which sets have something to say about a name, and in what order.

use super::{BlockDefinition, BlockSet, definition::Rule};
use bevy::platform::collections::HashMap;
use std::{collections::BTreeMap, sync::Arc};

/// A set's place among the others. The higher rank wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub overrides_fallbacks: bool,
    /// A reloaded file keeps the number that it first arrived with.
    pub arrival: u64,
}

/// One entry of a set. A set is freed with the last of its entries.
#[derive(Clone)]
pub(super) struct Entry {
    pub set: Arc<BlockSet>,
    /// Its place within its section.
    pub index: usize,
}

impl Entry {
    pub fn block(&self) -> &BlockDefinition {
        &self.set.blocks[self.index]
    }

    pub fn rule(&self) -> &Rule {
        &self.set.rules[self.index]
    }
}

/// The definitions of each name in one section. Overridden ones are kept, since a reload can uncover them.
#[derive(Default)]
pub(super) struct Claims(HashMap<String, BTreeMap<Rank, Entry>>);

impl Claims {
    pub fn winner(&self, name: &str) -> Option<&Entry> {
        self.0.get(name)?.values().next_back()
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Every definition, overridden or not.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.values().flat_map(BTreeMap::values)
    }

    pub fn is_contested(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|claims| claims.len() > 1)
    }

    pub fn insert(&mut self, name: &str, rank: Rank, entry: Entry) {
        self.0.entry(name.to_owned()).or_default().insert(rank, entry);
    }

    pub fn remove(&mut self, name: &str, rank: Rank) {
        let Some(claims) = self.0.get_mut(name) else { return };
        claims.remove(&rank);
        if claims.is_empty() {
            self.0.remove(name);
        }
    }

    pub fn forget_below(&mut self, name: &str, rank: Rank) {
        if let Some(claims) = self.0.get_mut(name) {
            claims.retain(|&other, _| other >= rank);
        }
    }
}

/// Rules in the order in which they apply: by set, then by their place in it.
type OrderedRules = BTreeMap<(Rank, usize), Entry>;

/// Finds the rules that name a block.
#[derive(Default)]
pub(super) struct RuleIndex {
    by_name: HashMap<String, OrderedRules>,
    with_wildcards: OrderedRules,
    /// Those of `with_wildcards` that match each block name met so far.
    matches: HashMap<String, OrderedRules>,
}

impl RuleIndex {
    pub fn insert(&mut self, rank: Rank, set: &Arc<BlockSet>) {
        for (index, rule) in set.rules.iter().enumerate() {
            for selector in &rule.names {
                self.list_for(&selector.pattern).insert((rank, index), Entry { set: set.clone(), index });
            }
        }
    }

    pub fn remove(&mut self, rank: Rank, set: &BlockSet) {
        for (index, rule) in set.rules.iter().enumerate() {
            for selector in &rule.names {
                self.list_for(&selector.pattern).remove(&(rank, index));
            }
        }
    }

    /// Every rule, once for each list that it is in.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.by_name.values().flat_map(BTreeMap::values).chain(self.with_wildcards.values())
    }

    /// The rules that name `block`, in order.
    pub fn naming(&mut self, block: &str) -> Vec<&Entry> {
        if !self.matches.contains_key(block) {
            let matching = self.with_wildcards.iter().filter(|(_, entry)| entry.rule().names_block(block));
            self.matches.insert(block.to_owned(), matching.map(|(&order, entry)| (order, entry.clone())).collect());
        }
        let lists = [self.matches.get(block), self.by_name.get(block)];
        let merged: BTreeMap<_, _> = lists.into_iter().flatten().flatten().collect();
        merged.into_values().collect()
    }

    /// The list that a rule with this pattern belongs in, about to be changed.
    fn list_for(&mut self, pattern: &str) -> &mut OrderedRules {
        if pattern.contains('*') {
            self.matches = HashMap::new();
            &mut self.with_wildcards
        } else {
            self.by_name.entry(pattern.to_owned()).or_default()
        }
    }
}
