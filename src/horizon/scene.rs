//! A patch as it is to be drawn: its spans with their looks, and the light in the gaps between them.

use super::{
    cells::{CELLS, PerCell, Profiles, around, beside, overlap},
    looks::{Kind, Look, Looks},
};
use crate::{
    block::{Biome, Layer, Tables},
    coords::Face,
    generation::Span,
    storage::MAX_LIGHT,
};
use core::ops::Range;

/// What a world's meshes depend on, besides its blocks.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Style {
    pub floor: i32,
    pub ceiling: i32,
    pub has_sky: bool,
    pub has_occlusion: bool,
}

/// A span, with the numbers of its looks.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub bottom: i32,
    pub top: i32,
    pub look: u16,
    pub body: u16,
    pub kind: Kind,
    pub layer: Layer,
    /// The levels that sky light loses in each of its blocks.
    pub opacity: u8,
    pub is_post: bool,
}

impl Part {
    /// None if it does not show.
    #[inline]
    pub fn of(span: &Span, floor: i32, looks: &mut Looks, tables: &Tables) -> Option<Self> {
        let own = looks.number(span.block, tables);
        let body = if span.body == span.block { own } else { looks.number(span.body, tables) };
        let body = body.filter(|&body| looks.get(body).kind != Kind::Lamp);
        let look = own.or(body)?;
        let &Look { kind, layer, opacity, .. } = looks.get(look);
        // The sky would show through ground of ice.
        let is_ice = kind == Kind::Glass && span.bottom <= floor;
        let (kind, layer, opacity) =
            if is_ice { (Kind::Solid, Layer::Opaque, MAX_LIGHT) } else { (kind, layer, opacity) };
        let &Span { bottom, top, is_post, .. } = span;
        let opacity = if is_post { 0 } else { opacity };
        Some(Self { bottom, top, look, body: body.unwrap_or(look), kind, layer, opacity, is_post })
    }

    #[inline]
    pub fn heights(&self) -> Range<i32> {
        self.bottom..self.top
    }

    /// Whether it hides the faces that touch it.
    #[inline]
    pub fn is_opaque(&self) -> bool {
        matches!(self.kind, Kind::Solid | Kind::Foliage) && !self.is_post
    }
}

/// The space between two opaque parts. Glass, fluids and posts lie in it.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub bottom: i32,
    pub top: i32,
    /// At its top.
    pub sky: u8,
    /// The light of the nearest lamp, at the height `lamp_y`.
    pub glow: [u8; 3],
    lamp_y: i32,
}

