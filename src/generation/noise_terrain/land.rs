//! The height and climate of the land.

use super::SEA_LEVEL;
use crate::{
    coords::ColumnPos,
    generation::{SourceContext, random::hash},
};
use bevy::math::{DVec2, Vec4};
use noise::{NoiseFn, Perlin};

const HIGHEST_PEAK: i32 = 189;
const HEADROOM: i32 = 12;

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

#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    /// The first height above the ground.
    pub height: i32,
    pub region: Region,
    /// Too steep for soil.
    pub is_cliff: bool,
}

pub(super) struct Land {
    noise: Perlin,
    seed: u64,
    offset: DVec2,
    highest: i32,
}

fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

impl Land {
    pub fn new(context: &SourceContext) -> Self {
        let (seed, bits) = (context.seed(), hash(context.seed(), 0, 0));
        let offset = DVec2::new(f64::from(bits as u16), f64::from((bits >> 16) as u16)) / 256.0;
        let highest = HIGHEST_PEAK.min(context.y_range().end - HEADROOM);
        Self { noise: Perlin::new((bits >> 32) as u32), seed, offset, highest }
    }

    /// Successive octaves of one field. Each is turned, to hide the lattice.
    fn octaves(&self, at: DVec2, field: u32, wavelength: f64) -> impl Iterator<Item = f64> {
        let first = at / wavelength + self.offset + f64::from(field) * 37.37;
        let next = |point: &DVec2| Some(DVec2::new(1.6, 1.2).rotate(*point) + 11.1);
        core::iter::successors(Some(first), next).map(|point| self.noise.get(point.to_array()))
    }

    fn fractal(&self, at: DVec2, field: u32, wavelength: f64, octaves: usize) -> f64 {
        self.octaves(at, field, wavelength)
            .zip([0.6, 0.3, 0.15, 0.08])
            .take(octaves)
            .map(|(value, weight)| value * weight)
            .sum()
    }

    /// Height, how far up a mountain it is from 0 to 1, dryness, and woodedness.
    pub fn fields(&self, x: i32, z: i32) -> Vec4 {
        let at = DVec2::new(x.into(), z.into());
        let away = smoothstep(40.0, 300.0, at.length());
        let continent = (self.fractal(at, 0, 1100.0, 4) + 0.12) * away + 0.13 * (1.0 - away);
        let inland = smoothstep(0.0, 0.12, continent);
        let hills = self.fractal(at, 1, 110.0, 3);
        let lowland =
            continent * if continent < 0.0 { 70.0 } else { 20.0 } + hills * (3.0 + 8.0 * inland) + 3.0 * inland;
        let range = smoothstep(-0.02, 0.34, self.fractal(at, 2, 750.0, 2)) * smoothstep(-0.02, 0.16, continent) * away;
        let altitude = if range > 0.0 {
            let ridges = self.octaves(at, 3, 330.0).zip([0.54, 0.26, 0.13, 0.05, 0.02]);
            range * ridges.map(|(value, weight)| (1.0 - value.abs()).powi(2) * weight).sum::<f64>()
        } else {
            0.0
        };
        let mut height = lowland + altitude * f64::from(self.highest - SEA_LEVEL - 6).max(0.0) * 1.05;
        let valley = (1.0 - smoothstep(0.004, 0.07, self.fractal(at, 4, 620.0, 3).abs()))
            * (1.0 - smoothstep(0.02, 0.3, altitude));
        height += (height.min(-4.0) - height) * valley * smoothstep(16.0, 70.0, at.length());
        let dryness = self.fractal(at, 5, 800.0, 2) * away;
        Vec4::new(
            (height + f64::from(SEA_LEVEL)) as f32,
            altitude as f32,
            dryness as f32,
            self.fractal(at, 6, 260.0, 2) as f32,
        )
    }

    fn classify(&self, x: i32, z: i32, fields: Vec4, slope: f32) -> Site {
        let [height, altitude, dryness, woods] = fields.to_array();
        // Frays the borders between regions.
        let jitter = (hash(self.seed, x, z) & 255) as f32 / 255.0 - 0.5;
        let region = match height {
            _ if height < SEA_LEVEL as f32 - 2.0 => Region::Ocean,
            _ if altitude + jitter * 0.03 + woods * 0.15 > 0.52 => Region::SnowyPeaks,
            _ if altitude + jitter * 0.02 > 0.17 => Region::Mountains,
            _ if dryness + jitter * 0.008 - altitude > 0.22 => Region::Desert,
            _ if height + woods * 2.0 < SEA_LEVEL as f32 + 1.4 => Region::Beach,
            _ if woods - dryness * 0.5 > 0.02 => Region::Forest,
            _ => Region::Plains,
        };
        let steepest = if region == Region::SnowyPeaks { 1.3 } else { 1.35 - altitude * 1.7 };
        let is_cliff = altitude > 0.1 && slope + jitter * 0.2 > steepest;
        Site { height: (height.floor() as i32).min(self.highest), region, is_cliff }
    }

    /// One place on its own.
    pub fn site(&self, x: i32, z: i32) -> Site {
        let fields = self.fields(x, z);
        let rise = |dx, dz| (self.fields(x + dx, z + dz).x - fields.x) / 4.0;
        let slope = if fields.y > 0.1 { bevy::math::Vec2::new(rise(4, 0), rise(0, 4)).length() } else { 0.0 };
        self.classify(x, z, fields, slope)
    }

    /// A whole column, x running fastest, interpolated from every fourth block.
    pub fn column(&self, pos: ColumnPos) -> [Site; 256] {
        let corner = pos.corner(0);
        let grid: [Vec4; 25] =
            core::array::from_fn(|index| self.fields(corner.x + index as i32 % 5 * 4, corner.z + index as i32 / 5 * 4));
        core::array::from_fn(|index| {
            let (x, z) = (index % 16, index / 16);
            let (first, along_x, along_z) = (z / 4 * 5 + x / 4, (x % 4) as f32 / 4.0, (z % 4) as f32 / 4.0);
            let [north, south] = [first, first + 5].map(|at| grid[at] + (grid[at + 1] - grid[at]) * along_x);
            let slope = bevy::math::Vec2::new(grid[first + 1].x - grid[first].x, south.x - north.x).length() / 4.0;
            self.classify(corner.x + x as i32, corner.z + z as i32, north + (south - north) * along_z, slope)
        })
    }
}
