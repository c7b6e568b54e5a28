//! Stalls from changes to the blocks of a meshed view.

use super::frames::Stall;
use crate::{
    game::Game,
    row::{Row, ensure},
    timing::Pace,
};
use bevy::prelude::*;
use bevy_strata::{coords::ColumnPos, generation::RemoteSource, prelude::*};
use fastrand::Rng;

const VIEW_DISTANCE: u32 = 256;
const WORLD_HEIGHT: u32 = 128;
/// The built-in terrain has none of it, so placing it is always a change.
const NEW_BLOCK: &str = "bricks";

/// A fill reaches from under the ground to above it.
const FILL_FLOOR: i32 = 4;
const FILL_HEIGHT: i32 = 120;
/// The widths that make 1.2 and 12 million blocks.
const SMALL_FILL_WIDTH: i32 = 100;
const LARGE_FILL_WIDTH: i32 = 316;

/// A client also asks for a ring of chunks around its view.
const SERVER_DISTANCE: u32 = VIEW_DISTANCE + 48;
/// Where a resent column differs, from its lowest corner.
const MARK_OFFSET: IVec3 = IVec3::new(8, 64, 8);

const EDITS_PER_FRAME: usize = 12;
const EDIT_FRAMES: usize = 180;
/// Half the side of a square that fits in the view.
const EDIT_REACH: i32 = 176;
const EDIT_SEED: u64 = 1;

const RESEEDED_VIEW_DISTANCE: u32 = 810;

pub fn small_fill() -> Result<Vec<Row>> {
    fill("stalls_fill_1200k", SMALL_FILL_WIDTH)
}

pub fn large_fill() -> Result<Vec<Row>> {
    fill("stalls_fill_12000k", LARGE_FILL_WIDTH)
}

fn fill(key: &str, width: i32) -> Result<Vec<Row>> {
    let mut game = Game::settled(VIEW_DISTANCE)?;
    let (block, half) = (game.registry().get(NEW_BLOCK)?, width / 2);
    let area = BlockBox::new((-half, FILL_FLOOR, -half), (half - 1, FILL_FLOOR + FILL_HEIGHT - 1, half - 1));
    let stall = Stall::after(&mut game, |game| {
        let changed = game.voxels(|mut voxels| voxels.fill(area, block))?;
        ensure(changed == area.volume(), || format!("only {changed} blocks changed"))
    })?;
    Ok(vec![stall.row(key, &format!("a fill of {} blocks, without the call itself", area.volume()))])
}

fn send(columns: &[ColumnPos], server: &mut Game, remote: &RemoteSource, registry: &BlockRegistry) -> Result {
    for &column in columns {
        remote.supply(&server.voxels(|voxels| voxels.column_bytes(column))?, registry)?;
    }
    Ok(())
}

pub fn resent_columns() -> Result<Vec<Row>> {
    let settings = VoxelSettings::default().with_view_distance(VIEW_DISTANCE);
    let mut server = Game::new(settings.clone(), WorldSource::default());
    server.hold(BlockBox::around((0, 0, 0), SERVER_DISTANCE))?;

    let remote = RemoteSource::default();
    let mut client = Game::new(settings, WorldSource::new(remote.clone()));
    let (registry, mut columns) = (client.registry(), Vec::<ColumnPos>::new());
    client.app.world_mut().spawn(ChunkLoader::default());
    Pace::Brisk.until(|| {
        client.app.update();
        let requests = remote.take_requests();
        send(&requests, &mut server, &remote, &registry)?;
        columns.extend(requests);
        client.is_settled()
    })?;

    let marks: Vec<BlockPos> = columns.iter().map(|column| column.corner(0) + MARK_OFFSET).collect();
    let (sent, expected) = (server.registry().get(NEW_BLOCK)?, registry.get(NEW_BLOCK)?);
    server.voxels(|mut voxels| marks.iter().try_for_each(|&mark| voxels.set(mark, sent).map(drop)))?;
    let stall = Stall::after(&mut client, |_| send(&columns, &mut server, &remote, &registry))?;
    for mark in marks {
        // The ring around the view cannot be read.
        if client.status(|status| status.is_loaded(mark))? {
            let found = client.voxels(|voxels| voxels.block(mark))?;
            ensure(found == expected, || format!("the client is idle without the change at {mark}"))?;
        }
    }
    let action = format!("a client is sent its {} columns again, each with one new block", columns.len());
    Ok(vec![stall.row("stalls_columns_resent", &action)])
}

fn dig_somewhere(game: &mut Game, rng: &mut Rng) -> Result {
    let (x, z) = (rng.i32(-EDIT_REACH..EDIT_REACH), rng.i32(-EDIT_REACH..EDIT_REACH));
    let y = game.voxels(|voxels| voxels.surface_height(x, z))?.ok_or("no ground")?;
    let dug = game.voxels(|mut voxels| voxels.set((x, y, z), Block::AIR))?;
    ensure(dug != Block::AIR, || format!("the edit at ({x}, {y}, {z}) changed nothing"))
}

pub fn scattered_edits<const WIDTH: u32>() -> Result<Vec<Row>> {
    let settings = VoxelSettings::default().with_chunk_size(WIDTH, WORLD_HEIGHT).with_view_distance(VIEW_DISTANCE);
    let (mut game, mut rng) = (Game::new(settings, WorldSource::default()), Rng::with_seed(EDIT_SEED));
    game.load_view(Pace::Brisk)?;
    let stall = Stall::during(&mut game, EDIT_FRAMES, |game| {
        (0..EDITS_PER_FRAME).try_for_each(|_| dig_somewhere(game, &mut rng))
    })?;
    let action = format!("{EDITS_PER_FRAME} scattered blocks are dug in each of {EDIT_FRAMES} frames");
    Ok(vec![stall.row(&format!("stalls_edits_width_{WIDTH}"), &action)])
}

pub fn new_seed() -> Result<Vec<Row>> {
    let mut game = Game::settled(RESEEDED_VIEW_DISTANCE)?;
    let before = game.stats()?;
    let stall = Stall::after(&mut game, |game| {
        game.app.world_mut().resource_mut::<VoxelSettings>().seed += 1;
        Ok(())
    })?;
    ensure(game.stats()?.quads != before.quads, || "the terrain is the same as before".to_owned())?;
    let action = format!("the seed changes at view distance {RESEEDED_VIEW_DISTANCE}, with {} chunks", before.chunks);
    Ok(vec![stall.row("stalls_new_seed", &action)])
}
