//! Imports go one way: the way of the table of modules in `docs/architecture.md`.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The top-level modules, each before those that may import it.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let section = page.lines().skip_while(|&line| line != "## Modules").skip(1);
    let rows = section.take_while(|line| !line.starts_with('#')).filter_map(|line| line.strip_prefix("| `"));
    rows.map(|row| first_word(row).to_owned()).collect()
}

/// The name of each top-level module, and its file or folder.
fn modules() -> Vec<(String, PathBuf)> {
    let named = |path: PathBuf| (path.file_stem().unwrap().to_str().unwrap().to_owned(), path);
    let paths = entries(&Path::new(ROOT).join("src")).into_iter().filter(|path| !rust_files(path).is_empty());
    paths.map(named).filter(|(name, _)| name != "lib").collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        entries(path).iter().flat_map(|entry| rust_files(entry)).collect()
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        vec![path.to_owned()]
    } else {
        Vec::new()
    }
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// The first step of every path that starts with `crate::`. Links in the docs may lead anywhere, and do not count.
fn imports(source: &str) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for (start, prefix) in source.match_indices("crate::") {
        let line_so_far = source[..start].rsplit('\n').next().unwrap();
        if line_so_far.contains("//") || line_so_far.contains("doc = ") {
            continue;
        }
        let rest = &source[start + prefix.len()..];
        match rest.strip_prefix('{') {
            Some(list) => names.extend(heads_of(list)),
            None => _ = names.insert(first_word(rest)),
        }
    }
    names.remove("");
    names
}

/// The first word of each item of a list, from just after its opening brace.
fn heads_of(list: &str) -> Vec<&str> {
    let (mut heads, mut depth) = (vec![first_word(list)], 0);
    for (index, letter) in list.char_indices() {
        match letter {
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            '{' => depth += 1,
            ',' if depth == 0 => heads.push(first_word(&list[index + 1..])),
            _ => {}
        }
    }
    heads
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
    assert_eq!(imports(source), BTreeSet::from(["block", "coords", "store"]));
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
            for name in imports(&source).into_iter().filter(is_forbidden) {
                faults.push(format!("{} imports {name}", file.display()));
            }
        }
    }
    assert!(faults.is_empty(), "against the order in docs/architecture.md: {faults:#?}");
}
