//! Lights columns from scratch, for edits that are too large to follow cell by cell.
//!
//! Light travels less than one column, so a group of columns needs only the blocks of the ring around it. Groups
//! depend neither on each other nor on the old light, and run on as many workers as there are.

use super::{first::first_light, join::join_light};
use crate::{
    block::Tables,
    coords::{BlockBox, ChunkLayout, ColumnPos, TilePos},
    journal::Change,
    storage::{CellMask, Column, TileLight},
    world::WorldView,
};
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use std::{collections::BTreeSet, sync::Arc};

/// Columns along the edge of a group. A wider one lights less of its ring for nothing, and a narrower one spreads better.
const NARROWEST_GROUP: usize = 4;
const WIDEST_GROUP: usize = 12;

/// Columns that one task lights.
#[derive(Default)]
pub(super) struct Group {
    columns: Vec<ColumnPos>,
    /// The journal's entries for their blocks.
    edits: Vec<Change>,
}

/// What one task found.
pub(super) struct Swept {
    pub columns: Vec<SweptColumn>,
    /// The columns of the group or its ring that were not in memory.
    pub missing: Vec<ColumnPos>,
    /// The tiles in which, or next to which, a block or its light has changed.
    pub affected: Vec<TilePos>,
}

pub(super) struct SweptColumn {
    pub pos: ColumnPos,
    /// From the floor up: the light that the task was given, and the new light.
    pub tiles: Vec<[TileLight; 2]>,
}

/// Cuts the columns that `edits` can reach into about `wanted` groups, as far as their width allows.
pub(super) fn group(edits: HashMap<ColumnPos, Vec<Change>>, wanted: usize) -> Vec<Group> {
    group_in_squares(edits, |columns| (columns / wanted.max(1)).isqrt().clamp(NARROWEST_GROUP, WIDEST_GROUP))
}

/// `width_for` is told how many columns there are.
fn group_in_squares(mut edits: HashMap<ColumnPos, Vec<Change>>, width_for: impl Fn(usize) -> usize) -> Vec<Group> {
    let reached: HashSet<_> = edits.keys().flat_map(|pos| pos.around()).collect();
    let place = |pos: &ColumnPos| ivec2(pos.x, pos.z);
    let corner = reached.iter().map(place).reduce(IVec2::min).unwrap_or_default();
    let width = width_for(reached.len());
    let mut groups = HashMap::<IVec2, Group>::new();
    for pos in reached {
        let group = groups.entry((place(&pos) - corner) / width as i32).or_default();
        group.columns.push(pos);
        group.edits.extend(edits.remove(&pos).into_iter().flatten());
    }
    groups.into_values().collect()
}

impl Group {
    /// Takes a snapshot of what it needs, and returns its work.
    pub fn prepare(self, view: WorldView, tables: Arc<Tables>) -> impl FnOnce() -> Swept + use<> {
        let with_ring: BTreeSet<_> = self.columns.iter().flat_map(|pos| pos.around()).collect();
        let mut columns = Vec::new();
        let mut missing = Vec::new();
        for pos in with_ring {
            match view.column(pos) {
                Some(column) => columns.push((pos, column)),
                None => missing.push(pos),
            }
        }
        let layout = view.layout;
        let has_sky = view.active.settings.has_sky;
        move || Swept { missing, ..self.light(columns, &tables, layout, has_sky) }
    }

    fn light(
        self,
        mut columns: Vec<(ColumnPos, Column)>,
        tables: &Tables,
        layout: ChunkLayout,
        has_sky: bool,
    ) -> Swept {
        let old_light: Vec<_> = columns.iter_mut().map(|(_, column)| take_light(column)).collect();
        first_light(&mut columns, tables, has_sky);
        for relit in join_light(&columns, tables, has_sky) {
            relit.apply(&mut columns);
        }

        let mut changed = HashMap::<TilePos, CellMask>::new();
        for edit in &self.edits {
            edit.add_cells_to(&mut changed);
        }
        let mut swept = Vec::new();
        for ((pos, column), old_light) in columns.into_iter().zip(old_light) {
            if !self.columns.contains(&pos) {
                continue;
            }
            let mut tiles = Vec::new();
            for (y, (new, old)) in layout.tile_range().zip(column.tiles.into_iter().zip(old_light)) {
                if new.light == old {
                    // Sharing lets the main thread see at a glance that there is nothing to write.
                    tiles.push([old.clone(), old]);
                    continue;
                }
                let cells = changed.entry(pos.tile(y)).or_insert(CellMask::EMPTY);
                *cells = *cells | new.light.difference(&old);
                tiles.push([old, new.light]);
            }
            swept.push(SweptColumn { pos, tiles });
        }
        Swept { columns: swept, missing: Vec::new(), affected: affected_by(&changed) }
    }
}

