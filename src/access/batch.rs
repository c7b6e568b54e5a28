use super::snapshot::Snapshot;
use crate::{
    block::{Block, BlockError, BlockRegistry, Tables},
    coords::{BlockPos, ChunkLayout, ColumnPos, TILE, TILE_CELLS, TilePos},
    journal::{Change, ChangedTile},
    storage::{BlockTile, CellMask},
    store::{EditsV1, Names, PatchV1, RunV1, StoreError, seal, unseal},
};
use bevy::math::IVec3;
use core::ops::Range;
use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};

/// The furthest that a tile can lie from the origin along any axis.
const MAX_TILE_COORDINATE: u32 = (ChunkLayout::MAX_COORDINATE / TILE) as u32;
const MAX_TILES: usize = 16_384;
const TOO_MANY_TILES: StoreError =
    StoreError::TooLarge("a batch may touch at most 16,384 cubes of 16³ blocks; split it");

/// With fewer written cells than this, comparing two whole tiles is not worth trying.
const FEWEST_CELLS_TO_SHARE: usize = 256;

/// Up to this many cells are quicker to set one by one than by unpacking their tile.
const MOST_CELLS_TO_SET: usize = 64;

/// Edits collected to be made together, here or in another app.
/// See [`EditVoxels::apply`](super::EditVoxels::apply).
#[derive(Clone, Debug, Default)]
pub struct EditBatch {
    /// Sorted, so that the order in which tiles are encoded and applied depends only on their positions.
    pub(super) patches: BTreeMap<TilePos, TileEdit>,
}

/// What a batch writes to one tile.
#[derive(Clone, Debug)]
pub(super) struct TileEdit {
    written: CellMask,
    /// Only the cells of `written` mean anything.
    pub blocks: BlockTile,
}

impl TileEdit {
    /// The cells that it writes, lowest first, with their blocks.
    pub fn cells(&self) -> impl Iterator<Item = (usize, Block)> {
        self.written.cells().map(|cell| (cell, self.blocks.get(cell)))
    }

    /// Writes its cells to `tile`, and returns those that changed.
    pub fn write_to(&self, tile: &mut BlockTile) -> CellMask {
        if self.written.count() >= FEWEST_CELLS_TO_SHARE {
            // The other cells often agree too, as when a change is reverted. Then the tile is taken whole.
            let different = tile.difference(&self.blocks);
            if (different & !self.written).is_empty() {
                *tile = self.blocks.clone();
                return different;
            }
        }
        tile.overwrite(self.cells())
    }

    /// Its cells as runs of consecutive ones that get one block.
    fn runs(&self, tables: &Tables, names: &mut Names<Block>) -> Vec<RunV1> {
        let mut runs: Vec<RunV1> = Vec::new();
        for (cell, block) in self.cells() {
            let name = names.number(block, tables.info(block).state());
            match runs.last_mut() {
                Some(run) if run.name == name && cells_of(run).end == cell => run.cells += 1,
                _ => runs.push(RunV1 { first_cell: cell as u16, cells: 1, name }),
            }
        }
        runs
    }
}

fn cells_of(run: &RunV1) -> Range<usize> {
    let first = usize::from(run.first_cell);
    first..first + usize::from(run.cells)
}

