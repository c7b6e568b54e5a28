//! Cells that hold names, as a palette and an index for each cell.

use super::{
    error::{AnvilErrorKind, Parsed, damaged},
    nbt::{self, Compound},
    packing::Packing,
    version,
};
use crate::{block::StateName, store::Names};
use fastnbt::{LongArray, Value};

pub(super) const NAMESPACE: &str = "minecraft:";
pub(super) const MAX_PALETTE: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Paletted {
    pub palette: Vec<String>,
    pub indices: Vec<u16>,
}

impl Paletted {
    /// The palette lists the names in order of first use.
    pub fn of<K: core::hash::Hash + Eq + Copy, N: AsRef<str>>(
        cells: impl Iterator<Item = K>,
        name: impl Fn(K) -> N,
    ) -> Self {
        let mut names = Names::default();
        let indices = cells.map(|key| names.number(key, name(key).as_ref()) as u16).collect();
        Self { palette: names.list, indices }
    }

    pub fn uniform(name: &str, packing: Packing) -> Self {
        Self { palette: vec![name.to_owned()], indices: vec![0; packing.count] }
    }

    pub fn name(&self, cell: usize) -> &str {
        &self.palette[usize::from(self.indices[cell])]
    }

    pub fn has_same_names(&self, other: &Self) -> bool {
        (0..self.indices.len()).all(|cell| self.name(cell) == other.name(cell))
    }

    /// Adds `name` to the palette if it is new.
    pub fn index_of(&mut self, name: &str) -> u16 {
        if let Some(index) = self.palette.iter().position(|listed| listed == name) {
            return index as u16;
        }
        self.palette.push(name.to_owned());
        (self.palette.len() - 1) as u16
    }

    /// The same cells, without unused or repeated entries in the palette.
    pub fn compacted(&self) -> Self {
        let mut compact = Self { palette: Vec::new(), indices: Vec::with_capacity(self.indices.len()) };
        let mut new_indices = vec![None; self.palette.len()];
        for index in self.indices.iter().map(|&index| usize::from(index)) {
            let new_index = *new_indices[index].get_or_insert_with(|| compact.index_of(&self.palette[index]));
            compact.indices.push(new_index);
        }
        compact
    }

    pub fn add_default_namespace(&mut self) {
        self.palette.iter_mut().for_each(add_default_namespace);
    }

    /// `filler` stands in for an empty palette, and for an unreadable entry that no cell uses.
    pub fn from_nbt(entries: &[Value], data: Option<&Value>, packing: Packing, filler: &str) -> Parsed<Self> {
        if entries.len() > MAX_PALETTE {
            return Err(AnvilErrorKind::TooLarge("a palette may have at most 4,096 entries"));
        }
        let longs = nbt::longs(data);
        if entries.is_empty() {
            let is_blank = longs.iter().all(|&long| long == 0);
            return if is_blank { Ok(Self::uniform(filler, packing)) } else { Err(damaged("its data has no palette")) };
        }
        let indices = packing.unpack(longs, entries.len())?;
        let mut palette = Vec::with_capacity(entries.len());
        for (index, entry) in entries.iter().enumerate() {
            match read_entry(entry) {
                Ok(name) => palette.push(name),
                Err(error) if indices.contains(&(index as u16)) => return Err(error),
                Err(_) => palette.push(filler.to_owned()),
            }
        }
        Ok(Self { palette, indices })
    }

    pub fn to_block_states(&self, version: i32) -> Parsed<Value> {
        let entries = self.palette.iter().map(|state| write_state(state, version)).collect::<Parsed<_>>()?;
        Ok(self.to_container(entries, Packing::BLOCKS))
    }

    pub fn to_container(&self, entries: Vec<Value>, packing: Packing) -> Value {
        let mut tags = nbt::build([("palette", Value::List(entries))]);
        if let Some(longs) = packing.pack(&self.indices, self.palette.len()) {
            tags.insert("data".to_owned(), Value::LongArray(LongArray::new(longs)));
        }
        Value::Compound(tags)
    }
}

/// The game takes a name without a namespace as one of its own.
pub(super) fn add_default_namespace(name: &mut String) {
    if name.starts_with(':') {
        name.replace_range(..1, NAMESPACE);
    } else if !block_name(name).contains(':') {
        name.insert_str(0, NAMESPACE);
    }
}

/// A state without its properties.
pub(super) fn block_name(state: &str) -> &str {
    state.split_once('[').map_or(state, |(block, _)| block)
}

/// Whether `text` can be part of a state's name without making it ambiguous.
fn is_word(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c.is_control() || "[]=,".contains(c))
}

/// Told apart by shape, because the forms changed in the middle of a series of snapshots.
pub(super) fn read_entry(entry: &Value) -> Parsed<String> {
    let (name, properties) = match entry {
        Value::Compound(tags) => {
            (nbt::first(tags, &["Name", "id", ""]), nbt::compound(nbt::first(tags, &["Properties", "properties"])))
        }
        bare => (Some(bare), None),
    };
    let block = nbt::text(name).filter(|name| !name.is_empty());
    let block = block.ok_or_else(|| damaged("a palette entry has no name"))?;
    let mut state = StateName { block, ..StateName::default() };
    // The game also passes over a property that it cannot read, and uses the default.
    for (key, value) in properties.into_iter().flatten() {
        if let Value::String(value) = value
            && is_word(key)
            && is_word(value)
        {
            state.properties.insert(key.as_str(), value.as_str());
        }
    }
    Ok(state.to_string())
}

fn write_state(state: &str, version: i32) -> Parsed<Value> {
    let [name_tag, properties_tag] =
        if version >= version::FIRST_LOWERCASE { ["id", "properties"] } else { ["Name", "Properties"] };
    let state = StateName::parse(state)?;
    let mut tags = nbt::build([(name_tag, Value::String(state.block.to_owned()))]);
    let properties: Compound =
        state.properties.iter().map(|(&key, &value)| (key.to_owned(), Value::String(value.to_owned()))).collect();
    if !properties.is_empty() {
        tags.insert(properties_tag.to_owned(), Value::Compound(properties));
    }
    Ok(Value::Compound(tags))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_palette_entry_is_read() {
        let text = |text: &str| Value::String(text.to_owned());
        let properties = Value::Compound(nbt::build([("b", text("2")), ("a", text("1"))]));
        let compounds =
            [nbt::build([("", text("m:x"))]), nbt::build([("id", text("m:x")), ("properties", properties)])];
        let read =
            [text("m:x")].into_iter().chain(compounds.map(Value::Compound)).map(|entry| read_entry(&entry).unwrap());
        assert!(read.eq(["m:x", "m:x", "m:x[a=1,b=2]"]));
    }
}
