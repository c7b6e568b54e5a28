//! All block sets merged and checked: the source of every state's style.

use super::{
    BlockDefinition, BlockError, BlockSet, StateName,
    definition::{BiomeColors, Fluid, Style, Styled, TextureOptions},
    model::Model,
    state::{glob_matches, is_word},
    values::Whole,
};
use crate::coords::Face;
use bevy::platform::collections::{HashMap, HashSet};
use std::sync::Arc;

pub(super) const MAX_STATES: usize = 65_535;
const MAX_FLUIDS: usize = 255;

/// Later sets override earlier ones, entry by entry.
#[derive(Clone, Default)]
pub(super) struct Catalog {
    sets: Vec<Arc<BlockSet>>,
    blocks: HashMap<String, (usize, usize)>,
    /// The rules that match each block name met so far.
    matching_rules: HashMap<String, Vec<(usize, usize)>>,
}

impl Catalog {
    /// The catalog with `set` added, or put in place of the set from the same file.
    pub fn with(&self, set: Arc<BlockSet>) -> Result<Self, BlockError> {
        let mut sets = self.sets.clone();
        match sets.iter_mut().find(|old| old.file.is_some() && old.file == set.file) {
            Some(old) => *old = set,
            None => sets.push(set),
        }
        sets.sort_by_key(|set| !set.fallback);
        let mut blocks = HashMap::new();
        for (set_index, set) in sets.iter().enumerate() {
            blocks.extend(set.blocks.iter().enumerate().map(|(index, block)| (block.name.clone(), (set_index, index))));
        }
        let catalog = Self { sets, blocks, matching_rules: HashMap::new() };
        // All of them: a reloaded file may have dropped a model that another file uses.
        catalog.sets.iter().try_for_each(|set| catalog.check(set))?;
        Ok(catalog)
    }

    pub fn has_file(&self, file: &std::path::Path) -> bool {
        self.sets.iter().any(|set| set.file.as_deref() == Some(file))
    }

    pub fn block(&self, name: &str) -> Option<&BlockDefinition> {
        self.blocks.get(name).map(|&(set, index)| &self.sets[set].blocks[index])
    }

    pub fn model(&self, name: &str) -> Option<&Model> {
        self.sets.iter().rev().find_map(|set| set.models.get(name))
    }

    pub fn fluid(&self, name: &str) -> Option<&Fluid> {
        self.sets.iter().rev().find_map(|set| set.fluids.get(name))
    }

    pub fn texture(&self, name: &str) -> TextureOptions {
        self.sets.iter().rev().find_map(|set| set.textures.get(name)).copied().unwrap_or_default()
    }

    pub fn biome(&self, name: &str) -> BiomeColors {
        self.sets.iter().rev().find_map(|set| set.biomes.get(name)).copied().unwrap_or_default()
    }

    /// The style of a state, unless it has no definition and no rule gives it a look.
    pub fn style(&mut self, state: &StateName) -> Option<Style> {
        let mut style = Style::default();
        let defined = self.block(state.block).inspect(|block| block.apply_to(&mut style)).is_some();
        let sets = &self.sets;
        let rules = self.matching_rules.entry_ref(state.block).or_insert_with(|| {
            let sets_in_force = sets.iter().enumerate().filter(|(_, set)| !(set.fallback && defined));
            let all = sets_in_force.flat_map(|(set, s)| (0..s.rules.len()).map(move |rule| (set, rule)));
            all.filter(|&(set, rule)| sets[set].rules[rule].names.iter().any(|name| glob_matches(name, state.block)))
                .collect()
        });
        for rule in rules.iter().map(|&(set, rule)| &sets[set].rules[rule]).filter(|rule| rule.when.holds(state)) {
            rule.apply_to(&mut style);
        }
        (defined || style.texture.is_some() || style.model.is_some()).then_some(style)
    }

    fn check(&self, set: &BlockSet) -> Result<(), BlockError> {
        self.check_entries(set).map_err(|(entry, problem)| {
            let cause = BlockError::Definition { entry, problem };
            match &set.file {
                Some(path) => BlockError::InFile { path: path.clone(), cause: Box::new(cause) },
                None => cause,
            }
        })
    }

