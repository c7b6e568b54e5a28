//! Names such as `minecraft:block/stone`, and the files that they stand for.

pub(super) const VANILLA: &str = "minecraft:";
const MAX_BYTES: usize = 512;

/// A folder of a namespace, with the ending of its files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Blockstate,
    Model,
    Texture,
    Animation,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Blockstate, Self::Model, Self::Texture, Self::Animation];

    pub fn folder(self) -> &'static str {
        ["blockstates", "models", "textures", "textures"][self as usize]
    }

    fn ending(self) -> &'static str {
        [".json", ".json", ".png", ".png.mcmeta"][self as usize]
    }

    /// The path within a pack of the file for a full name.
    pub fn path_of(self, name: &str) -> String {
        let (namespace, path) = name.split_once(':').unwrap_or(("", name));
        format!("assets/{namespace}/{}/{path}{}", self.folder(), self.ending())
    }

    /// The kind and the name of the file at a path within a pack, if it is one that is read.
    pub fn of_path(path: &str) -> Option<(Self, String)> {
        let (namespace, rest) = path.strip_prefix("assets/")?.split_once('/')?;
        let (folder, file) = rest.split_once('/')?;
        let mut kinds = Self::ALL.into_iter().filter(|kind| kind.folder() == folder);
        let (kind, stem) = kinds.find_map(|kind| Some((kind, file.strip_suffix(kind.ending())?)))?;
        // macOS leaves a `._` twin beside each file that it copies to another system.
        let is_hidden = stem.split('/').any(|part| part.starts_with('.'));
        let is_usable = !is_hidden && is_valid(namespace, stem);
        is_usable.then(|| (kind, [namespace, ":", stem].concat()))
    }
}

/// The name with its namespace.
pub(super) fn full_name(text: &str) -> Result<String, String> {
    let (namespace, path) = text.split_once(':').unwrap_or(("", text));
    let namespace = if namespace.is_empty() { "minecraft" } else { namespace };
    if !is_valid(namespace, path) {
        let shown: String = text.chars().take(120).collect();
        return Err(format!("{shown:?} is no name within a pack; write it as \"namespace:block/name\""));
    }
    Ok([namespace, ":", path].concat())
}

/// What follows the namespace and the folders.
pub(super) fn stem(name: &str) -> &str {
    name.rsplit([':', '/']).next().unwrap_or(name)
}

/// Whether it is in the `block` folder of its namespace.
pub(super) fn is_for_blocks(name: &str) -> bool {
    name.split_once(':').is_some_and(|(_, path)| path.starts_with("block/"))
}

/// Whether a block file could have it as a name, a key or a value.
pub(super) fn is_word(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "_-.+".contains(letter))
}

fn is_valid(namespace: &str, path: &str) -> bool {
    let is_part = |part: &str| is_word(part) && !matches!(part, "." | "..");
    namespace.len() + path.len() <= MAX_BYTES && is_part(namespace) && path.split('/').all(is_part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_and_its_path_lead_to_each_other() {
        for kind in Kind::ALL {
            let name = "gems:block/cut/ruby.v2";
            assert_eq!(Kind::of_path(&kind.path_of(name)), Some((kind, name.to_owned())));
        }
        assert_eq!(full_name("block/stone").unwrap(), "minecraft:block/stone");
    }

    #[test]
    fn no_name_leads_out_of_its_pack() {
        for name in ["../a", "a:../../b", "..:a", "/etc/a", "a:/b", "C:\\a", "a:b\\..\\c", "a://b", "a:b#c", "a:", ""] {
            assert!(full_name(name).is_err(), "{name}");
        }
        assert_eq!(Kind::of_path("assets/a/models/../../../b.json"), None);
    }
}
