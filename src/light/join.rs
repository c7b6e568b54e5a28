//! Lets light cross the borders between columns that were lit apart.
//!
//! Joining only ever brightens, and never past the true value. So joins of overlapping areas can
//! run in parallel, and be merged in any order by keeping the brighter level.

use super::{
    area_flood::{Area, AreaFlood, Scratch},
    border::{Border, SideLevels},
    channels::{MetColor, for_each_channel},
    layer::{is_empty, is_irregular, places_in},
    relit::Relit,
    volume::Slot,
};
use crate::{
    block::Tables,
    coords::ColumnPos,
    simd::{each, vectorized},
    storage::{Channel, Column, LightTile, MAX_LIGHT},
};
use core::{borrow::Borrow, cell::Cell};

/// The tiles that get brighter once light crosses every border between `columns`.
pub(super) fn join_light(columns: &[(ColumnPos, impl Borrow<Column>)], tables: &Tables, has_sky: bool) -> Vec<Relit> {
    join_new_borders(columns, &[], tables, has_sky)
}

/// [`join_light`], where the columns `joined` have each been joined with all eight around them before.
///
/// The light in those is final and has crossed their borders already, so only the other borders are searched.
pub(crate) fn join_new_borders(
    columns: &[(ColumnPos, impl Borrow<Column>)],
    joined: &[ColumnPos],
    tables: &Tables,
    has_sky: bool,
) -> Vec<Relit> {
    thread_local!(static SCRATCH: Cell<Scratch> = Cell::default());
    let area = &Area::new(columns, tables);
    let mut borders = Vec::new();
    for (near, (pos, _)) in columns.iter().enumerate().filter(|(_, (pos, _))| !joined.contains(pos)) {
        let is_new = |border: &Border| !joined.contains(&border.column_across(*pos));
        borders.extend([Border::East, Border::South].into_iter().filter(is_new).map(|border| (near, border)));
    }
    let mut relit = Vec::new();
    let mut scratch = SCRATCH.take();
    for_each_channel(has_sky, |channel| {
        let mut flood = AreaFlood::new(area, channel, &mut scratch);
        vectorized(
            #[inline(always)]
            |_| -> Result<(), MetColor> {
                for &(near, border) in &borders {
                    seed_border(&mut flood, area, channel, near, border)?;
                }
                Ok(())
            },
        )?;
        vectorized(
            #[inline(always)]
            |_| flood.spread(&mut relit),
        )
    });
    scratch.trim();
    SCRATCH.set(scratch);
    relit
}

/// Gives `flood` the cells along one border of the column `near` that the cell across from them brightens.
///
/// Every pair here holds the near side, then the far side.
#[inline(always)]
fn seed_border(
    flood: &mut AreaFlood,
    area: &Area,
    channel: Channel,
    near: usize,
    border: Border,
) -> Result<(), MetColor> {
    let (pos, near_column) = &area.columns[near];
    let Some(far) = area.column_index(border.column_across(*pos)) else { return Ok(()) };
    let takes_light = [area.takes_light(near), area.takes_light(far)];
    if takes_light == [false; 2] {
        return Ok(());
    }
    for tile_index in 0..near_column.tiles.len() {
        let slots = [Slot { column: near, tile_index }, Slot { column: far, tile_index }];
        let tiles = [area.tile(slots[0]), area.tile(slots[1])];
        if channel == Channel::Block && (tiles[0].light.is_colored() || tiles[1].light.is_colored()) {
            return Err(MetColor);
        }
        let light = [&tiles[0].light[channel], &tiles[1].light[channel]];
        if matches!(light, [LightTile::Uniform(near), LightTile::Uniform(far)] if near == far) {
            continue;
        }
        let sides = border.sides();
        let levels = [sides[0].levels(light[0]), sides[1].levels(light[1])];
        let touching = Touching { border, slots, levels };
        for darker in (0..2).filter(|&side| takes_light[side]) {
            touching.seed(darker, flood, area, channel);
        }
    }
    Ok(())
}

