//! NBT that is read where it lies, in the order of the file, with errors that name the tag.

use super::{Parsed, UNKNOWN_FORMAT, damaged};
use crate::{
    block::StateName,
    nbt_walk::{
        BYTE, BYTE_ARRAY, COMPOUND, END, Field, INT, INT_ARRAY, LIST, LONG_ARRAY, SHORT, STRING, Walk, WalkError,
    },
    prefab::PrefabError,
};
use bevy::math::IVec3;
use std::borrow::Cow;

const MAX_TAGS: usize = 1 << 24;
const CHECKED: &str = "the whole file has been walked";
/// The bytes that give the length of a string, and of an array.
const STRING_HEAD: usize = size_of::<u16>();
const ARRAY_HEAD: usize = size_of::<u32>();

pub(super) struct Compound<'a>(Vec<Tag<'a>>);

/// An item of a list has the list's name.
#[derive(Clone, Copy)]
pub(super) struct Tag<'a>(pub Field<'a>);

impl<'a> Compound<'a> {
    /// Checks that all of `bytes` is well formed, so that no length in it is larger than what follows.
    pub fn root(bytes: &'a [u8]) -> Parsed<Self> {
        if bytes.first() != Some(&COMPOUND) {
            return Err(PrefabError::Unsupported(UNKNOWN_FORMAT.to_owned()));
        }
        match Walk::inside_root(bytes, MAX_TAGS).and_then(|mut walk| walk.payload(COMPOUND, 0)) {
            Ok(payload) => Tag(Field { tag: COMPOUND, name: b"", payload }).compound(),
            Err(WalkError::Damaged(cause)) => Err(damaged(cause)),
            Err(WalkError::TooLarge) => {
                Err(PrefabError::TooLarge("NBT may nest 512 deep, and hold 16,777,216 names and values"))
            }
        }
    }

    pub fn tags(&self) -> &[Tag<'a>] {
        &self.0
    }

    pub fn get(&self, name: &str) -> Option<Tag<'a>> {
        self.0.iter().copied().find(|tag| tag.0.name == name.as_bytes())
    }

    pub fn need(&self, name: &str) -> Parsed<Tag<'a>> {
        self.get(name).ok_or_else(|| damaged(format!("`{name}` is missing")))
    }

    /// Three numbers under their own names.
    pub fn vector(&self, [x, y, z]: [&str; 3]) -> Parsed<IVec3> {
        Ok(IVec3::new(self.need(x)?.int()?, self.need(y)?.int()?, self.need(z)?.int()?))
    }

    /// The state of a palette entry that is `{Name, Properties}`, or `{id, properties}` as from Minecraft 26.3.
    pub fn state(&self) -> Parsed<String> {
        let name = self.get("id").map_or_else(|| self.need("Name"), Ok)?.text()?;
        let mut properties = Vec::new();
        if let Some(listed) = self.get("Properties").or(self.get("properties")) {
            for property in listed.compound()?.0 {
                properties.push((property.name(), property.text()?));
            }
        }
        let properties = properties.iter().map(|(key, value)| (&**key, &**value)).collect();
        Ok(StateName { block: &name, properties }.to_string())
    }
}

