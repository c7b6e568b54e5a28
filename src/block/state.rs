//! State names such as `log[axis=x]`, and the patterns that select them.

use super::BlockError;
use core::fmt;
use serde::Deserialize;
use std::collections::BTreeMap;

pub(super) const MAX_NAME_BYTES: usize = 1024;

/// A state's name taken apart. It displays with its properties sorted and no spaces.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StateName<'a> {
    /// The block's name.
    pub block: &'a str,
    /// Each key with its value.
    pub properties: BTreeMap<&'a str, &'a str>,
}

/// Whether `word` can be a name, key or value without making a state ambiguous.
pub(super) fn is_word(word: &str) -> bool {
    !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || c.is_control() || "[]=,".contains(c))
}

impl<'a> StateName<'a> {
    /// Takes `name` or `name[key=value,key=value]` apart. No such block need exist.
    pub fn parse(text: &'a str) -> Result<Self, BlockError> {
        let error =
            |problem: &str| BlockError::State { state: text.chars().take(120).collect(), problem: problem.to_owned() };
        let malformed = || error("write it as `name` or `name[key=value,key=value]`");
        if text.len() > MAX_NAME_BYTES {
            return Err(error("it is longer than the limit of 1,024 bytes"));
        }
        let (block, list) = match text.trim().split_once('[') {
            Some((block, rest)) => (block.trim_end(), rest.strip_suffix(']').ok_or_else(malformed)?),
            None => (text.trim(), ""),
        };
        let mut properties = BTreeMap::new();
        for term in list.split(',').filter(|_| !list.trim().is_empty()) {
            let (key, value) = term.split_once('=').ok_or_else(malformed)?;
            if !is_word(key.trim()) || !is_word(value.trim()) {
                return Err(malformed());
            }
            if properties.insert(key.trim(), value.trim()).is_some() {
                return Err(error("a property is given twice"));
            }
        }
        is_word(block).then_some(Self { block, properties }).ok_or_else(malformed)
    }
}

impl fmt::Display for StateName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.block)?;
        for (index, (key, value)) in self.properties.iter().enumerate() {
            write!(f, "{}{key}={value}", if index == 0 { '[' } else { ',' })?;
        }
        f.write_str(if self.properties.is_empty() { "" } else { "]" })
    }
}

/// A test on properties, such as `facing=north|south,half!=top`. The empty one always holds.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Condition(Vec<Term>);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Term {
    pub key: String,
    pub values: Vec<String>,
    negated: bool,
}

impl Condition {
    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    pub fn holds(&self, state: &StateName) -> bool {
        self.0.iter().all(|term| {
            let value = state.properties.get(term.key.as_str());
            value.is_some_and(|value| term.values.iter().any(|listed| listed == value)) != term.negated
        })
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let term = |term: &str| {
            let (key, values) = term.split_once('=')?;
            let values: Vec<String> = values.split('|').map(|value| value.trim().to_owned()).collect();
            let name = key.trim_end_matches('!').trim();
            (is_word(name) && values.iter().all(|value| is_word(value))).then(|| Term {
                key: name.to_owned(),
                values,
                negated: key.ends_with('!'),
            })
        };
        let terms = text.split(',').filter(|term| !term.trim().is_empty()).map(term);
        terms
            .collect::<Option<_>>()
            .map(Self)
            .ok_or_else(|| format!("`when` is \"{text}\", but must look like \"facing=north|south,half!=top\""))
    }
}

/// Whether `name` fits `pattern`, in which `*` stands for any text.
pub(super) fn glob_matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    between.is_some_and(|between| {
        middle.split('*').try_fold(between, |left, piece| Some(&left[left.find(piece)? + piece.len()..])).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_print_sorted_and_without_spaces() {
        assert_eq!(StateName::parse(" a:b[ z=1, c = 2 ] ").unwrap().to_string(), "a:b[c=2,z=1]");
        assert_eq!(StateName::parse("stone[]").unwrap().to_string(), "stone");
        for bad in ["", "a b", "a[b]", "a[b=1", "a[b=1,b=2]", "a[=1]", "[a=1]", "a[b=1]c"] {
            assert!(StateName::parse(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn globs_and_conditions_select() {
        assert!(glob_matches("*:*_slab", "mod:oak_slab") && glob_matches("a*b*c", "abc"));
        assert!(!glob_matches("*:*", "stone") && !glob_matches("ab*ba", "aba"));
        let when = Condition::try_from("a=1|2, b!=3".to_owned()).unwrap();
        let holds = |state| when.holds(&StateName::parse(state).unwrap());
        assert!(holds("x[a=2]") && holds("x[a=1,b=4]"));
        assert!(!holds("x") && !holds("x[a=1,b=3]"));
    }
}