fn take_light(column: &mut Column) -> Vec<TileLight> {
    column.keeps_light = false;
    column.tiles.iter_mut().map(|tile| core::mem::take(&mut tile.light)).collect()
}

/// A tile and its 26 neighbours, as offsets.
pub(super) fn tile_offsets() -> impl Iterator<Item = IVec3> {
    BlockBox::around((0, 0, 0), 1).iter().map(IVec3::from)
}

fn affected_by(changed: &HashMap<TilePos, CellMask>) -> Vec<TilePos> {
    let borders: Vec<_> = tile_offsets().map(|offset| (offset, CellMask::bordering(offset))).collect();
    let mut affected = HashSet::new();
    for (tile, cells) in changed {
        let touched = borders.iter().filter(|(_, border)| !(*cells & *border).is_empty());
        affected.extend(touched.map(|&(offset, _)| tile.offset(offset)));
    }
    affected.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        coords::{BlockPos, TILE},
        journal::CellChange,
        light::reference::Scene,
    };
    use fastrand::Rng;

    /// Sweeps `scene` as if it lay `shift` columns along x and z, in groups that grow with `shift`.
    fn edit_and_sweep(scene: &mut Scene, rng: &mut Rng, shift: i32) {
        let mut edits = HashMap::<ColumnPos, Vec<Change>>::new();
        let mut edited = Vec::new();
        for (pos, new) in scene.random_edits(rng) {
            let old = scene.tile_mut(pos).blocks.get(pos.cell());
            scene.tile_mut(pos).blocks.set(pos.cell(), new);
            let pos: BlockPos = pos + ivec3(shift, 0, shift) * TILE;
            edits.entry(pos.column()).or_default().push(Change::Cell(CellChange { pos, old, new }));
            edited.push(pos.tile());
        }
        let before: Vec<_> =
            scene.columns.iter().map(|(pos, column)| (pos.offset(shift, shift), column.clone())).collect();
        let layout = ChunkLayout::new(TILE as u32, before[0].1.tiles.len() as u32 * TILE as u32, 0);
        let mut affected = HashSet::new();
        for group in group_in_squares(edits, |_| 1 + shift.unsigned_abs() as usize) {
            let with_ring: BTreeSet<_> = group.columns.iter().flat_map(|pos| pos.around()).collect();
            let given = with_ring.iter().filter_map(|pos| before.iter().find(|(at, _)| at == pos)).cloned().collect();
            let swept = group.light(given, &scene.tables, layout, scene.has_sky);
            affected.extend(swept.affected);
            for column in swept.columns {
                for (y, [old, new]) in layout.tile_range().zip(column.tiles) {
                    let tile = column.pos.tile(y);
                    assert!(old == new || affected.contains(&tile), "the new light of {tile:?} is not reported");
                    scene.tile_mut(column.pos.offset(-shift, -shift).corner(y * TILE)).light = new;
                }
            }
        }
        assert!(edited.iter().all(|tile| affected.contains(tile)), "an edited tile is not reported");
    }

    #[test]
    fn groups_that_are_lit_apart_equal_the_naive_light() {
        let registry = Scene::registry();
        for shift in -6_i32..=0 {
            let mut rng = Rng::with_seed(shift.unsigned_abs().into());
            let mut scene = Scene::random(&registry, &mut rng, shift % 3 != 0);
            if shift % 2 == 0 {
                scene.add_colors(&registry, &mut rng);
            }
            scene.light_in_chunks(1);
            for _ in 0..3 {
                edit_and_sweep(&mut scene, &mut rng, shift);
            }
            scene.assert_light_is_right(&format!("sweeps shifted by {shift}"));
        }
    }
}
