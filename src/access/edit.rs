use super::{AccessError, EditBatch, ReadVoxels, Snapshot, VoxelViewMut};
use crate::{
    block::Block,
    coords::{BlockBox, BlockPos},
    storage::CellMask,
    world::BlockEntity,
};
use bevy::prelude::*;

/// Changes a world. Blocks and heights read back at once; light, meshes and colliders follow.
///
/// A bulk edit is refused whole unless all of it is loaded. It is relit once, sends one
/// [`AreaChanged`](super::AreaChanged), and returns how many blocks it changed.
pub trait EditVoxels: ReadVoxels {
    /// The world that the other methods change.
    fn view_mut(&mut self) -> VoxelViewMut<'_>;

    /// A view of another world.
    fn in_world_mut(&mut self, world: Entity) -> VoxelViewMut<'_> {
        let mut view = self.view_mut();
        view.world = world;
        view
    }

    /// Sets one block, and returns the one that was there.
    fn set(&mut self, pos: impl Into<BlockPos>, block: Block) -> Result<Block, AccessError> {
        self.view_mut().write_block(pos.into(), block)
    }

    /// Fills a box.
    fn fill(&mut self, area: BlockBox, block: Block) -> Result<u64, AccessError> {
        self.view_mut().write_areas(&[area], [block], |pos, tile| tile.paint(&CellMask::of_box(pos, area), block))
    }

    /// Fills the blocks whose middles are within `radius` of the middle of `center`.
    /// The part above or below the world is left out.
    fn fill_sphere(&mut self, center: impl Into<BlockPos>, radius: f32, block: Block) -> Result<u64, AccessError> {
        let center = center.into();
        let bounds = self.view().running(center)?.layout.bounds();
        let area = BlockBox::around(center, radius as u32)
            .intersection(bounds)
            .ok_or(AccessError::OutOfBounds { pos: center, bounds })?;
        self.view_mut().write_areas(&[area], [block], |pos, tile| {
            let mut inside = CellMask::EMPTY;
            for cell in CellMask::of_box(pos, area).cells() {
                inside.set(
                    cell,
                    (pos.block(cell).as_ivec3().as_dvec3() - center.as_ivec3().as_dvec3()).length() <= radius.into(),
                );
            }
            tile.paint(&inside, block)
        })
    }

    /// Turns every `from` in a box into `to`.
    fn replace(&mut self, area: BlockBox, from: Block, to: Block) -> Result<u64, AccessError> {
        self.view_mut().write_areas(&[area], [to], |pos, tile| {
            tile.paint(&(CellMask::of_box(pos, area) & tile.select(|block| block == from)), to)
        })
    }

    /// Copies a snapshot's blocks, air included, so that its lowest corner lands on `corner`.
    fn paste(&mut self, snapshot: &Snapshot, corner: impl Into<BlockPos>) -> Result<u64, AccessError> {
        self.paste_where(snapshot, corner, |_| true)
    }

    /// [`Self::paste`] for only those of the snapshot's blocks that pass `filter`.
    fn paste_where(
        &mut self,
        snapshot: &Snapshot,
        corner: impl Into<BlockPos>,
        filter: impl Fn(Block) -> bool,
    ) -> Result<u64, AccessError> {
        let (corner, from) = (corner.into(), snapshot.area);
        let area = BlockBox::new(corner, corner + (from.size() - 1).as_ivec3());
        let blocks = from.tiles().flat_map(|tile| snapshot.grid.tile(tile).blocks.blocks());
        self.view_mut().write_areas(&[area], blocks, |pos, tile| {
            let copied = |cell| {
                Some(snapshot.grid.block(from.min() + (pos.block(cell).as_ivec3() - corner.as_ivec3())))
                    .filter(|&block| filter(block))
            };
            tile.overwrite(CellMask::of_box(pos, area).cells().filter_map(|cell| Some((cell, copied(cell)?))))
        })
    }

    /// Makes all the edits in a batch, as one bulk edit.
    fn apply(&mut self, batch: &EditBatch) -> Result<u64, AccessError> {
        let areas: Vec<_> = batch.patches.keys().map(|&tile| BlockBox::of_tile(tile)).collect();
        let blocks = batch.patches.values().flat_map(|patch| patch.blocks.blocks());
        self.view_mut().write_areas(&areas, blocks, |pos, tile| tile.overwrite(batch.patches[&pos].cells()))
    }

    /// Adds components to the entity that the block at `pos` owns, spawning a
    /// [`BlockEntity`] if it has none. They arrive when commands are next applied.
    fn attach(&mut self, pos: impl Into<BlockPos>, bundle: impl Bundle) -> Result<Entity, AccessError> {
        let pos = pos.into();
        let (existing, mut view) = (self.block_entity(pos)?, self.view_mut());
        let entity = existing.unwrap_or_else(|| view.commands.spawn(BlockEntity::bundle(view.world, pos)).id());
        view.commands.entity(entity).try_insert(bundle);
        view.note_change(pos.column());
        view.terrain
            .maps
            .get_mut(view.world)
            .or(Err(AccessError::NoWorld))?
            .block_entities
            .entry(pos.column())
            .or_default()
            .insert(pos, entity);
        Ok(entity)
    }
}
