//! Starts worlds, and starts them over when what they are made from changes.

use super::{
    census::Census, inputs::WorldInputs, messages::ChunkUnloaded, stream::Stream, unload::unload_block_entities,
};
use crate::{
    block::{BlockFiles, BlockRegistry, PendingBlocks},
    coords::ChunkLayout,
    generation::{SourceContext, WorldSource},
    journal::{Cause, Change, Journal},
    schedule::{CorePlugin, Demand},
    settings::{SettingsFile, VoxelSettings},
    store::{Rosters, Unsaved, WorldStore, Writers, despawn_unloaded, put_all_away},
    world::{ActiveSettings, Chunk, ChunkMap, DefaultWorld, VoxelWorld},
};
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use std::sync::Arc;

const STARTED: &str = "a world has the components that its plugins require";

pub(super) fn configure(
    ecs: &mut World,
    worlds: &mut QueryState<(Entity, &mut VoxelWorld, Has<DefaultWorld>), With<Stream>>,
    mut refused: Local<EntityHashMap<VoxelSettings>>,
) {
    let awaits_blocks = ecs.get_resource::<BlockFiles>().is_some_and(|files| !files.is_loaded())
        || ecs.get_resource::<PendingBlocks>().is_some_and(|pending| !pending.is_empty());
    if awaits_blocks || !CorePlugin::Store.is_in(ecs) {
        return;
    }
    let awaits_default_settings = ecs.get_resource::<SettingsFile>().is_some_and(|file| !file.is_loaded());
    let default_settings = ecs.resource::<VoxelSettings>().clone();
    let mut wanted = EntityHashMap::new();
    for (entity, mut world, is_default) in worlds.iter_mut(ecs) {
        if is_default && awaits_default_settings {
            continue;
        }
        if is_default && world.settings != default_settings {
            world.settings = default_settings.clone();
        }
        wanted.insert(entity, world.settings.clone());
    }
    refused.retain(|world, settings| wanted.get(world) == Some(settings));
    for (world, mut settings) in wanted {
        if let Err(error) = settings.layout() {
            if refused.insert(world, settings).is_none() {
                error!("voxel world {world} ignores its new settings: {error}");
            }
            let Some(active) = ecs.get::<ChunkMap>(world).and_then(|map| map.active.as_ref()) else { continue };
            settings = active.settings.clone();
        }
        apply(ecs, world, settings);
    }
}

/// `settings` are valid.
fn apply(ecs: &mut World, world: Entity, mut settings: VoxelSettings) {
    let (Some(source), Some(store)) = (ecs.get::<WorldSource>(world), ecs.get::<WorldStore>(world)) else {
        warn_once!("voxel world {world} has lost its WorldSource or WorldStore, and ignores settings; insert another");
        return;
    };
    // Before the seed is settled, while a new save can still be told from one that names no terrain.
    let Some(source) = source.resolve(&settings, store, ecs.get_resource()) else {
        error_once!("voxel world {world} waits for Highlands; add VoxelHighlandsPlugin, or leave it in VoxelPlugins");
        return;
    };
    let is_new_save = store.buffer().is_new();
    settings.seed = store.buffer().settle_seed(settings.seed);
    let context = SourceContext {
        registry: ecs.resource::<BlockRegistry>().clone(),
        layout: settings.layout().expect("the settings are valid"),
        seed: settings.seed,
        has_sky: settings.has_sky,
    };
    let new = WorldInputs { context, source, store: store.buffer().clone() };
    let old = ecs.get::<Stream>(world).expect(STARTED).inputs.clone();
    if old.as_ref().is_some_and(|old| old.give_same_chunks_as(&new)) {
        ecs.get_mut::<ChunkMap>(world).expect(STARTED).active.as_mut().expect("it is running").settings = settings;
        Writers::connect(ecs, world);
        return;
    }
    let entities = put_all_away(&mut ecs.into(), world);
    let block_entities = old.as_ref().map_or_else(Vec::new, |old| stop(ecs, world, old.context.layout));
    if let Some(old) = old.filter(|old| !old.store.is_save() && !Arc::ptr_eq(&old.store, &new.store)) {
        hand_over(&old, &new, is_new_save);
    }
    start(ecs, world, new, settings);
    // Last, because the game's observers run for each.
    for entity in block_entities {
        _ = ecs.try_despawn(entity);
    }
    despawn_unloaded(ecs, entities);
}

/// Hands every edit to the store and discards every chunk. Returns the block entities, which are left to despawn.
fn stop(ecs: &mut World, world: Entity, layout: ChunkLayout) -> Vec<Entity> {
    let with_entities = ecs.get::<ChunkMap>(world).expect(STARTED).block_entities.columns().collect();
    let block_entities = unload_block_entities(&mut ecs.into(), world, with_entities);
    *ecs.get_mut::<Unsaved>(world).expect(STARTED) = Unsaved::default();

    let chunks = core::mem::take(&mut ecs.get_mut::<ChunkMap>(world).expect(STARTED).chunks);
    let mut unloaded = Vec::new();
    for (&pos, &entity) in &chunks {
        let mut chunk = ecs.get_mut::<Chunk>(entity).expect("it is in the map");
        if core::mem::take(&mut chunk.ready) {
            unloaded.push(ChunkUnloaded { world, pos });
        }
    }
    ecs.write_message_batch(unloaded);

    let mut stream = ecs.get_mut::<Stream>(world).expect(STARTED);
    for pos in stream.polled.iter().copied().collect::<Vec<_>>() {
        stream.release(pos);
    }
    let mut discarded = core::mem::take(&mut stream.discarded);
    discarded.add(layout, chunks);
    *stream = Stream { discarded, ..default() };
    block_entities
}

/// The other modules start over when they see that the count of restarts has changed.
fn start(ecs: &mut World, world: Entity, inputs: WorldInputs, settings: VoxelSettings) {
    inputs.source.0.prepare(&inputs.context.registry);
    inputs.store.name_terrain(inputs.source.0.terrain_name());
    Writers::connect(ecs, world);
    let mut entity = ecs.entity_mut(world);
    let journal = entity.get::<Journal>().expect(STARTED);
    journal.record(Cause::Streaming, [Change::Reset]);
    let restarts = entity.get::<ChunkMap>().expect(STARTED).active.as_ref().map_or(0, |active| active.restarts) + 1;
    let active = ActiveSettings { settings, layout: inputs.context.layout, restarts, restarted_at: journal.end() };
    let store = inputs.keeps_edits().then(|| entity.get::<WorldStore>().expect(STARTED));
    let kept = (store.map_or_else(Unsaved::default, Unsaved::new), Rosters::new(store));
    entity.get_mut::<Stream>().expect(STARTED).inputs = Some(inputs);
    entity.insert((ChunkMap { active: Some(active), ..default() }, Demand::default(), Census::default(), kept));
}

/// Gives the edits and the game data of a world that had no save to its first one.
fn hand_over(old: &WorldInputs, new: &WorldInputs, is_new_save: bool) {
    if is_new_save {
        new.store.inherit_game_data(&old.store);
    }
    let columns = old.store.columns(|_| true);
    if !is_new_save && !columns.is_empty() {
        warn!("{} edited columns are discarded, because the world's new store already holds a world", columns.len());
        return;
    }
    for pos in columns {
        match old.store.load(pos, &old.context.registry) {
            Ok(record) => record.into_iter().for_each(|record| new.store.stash(record)),
            Err(error) => error!("the edits of column {pos} do not reach the world's new store: {error}"),
        }
    }
}
