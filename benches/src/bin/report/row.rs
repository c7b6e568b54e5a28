//! One line of the report.

use crate::sample::Sample;
use bevy::prelude::Result;
use std::{fmt, thread::available_parallelism};

pub struct Row {
    key: String,
    /// What the bar applies to: a ratio, or our own figure.
    value: f64,
    ours: f64,
    theirs: Option<f64>,
    unit: &'static str,
    bar: Option<f64>,
    note: String,
}

impl Row {
    pub fn figure(key: impl Into<String>, ours: f64, unit: &'static str) -> Self {
        Self { key: key.into(), value: ours, ours, theirs: None, unit, bar: None, note: String::new() }
    }

    pub fn ratio(key: impl Into<String>, [ours, theirs]: [f64; 2], unit: &'static str) -> Self {
        Self { value: ours / theirs, ..Self::figure(key, ours, unit).beside(theirs) }
    }

    /// Shows a figure to compare with, without dividing by it.
    pub fn beside(self, theirs: f64) -> Self {
        Self { theirs: Some(theirs), ..self }
    }

    pub fn at_most(self, bar: f64) -> Self {
        Self { bar: Some(bar), ..self }
    }

    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// The row's entries in the JSON line: `KEY`, and `KEY.ours`, `KEY.theirs` and `KEY.bar` where they apply.
    pub fn figures(&self) -> impl Iterator<Item = (String, f64)> {
        let ours = self.theirs.and(Some(self.ours));
        [("", Some(self.value)), (".ours", ours), (".theirs", self.theirs), (".bar", self.bar)]
            .into_iter()
            .filter_map(move |(suffix, value)| Some((format!("{}{suffix}", self.key), value?)))
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [value, ours, theirs, bar] = [Some(self.value), Some(self.ours), self.theirs, self.bar]
            .map(|number| number.map(rounded).unwrap_or_default());
        let verdict = self.bar.map_or("", |bar| if self.value <= bar { "holds" } else { "MISSED" });
        f.write_str(&line([&self.key, &value, &bar, verdict, &ours, &theirs, self.unit]))?;
        if self.note.is_empty() { Ok(()) } else { write!(f, "\n    {}", self.note) }
    }
}

fn line([key, value, bar, verdict, ours, theirs, unit]: [&str; 7]) -> String {
    format!("{key:<36}{value:>10}{bar:>9} {verdict:<7}{ours:>10}{theirs:>10} {unit}")
}

/// At least four significant digits, or none after the point for a whole number.
fn rounded(number: f64) -> String {
    let decimals = if number.fract() == 0.0 { 0.0 } else { (3.0 - number.abs().log10().floor()).clamp(0.0, 6.0) };
    format!("{number:.*}", decimals as usize)
}

pub fn heading() -> String {
    let cores = available_parallelism().map_or(1, usize::from);
    let input = Sample::folder().map_or("generated terrain", |_| "the jungle sample");
    let build = if cfg!(debug_assertions) { "a DEBUG build" } else { "a release build" };
    let titles = line(["key", "value", "at most", "", "ours", "against", "unit"]);
    format!("{cores} cores, {build}, with {input} as the stored input\n\n{titles}")
}

/// Fails the row unless `holds`.
pub fn ensure(holds: bool, complaint: impl FnOnce() -> String) -> Result {
    if holds { Ok(()) } else { Err(complaint().into()) }
}
