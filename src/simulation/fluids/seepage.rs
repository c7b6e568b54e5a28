//! The levels of waterlogged blocks that a flow has filled.
//!
//! A block's state says only that it is waterlogged, which makes it a source. Without a level of its own, a fence in
//! a stream would feed the stream for ever.

use super::rules::{FALLING, SOURCE};
use crate::{
    access::{EditVoxels, ReadVoxels, VoxelChanges, VoxelsMut},
    block::BlockRegistry,
    coords::{BlockPos, ColumnPos},
    journal::{Cause, CellChange},
    simulation::{Simulation, record},
};
use bevy::ecs::{entity::Entity, query::With, system::Query};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const KEY: &str = "strata/seepage";

type Levels = BTreeMap<BlockPos, u8>;

/// A new version is a new variant.
#[derive(Serialize, Deserialize)]
enum SeepageRecord {
    V1(Levels),
}

/// The columns that one batch has looked at.
#[derive(Default)]
pub(super) struct Seepage(BTreeMap<ColumnPos, Column>);

struct Column {
    levels: Levels,
    has_changed: bool,
}

impl Seepage {
    pub fn level(&mut self, voxels: &mut impl EditVoxels, pos: BlockPos) -> u8 {
        self.column(voxels, pos.column()).levels.get(&pos).copied().unwrap_or(SOURCE)
    }

    /// A source and a dry block both have no entry.
    pub fn set_level(&mut self, voxels: &mut impl EditVoxels, pos: BlockPos, level: u8) {
        let column = self.column(voxels, pos.column());
        column.has_changed = true;
        if level == SOURCE {
            column.levels.remove(&pos);
        } else {
            column.levels.insert(pos, level);
        }
    }

    /// Stores what has changed, without the blocks that the game has replaced since they were filled.
    pub fn store(self, voxels: &mut impl EditVoxels) {
        for (pos, Column { mut levels, .. }) in self.0.into_iter().filter(|(_, column)| column.has_changed) {
            let is_waterlogged = |block| voxels.registry().info(block).property("waterlogged") == Some("true");
            levels.retain(|&pos, _| voxels.block(pos).is_ok_and(is_waterlogged));
            let encode = |levels| postcard::to_stdvec(&SeepageRecord::V1(levels)).expect("it holds only numbers");
            let bytes = if levels.is_empty() { Vec::new() } else { encode(levels) };
            record::write(voxels, pos, KEY, &bytes);
        }
    }

    fn column(&mut self, voxels: &mut impl EditVoxels, pos: ColumnPos) -> &mut Column {
        self.0.entry(pos).or_insert_with(|| {
            let levels = record::read(voxels, pos, KEY, decode_levels);
            Column { levels: levels.unwrap_or_default(), has_changed: false }
        })
    }
}

pub(in crate::simulation) fn decode_levels(bytes: &[u8]) -> Result<Levels, String> {
    let SeepageRecord::V1(levels) = record::parse(bytes)?;
    let is_sound = levels.values().all(|&level| level <= FALLING);
    if is_sound { Ok(levels) } else { Err("a level is out of range".to_owned()) }
}

/// Whether the fluid in the block at `pos` came with a flow, and so is no source.
pub(in crate::simulation) fn is_filled_by_flow(voxels: &mut impl EditVoxels, pos: BlockPos) -> bool {
    Seepage::default().level(voxels, pos) != SOURCE
}

/// A block that the game places waterlogged is a source, even where a flow had filled another before it.
pub(super) fn make_placed_blocks_sources(
    worlds: Query<Entity, With<Simulation>>,
    mut changes: VoxelChanges,
    mut voxels: VoxelsMut,
) {
    for world in &worlds {
        let (mut voxels, mut seepage) = (voxels.in_world_mut(world), Seepage::default());
        let entries = changes.read_world(world).unwrap_or_default();
        for entry in entries.iter().filter(|entry| matches!(entry.cause, Cause::Game | Cause::Peer { .. })) {
            // The cells of an entry share a column, and most columns have no levels.
            let Some(first) = entry.change.cells().next() else { continue };
            if seepage.column(&mut voxels, first.pos.column()).levels.is_empty() {
                continue;
            }
            for cell in entry.change.cells() {
                if seepage.level(&mut voxels, cell.pos) != SOURCE && places_waterlogged(cell, voxels.registry()) {
                    seepage.set_level(&mut voxels, cell.pos, SOURCE);
                }
            }
        }
        seepage.store(&mut voxels);
    }
}

/// Opening or turning a block that is wet does not count.
fn places_waterlogged(cell: CellChange, registry: &BlockRegistry) -> bool {
    let [old, new] = [cell.old, cell.new].map(|block| registry.info(block));
    let was_there = old.name() == new.name() && old.fluid().is_some();
    new.has_shape() && new.fluid().is_some() && !was_there
}
