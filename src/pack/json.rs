//! Reads JSON the way editors save it, and says which field is wrong.

use bevy::math::Vec3;
use serde_json::{Map, Value};

/// What was read, or what is wrong with it.
pub(super) type Parsed<T> = Result<T, String>;

/// Takes byte order marks, comments, trailing commas and repeated keys, of which the last counts.
pub(super) fn parse(bytes: &[u8]) -> Parsed<Value> {
    if let Ok(value) = serde_json::from_slice(bytes) {
        return Ok(value);
    }
    // A byte order mark overrides UTF-8. Other bytes become replacement characters, which are harmless in credits.
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    serde_json::from_slice(&made_strict(text.as_bytes())).map_err(|error| format!("it is not JSON: {error}"))
}

/// Blanks out what JSON does not allow, so that all else keeps its line and column.
fn made_strict(text: &[u8]) -> Vec<u8> {
    let (mut strict, mut at) = (text.to_vec(), 0_usize);
    // A comma after which nothing has come yet.
    let mut open_comma = None;
    while let Some(&byte) = text.get(at) {
        let rest = &text[at..];
        if let Some(length) = comment_length(rest) {
            strict[at..at + length].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            at += length;
        } else if byte == b'"' {
            let end = at + string_length(rest);
            strict[at..end].iter_mut().filter(|byte| **byte == b'\t').for_each(|byte| *byte = b' ');
            (at, open_comma) = (end, None);
        } else {
            match (byte, open_comma) {
                (b',', _) => open_comma = Some(at),
                (b'}' | b']', Some(comma)) => (strict[comma], open_comma) = (b' ', None),
                // Some tools pad a file with zeros, or end it with Ctrl+Z.
                (0 | 0x1a, _) => strict[at] = b' ',
                _ if byte.is_ascii_whitespace() => {}
                _ => open_comma = None,
            }
            at += 1;
        }
    }
    strict
}

fn comment_length(text: &[u8]) -> Option<usize> {
    let end = match text {
        [b'/', b'/', ..] => text.iter().position(|byte| matches!(byte, b'\n' | b'\r')),
        [b'/', b'*', rest @ ..] => rest.windows(2).position(|pair| pair == b"*/").map(|inside| inside + 4),
        _ => return None,
    };
    Some(end.unwrap_or(text.len()))
}

/// With both quotes.
fn string_length(text: &[u8]) -> usize {
    let mut at = 1_usize;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    text.len()
}

/// Its readers put the name of a field before what is wrong with it.
#[derive(Clone, Copy)]
pub(super) struct Object<'a>(&'a Map<String, Value>);

impl<'a> Object<'a> {
    pub fn new(value: &'a Value) -> Parsed<Self> {
        value.as_object().map(Self).ok_or_else(|| expected("an object in { }", value))
    }

    /// A field that is `null` counts as left out.
    pub fn optional<T>(self, key: &str, read: impl FnOnce(&'a Value) -> Parsed<T>) -> Parsed<Option<T>> {
        let value = self.0.get(key).filter(|value| !value.is_null());
        value.map(read).transpose().map_err(|problem| format!("`{key}`: {problem}"))
    }

    pub fn required<T>(self, key: &str, read: impl FnOnce(&'a Value) -> Parsed<T>) -> Parsed<T> {
        self.optional(key, read)?.ok_or_else(|| format!("`{key}` is missing; add it"))
    }

    /// Reads every field but comments, in the order of their keys.
    pub fn each<T>(self, mut read: impl FnMut(&'a str, &'a Value) -> Parsed<T>) -> Parsed<Vec<T>> {
        let is_comment = |key: &str| key.starts_with("//") || key.trim_start_matches('_') == "comment";
        let fields = self.0.iter().filter(|(key, value)| !is_comment(key) && !value.is_null());
        fields.map(|(key, value)| read(key, value).map_err(|problem| format!("`{key}`: {problem}"))).collect()
    }
}

pub(super) fn list<'a, T>(value: &'a Value, most: usize, read: impl Fn(&'a Value) -> Parsed<T>) -> Parsed<Vec<T>> {
    let items = value.as_array().ok_or_else(|| expected("a list in [ ]", value))?;
    if items.len() > most {
        return Err(format!("it has {} items, but the limit is {most}", items.len()));
    }
    let item = |(index, value): (usize, &'a Value)| read(value).map_err(|cause| format!("item {}: {cause}", index + 1));
    items.iter().enumerate().map(item).collect()
}

pub(super) fn text(value: &Value) -> Parsed<&str> {
    value.as_str().ok_or_else(|| expected("text in quotes", value))
}

/// The game also takes a number in quotes.
pub(super) fn number(value: &Value) -> Parsed<f32> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number.map(|number| number as f32).filter(|number| number.is_finite()).ok_or_else(|| expected("a number", value))
}

pub(super) fn whole(value: &Value, least: u32, most: u32) -> Parsed<u32> {
    let number = number(value).ok().filter(|number| (least as f32..=most as f32).contains(number));
    number.map(|number| number as u32).ok_or_else(|| expected(&format!("a number from {least} to {most}"), value))
}

pub(super) fn flag(value: &Value) -> Parsed<bool> {
    value.as_bool().or_else(|| value.as_str()?.parse().ok()).ok_or_else(|| expected("true or false", value))
}

pub(super) fn numbers<const COUNT: usize>(value: &Value) -> Parsed<[f32; COUNT]> {
    let items = value.as_array().filter(|items| items.len() == COUNT);
    let items = items.ok_or_else(|| expected(&format!("a list of {COUNT} numbers"), value))?;
    let mut numbers = [0.0; COUNT];
    for (slot, item) in numbers.iter_mut().zip(items) {
        *slot = number(item)?;
    }
    Ok(numbers)
}

pub(super) fn point(value: &Value) -> Parsed<Vec3> {
    numbers(value).map(Vec3::from_array)
}

/// An angle as 0 to 3 steps of 90 degrees.
pub(super) fn quarter_turns(value: &Value) -> Parsed<u8> {
    let turns = number(value)? / 90.0;
    if turns.fract() == 0.0 { Ok(turns.rem_euclid(4.0) as u8) } else { Err(expected("a multiple of 90", value)) }
}

pub(super) fn expected(what: &str, found: &Value) -> String {
    let shown: String = found.to_string().chars().take(60).collect();
    format!("it is {shown}, but must be {what}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn what_editors_save_reads_as_plain_json() {
        let plain = r#"{"a": [1, 2], "b": "//,]\"/*"}"#;
        let utf16 = [0xfeff].into_iter().chain(plain.encode_utf16());
        for bytes in [
            format!("\u{feff}{plain}").into_bytes(),
            utf16.clone().flat_map(u16::to_le_bytes).collect(),
            utf16.flat_map(u16::to_be_bytes).collect(),
            [b"// gr\xe8s\r".as_slice(), plain.as_bytes(), b"\r\n\0\0"].concat(),
            br#"{"a": 0, "a": [1, /* 3, */ 2, ], "b": "//,]\"/*", /**/ }"#.to_vec(),
        ] {
            assert_eq!(parse(&bytes), Ok(json!({"a": [1, 2], "b": "//,]\"/*"})), "{bytes:?}");
        }
    }

    #[test]
    fn an_error_keeps_its_line() {
        assert!(parse(b"/* one\ntwo */\n{\"a\" 1}").unwrap_err().contains("line 3"));
        assert!(parse("[".repeat(100_000).as_bytes()).is_err());
    }
}
