//! Makes up region files and takes them apart, without the crate's own region code.

use bevy_strata::{anvil::AnvilSection, coords::ColumnPos};
use fastnbt::{LongArray, Value};
use std::{
    collections::{BTreeMap, HashMap},
    fs,
    io::Read,
    path::{Path, PathBuf},
    time::SystemTime,
};

pub type Tags = HashMap<String, Value>;

const SECTOR: usize = 4096;
pub const ZLIB: u8 = 2;
const UNCOMPRESSED: u8 = 3;

pub fn tags<const N: usize>(entries: [(&str, Value); N]) -> Tags {
    entries.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

pub fn text(text: &str) -> Value {
    Value::String(text.to_owned())
}

pub fn section(y: i8, block: &str) -> Tags {
    fastnbt::from_bytes(&AnvilSection::filled(y, block, true).to_nbt().unwrap()).unwrap()
}

/// A finished chunk of Minecraft 1.20.4.
pub fn chunk(column: ColumnPos, sections: impl IntoIterator<Item = Tags>) -> Tags {
    tags([
        ("DataVersion", Value::Int(3700)),
        ("Status", text("minecraft:full")),
        ("xPos", Value::Int(column.x)),
        ("zPos", Value::Int(column.z)),
        ("sections", Value::List(sections.into_iter().map(Value::Compound).collect())),
    ])
}

/// The NBT of a finished chunk that is `block` from y = 0 to 15.
pub fn plain_chunk(column: ColumnPos, block: &str) -> (ColumnPos, Vec<u8>) {
    (column, nbt(&chunk(column, [section(0, block)])))
}

/// `base` with these tags added or replaced.
pub fn with<const N: usize>(mut base: Tags, entries: [(&str, Value); N]) -> Tags {
    base.extend(tags(entries));
    base
}

/// A palette, with indices of `bits` bits that never span two longs.
pub fn container(palette: Vec<Value>, indices: impl Iterator<Item = usize>, bits: usize) -> Value {
    let indices: Vec<usize> = indices.collect();
    let long = |indices: &[usize]| indices.iter().rev().fold(0_i64, |long, &index| (long << bits) | index as i64);
    let data = LongArray::new(indices.chunks(64 / bits).map(long).collect());
    Value::Compound(tags([("palette", Value::List(palette)), ("data", Value::LongArray(data))]))
}

/// The compounds in the list `name`.
pub fn compounds(parent: &Tags, name: &str) -> Vec<Tags> {
    let Value::List(entries) = &parent[name] else { panic!("`{name}` is not a list") };
    let compound = |entry: &Value| match entry {
        Value::Compound(tags) => tags.clone(),
        other => panic!("`{name}` holds {other:?}"),
    };
    entries.iter().map(compound).collect()
}

pub fn nbt(tags: &Tags) -> Vec<u8> {
    fastnbt::to_bytes(tags).unwrap()
}

fn locate(folder: &Path, column: ColumnPos) -> (PathBuf, usize) {
    let slot = (column.x & 31) + 32 * (column.z & 31);
    (folder.join(format!("r.{}.{}.mca", column.x >> 5, column.z >> 5)), slot as usize * 4)
}

/// Writes the region files that hold these chunks into `folder`.
pub fn write_regions(folder: &Path, chunks: &[(ColumnPos, Vec<u8>)]) {
    write_compressed_regions(folder, UNCOMPRESSED, chunks);
}

/// The same, for chunks that are already compressed by `method`.
pub fn write_compressed_regions(folder: &Path, method: u8, chunks: &[(ColumnPos, Vec<u8>)]) {
    let mut files = BTreeMap::new();
    for (column, data) in chunks {
        let (path, slot) = locate(folder, *column);
        let bytes = files.entry(path).or_insert_with(|| vec![0; 2 * SECTOR]);
        let (start, sectors) = (bytes.len() / SECTOR, (data.len() + 5).div_ceil(SECTOR));
        bytes[slot..slot + 4].copy_from_slice(&((start * 256 + sectors) as u32).to_be_bytes());
        bytes.extend((data.len() as u32 + 1).to_be_bytes());
        bytes.push(method);
        bytes.extend_from_slice(data);
        bytes.resize((start + sectors) * SECTOR, 0);
    }
    fs::create_dir_all(folder).unwrap();
    files.into_iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
}

/// The tags of a chunk that an export, or the game, wrote into the world folder `world`.
pub fn read_chunk(world: &Path, column: ColumnPos) -> Tags {
    let (path, slot) = locate(&world.join("region"), column);
    let bytes = fs::read(path).unwrap();
    assert_eq!(bytes.len() % SECTOR, 0, "the file is padded");
    let number = |at: usize| u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let start = (number(slot) >> 8) * SECTOR;
    assert_eq!(bytes[start + 4], ZLIB);
    let mut plain = Vec::new();
    flate2::read::ZlibDecoder::new(&bytes[start + 5..start + 4 + number(start)]).read_to_end(&mut plain).unwrap();
    fastnbt::from_bytes(&plain).unwrap()
}

/// Every file under `folder`, with when it was last written and what it holds.
pub fn inventory(folder: &Path) -> BTreeMap<PathBuf, (SystemTime, Vec<u8>)> {
    let mut files = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(inventory(&path));
        } else {
            let contents = (path.metadata().unwrap().modified().unwrap(), fs::read(&path).unwrap());
            files.insert(path, contents);
        }
    }
    files
}
