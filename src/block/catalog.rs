//! All block sets merged: the source of every state's style.

use super::{
    BlockDefinition, BlockSet, StateName, TextureOptions,
    claims::{Claims, Entry, Rank, RuleIndex},
    definition::{BiomeColors, Fluid, Style, Styled},
    model::Model,
    supplied::Supplied,
    values::Rgb,
};
use bevy::platform::collections::HashMap;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub(super) const MAX_STATES: usize = 65_535;

/// The parts of a set in which a name has one definition.
#[derive(Clone, Copy)]
pub(super) enum Section {
    Blocks,
    Aliases,
    Models,
    Fluids,
    Textures,
    Biomes,
}

const SECTIONS: usize = Section::Biomes as usize + 1;

/// Later sets override earlier ones, entry by entry. Adding a set takes time in proportion to its own size.
#[derive(Default)]
pub(super) struct Catalog {
    sections: [Claims; SECTIONS],
    rules: RuleIndex,
    files: HashMap<PathBuf, RankedSet>,
    arrivals: u64,
    pub supplied: Supplied,
}

#[derive(Clone)]
pub(super) struct RankedSet {
    pub set: Arc<BlockSet>,
    rank: Rank,
}

/// A set that has entered the catalog on trial.
pub(super) struct Swap {
    pub new: RankedSet,
    /// The set from the same file, which it replaces.
    pub old: Option<RankedSet>,
    /// Whether it changes a model or a fluid that any state might use.
    pub reaches_all: bool,
}

impl Swap {
    /// The set that came, and the one that went.
    pub fn sets(&self) -> impl Iterator<Item = &BlockSet> {
        self.old.iter().chain([&self.new]).map(|ranked| &*ranked.set)
    }
}

impl Catalog {
    /// Adds `set`, or puts it in place of the set from the same file. Follow it with [`Self::keep`] or [`Self::undo`].
    pub fn swap_in(&mut self, set: Arc<BlockSet>) -> Swap {
        self.arrivals += 1;
        let old = set.file.as_ref().and_then(|file| self.files.get(file)).cloned();
        let arrival = old.as_ref().map_or(self.arrivals, |old| old.rank.arrival);
        let rank = Rank { overrides_fallbacks: !set.fallback, arrival };
        let swap = Swap { new: RankedSet { set, rank }, old, reaches_all: false };

        // Only what exists can be in use, and `cube` always exists.
        let models = swap.sets().flat_map(|set| set.models.keys());
        let models: Vec<&String> = models.filter(|name| *name == "cube" || self.model(name).is_some()).collect();
        let fluids = swap.sets().flat_map(|set| set.fluids.keys().chain(set.blocks.iter().map(|block| &block.name)));
        let fluids: Vec<&String> = fluids.filter(|name| self.fluid(name).is_some()).collect();
        let shared_looks = |catalog: &Self| {
            let models: Vec<_> = models.iter().map(|name| catalog.model(name).cloned()).collect();
            let fluids: Vec<_> = fluids.iter().map(|name| (catalog.fluid(name).cloned(), catalog.glow(name))).collect();
            (models, fluids)
        };

        let before = shared_looks(self);
        if let Some(old) = &swap.old {
            self.remove(old);
        }
        self.insert(&swap.new);
        let reaches_all = shared_looks(self) != before;
        Swap { reaches_all, ..swap }
    }

    pub fn undo(&mut self, swap: &Swap) {
        self.remove(&swap.new);
        if let Some(old) = &swap.old {
            self.insert(old);
        }
    }

    pub fn keep(&mut self, swap: &Swap) {
        let RankedSet { set, rank } = &swap.new;
        match &set.file {
            Some(file) => _ = self.files.insert(file.clone(), swap.new.clone()),
            // Only a file's set can be taken back, so what this one overrides is never seen again.
            None => {
                for (section, _, name) in named_entries(set) {
                    self.sections[section as usize].forget_below(name, *rank);
                }
            }
        }
    }

    pub fn has_file(&self, file: &Path) -> bool {
        self.files.contains_key(file)
    }

    pub fn claims(&self, section: Section) -> &Claims {
        &self.sections[section as usize]
    }

    pub fn rule_entries(&self) -> impl Iterator<Item = &Entry> {
        self.rules.entries()
    }

    pub fn block(&self, name: &str) -> Option<&BlockDefinition> {
        self.claims(Section::Blocks).winner(name).map(Entry::block)
    }

    /// The block that once had this name, unless a block has it now.
    pub fn renamed(&self, name: &str) -> Option<&BlockDefinition> {
        self.claims(Section::Aliases).winner(name).filter(|_| self.block(name).is_none()).map(Entry::block)
    }

    pub fn model(&self, name: &str) -> Option<&Model> {
        self.claims(Section::Models).winner(name).map(|entry| &entry.set.models[name])
    }

