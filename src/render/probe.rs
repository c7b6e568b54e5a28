//! Looks for a texture's file without loading it, because a failed load logs an error.

use bevy::{
    asset::{
        AssetPath, AssetServerMode, ParseAssetPathError,
        io::{AssetReaderError, MissingAssetSourceError, MissingProcessedAssetReaderError},
    },
    prelude::*,
};
use thiserror::Error;

/// Bevy turns the other statuses that mean "no such file" into `NotFound`.
const HTTP_GONE: u16 = 410;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// What an asset source has at a path.
#[derive(Debug, PartialEq)]
pub(super) enum Answer {
    /// Something that may be an image.
    File,
    Nothing,
    /// Many web servers send one in place of a file that they lack, and call that a success.
    WebPage,
    /// Why what is there cannot be an image.
    Unusable(String),
}

#[derive(Debug, Error)]
enum ReadError {
    #[error(transparent)]
    Path(#[from] ParseAssetPathError),
    #[error(transparent)]
    Source(#[from] MissingAssetSourceError),
    #[error(transparent)]
    ProcessedSource(#[from] MissingProcessedAssetReaderError),
    #[error(transparent)]
    Reader(#[from] AssetReaderError),
}

pub(super) async fn probe(server: AssetServer, path: String) -> Answer {
    match read(&server, &path).await {
        Ok(bytes) => judge_content(&bytes),
        Err(error) => judge_failure(&error),
    }
}

/// Reads from where a load would.
async fn read(server: &AssetServer, path: &str) -> Result<Vec<u8>, ReadError> {
    let path = AssetPath::try_parse(path)?;
    let source = server.get_source(path.source())?;
    let files = match server.mode() {
        AssetServerMode::Unprocessed => source.reader(),
        AssetServerMode::Processed => source.processed_reader()?,
    };
    let mut file = files.read(path.path()).await?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).await.map_err(AssetReaderError::from)?;
    Ok(bytes)
}

/// It does not ask for a PNG's signature, since the asset processor may store another format under that name.
fn judge_content(bytes: &[u8]) -> Answer {
    let Some(start) = bytes.utf8_chunks().next() else {
        return Answer::Unusable("it is empty".to_owned());
    };
    if start.valid().trim_start_matches(BYTE_ORDER_MARK).trim_start().starts_with('<') {
        Answer::WebPage
    } else if start.invalid().is_empty() {
        Answer::Unusable("it holds text, and not an image".to_owned())
    } else {
        Answer::File
    }
}

fn judge_failure(error: &ReadError) -> Answer {
    match error {
        ReadError::Reader(AssetReaderError::NotFound(_) | AssetReaderError::HttpError(HTTP_GONE)) => Answer::Nothing,
        _ => Answer::Unusable(error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use bevy::tasks::block_on;
    use std::{fs, path::Path};
    use tempfile::TempDir;

    const PNG: &[u8] = include_bytes!("../../assets/textures/stone.png");

    /// Its files are in `raw` and `processed`, under `root`.
    fn server(root: &Path, mode: AssetMode) -> AssetServer {
        let [file_path, processed_file_path] = ["raw", "processed"].map(|name| {
            fs::create_dir(root.join(name)).unwrap();
            root.join(name).to_str().unwrap().to_owned()
        });
        let assets = AssetPlugin {
            file_path,
            processed_file_path,
            mode,
            watch_for_changes_override: Some(false),
            use_asset_processor_override: Some(false),
            ..default()
        };
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), assets));
        app.world().resource::<AssetServer>().clone()
    }

    fn ask(server: &AssetServer, path: &str) -> Answer {
        block_on(probe(server.clone(), path.to_owned()))
    }

    #[test]
    fn it_looks_in_the_folder_of_the_asset_mode() {
        for (mode, seen, unseen) in
            [(AssetMode::Unprocessed, "raw", "processed"), (AssetMode::Processed, "processed", "raw")]
        {
            let root = TempDir::new().unwrap();
            let server = server(root.path(), mode);
            fs::write(root.path().join(seen).join("here.png"), PNG).unwrap();
            fs::write(root.path().join(unseen).join("elsewhere.png"), PNG).unwrap();
            assert_eq!(ask(&server, "here.png"), Answer::File, "in {seen}");
            assert_eq!(ask(&server, "elsewhere.png"), Answer::Nothing, "in {unseen}");
        }
    }

    #[test]
    fn a_source_that_does_not_exist_is_named() {
        let root = TempDir::new().unwrap();
        let answer = ask(&server(root.path(), AssetMode::Unprocessed), "pakc://stone.png");
        assert!(matches!(&answer, Answer::Unusable(problem) if problem.contains("pakc")), "{answer:?}");
    }

    #[test]
    fn stand_ins_for_a_missing_file_are_told_from_images() {
        let pages: [&[u8]; 3] = [b"<!DOCTYPE html>", b"\xef\xbb\xbf\n <html>", b"<p>Pas trouv\xe9</p>"];
        for page in pages {
            assert_eq!(judge_content(page), Answer::WebPage, "{page:?}");
        }
        for text in ["", "Not Found", r#"{"error": 404}"#] {
            assert!(matches!(judge_content(text.as_bytes()), Answer::Unusable(_)), "{text:?}");
        }
        assert_eq!(judge_content(PNG), Answer::File);
        assert_eq!(judge_content(b"\xabKTX 20\xbb"), Answer::File);
    }

    #[test]
    fn a_failing_server_is_not_taken_for_a_missing_file() {
        let judge = |status| judge_failure(&ReadError::Reader(AssetReaderError::HttpError(status)));
        assert_eq!(judge(410), Answer::Nothing);
        assert!(matches!(judge(503), Answer::Unusable(problem) if problem.contains("503")));
    }
}
