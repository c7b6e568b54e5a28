//! Brings loaded columns up to date when their source has newer blocks.

use super::{EditVoxels, VoxelsMut};
use crate::{
    coords::ColumnPos,
    generation::ColumnBuilder,
    schedule::{Demand, Level},
    streaming::Stream,
};
use bevy::{platform::collections::HashSet, prelude::*};

pub(super) fn follow_sources(
    worlds: Query<(Entity, &Stream, &Demand)>,
    mut voxels: VoxelsMut,
    mut waiting: Local<HashSet<(Entity, ColumnPos)>>,
) {
    for (world, stream, _) in &worlds {
        let revised = stream.applied().into_iter().flat_map(|applied| applied.source.0.take_revised());
        waiting.extend(revised.map(|column| (world, column)));
    }
    waiting.retain(|&(world, column)| {
        let Ok((_, stream, demand)) = worlds.get(world) else { return false };
        let (Some(applied), mut voxels) = (stream.applied(), voxels.in_world_mut(world)) else { return false };
        if voxels.terrain.read().view(world).is_none_or(|view| view.column_state(column).is_none()) {
            // A task may be loading the older blocks.
            return demand.need(applied.context.layout.chunk_of(column)).blocks != Level::Unwanted;
        }
        let builder = ColumnBuilder::new(column, &applied.context);
        let (area, floor) = (builder.bounds(), applied.context.layout.tile_range().start);
        // Not through the store, whose record of an edited column would hide the revision.
        match applied.source.load(builder).map(ColumnBuilder::finish) {
            Ok(newer) => {
                _ = voxels.write_in_memory(&[area], |pos, tile| {
                    let newer = &newer.tiles[(pos.0.y - floor) as usize].blocks;
                    core::mem::replace(tile, newer.clone()).difference(newer)
                });
            }
            Err(error) => error!("column {column} of voxel world {world} keeps its older blocks: {error}"),
        }
        false
    });
}