impl<'a> Tag<'a> {
    pub fn name(self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.0.name)
    }

    pub fn compound(self) -> Parsed<Compound<'a>> {
        let mut walk = Walk::over_checked(self.payload(COMPOUND, "a compound")?);
        let mut tags = Vec::new();
        while let Some((tag, name)) = walk.next_field().expect(CHECKED) {
            tags.push(Tag(Field { tag, name, payload: walk.payload(tag, 0).expect(CHECKED) }));
        }
        Ok(Compound(tags))
    }

    pub fn list(self) -> Parsed<impl ExactSizeIterator<Item = Tag<'a>>> {
        let mut walk = Walk::over_checked(self.payload(LIST, "a list")?);
        let (tag, length) = walk.enter_list().expect(CHECKED);
        Ok((0..length)
            .map(move |_| Tag(Field { tag, name: self.0.name, payload: walk.payload(tag, 0).expect(CHECKED) })))
    }

    pub fn int(self) -> Parsed<i32> {
        match (self.0.tag, self.0.payload) {
            (BYTE, &[byte]) => Ok(i8::from_be_bytes([byte]).into()),
            (SHORT, &[high, low]) => Ok(i16::from_be_bytes([high, low]).into()),
            (INT, &[a, b, c, d]) => Ok(i32::from_be_bytes([a, b, c, d])),
            _ => Err(self.is_not("a whole number")),
        }
    }

    /// [`Self::int`], but a short has no sign.
    pub fn unsigned(self) -> Parsed<i32> {
        self.int().map(|number| if self.0.tag == SHORT { number & 0xffff } else { number })
    }

    pub fn text(self) -> Parsed<Cow<'a, str>> {
        Ok(String::from_utf8_lossy(&self.payload(STRING, "a string")?[STRING_HEAD..]))
    }

    pub fn bytes(self) -> Parsed<&'a [u8]> {
        Ok(&self.payload(BYTE_ARRAY, "a byte array")?[ARRAY_HEAD..])
    }

    /// Big-endian.
    pub fn longs(self) -> Parsed<&'a [[u8; 8]]> {
        Ok(self.payload(LONG_ARRAY, "a long array")?[ARRAY_HEAD..].as_chunks().0)
    }

    /// Three numbers, as an array, a list or a compound.
    pub fn vector(self) -> Parsed<IVec3> {
        let numbers: Vec<i32> = match self.0.tag {
            COMPOUND => return self.compound()?.vector(["x", "y", "z"]),
            INT_ARRAY => self.0.payload[ARRAY_HEAD..]
                .as_chunks::<4>()
                .0
                .iter()
                .take(4)
                .copied()
                .map(i32::from_be_bytes)
                .collect(),
            LIST => self.list()?.take(4).map(Tag::int).collect::<Parsed<_>>()?,
            _ => Vec::new(),
        };
        <[i32; 3]>::try_from(numbers).map(IVec3::from_array).map_err(|_| self.is_not("three whole numbers"))
    }

    fn payload(self, tag: u8, kind: &str) -> Parsed<&'a [u8]> {
        if self.0.tag == tag { Ok(self.0.payload) } else { Err(self.is_not(kind)) }
    }

    fn is_not(self, kind: &str) -> PrefabError {
        damaged(format!("`{:.80}` must hold {kind}", self.name()))
    }
}

/// Appends named tags to a compound.
pub(super) struct Writer(pub Vec<u8>);

impl Writer {
    /// Starts a compound, which lasts until [`Self::end`].
    pub fn begin(&mut self, name: &str) {
        self.tag(COMPOUND, name, &[]);
    }

    /// Starts a list of compounds, each of which lasts until [`Self::end`].
    pub fn begin_list(&mut self, name: &str, length: usize) {
        self.tag(LIST, name, &[COMPOUND]);
        self.0.extend((length as u32).to_be_bytes());
    }

    pub fn end(&mut self) {
        self.0.push(END);
    }

    pub fn short(&mut self, name: &str, value: u16) {
        self.tag(SHORT, name, &value.to_be_bytes());
    }

    pub fn int(&mut self, name: &str, value: i32) {
        self.tag(INT, name, &value.to_be_bytes());
    }

    /// `text` must be shorter than 64 KiB.
    pub fn text(&mut self, name: &str, text: &str) {
        self.tag(STRING, name, &(text.len() as u16).to_be_bytes());
        self.0.extend_from_slice(text.as_bytes());
    }

    pub fn bytes(&mut self, name: &str, bytes: &[u8]) {
        self.tag(BYTE_ARRAY, name, &(bytes.len() as u32).to_be_bytes());
        self.0.extend_from_slice(bytes);
    }

    pub fn vector(&mut self, name: &str, vector: IVec3) {
        self.tag(INT_ARRAY, name, [3, vector.x, vector.y, vector.z].map(i32::to_be_bytes).as_flattened());
    }

    pub fn copy(&mut self, tag: Tag) {
        tag.0.write(&mut self.0);
    }

    fn tag(&mut self, tag: u8, name: &str, payload: &[u8]) {
        Field { tag, name: name.as_bytes(), payload }.write(&mut self.0);
    }
}
