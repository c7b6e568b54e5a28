//! Chooses states by name or by tag.

use super::{BlockInfo, StateName, rule::Selector};
use core::fmt;
use serde::Deserialize;
use std::sync::Arc;

/// Some block states. Text converts into one:
///
/// | Text | States |
/// |---|---|
/// | `"wheat"` | All of one block |
/// | `"stove[lit=true]"` | Those whose properties pass a test, written as a rule's `when` |
/// | `"*_slab"` | All whose name fits a pattern |
/// | `"#ore"` | All with a tag |
#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub struct BlockFilter(pub(super) Test);

#[derive(Clone)]
pub(super) enum Test {
    Tag(String),
    Name(Selector),
    Function(Arc<dyn Fn(&BlockInfo) -> bool + Send + Sync>),
}

impl BlockFilter {
    /// The states that pass `test`. Its answers may be kept until a block is next defined.
    pub fn new(test: impl Fn(&BlockInfo) -> bool + Send + Sync + 'static) -> Self {
        Self(Test::Function(Arc::new(test)))
    }

    /// Whether a state is among them.
    pub fn matches(&self, info: &BlockInfo) -> bool {
        match &self.0 {
            Test::Tag(tag) => info.has_tag(tag),
            Test::Name(selector) => {
                let holds = || StateName::parse(info.state()).is_ok_and(|state| selector.when.holds(&state));
                selector.names_block(info.name()) && (selector.when.terms().is_empty() || holds())
            }
            Test::Function(test) => test(info),
        }
    }
}

impl From<String> for BlockFilter {
    fn from(text: String) -> Self {
        Self(match text.strip_prefix('#') {
            Some(tag) => Test::Tag(tag.to_owned()),
            None => Test::Name(text.into()),
        })
    }
}

impl From<&str> for BlockFilter {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Debug for BlockFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Test::Tag(tag) => write!(f, "#{tag}"),
            Test::Name(selector) => f.write_str(&selector.text),
            Test::Function(_) => f.write_str("a function"),
        }
    }
}
