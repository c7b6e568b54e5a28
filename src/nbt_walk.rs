//! Steps through encoded NBT within limits, without copying any of it.

pub(crate) const MAX_DEPTH: usize = 512;

pub(crate) const END: u8 = 0;
pub(crate) const BYTE: u8 = 1;
pub(crate) const SHORT: u8 = 2;
pub(crate) const INT: u8 = 3;
pub(crate) const LONG: u8 = 4;
pub(crate) const FLOAT: u8 = 5;
pub(crate) const DOUBLE: u8 = 6;
pub(crate) const BYTE_ARRAY: u8 = 7;
pub(crate) const STRING: u8 = 8;
pub(crate) const LIST: u8 = 9;
pub(crate) const COMPOUND: u8 = 10;
pub(crate) const INT_ARRAY: u8 = 11;
pub(crate) const LONG_ARRAY: u8 = 12;

#[derive(Debug)]
pub(crate) enum WalkError {
    /// It nests deeper than [`MAX_DEPTH`], or has more tags than the walk allows.
    TooLarge,
    Damaged(String),
}

type Walked<T> = Result<T, WalkError>;

/// One named tag of a compound, still encoded.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub tag: u8,
    pub name: &'a [u8],
    pub payload: &'a [u8],
}

impl Field<'_> {
    pub fn write(self, out: &mut Vec<u8>) {
        out.push(self.tag);
        out.extend((self.name.len() as u16).to_be_bytes());
        out.extend_from_slice(self.name);
        out.extend_from_slice(self.payload);
    }
}

pub(crate) struct Walk<'a> {
    bytes: &'a [u8],
    tags: usize,
    max_tags: usize,
}

impl<'a> Walk<'a> {
    pub fn inside_root(bytes: &'a [u8], max_tags: usize) -> Walked<Self> {
        let mut walk = Self { bytes, tags: 0, max_tags };
        if walk.byte()? != COMPOUND {
            return Err(WalkError::Damaged("its NBT does not start with a compound".to_owned()));
        }
        walk.skip(STRING, 0)?;
        Ok(walk)
    }

    /// At the start of a payload that an earlier walk has found to be within the limits.
    #[cfg(feature = "prefab_files")]
    pub fn over_checked(payload: &'a [u8]) -> Self {
        Self { bytes: payload, tags: 0, max_tags: usize::MAX }
    }

    /// The type and name of the next tag of the compound that it is in. None once it has left the compound.
    #[inline]
    pub fn next_field(&mut self) -> Walked<Option<(u8, &'a [u8])>> {
        let tag = self.byte()?;
        if tag == END {
            return Ok(None);
        }
        // A name counts as a tag.
        self.tags += 1;
        Ok(Some((tag, self.string()?)))
    }

    /// The type and the number of the elements of the list that it is at.
    pub fn enter_list(&mut self) -> Walked<(u8, usize)> {
        Ok((self.byte()?, self.length()?))
    }

    /// Steps over a tag's payload, and returns it.
    pub fn payload(&mut self, tag: u8, depth: usize) -> Walked<&'a [u8]> {
        let start = self.bytes;
        self.skip(tag, depth)?;
        Ok(&start[..start.len() - self.bytes.len()])
    }

    /// Steps over a tag's payload. `depth` is the number of lists and compounds around it.
    pub fn skip(&mut self, tag: u8, depth: usize) -> Walked<()> {
        self.tags += 1;
        if depth > MAX_DEPTH || self.tags > self.max_tags {
            return Err(WalkError::TooLarge);
        }
        match tag {
            BYTE => self.take(size_of::<i8>()).map(drop),
            SHORT => self.take(size_of::<i16>()).map(drop),
            INT | FLOAT => self.take(size_of::<i32>()).map(drop),
            LONG | DOUBLE => self.take(size_of::<i64>()).map(drop),
            STRING => self.string().map(drop),
            BYTE_ARRAY => self.array_of::<i8>().map(drop),
            INT_ARRAY => self.array_of::<i32>().map(drop),
            LONG_ARRAY => self.array_of::<i64>().map(drop),
            LIST => {
                let (element, length) = self.enter_list()?;
                (0..length).try_for_each(|_| self.skip(element, depth + 1))
            }
            COMPOUND => {
                while let Some((tag, _)) = self.next_field()? {
                    self.skip(tag, depth + 1)?;
                }
                Ok(())
            }
            _ => Err(WalkError::Damaged(format!("its NBT has a tag of unknown type {tag}"))),
        }
    }

    /// The items of the array that it is at, as big-endian bytes.
    #[inline]
    pub fn array_of<T>(&mut self) -> Walked<&'a [u8]> {
        let items = self.length()?;
        self.take(items.saturating_mul(size_of::<T>()))
    }

    #[inline]
    pub fn byte(&mut self) -> Walked<u8> {
        self.take_fixed().map(u8::from_be_bytes)
    }

    #[inline]
    fn string(&mut self) -> Walked<&'a [u8]> {
        let length = u16::from_be_bytes(self.take_fixed()?);
        self.take(length.into())
    }

    /// The length of a list or an array.
    #[inline]
    fn length(&mut self) -> Walked<usize> {
        Ok(u32::from_be_bytes(self.take_fixed()?) as usize)
    }

    #[inline]
    fn take(&mut self, count: usize) -> Walked<&'a [u8]> {
        self.bytes.split_off(..count).ok_or_else(cut_short)
    }

    #[inline]
    fn take_fixed<const COUNT: usize>(&mut self) -> Walked<[u8; COUNT]> {
        let (taken, rest) = self.bytes.split_first_chunk::<COUNT>().ok_or_else(cut_short)?;
        self.bytes = rest;
        Ok(*taken)
    }
}

#[cold]
fn cut_short() -> WalkError {
    WalkError::Damaged("its NBT is cut short".to_owned())
}
