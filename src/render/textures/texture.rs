//! Takes one texture from its description to its cells, and again when one of its images changes.

use super::{
    allowance::Allowance,
    atlas::Shown,
    cells::{Baked, Inputs, Pixels, bake},
    set::{Origin, Role, TextureSet},
    source::{Source, built_in},
};
use crate::{block::TextureEntry, schedule::spawn_task};
use bevy::{
    prelude::*,
    tasks::{Task, futures::check_ready},
};
use std::sync::Arc;

pub(super) struct Texture {
    pub set: TextureSet,
    /// It stays until the next bake is done.
    pub shown: Shown,
    /// Indexed by [`Role`].
    sources: [Option<Source>; Role::ALL.len()],
    is_stale: bool,
    baking: Option<Task<Baked>>,
}

impl Texture {
    pub fn new(set: TextureSet, shown: Shown, folder: &str, server: &AssetServer) -> Self {
        let sources = set.images.each_ref().map(|origin| Some(Source::new(origin.as_ref()?, folder, server)));
        Self { set, shown, sources, is_stale: true, baking: None }
    }

    /// What to draw until a texture has loaded. Built-in ones are few and small, and spare the wait for a server's word
    /// that no file replaces them.
    pub fn preview(set: &TextureSet, allowance: &Allowance) -> Shown {
        let Some(Origin::Named(name)) = &set.images[Role::Color as usize] else { return Shown::Pending };
        let cells = bake([built_in(name).map(Ok), None, None, None, None], allowance).cells;
        cells.map_or(Shown::Pending, |cells| Shown::Cells(Arc::new(cells)))
    }

    pub fn is_loaded(&self) -> bool {
        !self.is_stale && self.baking.is_none()
    }

    pub fn has_asset(&self, image: AssetId<Image>) -> bool {
        self.sources.iter().flatten().any(|source| source.asset() == Some(image))
    }

    /// Bakes it again if one of its assets is news. `is_news` is also told whether that asset had been missing.
    pub fn follow_assets(&mut self, is_news: impl Fn(AssetId<Image>, bool) -> bool) {
        let has_changed = |source: &Source| source.asset().is_some_and(|id| is_news(id, source.was_missing()));
        self.is_stale |= self.sources.iter().flatten().any(has_changed);
    }

    /// Starts a bake if one is due and all its images are there. Returns how many bytes that has handed to the task.
    pub fn start_baking(&mut self, server: &AssetServer, images: &Assets<Image>, allowance: &Allowance) -> usize {
        if !self.is_stale || self.baking.is_some() {
            return 0;
        }
        let mut has_all = true;
        for source in self.sources.iter_mut().flatten() {
            has_all &= source.poll(server, images);
        }
        if !has_all {
            return 0;
        }
        let inputs: Inputs = self.sources.each_mut().map(|source| Some(source.as_mut()?.read(server, images)));
        let bytes = inputs.iter().flatten().flatten().map(Pixels::bytes).sum();
        let allowance = allowance.clone();
        self.baking = Some(spawn_task(async move { bake(inputs, &allowance) }));
        self.is_stale = false;
        bytes
    }

    /// Takes in a finished bake and logs what it has left out. Returns whether there was one.
    pub fn finish_baking(&mut self, entry: &TextureEntry) -> bool {
        let Some(baked) = self.baking.as_mut().and_then(check_ready) else { return false };
        let Baked { cells, problems, lacks_room } = baked;
        self.baking = None;
        // It tries once more, without the cells that it would replace.
        if lacks_room && matches!(self.shown, Shown::Cells(_)) {
            (self.shown, self.is_stale) = (Shown::Pending, true);
            return true;
        }
        for (role, problem) in problems {
            let source = self.sources[role as usize].as_ref().expect("only an image that was given can be at fault");
            let (block, noun, label) = (&entry.used_by, role.noun(), &source.label);
            error!("block `{block}` cannot use its {noun} {label}, for `{}`: {problem}", entry.name);
        }
        self.shown = cells.map_or(Shown::Placeholder, |cells| Shown::Cells(Arc::new(cells)));
        true
    }
}
