//! What is probably a mistake in a block set that loads all the same.

use super::{
    BlockDefinition, BlockSet,
    catalog::{Catalog, Section},
    definition::Rule,
    rule::Selector,
    spelling::nearest,
    state::{Condition, Term, is_word},
};
use std::collections::{BTreeMap, BTreeSet};

/// Its blocks are registered when a world holds them, so any name in it may turn up.
const MINECRAFT: &str = "minecraft";

impl Catalog {
    /// The warnings for a set that has been defined, without its file's name.
    pub fn warnings(&self, set: &BlockSet) -> Vec<String> {
        let mut warnings = set.warnings.clone();
        for rule in &set.rules {
            let problems = self.rule_problems(set, rule);
            warnings.extend(problems.into_iter().map(|problem| format!("rule `{}`: {problem}", rule.label())));
        }
        for block in &set.blocks {
            let problems = self.model_problems(block);
            warnings.extend(problems.into_iter().map(|problem| format!("block `{}`: {problem}", block.name)));
        }
        warnings
    }

    fn rule_problems(&self, set: &BlockSet, rule: &Rule) -> Vec<String> {
        let mut problems = Vec::new();
        for selector in &rule.names {
            problems.extend(self.name_problem(set, rule, selector).map(|problem| format!("in `names`, {problem}")));
        }
        // The rules of a fallback set apply only to blocks without a definition, which can have any property.
        if set.fallback {
            return problems;
        }
        for selector in &rule.names {
            let found = self.condition_problems(&selector.when, core::slice::from_ref(selector));
            problems.extend(found.into_iter().map(|problem| format!("in `names`, {problem}")));
        }
        let found = self.condition_problems(&rule.when, &rule.names);
        problems.extend(found.into_iter().map(|problem| format!("in `when`, {problem}")));
        problems
    }

    fn name_problem(&self, set: &BlockSet, rule: &Rule, selector: &Selector) -> Option<String> {
        let name = selector.pattern.as_str();
        if !is_word(name) {
            return Some(format!(
                "\"{name}\" can match no block; write it as `name` or `name[key=value]`, without spaces"
            ));
        }
        if set.fallback && set.blocks.iter().any(|block| block.name == name) {
            return Some(format!(
                "`{name}` is under `blocks`, which the rules of a set with `fallback: true` leave alone; \
                 remove `fallback`"
            ));
        }
        if name.split_once(':').is_some_and(|(namespace, _)| namespace == MINECRAFT || namespace == "*")
            || self.defined_by(selector).next().is_some()
        {
            return None;
        }
        if let Some(meant) = self.near_name(selector) {
            return Some(format!("`{name}` matches no defined block; did you mean `{meant}`?"));
        }
        let may_turn_up = is_open_ended(selector) || rule.gives_look() || self.has_look_from_rule(selector);
        (!may_turn_up).then(|| format!("`{name}` matches no block; correct it, or define the block before this rule"))
    }

    fn near_name(&self, selector: &Selector) -> Option<String> {
        let name = selector.pattern.as_str();
        if let Some((namespace, rest)) = name.split_once(':')
            && nearest(namespace, [MINECRAFT]).is_some()
        {
            return Some(format!("{MINECRAFT}:{rest}"));
        }
        let blocks = self.claims(Section::Blocks).names();
        match name.split_once('*') {
            None => nearest(name, blocks).map(str::to_owned),
            Some(("", tail)) => {
                let tails = blocks.filter_map(|block| block.get(block.len().checked_sub(tail.len())?..));
                nearest(tail, tails).map(|tail| format!("*{tail}"))
            }
            Some(_) => None,
        }
    }

    /// Whether a rule makes a name valid that `selector` may match.
    fn has_look_from_rule(&self, selector: &Selector) -> bool {
        let overlaps = |other: &Selector| other.names_block(&selector.pattern) || selector.names_block(&other.pattern);
        self.rule_entries().any(|entry| entry.rule().gives_look() && entry.rule().names.iter().any(overlaps))
    }

    fn defined_by<'a>(&'a self, selector: &'a Selector) -> impl Iterator<Item = &'a BlockDefinition> {
        let candidates: Vec<&str> = if selector.has_wildcard() {
            self.claims(Section::Blocks).names().collect()
        } else {
            vec![selector.pattern.as_str()]
        };
        candidates.into_iter().filter(move |name| selector.names_block(name)).filter_map(move |name| self.block(name))
    }

