//! Makes up files of each format, without the crate's own writer.

use fastnbt::{ByteArray, IntArray, LongArray, Value};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use std::io::{Read, Write};

pub fn compound<const N: usize>(tags: [(&str, Value); N]) -> Value {
    Value::Compound(tags.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

pub fn text(text: &str) -> Value {
    Value::String(text.to_owned())
}

pub fn ints(numbers: [i32; 3]) -> Value {
    Value::List(numbers.map(Value::Int).into())
}

pub fn bytes(bytes: &[u8]) -> Value {
    Value::ByteArray(ByteArray::new(bytes.iter().map(|&byte| byte as i8).collect()))
}

/// `root` with one tag added or replaced.
pub fn with(mut root: Value, name: &str, value: Value) -> Value {
    let Value::Compound(tags) = &mut root else { panic!("it is no compound") };
    tags.insert(name.to_owned(), value);
    root
}

/// The tags are sorted, so that the bytes are the same in every run.
pub fn nbt(root: &Value) -> Vec<u8> {
    struct Sorted<'a>(&'a Value);

    impl serde::Serialize for Sorted<'_> {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            match self.0 {
                Value::Compound(tags) => {
                    let sorted: std::collections::BTreeMap<_, _> = tags.iter().collect();
                    serializer.collect_map(sorted.into_iter().map(|(name, value)| (name, Sorted(value))))
                }
                Value::List(items) => serializer.collect_seq(items.iter().map(Sorted)),
                other => serde::Serialize::serialize(other, serializer),
            }
        }
    }

    fastnbt::to_bytes(&Sorted(root)).unwrap()
}

pub fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(plain).unwrap();
    packed.finish().unwrap()
}

pub fn gunzip(packed: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    GzDecoder::new(packed).read_to_end(&mut plain).unwrap();
    plain
}

/// Version 2: air, a chest and a void along x. The chest's index takes two bytes.
pub fn schem() -> Value {
    let states =
        [("minecraft:air", 0), ("minecraft:chest[type=single,facing=west]", 300), ("minecraft:structure_void", 1)];
    let pos = Value::IntArray(IntArray::new(vec![1, 0, 0]));
    let chest = compound([("Id", text("minecraft:chest")), ("Pos", pos), ("LootTable", text("ruin"))]);
    compound([
        ("Version", Value::Int(2)),
        ("Width", Value::Short(3)),
        ("Height", Value::Short(1)),
        ("Length", Value::Short(1)),
        ("Palette", compound(states.map(|(state, index)| (state, Value::Int(index))))),
        ("BlockData", bytes(&[0, 0xac, 0x02, 1])),
        ("BlockEntities", Value::List(vec![chest])),
    ])
}

fn palette(names: &[&str]) -> Value {
    Value::List(names.iter().map(|name| compound([("Name", text(name))])).collect())
}

/// Two cells along x, of which only the second is listed.
pub fn structure() -> Value {
    let block = compound([("pos", ints([1, 0, 0])), ("state", Value::Int(0))]);
    let palettes = Value::List(vec![palette(&["a:oak"]), palette(&["a:birch"])]);
    compound([("size", ints([2, 1, 1])), ("palettes", palettes), ("blocks", Value::List(vec![block]))])
}

pub fn region(position: [i32; 3], size: [i32; 3], names: &[&str], longs: &[i64]) -> Value {
    let xyz = |[x, y, z]: [i32; 3]| compound([("x", Value::Int(x)), ("y", Value::Int(y)), ("z", Value::Int(z))]);
    compound([
        ("Position", xyz(position)),
        ("Size", xyz(size)),
        ("BlockStatePalette", palette(names)),
        ("BlockStates", Value::LongArray(LongArray::new(longs.to_vec()))),
    ])
}

/// Two regions along x that share a cell. The first has a negative size.
pub fn litematic() -> Value {
    let first = region([1, 0, 0], [-3, 1, 1], &["a:air", "a:one", "a:two"], &[0b01_10_00]);
    let second = region([1, 0, 0], [2, 1, 1], &["a:air", "a:three"], &[0b00_01]);
    compound([("Regions", compound([("first", first), ("second", second)]))])
}

pub fn words(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn chunk(id: &str, content: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &words(&[content.len() as i32, 0]), content].concat()
}

pub fn dictionary(entries: &[(&str, &str)]) -> Vec<u8> {
    let string = |text: &str| [&words(&[text.len() as i32])[..], text.as_bytes()].concat();
    let strings = entries.iter().flat_map(|&(key, value)| [string(key), string(value)].concat());
    words(&[entries.len() as i32]).into_iter().chain(strings).collect()
}

pub fn transform_node(id: i32, child: i32, frame: &[(&str, &str)]) -> Vec<u8> {
    chunk("nTRN", &[words(&[id, 0, child, -1, 0, 1]), dictionary(frame)].concat())
}

pub fn group_node(id: i32, children: &[i32]) -> Vec<u8> {
    chunk("nGRP", &words(&[&[id, 0, children.len() as i32][..], children].concat()))
}

pub fn shape_node(id: i32, model: i32) -> Vec<u8> {
    chunk("nSHP", &words(&[id, 0, 1, model, 0]))
}

/// One model, with the colours 1, 216 and 255 along x, followed by `chunks`.
pub fn vox(chunks: &[Vec<u8>]) -> Vec<u8> {
    let voxels = [words(&[3]), vec![0, 0, 0, 1, 1, 0, 0, 216, 2, 0, 0, 255]].concat();
    let children = [chunk("SIZE", &words(&[3, 1, 1])), chunk("XYZI", &voxels), chunks.concat()].concat();
    [b"VOX ".to_vec(), words(&[150]), b"MAIN".to_vec(), words(&[0, children.len() as i32]), children].concat()
}

/// That model in a mirror.
pub fn mirrored_vox() -> Vec<u8> {
    vox(&[transform_node(0, 1, &[("_r", "20"), ("_t", "5 -2 9")]), group_node(1, &[2]), shape_node(2, 0)])
}
