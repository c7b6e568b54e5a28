//! The block entities that a source gives its blocks.

use super::builder::{ColumnBuilder, SourceContext};
use crate::{
    block::Block,
    coords::BlockPos,
    storage::Column,
    store::{ComponentError, SavedEntity, component_text},
};
use bevy::{prelude::*, reflect::Reflectable};
use std::collections::BTreeMap;

/// One component for the entity of a block.
#[derive(Clone)]
pub(super) struct Attached {
    pub pos: BlockPos,
    /// The block that it was meant for, which a later write may replace.
    pub owner: Block,
    pub type_path: String,
    /// Its value in RON.
    pub text: String,
}

impl ColumnBuilder {
    /// Adds a component to the [entity](crate::world::BlockEntity) of the block that is at `pos` now.
    ///
    /// The entity is spawned when the column loads, unless another block has taken the place by then. The app must
    /// register `C`, with `#[reflect(Component)]`.
    pub fn attach<C: Component + Reflectable>(
        &mut self,
        pos: impl Into<BlockPos>,
        component: C,
    ) -> Result<(), ComponentError> {
        let pos = pos.into();
        if self.takes_entity_at(pos) {
            let text = component_text(&component, self.context().registry())?;
            self.attach_text(pos, C::type_path(), &text);
        }
        Ok(())
    }

    /// [`Self::attach`] for a component in its saved form: its type path, and its value in RON.
    pub fn attach_text(&mut self, pos: impl Into<BlockPos>, type_path: &str, text: &str) {
        let pos = pos.into();
        if self.takes_entity_at(pos) {
            let owner = self.get(pos);
            self.attached.push(Attached { pos, owner, type_path: type_path.to_owned(), text: text.to_owned() });
        }
    }

    fn takes_entity_at(&self, pos: BlockPos) -> bool {
        !self.is_sketch && self.level_of(pos).is_some()
    }
}

/// The entities of those blocks that are still in the finished `column`. Of two components of one type, the later wins.
pub(super) fn block_entities(attached: &[Attached], column: &Column, context: &SourceContext) -> Vec<SavedEntity> {
    if attached.is_empty() {
        return Vec::new();
    }
    let (tables, floor) = (context.registry.tables(), context.layout.tile_range().start);
    let is_still_there = |part: &&Attached| {
        let block = column.tiles[(part.pos.tile().0.y - floor) as usize].blocks.get(part.pos.cell());
        tables.contains(part.owner) && tables.info(part.owner).name() == tables.info(block).name()
    };
    let mut entities: BTreeMap<BlockPos, BTreeMap<String, String>> = BTreeMap::new();
    for part in attached.iter().filter(is_still_there) {
        let components = entities.entry(part.pos).or_insert_with(|| bare_entity(part.pos, context));
        components.insert(part.type_path.clone(), part.text.clone());
    }
    entities
        .into_iter()
        .map(|(pos, components)| SavedEntity { pos, components: components.into_iter().collect() })
        .collect()
}

/// Every block entity has a transform. If this form lacked it, the entity would seem changed, and be saved.
fn bare_entity(pos: BlockPos, context: &SourceContext) -> BTreeMap<String, String> {
    let transform = component_text(&Transform::from_translation(pos.center()), &context.registry);
    BTreeMap::from([(Transform::type_path().to_owned(), transform.expect("a transform is plain numbers"))])
}
