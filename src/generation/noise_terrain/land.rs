//! The height and climate of the land.

use super::{
    lattice::{Lattice, STEP, blend},
    perlin::Perlin,
};
use crate::{
    coords::{ColumnPos, LAYER_CELLS, cell_x, cell_z},
    generation::SourceContext,
    simd::floor,
    split_mix::hash,
};
use bevy::math::{DVec2, Vec2, Vec4};
use noise::NoiseFn;

pub(super) const SEA_LEVEL: i32 = 64;
pub(super) const HIGHEST_PEAK: i32 = 189;
/// The least room between a peak and the world's ceiling.
const HEADROOM: i32 = 12;
/// Land at this altitude or lower has no cliffs, so its slope does not matter.
pub(super) const LOWEST_CLIFF_ALTITUDE: f32 = 0.1;
/// Mountains begin where their field passes this.
pub(super) const RANGE_FOOT: f64 = -0.02;
/// From this distance on, the origin does not shape the land.
pub(super) const ORIGIN_REACH: f64 = 300.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Region {
    Ocean,
    Beach,
    Plains,
    Forest,
    Desert,
    Mountains,
    SnowyPeaks,
}

/// The land at one x and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Site {
    /// The first height above the ground.
    pub height: i32,
    pub region: Region,
    /// Too steep for soil.
    pub is_cliff: bool,
}

/// The sites of a column, x running fastest.
pub(super) type Sites = [Site; LAYER_CELLS];

/// The smooth quantities that decide a [`Site`]. They share a vector, so that they are blended together.
#[derive(Clone, Copy)]
pub(super) struct Sample(Vec4);

impl Sample {
    #[inline(always)]
    pub fn new(numbers: [f32; 4]) -> Self {
        Self(Vec4::from_array(numbers))
    }

    /// The height of the ground, in blocks.
    pub fn height(self) -> f32 {
        self.0.x
    }

    /// How far up a mountain it is, from 0 to 1.
    pub fn altitude(self) -> f32 {
        self.0.y
    }

    fn dryness(self) -> f32 {
        self.0.z
    }

    fn woodedness(self) -> f32 {
        self.0.w
    }

    #[inline(always)]
    fn blend(self, to: Self, blocks: usize) -> Self {
        Self(blend(self.0, to.0, blocks))
    }
}

/// One use of the noise: a sum of octaves.
#[derive(Clone, Copy)]
pub(super) struct NoiseField {
    /// Decides where in the noise it starts, so that fields are unrelated.
    number: u32,
    /// Of the first octave, in blocks. Each further octave has half.
    pub wavelength: f64,
    pub octaves: usize,
}

pub(super) const CONTINENTS: NoiseField = NoiseField { number: 0, wavelength: 1100.0, octaves: 4 };
pub(super) const HILLS: NoiseField = NoiseField { number: 1, wavelength: 110.0, octaves: 3 };
pub(super) const MOUNTAIN_RANGES: NoiseField = NoiseField { number: 2, wavelength: 750.0, octaves: 2 };
pub(super) const RIDGES: NoiseField = NoiseField { number: 3, wavelength: 330.0, octaves: 5 };
pub(super) const RIVERS: NoiseField = NoiseField { number: 4, wavelength: 620.0, octaves: 3 };
pub(super) const DRYNESS: NoiseField = NoiseField { number: 5, wavelength: 800.0, octaves: 2 };
pub(super) const WOODS: NoiseField = NoiseField { number: 6, wavelength: 260.0, octaves: 2 };

/// The distance in the noise between the starts of two fields.
const FIELD_SPACING: f64 = 37.37;
/// Takes a point from one octave to the next: a turn, and a scale of 2.
pub(super) const OCTAVE_TURN: DVec2 = DVec2::new(1.6, 1.2);
const OCTAVE_SHIFT: f64 = 11.1;
pub(super) const FRACTAL_WEIGHTS: [f64; 4] = [0.6, 0.3, 0.15, 0.08];
pub(super) const RIDGE_WEIGHTS: [f64; 5] = [0.54, 0.26, 0.13, 0.05, 0.02];

/// The rolling fields at one place.
pub(super) struct Fractals {
    pub continents: f64,
    pub hills: f64,
    pub mountain_ranges: f64,
    pub rivers: f64,
    pub dryness: f64,
    pub woods: f64,
}

