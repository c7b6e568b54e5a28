//! Reads RON files the way editors save them.

use bevy::{asset::io::Reader, tasks::futures_lite::AsyncReadExt};
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

const MAX_BYTES: u64 = 16 << 20;

pub(crate) fn read_file(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    decode(&bytes)
}

pub(crate) async fn read_asset(reader: &mut dyn Reader) -> io::Result<String> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES + 1).read_to_end(&mut bytes).await?;
    decode(&bytes)
}

/// Parses RON in which optional values need no `Some`.
pub(crate) fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    ron::Options::default()
        .with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME)
        .from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| {
            let at = error.span.start;
            let line: String =
                text.lines().nth(at.line.saturating_sub(1)).unwrap_or("").trim().chars().take(80).collect();
            format!("line {}, column {}, in `{line}`: {}", at.line, at.col, error.code)
        })
}

fn decode(bytes: &[u8]) -> io::Result<String> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "larger than the limit of 16 MiB"));
    }
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    // RON starts with an ASCII character, so a zero byte gives away UTF-16 that has no mark.
    Ok(match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes),
        // Legacy code pages can only differ from UTF-8 inside comments, which are ignored.
        _ => String::from_utf8_lossy(bytes).into_owned(),
    })
}

/// The value of a number that has no fraction, however it is written.
pub(crate) fn whole_number<T: TryFrom<i128>>(value: &ron::Value) -> Option<T> {
    use ron::value::Number;
    let ron::Value::Number(number) = value else { return None };
    let whole = match *number {
        Number::U64(n) => i128::from(n),
        Number::I64(n) => i128::from(n),
        other => {
            let float = other.into_f64();
            // Past 2⁵³ a float may no longer be the number that was written.
            (float.fract() == 0.0 && float.abs() < 2f64.powi(53)).then_some(float as i128)?
        }
    };
    T::try_from(whole).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_the_same() {
        let text = "// Größe\r\n(seed: 96)";
        for mark in ["", "\u{feff}"] {
            let marked = format!("{mark}{text}");
            let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [marked.as_bytes(), &little, &big] {
                assert_eq!(decode(bytes).unwrap(), marked);
            }
        }
    }
}
