//! Copies block entities before they change.
//!
//! A system that edits cannot read their components. So a step first notes which copies it needs, observers make them
//! when the commands are applied, and the step collects them later in the frame.

use super::history::UndoHistory;
use crate::{
    access::{BeforeBlockEntityEdit, BlockEntityData},
    block::Block,
    journal::{BlockEntityEvent, EditId},
    world::BlockEntity,
};
use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    platform::collections::HashMap,
    prelude::*,
};

/// The copies that were made in this frame.
#[derive(Resource, Default)]
pub(super) struct Copies {
    edited: HashMap<(Entity, EditId), EntityCopy>,
    gone: EntityHashMap<EntityCopy>,
}

#[derive(Clone, Debug)]
pub(super) struct EntityCopy {
    pub data: BlockEntityData,
    /// Not known for an entity that the game despawned.
    pub owner: Option<Block>,
}

impl Copies {
    /// The entity as it was before `edit`.
    pub fn before(&self, entity: Entity, edit: EditId) -> Option<&EntityCopy> {
        self.edited.get(&(entity, edit)).or_else(|| self.gone.get(&entity))
    }
}

type Histories<'w, 's> = Query<'w, 's, &'static UndoHistory, Allow<Disabled>>;

pub(super) fn copy_edited(
    before: On<BeforeBlockEntityEdit>,
    histories: Histories,
    ecs: &World,
    mut commands: Commands,
) {
    let &BeforeBlockEntityEdit { entity, block, edit, kind } = before.event();
    let Some(data) = copy_if_wanted(ecs, entity, histories) else { return };
    let copy = EntityCopy { data, owner: Some(block) };
    commands.queue(move |ecs: &mut World| {
        let mut copies = ecs.resource_mut::<Copies>();
        match kind {
            BlockEntityEvent::Broken => _ = copies.gone.insert(entity, copy),
            _ => _ = copies.edited.insert((entity, edit), copy),
        }
    });
}

/// The game may despawn a block entity within a step, or even ahead of the commands of the edit that breaks it.
pub(super) fn copy_despawned(
    remove: On<Remove, BlockEntity>,
    histories: Histories,
    ecs: &World,
    mut commands: Commands,
) {
    let entity = remove.entity;
    if ecs.resource::<Copies>().gone.contains_key(&entity) {
        return;
    }
    let Some(data) = copy_if_wanted(ecs, entity, histories) else { return };
    commands.queue(move |ecs: &mut World| {
        ecs.resource_mut::<Copies>().gone.insert(entity, EntityCopy { data, owner: None });
    });
}

fn copy_if_wanted(ecs: &World, entity: Entity, histories: Histories) -> Option<BlockEntityData> {
    if histories.iter().all(UndoHistory::is_at_rest) { None } else { BlockEntityData::of(ecs, entity) }
}
