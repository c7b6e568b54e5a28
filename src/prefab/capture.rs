//! Takes a prefab from a world.

use super::{Prefab, PrefabError, blueprint::check_dense};
use crate::{
    access::{AreaCopy, Snapshot},
    block::Block,
    coords::BlockPos,
};
use bevy::platform::collections::HashMap;
use std::sync::Arc;

const INSIDE: &str = "the position is in the snapshot's area";

impl Prefab {
    /// The blocks of a snapshot, air included.
    pub fn from_snapshot(snapshot: &Snapshot) -> Result<Self, PrefabError> {
        let (min, max) = (snapshot.area().min(), snapshot.area().max());
        let mut prefab = Self::new(max.as_ivec3() - min.as_ivec3() + 1)?;
        check_dense(snapshot.area().volume())?;
        let (palette, shafts) = (Arc::make_mut(&mut prefab.palette), Arc::make_mut(&mut prefab.shafts));
        let mut entries: HashMap<Block, Option<u16>> = HashMap::default();
        let mut blocks = Vec::new();
        for (x, z) in (min.z..=max.z).flat_map(|z| (min.x..=max.x).map(move |x| (x, z))) {
            blocks.clear();
            blocks.extend((min.y..=max.y).map(|y| snapshot.block((x, y, z)).expect(INSIDE)));
            let (shaft, mut start) = (shafts.shaft_mut(x - min.x, z - min.z), 0);
            for run in blocks.chunk_by(|a, b| a == b) {
                let entry = match entries.get(&run[0]) {
                    Some(&entry) => entry,
                    None => {
                        let entry = palette.entry(snapshot.info((x, min.y + start, z)).expect(INSIDE).state())?;
                        entries.insert(run[0], entry);
                        entry
                    }
                };
                let end = start + run.len() as i32;
                shaft.paint(start..end, entry);
                start = end;
            }
        }
        Ok(prefab)
    }

    /// The blocks and block entities of a copy.
    pub fn from_copy(copy: &AreaCopy) -> Result<Self, PrefabError> {
        let (mut prefab, corner) = (Self::from_snapshot(copy.blocks())?, copy.area().min().as_ivec3());
        let entities = copy.entities().map(|(pos, data)| (BlockPos::from(pos.as_ivec3() - corner), data.clone()));
        prefab.entities = Arc::new(entities.collect());
        Ok(prefab)
    }
}
