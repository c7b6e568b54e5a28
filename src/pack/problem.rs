//! What can be wrong with a pack, or with one of its files.

use core::fmt;

/// A file or a whole pack that is broken or missing. All else loads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct PackProblem {
    /// Its path. That of a file starts with its pack's, if a pack holds it.
    pub file: String,
    /// What is wrong, and the fix.
    pub cause: String,
    /// The blocks that it costs.
    pub blocks: Vec<String>,
}

impl PackProblem {
    pub(super) fn new(file: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { file: file.into(), cause: cause.into(), blocks: Vec::new() }
    }
}

impl fmt::Display for PackProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.cause)?;
        match &self.blocks[..] {
            [] => Ok(()),
            [block] => write!(f, " (block `{block}`)"),
            [block, others @ ..] => write!(f, " (block `{block}` and {} more)", others.len()),
        }
    }
}

impl core::error::Error for PackProblem {}
