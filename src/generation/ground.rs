use super::{
    builder::{ColumnBuilder, SourceContext},
    source::Generator,
    survey::Surface,
};
use crate::{
    block::Block,
    coords::{BlockPos, ColumnPos, TILE},
    storage::Column,
};
use bevy::{platform::collections::HashMap, prelude::*};
use core::{cell::RefCell, fmt};

/// The height, block and biome of the ground anywhere in a world, before any features or structures.
pub struct GroundMap<'a>(Box<dyn Fn(i32, i32) -> Result<Option<Surface>> + 'a>);

impl<'a> GroundMap<'a> {
    /// `surface_at(x, z)` must agree with [`Generator::fill`]. It returns `None` where there is nothing.
    pub fn new(surface_at: impl Fn(i32, i32) -> Option<Surface> + 'a) -> Self {
        Self(Box::new(move |x: i32, z: i32| -> Result<Option<Surface>> { Ok(surface_at(x, z)) }))
    }

    /// Fills each column that it is asked about, and keeps it.
    pub fn measured<G: Generator + ?Sized>(generator: &'a G, context: &SourceContext) -> Self {
        let context = context.clone();
        let columns: RefCell<HashMap<ColumnPos, Column>> = RefCell::default();
        Self(Box::new(move |x: i32, z: i32| -> Result<Option<Surface>> {
            let pos = BlockPos::new(x, 0, z).column();
            let mut columns = columns.borrow_mut();
            if let Some(column) = columns.get(&pos) {
                return Ok(surface_of(column, x, z, &context));
            }
            let mut builder = ColumnBuilder::new(pos, &context);
            generator.fill(&mut builder)?;
            let column = builder.into_checked()?.column;
            let surface = surface_of(&column, x, z, &context);
            columns.insert(pos, column);
            Ok(surface)
        }))
    }

    /// The highest cube at `(x, z)`, and any fluid over it.
    pub fn at(&self, x: i32, z: i32) -> Result<Option<Surface>> {
        (self.0)(x, z)
    }
}

impl fmt::Debug for GroundMap<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GroundMap").finish_non_exhaustive()
    }
}

fn surface_of(column: &Column, x: i32, z: i32, context: &SourceContext) -> Option<Surface> {
    let (tables, floor) = (context.registry.tables(), context.y_range().start);
    let mut fluid: Option<(i32, Block)> = None;
    for y in context.y_range().rev() {
        let (tile, cell) = (&column.tiles[((y - floor) / TILE) as usize], BlockPos::new(x, y, z).cell());
        let block = tile.blocks.get(cell);
        if tables.info(block).is_cube() {
            let dry = Surface::new(y, block).in_biome(tile.biomes.get(cell));
            return Some(fluid.map_or(dry, |(top, fluid)| dry.under_fluid(top, fluid)));
        }
        if fluid.is_none() && tables.info(block).fluid().is_some() {
            fluid = Some((y, block));
        }
    }
    None
}