/// Tests and benchmarks put the `noise` crate's own Perlin noise in the place of `N`.
pub(super) struct Land<N = Perlin> {
    pub noise: N,
    seed: u64,
    /// Where the world's origin lies in the noise.
    offset: DVec2,
    highest: i32,
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
#[inline(always)]
fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Each octave is turned, to hide the grid of the noise.
#[inline(always)]
pub(super) fn next_octave(point: DVec2) -> DVec2 {
    OCTAVE_TURN.rotate(point) + OCTAVE_SHIFT
}

impl Land {
    pub fn new(context: &SourceContext) -> Self {
        Self::with_noise(context, Perlin::new)
    }
}

impl<N: NoiseFn<f64, 2>> Land<N> {
    pub fn with_noise(context: &SourceContext, noise_from_seed: impl FnOnce(u32) -> N) -> Self {
        /// Scales 16 random bits to the 256 units after which the noise repeats.
        const OFFSET_STEPS_PER_UNIT: f64 = 256.0;

        let seed = context.seed();
        let bits = hash(seed, 0, 0);
        let offset_x = bits as u16;
        let offset_z = (bits >> u16::BITS) as u16;
        let noise_seed = (bits >> u32::BITS) as u32;
        Self {
            noise: noise_from_seed(noise_seed),
            seed,
            offset: DVec2::new(offset_x.into(), offset_z.into()) / OFFSET_STEPS_PER_UNIT,
            highest: HIGHEST_PEAK.min(context.y_range().end - HEADROOM),
        }
    }

    /// Where a place lies in the noise.
    #[inline(always)]
    pub fn first_octave(&self, at: DVec2, field: NoiseField) -> DVec2 {
        at / field.wavelength + self.offset + f64::from(field.number) * FIELD_SPACING
    }

    /// Successive octaves of one field, without end.
    fn octaves(&self, at: DVec2, field: NoiseField) -> impl Iterator<Item = f64> {
        let points = core::iter::successors(Some(self.first_octave(at, field)), |&point| Some(next_octave(point)));
        points.map(|point| self.noise.get(point.to_array()))
    }

    /// Rolling noise around zero.
    fn fractal(&self, at: DVec2, field: NoiseField) -> f64 {
        let octaves = self.octaves(at, field).zip(FRACTAL_WEIGHTS).take(field.octaves);
        octaves.map(|(value, weight)| value * weight).sum()
    }

    /// Noise from 0 to 1, with a sharp crest wherever an octave crosses zero.
    fn ridged(&self, at: DVec2, field: NoiseField) -> f64 {
        let octaves = self.octaves(at, field).zip(RIDGE_WEIGHTS).take(field.octaves);
        octaves.map(|(value, weight)| (1.0 - value.abs()).powi(2) * weight).sum()
    }

    pub fn sample(&self, x: i32, z: i32) -> Sample {
        let at = DVec2::new(x.into(), z.into());
        let fractals = Fractals {
            continents: self.fractal(at, CONTINENTS),
            hills: self.fractal(at, HILLS),
            mountain_ranges: self.fractal(at, MOUNTAIN_RANGES),
            rivers: self.fractal(at, RIVERS),
            dryness: self.fractal(at, DRYNESS),
            woods: self.fractal(at, WOODS),
        };
        Sample::new(self.compose(at.length(), fractals, || self.ridged(at, RIDGES)))
    }

    /// The numbers of a [`Sample`], which as a vector would keep a loop over places from becoming vector instructions.
    ///
    /// Until the last step, heights here count from the sea's surface.
    #[inline(always)]
    pub fn compose(&self, from_origin: f64, fractals: Fractals, ridges: impl FnOnce() -> f64) -> [f32; 4] {
        const LAND_BIAS: f64 = 0.12;
        const CONTINENT_AT_ORIGIN: f64 = 0.13;
        const OCEAN_DEPTH: f64 = 70.0;
        const LOWLAND_HEIGHT: f64 = 20.0;
        const RIVER_BED: f64 = -4.0;

        // It is 0 near the origin, which keeps the land there low, green and above the sea.
        let away = smoothstep(40.0, ORIGIN_REACH, from_origin);

        // The coast is where this crosses zero.
        let continent = (fractals.continents + LAND_BIAS) * away + CONTINENT_AT_ORIGIN * (1.0 - away);
        let inland = smoothstep(0.0, 0.12, continent);
        let base = continent * if continent < 0.0 { OCEAN_DEPTH } else { LOWLAND_HEIGHT };
        let hills = fractals.hills * (3.0 + 8.0 * inland);
        let lowland = base + hills + 3.0 * inland;

        let in_range = smoothstep(RANGE_FOOT, 0.34, fractals.mountain_ranges);
        let on_land = smoothstep(-0.02, 0.16, continent);
        let mountainous = in_range * on_land * away;
        // The test only spares the five octaves.
        let altitude = if mountainous > 0.0 { mountainous * ridges() } else { 0.0 };
        let room_for_peaks = f64::from(self.highest - SEA_LEVEL - 6).max(0.0);
        let mut height = lowland + altitude * room_for_peaks * 1.05;

        // Rivers follow the zeros of their field, and stay out of mountains and away from the origin.
        let near_river = 1.0 - smoothstep(0.004, 0.07, fractals.rivers.abs());
        let below_mountains = 1.0 - smoothstep(0.02, 0.3, altitude);
        let valley = near_river * below_mountains;
        let clear_of_origin = smoothstep(16.0, 70.0, from_origin);
        height += (height.min(RIVER_BED) - height) * valley * clear_of_origin;

        let dryness = fractals.dryness * away;
        let woodedness = fractals.woods;
        [(height + f64::from(SEA_LEVEL)) as f32, altitude as f32, dryness as f32, woodedness as f32]
    }