/// Whether a decoded patch stays within the world, its tile and a list of `name_count` names.
fn is_sound(patch: &PatchV1, name_count: usize) -> bool {
    let is_in_world = patch.tile.iter().all(|coordinate| coordinate.unsigned_abs() <= MAX_TILE_COORDINATE);
    let runs_are_in_order = patch.runs.is_sorted_by(|a, b| cells_of(a).end <= cells_of(b).start);
    let run_fits = |run: &RunV1| run.cells > 0 && cells_of(run).end <= TILE_CELLS && (run.name as usize) < name_count;
    is_in_world && runs_are_in_order && patch.runs.iter().all(run_fits)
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

    /// Marks `cells` as written, and returns the blocks of their tile, for the caller to fill them in.
    fn mark_written(&mut self, tile: TilePos, cells: &CellMask) -> &mut BlockTile {
        let empty = || TileEdit { written: CellMask::EMPTY, blocks: BlockTile::default() };
        let edit = self.patches.entry(tile).or_insert_with(empty);
        edit.written = edit.written | *cells;
        &mut edit.blocks
    }

    /// Adds one block. A later edit of a position replaces an earlier one.
    pub fn set(&mut self, pos: impl Into<BlockPos>, block: Block) {
        let pos = pos.into();
        let cell = CellMask::of_box(pos.tile(), pos.into());
        self.mark_written(pos.tile(), &cell).set(pos.cell(), block);
    }

    /// Adds every block of a snapshot, at its own position.
    pub fn set_area(&mut self, snapshot: &Snapshot) {
        for tile in snapshot.area.tiles() {
            let cells = CellMask::of_box(tile, snapshot.area);
            let blocks = snapshot.grid.tile(tile).blocks.to_dense();
            self.mark_written(tile, &cells).overwrite(cells.cells().map(|cell| (cell, blocks[cell])));
        }
    }

    /// Adds the blocks that a change of the [journal](crate::journal) replaced. Revert several from the newest back.
    pub fn revert(&mut self, change: &Change) {
        match change {
            Change::Cell(cell) => self.set(cell.pos, cell.old),
            Change::Tile(tile) => self.revert_tile(&tile.0),
            _ => {}
        }
    }

    fn revert_tile(&mut self, tile: &ChangedTile) {
        if let Entry::Vacant(first) = self.patches.entry(tile.pos) {
            first.insert(TileEdit { written: tile.cells, blocks: tile.before.clone() });
        } else {
            let replaced = tile.cells.cells().map(|cell| (cell, tile.before.get(cell)));
            self.mark_written(tile.pos, &tile.cells).overwrite(replaced);
        }
    }

    /// Encodes the batch with blocks by name, checksummed and compressed.
    pub fn to_bytes(&self, registry: &BlockRegistry) -> Result<Vec<u8>, StoreError> {
        if self.patches.len() > MAX_TILES {
            return Err(TOO_MANY_TILES);
        }
        let tables = registry.tables();
        if !self.patches.values().flat_map(|edit| edit.blocks.blocks()).all(|block| tables.contains(block)) {
            return Err(BlockError::Foreign.into());
        }
        let mut names = Names::default();
        let mut patches = Vec::with_capacity(self.patches.len());
        for (tile, edit) in &self.patches {
            patches.push(PatchV1 { tile: tile.0.into(), runs: edit.runs(&tables, &mut names) });
        }
        seal(&EditsV1 { block_names: names.list, patches })
    }

    /// Decodes a batch. A block that this app does not know becomes a placeholder under its name.
    pub fn from_bytes(bytes: &[u8], registry: &BlockRegistry) -> Result<Self, StoreError> {
        let edits: EditsV1 = unseal(bytes)?;
        if edits.patches.len() > MAX_TILES {
            return Err(TOO_MANY_TILES);
        }
        if !edits.patches.iter().all(|patch| is_sound(patch, edits.block_names.len())) {
            return Err(StoreError::damaged("an edit is out of range"));
        }
        let blocks = registry.get_or_keep_all(&edits.block_names)?;
        let mut batch = Self::default();
        for patch in &edits.patches {
            let writes = patch.runs.iter().flat_map(|run| {
                let block = blocks[run.name as usize];
                cells_of(run).map(move |cell| (cell, block))
            });
            let mut cells = CellMask::EMPTY;
            patch.runs.iter().flat_map(cells_of).for_each(|cell| cells.set(cell, true));
            batch.mark_written(TilePos(IVec3::from(patch.tile)), &cells).overwrite(writes);
        }
        Ok(batch)
    }
}

