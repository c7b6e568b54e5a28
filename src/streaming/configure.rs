//! Starts worlds, and starts them over when what they are made from changes.

use super::{Stream, part, unload::remove_chunk};
use crate::{
    block::{BlockFiles, BlockRegistry},
    generation::{SourceContext, WorldSource},
    light::Relighting,
    meshing::MeshQueue,
    schedule::Demand,
    settings::{SettingsFile, VoxelSettings},
    store::{Archive, Saving, WorldStore},
    world::{ChunkMap, DefaultWorld, Setup, VoxelWorld},
};
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use std::sync::Arc;

/// What a running world's chunks are made from.
#[derive(Clone)]
pub(crate) struct Applied {
    pub context: SourceContext,
    pub source: WorldSource,
    pub archive: Arc<Archive>,
    light_revision: u64,
}

impl Applied {
    fn gives_same_chunks_as(&self, other: &Self) -> bool {
        let facts = |applied: &Self| {
            (applied.context.layout, applied.context.seed, applied.context.has_sky, applied.light_revision)
        };
        facts(self) == facts(other)
            && Arc::ptr_eq(&self.source.0, &other.source.0)
            && Arc::ptr_eq(&self.archive, &other.archive)
    }
}

impl Stream {
    pub fn applied(&self) -> Option<&Applied> {
        self.applied.as_ref()
    }
}

pub(super) fn configure(
    ecs: &mut World,
    worlds: &mut QueryState<(Entity, &mut VoxelWorld, Has<DefaultWorld>)>,
    mut refused: Local<EntityHashMap<VoxelSettings>>,
) {
    if ecs.get_resource::<BlockFiles>().is_some_and(|files| !files.is_loaded()) {
        return;
    }
    let default_waits = ecs.get_resource::<SettingsFile>().is_some_and(|file| !file.is_loaded());
    let (default_settings, mut wanted) = (ecs.resource::<VoxelSettings>().clone(), Vec::new());
    for (entity, mut world, is_default) in worlds.iter_mut(ecs).filter(|world| !(world.2 && default_waits)) {
        if is_default && world.settings != default_settings {
            world.settings = default_settings.clone();
        }
        wanted.push((entity, world.settings.clone()));
    }
    refused.retain(|entity, settings| wanted.iter().any(|wanted| (wanted.0, &wanted.1) == (*entity, &*settings)));
    for (world, mut settings) in wanted {
        if let Err(error) = settings.layout() {
            if refused.insert(world, settings).is_none() {
                error!("voxel world {world} ignores its new settings: {error}");
            }
            let Some(setup) = ecs.get::<ChunkMap>(world).and_then(|map| map.setup.as_ref()) else { continue };
            settings = setup.settings.clone();
        }
        apply(ecs, world, settings);
    }
}

fn apply(ecs: &mut World, world: Entity, mut settings: VoxelSettings) -> Option<()> {
    let (layout, registry) = (settings.layout().ok()?, ecs.resource::<BlockRegistry>().clone());
    let (source, archive) = (ecs.get::<WorldSource>(world)?.clone(), ecs.get::<WorldStore>(world)?.archive.clone());
    let is_new_save = archive.is_new();
    settings.seed = archive.seed(settings.seed);
    let (light_revision, keeps_edits) = (registry.tables().light_revision, !source.0.is_authoritative());
    let context = SourceContext { registry, layout, seed: settings.seed, has_sky: settings.has_sky };
    let (mut new, old) =
        (Applied { context, source, archive, light_revision }, ecs.get::<Stream>(world)?.applied.clone());
    let mut restarts = ecs.get::<ChunkMap>(world)?.setup.as_ref().map_or(0, |setup| setup.restarts);
    if !old.as_ref().is_some_and(|old| old.gives_same_chunks_as(&new)) {
        if let Some(old) = old {
            for pos in ecs.get::<ChunkMap>(world)?.chunks.keys().copied().collect::<Vec<_>>() {
                remove_chunk(ecs, world, pos);
            }
            part::<Stream>(ecs, world)?.release_unless(old.context.layout, |_| false);
            if !old.archive.is_save && !Arc::ptr_eq(&old.archive, &new.archive) {
                hand_over(&old, &new, is_new_save);
            }
        }
        new.source.0.prepare(&new.context.registry);
        new.light_revision = new.context.registry.tables().light_revision;
        ecs.resource_mut::<Saving>().attach(world, &new.archive);
        restarts += 1;
        let stream = Stream { applied: Some(new), ..default() };
        ecs.entity_mut(world).insert((
            stream,
            ChunkMap::default(),
            Demand::default(),
            Relighting::default(),
            MeshQueue::default(),
        ));
    }
    part::<ChunkMap>(ecs, world)?.setup = Some(Setup { settings, layout, restarts, keeps_edits });
    Some(())
}

/// Gives the edits of a world that had no save to its first one.
fn hand_over(old: &Applied, new: &Applied, is_new_save: bool) {
    let columns = old.archive.columns(|_| true);
    if !is_new_save && !columns.is_empty() {
        warn!("{} edited columns are discarded, because the world's new store already holds a world", columns.len());
        return;
    }
    for record in columns.into_iter().filter_map(|pos| old.archive.load(pos, &old.context.registry).ok()?) {
        new.archive.stash(record);
    }
}
