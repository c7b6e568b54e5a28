//! NBT within limits, and short ways to read its tags.

use super::{
    AnvilErrorKind,
    error::{Parsed, damaged},
};
use fastnbt::Value;

pub(super) type Compound = std::collections::HashMap<String, Value>;

const MAX_DEPTH: usize = 512;
const MAX_TAGS: usize = 1 << 20;

pub(super) fn parse(bytes: &[u8]) -> Parsed<Compound> {
    // The parser recurses and allocates without bounds, so a cheap walk goes first.
    let mut walk = Walk { bytes, tags: 0 };
    if walk.take(1)? != [10] {
        return Err(damaged("its NBT does not start with a compound"));
    }
    walk.skip(8, 0)?;
    walk.skip(10, 0)?;
    fastnbt::from_bytes(bytes).map_err(damaged)
}

pub(super) fn write(root: &Compound) -> Parsed<Vec<u8>> {
    fastnbt::to_bytes(root).map_err(damaged)
}

struct Walk<'a> {
    bytes: &'a [u8],
    tags: usize,
}

impl<'a> Walk<'a> {
    fn take(&mut self, count: usize) -> Parsed<&'a [u8]> {
        self.bytes.split_off(..count).ok_or_else(|| damaged("its NBT is cut short"))
    }

    fn length(&mut self, bytes: usize) -> Parsed<usize> {
        Ok(self.take(bytes)?.iter().fold(0, |length, &byte| length << 8 | usize::from(byte)))
    }

    fn skip(&mut self, tag: u8, depth: usize) -> Parsed<()> {
        self.tags += 1;
        if depth > MAX_DEPTH || self.tags > MAX_TAGS {
            return Err(AnvilErrorKind::TooLarge("NBT may nest 512 deep, and hold 1,048,576 names and values"));
        }
        let size = match tag {
            1..=6 => [1, 2, 4, 8, 4, 8][usize::from(tag) - 1],
            7 => self.length(4)?,
            8 => self.length(2)?,
            9 => {
                let element = self.take(1)?[0];
                return (0..self.length(4)?).try_for_each(|_| self.skip(element, depth + 1));
            }
            10 => {
                while let tag @ 1.. = self.take(1)?[0] {
                    self.skip(8, depth)?;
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
