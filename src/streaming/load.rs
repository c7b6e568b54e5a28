//! Loads a chunk's blocks in the background, and spawns its entities.

use super::{ColumnFailed, Stream, configure::Applied, join, part, running_worlds};
use crate::{
    coords::{ChunkLayout, ChunkPos, ColumnPos, SubchunkPos},
    generation::ColumnBuilder,
    light::first_light,
    schedule::{Demand, FrameClock},
    storage::{BiomeStorage, BlockStorage, Channel, Column, Heightmap, LightStorage},
    world::{Chunk, ChunkMap, ColumnState, Origin, SavedEntity, Subchunk},
};
use bevy::prelude::*;

pub(super) struct Loaded {
    layout: ChunkLayout,
    columns: Vec<ColumnState>,
    subchunks: Vec<(Subchunk, BlockStorage, LightStorage, BiomeStorage)>,
    entities: Vec<SavedEntity>,
    failures: Vec<(ColumnPos, String)>,
}

impl Applied {
    /// A column from the store, else from the source. A record that is too short is filled out from the source.
    pub fn load_column(&self, mut builder: ColumnBuilder) -> Result<(Column, Origin, Vec<SavedEntity>), String> {
        let (pos, heights) = (builder.pos(), self.context.layout.tile_range());
        let stored =
            if self.source.0.is_authoritative() { Ok(None) } else { self.archive.load(pos, &self.context.registry) };
        let stored = stored.map_err(|error| format!("its saved record cannot be read: {error}"))?;
        if !stored.as_ref().is_some_and(|record| heights.clone().all(|y| record.tiles.contains_key(&y))) {
            builder = self.source.load(builder)?;
        }
        let (origin, mut column) = (if builder.absent { Origin::Absent } else { Origin::Source }, builder.finish());
        let Some(mut record) = stored else { return Ok((column, origin, Vec::new())) };
        for (y, tile) in heights.clone().zip(&mut column.tiles) {
            *tile = record.tiles.remove(&y).unwrap_or_else(|| tile.clone());
        }
        record.entities.retain(|entity| heights.contains(&entity.pos.tile().0.y));
        Ok((column, Origin::Modified, record.entities))
    }

    fn load_chunk(&self, chunk: ChunkPos, unsaved_nearby: &[ColumnPos]) -> Loaded {
        let layout = self.context.layout;
        let (mut columns, mut origins, mut entities, mut failures) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for pos in layout.columns(chunk) {
            let builder = || ColumnBuilder::new(pos, &self.context);
            let (mut column, origin, saved) = self.load_column(builder()).unwrap_or_else(|error| {
                failures.push((pos, error));
                (builder().finish(), Origin::Damaged, Vec::new())
            });
            // The source's light knows nothing of edits, and an edit reaches one column further.
            column.keeps_light = column.keeps_light
                && !pos.around().any(|near| unsaved_nearby.contains(&near) || self.archive.contains(near));
            for tile in &mut column.tiles {
                if !column.keeps_light {
                    tile.light = default();
                } else if !self.context.has_sky {
                    tile.light[Channel::Sky] = default();
                }
            }
            self.archive.note_entities(pos, &saved);
            columns.push((pos, column));
            origins.push(origin);
            entities.extend(saved);
        }
        let tables = self.context.registry.tables();
        first_light(&mut columns, &tables, self.context.has_sky);
        let state = |((_, column), origin): (&(_, Column), Origin)| ColumnState {
            heights: Heightmap::of(column.tiles.iter().map(|tile| &tile.blocks), &tables),
            origin,
            keeps_light: column.keeps_light,
        };
        let subchunk = |level| {
            let pos = SubchunkPos { chunk, level };
            let tiles = || {
                let tiles = layout.subchunk_box(pos).tiles();
                tiles.map(|tile| {
                    &columns[layout.column_slot(tile.column())].1.tiles[(tile.0.y - layout.tile_range().start) as usize]
                })
            };
            (
                Subchunk { pos },
                BlockStorage(tiles().map(|tile| tile.blocks.clone()).collect()),
                LightStorage(tiles().map(|tile| tile.light.clone()).collect()),
                BiomeStorage(tiles().map(|tile| tile.biomes.clone()).collect()),
            )
        };
        let subchunks = (0..layout.levels()).map(subchunk).collect();
        Loaded { layout, columns: columns.iter().zip(origins).map(state).collect(), subchunks, entities, failures }
    }
}

