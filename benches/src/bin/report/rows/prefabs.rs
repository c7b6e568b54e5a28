//! Placing a prefab by its runs, against asking it for every cell.

use crate::{
    row::{Row, ensure},
    timing::{micros_each, race, timed},
};
use bevy::prelude::*;
use bevy_strata::{
    generation::ChunkSource,
    internals::SourceRunner,
    prefab::{Orientation, Prefab, Stamp},
    prelude::*,
};

const ROUNDS: usize = 5;
const CORNER: BlockPos = BlockPos::new(-70, 40, -50);

struct Town {
    stamp: Stamp,
    by_cells: bool,
}

impl ChunkSource for Town {
    fn load(&self, column: &mut ColumnBuilder) -> Result {
        if !self.by_cells {
            self.stamp.write_to(column, CORNER);
        } else if let Some(part) = self.stamp.bounds(CORNER).intersection(column.bounds()) {
            for pos in part.iter() {
                if let Some(block) = self.stamp.get(pos.as_ivec3() - CORNER.as_ivec3()) {
                    column.set(pos, block);
                }
            }
        }
        Ok(())
    }
}

/// A hundred hollow houses of several heights, with unset streets between them.
fn town() -> Result<Prefab> {
    let mut prefab = Prefab::new((130, 24, 130))?;
    for lot in BlockBox::new((0, 0, 0), (9, 0, 9)).iter() {
        let (low, height) = (lot.as_ivec3() * 13, 6 + (lot.x * 7 + lot.z * 3) % 17);
        let high = low + IVec3::new(9, height, 9);
        prefab.fill(BlockBox::new(low, high), "bricks")?;
        prefab.fill(BlockBox::new(low + 1, high - 1), "air")?;
        prefab.fill(BlockBox::new(low.with_y(height), high), "stairs[facing=east]")?;
    }
    Ok(prefab)
}

pub fn columns() -> Result<Vec<Row>> {
    let (settings, registry) = (VoxelSettings::default(), BlockRegistry::default());
    let stamp = town()?.stamp(&registry)?.oriented(Orientation::turned(1));
    let bounds = stamp.bounds(CORNER);
    let mut results = [Vec::new(), Vec::new()];
    let times = race::<2>(ROUNDS, |side| {
        let source = WorldSource::new(Town { stamp: stamp.clone(), by_cells: side == 1 });
        let runner = SourceRunner::new(source, &settings, &registry)?;
        let (time, loaded) = timed(|| bounds.columns().map(|pos| runner.load(pos)).collect::<Result<Vec<_>>>());
        results[side] = loaded?;
        Ok(time)
    })?;
    for (index, column) in bounds.columns().enumerate() {
        let (ours, theirs) = results[0][index].as_ref().zip(results[1][index].as_ref()).ok_or("a column is absent")?;
        let mut cells =
            BlockBox::new(column.corner(bounds.min().y), column.corner(bounds.max().y) + IVec3::new(15, 0, 15)).iter();
        ensure(cells.all(|pos| ours.block(pos) == theirs.block(pos)), || format!("column {column} differs"))?;
    }
    Ok(vec![Row::ratio("prefab_column_vs_cells", micros_each(times, results[0].len()), "µs per column")])
}