/// Two tiles that touch across a border: the near one, then the far one.
struct Touching {
    border: Border,
    slots: [Slot; 2],
    levels: [SideLevels; 2],
}

impl Touching {
    /// Gives `flood` the cells of the tile `darker` that the other tile brightens.
    #[inline(always)]
    fn seed(&self, darker: usize, flood: &mut AreaFlood, area: &Area, channel: Channel) {
        let brighter = 1 - darker;
        let outshone = self.levels[brighter].outshines(&self.levels[darker]);
        if is_empty(outshone) {
            return;
        }
        let tables = area.tables;
        let sides = self.border.sides();
        let blocks = [&area.tile(self.slots[0]).blocks, &area.tile(self.slots[1]).blocks];
        let open = blocks[darker].select_in_slice(
            |block| channel.opacity(tables.traits(block)) < MAX_LIGHT,
            #[inline(always)]
            |plane| sides[darker].places_among(plane),
        );
        let crossings = each(|word| outshone[word] & open[word]);
        if is_empty(crossings) {
            return;
        }
        let all_cost_one = !blocks[darker].holds(|block| is_irregular(tables.traits(block), channel))
            && !blocks[brighter].holds(|block| tables.traits(block).shaped);
        if all_cost_one {
            flood.add_inflow(self.slots[darker], sides[darker], crossings, &self.levels[brighter]);
            return;
        }
        for place in places_in(crossings) {
            let cell = sides[darker].cell(place);
            let level = self.levels[brighter].get(place);
            let from = blocks[brighter].get(sides[brighter].cell(place));
            let entered = blocks[darker].get(cell);
            let left = level.saturating_sub(channel.opacity(tables.traits(entered)).max(1));
            let face = self.border.faces()[brighter];
            if left > self.levels[darker].get(place) && !tables.closes_light(from, face, entered) {
                flood.add_source(self.slots[darker], cell, left);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::light::{first_light, reference::Scene};

    #[test]
    fn joining_only_new_borders_in_any_order_equals_joining_all() {
        let registry = Scene::registry();
        for seed in 0..6 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut scene = Scene::random(&registry, &mut rng, true);
            if seed < 3 {
                scene.add_colors(&registry, &mut rng);
            }
            first_light(&mut scene.columns, &scene.tables, true);
            let expected = scene.naive_joins();
            let mut order: Vec<_> = scene.columns.iter().map(|(pos, _)| *pos).collect();
            rng.shuffle(&mut order);
            for (turn, middle) in order.iter().enumerate() {
                let is_near = |(pos, _): &(ColumnPos, Column)| middle.around().any(|near| near == *pos);
                let indices: Vec<_> = (0..order.len()).filter(|&index| is_near(&scene.columns[index])).collect();
                let part: Vec<_> = indices.iter().map(|&index| scene.columns[index].clone()).collect();
                for relit in join_new_borders(&part, &order[..turn], &scene.tables, true) {
                    Relit { column: indices[relit.column], ..relit }.apply(&mut scene.columns);
                }
            }
            for (channel, levels) in expected {
                scene.assert_levels(channel, &levels, &format!("the joins of seed {seed}"));
            }
        }
    }

    #[test]
    fn joins_equal_the_naive_spread_and_spare_kept_light() {
        let registry = Scene::registry();
        for seed in 0..6 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut scene = Scene::random(&registry, &mut rng, true);
            if seed < 3 {
                scene.add_colors(&registry, &mut rng);
            }
            first_light(&mut scene.columns, &scene.tables, true);
            for (_, column) in &mut scene.columns {
                column.keeps_light = rng.u8(..4) == 0;
            }
            let expected = scene.naive_joins();
            for relit in join_light(&scene.columns, &scene.tables, true) {
                relit.apply(&mut scene.columns);
            }
            for (channel, levels) in expected {
                scene.assert_levels(channel, &levels, &format!("the join of seed {seed}"));
            }
        }
    }
}