pub(super) fn start(mut worlds: Query<(&mut Stream, &ChunkMap)>, clock: Res<FrameClock>) {
    for (stream, map) in &mut worlds {
        let stream = stream.into_inner();
        let Some(applied) = &stream.applied else { continue };
        let (layout, mut unavailable) = (applied.context.layout, Vec::new());
        clock.spend(1.0, || {
            let pos = (stream.loads.len() < clock.max_tasks).then(|| stream.to_load.pop_front())??;
            if map.chunks.contains_key(&pos) || stream.loads.contains(&pos) {
                return Some(());
            }
            stream.polled.insert(pos);
            // Polls every column, even after one has said no, so that they are all requested.
            if layout.columns(pos).filter(|&column| !applied.source.0.poll(column)).count() > 0 {
                unavailable.push(pos);
                return Some(());
            }
            let unsaved: Vec<_> = layout.padded_columns(pos).filter(|column| map.unsaved.contains(column)).collect();
            let applied = applied.clone();
            stream.loads.start(pos, move || applied.load_chunk(pos, &unsaved));
            Some(())
        });
        stream.to_load.extend(unavailable);
    }
}

pub(super) fn finish(ecs: &mut World, worlds: &mut QueryState<(Entity, &Stream)>) {
    let clock = ecs.resource::<FrameClock>().clone();
    for world in running_worlds(ecs, worlds) {
        clock.spend(0.85, || {
            let (pos, loaded) = part::<Stream>(ecs, world)?.loads.take_finished()?;
            spawn_chunk(ecs, world, pos, loaded)
        });
    }
}

fn spawn_chunk(ecs: &mut World, world: Entity, pos: ChunkPos, loaded: Loaded) -> Option<()> {
    let corner = Transform::from_translation(loaded.layout.chunk_box(pos).min().as_ivec3().as_vec3());
    let chunk = Chunk {
        pos,
        world,
        subchunks: Vec::new(),
        around: [None; 9],
        columns: loaded.columns,
        ready: false,
        light_version: 0,
    };
    let entity = ecs.spawn((chunk, corner, ChildOf(world))).id();
    let subchunks = loaded.subchunks.into_iter().map(|parts| ecs.spawn((parts, ChildOf(entity))).id()).collect();
    let map = part::<ChunkMap>(ecs, world)?;
    map.chunks.insert(pos, entity);
    let mut around = [None; 9];
    around.iter_mut().zip(pos.around()).for_each(|(slot, pos)| *slot = map.chunks.get(&pos).copied());
    let chunk = part::<Chunk>(ecs, entity)?;
    (chunk.subchunks, chunk.around) = (subchunks, around);
    for (index, neighbor) in around.into_iter().enumerate().filter_map(|(index, neighbor)| Some((index, neighbor?))) {
        part::<Chunk>(ecs, neighbor)?.around[8 - index] = Some(entity);
        let neighbor = ecs.get::<Chunk>(neighbor)?;
        if join::is_due(neighbor, ecs.get::<Demand>(world)?) {
            let pos = neighbor.pos;
            part::<Stream>(ecs, world)?.to_join.push_back(pos);
        }
    }
    loaded.entities.iter().for_each(|saved| saved.spawn(ecs, world));
    for (pos, error) in loaded.failures {
        error!("column {pos} of voxel world {world} is left empty: {error}");
        ecs.write_message(ColumnFailed { world, pos, error });
    }
    Some(())
}