    fn check_entries(&self, set: &BlockSet) -> Result<(), (String, String)> {
        let within = |kind: &str, name: &str, result: Result<(), String>| {
            result.map_err(|problem| (format!("{kind} `{name}`"), problem))
        };
        let mut names = HashSet::new();
        for block in &set.blocks {
            let once = require(names.insert(&block.name), "it is defined twice; remove one");
            within("block", &block.name, once.and(check_block(block)).and(self.check_style(block)))?;
        }
        for rule in &set.rules {
            let named = require(!rule.names.is_empty(), "`names` must list at least one name or pattern");
            within("rule", &rule.names.join(", "), named.and(self.check_style(rule)))?;
        }
        for (name, model) in &set.models {
            within("model", name, model.check())?;
        }
        let fluid_count: usize = self.sets.iter().map(|set| set.fluids.len()).sum();
        for (name, fluid) in &set.fluids {
            let fits = require(fluid_count <= MAX_FLUIDS, "the limit is 255 fluids");
            within("fluid", name, fits.and(check_level("opacity", Some(fluid.opacity))))?;
        }
        for (name, texture) in &set.textures {
            let valid = texture.frame_seconds.is_none_or(|seconds| seconds.is_finite() && seconds > 0.0);
            within("texture", name, require(valid, "`frame_seconds` must be above 0"))?;
        }
        set.biomes.keys().try_for_each(|name| within("biome", name, require(is_word(name), NAME_RULE)))
    }

    fn check_style(&self, styled: &impl Styled) -> Result<(), String> {
        let mut style = Style::default();
        styled.apply_to(&mut style);
        check_level("emission", style.emission)?;
        check_level("opacity", style.opacity)?;
        require(style.friction.is_none_or(|f| f.is_finite() && f >= 0.0), "`friction` must be 0 or more")?;
        if let Some(name) = style.model.filter(|name| name != "cube" && name != "none" && self.model(name).is_none()) {
            return Err(format!("`model` is \"{name}\", but must be \"cube\", \"none\" or a name under `models`"));
        }
        if let Some(name) = style.fluid.filter(|name| self.fluid(name).is_none()) {
            return Err(format!("`fluid` is \"{name}\", but must be a name under `fluids`"));
        }
        let complete = style.texture.is_none_or(|textures| Face::ALL.iter().all(|&face| textures.on(face).is_some()));
        require(complete, "`texture` leaves a face out; add `all`, or give `top`, `bottom` and `side`")
    }
}

const NAME_RULE: &str = "names, keys and values must not be empty, or hold spaces or any of []=,";

fn require(holds: bool, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}

fn check_level(field: &str, level: Option<Whole>) -> Result<(), String> {
    match level {
        Some(Whole(level)) if !(0..=15).contains(&level) => {
            Err(format!("`{field}` is {level}, but must be from 0 to 15"))
        }
        _ => Ok(()),
    }
}

fn check_block(block: &BlockDefinition) -> Result<(), String> {
    require(is_word(&block.name), &format!("`name`: {NAME_RULE}"))?;
    let air_is_empty = block.model.as_deref() == Some("none") && block.properties.is_empty();
    require(block.name != "air" || air_is_empty, "it must keep `model: \"none\"` and have no properties")?;
    let (mut states, mut longest) = (1_usize, block.name.len() + 1);
    for (key, values) in &block.properties {
        require(is_word(key) && values.iter().all(|value| is_word(value)), &format!("`properties`: {NAME_RULE}"))?;
        let distinct = values.iter().collect::<HashSet<_>>().len();
        require(
            distinct > 0 && distinct == values.len(),
            &format!("property `{key}` must list its values, each once"),
        )?;
        states = states.saturating_mul(values.len());
        longest += key.len() + 2 + values.iter().map(String::len).max().unwrap_or(0);
    }
    require(longest <= super::state::MAX_NAME_BYTES, "a state's full name must fit in 1,024 bytes")?;
    require(states <= MAX_STATES, "`properties` make more than the limit of 65,535 states")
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
