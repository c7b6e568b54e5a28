//! Fills the hollows of a patch that cannot be seen into from far away. They would cost more quads than all the rest.

use super::{
    cells::{CELLS, PerCell, overlap},
    looks::Kind,
};
use crate::{
    block::Tables,
    generation::{Profile, Span},
};

/// A hollow this high always stays, since the way into it may lie in another patch.
pub(super) const TALL_HOLLOW: i32 = 24;
/// The eye follows a passage for this many times its height.
const SIGHT_IN_HEIGHTS: i32 = 8;
const FULL_SIGHT: i32 = 1024;
/// Above every world.
const SKY: i32 = 1 << 20;

/// The space between two solid spans.
#[derive(Clone, Copy)]
struct Hollow {
    bottom: i32,
    top: i32,
    /// What is left of [`FULL_SIGHT`] after the best way in.
    sight: i32,
}

pub(super) fn close_caves(cells: &mut [Profile], cell_size: i32, floor: i32, tables: &Tables) {
    let is_solid =
        |span: &Span| !span.is_post && (span.bottom <= floor || Kind::of(span.block, tables) == Some(Kind::Solid));
    let mut hollows = PerCell::from_fn(CELLS, |cell, hollows| {
        let (mut top, mut roof) = (SKY, 0);
        for span in cells[cell].spans().iter().rev().filter(|&span| is_solid(span)) {
            if span.top < top {
                // What is thinner than the space under it is a bridge, a roof or an island.
                let is_open = top - span.top >= TALL_HOLLOW.min(roof);
                hollows.push(Hollow { bottom: span.top, top, sight: if is_open { FULL_SIGHT } else { 0 } });
            }
            roof += span.top - span.bottom;
            top = span.bottom;
        }
        if top > floor {
            hollows.push(Hollow { bottom: floor, top, sight: FULL_SIGHT });
        }
    });
    if hollows.items.iter().all(|hollow| hollow.sight > 0) {
        return;
    }
    let look_through = |from: &Hollow, to: &mut Hollow| {
        let opening = overlap(from.bottom..from.top, to.bottom..to.top);
        if to.sight >= from.sight || opening.is_empty() {
            return false;
        }
        let sight = from.sight - cell_size * FULL_SIGHT / (SIGHT_IN_HEIGHTS * (opening.end - opening.start));
        let is_better = sight > to.sight;
        to.sight = to.sight.max(sight);
        is_better
    };
    hollows.spread(|_, hollow| hollow.sight > 0, look_through);
    for (cell, profile) in cells.iter_mut().enumerate() {
        for cave in hollows.of(cell).iter().filter(|hollow| hollow.sight == 0) {
            *profile = filled(profile, cave);
        }
    }
}

/// The roof grows down through the cave, and takes the place of the span that is its floor.
fn filled(profile: &Profile, cave: &Hollow) -> Profile {
    let below = profile.spans().iter().find(|span| span.top == cave.bottom).expect("a cave has a floor");
    let outside = profile.spans().iter().filter(|span| span.top < cave.bottom || span.bottom >= cave.top);
    let grown = |&span: &Span| if span.bottom == cave.top { Span { bottom: below.bottom, ..span } } else { span };
    outside.map(grown).collect::<Profile>().in_biome(profile.biome())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{block::BlockRegistry, horizon::cells::place_of};

    #[test]
    fn a_tunnel_stays_open_as_far_as_its_height_allows_and_only_from_a_mouth() {
        let registry = BlockRegistry::default();
        let stone = registry.get("stone").unwrap();
        for (height, has_mouth) in (1..30).flat_map(|height| [(height, false), (height, true)]) {
            let ground = Profile::from_iter([Span::new(0..10, stone)]);
            let tunnel = ground.clone().with(Span::new(10 + height..100, stone));
            let cell_of = |cell| if has_mouth && place_of(cell).x == 0 { ground.clone() } else { tunnel.clone() };
            let mut cells: Vec<_> = (0..CELLS).map(cell_of).collect();
            close_caves(&mut cells, 4, 0, &registry.tables());
            for (x, profile) in (0..32).zip(&cells).skip(1) {
                let (depth, reach) = (x * 4, height * SIGHT_IN_HEIGHTS);
                if height >= TALL_HOLLOW || (has_mouth && depth < reach) {
                    assert_eq!(*profile, tunnel, "{height} high, {depth} deep");
                } else if !has_mouth || depth > reach + 8 {
                    assert_eq!(profile.spans(), [Span::new(0..100, stone)], "{height} high, {depth} deep");
                }
            }
        }
    }
}
