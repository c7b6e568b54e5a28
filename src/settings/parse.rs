use super::{SettingsError, VoxelSettings, text};
use bevy::math::UVec3;
use core::fmt;
use ron::Value;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use std::path::Path;

/// An error quotes at most this many characters of a wrong value.
const MAX_QUOTED_CHARS: usize = 60;

impl VoxelSettings {
    /// Parses and checks settings written in RON.
    pub fn from_ron(ron: &str) -> Result<Self, SettingsError> {
        let Fields(fields) = text::parse(ron).map_err(SettingsError::Syntax)?;
        let mut settings = Self::default();
        for (index, (name, value)) in fields.iter().enumerate() {
            settings.assign(name, value)?;
            if fields[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(SettingsError::DuplicateField(name.clone()));
            }
        }
        settings.layout()?;
        Ok(settings)
    }

    /// Reads and checks a RON file now, without the asset server.
    /// [`SettingsFile`](super::SettingsFile) loads one as an asset instead.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, SettingsError> {
        let path = path.as_ref();
        text::read_file(path)
            .map_err(SettingsError::Io)
            .and_then(|ron| Self::from_ron(&ron))
            .map_err(|cause| SettingsError::InFile { path: path.to_owned(), cause: Box::new(cause) })
    }

    fn assign(&mut self, name: &str, value: &Value) -> Result<(), SettingsError> {
        let refused = || SettingsError::value(name, describe(value));
        match name {
            "chunk_size" => self.chunk_size = three_sides(value).ok_or_else(refused)?,
            "min_y" => self.min_y = text::whole_number(value).ok_or_else(refused)?,
            "seed" => self.seed = text::whole_number(value).ok_or_else(refused)?,
            "has_sky" => self.has_sky = boolean(value).ok_or_else(refused)?,
            "view_distance" => self.view_distance = text::whole_number(value).ok_or_else(refused)?,
            "horizon_distance" => self.horizon_distance = text::whole_number(value).ok_or_else(refused)?,
            "grouping_distance" => self.grouping_distance = text::whole_number(value).ok_or_else(refused)?,
            "ambient_occlusion" => self.ambient_occlusion = boolean(value).ok_or_else(refused)?,
            "smooth_lighting" => self.smooth_lighting = boolean(value).ok_or_else(refused)?,
            _ => return Err(SettingsError::UnknownField(name.to_owned())),
        }
        Ok(())
    }
}

fn three_sides(value: &Value) -> Option<UVec3> {
    let Value::Seq(sides) = value else { return None };
    let [x, y, z] = sides.as_slice() else { return None };
    Some(UVec3::new(text::whole_number(x)?, text::whole_number(y)?, text::whole_number(z)?))
}

fn boolean(value: &Value) -> Option<bool> {
    match value {
        Value::Bool(on) => Some(*on),
        _ => None,
    }
}

/// A value as an error quotes it.
fn describe(value: &Value) -> String {
    match value {
        Value::Unit => "a bare word".to_owned(),
        _ => ron::to_string(value).unwrap_or_default().chars().take(MAX_QUOTED_CHARS).collect(),
    }
}

/// The fields as written. The derived `Deserialize` of the settings loses the field's name on a type error.
struct Fields(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("VoxelSettings", &[], Fields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("settings in parentheses")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_reads_the_same() {
        let expected = VoxelSettings::default().with_chunk_size(32, 96).with_view_distance(96);
        for ron in [
            "(chunk_size: (32, 96, 32), view_distance: 96)",
            "\u{feff}VoxelSettings(chunk_size: [32, 96.0, 32], view_distance: 96.0,)",
            "// note\r\n(\r\n chunk_size: (32, /* tall */ 96, 32),\r\n view_distance: 0x60 // far\r\n)\r\n",
        ] {
            assert_eq!(VoxelSettings::from_ron(ron).unwrap(), expected, "{ron}");
        }
        assert_eq!(VoxelSettings::from_ron("()").unwrap(), VoxelSettings::default());
        assert_eq!(VoxelSettings::from_ron("(seed: 18446744073709551615)").unwrap().seed, u64::MAX);
    }

    #[test]
    fn errors_name_the_field_and_the_fix() {
        for (ron, field, fix) in [
            ("(chunk_size: (24, 96, 24))", "chunk_size", "16, 32 or 64"),
            ("(chunk_size: (16, 128, 32))", "chunk_size", "(width, height, width)"),
            ("(chunk_size: (32, 48, 32))", "chunk_size", "multiple"),
            ("(chunk_size: (16, 8192, 16))", "chunk_size", "4096"),
            ("(chunk_size: (16, 0, 16))", "chunk_size", "multiple"),
            ("(chunk_size: 16)", "chunk_size", "(width, height, width)"),
            ("(min_y: -60)", "min_y", "multiple of 16"),
            ("(view_distance: 96.5)", "view_distance", "whole number"),
            ("(view_distance: 99999999999)", "view_distance", "2048"),
            ("(horizon_distance: 70000)", "horizon_distance", "65536"),
            ("(grouping_distance: -1)", "grouping_distance", "from 0"),
            ("(seed: -1)", "seed", "from 0"),
            ("(has_sky: yes)", "has_sky", "true or false"),
            ("(view_distanse: 64)", "view_distanse", "view_distance"),
            ("(seed: 1, seed: 2)", "seed", "remove one"),
            ("(\nseed 1)", "seed", "line 2"),
        ] {
            let message = VoxelSettings::from_ron(ron).unwrap_err().to_string();
            assert!(message.contains(field) && message.contains(fix), "{ron}: {message}");
        }
    }

    #[test]
    fn the_presets_have_their_stated_sizes() {
        for (name, width, heights) in [("classic", 16, 0..128), ("tall", 32, 0..512), ("minecraft", 16, -64..320)] {
            let path = format!("{}/assets/{name}.settings.ron", env!("CARGO_MANIFEST_DIR"));
            let layout = VoxelSettings::from_file(path).unwrap().layout().unwrap();
            assert_eq!((layout.width(), layout.y_range()), (width, heights));
        }
    }
}
