//! NBT within limits, and short ways to read its tags.

use super::error::{Parsed, damaged};
use crate::nbt_walk::{COMPOUND, END, Field, Walk};
use fastnbt::Value;

pub(super) type Compound = std::collections::HashMap<String, Value>;

pub(super) const MAX_TAGS: usize = 1 << 20;
/// The compound that holds a chunk's tags before 1.18, and in the chunks of some tools.
pub(super) const LEVEL: &str = "Level";
/// The type of the root, and the two bytes of its name's length.
const UNNAMED_ROOT: [u8; 3] = [COMPOUND, 0, 0];

pub(super) fn parse(bytes: &[u8]) -> Parsed<Compound> {
    // The parser recurses and allocates without bounds, so a cheap walk goes first.
    Walk::inside_root(bytes, MAX_TAGS)?.skip(COMPOUND, 0)?;
    fastnbt::from_bytes(bytes).map_err(damaged)
}

/// Parses only the `wanted` tags of the root and of its [`LEVEL`].
///
/// The others are stepped over, so neither their number nor a string that is not Unicode can cost the chunk.
pub(super) fn parse_only(bytes: &[u8], wanted: &[&str]) -> Parsed<Compound> {
    let mut kept = UNNAMED_ROOT.to_vec();
    copy_wanted(&mut Walk::inside_root(bytes, usize::MAX)?, wanted, &mut kept, 0)?;
    parse(&kept)
}

/// Parses `fields` as the tags of one compound.
pub(super) fn parse_fields(fields: &[Field]) -> Parsed<Compound> {
    let mut root = UNNAMED_ROOT.to_vec();
    fields.iter().for_each(|field| field.write(&mut root));
    root.push(END);
    parse(&root)
}

pub(super) fn write(root: &Compound) -> Parsed<Vec<u8>> {
    fastnbt::to_bytes(root).map_err(damaged)
}

/// Walks to the end of the compound that `walk` is in.
fn copy_wanted(walk: &mut Walk, wanted: &[&str], kept: &mut Vec<u8>, depth: usize) -> Parsed<()> {
    while let Some((tag, name)) = walk.next_field()? {
        if depth == 0 && tag == COMPOUND && name == LEVEL.as_bytes() {
            Field { tag, name, payload: &[] }.write(kept);
            copy_wanted(walk, wanted, kept, depth + 1)?;
        } else {
            let payload = walk.payload(tag, depth + 1)?;
            if is_among(name, wanted) {
                Field { tag, name, payload }.write(kept);
            }
        }
    }
    kept.push(END);
    Ok(())
}

pub(super) fn is_among(name: &[u8], names: &[&str]) -> bool {
    names.iter().any(|listed| listed.as_bytes() == name)
}

/// The compound that holds a chunk's tags.
pub(super) fn level(root: &Compound) -> &Compound {
    compound(root.get(LEVEL)).unwrap_or(root)
}

pub(super) fn level_mut(root: &mut Compound) -> &mut Compound {
    if compound(root.get(LEVEL)).is_none() {
        return root;
    }
    let Some(Value::Compound(level)) = root.get_mut(LEVEL) else { unreachable!("it was just found") };
    level
}

/// The value under the first of several spellings that is present.
pub(super) fn first<'a>(tags: &'a Compound, spellings: &[&str]) -> Option<&'a Value> {
    spellings.iter().find_map(|name| tags.get(*name))
}

/// The spelling that is present, or else the first.
pub(super) fn spelling(tags: &Compound, spellings: &[&'static str]) -> &'static str {
    spellings.iter().copied().find(|name| tags.contains_key(*name)).unwrap_or(spellings[0])
}

/// The list under `name`, which is made if there is none.
pub(super) fn list_mut<'a>(tags: &'a mut Compound, name: &str) -> &'a mut Vec<Value> {
    if !matches!(tags.get(name), Some(Value::List(_))) {
        tags.insert(name.to_owned(), Value::List(Vec::new()));
    }
    let Some(Value::List(list)) = tags.get_mut(name) else { unreachable!("it was just made") };
    list
}

pub(super) fn longs(value: Option<&Value>) -> &[i64] {
    if let Some(Value::LongArray(longs)) = value { &longs[..] } else { &[] }
}

pub(super) fn compound(value: Option<&Value>) -> Option<&Compound> {
    if let Some(Value::Compound(compound)) = value { Some(compound) } else { None }
}

pub(super) fn list(value: Option<&Value>) -> &[Value] {
    if let Some(Value::List(list)) = value { list } else { &[] }
}

pub(super) fn int(value: Option<&Value>) -> Option<i32> {
    value?.as_i64()?.try_into().ok()
}

pub(super) fn text(value: Option<&Value>) -> Option<&str> {
    value?.as_str()
}

pub(super) fn build<const N: usize>(tags: [(&str, Value); N]) -> Compound {
    tags.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{anvil::error::AnvilErrorKind, nbt_walk::MAX_DEPTH};

    #[test]
    fn deep_or_endless_nbt_is_refused() {
        let deep = [[10, 0, 0].repeat(100_000), vec![0; 100_000]].concat();
        let endless = [vec![10, 0, 0, 9, 0, 0, 1, 0, 32, 0, 0], vec![0; 3 << 20]].concat();
        for bytes in [deep, endless] {
            assert!(matches!(parse(&bytes), Err(AnvilErrorKind::TooLarge(_))));
        }
        assert!(parse(&[[10, 0, 0].repeat(MAX_DEPTH), vec![0; MAX_DEPTH]].concat()).is_ok());
    }
}
