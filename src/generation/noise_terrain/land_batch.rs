//! The land at many places at once, for surveys. It equals [`Land::sample`] but for rounding.

use super::{
    land::{
        CONTINENTS, DRYNESS, FRACTAL_WEIGHTS, Fractals, HILLS, LOWEST_CLIFF_ALTITUDE, Land, MOUNTAIN_RANGES,
        NoiseField, OCTAVE_TURN, ORIGIN_REACH, RANGE_FOOT, RIDGE_WEIGHTS, RIDGES, RIVERS, Sample, Site, WOODS,
        next_octave,
    },
    lattice::STEP,
    perlin_batch::{LANES, Lanes, Offsets, PerlinTable},
};
use crate::simd::vectorized;
use bevy::math::{DVec2, IVec2, Vec2};

/// Up to [`LANES`] places.
struct Batch {
    first: DVec2,
    offsets: Offsets,
}

impl Batch {
    fn of(places: &[IVec2]) -> Self {
        let mut offsets = Offsets { xs: [0.0; LANES], ys: [0.0; LANES] };
        for ((x, y), &place) in offsets.xs.iter_mut().zip(&mut offsets.ys).zip(places) {
            (*x, *y) = (place - places[0]).as_vec2().into();
        }
        Self { first: places[0].as_dvec2(), offsets }
    }

    #[inline(always)]
    fn place(&self, lane: usize) -> DVec2 {
        self.first + DVec2::new(self.offsets.xs[lane].into(), self.offsets.ys[lane].into())
    }

