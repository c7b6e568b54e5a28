//! NBT within limits, and short ways to read its tags.

use super::error::{AnvilErrorKind, Parsed, damaged};
use fastnbt::Value;

pub(super) type Compound = std::collections::HashMap<String, Value>;

/// The compound that holds a chunk's tags before 1.18, and in the chunks of some tools.
pub(super) const LEVEL: &str = "Level";
const MAX_DEPTH: usize = 512;
const MAX_TAGS: usize = 1 << 20;
const END: u8 = 0;
const STRING: u8 = 8;
const COMPOUND: u8 = 10;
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
    Walk::inside_root(bytes, usize::MAX)?.copy_wanted(wanted, &mut kept, 0)?;
    parse(&kept)
}

pub(super) fn write(root: &Compound) -> Parsed<Vec<u8>> {
    fastnbt::to_bytes(root).map_err(damaged)
}

struct Walk<'a> {
    bytes: &'a [u8],
    tags: usize,
    max_tags: usize,
}

impl<'a> Walk<'a> {
    fn inside_root(bytes: &'a [u8], max_tags: usize) -> Parsed<Self> {
        let mut walk = Self { bytes, tags: 0, max_tags };
        if walk.take(1)? != [COMPOUND] {
            return Err(damaged("its NBT does not start with a compound"));
        }
        walk.skip(STRING, 0)?;
        Ok(walk)
    }

    /// Walks to the end of the compound that it is in.
    fn copy_wanted(&mut self, wanted: &[&str], kept: &mut Vec<u8>, depth: usize) -> Parsed<()> {
        loop {
            let start = self.bytes;
            let tag = self.take(1)?[0];
            if tag == END {
                kept.push(END);
                return Ok(());
            }
            let name_length = self.length(2)?;
            let name = self.take(name_length)?;
            if depth == 0 && tag == COMPOUND && name == LEVEL.as_bytes() {
                kept.extend_from_slice(self.walked_since(start));
                self.copy_wanted(wanted, kept, depth + 1)?;
            } else {
                self.skip(tag, depth + 1)?;
                if wanted.iter().any(|wanted| wanted.as_bytes() == name) {
                    kept.extend_from_slice(self.walked_since(start));
                }
            }
        }
    }

    fn walked_since(&self, start: &'a [u8]) -> &'a [u8] {
        &start[..start.len() - self.bytes.len()]
    }

    fn take(&mut self, count: usize) -> Parsed<&'a [u8]> {
        self.bytes.split_off(..count).ok_or_else(|| damaged("its NBT is cut short"))
    }

    fn length(&mut self, bytes: usize) -> Parsed<usize> {
        Ok(self.take(bytes)?.iter().fold(0, |length, &byte| length << 8 | usize::from(byte)))
    }

    fn skip(&mut self, tag: u8, depth: usize) -> Parsed<()> {
        self.tags += 1;
        if depth > MAX_DEPTH || self.tags > self.max_tags {
            return Err(AnvilErrorKind::TooLarge("NBT may nest 512 deep, and hold 1,048,576 names and values"));
        }
        let size = match tag {
            1..=6 => [1, 2, 4, 8, 4, 8][usize::from(tag) - 1],
            7 => self.length(4)?,
            STRING => self.length(2)?,
            9 => {
                let element = self.take(1)?[0];
                return (0..self.length(4)?).try_for_each(|_| self.skip(element, depth + 1));
            }
            COMPOUND => {
                while let tag @ 1.. = self.take(1)?[0] {
                    self.skip(STRING, depth)?;
                    self.skip(tag, depth + 1)?;
                }
                0
            }
            11 => self.length(4)?.saturating_mul(4),
            12 => self.length(4)?.saturating_mul(8),
            _ => return Err(damaged(format!("its NBT has a tag of unknown type {tag}"))),
        };
        self.take(size).map(drop)
    }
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