/// [`EditBatch::set`] for many blocks. It is far quicker where those of a tile follow each other.
impl Extend<(BlockPos, Block)> for EditBatch {
    fn extend<T: IntoIterator<Item = (BlockPos, Block)>>(&mut self, edits: T) {
        let mut edits = edits.into_iter().peekable();
        let mut writes = Vec::new();
        while let Some(tile) = edits.peek().map(|(pos, _)| pos.tile()) {
            let mut cells = CellMask::EMPTY;
            while let Some((pos, block)) = edits.next_if(|(pos, _)| pos.tile() == tile) {
                cells.set(pos.cell(), true);
                writes.push((pos.cell(), block));
            }
            let blocks = self.mark_written(tile, &cells);
            if writes.len() <= MOST_CELLS_TO_SET {
                writes.drain(..).for_each(|(cell, block)| _ = blocks.set(cell, block));
            } else {
                let mut dense = blocks.to_dense();
                writes.drain(..).for_each(|(cell, block)| dense[cell] = block);
                *blocks = BlockTile::from_dense(&dense);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extending_equals_setting_one_by_one() {
        let mut rng = fastrand::Rng::with_seed(18);
        for (reach, count) in [(1, 10), (2, 200), (16, 3000), (17, 3000), (40, 500)] {
            let mut edit = || {
                let pos = BlockPos::new(rng.i32(0..reach), rng.i32(0..reach), rng.i32(-reach..0));
                (pos, Block::from_index(rng.u16(..5)))
            };
            let edits: Vec<_> = (0..count).map(|_| edit()).collect();
            let (mut extended, mut expected) = (EditBatch::default(), EditBatch::default());
            extended.extend(edits.iter().copied());
            edits.into_iter().for_each(|(pos, block)| expected.set(pos, block));
            assert!(extended.patches.keys().eq(expected.patches.keys()));
            assert!(extended.patches.iter().all(|(tile, patch)| patch.cells().eq(expected.patches[tile].cells())));
        }
    }

    #[test]
    fn a_block_from_another_registry_is_an_error() {
        let (registry, mut batch, foreign) =
            (BlockRegistry::default(), EditBatch::default(), Block::from_index(60_000));
        batch.set((1, 2, 3), foreign);
        assert!(matches!(batch.to_bytes(&registry), Err(StoreError::Block(BlockError::Foreign))));
        assert!(matches!(registry.with_property(foreign, "axis", "x"), Err(BlockError::Foreign)));
    }

    #[test]
    fn taking_a_tile_whole_equals_writing_its_cells() {
        let mut rng = fastrand::Rng::with_seed(5);
        for round in 0..200 {
            let count = rng.usize(0..=TILE_CELLS);
            let mut scribble = |tile: &mut BlockTile, count: usize| {
                let cells = rng.choose_multiple(0..TILE_CELLS, count);
                tile.overwrite(cells.into_iter().map(|cell| (cell, Block::from_index(rng.u16(..4)))))
            };
            let mut blocks = BlockTile::default();
            scribble(&mut blocks, round % 3 * 2000);
            let mut tile = blocks.clone();
            let edit = TileEdit { written: scribble(&mut tile, count), blocks };
            // Later changes, which may lie outside the written cells.
            scribble(&mut tile, round % 4);

            let mut by_cells = tile.clone();
            let (changed, expected) = (edit.write_to(&mut tile), by_cells.overwrite(edit.cells()));
            assert!(changed.cells().eq(expected.cells()), "round {round}");
            assert!((0..TILE_CELLS).all(|cell| tile.get(cell) == by_cells.get(cell)), "round {round}");
        }
    }

    #[test]
    fn tiles_are_encoded_by_column_whatever_the_order_of_the_edits() {
        let registry = BlockRegistry::default();
        let stone = registry.get("stone").unwrap();
        let sorted = [[-1, 3, 2], [0, 5, -1], [0, -2, 0], [0, 1, 0], [0, 0, 1], [1, -4, -3]];
        let encode = |order: [usize; 6]| {
            let mut batch = EditBatch::default();
            for index in order {
                batch.set(IVec3::from_array(sorted[index]) * TILE, stone);
            }
            batch.to_bytes(&registry).unwrap()
        };
        let bytes = encode([3, 5, 0, 4, 2, 1]);
        assert_eq!(bytes, encode([5, 4, 3, 2, 1, 0]));
        let edits: EditsV1 = unseal(&bytes).unwrap();
        assert!(edits.patches.iter().map(|patch| patch.tile).eq(sorted));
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
