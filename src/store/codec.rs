//! The envelope around every record: version, kind, checksum and compression.

use super::{
    StoreError,
    schema::{NEWEST_VERSION, Payload},
};
use bevy::platform::collections::HashMap;
use core::hash::Hash;
use serde::{Deserialize, de::DeserializeOwned};

/// The version and the kind.
const HEADER_BYTES: usize = 2;
const SIZE_BYTES: usize = size_of::<u32>();
pub(super) const CHECKSUM_BYTES: usize = size_of::<u32>();

const MEBIBYTE: usize = 1024 * 1024;
const MAX_UNPACKED_BYTES: usize = 32 * MEBIBYTE;
const TOO_LARGE: StoreError = StoreError::TooLarge("a record may unpack to at most 32 MiB");

/// Encodes a payload and puts it in its envelope.
pub(crate) fn seal<T: Payload>(payload: &T) -> Result<Vec<u8>, StoreError> {
    let plain = postcard::to_stdvec(payload).map_err(StoreError::damaged)?;
    if plain.len() > MAX_UNPACKED_BYTES {
        return Err(TOO_LARGE);
    }
    Ok(wrap(T::VERSION, T::KIND, &plain))
}

/// A byte of version, a byte of kind, the unpacked size, the LZ4 block, and a checksum of all that.
pub(super) fn wrap(version: u8, kind: u8, plain: &[u8]) -> Vec<u8> {
    let mut bytes = vec![version, kind];
    bytes.extend(lz4_flex::compress_prepend_size(plain));
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Whether the envelope claims to hold a `T`.
pub(super) fn is_of_kind<T: Payload>(bytes: &[u8]) -> bool {
    bytes.starts_with(&[T::VERSION, T::KIND])
}

/// The inverse of [`seal`]. The bytes may come from anywhere.
pub(crate) fn unseal<T: Payload + DeserializeOwned>(bytes: &[u8]) -> Result<T, StoreError> {
    parse(&unpack::<T>(bytes)?)
}

/// The second half of [`unseal`], for a payload that borrows from its unpacked bytes.
pub(super) fn parse<'a, T: Deserialize<'a>>(plain: &'a [u8]) -> Result<T, StoreError> {
    postcard::from_bytes(plain).map_err(StoreError::damaged)
}

/// The first half of [`unseal`]: checks the envelope, and takes the encoded `T` out of it.
pub(super) fn unpack<T: Payload>(bytes: &[u8]) -> Result<Vec<u8>, StoreError> {
    let cut_short = || StoreError::damaged("it is cut short");
    let (body, checksum) = bytes.split_last_chunk::<CHECKSUM_BYTES>().ok_or_else(cut_short)?;
    let (&[version, kind], sized_block) = body.split_first_chunk::<HEADER_BYTES>().ok_or_else(cut_short)?;
    let (size, block) = sized_block.split_first_chunk::<SIZE_BYTES>().ok_or_else(cut_short)?;
    if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
        return Err(StoreError::damaged("its checksum does not match"));
    }
    if version > NEWEST_VERSION {
        return Err(StoreError::NewerFormat(version.into()));
    }
    if (version, kind) != (T::VERSION, T::KIND) {
        return Err(StoreError::damaged("it is another kind of record"));
    }
    let size = u32::from_le_bytes(*size) as usize;
    if size > MAX_UNPACKED_BYTES {
        return Err(TOO_LARGE);
    }
    lz4_flex::decompress(block, size).map_err(StoreError::damaged)
}

/// Numbers the names that a record uses, in order of first use.
pub(crate) struct Names<K> {
    numbers: HashMap<K, u32>,
    pub list: Vec<String>,
}

impl<K> Default for Names<K> {
    fn default() -> Self {
        Self { numbers: HashMap::new(), list: Vec::new() }
    }
}

impl<K: Hash + Eq> Names<K> {
    pub fn number(&mut self, key: K, name: &str) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.list.push(name.to_owned());
            self.list.len() as u32 - 1
        })
    }
}

/// A record with a few bytes of its payload changed and a fresh checksum, so that it reaches the parser.
#[cfg(test)]
pub(crate) fn mutated(record: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let (version, kind) = (record[0], record[1]);
    let sized_block = &record[HEADER_BYTES..record.len() - CHECKSUM_BYTES];
    let mut plain = lz4_flex::decompress_size_prepended(sized_block).unwrap();
    for _ in 0..rng.usize(1..4) {
        // Most of the structure lies near the ends.
        let near_start = rng.usize(..100.min(plain.len()));
        let near_end = plain.len() - 1 - near_start;
        let byte = rng.u8(..);
        let anywhere = rng.usize(..plain.len());
        let place = [near_start, near_end, anywhere][rng.usize(..3)];
        plain[place] = byte;
    }
    wrap(version, kind, &plain)
}