    /// `slope` is in blocks up for each block across.
    #[inline(always)]
    pub fn classify(&self, x: i32, z: i32, sample: Sample, slope: f32) -> Site {
        const OCEAN_BELOW: f32 = SEA_LEVEL as f32 - 2.0;
        const BEACH_BELOW: f32 = SEA_LEVEL as f32 + 1.4;
        const SNOW_ALTITUDE: f32 = 0.52;
        const MOUNTAIN_ALTITUDE: f32 = 0.17;
        const DESERT_DRYNESS: f32 = 0.22;
        const FOREST_WOODEDNESS: f32 = 0.02;

        let height = sample.height();
        let altitude = sample.altitude();
        let dryness = sample.dryness();
        let woodedness = sample.woodedness();
        // From -0.5 to 0.5. It frays the borders between regions.
        let jitter = f32::from(hash(self.seed, x, z) as u8) / f32::from(u8::MAX) - 0.5;
        // Woodedness also serves as a slow noise that makes the snow line and the beaches wander.
        let region = if height < OCEAN_BELOW {
            Region::Ocean
        } else if altitude + jitter * 0.03 + woodedness * 0.15 > SNOW_ALTITUDE {
            Region::SnowyPeaks
        } else if altitude + jitter * 0.02 > MOUNTAIN_ALTITUDE {
            Region::Mountains
        } else if dryness + jitter * 0.008 - altitude > DESERT_DRYNESS {
            Region::Desert
        } else if height + woodedness * 2.0 < BEACH_BELOW {
            Region::Beach
        } else if woodedness - dryness * 0.5 > FOREST_WOODEDNESS {
            Region::Forest
        } else {
            Region::Plains
        };
        // Soil holds to ever gentler slopes on the way up, until snow takes its place.
        let steepest_covered = if region == Region::SnowyPeaks { 1.3 } else { 1.35 - altitude * 1.7 };
        let is_cliff = altitude > LOWEST_CLIFF_ALTITUDE && slope + jitter * 0.2 > steepest_covered;
        Site { height: floor(height).min(self.highest), region, is_cliff }
    }

    /// A whole column, interpolated from every fourth block.
    pub fn column(&self, pos: ColumnPos) -> Sites {
        let corner = pos.corner(0);
        let lattice = Lattice::sample(|x, z| self.sample(corner.x + x, corner.z + z));
        core::array::from_fn(|shaft| {
            let x = cell_x(shaft);
            let z = cell_z(shaft);
            self.site_between(lattice.corners(x / STEP, z / STEP), corner.x + x as i32, corner.z + z as i32)
        })
    }

    /// One place as its column has it, from the [corners](Lattice::corners) of its square.
    #[inline(always)]
    pub fn site_between(&self, corners: [Sample; 4], x: i32, z: i32) -> Site {
        let [north_west, north_east, south_west, south_east] = corners;
        let (along_x, along_z) = (x.rem_euclid(STEP as i32) as usize, z.rem_euclid(STEP as i32) as usize);
        let north = north_west.blend(north_east, along_x);
        let south = south_west.blend(south_east, along_x);
        let rise = Vec2::new(north_east.height() - north_west.height(), south.height() - north.height());
        let slope = rise.length() / STEP as f32;
        self.classify(x, z, north.blend(south, along_z), slope)
    }
}
