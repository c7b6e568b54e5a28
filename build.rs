//! Copies the manual's pages to `OUT_DIR` with their pictures inside them, since rustdoc copies no files.

use base64::prelude::{BASE64_STANDARD, Engine};
use std::{env, fs, io, path::Path};

const PICTURE_LINK: &str = "](images/";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=docs");
    let out = env::var_os("OUT_DIR").expect("cargo sets it");
    for entry in fs::read_dir("docs")? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|ending| ending == "md") {
            let page = fs::read_to_string(entry.path())?;
            fs::write(Path::new(&out).join(entry.file_name()), with_pictures(&page)?)?;
        }
    }
    Ok(())
}

fn with_pictures(page: &str) -> io::Result<String> {
    let mut parts = page.split(PICTURE_LINK);
    let mut whole = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once(')').expect("a link is closed");
        let path = Path::new("docs/images").join(name);
        let picture =
            fs::read(&path).map_err(|error| io::Error::other(format!("cannot read {}: {error}", path.display())))?;
        let kind = if name.ends_with(".svg") { "svg+xml" } else { "png" };
        whole += &format!("](data:image/{kind};base64,{}){rest}", BASE64_STANDARD.encode(picture));
    }
    Ok(whole)
}
