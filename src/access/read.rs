use super::{
    error::AccessError,
    fluid::{self, FluidCell},
    ray::{self, RayResult},
    snapshot::Snapshot,
    view::{VoxelView, VoxelViewMut},
};
use crate::{
    block::{Biome, Block, BlockInfo, BlockRegistry, ModelQuad},
    coords::{BlockBox, BlockPos, ChunkLayout, ColumnPos, Placement, TilePos},
    journal::Journal,
    storage::{BiomeStorage, BlockStorage, BlockTile, CellSet, Light, LightStorage},
    store::ColumnRecord,
    world::Provenance,
};
use bevy::{
    math::{DVec3, bounding::Aabb3d},
    prelude::*,
};

/// Reads a world. Positions are in the world's own coordinates, unless a method says otherwise.
///
/// It is sealed. To add methods, write a trait of your own for every `T: ReadVoxels`.
pub trait ReadVoxels: sealed::Sealed {
    /// The world that the other methods read.
    fn view(&self) -> VoxelView<'_>;

    /// A view of another world.
    fn in_world(&self, world: Entity) -> VoxelView<'_> {
        VoxelView { world, ..self.view() }
    }

    /// Finds blocks and biomes by name, and tells about them.
    fn registry(&self) -> &BlockRegistry {
        self.view().registry
    }

    /// The world's bounds and chunk size, once it has started.
    fn layout(&self) -> Option<ChunkLayout> {
        self.view().running(default()).ok().map(|view| view.layout)
    }

    /// The block at `pos`. Air is a block; unloaded and out of bounds are errors.
    fn block(&self, pos: impl Into<BlockPos>) -> Result<Block, AccessError> {
        read_cell(self.view(), pos.into(), |(blocks, ..), slot, cell| blocks.0[slot].get(cell))
    }

    /// [`Self::block`] for each of `positions` in turn, with none in place of an error.
    ///
    /// It looks a tile up once for all of its positions that follow each other.
    fn block_each(&self, positions: impl IntoIterator<Item = BlockPos>) -> impl Iterator<Item = Option<Block>> {
        let view = self.view();
        let mut last: Option<(TilePos, Option<&BlockTile>)> = None;
        positions.into_iter().map(move |pos| {
            let (_, blocks) = match last {
                Some(found @ (tile, _)) if tile == pos.tile() => found,
                _ => *last.insert((pos.tile(), view.tile(pos.tile()).ok())),
            };
            blocks.map(|blocks| blocks.get(pos.cell()))
        })
    }

    /// The light at `pos`. It follows an edit in the next [`VoxelUpdate`](crate::schedule::VoxelUpdate),
    /// or a few frames later if the edit is huge.
    fn light(&self, pos: impl Into<BlockPos>) -> Result<Light, AccessError> {
        read_cell(self.view(), pos.into(), |(_, light, _), slot, cell| light.0[slot].get(cell))
    }

    /// The biome at `pos`.
    fn biome(&self, pos: impl Into<BlockPos>) -> Result<Biome, AccessError> {
        read_cell(self.view(), pos.into(), |(.., biomes), slot, cell| biomes.0[slot].get(cell))
    }

    /// The height and the flow of the fluid at `pos`, if there is any.
    fn fluid(&self, pos: impl Into<BlockPos>) -> Result<Option<FluidCell>, AccessError> {
        let pos = pos.into();
        let view = self.view().checked(pos.into())?;
        Ok(fluid::measure(pos, &self.registry().tables(), |pos| view.block_or_air(pos)))
    }

    /// Every block in `area` that passes `filter`, tile by tile. The part above or below the world is left out.
    ///
    /// `filter` is asked about the few kinds of block that each tile holds, so a tile without a match costs little.
    fn find(
        &self,
        area: BlockBox,
        filter: impl Fn(&BlockInfo) -> bool,
    ) -> Result<impl Iterator<Item = (BlockPos, Block)>, AccessError> {
        let bounds = self.view().running(area.min())?.layout.bounds();
        let area = area.intersection(bounds).ok_or(AccessError::OutOfBounds { pos: area.min(), bounds })?;
        let (view, tables) = (self.view().checked(area)?, self.registry().tables());
        Ok(area.tiles().flat_map(move |pos| {
            let (tile, passes) = (view.blocks(pos).expect("it is loaded"), |block| filter(tables.info(block)));
            if !tile.holds(passes) {
                return Vec::new();
            }
            let mut found = CellSet::of_mask(pos, tile.select(passes));
            found &= &CellSet::within(pos, area);
            found.iter().map(|pos| (pos, tile.get(pos.cell()))).collect()
        }))
    }

    /// The positions in one tile whose blocks pass `test`, which is asked about each kind of block and not each cell.
    fn select(&self, tile: TilePos, test: impl Fn(Block) -> bool) -> Result<CellSet, AccessError> {
        Ok(CellSet::of_mask(tile, self.view().tile(tile)?.select(test)))
    }

    /// Every block of one tile, in y-z-x order.
    fn tile_blocks(&self, tile: TilePos) -> Result<Box<[Block; 4096]>, AccessError> {
        Ok(Box::new(self.view().tile(tile)?.to_dense()))
    }

    /// The height of the highest block at `(x, z)` that is not air, if there is one.
    fn surface_height(&self, x: i32, z: i32) -> Result<Option<i32>, AccessError> {
        let pos = BlockPos::new(x, self.layout().map_or(0, |layout| layout.y_range().start), z);
        let column = self.view().checked(pos.into())?.column_state(pos.column()).ok_or(AccessError::Unloaded(pos))?;
        Ok(column.heights.top(pos).map(|up| pos.y + i32::from(up)))
    }

    /// The entity that the block at `pos` owns.
    fn block_entity(&self, pos: impl Into<BlockPos>) -> Result<Option<Entity>, AccessError> {
        let pos = pos.into();
        Ok(self.view().checked(pos.into())?.map.block_entities.get(pos))
    }

    /// The block entities in `area`, all of which must be loaded, column by column.
    fn block_entities_in(&self, area: BlockBox) -> Result<Vec<(BlockPos, Entity)>, AccessError> {
        let index = &self.view().checked(area)?.map.block_entities;
        Ok(area.columns().flat_map(|column| index.in_column(column)).filter(|&(pos, _)| area.contains(pos)).collect())
    }

    /// The boxes that rays hit on the block at `pos`, as an outline shows them. Plants have them too.
    ///
    /// They are placed as those of [`Self::collision_boxes`] are.
    fn shape_boxes(&self, pos: impl Into<BlockPos>) -> Result<Vec<Aabb3d>, AccessError> {
        let pos = pos.into();
        let (view, tables) = (self.view().checked(pos.into())?, self.registry().tables());
        let info_at = |pos: BlockPos| &**tables.info(view.block_or_air(pos));
        let boxes = info_at(pos).shape(|face| info_at(pos.neighbor(face))).map(|part| part.aabb()).collect();
        Ok(boxes)
    }

    /// The [quads](BlockRegistry::quads) of the block at `pos`, in its variant there and with the arms that it has.
    /// Those that neighbours hide are among them.
    fn quads(&self, pos: impl Into<BlockPos>) -> Result<Vec<ModelQuad>, AccessError> {
        let pos = pos.into();
        let (view, tables) = (self.view().checked(pos.into())?, self.registry().tables());
        let block = view.block_or_air(pos);
        let joins = |face| tables.info(block).joins(tables.info(view.block_or_air(pos.neighbor(face))));
        let mut quads = tables.quads(block, Some(pos));
        quads.retain(|quad| quad.toward.is_none_or(joins));
        Ok(quads)
    }

    /// The boxes of the block at `pos` that bodies collide with. A fence's depend on its neighbours.
    ///
    /// Its cell runs from 0 to 1. Only a model with its own `collision` can reach past that, by up to one block.
    fn collision_boxes(&self, pos: impl Into<BlockPos>) -> Result<Vec<Aabb3d>, AccessError> {
        let pos = pos.into();
        let (view, tables) = (self.view().checked(pos.into())?, self.registry().tables());
        Ok(tables.collision_boxes(pos, |pos| view.block_or_air(pos)))
    }

    /// A copy of `area` that tasks can read, and that can be pasted. It shares memory with the world.
    fn snapshot(&self, area: BlockBox) -> Result<Snapshot, AccessError> {
        let view = self.view().checked(area)?;
        let grid = view.grid(area.grown(1)).ok_or(AccessError::Unloaded(area.min()))?;
        let absent = area
            .columns()
            .filter(|&pos| view.column_state(pos).is_some_and(|column| column.provenance == Provenance::Absent))
            .collect();
        Ok(Snapshot { area, grid, tables: self.registry().tables(), absent, has_sky: view.active.settings.has_sky })
    }

    /// A column's blocks and biomes, for a [`RemoteSource`](crate::generation::RemoteSource) in another app.
    fn column_bytes(&self, column: ColumnPos) -> Result<Vec<u8>, AccessError> {
        let pos = self.view().foot_of(column);
        let view = self.view().checked(pos.into())?;
        let record = ColumnRecord::of(column, view.column(column).ok_or(AccessError::Unloaded(pos))?, view.layout);
        record.to_bytes(&self.registry().tables()).or(Err(AccessError::TooLarge(column)))
    }

    /// The bytes that [`EditVoxels::set_column_data`](super::EditVoxels::set_column_data) has put under `key`.
    fn column_data(&self, column: ColumnPos, key: &str) -> Result<Option<&[u8]>, AccessError> {
        let pos = self.view().foot_of(column);
        let state = self.view().checked(pos.into())?.column_state(column).ok_or(AccessError::Unloaded(pos))?;
        Ok(state.data.get(key).map(|bytes| &**bytes))
    }

    /// The world's record of changes, if there is such a world.
    fn journal(&self) -> Option<&Journal> {
        let view = self.view();
        view.journals.get_inner(view.world).ok()
    }

    /// Converts between the world's own coordinates and global space.
    fn placement(&self) -> Placement {
        self.view().world_placement()
    }

    /// The block that contains a point in global space, allowing for the world's transform.
    /// For NaN it is out of bounds.
    fn block_pos_at(&self, point: Vec3) -> BlockPos {
        self.placement().block_at(point)
    }

    /// Finds the first block with a shape along a ray in global space. Fluids let it through.
    ///
    /// `range` may be infinite: the ray then ends where the loaded world does.
    fn raycast(&self, ray: Ray3d, range: f32) -> RayResult {
        self.raycast_where(ray, range, |_, info| info.has_shape())
    }

    /// [`Self::raycast`] for the blocks that pass `filter`, which may be fluids.
    fn raycast_where(&self, ray: Ray3d, range: f32, filter: impl FnMut(BlockPos, &BlockInfo) -> bool) -> RayResult {
        let placement = self.placement();
        let origin = placement.to_local(ray.origin);
        let direction = placement.vector_to_local(*ray.direction);
        ray::cast(self.view(), origin, direction, range.into(), filter)
    }

    /// [`Self::raycast_where`] for a ray in the world's own coordinates, exact however far out it is.
    fn raycast_local(
        &self,
        origin: DVec3,
        direction: DVec3,
        range: f64,
        filter: impl FnMut(BlockPos, &BlockInfo) -> bool,
    ) -> RayResult {
        ray::cast(self.view(), origin, direction.normalize_or_zero(), range, filter)
    }
}

fn read_cell<T>(
    view: VoxelView,
    pos: BlockPos,
    read: impl Fn((&BlockStorage, &LightStorage, &BiomeStorage), usize, usize) -> T,
) -> Result<T, AccessError> {
    let (storage, slot) = view.storage_at(pos)?;
    Ok(read(storage, slot, pos.cell()))
}

pub(super) mod sealed {
    pub trait Sealed {}

    impl Sealed for super::VoxelView<'_> {}
    impl Sealed for super::VoxelViewMut<'_> {}
}

impl ReadVoxels for VoxelView<'_> {
    fn view(&self) -> VoxelView<'_> {
        *self
    }
}

impl ReadVoxels for VoxelViewMut<'_> {
    fn view(&self) -> VoxelView<'_> {
        let Self { world, placements, journals, registry, .. } = *self;
        VoxelView { world, terrain: self.terrain.read(), placements, journals, registry }
    }
}
