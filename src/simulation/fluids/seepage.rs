//! The levels of waterlogged blocks that a flow has filled.
//!
//! A block's state says only that it is waterlogged, which makes it a source. Without a level of its own, a fence in
//! a stream would feed the stream for ever.

use super::rules::{FALLING, SOURCE};
use crate::{
    access::EditVoxels,
    coords::{BlockPos, ColumnPos},
    simulation::record,
};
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
            let levels = record::read(voxels, pos, KEY, |bytes| {
                let SeepageRecord::V1(levels) = record::parse(bytes)?;
                let is_sound = levels.values().all(|&level| level <= FALLING);
                if is_sound { Ok(levels) } else { Err("a level is out of range".to_owned()) }
            });
            Column { levels: levels.unwrap_or_default(), has_changed: false }
        })
    }
}
