//! Gets hold of one image of a texture: a file, a built-in one, or what code has supplied.

use super::{cells::Pixels, paths, set::Origin};
use crate::render::probe::{Answer, probe};
use bevy::{
    asset::{AssetLoadError, AssetPath, LoadState},
    prelude::*,
    tasks::{IoTaskPool, Task, futures::check_ready},
};
use include_dir::{Dir, include_dir};
use std::sync::Arc;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/textures");

const MISSING_FILE_ADVICE: &str = "add the file, or correct its name in the block file";

pub(super) struct Source {
    /// Its path, or else what it is, for messages.
    pub label: String,
    state: State,
}

enum State {
    /// The task gives the path that it has settled on, and what is there.
    Probing {
        task: Task<(String, Answer)>,
        built_in: Option<Pixels>,
    },
    Asset {
        handle: Handle<Image>,
        was_missing: bool,
    },
    Settled(Result<Pixels, String>),
}

pub(super) fn built_in(name: &str) -> Option<Pixels> {
    BUILT_IN.get_file(format!("{name}.png")).map(|file| Pixels::BuiltIn(file.contents()))
}

impl Source {
    pub fn new(origin: &Origin, folder: &str, server: &AssetServer) -> Self {
        let from_code = |state: State| Self { label: "from code".to_owned(), state };
        match origin {
            Origin::Named(name) => {
                let (path, verbatim) = (paths::portable(folder, name), paths::verbatim(folder, name));
                let task = IoTaskPool::get().spawn(find_file(server.clone(), path.clone(), verbatim));
                Self { label: path, state: State::Probing { task, built_in: built_in(name) } }
            }
            Origin::Asset(handle) => {
                let state = State::Asset { handle: handle.clone(), was_missing: false };
                match handle.path() {
                    Some(path) => Self { label: path.to_string(), state },
                    None => from_code(state),
                }
            }
            Origin::Frames(frames) => from_code(State::Settled(Ok(Pixels::Images(frames.clone())))),
            Origin::Even(value) => from_code(State::Settled(Ok(Pixels::Even(*value)))),
        }
    }

    pub fn asset(&self) -> Option<AssetId<Image>> {
        if let State::Asset { handle, .. } = &self.state { Some(handle.id()) } else { None }
    }

    /// Whether its asset was not there when it was last read.
    pub fn was_missing(&self) -> bool {
        matches!(self.state, State::Asset { was_missing: true, .. })
    }

    /// Goes on with the search, and returns whether it is over.
    pub fn poll(&mut self, server: &AssetServer, images: &Assets<Image>) -> bool {
        if let State::Probing { task, built_in } = &mut self.state
            && let Some((path, answer)) = check_ready(task)
        {
            self.state = act_on(answer, &path, built_in.take(), server);
            self.label = path;
        }
        match &self.state {
            State::Probing { .. } => false,
            State::Asset { handle, .. } => images.contains(handle) || !server.load_state(handle).is_loading(),
            State::Settled(_) => true,
        }
    }

    /// What a task can work on, or what is wrong. The search must be over.
    pub fn read(&mut self, server: &AssetServer, images: &Assets<Image>) -> Result<Pixels, String> {
        match &mut self.state {
            State::Probing { .. } => unreachable!("a source is read only once `poll` has said that it can be"),
            State::Settled(result) => result.clone(),
            State::Asset { handle, was_missing } => {
                let id = handle.id();
                *was_missing = !images.contains(id);
                match (images.get(id), server.load_state(id)) {
                    (Some(image), _) => Ok(Pixels::Images(Arc::from([image.clone()]))),
                    (None, LoadState::Failed(error)) => Err(format!("{error}; {}", advice_for(&error))),
                    (None, _) => Err("it is not in `Assets<Image>`; add it, or supply the `Image` itself".to_owned()),
                }
            }
        }
    }
}

async fn find_file(server: AssetServer, path: String, verbatim: String) -> (String, Answer) {
    let answer = probe(server.clone(), path.clone()).await;
    if answer != Answer::File && verbatim != path && probe(server, verbatim.clone()).await == Answer::File {
        return (verbatim, Answer::File);
    }
    (path, answer)
}

/// Loads the file, keeps the built-in texture, or says why neither can be done.
fn act_on(answer: Answer, path: &str, built_in: Option<Pixels>, server: &AssetServer) -> State {
    match (answer, built_in) {
        (Answer::Nothing | Answer::WebPage, Some(built_in)) => State::Settled(Ok(built_in)),
        (Answer::Unusable(problem), Some(built_in)) => {
            warn!("{path} does not replace the built-in texture: {problem}");
            State::Settled(Ok(built_in))
        }
        (Answer::WebPage, None) => State::Settled(Err(format!("a web page came in its place; {MISSING_FILE_ADVICE}"))),
        // A load that fails still leaves a handle, so the file is reloaded once it is mended.
        (Answer::File | Answer::Nothing | Answer::Unusable(_), _) => match start_loading(path, server) {
            Ok(handle) => State::Asset { handle, was_missing: false },
            Err(problem) => State::Settled(Err(problem)),
        },
    }
}

fn start_loading(path: &str, server: &AssetServer) -> Result<Handle<Image>, String> {
    let path = AssetPath::try_parse(path).map_err(|error| error.to_string())?;
    let file: Handle<Image> = server.load(path.into_owned());
    // Bevy answers a path that it forbids with the handle of its default image.
    if matches!(file, Handle::Uuid(..)) {
        return Err("it is outside the asset folder; move it, or set `AssetPlugin::unapproved_path_mode`".to_owned());
    }
    Ok(file)
}

fn advice_for(error: &AssetLoadError) -> &'static str {
    match error {
        AssetLoadError::DeserializeMeta { .. } => {
            "correct its .meta file, or use `AssetMetaCheck::Never` if a web server sends a page in place of one"
        }
        _ => MISSING_FILE_ADVICE,
    }
}