    #[inline(always)]
    fn is_near_origin(&self) -> bool {
        (0..LANES).fold(false, |is_near, lane| is_near | (self.place(lane).length_squared() < ORIGIN_REACH.powi(2)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    All,
    HeightOnly,
}

impl Land {
    /// The closer the places lie together, the less is lost to rounding.
    pub fn samples(&self, places: &[IVec2]) -> Vec<Sample> {
        self.samples_in(places, Detail::All)
    }

    fn samples_in(&self, places: &[IVec2], detail: Detail) -> Vec<Sample> {
        let mut samples = Vec::with_capacity(places.len());
        for places in places.chunks(LANES) {
            let numbers = self.sample_batch(&Batch::of(places), detail);
            samples.extend(numbers[..places.len()].iter().copied().map(Sample::new));
        }
        samples
    }

    /// Each place on its own, with the slope that it has toward the east and the south.
    pub fn sites(&self, places: &[IVec2]) -> Vec<Site> {
        let samples = self.samples(places);
        let may_be_cliff = |&index: &usize| samples[index].altitude() > LOWEST_CLIFF_ALTITUDE;
        let high: Vec<_> = (0..places.len()).filter(may_be_cliff).collect();
        let [east, south] = IVec2::AXES.map(|axis| {
            let beside: Vec<_> = high.iter().map(|&index| places[index] + axis * STEP as i32).collect();
            self.samples_in(&beside, Detail::HeightOnly)
        });
        let mut slopes = vec![0.0; places.len()];
        for ((&index, east), south) in high.iter().zip(east).zip(south) {
            let rise = Vec2::new(east.height(), south.height()) - samples[index].height();
            slopes[index] = (rise / STEP as f32).length();
        }
        let sloped = places.iter().zip(samples).zip(slopes);
        sloped.map(|((place, sample), slope)| self.classify(place.x, place.y, sample, slope)).collect()
    }

    fn sample_batch(&self, batch: &Batch, detail: Detail) -> [[f32; 4]; LANES] {
        let fractal = |field: NoiseField| self.sum_octaves(batch, field, &FRACTAL_WEIGHTS, |value| value);
        let climate = |field: NoiseField| if detail == Detail::All { fractal(field) } else { [0.0; LANES] };
        let continents = fractal(CONTINENTS);
        let hills = fractal(HILLS);
        let mountain_ranges = fractal(MOUNTAIN_RANGES);
        let rivers = fractal(RIVERS);
        let dryness = climate(DRYNESS);
        let woods = climate(WOODS);
        let has_mountains = mountain_ranges.iter().any(|&value| f64::from(value) > RANGE_FOOT);
        let crest = |value: f32| (1.0 - value.abs()).powi(2);
        let ridges = if has_mountains { self.sum_octaves(batch, RIDGES, &RIDGE_WEIGHTS, crest) } else { [0.0; LANES] };
        vectorized(
            #[inline(always)]
            |_| {
                let fractals = |lane: usize| Fractals {
                    continents: continents[lane].into(),
                    hills: hills[lane].into(),
                    mountain_ranges: mountain_ranges[lane].into(),
                    rivers: rivers[lane].into(),
                    dryness: dryness[lane].into(),
                    woods: woods[lane].into(),
                };
                let mut samples = [[0.0; 4]; LANES];
                if batch.is_near_origin() {
                    for (lane, sample) in samples.iter_mut().enumerate() {
                        *sample = self.compose(batch.place(lane).length(), fractals(lane), || ridges[lane].into());
                    }
                } else {
                    // A constant distance spares a root and two divisions.
                    for (lane, sample) in samples.iter_mut().enumerate() {
                        *sample = self.compose(ORIGIN_REACH, fractals(lane), || ridges[lane].into());
                    }
                }
                samples
            },
        )
    }

    fn sum_octaves(&self, batch: &Batch, field: NoiseField, weights: &[f64], shape: impl Fn(f32) -> f32) -> Lanes {
        let noise = PerlinTable::of(&self.noise);
        vectorized(
            #[inline(always)]
            |_| {
                let mut origin = self.first_octave(batch.first, field);
                let mut turn = DVec2::X / field.wavelength;
                let mut sums = [0.0; LANES];
                for &weight in &weights[..field.octaves] {
                    let values = noise.get(origin, turn.as_vec2(), &batch.offsets);
                    for (sum, &value) in sums.iter_mut().zip(&values) {
                        *sum += shape(value) * weight as f32;
                    }
                    (origin, turn) = (next_octave(origin), OCTAVE_TURN.rotate(turn));
                }
                sums
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{block::BlockRegistry, coords::ChunkLayout, generation::SourceContext};

    fn site_alone(land: &Land, place: IVec2) -> Site {
        let here = land.sample(place.x, place.y);
        let rise_to = |other: IVec2| (land.sample(other.x, other.y).height() - here.height()) / STEP as f32;
        let slope = Vec2::from(IVec2::AXES.map(|axis| rise_to(place + axis * STEP as i32))).length();
        land.classify(place.x, place.y, here, slope)
    }

    #[test]
    fn batches_give_what_each_place_gives_alone_but_for_rounding() {
        let (mut rng, registry) = (fastrand::Rng::with_seed(36), BlockRegistry::default());
        let (mut count, mut unlike) = (0, 0);
        for (reach, width) in [(100, 64), (5000, 2048), (ChunkLayout::MAX_COORDINATE, 512)].repeat(10) {
            let (registry, layout, seed) = (registry.clone(), ChunkLayout::new(16, 256, 0), rng.u64(..));
            let land = Land::new(&SourceContext { registry, layout, seed, has_sky: true });
            let corner = IVec2::new(rng.i32(-reach..reach), rng.i32(-reach..reach));
            let places: Vec<_> =
                (0..rng.usize(..400)).map(|_| corner + IVec2::new(rng.i32(0..width), rng.i32(0..width))).collect();
            let (samples, sites) = (land.samples(&places), land.sites(&places));
            for (index, &place) in places.iter().enumerate() {
                assert!((samples[index].height() - land.sample(place.x, place.y).height()).abs() < 0.01, "at {place}");
                unlike += usize::from(sites[index] != site_alone(&land, place));
            }
            count += places.len();
        }
        assert!(unlike * 1000 < count, "{unlike} of {count} sites differ");
    }
}
