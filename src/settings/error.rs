use super::FIELDS;
use core::fmt::Display;
use std::path::PathBuf;

/// Why settings were refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// A field has a value that it does not accept.
    #[error("`{field}` is {found}, but must be {allowed}")]
    #[non_exhaustive]
    Value {
        /// The field's name.
        field: &'static str,
        /// The value given.
        found: String,
        /// What the field accepts.
        allowed: &'static str,
    },
    /// No setting has this name.
    #[error("`{0}` is not a setting; the settings are {names}", names = FIELDS.map(|field| field.0).join(", "))]
    UnknownField(String),
    /// A field is given more than once.
    #[error("`{0}` is given twice; remove one")]
    DuplicateField(String),
    /// The text is not RON.
    #[error("{0}; settings look like (chunk_size: (16, 128, 16), seed: 7)")]
    Syntax(String),
    /// The file could not be read.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// One of the others, in a file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    InFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<SettingsError>,
    },
}

impl SettingsError {
    pub(super) fn value(name: &str, found: impl Display) -> Self {
        match FIELDS.iter().find(|field| field.0 == name) {
            Some(&(field, allowed)) => Self::Value { field, found: found.to_string(), allowed },
            None => Self::UnknownField(name.to_owned()),
        }
    }
}
