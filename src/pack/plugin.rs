//! Loads the packs in the background, and again when they change.

use super::{Pack, PackContents, ResourcePacks, contents::SOURCE_KEY};
#[cfg(feature = "render")]
use crate::render::VoxelTextures;
use crate::{
    block::{BlockRegistry, PendingBlocks, VoxelBlockSystems},
    schedule::spawn_task,
};
use bevy::{
    platform::time::Instant,
    prelude::*,
    tasks::{Task, futures::check_ready},
};
use core::time::Duration;

/// Between two looks at the files, when they are watched.
const REST: Duration = Duration::from_millis(500);
/// A pack that lacks the one underneath it has a problem for every block.
const MOST_LOGGED: usize = 1000;

/// Uses the packs of the resource [`ResourcePacks`], and inserts their [`PackContents`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelPackPlugin;

impl Plugin for VoxelPackPlugin {
    fn build(&self, app: &mut App) {
        let has_work = |packs: Option<Res<ResourcePacks>>, loader: Res<Loader>| packs.is_some() || loader.is_in_use;
        app.init_resource::<Loader>().init_resource::<PendingBlocks>().add_systems(
            PreUpdate,
            (start_loading, finish_loading).chain().distributive_run_if(has_work).before(VoxelBlockSystems),
        );
    }
}

#[derive(Resource, Default)]
struct Loader {
    /// It gives nothing if no file has changed.
    task: Option<Task<Option<Load>>>,
    /// Those of the packs in use.
    stamps: Vec<u64>,
    next_look: Option<Instant>,
    is_in_use: bool,
}

struct Load {
    contents: PackContents,
    stamps: Vec<u64>,
}

fn start_loading(
    packs: Option<Res<ResourcePacks>>,
    (server, contents): (Option<Res<AssetServer>>, Option<Res<PackContents>>),
    #[cfg(feature = "render")] images: Option<Res<Assets<Image>>>,
    mut loader: ResMut<Loader>,
    mut pending: ResMut<PendingBlocks>,
) {
    let Some(packs) = packs else { return };
    let watches = packs.watches.unwrap_or(server.is_some_and(|server| server.watching_for_changes()));
    let is_due = watches && loader.task.is_none() && loader.next_look.is_some_and(|next| next <= Instant::now());
    if !packs.is_changed() && !is_due {
        return;
    }
    if packs.is_changed() && contents.is_none() {
        pending.hold(SOURCE_KEY);
    }
    let known_stamps = (!packs.is_changed()).then(|| loader.stamps.clone());
    let packs = ResourcePacks::clone(&packs);
    #[cfg(feature = "render")]
    let packs = if images.is_some() { packs } else { packs.without_images() };
    loader.is_in_use = true;
    loader.task = Some(spawn_task(async move {
        // Before reading, so that a file that is saved meanwhile is read again.
        let stamps: Vec<u64> = packs.packs.iter().filter(|_| watches).map(Pack::stamp).collect();
        (known_stamps.as_ref() != Some(&stamps)).then(|| Load { contents: packs.load(), stamps })
    }));
}

fn finish_loading(
    mut commands: Commands,
    (packs, earlier): (Option<Res<ResourcePacks>>, Option<Res<PackContents>>),
    #[cfg(feature = "render")] mut textures: Option<ResMut<VoxelTextures>>,
    registry: Res<BlockRegistry>,
    mut loader: ResMut<Loader>,
    mut pending: ResMut<PendingBlocks>,
) {
    let mut contents = None;
    if packs.is_some() {
        let Some(outcome) = loader.task.as_mut().and_then(check_ready) else { return };
        (loader.task, loader.next_look) = (None, Some(Instant::now() + REST));
        let Some(load) = outcome else { return };
        (contents, loader.stamps) = (Some(load.contents), load.stamps);
    } else {
        *loader = Loader::default();
    }
    pending.release(SOURCE_KEY);

    let defined = match &contents {
        Some(contents) => contents.define(&registry),
        None => registry.remove_model_source(SOURCE_KEY),
    };
    if let Err(error) = defined {
        error!("the resource packs cannot be used: {error}");
        return;
    }
    #[cfg(feature = "render")]
    if let Some(textures) = textures.as_deref_mut() {
        exchange_textures(earlier.as_deref(), contents.as_mut(), textures);
    }
    match contents {
        Some(contents) => {
            log_new_problems(earlier.as_deref(), &contents);
            commands.insert_resource(contents);
        }
        None => commands.remove_resource::<PackContents>(),
    }
}

#[cfg(feature = "render")]
fn exchange_textures(earlier: Option<&PackContents>, later: Option<&mut PackContents>, textures: &mut VoxelTextures) {
    if let Some(earlier) = earlier {
        earlier.withdraw(textures);
    }
    let Some(later) = later else { return };
    if let Some(earlier) = earlier {
        later.reuse_textures(earlier);
    }
    later.supply(textures);
}

fn log_new_problems(earlier: Option<&PackContents>, later: &PackContents) {
    let known = earlier.map(PackContents::problems).unwrap_or_default();
    let mut new = later.problems().iter().filter(|problem| known.binary_search(problem).is_err());
    for problem in new.by_ref().take(MOST_LOGGED) {
        error!("{problem}");
    }
    let others = new.count();
    if others > 0 {
        error!("the resource packs have {others} more problems; `PackContents::problems` lists them all");
    }
}
