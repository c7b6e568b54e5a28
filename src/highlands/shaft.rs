//! The solid spans at one x and z: the ground, the face of a cliff, and an arch.

use super::{
    arches::Arch,
    climate::{Cover, Region},
    land::{Land, Sample},
    lattice::{Between, Lattice, Square},
    noise::mix,
    strata::{bed_at, uplift},
};
use crate::{
    coords::{ColumnPos, LAYER_CELLS, TILE, cell_x, cell_z},
    simd::floor,
};
use smallvec::{SmallVec, smallvec};

/// No face is set back farther than this.
const DEEPEST_RECESS: f32 = 13.0;
/// This near to the plateau's edge nothing overhangs, or the top of a thin stack could come loose.
const LIP: f32 = 2.0;

/// Land from `bottom` up to, but not including, `top`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub bottom: i32,
    pub top: i32,
    pub cover: Cover,
    /// The blocks of soil under the cover.
    pub soil: i32,
}

impl Span {
    pub fn bare(bottom: i32, top: i32) -> Self {
        Self { bottom, top, cover: Cover::Bare, soil: 0 }
    }
}

/// The land at one x and z, before caves.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Shaft {
    /// From the bottom up, with air between them. The first starts at or under the world's floor.
    pub spans: SmallVec<[Span; 2]>,
    /// The first height above the ground, whether or not a plateau stands on it.
    pub ground: i32,
    pub region: Region,
    pub uplift: i32,
    pub is_arid: bool,
    pub roughness: f32,
}

impl Shaft {
    pub fn highest(&self) -> Span {
        *self.spans.last().expect("there is always ground")
    }

    /// Joins it with those that it touches, under the cover of the highest.
    fn add(&mut self, new: Span) {
        let first = self.spans.partition_point(|span| span.top < new.bottom);
        let end = self.spans.partition_point(|span| span.bottom <= new.top);
        let joined = self.spans.drain(first..end).fold(new, |joined, span| Span {
            bottom: joined.bottom.min(span.bottom),
            ..if span.top >= joined.top { span } else { joined }
        });
        self.spans.insert(first, joined);
    }
}

impl Land {
    /// The shafts of a column, x running fastest.
    pub fn column(&self, pos: ColumnPos) -> Vec<Shaft> {
        let corner = pos.corner(0);
        let lattice = Lattice::new(pos, |x, z| self.sample(x, z));
        let arch = self.arch_near(corner.x + TILE / 2, corner.z + TILE / 2, TILE / 2);
        let shaft_at = |shaft: usize| {
            let (x, z) = (corner.x + cell_x(shaft) as i32, corner.z + cell_z(shaft) as i32);
            self.shaft_between(&lattice.around(shaft), x, z, arch.as_ref())
        };
        (0..LAYER_CELLS).map(shaft_at).collect()
    }

    /// One place on its own, exactly as its column has it. It takes three or four samples.
    pub fn shaft(&self, x: i32, z: i32) -> (Shaft, Sample) {
        let square = Square::new(x, z, |x, z| self.sample(x, z));
        let place = square.place();
        (self.shaft_between(&place, x, z, self.arch_near(x, z, 0).as_ref()), place.value())
    }

    #[inline]
    fn shaft_between(&self, place: &Between<Sample>, x: i32, z: i32, arch: Option<&Arch>) -> Shaft {
        let sample = place.value();
        let roughness = self.noise.roughness(x, z);
        let surface = |bottom: i32, height: f32, slope: f32| {
            // Steeper land is rougher, which breaks up the even steps that a smooth slope would have.
            let top = floor(height + roughness * (0.55 + slope * 2.1).min(3.2));
            let climate = self.climate(&sample, top, roughness);
            let soil = if slope < 0.6 { 3 } else { 1 };
            (Span { bottom, top, cover: climate.cover(slope, roughness), soil }, climate.region)
        };
        let (ground, region) = surface(i32::MIN, sample.ground, place.slope(|sample| sample.ground));
        let mut shaft = Shaft {
            spans: smallvec![ground],
            ground: ground.top,
            region,
            uplift: uplift(&sample),
            is_arid: sample.aridity + roughness * 0.25 > 0.5,
            roughness,
        };
        if sample.inside > 0.0 {
            let (plateau, region) = surface(ground.top, sample.plateau, place.slope(|sample| sample.plateau));
            add_plateau(&mut shaft, plateau, &sample, place.slope(|sample| sample.inside));
            if shaft.highest().top == plateau.top {
                shaft.region = region;
            }
        }
        if let Some(span) = arch.and_then(|arch| arch.span(x, z, &shaft)) {
            shaft.add(span);
        }
        shaft
    }
}

/// Adds what the cliff's face leaves of `plateau`. `steepness` is how fast `sample.inside` changes.
fn add_plateau(shaft: &mut Shaft, plateau: Span, sample: &Sample, steepness: f32) {
    let height = plateau.top - plateau.bottom;
    if height <= 0 {
        return;
    }
    // In true blocks from the edge. It grows large in the middle of a stack, so that the stack keeps its stem.
    let depth = sample.inside / steepness.clamp(0.05, 1.4);
    if depth > DEEPEST_RECESS {
        shaft.add(plateau);
        return;
    }
    let (uplift, fluting) = (shaft.uplift, (0.8 + shaft.roughness * 1.6).max(0.0));
    let is_solid = |y: i32| {
        let up = (y - plateau.bottom) as f32 * 3.0 / height as f32;
        let knot = up as usize;
        let recess = mix(sample.recesses[knot], sample.recesses[knot + 1], up - knot as f32);
        depth > recess + fluting + bed_at(y, uplift).wear()
    };
    let mut bottom = plateau.bottom;
    while bottom < plateau.top {
        let top = (bottom..plateau.top).find(|&y| !is_solid(y)).unwrap_or(plateau.top);
        // A single block over air might hang from nothing.
        let thinnest = if bottom == plateau.bottom { 1 } else { 2 };
        if top - bottom >= thinnest {
            // Soil thins out towards the lip.
            let lip = Span { bottom, soil: plateau.soil.min(1), ..plateau };
            shaft.add(if top == plateau.top { lip } else { Span::bare(bottom, top) });
        }
        if sample.inside < LIP {
            break;
        }
        bottom = top + 1;
    }
}
