//! The block entities of a prefab.

use super::{Prefab, PrefabError};
use crate::{
    access::BlockEntityData,
    block::BlockRegistry,
    coords::{BlockBox, BlockPos},
    store::component_text,
};
use bevy::{prelude::*, reflect::Reflectable};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What a Minecraft file holds for a block, such as a chest's items or a sign's text.
///
/// It is a component of the pasted block's entity. It is saved, copied and written to a `.schem` unchanged.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
// A block entity does not save the components whose path is this crate's.
#[type_path = "strata_prefab"]
pub struct NbtData {
    pub(super) id: String,
    pub(super) bytes: Vec<u8>,
}

impl NbtData {
    /// The one among the components of a prefab's block entity, if there is one.
    pub fn of(data: &BlockEntityData) -> Option<Self> {
        let (_, text) = data.components().find(|&(path, _)| path == Self::type_path())?;
        ron::from_str(text).ok()
    }

    /// Its kind, such as `minecraft:chest`. It is empty if the file does not say.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its other tags without its position, as an uncompressed NBT compound. `fastnbt::from_bytes` reads it.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl Prefab {
    /// Its block entities.
    pub fn entities(&self) -> impl Iterator<Item = (BlockPos, &BlockEntityData)> {
        self.entities.iter().map(|(&pos, data)| (pos, data))
    }

    /// Adds a component to the block entity at `pos`. `registry` names the blocks and biomes in its fields.
    ///
    /// The app that places it must register `C`, with `#[reflect(Component)]`. A [`Transform`] is from the middle of
    /// the block.
    pub fn attach<C: Component + Reflectable>(
        &mut self,
        pos: impl Into<BlockPos>,
        component: C,
        registry: &BlockRegistry,
    ) -> Result<(), PrefabError> {
        let pos: BlockPos = pos.into();
        let old = self.entities.get(&pos).cloned().unwrap_or_default();
        let transform = component.as_any().downcast_ref::<Transform>().copied().unwrap_or(old.transform());
        let text = component_text(&component, registry)?;
        let others = old.components().filter(|&(path, _)| path != C::type_path());
        let components = others.chain([(C::type_path(), text.as_str())]);
        let data = BlockEntityData::new(components.map(|(path, text)| (path.to_owned(), text.to_owned())));
        self.attach_copy(pos, data.with_transform(transform))
    }

    /// Gives the cell at `pos` this block entity, in place of any that it has.
    pub fn attach_copy(&mut self, pos: impl Into<BlockPos>, data: BlockEntityData) -> Result<(), PrefabError> {
        let pos: BlockPos = pos.into();
        self.check_inside(pos.into())?;
        Arc::make_mut(&mut self.entities).insert(pos, data);
        Ok(())
    }

    pub(super) fn entities_in(&self, area: BlockBox) -> impl Iterator<Item = (BlockPos, &BlockEntityData)> {
        // Positions sort by x first, so this range is a slab that holds the area.
        let slab = self.entities.range(area.min()..=area.max());
        slab.map(|(&pos, data)| (pos, data)).filter(move |&(pos, _)| area.contains(pos))
    }

    pub(super) fn drop_entities(&mut self, area: BlockBox) {
        let positions: Vec<BlockPos> = self.entities_in(area).map(|(pos, _)| pos).collect();
        for pos in positions {
            Arc::make_mut(&mut self.entities).remove(&pos);
        }
    }
}
