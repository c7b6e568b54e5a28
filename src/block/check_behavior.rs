//! What makes a block's behaviour or a fluid's flow unusable.

use super::{
    BlockDefinition, BlockFilter, Flow, StateName, SupportSide,
    catalog::Catalog,
    check::{NAME_RULE, check_level, check_range, require},
    definition::Style,
    filter::Test,
    state::is_word,
};

/// An hour, at the usual rate.
const MAX_DELAY: i64 = 72_000;

impl Catalog {
    /// Checks the behaviour of a rule, or of the block `owner`. Only a block's properties are known.
    pub(super) fn check_behavior(&self, style: &Style, owner: Option<&BlockDefinition>) -> Result<(), String> {
        let has_property = |key: &str| owner.is_none_or(|block| block.properties.contains_key(key));
        let is_tag = |tag: &String| is_word(tag) && !tag.starts_with('#');
        require(style.tags.iter().all(is_tag), &format!("`tags`: leave out the #; {NAME_RULE}"))?;
        for support in style.needs.iter().flatten() {
            self.check_filters("`needs`: `of`", &support.of)?;
            let is_known = support.side != SupportSide::Behind || has_property("facing");
            require(is_known, "`needs`: the side `Behind` needs the property `facing`; add it to `properties`")?;
        }
        if let Some(spreading) = &style.spreads {
            require(!spreading.onto.is_empty(), "`spreads`: `onto` must list at least one name or #tag")?;
            self.check_filters("`spreads`: `onto`", &spreading.onto)?;
            check_level("light", Some(spreading.light)).map_err(|problem| format!("`spreads`: {problem}"))?;
        }
        if let Some(growth) = &style.grows {
            let key = &growth.property;
            require(has_property(key), &format!("`grows`: `property` is \"{key}\", but must be under `properties`"))?;
            require((0.0..=1.0).contains(&growth.chance), "`grows`: `chance` must be from 0 to 1")?;
            check_level("light", Some(growth.light)).map_err(|problem| format!("`grows`: {problem}"))?;
        }
        let can_open = owner.is_none_or(|block| has_values(block, "open", ["false", "true"]));
        require(style.opens != Some(true) || can_open, r#"`opens` needs the property "open": ["false", "true"]"#)
    }

    pub(super) fn check_flow(&self, fluid: &str, flow: &Flow) -> Result<(), String> {
        check_range("reach", flow.reach, 1..=Flow::MAX_REACH.into())?;
        check_range("delay", flow.delay, 1..=MAX_DELAY)?;
        check_range("search", flow.search, 0..=Flow::MAX_SEARCH.into())?;
        self.bare_fluid("source", &flow.source(fluid), fluid)?;
        let flowing = self.bare_fluid("flowing", &flow.flowing(fluid), fluid)?;
        let has_levels = has_values(flowing, "level", (1..=Flow::FALLING).map(|level| level.to_string()));
        require(has_levels, &format!("`flowing`: give `{}` the property `level`, with \"1\" to \"8\"", flowing.name))?;
        for mix in &flow.mixes {
            let is_other = mix.with != fluid && self.fluid(&mix.with).is_some();
            require(
                is_other,
                &format!("`mixes`: `with` is \"{}\", but must be another name under `fluids`", mix.with),
            )?;
            for (field, state) in [("source", &mix.source), ("flow", &mix.flow), ("below", &mix.below)] {
                if let Some(state) = state {
                    self.check_state(state).map_err(|problem| format!("`mixes`: `{field}`: {problem}"))?;
                }
            }
        }
        Ok(())
    }

    fn bare_fluid(&self, field: &str, name: &str, fluid: &str) -> Result<&BlockDefinition, String> {
        let is_bare =
            |block: &&BlockDefinition| block.fluid.as_deref() == Some(fluid) && block.model.as_deref() == Some("none");
        self.block(name).filter(is_bare).ok_or_else(|| {
            format!("`{field}` is \"{name}\", but must be a block with `model: \"none\"` and `fluid: \"{fluid}\"`")
        })
    }

    fn check_state(&self, text: &str) -> Result<(), String> {
        let state = StateName::parse(text).map_err(|error| error.to_string())?;
        match self.block(state.block) {
            Some(block) => block.objection(&state).map_or(Ok(()), Err),
            // A rule may give it a look once a world holds it.
            None if state.block.contains(':') => Ok(()),
            None => Err(format!("there is no block named `{}`; define it in this file or an earlier one", state.block)),
        }
    }

    fn check_filters(&self, field: &str, filters: &[BlockFilter]) -> Result<(), String> {
        let check = |filter: &BlockFilter| match &filter.0 {
            Test::Tag(tag) => require(is_word(tag), NAME_RULE),
            Test::Name(selector) if !selector.has_wildcard() => self.check_state(&selector.pattern),
            _ => Ok(()),
        };
        filters.iter().try_for_each(check).map_err(|problem| format!("{field}: {problem}"))
    }
}

fn has_values(block: &BlockDefinition, key: &str, wanted: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
    let values = block.properties.get(key).map(Vec::as_slice).unwrap_or_default();
    wanted.into_iter().all(|wanted| values.iter().any(|value| value == wanted.as_ref()))
}
