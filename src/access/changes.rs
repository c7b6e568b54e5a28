use super::view::VoxelView;
use crate::{
    journal::{Entry, Journal, JournalCursor, Lagged},
    world::DefaultWorld,
};
use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

/// Reads each entry of a world's [`Journal`] once. The first read begins at the oldest entry that is kept.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::{access::VoxelChanges, journal::Cause, prelude::*}};
/// fn drop_sand(mut changes: VoxelChanges, mut voxels: VoxelsMut) -> Result {
///     let sand = voxels.registry().get("sand")?;
///     for entry in changes.read()? {
///         for hole in entry.change.cells().filter(|cell| cell.new == Block::AIR) {
///             let above = hole.pos + IVec3::Y;
///             if voxels.block(above) == Ok(sand) && voxels.block(hole.pos) == Ok(Block::AIR) {
///                 let mut voxels = voxels.with_cause(Cause::Tick);
///                 voxels.set(hole.pos, sand)?;
///                 voxels.set(above, Block::AIR)?;
///             }
///         }
///     }
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct VoxelChanges<'w, 's> {
    default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
    journals: Query<'w, 's, &'static Journal, Allow<Disabled>>,
    cursors: Local<'s, EntityHashMap<JournalCursor>>,
}

impl<'a> VoxelView<'a> {
    /// Every world that is not disabled, with its journal.
    pub fn all_journals(self) -> impl Iterator<Item = (Entity, &'a Journal)> {
        let with_journal = move |(world, _): (Entity, _)| Some((world, self.journals.get_inner(world).ok()?));
        self.placements.iter_inner().filter_map(with_journal)
    }
}

impl VoxelChanges<'_, '_> {
    /// What has happened in the default world since the last call. A system's own edits come in its next read.
    pub fn read(&mut self) -> Result<Vec<Entry>, Lagged> {
        self.read_world(self.default_world.single().unwrap_or(Entity::PLACEHOLDER))
    }

    /// [`Self::read`] for any world. One that does not exist has no changes.
    pub fn read_world(&mut self, world: Entity) -> Result<Vec<Entry>, Lagged> {
        let Ok(journal) = self.journals.get(world) else { return Ok(Vec::new()) };
        if !self.cursors.contains_key(&world) {
            self.cursors.retain(|&known, _| self.journals.contains(known));
        }
        journal.read(self.cursors.entry(world).or_insert_with(|| journal.start()))
    }
}
