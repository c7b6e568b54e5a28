//! The ways in which a chunk's NBT can be compressed.

use super::error::{AnvilErrorKind, Parsed, damaged};
use flate2::{
    Compression,
    bufread::{GzDecoder, GzEncoder, ZlibDecoder, ZlibEncoder},
};
use std::io::Read;

const GZIP: u8 = 1;
pub(super) const ZLIB: u8 = 2;
pub(super) const UNCOMPRESSED: u8 = 3;
const LZ4: u8 = 4;
const CUSTOM: u8 = 127;

const MAX_BYTES: usize = 32 << 20;
const TOO_LARGE: AnvilErrorKind = AnvilErrorKind::TooLarge("a chunk may unpack to at most 32 MiB");
const LZ4_MAGIC: &[u8] = b"LZ4Block";
/// The magic, a token, and three numbers.
const LZ4_HEADER_BYTES: usize = LZ4_MAGIC.len() + 1 + 3 * size_of::<u32>();
/// The methods in the high half of a token. The low half is the level, which a reader does not need.
const LZ4_RAW: u8 = 1;
const LZ4_PACKED: u8 = 2;
const LZ4_CHECKSUM_SEED: u32 = 0x9747_b28c;
/// lz4-java keeps only these bits of the hash.
const LZ4_CHECKSUM_BITS: u32 = 0x0fff_ffff;

/// Bytes after the end of the compressed stream are ignored.
pub(super) fn unpack(method: u8, packed: &[u8]) -> Parsed<Vec<u8>> {
    match method {
        GZIP => read_capped(GzDecoder::new(packed)),
        ZLIB => read_capped(ZlibDecoder::new(packed)),
        UNCOMPRESSED => read_capped(packed),
        LZ4 => unpack_lz4_blocks(packed),
        CUSTOM => Err(damaged("it uses a mod's own compression; save it with `region-file-compression=deflate`")),
        _ => Err(damaged(format!("it has the unknown compression type {method}"))),
    }
}

pub(super) fn pack_zlib(plain: &[u8]) -> Parsed<Vec<u8>> {
    read_capped(ZlibEncoder::new(plain, Compression::default()))
}

pub(super) fn pack_gzip(plain: &[u8]) -> Parsed<Vec<u8>> {
    read_capped(GzEncoder::new(plain, Compression::default()))
}

pub(super) fn read_capped(reader: impl Read) -> Parsed<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() > MAX_BYTES { Err(TOO_LARGE) } else { Ok(bytes) }
}

/// The block stream of lz4-java, which is not the LZ4 frame format.
fn unpack_lz4_blocks(mut rest: &[u8]) -> Parsed<Vec<u8>> {
    let (mut plain, broken) = (Vec::new(), || damaged("an LZ4 block is cut short or malformed"));
    loop {
        // Some servers leave out the empty block that ends the stream. The NBT shows whether anything is missing.
        if !plain.is_empty() && !rest.starts_with(LZ4_MAGIC) {
            return Ok(plain);
        }
        let header =
            rest.split_off(..LZ4_HEADER_BYTES).and_then(|header| header.strip_prefix(LZ4_MAGIC)).ok_or_else(broken)?;
        let [packed, size, checksum] =
            [0, 1, 2].map(|index| u32::from_le_bytes(header[1..].as_chunks().0[index]) as usize);
        if size == 0 {
            return Ok(plain);
        }
        if size > MAX_BYTES - plain.len() {
            return Err(TOO_LARGE);
        }
        let packed = rest.split_off(..packed).ok_or_else(broken)?;
        let block = match header[0] >> 4 {
            LZ4_RAW => packed.to_vec(),
            LZ4_PACKED => lz4_flex::decompress(packed, size).map_err(damaged)?,
            _ => return Err(broken()),
        };
        if block.len() != size
            || (twox_hash::XxHash32::oneshot(LZ4_CHECKSUM_SEED, &block) & LZ4_CHECKSUM_BITS) as usize != checksum
        {
            return Err(damaged("an LZ4 block's checksum does not match"));
        }
        plain.extend(block);
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn pack(method: u8, plain: &[u8]) -> Vec<u8> {
        let block = |(index, plain): (usize, &[u8])| {
            let (token, packed) = if index % 2 == 0 && !plain.is_empty() {
                (0x26, lz4_flex::compress(plain))
            } else {
                (0x16, plain.to_vec())
            };
            let numbers = [
                packed.len() as u32,
                plain.len() as u32,
                twox_hash::XxHash32::oneshot(0x9747_b28c, plain) & 0x0fff_ffff,
            ];
            [b"LZ4Block", &[token][..], numbers.map(u32::to_le_bytes).as_flattened(), &packed].concat()
        };
        match method {
            1 => read_capped(flate2::bufread::GzEncoder::new(plain, Compression::fast())).unwrap(),
            2 => pack_zlib(plain).unwrap(),
            3 => plain.to_vec(),
            _ => plain.chunks(1000).chain([&[][..]]).enumerate().flat_map(block).collect(),
        }
    }

    #[test]
    fn a_compression_bomb_is_refused() {
        let mut bomb = Vec::new();
        flate2::read::ZlibEncoder::new(std::io::repeat(0).take(33 << 20), Compression::fast())
            .read_to_end(&mut bomb)
            .unwrap();
        assert!(matches!(unpack(ZLIB, &bomb), Err(AnvilErrorKind::TooLarge(_))));
    }
}