impl Gap {
    #[inline]
    pub fn heights(&self) -> Range<i32> {
        self.bottom..self.top
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Levels {
    pub sky: u8,
    pub block: [u8; 3],
}

pub(super) struct Scene {
    pub cell_size: i32,
    pub style: Style,
    pub looks: Looks,
    /// From the bottom up.
    pub parts: PerCell<Part>,
    /// From the top down. The first reaches past the ceiling.
    pub gaps: PerCell<Gap>,
    pub biomes: Vec<Biome>,
}

impl Scene {
    pub fn new(cells: &Profiles, cell_size: i32, style: Style, tables: &Tables) -> Self {
        let mut looks = Looks::default();
        let parts = cells.filter_map(|span| Part::of(span, style.floor, &mut looks, tables));
        let mut gaps = PerCell::from_fn(CELLS, |cell, gaps| add_gaps(parts.of(cell), style, gaps));
        if looks.has_lamps {
            for cell in 0..CELLS {
                for item in gaps.range(cell) {
                    light_lamp(&mut gaps.items[item], parts.of(cell), cell_size, &looks);
                }
            }
            spread_light(&mut gaps, cell_size, style);
        } else {
            spread_sky(&mut gaps, cell_size, style);
        }
        Self { cell_size, style, looks, parts, gaps, biomes: cells.biomes.clone() }
    }

    #[inline]
    pub fn gap_at(&self, cell: usize, y: i32) -> Option<&Gap> {
        self.gaps.of(cell).iter().find(|gap| gap.heights().contains(&y))
    }

    /// The lowest gap that reaches above `y`, which is at most the ceiling.
    pub fn gap_above(&self, cell: usize, y: i32) -> &Gap {
        self.gaps.of(cell).iter().rfind(|gap| gap.top > y).expect("the first gap reaches past the ceiling")
    }

    /// The light at `y` in one of a cell's gaps. The sea bed darkens with depth, as it does in full detail.
    #[inline]
    pub fn light(&self, cell: usize, gap: &Gap, y: i32) -> Levels {
        let dimming_by = |part: &Part| {
            let above = overlap(part.heights(), y..gap.top);
            (above.end - above.start).max(0) * i32::from(part.opacity)
        };
        let dimming: i32 = self.parts.of(cell).iter().map(dimming_by).sum();
        Levels { sky: dimmed(gap.sky, dimming), block: all_dimmed(gap.glow, (y - gap.lamp_y).abs()) }
    }
}

fn sky_level(style: Style) -> u8 {
    if style.has_sky { MAX_LIGHT } else { 0 }
}

#[inline]
pub(super) fn dimmed(level: u8, loss: i32) -> u8 {
    (i32::from(level) - loss).max(0) as u8
}

#[inline]
fn all_dimmed([red, green, blue]: [u8; 3], loss: i32) -> [u8; 3] {
    [dimmed(red, loss), dimmed(green, loss), dimmed(blue, loss)]
}

#[inline]
fn brightest([red, green, blue]: [u8; 3]) -> u8 {
    red.max(green).max(blue)
}

/// The gaps of one cell, lit by the sky as if walls stood around it.
#[inline]
fn add_gaps(parts: &[Part], style: Style, gaps: &mut Vec<Gap>) {
    let mut add = |bottom: i32, top: i32, sky: u8| {
        if bottom < top {
            gaps.push(Gap { bottom, top, sky, glow: [0; 3], lamp_y: 0 });
        }
    };
    let (mut top, mut sky_at_top) = (style.ceiling + 1, sky_level(style));
    let mut sky = sky_at_top;
    for part in parts.iter().rev() {
        sky = dimmed(sky, (part.top - part.bottom) * i32::from(part.opacity));
        if part.is_opaque() {
            add(part.top, top, sky_at_top);
            (top, sky_at_top) = (part.bottom, sky);
        }
    }
    add(style.floor, top, sky_at_top);
}

/// Gives a gap the light of the brightest of its cell's parts that touch it.
fn light_lamp(gap: &mut Gap, parts: &[Part], cell_size: i32, looks: &Looks) {
    let touching = parts.iter().filter(|part| (gap.bottom..=gap.top + 1).contains(&part.top));
    let lamps = touching.map(|part| (looks.get(part.look).emission, part.top));
    let (emission, lamp_y) = lamps.max_by_key(|&(emission, _)| brightest(emission)).unwrap_or_default();
    // On average, a place in a cell is half its width from a lamp in it.
    (gap.glow, gap.lamp_y) = (all_dimmed(emission, cell_size / 2), lamp_y);
}

/// Lets sky light and the light of lamps into the gaps beside them, as far as they go.
fn spread_light(gaps: &mut PerCell<Gap>, cell_size: i32, style: Style) {
    let is_shaded = |gap: &Gap| gap.sky < sky_level(style);
    if !gaps.items.iter().any(|gap| is_shaded(gap) || gap.glow != [0; 3]) {
        return;
    }
    let mut borders_shade = [false; CELLS];
    for cell in (0..CELLS).filter(|&cell| gaps.of(cell).iter().any(is_shaded)) {
        Face::SIDES.into_iter().filter_map(|side| beside(cell, side)).for_each(|next| borders_shade[next] = true);
    }
    let is_source = |cell: usize, gap: &Gap| (borders_shade[cell] && gap.sky > 0) || gap.glow != [0; 3];
    gaps.spread(is_source, |from, to| pass_light(from, to, cell_size));
}

/// The fast twin of [`spread_light`], for a patch without lamps. A test holds both to the same levels.
///
/// Each shaded gap looks around, since they are few beside the lit ones.
fn spread_sky(gaps: &mut PerCell<Gap>, cell_size: i32, style: Style) {
    let most = sky_beside(sky_level(style), cell_size);
    let mut shaded = Vec::new();
    if gaps.items.iter().any(|gap| gap.sky < most) {
        for cell in 0..CELLS {
            shaded.extend(gaps.range(cell).filter(|&item| gaps.items[item].sky < most).map(|item| (cell, item)));
        }
    }
    let mut has_gained = true;
    while core::mem::take(&mut has_gained) {
        shaded.retain(|&(cell, item)| {
            let own = gaps.items[item];
            let mut brightest = 0;
            for next in around(cell) {
                for gap in gaps.of(next) {
                    let is_open = !overlap(gap.heights(), own.heights()).is_empty();
                    brightest = u8::max(brightest, if is_open { gap.sky } else { 0 });
                }
            }
            let sky = own.sky.max(sky_beside(brightest, cell_size));
            has_gained |= sky > own.sky;
            gaps.items[item].sky = sky;
            sky < most
        });
    }
}

/// What reaches the next cell of so much sky light.
#[inline]
fn sky_beside(sky: u8, cell_size: i32) -> u8 {
    // Open sky reaches the edge of its cell undimmed.
    dimmed(sky, if sky == MAX_LIGHT { cell_size / 2 } else { cell_size })
}

/// Lets light into a gap of the next cell. Returns whether that brightened it.
#[inline]
fn pass_light(from: &Gap, to: &mut Gap, cell_size: i32) -> bool {
    if overlap(from.heights(), to.heights()).is_empty() {
        return false;
    }
    let sky = sky_beside(from.sky, cell_size);
    let glow = all_dimmed(from.glow, cell_size);
    let (gains_sky, gains_glow) = (sky > to.sky, brightest(glow) > brightest(to.glow));
    to.sky = to.sky.max(sky);
    if gains_glow {
        (to.glow, to.lamp_y) = (glow, from.lamp_y);
    }
    gains_sky || gains_glow
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sky_light_spreads_alone_as_it_does_beside_lamps() {
        let style = Style { floor: 0, ceiling: 32, has_sky: true, has_occlusion: true };
        for seed in 0..20 {
            let random_gaps = || {
                let mut rng = fastrand::Rng::with_seed(seed);
                PerCell::from_fn(CELLS, |_, gaps| {
                    let mut top = style.ceiling + 1;
                    let mut sky = MAX_LIGHT;
                    while top > style.floor {
                        let bottom = top - rng.i32(1..14);
                        gaps.push(Gap { bottom, top, sky, glow: [0; 3], lamp_y: 0 });
                        top = bottom - rng.i32(1..9);
                        sky = dimmed(sky, rng.i32(0..30));
                    }
                })
            };
            let (mut fast, mut slow, cell_size) = (random_gaps(), random_gaps(), 2 << (seed % 5));
            spread_sky(&mut fast, cell_size, style);
            spread_light(&mut slow, cell_size, style);
            assert!(fast.items.iter().zip(&slow.items).all(|(fast, slow)| fast.sky == slow.sky), "seed {seed}");
        }
    }
}
