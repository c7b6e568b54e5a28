//! Where the file of a named texture is.

/// Windows allows none of these in a file name, and to Bevy `#` starts a label.
const FORBIDDEN: &str = "<>\"|?*\\#";
const SOURCE_MARK: &str = "://";

/// A path that is legal on every system. A namespace becomes a folder, and a name with an asset source is in none.
pub(super) fn portable(folder: &str, name: &str) -> String {
    match name.split_once(SOURCE_MARK) {
        Some((source, name)) => format!("{source}{SOURCE_MARK}{}.png", legal_name(name)),
        None => verbatim(folder, &legal_name(name)),
    }
}

/// The path with the name as it is. Only some systems can have such a file, but it works where they do.
pub(super) fn verbatim(folder: &str, name: &str) -> String {
    format!("{folder}/{name}.png").trim_start_matches('/').to_owned()
}

fn legal_name(name: &str) -> String {
    let is_forbidden = |letter: char| letter.is_control() || FORBIDDEN.contains(letter);
    let mut parts: Vec<String> = name.split([':', '/']).map(|part| part.replace(is_forbidden, "_")).collect();
    let folders = parts.len() - 1;
    for (index, part) in parts.iter_mut().enumerate() {
        let stem = part.find('.').unwrap_or(part.len());
        if is_device(&part[..stem]) {
            part.insert(stem, '_');
        }
        // Windows drops a dot or a space from the end of a name.
        if index < folders && part.ends_with(['.', ' ']) && !matches!(part.as_str(), "." | "..") {
            part.push('_');
        }
    }
    parts.join("/")
}

/// Whether Windows keeps this name for a device, whatever ending follows it.
fn is_device(stem: &str) -> bool {
    let stem = stem.to_ascii_lowercase();
    let port = stem.strip_suffix(|last: char| last.is_ascii_digit());
    matches!(stem.as_str(), "con" | "prn" | "aux" | "nul") || matches!(port, Some("com" | "lpt"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_map_to_paths_that_windows_allows() {
        for (folder, name, path) in [
            ("textures", "stone", "textures/stone.png"),
            ("textures", "gems:ruby", "textures/gems/ruby.png"),
            ("textures", "gems:block/ruby.v2", "textures/gems/block/ruby.v2.png"),
            ("", "gems:ruby", "gems/ruby.png"),
            ("pack://art", "gems:ruby", "pack://art/gems/ruby.png"),
            ("textures", "pack://art/gems:ruby", "pack://art/gems/ruby.png"),
            ("textures", "what?#1", "textures/what__1.png"),
            ("textures", "Aux:com1.old", "textures/Aux_/com1_.old.png"),
            ("textures", "inc.:cone", "textures/inc._/cone.png"),
            ("textures", "../shared/grès", "textures/../shared/grès.png"),
        ] {
            assert_eq!(portable(folder, name), path);
        }
    }

    #[test]
    fn no_letter_makes_a_path_illegal() {
        for letter in (0..128_u8).map(char::from) {
            let path = portable("textures", &format!("a{letter}b"));
            assert!(!path.contains(|letter: char| letter < ' ' || "<>:\"\\|?*#".contains(letter)), "{path:?}");
        }
    }
}
