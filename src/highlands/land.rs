//! The large shapes: seas, rivers, ranges and plateaus.
//!
//! The land is two surfaces. The *ground* is everywhere. A *plateau* lies over part of it, and ends in cliffs. Rivers
//! push back both the mountains and the plateaus, which gives glens and gorges.

use super::noise::{Field, Noise, ease, mix, ramp, smoothstep};
use crate::{generation::SourceContext, settings::HighlandsSettings};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;

pub(super) const SEA_LEVEL: i32 = 64;
/// The least room between a peak and the world's ceiling.
const HEADROOM: i32 = 8;

const WARP: [Field; 2] = [Field::new(0, 210.0, 2), Field::new(1, 210.0, 2)];
const CONTINENTS: Field = Field::new(2, 1700.0, 4);
const RIVERS: Field = Field::new(3, 1000.0, 2).with_gain(0.4);
const WARMTH: Field = Field::new(4, 1300.0, 2);
const WETNESS: Field = Field::new(5, 520.0, 2);
const RANGES: Field = Field::new(6, 1200.0, 2);
const RIDGES: Field = Field::new(7, 400.0, 6).with_gain(0.53);
const HILLS: Field = Field::new(8, 130.0, 5).with_gain(0.52);
const UPLANDS: Field = Field::new(9, 640.0, 2);
const PLATEAUS: Field = Field::new(10, 250.0, 5).with_gain(0.52);
const SCREE: Field = Field::new(11, 170.0, 1);
const WOODS: Field = Field::new(12, 190.0, 2);
const KNOLLS: Field = Field::new(17, 17.0, 2).with_gain(0.55);
/// For the foot, the waist, the shoulder and the lip of a cliff: the noise, its mean depth and its spread.
const RECESSES: [(Field, f32, f32); 4] = [
    (Field::new(13, 17.0, 1), 1.5, 3.0),
    (Field::new(14, 29.0, 1), 5.5, 10.0),
    (Field::new(15, 21.0, 1), 4.5, 8.0),
    (Field::new(16, 13.0, 1), 3.0, 4.0),
];
/// Farther than this from a cliff, its face is not sampled.
const NEAR_A_CLIFF: Range<f32> = -12.0..32.0;

/// The smooth quantities that decide the land at one x and z.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sample {
    /// The heights of the two surfaces.
    pub ground: f32,
    pub plateau: f32,
    /// About how many blocks it lies inside the plateau. Negative outside.
    pub inside: f32,
    /// How far up a mountain it is, from 0 to about 1.
    pub altitude: f32,
    pub warmth: f32,
    pub wetness: f32,
    /// From 0 to 1. Canyons begin at a half.
    pub aridity: f32,
    pub woods: f32,
    /// How many blocks the cliff's face is set back, at four heights from its foot to its lip.
    pub recesses: [f32; 4],
}

pub(super) struct Land {
    pub noise: Noise,
    pub seed: u64,
    pub heights: Range<i32>,
    pub settings: HighlandsSettings,
    /// The most that anything rises above the sea.
    room: f32,
    pub mountain_height: f32,
    cliff_height: f32,
}

impl Land {
    pub fn new(context: &SourceContext, settings: HighlandsSettings) -> Self {
        let room = (context.y_range().end - HEADROOM - SEA_LEVEL).max(16) as f32;
        Self {
            noise: Noise::new(context.seed()),
            seed: context.seed(),
            heights: context.y_range(),
            settings,
            room,
            mountain_height: (settings.mountain_height as f32).min(room * 0.82),
            cliff_height: (settings.cliff_height as f32).min(room * 0.5),
        }
    }

