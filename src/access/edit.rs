use super::{
    batch::EditBatch,
    copy::{AreaCopy, BlockEntityData},
    error::AccessError,
    read::ReadVoxels,
    scatter::runs,
    snapshot::Snapshot,
    view::VoxelViewMut,
};
use crate::{
    block::Block,
    coords::{BlockBox, BlockPos, ColumnPos, TilePos},
    journal::Cause,
    storage::{BlockTile, CellMask},
    world::Provenance,
};
use bevy::prelude::*;

/// Half of what a saved record may hold.
const MAX_COLUMN_DATA_BYTES: usize = 16 << 20;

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

    /// A view whose edits the [journal](crate::journal) records with this cause.
    fn with_cause(&mut self, cause: Cause) -> VoxelViewMut<'_> {
        VoxelViewMut { cause, ..self.view_mut() }
    }

    /// Sets one block, and returns the one that was there.
    fn set(&mut self, pos: impl Into<BlockPos>, block: Block) -> Result<Block, AccessError> {
        let pos = pos.into();
        let mut view = self.view_mut();
        view.prepare(&[pos.into()])?;
        let tables = view.check_own([block])?;
        Ok(view.write_block(pos, block, &tables))
    }

    /// [`Self::set`] for each of `edits` in turn, as one edit that is refused whole unless all of it is loaded.
    /// Returns how many changed their block.
    ///
    /// It is several times as fast where those of a tile follow each other. For hundreds in each tile,
    /// [`Self::apply`] is faster still.
    fn set_each(&mut self, edits: &[(BlockPos, Block)]) -> Result<u64, AccessError> {
        if edits.is_empty() {
            return Ok(0);
        }
        let mut view = self.view_mut();
        // A tile can be edited whole or not at all.
        let firsts: Vec<BlockBox> = runs(edits).map(|run| run[0].0.into()).collect();
        view.prepare(&firsts)?;
        let tables = view.check_own(edits.iter().map(|&(_, block)| block))?;
        Ok(view.write_each(edits, &tables))
    }

    /// Fills a box.
    fn fill(&mut self, area: BlockBox, block: Block) -> Result<u64, AccessError> {
        self.view_mut().edit_areas(&[area], [block], |pos, tile| tile.paint(&CellMask::of_box(pos, area), block))
    }

    /// Fills the blocks whose middles are within `radius` of the middle of `center`.
    /// The part above or below the world is left out.
    fn fill_sphere(&mut self, center: impl Into<BlockPos>, radius: f32, block: Block) -> Result<u64, AccessError> {
        let center = center.into();
        let bounds = self.view().running(center)?.layout.bounds();
        let area = BlockBox::around(center, radius as u32)
            .intersection(bounds)
            .ok_or(AccessError::OutOfBounds { pos: center, bounds })?;
        self.view_mut().edit_areas(&[area], [block], |pos, tile| {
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
        self.view_mut().edit_areas(&[area], [to], |pos, tile| {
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
        self.view_mut().edit_areas(&[area], blocks, |pos, tile| {
            let copied = |cell| {
                Some(snapshot.grid.block(from.min() + (pos.block(cell).as_ivec3() - corner.as_ivec3())))
                    .filter(|&block| filter(block))
            };
            tile.overwrite(CellMask::of_box(pos, area).cells().filter_map(|cell| Some((cell, copied(cell)?))))
        })
    }

    /// [`Self::paste`] with block entities. Those that were in the way are broken, even if their block stays.
    fn paste_copy(&mut self, copy: &AreaCopy, corner: impl Into<BlockPos>) -> Result<u64, AccessError> {
        self.paste_copy_where(copy, corner, |_| true)
    }

    /// [`Self::paste_copy`] for only those of the copy's blocks that pass `filter`, and their entities.
    fn paste_copy_where(
        &mut self,
        copy: &AreaCopy,
        corner: impl Into<BlockPos>,
        filter: impl Fn(Block) -> bool,
    ) -> Result<u64, AccessError> {
        let (corner, from) = (corner.into(), copy.area());
        let changed = self.paste_where(copy.blocks(), corner, &filter)?;
        let offset = corner.as_ivec3() - from.min().as_ivec3();
        let is_pasted = |source: BlockPos| copy.blocks().block(source).is_ok_and(&filter);
        let mut view = self.view_mut();
        let in_the_way = view.block_entities_in(BlockBox::new(corner, from.max() + offset))?;
        for (pos, _) in in_the_way.into_iter().filter(|&(pos, _)| is_pasted(pos + -offset)) {
            view.take_entity(pos);
        }
        for (source, data) in copy.entities().filter(|&(source, _)| is_pasted(source)) {
            view.replace_entity(source + offset, data);
        }
        Ok(changed)
    }

    /// Makes all the edits in a batch, as one bulk edit.
    fn apply(&mut self, batch: &EditBatch) -> Result<u64, AccessError> {
        let areas: Vec<_> = batch.patches.keys().map(|&tile| BlockBox::of_tile(tile)).collect();
        let blocks = batch.patches.values().flat_map(|patch| patch.blocks.blocks());
        self.view_mut().edit_areas(&areas, blocks, |pos, tile| batch.patches[&pos].write_to(tile))
    }

    /// [`Self::apply`] for a client, which must not lose an edit at the rim of its view. It also writes to the ring of
    /// chunks that are in memory but not ready, and returns the columns that it had to leave out.
    fn apply_where_possible(&mut self, batch: &EditBatch) -> Result<Vec<ColumnPos>, AccessError> {
        let mut view = self.view_mut();
        view.check_own(batch.patches.values().flat_map(|edit| edit.blocks.blocks()))?;
        let world = match view.view().running(default()) {
            Err(AccessError::Unloaded(_)) => return Ok(batch.columns().collect()),
            world => world?,
        };
        let is_whole = |pos| world.column_state(pos).is_some_and(|state| state.provenance != Provenance::Damaged);
        let left_out = batch.columns().filter(|&pos| !is_whole(pos)).collect();
        let within = |tile: &TilePos| is_whole(tile.column()) && world.layout.tile_range().contains(&tile.0.y);
        let areas: Vec<_> = batch.patches.keys().copied().filter(within).map(BlockBox::of_tile).collect();
        view.catch_up(batch.columns());
        let overwrite = |pos: TilePos, tile: &mut BlockTile| batch.patches[&pos].write_to(tile);
        view.write_areas(&areas, view.cause, overwrite, VoxelViewMut::mark_modified);
        Ok(left_out)
    }

    /// Keeps bytes of the game's own with a column, under a key such as `"my_game/ticks"`. No bytes remove the key.
    ///
    /// They unload, save and return with the column, in the same commit as its blocks, and do not make those modified.
    /// A column may have 16 MiB in all.
    fn set_column_data(&mut self, column: ColumnPos, key: &str, bytes: &[u8]) -> Result<(), AccessError> {
        let mut view = self.view_mut();
        view.prepare(&[view.view().foot_of(column).into()])?;
        let data = &mut view.column_state(column).data;
        let others = data.iter().filter(|(other, _)| *other != key);
        let other_bytes: usize = others.map(|(key, bytes)| key.len() + bytes.len()).sum();
        if other_bytes + key.len() + bytes.len() > MAX_COLUMN_DATA_BYTES {
            return Err(AccessError::TooMuchData(column));
        }
        let old = if bytes.is_empty() { data.remove(key) } else { data.insert(key.to_owned(), bytes.into()) };
        if old.as_deref().unwrap_or_default() != bytes {
            view.keep_data_for_saving(column);
        }
        Ok(())
    }

    /// Adds components to the entity that the block at `pos` owns, spawning a
    /// [`BlockEntity`](crate::world::BlockEntity) if it has none. They arrive when commands are next applied.
    fn attach(&mut self, pos: impl Into<BlockPos>, bundle: impl Bundle) -> Result<Entity, AccessError> {
        let pos = pos.into();
        let mut view = self.view_mut();
        view.prepare(&[pos.into()])?;
        let entity = view.entity_to_edit(pos);
        view.commands.entity(entity).try_insert(bundle);
        Ok(entity)
    }

    /// Gives the block at `pos` a new entity with copied components, and breaks any that it had.
    fn attach_copy(&mut self, pos: impl Into<BlockPos>, data: &BlockEntityData) -> Result<Entity, AccessError> {
        let pos = pos.into();
        let mut view = self.view_mut();
        view.prepare(&[pos.into()])?;
        Ok(view.replace_entity(pos, data))
    }

    /// Breaks the entity of the block at `pos` and leaves the block. Returns whether it had one.
    fn detach(&mut self, pos: impl Into<BlockPos>) -> Result<bool, AccessError> {
        let pos = pos.into();
        let mut view = self.view_mut();
        view.prepare(&[pos.into()])?;
        Ok(view.take_entity(pos))
    }
}

impl EditVoxels for VoxelViewMut<'_> {
    fn view_mut(&mut self) -> VoxelViewMut<'_> {
        VoxelViewMut {
            world: self.world,
            cause: self.cause,
            terrain: self.terrain.reborrow(),
            placements: self.placements,
            journals: self.journals,
            streams: self.streams,
            unsaved: self.unsaved.reborrow(),
            registry: self.registry,
            outbox: self.outbox.reborrow(),
            commands: self.commands.reborrow(),
        }
    }
}

impl VoxelViewMut<'_> {
    /// Checks that `areas` can be edited, and brings them up to date with their source.
    fn prepare(&mut self, areas: &[BlockBox]) -> Result<(), AccessError> {
        for &area in areas {
            self.view().checked(area)?;
        }
        self.catch_up(areas.iter().flat_map(|area| area.columns()));
        Ok(())
    }

    /// Runs `edit` on each tile of `areas`. It writes only `blocks`, and returns the cells that it changed.
    fn edit_areas(
        &mut self,
        areas: &[BlockBox],
        blocks: impl IntoIterator<Item = Block>,
        edit: impl Fn(TilePos, &mut BlockTile) -> CellMask,
    ) -> Result<u64, AccessError> {
        self.prepare(areas)?;
        self.check_own(blocks)?;
        Ok(self.write_areas(areas, self.cause, edit, Self::mark_modified))
    }
}
