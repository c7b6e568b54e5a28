//! The two ways in which blocks are written, and the bookkeeping that follows each write.

use super::{AccessError, AreaChanged, BlockChanged, ReadVoxels, VoxelViewMut};
use crate::{
    block::{Block, Tables},
    coords::{BlockBox, BlockPos, ColumnPos, TilePos},
    storage::{BlockTile, CellMask, Heightmap},
    world::{ColumnState, Origin},
};
use bevy::{platform::collections::HashSet, prelude::*};

impl VoxelViewMut<'_> {
    pub(super) fn write_block(&mut self, pos: BlockPos, new: Block) -> Result<Block, AccessError> {
        let (old, tables) = (self.block(pos)?, self.registry.tables());
        if !tables.contains(new) {
            return Err(AccessError::ForeignBlock);
        }
        if old != new {
            self.write_tile(pos.tile(), &tables, |tile| {
                tile.set(pos.cell(), new);
                true
            });
            let floor = self.layout().map_or(0, |layout| layout.y_range().start);
            if let Some(column) = self.note_change(pos.column()) {
                if !tables.traits(new).air {
                    column.heights.raise_to(pos, floor);
                } else if column.heights.is_top(pos, floor) {
                    // The top block is gone, and only a scan finds the next one down.
                    self.measure(pos.column(), &tables);
                }
            }
            self.block_changes.write(BlockChanged { world: self.world, pos, old, new });
        }
        Ok(old)
    }

    /// Runs `edit` on each tile of `areas`. It writes only `blocks`, and returns the cells it changed.
    pub(super) fn write_areas(
        &mut self,
        areas: &[BlockBox],
        blocks: impl IntoIterator<Item = Block>,
        edit: impl Fn(TilePos, &mut BlockTile) -> CellMask,
    ) -> Result<u64, AccessError> {
        areas.iter().try_for_each(|&area| self.view().checked(area).map(drop))?;
        let tables = self.registry.tables();
        if !blocks.into_iter().all(|block| tables.contains(block)) {
            return Err(AccessError::ForeignBlock);
        }
        Ok(self.write_in_memory(areas, edit))
    }

    /// [`Self::write_areas`] without its checks, so it also reaches chunks that are not ready.
    pub(super) fn write_in_memory(
        &mut self,
        areas: &[BlockBox],
        edit: impl Fn(TilePos, &mut BlockTile) -> CellMask,
    ) -> u64 {
        let (tables, mut changed, mut columns) = (self.registry.tables(), 0, HashSet::new());
        for pos in areas.iter().flat_map(|area| area.tiles()) {
            self.write_tile(pos, &tables, |tile| {
                let count = edit(pos, tile).count() as u64;
                changed += count;
                columns.extend((count > 0).then_some(pos.column()));
                count > 0
            });
        }
        for column in columns {
            self.measure(column, &tables);
        }
        let hull = |a: BlockBox, b: BlockBox| {
            BlockBox::new(a.min().as_ivec3().min(b.min().into()), a.max().as_ivec3().max(b.max().into()))
        };
        if let Some(area) = areas.iter().copied().reduce(hull).filter(|_| changed > 0) {
            self.area_changes.write(AreaChanged { world: self.world, area, changed });
        }
        changed
    }

    /// `edit` returns whether it changed anything.
    fn write_tile(&mut self, pos: TilePos, tables: &Tables, edit: impl FnOnce(&mut BlockTile) -> bool) -> Option<()> {
        let (subchunk, slot) = self.terrain.read().view(self.world)?.locate(pos)?;
        let map = self.terrain.maps.get_mut(self.world).ok()?.into_inner();
        let mut storage = self.terrain.subchunks.get_mut(subchunk).ok()?.0;
        let tile = &mut storage.bypass_change_detection().0[slot];
        // Holding a clone makes the write copy the tile, so only the frame's first write takes one.
        let before = (!map.edited.contains_key(&pos)).then(|| tile.clone());
        let owners =
            map.block_entities.get(&pos.column()).into_iter().flatten().filter(|(owner, _)| owner.tile() == pos);
        let owners: Vec<_> = owners.map(|(&owner, &entity)| (owner, entity, tile.get(owner.cell()))).collect();
        edit(tile).then_some(())?;
        map.edited.extend(before.map(|before| (pos, before)));
        map.edit_count += 1;
        for (owner, entity, old) in owners {
            if tables.info(old).name() != tables.info(tile.get(owner.cell())).name() {
                map.block_entities.get_mut(&pos.column())?.remove(&owner);
                self.commands.entity(entity).try_despawn();
            }
        }
        storage.set_changed();
        Some(())
    }

    /// Flags a column as modified and unsaved.
    pub(super) fn note_change(&mut self, pos: ColumnPos) -> Option<&mut ColumnState> {
        let layout = self.layout()?;
        self.terrain.maps.get_mut(self.world).ok()?.unsaved.insert(pos);
        let column = &mut self.terrain.chunk_mut(self.world, layout.chunk_of(pos))?.columns[layout.column_slot(pos)];
        column.origin = Origin::Modified;
        Some(column)
    }

    /// Notes a change to a column, and measures its heights again.
    fn measure(&mut self, pos: ColumnPos, tables: &Tables) -> Option<()> {
        let view = self.terrain.read().view(self.world)?;
        let tiles: Vec<_> = view.layout.tile_range().map(|y| view.blocks(pos.tile(y))).collect::<Option<_>>()?;
        let heights = Heightmap::of(tiles.into_iter(), tables);
        self.note_change(pos)?.heights = heights;
        Some(())
    }
}