    /// Until the last step, heights here count from the sea's surface.
    pub fn sample(&self, x: i32, z: i32) -> Sample {
        let noise = self.noise;
        let here = [f64::from(x), f64::from(z)];
        let from_origin = (here[0] * here[0] + here[1] * here[1]).sqrt() as f32;
        // It is 0 near the origin, which keeps the land there low, mild and dry.
        let away = smoothstep(30.0, 260.0, from_origin);
        let scale = self.settings.scale_percent as f32 / 100.0;
        // The wide fields are read through a warp, which makes rivers meander and ridges bend.
        let warped = |axis: usize| (here[axis] + f64::from(noise.fractal(WARP[axis], here) * 42.0)) / f64::from(scale);
        let wide = [warped(0), warped(1)];

        // The coast is where this crosses zero.
        let continent = mix(0.2, noise.fractal(CONTINENTS, wide) + 0.24, away);
        // Rivers follow the zeros of their field, and this is about the distance to one.
        let to_river = noise.fractal(RIVERS, wide).abs() * 800.0 * scale;
        let to_river = mix(110.0, to_river, smoothstep(10.0, 120.0, from_origin));
        let warmth = noise.fractal(WARMTH, wide) * away;
        let wetness = noise.fractal(WETNESS, wide);
        let aridity = smoothstep(0.3, 0.42, warmth - wetness * 0.25);
        let hills = noise.fractal(HILLS, here);

        let in_range = smoothstep(-0.2, 0.38, noise.fractal(RANGES, wide) - warmth * 0.35);
        let mountainous = in_range * smoothstep(-0.05, 0.3, continent) * smoothstep(-10.0, 170.0, to_river) * away;
        // The test only spares the six octaves.
        let altitude = if mountainous > 0.0 { mountainous * mix(0.06, 1.0, self.ridges(wide)) } else { 0.0 };
        let body = lowland(continent, hills * mix(0.4, 1.0, away), to_river) + altitude * self.mountain_height;

        let upland = noise.fractal(UPLANDS, wide);
        let out_at_sea = (continent + 0.08).min(0.0);
        let inside = (noise.fractal(PLATEAUS, here) + upland * 0.5 - 0.1 + aridity * 0.1 + out_at_sea * 2.2) * 120.0;
        let inside = inside.min(to_river * 0.8 - 16.0 + hills * 22.0) - (1.0 - away) * (1.0 - away) * 90.0;
        // High on a mountain, cliffs shrink to bands of crags.
        let share_of_cliff = 0.62 + 0.38 * ramp(-0.3, 0.3, upland) + aridity * 0.15;
        let cliff = self.cliff_height * share_of_cliff * (1.0 - 0.8 * smoothstep(0.08, 0.5, altitude));

        // Scree leans on every cliff that stands on land. In places it reaches the top, and makes a way up.
        let is_a_way_up = smoothstep(0.12, 0.5, noise.fractal(SCREE, here) * (1.0 - aridity));
        let scree = mix(0.24, 1.0, is_a_way_up) * smoothstep(-8.0, 3.0, body);
        let climb = ramp(-14.0 - 34.0 * scree, 3.0, inside);
        let ground = body + cliff * scree * climb * mix(climb, ease(climb), scree);

        let second_step = smoothstep(0.0, 6.0, inside - 30.0 + hills * 26.0) * (0.12 + 0.3 * aridity);
        let dome = 0.14 * smoothstep(-4.0, 26.0, inside);
        let plateau = mix(body.max(0.0), body, 0.3) + cliff * (1.0 + second_step + dome) - 2.0;

        // Every slope is lumpy, and scree and mountainsides the most.
        let knolls = noise.fractal(KNOLLS, here);
        let lumpiness = (1.0 + 8.0 * scree * climb * (1.2 - climb) + altitude * 5.0) * mix(0.4, 1.0, away);

        Sample {
            ground: self.under_the_ceiling(ground + knolls * lumpiness),
            plateau: self.under_the_ceiling(plateau + knolls * (1.4 + altitude * 5.0)),
            inside,
            altitude,
            warmth,
            wetness,
            aridity,
            woods: noise.fractal(WOODS, here),
            recesses: RECESSES.map(|(field, mean, spread)| {
                if NEAR_A_CLIFF.contains(&inside) {
                    (mean + noise.fractal(field, here) * spread).clamp(0.0, 10.0)
                } else {
                    mean
                }
            }),
        }
    }

    /// From 0 to about 1, with a crest wherever an octave crosses zero. Valleys stay smooth, and peaks grow jagged.
    fn ridges(&self, at: [f64; 2]) -> f32 {
        let (mut sum, mut weight) = (0.0_f32, 0.56);
        let mut jaggedness = 1.0;
        for value in self.noise.octaves(RIDGES, at) {
            let crest = (1.0 - value.abs() * 1.3).max(0.0);
            sum += crest * crest * jaggedness * weight;
            jaggedness = (0.35 + sum * 1.2).min(1.0);
            weight *= RIDGES.gain;
        }
        sum
    }

    /// The y of a height above the sea. The highest peaks are squeezed, where a cut would leave them flat.
    fn under_the_ceiling(&self, height: f32) -> f32 {
        let give = self.room * 0.2;
        let excess = height - (self.room - give);
        let squeezed = if excess > 0.0 { self.room - give + excess * give / (excess + give) } else { height };
        SEA_LEVEL as f32 + squeezed
    }
}

/// The height without mountains and plateaus.
fn lowland(continent: f32, hills: f32, to_river: f32) -> f32 {
    const DEEPEST_SEA: f32 = -36.0;
    const RIVER_BED: f32 = -4.0;

    let inland = smoothstep(0.0, 0.3, continent);
    let base = if continent < 0.0 { (continent * 85.0).max(DEEPEST_SEA) } else { inland * 11.0 + continent * 6.0 };
    let height = base + hills * (3.0 + 8.0 * inland);
    mix(height.min(RIVER_BED), height, smoothstep(3.0, 46.0, to_river + hills * 9.0))
}
