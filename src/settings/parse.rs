use super::{SettingsError, Terrain, VoxelSettings, text};
use bevy::math::UVec3;
use core::fmt;
use ron::{Value, value::RawValue};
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
            "terrain" => self.terrain = terrain(value).ok_or_else(refused)?,
            "highlands" => return Err(refused()),
            _ => {
                let field =
                    self.highlands.field_mut(name).ok_or_else(|| SettingsError::UnknownField(name.to_owned()))?;
                *field = text::whole_number(value).ok_or_else(refused)?;
            }
        }
        Ok(())
    }
}

fn three_sides(value: &Value) -> Option<UVec3> {
    let Value::Seq(sides) = value else { return None };
    let [x, y, z] = sides.as_slice() else { return None };
    Some(UVec3::new(text::whole_number(x)?, text::whole_number(y)?, text::whole_number(z)?))
}

fn terrain(value: &Value) -> Option<Terrain> {
    let Value::String(word) = value else { return None };
    ron::from_str(word).ok()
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
///
/// Those of `highlands` are listed as `highlands.field`. It is listed itself only if it has the wrong form.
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
        while let Some(name) = map.next_key::<String>()? {
            // A `Value` forgets the name of a variant, and all but the last of two equal fields.
            if name != "terrain" && name != "highlands" {
                self.0.push((name, map.next_value()?));
                continue;
            }
            let raw: Box<RawValue> = map.next_value()?;
            let written = raw.trim().get_ron();
            let fields = written.trim_start_matches("HighlandsSettings");
            match (name == "highlands").then(|| text::parse::<Fields>(fields)) {
                Some(Ok(Fields(inner))) => {
                    self.0.extend(inner.into_iter().map(|(field, value)| (format!("{name}.{field}"), value)));
                }
                _ => self.0.push((name, Value::String(written.trim_matches('"').to_owned()))),
            }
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
    fn the_terrain_is_a_bare_word_and_its_numbers_are_optional() {
        let mut expected = VoxelSettings::default().with_terrain(Terrain::Highlands);
        assert_eq!(VoxelSettings::from_ron("(terrain: Highlands, highlands: ())").unwrap(), expected);
        expected.highlands.tree_percent = 50;
        for ron in [
            "(terrain: Highlands, highlands: (tree_percent: 50))",
            "(highlands: HighlandsSettings(tree_percent: 50.0,), terrain: /* new */ Highlands // far\n)",
        ] {
            assert_eq!(VoxelSettings::from_ron(ron).unwrap(), expected, "{ron}");
        }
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
            ("(terrain: Hills)", "terrain", "Noise or Highlands"),
            ("(terrain: 2)", "terrain", "Noise or Highlands"),
            ("(highlands: Tall)", "highlands", "parentheses"),
            ("(highlands: (cliff_height: 101))", "highlands.cliff_height", "0 to 100"),
            ("(highlands: (village_spacing: 64))", "highlands.village_spacing", "192"),
            ("(highlands: (tree_percent: 0.5))", "highlands.tree_percent", "whole number"),
            ("(highlands: (trees: 5))", "highlands.trees", "highlands.tree_percent"),
            ("(highlands: (cave_percent: 5, cave_percent: 6))", "highlands.cave_percent", "remove one"),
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
        for (name, width, heights) in
            [("classic", 16, 0..128), ("highlands", 32, 0..256), ("tall", 32, 0..512), ("minecraft", 16, -64..320)]
        {
            let path = format!("{}/assets/{name}.settings.ron", env!("CARGO_MANIFEST_DIR"));
            let layout = VoxelSettings::from_file(path).unwrap().layout().unwrap();
            assert_eq!((layout.width(), layout.y_range()), (width, heights));
        }
    }
}
