//! Finds registered states by name.

use super::{Block, StateName, rule::Selector};
use bevy::platform::collections::HashMap;

#[derive(Default)]
pub(super) struct StateNames {
    /// Each state under its full name.
    exact: HashMap<Box<str>, Block>,
    /// The same, but a bare name stands for its default state. That spares the usual look-up the write lock.
    usual: HashMap<Box<str>, Block>,
    by_block: HashMap<Box<str>, Vec<Block>>,
}

impl StateNames {
    /// The state that a full or a bare name stands for.
    #[inline]
    pub fn find(&self, text: &str) -> Option<Block> {
        self.usual.get(text).copied()
    }

    pub fn exact(&self, state: &StateName) -> Option<Block> {
        self.exact.get(state.to_string().as_str()).copied()
    }

    pub fn states_of(&self, block: &str) -> &[Block] {
        self.by_block.get(block).map(Vec::as_slice).unwrap_or_default()
    }

    /// Every state of the blocks that `selector` names.
    pub fn named_by(&self, selector: &Selector) -> Vec<Block> {
        if !selector.has_wildcard() {
            return self.states_of(&selector.pattern).to_vec();
        }
        let named = self.by_block.iter().filter(|(block, _)| selector.names_block(block));
        named.flat_map(|(_, states)| states).copied().collect()
    }

    pub fn insert(&mut self, state: &StateName, block: Block) {
        let name: Box<str> = state.to_string().into();
        self.exact.insert(name.clone(), block);
        self.usual.insert(name, block);
        self.by_block.entry(state.block.into()).or_default().push(block);
    }

    /// Makes [`Self::find`] pass over the placeholders of a name that has become an alias.
    pub fn stop_finding(&mut self, block: &str) {
        let states = self.by_block.get(block).map(Vec::as_slice).unwrap_or_default();
        if !states.is_empty() {
            self.usual.retain(|_, state| !states.contains(state));
        }
    }

    /// Lets the bare name of `default`'s block stand for that state, or for none if it is not registered.
    pub fn set_default(&mut self, default: &StateName) {
        match self.exact(default) {
            Some(block) => self.usual.insert(default.block.into(), block),
            None => self.usual.remove(default.block),
        };
    }
}