    pub fn fluid(&self, name: &str) -> Option<&Fluid> {
        self.claims(Section::Fluids).winner(name).map(|entry| &entry.set.fluids[name])
    }

    /// A fluid glows as much as the block of the same name.
    pub fn glow(&self, fluid: &str) -> Option<Rgb> {
        self.block(fluid).and_then(|block| block.emission)
    }

    pub fn texture(&self, name: &str) -> TextureOptions {
        self.claims(Section::Textures).winner(name).map(|entry| entry.set.textures[name].clone()).unwrap_or_default()
    }

    pub fn biome(&self, name: &str) -> BiomeColors {
        self.claims(Section::Biomes).winner(name).map(|entry| entry.set.biomes[name]).unwrap_or_default()
    }

    /// The style of a state, unless it has no definition and no rule gives it a look.
    pub fn style(&mut self, state: &StateName) -> Option<Style> {
        let (style, is_defined) = self.add_up(state, |_| true);
        (is_defined || style.texture.is_some() || style.model.is_some()).then_some(style)
    }

    /// What the sets that pass `counts` say of a state, and whether any set defines it.
    pub fn add_up(&mut self, state: &StateName, counts: impl Fn(&BlockSet) -> bool) -> (Style, bool) {
        let mut style = Style::default();
        let definition = self.claims(Section::Blocks).winner(state.block);
        let is_defined = definition.is_some();
        if let Some(entry) = definition.filter(|entry| counts(&entry.set)) {
            style.add(entry.block(), &entry.set);
        }
        for entry in self.rules.naming(state.block) {
            let is_in_force = !(entry.set.fallback && is_defined);
            if is_in_force && counts(&entry.set) && entry.rule().selects(state) {
                style.add(entry.rule(), &entry.set);
            }
        }
        (style, is_defined)
    }

    fn insert(&mut self, RankedSet { set, rank }: &RankedSet) {
        for (section, index, name) in named_entries(set) {
            self.sections[section as usize].insert(name, *rank, Entry { set: set.clone(), index });
        }
        self.rules.insert(*rank, set);
    }

    fn remove(&mut self, RankedSet { set, rank }: &RankedSet) {
        for (section, _, name) in named_entries(set) {
            self.sections[section as usize].remove(name, *rank);
        }
        self.rules.remove(*rank, set);
    }
}

impl Style {
    fn add(&mut self, styled: &impl Styled, from: &BlockSet) {
        styled.apply_to(self);
        if styled.has_data() {
            self.data_file.clone_from(&from.file);
        }
    }
}

/// The section, place and name of all that `set` defines.
fn named_entries(set: &BlockSet) -> Vec<(Section, usize, &str)> {
    let sections: [(Section, Vec<&String>); _] = [
        (Section::Blocks, set.blocks.iter().map(|block| &block.name).collect()),
        (Section::Models, set.models.keys().collect()),
        (Section::Fluids, set.fluids.keys().collect()),
        (Section::Textures, set.textures.keys().collect()),
        (Section::Biomes, set.biomes.keys().collect()),
    ];
    let mut entries = Vec::new();
    for (section, names) in sections {
        entries.extend(names.into_iter().enumerate().map(|(index, name)| (section, index, name.as_str())));
    }
    // The place of an alias is that of its block.
    for (index, block) in set.blocks.iter().enumerate() {
        entries.extend(block.aliases.iter().map(|alias| (Section::Aliases, index, alias.as_str())));
    }
    entries
}

impl BlockDefinition {
    /// Every state, the default one first.
    pub(super) fn states(&self) -> impl Iterator<Item = StateName<'_>> {
        let count = self.properties.values().map(Vec::len).product();
        (0..count).map(|mut number: usize| {
            let properties = self.properties.iter().map(|(key, values)| {
                let value = &values[number % values.len()];
                number /= values.len();
                (key.as_str(), value.as_str())
            });
            StateName { block: &self.name, properties: properties.collect() }
        })
    }

    /// `state` with the default for each property that it leaves out.
    pub(super) fn completed<'a>(&'a self, mut state: StateName<'a>) -> StateName<'a> {
        for (key, values) in &self.properties {
            state.properties.entry(key).or_insert(&values[0]);
        }
        state
    }

    /// Why `state` is not one of this block's states.
    pub(super) fn objection(&self, state: &StateName) -> Option<String> {
        state.properties.iter().find_map(|(&key, &value)| match self.properties.get(key) {
            Some(values) if values.iter().any(|allowed| allowed == value) => None,
            Some(values) => Some(format!("`{key}` must be one of {}", values.join(", "))),
            None if self.properties.is_empty() => Some(format!("`{}` has no properties", self.name)),
            None => {
                let keys: Vec<&str> = self.properties.keys().map(String::as_str).collect();
                Some(format!("`{key}` is not a property; the properties are {}", keys.join(", ")))
            }
        })
    }
}