    fn condition_problems(&self, condition: &Condition, selectors: &[Selector]) -> Vec<String> {
        if condition.terms().is_empty() {
            return Vec::new();
        }
        let properties = Properties::of(selectors.iter().flat_map(|selector| self.defined_by(selector)));
        let is_known = |selector: &Selector| {
            let is_closed = !(selector.has_wildcard() && is_open_ended(selector));
            is_closed && self.defined_by(selector).next().is_some()
        };
        let knows_all = selectors.iter().all(is_known);
        let unknown = condition.terms().iter().flat_map(|term| properties.unknown_in(term));
        unknown.filter_map(|word| word.problem(knows_all)).collect()
    }

    /// A block need not have all that its model reads, so only near misses count.
    fn model_problems(&self, block: &BlockDefinition) -> Vec<String> {
        let Some(model) = block.model.as_deref().and_then(|name| self.model(name)) else { return Vec::new() };
        let terms: Vec<&Term> = model.conditions().flat_map(Condition::terms).collect();
        let is_read =
            |word: &str| terms.iter().any(|term| term.key == word || term.values.iter().any(|value| value == word));
        let properties = Properties::of([block]);
        let mut problems = BTreeSet::new();
        for unknown in terms.iter().flat_map(|term| properties.unknown_in(term)) {
            let unread = unknown.allowed.iter().copied().filter(|word| !is_read(word));
            if let Some(ours) = nearest(unknown.word, unread) {
                let theirs = unknown.word;
                problems
                    .insert(format!("`properties` has `{ours}`, but its `model` reads `{theirs}`; spell them alike"));
            }
        }
        problems.into_iter().collect()
    }
}

/// Whether it can match names with a namespace, which worlds from outside bring with them.
fn is_open_ended(selector: &Selector) -> bool {
    selector.pattern.contains(':') || selector.pattern.starts_with('*')
}

/// The keys of some blocks, each with all its values.
struct Properties<'a>(BTreeMap<&'a str, BTreeSet<&'a str>>);

/// A key or a value that a condition tests, and no block has.
struct Unknown<'a> {
    word: &'a str,
    /// What it fails to be.
    role: String,
    allowed: Vec<&'a str>,
}

impl<'a> Properties<'a> {
    fn of(blocks: impl IntoIterator<Item = &'a BlockDefinition>) -> Self {
        let mut all: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for (key, values) in blocks.into_iter().flat_map(|block| &block.properties) {
            all.entry(key.as_str()).or_default().extend(values.iter().map(String::as_str));
        }
        Self(all)
    }

    fn unknown_in(&self, term: &'a Term) -> Vec<Unknown<'a>> {
        let Some(values) = self.0.get(term.key.as_str()) else {
            let allowed = self.0.keys().copied().collect();
            return vec![Unknown { word: &term.key, role: "a property of the blocks named".to_owned(), allowed }];
        };
        let role = format!("a value of `{}`", term.key);
        let unknown = term.values.iter().map(String::as_str).filter(|value| !values.contains(value));
        unknown.map(|word| Unknown { word, role: role.clone(), allowed: values.iter().copied().collect() }).collect()
    }
}

impl Unknown<'_> {
    /// Unless every block that the rule can match is known, only a near miss is a sign of a mistake.
    fn problem(&self, knows_all: bool) -> Option<String> {
        let fix = match nearest(self.word, self.allowed.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if !knows_all => return None,
            None if self.allowed.is_empty() => "add it to their `properties`".to_owned(),
            None => format!("use one of {}", self.allowed.join(", ")),
        };
        Some(format!("`{}` is not {}; {fix}", self.word, self.role))
    }
}

#[cfg(test)]
mod tests {
    use crate::block::{BlockRegistry, BlockSet};

    #[test]
    fn the_shipped_files_have_none() {
        let registry = BlockRegistry::default();
        for ron in [
            include_str!("../../assets/default.blocks.ron"),
            include_str!("../../assets/anvil/minecraft.blocks.ron"),
            include_str!("../../examples/tutorial/assets/ember.blocks.ron"),
        ] {
            let set = BlockSet::from_ron(ron).unwrap();
            registry.define(set.clone()).unwrap();
            assert_eq!(registry.read().catalog.warnings(&set), Vec::<String>::new());
        }
    }
}
