//! What makes a block set unusable.

use super::{
    BlockDefinition, BlockError, BlockSet,
    catalog::{Catalog, MAX_STATES, Section, Swap},
    definition::{Style, Styled},
    state::is_word,
    values::{Rgb, Whole},
};
use crate::coords::Face;
use bevy::platform::collections::HashSet;
use core::ops::RangeInclusive;

/// A state holds its fluid in a byte, in which 0 means none.
const MAX_FLUIDS: usize = 255;

impl Catalog {
    /// Checks a set that has just been swapped in.
    pub fn check(&self, swap: &Swap) -> Result<(), BlockError> {
        let set = &swap.new.set;
        self.check_entries(set).and_then(|()| self.check_fluid_count(swap)).map_err(|error| set.locate(error))?;
        // A reloaded file may have dropped a model or a fluid that another set uses.
        let drops_any = swap.old.iter().any(|old| {
            old.set.models.keys().any(|name| self.model(name).is_none())
                || old.set.fluids.keys().any(|name| self.fluid(name).is_none())
        });
        if drops_any { self.check_all_styles() } else { Ok(()) }
    }

    fn check_all_styles(&self) -> Result<(), BlockError> {
        for entry in self.claims(Section::Blocks).entries() {
            let block = entry.block();
            within("block", &block.name, self.check_style(block, Some(block)))
                .map_err(|error| entry.set.locate(error))?;
        }
        for entry in self.rule_entries() {
            let rule = entry.rule();
            within("rule", &rule.label(), self.check_style(rule, None)).map_err(|error| entry.set.locate(error))?;
        }
        Ok(())
    }

    /// Blames the first of the set's own additions that does not fit.
    fn check_fluid_count(&self, swap: &Swap) -> Result<(), BlockError> {
        let fluids = self.claims(Section::Fluids);
        let excess = fluids.names().len().saturating_sub(MAX_FLUIDS);
        let existed =
            |name: &str| fluids.is_contested(name) || swap.old.iter().any(|old| old.set.fluids.contains_key(name));
        let added: Vec<&String> = swap.new.set.fluids.keys().filter(|name| !existed(name)).collect();
        match added.get(added.len().saturating_sub(excess)) {
            Some(name) => within("fluid", name, Err("the limit is 255 fluids; remove one from `fluids`".to_owned())),
            None => Ok(()),
        }
    }

    fn check_entries(&self, set: &BlockSet) -> Result<(), BlockError> {
        let mut names = HashSet::new();
        for block in &set.blocks {
            let once = require(names.insert(&block.name), "it is defined twice; remove one");
            within("block", &block.name, once.and(check_block(block)).and(self.check_style(block, Some(block))))?;
        }
        for (block, alias) in set.blocks.iter().flat_map(|block| block.aliases.iter().map(move |alias| (block, alias)))
        {
            let taken = format!("`aliases`: this file already has the name \"{alias}\"; remove one of the two");
            let valid = require(is_word(alias), &format!("`aliases`: {NAME_RULE}"));
            within("block", &block.name, valid.and(require(names.insert(alias), &taken)))?;
        }
        for rule in &set.rules {
            let named = require(!rule.names.is_empty(), "`names` must list at least one name or pattern");
            within("rule", &rule.label(), named.and(self.check_style(rule, None)))?;
        }
        for (name, model) in &set.models {
            within("model", name, model.check())?;
        }
        for (name, fluid) in &set.fluids {
            within("fluid", name, check_level("opacity", Some(fluid.opacity)))?;
            if let Some(flow) = &fluid.flow {
                within("fluid", name, self.check_flow(name, flow).map_err(|problem| format!("`flow`: {problem}")))?;
            }
        }
        for (name, texture) in &set.textures {
            within("texture", name, texture.check())?;
        }
        set.biomes.keys().try_for_each(|name| within("biome", name, require(is_word(name), NAME_RULE)))
    }

    /// A name with a namespace may arrive later, from a model source.
    fn may_have_model(&self, name: &str) -> bool {
        ["cube", "none"].contains(&name)
            || name.contains(':')
            || self.model(name).is_some()
            || self.supplied.has_model(name)
    }

    fn check_style(&self, styled: &impl Styled, owner: Option<&BlockDefinition>) -> Result<(), String> {
        let mut style = Style::default();
        styled.apply_to(&mut style);
        self.check_behavior(&style, owner)?;
        check_rgb("emission", style.emission)?;
        check_rgb("filter", style.filter)?;
        check_level("opacity", style.opacity)?;
        require(style.friction.is_none_or(|f| f.is_finite() && f >= 0.0), "`friction` must be 0 or more")?;
        if let Some(name) = style.model.filter(|name| !self.may_have_model(name)) {
            return Err(format!(
                "`model` is \"{name}\", but must be \"cube\", \"none\", a name under `models`, or one from a pack \
                 with its namespace"
            ));
        }
        if let Some(name) = style.fluid.filter(|name| self.fluid(name).is_none()) {
            return Err(format!("`fluid` is \"{name}\", but must be a name under `fluids`"));
        }
        let complete = style.texture.is_none_or(|textures| Face::ALL.iter().all(|&face| textures.on(face).is_some()));
        require(complete, "`texture` leaves a face out; add `all`, or give `top`, `bottom` and `side`")
    }
}

pub(super) const NAME_RULE: &str = "names, keys and values must not be empty, or hold spaces or any of []=,";

fn within(kind: &str, name: &str, result: Result<(), String>) -> Result<(), BlockError> {
    result.map_err(|problem| BlockError::Definition { entry: format!("{kind} `{name}`"), problem })
}

pub(super) fn require(holds: bool, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}

pub(super) fn check_level(field: &str, level: Option<Whole>) -> Result<(), String> {
    level.map_or(Ok(()), |level| check_range(field, level, 0..=15))
}

fn check_rgb(field: &str, levels: Option<Rgb>) -> Result<(), String> {
    levels.into_iter().flat_map(|levels| levels.0).try_for_each(|level| check_level(field, Some(level)))
}

pub(super) fn check_range(field: &str, Whole(value): Whole, range: RangeInclusive<i64>) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("`{field}` is {value}, but must be from {} to {}", range.start(), range.end()))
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
