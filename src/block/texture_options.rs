//! What a block file can say about a texture.

use super::{Tint, check::require};
use serde::{Deserialize, Deserializer, de::Error};

/// In blocks a second.
const MAX_FLOW_SPEED: f32 = 15.0;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TextureOptions {
    pub tint: Option<Tint>,
    pub frame_seconds: Option<f32>,
    pub flow_speed: Option<f32>,
    pub waves: Option<Waving>,
    pub varies: Option<bool>,
    pub normal: Option<String>,
    pub roughness: Option<Amount>,
    pub metallic: Option<Amount>,
    pub emission: Option<String>,
}

/// How the wind moves a face.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(crate) enum Waving {
    Never,
    /// It bends from the bottom of its block.
    Rooted,
    Whole,
}

/// A share from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Amount {
    /// The same for all texels.
    Even(f32),
    /// The name of a map.
    Map(String),
}

impl TextureOptions {
    pub(super) fn check(&self) -> Result<(), String> {
        let has_duration = self.frame_seconds.is_none_or(|seconds| seconds.is_finite() && seconds > 0.0);
        require(has_duration, "`frame_seconds` must be above 0")?;
        let has_speed = self.flow_speed.is_none_or(|speed| (0.0..=MAX_FLOW_SPEED).contains(&speed));
        require(has_speed, &format!("`flow_speed` must be from 0 to {MAX_FLOW_SPEED}"))?;
        for (field, amount) in [("roughness", &self.roughness), ("metallic", &self.metallic)] {
            if let Some(Amount::Even(share)) = amount
                && !(0.0..=1.0).contains(share)
            {
                return Err(format!("`{field}` is {share}, but must be from 0 to 1, or the name of a map in quotes"));
            }
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match ron::Value::deserialize(deserializer)? {
            ron::Value::Number(share) => Ok(Self::Even(share.into_f64() as f32)),
            ron::Value::String(name) => Ok(Self::Map(name)),
            _ => Err(D::Error::custom("expected a number from 0 to 1, or the name of a map in quotes")),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::block::{BlockRegistry, BlockSet};

    fn define(options: &str) -> Result<(), String> {
        let set = BlockSet::from_ron(&format!(r#"(textures: {{"ruby": ({options})}})"#));
        set.and_then(|set| BlockRegistry::default().define(set)).map_err(|error| error.to_string())
    }

    #[test]
    fn an_amount_is_a_number_or_a_name() {
        for options in ["roughness: 0.25", "metallic: 1", r#"roughness: "ruby_roughness", waves: Never"#] {
            assert_eq!(define(options), Ok(()), "{options}");
        }
        assert!(define("metallic: true").unwrap_err().contains("from 0 to 1"));
    }

    #[test]
    fn a_value_out_of_range_names_its_texture_and_field() {
        for (field, value) in [("roughness", "1.5"), ("metallic", "-1"), ("flow_speed", "16"), ("frame_seconds", "0")] {
            let message = define(&format!("{field}: {value}")).unwrap_err();
            assert!(message.contains("`ruby`") && message.contains(field), "{message}");
        }
    }
}
