//! Small values in block files, read the way people write them.

use crate::settings::text::whole_number;
use bevy::{
    color::{LinearRgba, Srgba},
    math::Vec3,
};
use serde::{Deserialize, Deserializer, de::Error};

/// A whole number, also when it is written as `14.0`. Its range is checked where its owner is known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Whole(pub i64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        whole_number(&ron::Value::deserialize(deserializer)?)
            .map(Self)
            .ok_or_else(|| D::Error::custom("expected a whole number"))
    }
}

/// The levels of red, green and blue light. One number stands for all three.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rgb(pub [Whole; 3]);

impl Rgb {
    pub fn new(levels: [u8; 3]) -> Self {
        Self(levels.map(|level| Whole(level.into())))
    }

    /// They must have been checked.
    pub fn levels(self) -> [u8; 3] {
        self.0.map(|level| level.0 as u8)
    }

    pub fn brightest(self) -> u8 {
        self.levels().into_iter().fold(0, u8::max)
    }
}

impl<'de> Deserialize<'de> for Rgb {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let whole = |value: &ron::Value| whole_number(value).map(Whole);
        let levels: Option<Vec<Whole>> = match &ron::Value::deserialize(deserializer)? {
            ron::Value::Seq(values) => values.iter().map(whole).collect(),
            one => whole(one).map(|level| vec![level; 3]),
        };
        levels
            .and_then(|levels| levels.try_into().ok())
            .map(Self)
            .ok_or_else(|| D::Error::custom("expected a whole number, or three in brackets for red, green and blue"))
    }
}

/// `N` finite numbers, in round or square brackets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Numbers<const N: usize>(pub [f32; N]);

impl<const N: usize> Default for Numbers<N> {
    fn default() -> Self {
        Self([0.0; N])
    }
}

impl Numbers<3> {
    /// Takes them as sixteenths of a block.
    pub fn in_blocks(self) -> Vec3 {
        Vec3::from(self.0) / 16.0
    }
}

impl<'de, const N: usize> Deserialize<'de> for Numbers<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = |value: ron::Value| match value {
            ron::Value::Number(number) => Some(number.into_f64() as f32).filter(|n| n.is_finite()),
            _ => None,
        };
        let numbers: Option<Vec<f32>> = match ron::Value::deserialize(deserializer)? {
            ron::Value::Seq(values) => values.into_iter().map(number).collect(),
            _ => None,
        };
        numbers
            .and_then(|numbers| numbers.try_into().ok())
            .map(Self)
            .ok_or_else(|| D::Error::custom(format!("expected {N} numbers in brackets")))
    }
}

/// A colour written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Hex(pub LinearRgba);

impl TryFrom<String> for Hex {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Srgba::hex(&text)
            .map(|color| Self(color.into()))
            .map_err(|_| format!("\"{text}\" is not a colour; write it like \"#7cbd4b\""))
    }
}
