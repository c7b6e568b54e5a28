use super::Snapshot;
use crate::{
    block::{Block, BlockError, BlockRegistry},
    coords::{BlockPos, ChunkLayout, ColumnPos, TILE_CELLS, TilePos},
    storage::{BlockTile, CellMask},
    store::{EditsV1, Names, PatchV1, RunV1, StoreError, seal, unseal},
};
use bevy::{math::IVec3, platform::collections::HashMap};
use std::collections::BTreeSet;

const MAX_TILES: usize = 16_384;
const TOO_MANY_TILES: StoreError =
    StoreError::TooLarge("a batch may touch at most 16,384 cubes of 16³ blocks; split it");

/// Edits collected to be made together, here or in another app.
/// See [`EditVoxels::apply`](super::EditVoxels::apply).
#[derive(Clone, Debug, Default)]
pub struct EditBatch {
    pub(super) patches: HashMap<TilePos, Patch>,
}

#[derive(Clone, Debug)]
pub(super) struct Patch {
    written: CellMask,
    pub blocks: BlockTile,
}

impl Patch {
    pub fn cells(&self) -> impl Iterator<Item = (usize, Block)> {
        self.written.cells().map(|cell| (cell, self.blocks.get(cell)))
    }
}

impl EditBatch {
    /// Whether it holds no edits.
    pub fn is_empty(&self) -> bool {
        self.patches.is_empty()
    }

    /// The columns that it edits, each once.
    pub fn columns(&self) -> impl Iterator<Item = ColumnPos> + use<> {
        self.patches.keys().map(|tile| tile.column()).collect::<BTreeSet<_>>().into_iter()
    }

    fn patch(&mut self, tile: TilePos, cells: &CellMask) -> &mut BlockTile {
        let patch =
            self.patches.entry(tile).or_insert(Patch { written: CellMask::EMPTY, blocks: BlockTile::default() });
        patch.written = patch.written | *cells;
        &mut patch.blocks
    }

    /// Adds one block. A later edit of a position replaces an earlier one.
    pub fn set(&mut self, pos: impl Into<BlockPos>, block: Block) {
        let pos = pos.into();
        self.patch(pos.tile(), &CellMask::of_box(pos.tile(), pos.into())).set(pos.cell(), block);
    }

    /// Adds every block of a snapshot, at its own position.
    pub fn set_area(&mut self, snapshot: &Snapshot) {
        for tile in snapshot.area.tiles() {
            let (cells, blocks) = (CellMask::of_box(tile, snapshot.area), snapshot.grid.tile(tile).blocks.to_dense());
            self.patch(tile, &cells).overwrite(cells.cells().map(|cell| (cell, blocks[cell])));
        }
    }

    /// Encodes the batch with blocks by name, checksummed and compressed.
    pub fn to_bytes(&self, registry: &BlockRegistry) -> Result<Vec<u8>, StoreError> {
        if self.patches.len() > MAX_TILES {
            return Err(TOO_MANY_TILES);
        }
        let (tables, mut names) = (registry.tables(), Names::default());
        if !self.patches.values().flat_map(|patch| patch.blocks.blocks()).all(|block| tables.contains(block)) {
            return Err(BlockError::Foreign.into());
        }
        let patch = |(tile, patch): (&TilePos, &Patch)| {
            let mut runs: Vec<RunV1> = Vec::new();
            for (cell, block) in patch.cells() {
                let name = names.number(block, tables.info(block).state());
                match runs.last_mut() {
                    Some(run) if run.name == name && usize::from(run.first_cell + run.cells) == cell => run.cells += 1,
                    _ => runs.push(RunV1 { first_cell: cell as u16, cells: 1, name }),
                }
            }
            PatchV1 { tile: tile.0.into(), runs }
        };
        let patches = self.patches.iter().map(patch).collect();
        seal(&EditsV1 { block_names: names.list, patches })
    }

    /// Decodes a batch. A block that this app does not know becomes a placeholder under its name.
    pub fn from_bytes(bytes: &[u8], registry: &BlockRegistry) -> Result<Self, StoreError> {
        let edits: EditsV1 = unseal(bytes)?;
        if edits.patches.len() > MAX_TILES {
            return Err(TOO_MANY_TILES);
        }
        let end = |run: &RunV1| usize::from(run.first_cell) + usize::from(run.cells);
        let is_sound = |patch: &PatchV1| {
            patch.tile.iter().all(|at| at.unsigned_abs() <= ChunkLayout::MAX_COORDINATE as u32 / 16)
                && patch.runs.is_sorted_by(|a, b| end(a) <= b.first_cell.into())
                && patch
                    .runs
                    .iter()
                    .all(|run| run.cells > 0 && end(run) <= TILE_CELLS && (run.name as usize) < edits.block_names.len())
        };
        if !edits.patches.iter().all(is_sound) {
            return Err(StoreError::damaged("an edit is out of range"));
        }
        let blocks = registry.get_or_keep_all(&edits.block_names)?;
        let mut batch = Self::default();
        for patch in &edits.patches {
            let writes = || {
                patch
                    .runs
                    .iter()
                    .flat_map(|run| (run.first_cell.into()..end(run)).map(|cell| (cell, blocks[run.name as usize])))
            };
            let mut cells = CellMask::EMPTY;
            writes().for_each(|(cell, _)| cells.set(cell, true));
            batch.patch(TilePos(IVec3::from(patch.tile)), &cells).overwrite(writes());
        }
        Ok(batch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_from_another_registry_is_an_error() {
        let (registry, mut batch, foreign) =
            (BlockRegistry::default(), EditBatch::default(), Block::from_index(60_000));
        batch.set((1, 2, 3), foreign);
        assert!(matches!(batch.to_bytes(&registry), Err(StoreError::Block(BlockError::Foreign))));
        assert!(matches!(registry.with_property(foreign, "axis", "x"), Err(BlockError::Foreign)));
    }

    #[test]
    fn mutated_batches_are_refused_or_harmless() {
        let (registry, mut batch, mut rng) =
            (BlockRegistry::default(), EditBatch::default(), fastrand::Rng::with_seed(3));
        (0..40).for_each(|step| batch.set((step * 3 - 60, step, -step), registry.get("log[axis=z]").unwrap()));
        let bytes = batch.to_bytes(&registry).unwrap();
        let read = EditBatch::from_bytes(&bytes, &registry).unwrap();
        assert!(batch.patches.iter().all(|(tile, patch)| patch.cells().eq(read.patches[tile].cells())));
        let refused =
            (0..3000).filter(|_| EditBatch::from_bytes(&crate::store::mutated(&bytes, &mut rng), &registry).is_err());
        assert!(refused.count() > 1000);
    }
}
