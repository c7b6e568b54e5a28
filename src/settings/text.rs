//! Reads RON files the way editors save them.

use bevy::{asset::io::Reader, tasks::futures_lite::AsyncReadExt};
use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read},
    path::Path,
};

const MAX_BYTES: u64 = 16 << 20;
const BYTE_ORDER_MARK: char = '\u{feff}';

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

/// RON in which optional values need no `Some`.
pub(crate) fn options() -> ron::Options {
    ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME)
}

pub(crate) fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    let text = with_line_feeds(text.trim_start_matches(BYTE_ORDER_MARK));
    options().from_str(&text).map_err(|error| explain(&text, &error))
}

/// Points out a comment that runs past what an editor shows as the end of its line.
pub(crate) fn runaway_comment(text: &str) -> Option<String> {
    let runs_on = |line: &str| line.split_once("//").is_some_and(|(_, comment)| comment.trim_end().contains('\r'));
    let line = with_line_feeds(text).lines().position(runs_on)? + 1;
    Some(format!(
        "the comment in line {line} ends in a lone CR, so it takes in the text after it; \
         save the file with LF or CRLF line ends throughout"
    ))
}

/// RON ends a comment only at a line feed, so a file whose lines all end in CR needs some.
fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.trim_end().contains('\n') { text.into() } else { text.replace('\r', "\n").into() }
}

fn explain(text: &str, error: &ron::error::SpannedError) -> String {
    if text.contains('\0') {
        return "the text holds zero bytes, as UTF-16 without a byte order mark does; save the file as UTF-8"
            .to_owned();
    }
    let at = error.span.start;
    let line: String = text.lines().nth(at.line.saturating_sub(1)).unwrap_or("").trim().chars().take(80).collect();
    let message = format!("line {}, column {}, in `{}`: {}", at.line, at.col, line.replace('\r', " "), error.code);
    match runaway_comment(text) {
        Some(cause) => format!("{message}; {cause}"),
        None => message,
    }
}

fn decode(bytes: &[u8]) -> io::Result<String> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "larger than the limit of 16 MiB"));
    }
    // A byte order mark overrides UTF-8. Other bytes become replacement characters, which are harmless in comments.
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    Ok(text.into_owned())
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

    const TEXT: &str = "// Größe\r\n(seed: 96)";

    fn in_utf16(text: &str) -> [Vec<u8>; 2] {
        [u16::to_le_bytes, u16::to_be_bytes].map(|bytes_of| text.encode_utf16().flat_map(bytes_of).collect())
    }

    #[test]
    fn every_encoding_reads_the_same() {
        let marked = format!("{BYTE_ORDER_MARK}{TEXT}");
        let [little, big] = in_utf16(&marked);
        for bytes in [TEXT.as_bytes(), marked.as_bytes(), &little, &big] {
            assert_eq!(decode(bytes).unwrap(), TEXT);
        }
    }

    #[test]
    fn utf16_without_a_mark_is_refused_with_the_fix() {
        for bytes in in_utf16(TEXT) {
            let message = parse::<ron::Value>(&decode(&bytes).unwrap()).unwrap_err();
            assert!(message.contains("UTF-16") && message.contains("save the file as UTF-8"), "{message}");
        }
    }

    #[test]
    fn every_line_end_reads_the_same() {
        let clean = parse::<ron::Value>("(seed: 96)").unwrap();
        for end in ["\n", "\r\n", "\r", "\r\r\n"] {
            let text = ["// note", "(", "seed: 96, // far", ")", ""].join(end);
            assert_eq!(parse::<ron::Value>(&text).unwrap(), clean, "{end:?}");
            assert_eq!(runaway_comment(&text), None, "{end:?}");
        }
    }

    #[test]
    fn mixed_line_ends_are_named_as_the_cause() {
        let message = parse::<ron::Value>("// note\r(\nseed: 96)").unwrap_err();
        assert!(message.contains("line 1 ends in a lone CR") && message.contains("LF or CRLF"), "{message}");
    }
}
