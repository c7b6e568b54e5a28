//! Finds the entry and the field that keep a block file from parsing.

use super::{
    BlockDefinition,
    data::RawFields,
    definition::{Fluid, Rule},
};
use crate::settings::text;
use serde::{Deserialize, de::DeserializeOwned};
use std::collections::BTreeMap;

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawSet {
    blocks: Vec<RawFields>,
    rules: Vec<RawFields>,
    fluids: BTreeMap<String, RawFields>,
}

/// Such as "block `ruby`, field `grows`". None if the fault is in no such entry, or the text is not RON at all.
pub(super) fn culprit(ron: &str) -> Option<String> {
    let set: RawSet = text::parse(ron).ok()?;
    let label = |entry: &RawFields, key| {
        let value = entry.0.get(key).map_or("", |value| value.trim().get_ron());
        value.trim_matches(['[', ']']).replace('"', "")
    };
    let blocks = set.blocks.iter().map(|entry| ("block", label(entry, "name"), bad_field::<BlockDefinition>(entry)));
    let rules = set.rules.iter().map(|entry| ("rule", label(entry, "names"), bad_field::<Rule>(entry)));
    let fluids = set.fluids.iter().map(|(name, entry)| ("fluid", name.clone(), bad_field::<Fluid>(entry)));
    let mut entries = blocks.chain(rules).chain(fluids);
    entries.find_map(|(kind, name, field)| Some(format!("{kind} `{name}`, field `{}`", field?)))
}

/// Every field of a `T` is optional, so each can be tried alone.
fn bad_field<T: DeserializeOwned>(entry: &RawFields) -> Option<&String> {
    let alone = |key: &String| RawFields(BTreeMap::from([(key.clone(), entry.0[key].clone())]));
    entry.0.keys().find(|key| alone(key).parse::<T>().is_err())
}
