//! Terrain that is generated more than once, and memory that outlives its chunks.

use super::far_apart;
use crate::{
    game::Game,
    memory::{MEGABYTE, growth},
    row::{Row, ensure},
    timing::Pace,
};
use bevy::prelude::*;
use bevy_strata::{
    coords::ColumnPos,
    prelude::*,
    storage::{BiomeStorage, BlockStorage, LightStorage},
    world::{Chunk, Subchunk},
};
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

const GROUND: i32 = 16;
/// Height does not change the number of calls, and a low world loads sooner.
const LOW_WORLD_HEIGHT: u32 = 32;
/// Each chunk is then one column.
const CHUNK_WIDTH: u32 = 16;
const LOADERS: usize = 10;
const FRAMES_TO_FREE_CACHES: usize = 600;
const LOADER_DISTANCE: u32 = 256;
/// Frames after unloading, in which a world may still give memory back.
const TIDYING_FRAMES: usize = 120;

/// Flat stone that counts the calls of `fill`, and looks at every neighbour to decorate, as trees do.
#[derive(Default)]
struct Plain {
    fills: Arc<AtomicUsize>,
}

impl Generator for Plain {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        self.fills.fetch_add(1, Relaxed);
        let stone = column.context().registry().get("stone")?;
        column.fill_layers(0..GROUND, stone);
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        let middle = area.pos();
        for (east, south) in (-1..=1).flat_map(|east| (-1..=1).map(move |south| (east, south))) {
            let corner = ColumnPos::new(middle.x + east, middle.z + south).corner(0);
            area.surface(corner.x, corner.z).ok_or("a neighbour has no ground")?;
        }
        Ok(())
    }
}

pub fn calls_with_many_loaders() -> Result<Vec<Row>> {
    calls_per_column("stalls_generator_calls_10_loaders", LOADERS, LOADER_DISTANCE)
}

pub fn calls_with_longest_view() -> Result<Vec<Row>> {
    calls_per_column("stalls_generator_calls_view_2048", 1, VoxelSettings::MAX_VIEW_DISTANCE)
}

fn calls_per_column(key: &str, loaders: usize, distance: u32) -> Result<Vec<Row>> {
    let plain = Plain::default();
    let fills = plain.fills.clone();
    let settings = VoxelSettings::default().with_chunk_size(CHUNK_WIDTH, LOW_WORLD_HEIGHT).with_view_distance(distance);
    let mut game = Game::new(settings, WorldSource::generator(plain));
    for index in 0..loaders {
        game.app.world_mut().spawn((ChunkLoader::headless(), Transform::from_translation(far_apart(index))));
    }
    game.settle(Pace::Brisk)?;
    // A column that fails to load counts as a chunk too.
    game.voxels(|voxels| voxels.block((0, 0, 0)))?;
    let counts = [fills.load(Relaxed), game.stats()?.chunks].map(|count| count as f64);
    let note = format!("at view distance {distance}; a little over 1 is the least, since features read past the rim");
    Ok(vec![Row::ratio(key, counts, "calls of fill, and columns").noting(note)])
}

fn release(game: &mut Game, hold: Entity) -> Result {
    game.app.world_mut().despawn(hold);
    Pace::Brisk.until(|| {
        game.app.update();
        game.status(|status| status.is_idle())
    })?;
    let mut frames = 0;
    Pace::Display.until(|| {
        game.app.update();
        frames += 1;
        Ok(frames == TIDYING_FRAMES)
    })?;
    let chunks = game.stats()?.chunks;
    ensure(chunks == 0, || format!("{chunks} chunks are still loaded"))
}

pub fn memory_kept() -> Result<Vec<Row>> {
    let mut game = Game::new(VoxelSettings::default(), WorldSource::generator(Plain::default()));
    // What an app allocates in its first frame is no part of the area's memory.
    game.app.update();
    let far_side = KeepLoaded::MAX_WIDTH as i32 - 1;
    let hold = game.app.world_mut().spawn(KeepLoaded(BlockBox::new((0, 0, 0), (far_side, 0, far_side)))).id();
    let (held, loading) = growth(true, || game.settle(Pace::Brisk));
    loading?;
    let chunks = game.stats()?.chunks;
    let in_bevy = kept_by_bevy_alone(game.app.world_mut())?;
    let (change, releasing) = growth(true, || {
        release(&mut game, hold).inspect(|_| (0..FRAMES_TO_FREE_CACHES).for_each(|_| game.app.update()))
    });
    releasing?;
    let megabytes = [held + change, held].map(|bytes| bytes / MEGABYTE);
    let note = format!("after a KeepLoaded of {chunks} flat chunks is released, against while it was held");
    Ok(vec![
        Row::ratio("stalls_memory_kept", megabytes, "MB of heap").noting(note),
        Row::figure("stalls_memory_kept_by_bevy", in_bevy / MEGABYTE, "MB of heap")
            .noting("what a bare ECS world keeps after the same entities are spawned and despawned"),
    ])
}

/// Bevy never shrinks its tables, so this much cannot be given back.
fn kept_by_bevy_alone(loaded: &mut World) -> Result<f64> {
    let mut chunks = loaded.query::<&Chunk>();
    let mut subchunks = loaded.query::<(&Subchunk, &BlockStorage, &LightStorage, &BiomeStorage)>();
    let mut bare = World::new();
    let (kept, copying) = growth(true, || -> Result {
        let root = bare.spawn(Transform::default()).id();
        for chunk in chunks.iter(loaded) {
            let copy = bare.spawn((chunk.clone(), Transform::default(), ChildOf(root))).id();
            for &subchunk in chunk.subchunks() {
                let (subchunk, blocks, light, biomes) = subchunks.get(loaded, subchunk)?;
                bare.spawn((*subchunk, blocks.clone(), light.clone(), biomes.clone(), ChildOf(copy)));
            }
        }
        while let Some(&last) = bare.get::<Children>(root).and_then(|children| children.last()) {
            bare.despawn(last);
            bare.clear_trackers();
        }
        Ok(())
    });
    copying.map(|()| kept)
}
