//! Which states a rule applies to.

use super::{
    StateName,
    definition::Rule,
    state::{Condition, glob_matches},
};
use serde::Deserialize;

/// One of a rule's `names`, such as `stove`, `*_slab` or `stove[lit=true]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub(super) struct Selector {
    /// As the file has it.
    pub text: String,
    /// The part before the brackets. If those are malformed it is the whole text, which matches no block.
    pub pattern: String,
    pub when: Condition,
}

impl From<String> for Selector {
    fn from(text: String) -> Self {
        if let Some((pattern, rest)) = text.split_once('[')
            && let Some(terms) = rest.strip_suffix(']')
            && let Ok(when) = Condition::try_from(terms.to_owned())
        {
            return Self { text: text.clone(), pattern: pattern.trim_end().to_owned(), when };
        }
        Self { pattern: text.clone(), text, when: Condition::default() }
    }
}

impl Selector {
    pub fn has_wildcard(&self) -> bool {
        self.pattern.contains('*')
    }

    pub fn names_block(&self, block: &str) -> bool {
        glob_matches(&self.pattern, block)
    }
}

impl Rule {
    pub fn names_block(&self, block: &str) -> bool {
        self.names.iter().any(|selector| selector.names_block(block))
    }

    pub fn selects(&self, state: &StateName) -> bool {
        self.when.holds(state)
            && self.names.iter().any(|selector| selector.names_block(state.block) && selector.when.holds(state))
    }

    /// Whether it makes a name valid that has no definition.
    pub fn gives_look(&self) -> bool {
        self.texture.is_some() || self.model.is_some()
    }

    /// What messages call it.
    pub fn label(&self) -> String {
        self.names.iter().map(|selector| selector.text.as_str()).collect::<Vec<_>>().join(", ")
    }
}
