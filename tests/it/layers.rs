//! Imports keep to the table of modules in `docs/architecture.md`: they go one way, and the game kit's are public.

use crate::support::{entries, rust_files};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Private modules that stand in for libraries. They know nothing of worlds, so a game can bring its own.
const PLUMBING: [&str; 5] = ["atomic_file", "nbt_walk", "split_mix", "sync", "unique_queue"];

/// The rows of the table, each from its module's name on.
fn rows() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let section = page.lines().skip_while(|&line| line != "## Modules").skip(1);
    let rows = section.take_while(|line| !line.starts_with('#')).filter_map(|line| line.strip_prefix("| `"));
    rows.map(str::to_owned).collect()
}

/// The top-level modules, each before those that may import it.
fn layers() -> Vec<String> {
    rows().iter().map(|row| first_word(row).to_owned()).collect()
}

/// The name of each top-level module, and its file or folder.
fn modules() -> Vec<(String, PathBuf)> {
    let named = |path: PathBuf| (path.file_stem().unwrap().to_str().unwrap().to_owned(), path);
    let paths = entries(&Path::new(ROOT).join("src")).into_iter().filter(|path| !rust_files(path).is_empty());
    paths.map(named).filter(|(name, _)| name != "lib").collect()
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// Every path that starts with `crate::`, without that. Links in the docs may lead anywhere, and do not count.
fn imports(source: &str) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for (start, prefix) in source.match_indices("crate::") {
        let line_so_far = source[..start].rsplit('\n').next().unwrap();
        if !line_so_far.contains("//") && !line_so_far.contains("doc = ") {
            paths.extend(unfold(&source[start + prefix.len()..]));
        }
    }
    paths
}

/// The paths of the tree that `text` starts with: `a::{b, c}` has `a::b` and `a::c`. A glob ends at its module.
fn unfold(text: &str) -> Vec<String> {
    let text = text.trim_start();
    if let Some(list) = text.strip_prefix('{') {
        return items_of(list).into_iter().flat_map(unfold).collect();
    }
    let head = first_word(text);
    if head.is_empty() {
        return Vec::new();
    }
    let tails = text[head.len()..].strip_prefix("::").map(unfold).unwrap_or_default();
    if tails.is_empty() { vec![head.to_owned()] } else { tails.iter().map(|tail| format!("{head}::{tail}")).collect() }
}

/// The text from each item of a list on. `list` starts just after the opening brace.
fn items_of(list: &str) -> Vec<&str> {
    let (mut items, mut depth) = (vec![list], 0);
    for (index, letter) in list.char_indices() {
        match letter {
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            '{' => depth += 1,
            ',' if depth == 0 => items.push(&list[index + 1..]),
            _ => {}
        }
    }
    items
}

/// The names that the root file of a module declares or re-exports as `pub`.
fn exports(source: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for item in source.split("\npub ").skip(1) {
        if let Some(tree) = item.strip_prefix("use ") {
            names.extend(unfold(tree).iter().map(|path| path.rsplit("::").next().unwrap().to_owned()));
        } else {
            let name = item.split_whitespace().skip(1).find(|&word| word != "fn").unwrap();
            names.insert(first_word(name).to_owned());
        }
    }
    names
}

/// Each `module::Item` that another crate can name.
fn public_items() -> BTreeSet<String> {
    let public_modules = exports(&fs::read_to_string(Path::new(ROOT).join("src/lib.rs")).unwrap());
    let mut items = BTreeSet::new();
    for (module, path) in modules() {
        if public_modules.contains(&module) && module != "internals" {
            let root = if path.is_dir() { path.join("mod.rs") } else { path };
            let names = exports(&fs::read_to_string(root).unwrap());
            items.extend(names.iter().map(|name| format!("{module}::{name}")));
        }
    }
    items
}

#[test]
fn imports_are_found_in_lists_and_in_code_but_not_in_docs() {
    let source = "
        //! See [this](crate::manual).
        use crate::{
            block::{Block, light::Level},
            coords,
        };
        fn run() { crate::store::flush(a, b) } // Not crate::save.";
    assert_eq!(Vec::from_iter(imports(source)), ["block::Block", "block::light::Level", "coords", "store::flush"]);
}

#[test]
fn only_what_is_plainly_pub_is_exported() {
    let source = [
        "mod mask;",
        "pub use cells::{CellSet, light::Light};",
        "pub(crate) use mask::set_bits;",
        "pub struct Tile<T> {",
        "    pub cells: T,",
        "}",
        "pub const fn edge() {}",
    ];
    assert_eq!(Vec::from_iter(exports(&source.join("\n"))), ["CellSet", "Light", "Tile", "edge"]);
}

#[test]
fn the_table_lists_each_module_once() {
    let (mut listed, mut present) = (layers(), modules().into_iter().map(|(name, _)| name).collect::<Vec<_>>());
    listed.sort();
    present.sort();
    assert_eq!(listed, present, "the table of modules in docs/architecture.md differs from src/");
}

/// This also rules out circles.
#[test]
fn a_module_imports_only_those_above_it() {
    let layers = layers();
    let mut faults = Vec::new();
    for (module, path) in modules() {
        let below: Vec<_> = layers.iter().skip_while(|&layer| *layer != module).skip(1).collect();
        for file in rust_files(&path) {
            let source = fs::read_to_string(&file).unwrap();
            // The prelude would bring in the higher modules unseen.
            let is_forbidden = |name: &&str| *name == "prelude" || below.iter().any(|layer| layer == name);
            for name in imports(&source).iter().map(|path| first_word(path)).filter(is_forbidden) {
                faults.push(format!("{} imports {name}", file.display()));
            }
        }
    }
    assert!(faults.is_empty(), "against the order in docs/architecture.md: {faults:#?}");
}

/// It reads paths, so it cannot see a `pub(crate)` method or field of a public type.
#[test]
fn the_game_kit_imports_only_the_public_api() {
    let rows = rows();
    let kit: Vec<_> = rows.iter().filter(|row| row.contains("on the public API")).map(|row| first_word(row)).collect();
    let public = public_items();
    let mut private = BTreeSet::new();
    for (module, path) in modules().into_iter().filter(|(module, _)| kit.contains(&module.as_str())) {
        for file in rust_files(&path) {
            for import in imports(&fs::read_to_string(file).unwrap()) {
                // A whole module, or a glob, is never among the public items: it would bring in private ones unseen.
                let item = import.split("::").take(2).collect::<Vec<_>>().join("::");
                if first_word(&item) != module && !PLUMBING.contains(&first_word(&item)) && !public.contains(&item) {
                    private.insert((module.clone(), item));
                }
            }
        }
    }
    assert!(private.is_empty(), "a game could not replace a module that imports what is private: {private:#?}");
}

#[test]
fn the_plumbing_knows_nothing_of_worlds() {
    for (module, path) in modules().into_iter().filter(|(module, _)| PLUMBING.contains(&module.as_str())) {
        for file in rust_files(&path) {
            let imports = imports(&fs::read_to_string(file).unwrap());
            let foreign: Vec<_> = imports.iter().filter(|path| !PLUMBING.contains(&first_word(path))).collect();
            assert!(foreign.is_empty(), "{module} imports {foreign:?}");
        }
    }
}
