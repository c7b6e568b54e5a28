//! Makes one profile of several that lie side by side.

use super::{looks::Kind, measuring::BODY_DEPTH};
use crate::{
    block::Tables,
    generation::{Profile, Span},
};
use smallvec::SmallVec;

/// What each of the merged profiles stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Width {
    /// A single shaft. One that holds up leaves alone is a trunk.
    Block,
    Cell,
}

/// It has something at every height at which any of them has, so a thin tower or a narrow bridge stays in sight.
pub(super) fn merge(profiles: &[Profile], width: Width, tables: &Tables) -> Profile {
    if profiles.windows(2).all(|pair| pair[0] == pair[1]) {
        return profiles.first().cloned().unwrap_or_default();
    }
    let with_kind = |span: &Span| Some((*span, Kind::of(span.block, tables)?));
    let spans: SmallVec<[(Span, Kind); 16]> = profiles.iter().flat_map(Profile::spans).filter_map(with_kind).collect();
    let mut heights: SmallVec<[i32; 32]> = spans.iter().flat_map(|(span, _)| [span.bottom, span.top]).collect();
    heights.sort_unstable();
    heights.dedup();

    let mut from_above: SmallVec<[(Span, Kind); 8]> = SmallVec::new();
    // The bottom of the span that gave the lowest merged one its body.
    let mut body_bottom = i32::MIN;
    for pair in heights.windows(2).rev() {
        let (bottom, top) = (pair[0], pair[1]);
        let here = || spans.iter().filter(move |(span, _)| span.bottom <= bottom && top <= span.top);
        let count = |wanted: Kind| here().filter(|(span, kind)| *kind == wanted && !span.is_post).count();
        let (solids, leaves) = (count(Kind::Solid), count(Kind::Foliage));
        // Of spans of one kind, one that ends here has the right block on top.
        let preference = |(span, kind): &(Span, Kind)| {
            (rank(span, *kind, leaves >= solids), span.top == top, span.top - span.bottom)
        };
        let Some((span, kind)) = here().copied().max_by_key(preference) else { continue };

        let above = from_above.last_mut().filter(|(above, _)| above.bottom == top);
        let bears_crown = above.as_deref().is_some_and(|(above, kind)| *kind == Kind::Foliage || above.is_post);
        let is_post = span.is_post || (width == Width::Block && kind == Kind::Solid && solids == 1 && bears_crown);
        match above {
            Some((above, its_kind)) if *its_kind == kind && above.is_post == is_post => {
                above.bottom = bottom;
                // Otherwise a thin roof would colour the walls under it.
                if body_bottom >= top && above.top - top < BODY_DEPTH {
                    (above.body, body_bottom) = (span.body, span.bottom);
                }
            }
            _ => {
                from_above.push((Span { bottom, top, is_post, ..span }, kind));
                body_bottom = span.bottom;
            }
        }
    }
    let highest = profiles.iter().max_by_key(|profile| profile.spans().last().map(|span| span.top));
    let biome = highest.expect("they differ, so there are some").biome();
    from_above.iter().rev().map(|&(span, _)| span).collect::<Profile>().in_biome(biome)
}

/// The highest shows where several share a height. A crown hides the trunk in it, but a bush does not hide a cliff.
fn rank(span: &Span, kind: Kind, is_mostly_leaves: bool) -> u8 {
    match kind {
        Kind::Lamp => 0,
        Kind::Fluid => 1,
        Kind::Glass => 2,
        Kind::Solid if span.is_post => 3,
        Kind::Foliage if !is_mostly_leaves => 4,
        Kind::Solid => 5,
        Kind::Foliage => 6,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::block::BlockRegistry;

    #[test]
    fn a_trunk_becomes_a_post_and_a_tower_fills_its_cell() {
        let registry = BlockRegistry::default();
        let [grass, log, leaves] = ["grass", "log", "leaves"].map(|name| registry.get(name).unwrap());
        let tables = registry.tables();
        let (ground, crown) = (Span::new(0..10, grass), Span::new(14..18, leaves));
        let meadow = Profile::from_iter([ground]);
        let (shade, pole) = (meadow.clone().with(crown), Profile::from_iter([Span::new(0..16, log)]));

        let tree = merge(&[shade.clone(), pole.clone().with(crown), shade, meadow.clone()], Width::Block, &tables);
        assert_eq!(tree.spans(), [ground, Span::post(10..14, log), crown]);
        assert_eq!(merge(&[meadow.clone(), tree.clone()], Width::Cell, &tables), tree);
        assert_eq!(merge(&[meadow, pole.clone()], Width::Block, &tables), pole);
    }

    #[test]
    fn a_wall_keeps_its_colour_under_a_roof_that_is_thinner_than_a_body_lies_deep() {
        let registry = BlockRegistry::default();
        let [grass, bricks, planks] = ["grass", "bricks", "planks"].map(|name| registry.get(name).unwrap());
        for thickness in 1..2 * BODY_DEPTH {
            let room = Profile::from_iter([Span::new(0..10, grass), Span::new(20..20 + thickness, planks)]);
            let wall = Profile::from_iter([Span::new(0..20, bricks)]);
            let body = if thickness < BODY_DEPTH { bricks } else { planks };
            let house = merge(&[room, wall], Width::Block, &registry.tables());
            assert_eq!(house.spans(), [Span::new(0..20 + thickness, planks).over(body)]);
        }
    }

    #[test]
    fn it_has_something_exactly_where_any_of_them_has() {
        let registry = BlockRegistry::default();
        let blocks = ["stone", "leaves", "glass", "water"].map(|name| registry.get(name).unwrap());
        let mut rng = fastrand::Rng::with_seed(6);
        let has = |profile: &Profile, y: i32| profile.spans().iter().any(|span| (span.bottom..span.top).contains(&y));
        for _ in 0..500 {
            let profiles = [(); 4].map(|()| {
                let bottom = rng.i32(0..30);
                Profile::from_iter([Span::new(bottom..bottom + rng.i32(0..10), blocks[rng.usize(..4)])])
            });
            let merged = merge(&profiles, Width::Block, &registry.tables());
            assert!((0..40).all(|y| has(&merged, y) == profiles.iter().any(|profile| has(profile, y))));
        }
    }
}
