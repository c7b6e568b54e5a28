//! Copies of block entities, and of areas with theirs.

use super::{error::AccessError, read::ReadVoxels, snapshot::Snapshot};
use crate::{
    coords::{BlockBox, BlockPos},
    store::SavedEntity,
    world::BlockEntity,
};
use bevy::prelude::*;
use core::fmt;
use std::sync::Arc;

/// The components of a block entity that a save would keep, apart from any block. It is cheap to clone.
///
/// [`EditVoxels::attach_copy`](super::EditVoxels::attach_copy) makes an entity of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BlockEntityData {
    components: Arc<[(String, String)]>,
    transform: Transform,
}

impl BlockEntityData {
    /// Copies `entity`, if it is a [`BlockEntity`].
    pub fn of(ecs: &World, entity: Entity) -> Option<Self> {
        let entity = ecs.get_entity(entity).ok()?;
        let center = entity.get::<BlockEntity>()?.pos().center();
        let from_center = |transform: &Transform| transform.with_translation(transform.translation - center);
        let transform = entity.get::<Transform>().map(from_center).unwrap_or_default();
        Some(Self::new(SavedEntity::of(ecs, entity).components.iter().cloned()).with_transform(transform))
    }

    /// Takes each component's type path and its value in RON, as from a file. A [`Transform`] among them is left out.
    ///
    /// As in a save, a component that this app cannot read stays with the entity as text, with a warning.
    pub fn new(components: impl IntoIterator<Item = (String, String)>) -> Self {
        let components = components.into_iter().filter(|(path, _)| path != Transform::type_path()).collect();
        Self { components, transform: Transform::IDENTITY }
    }

    /// Sets the entity's transform, from the middle of its block.
    pub fn with_transform(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// The entity's transform, from the middle of its block.
    pub fn transform(&self) -> Transform {
        self.transform
    }

    /// Each other component's type path, and its value in RON.
    pub fn components(&self) -> impl Iterator<Item = (&str, &str)> {
        self.components.iter().map(|(path, text)| (path.as_str(), text.as_str()))
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let texts: usize = self.components.iter().map(|(path, text)| path.capacity() + text.capacity()).sum();
        size_of::<Self>() + size_of_val(&*self.components) + texts
    }

    pub(super) fn insert_on(self, entity: &mut EntityWorldMut, pos: BlockPos) {
        // First, so that the observers of the game's components find it in its place.
        entity.insert(self.transform.with_translation(self.transform.translation + pos.center()));
        SavedEntity { pos, components: self.components }.insert_on(entity);
    }
}

/// The blocks and block entities of an area at one moment, to paste in any world of this app.
/// See [`EditVoxels::paste_copy`](super::EditVoxels::paste_copy).
///
/// Positions are those of the world that it came from.
#[derive(Clone)]
pub struct AreaCopy {
    blocks: Snapshot,
    entities: Vec<(BlockPos, BlockEntityData)>,
}

impl AreaCopy {
    /// Copies `area`, all of which must be loaded. A system can have `&World` beside [`Voxels`](super::Voxels).
    ///
    /// Like a query, it does not see the components that are still waiting in commands.
    pub fn of(ecs: &World, voxels: &impl ReadVoxels, area: BlockBox) -> Result<Self, AccessError> {
        let blocks = voxels.snapshot(area)?;
        let owners = voxels.block_entities_in(area)?.into_iter();
        let entities = owners.filter_map(|(pos, entity)| Some((pos, BlockEntityData::of(ecs, entity)?))).collect();
        Ok(Self { blocks, entities })
    }

    /// What it covers.
    pub fn area(&self) -> BlockBox {
        self.blocks.area()
    }

    /// Its blocks.
    pub fn blocks(&self) -> &Snapshot {
        &self.blocks
    }

    /// Its block entities.
    pub fn entities(&self) -> impl Iterator<Item = (BlockPos, &BlockEntityData)> {
        self.entities.iter().map(|(pos, data)| (*pos, data))
    }
}

impl fmt::Debug for AreaCopy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AreaCopy").field("area", &self.area()).field("entities", &self.entities).finish()
    }
}
