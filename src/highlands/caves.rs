//! Caverns with pools, dripstone and crystals, and the tunnels between them.
//!
//! The underground is cut into *storeys*. The highest starts at y = 0, and one of its tunnels climbs into the daylight.

use super::{
    land::{Land, SEA_LEVEL},
    lattice::Lattice,
    materials::Materials,
    noise::{Dice, Field, smoothstep},
    shaft::Shaft,
    stencil::Stencils,
};
use crate::{
    block::Block,
    coords::{BlockPos, cell_x, cell_z},
    generation::Canvas,
    simd::floor,
};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;

const STOREY: i32 = 64;
/// A storey is flooded this far up: with water in the highest, and with lava in the others.
const POOLS: i32 = 15;
/// Rock left under the sea and its shores, so that no water hangs over a cave.
const ROOF: i32 = 8;
/// From this height up, a tunnel may break through the roof.
const ABOVE_SHORES: i32 = SEA_LEVEL + 3;
/// No cave reaches this height.
const HIGHEST: i32 = 112;

const CAVERNS: Field = Field::new(20, 150.0, 3);
const PILLARS: Field = Field::new(21, 19.0, 1);
const CAVERN_LEVELS: Field = Field::new(22, 60.0, 1);
const TUNNELS: [Field; 2] = [Field::new(23, 130.0, 2), Field::new(24, 170.0, 2)];
const TUNNEL_LEVELS: [Field; 2] = [Field::new(25, 90.0, 1), Field::new(26, 190.0, 1)];
const TUNNEL_WIDTHS: Field = Field::new(27, 47.0, 1);

/// Heights count from the bottom of the storey.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CaveSample {
    /// Positive in a cavern, and more so the higher that is.
    cavern: f32,
    cavern_level: f32,
    /// About the distance to the middle of each tunnel, with a sign.
    to_tunnels: [f32; 2],
    tunnel_levels: [f32; 2],
    tunnel_radii: [f32; 2],
}

struct Storey<'a> {
    land: &'a Land,
    materials: &'a Materials,
    bottom: i32,
    hollows: Stencils,
    ornaments: Stencils,
}

pub(super) fn carve(canvas: &mut Canvas, land: &Land, shafts: &[Shaft], materials: &Materials) {
    if land.settings.cave_percent == 0 {
        return;
    }
    let corner = canvas.pos().corner(0);
    for bottom in (land.heights.start.div_euclid(STOREY)..=0).map(|storey| storey * STOREY) {
        let heights = bottom..if bottom == 0 { HIGHEST } else { bottom + STOREY };
        let (hollows, ornaments) =
            (Stencils::new(heights.clone(), &land.heights), Stencils::new(heights, &land.heights));
        let mut storey = Storey { land, materials, bottom, hollows, ornaments };
        let lattice = Lattice::new(canvas.pos(), |x, z| storey.sample(x, z));
        for (index, shaft) in shafts.iter().enumerate() {
            let sample = lattice.around(index).value();
            storey.add_tunnels(index, shaft, &sample);
            if sample.cavern > 0.0 {
                storey.add_cavern(corner, index, shaft, &sample);
            }
        }
        storey.hollows.paint(canvas);
        storey.ornaments.paint(canvas);
    }
}

impl Storey<'_> {
    fn sample(&self, x: i32, z: i32) -> CaveSample {
        // Each storey reads its own part of the noise.
        let at = [f64::from(x) + f64::from(self.bottom) * 97.0, f64::from(z)];
        let noise = |field: Field| self.land.noise.fractal(field, at);
        let width = self.land.settings.cave_percent as f32 / 100.0;
        let cavern = noise(CAVERNS) - 0.66 + 0.3 * width;
        let swell = noise(TUNNEL_WIDTHS) * 2.5;
        let (upper, upper_spread) = if self.bottom == 0 { (54.0, 46.0) } else { (42.0, 16.0) };
        let level = |field: Field| noise(field).clamp(-0.9, 0.9);
        CaveSample {
            cavern: cavern - smoothstep(0.35, 0.7, noise(PILLARS)) * cavern.max(0.0) * 1.6,
            cavern_level: 24.0 + level(CAVERN_LEVELS) * 8.0,
            to_tunnels: [noise(TUNNELS[0]) * 90.0, noise(TUNNELS[1]) * 120.0],
            tunnel_levels: [26.0 + level(TUNNEL_LEVELS[0]) * 16.0, upper + level(TUNNEL_LEVELS[1]) * upper_spread],
            tunnel_radii: [(2.8 + swell) * width, (2.6 - swell) * width],
        }
    }

    fn add_tunnels(&mut self, index: usize, shaft: &Shaft, sample: &CaveSample) {
        for tunnel in 0..TUNNELS.len() {
            let (radius, off_center) = (sample.tunnel_radii[tunnel] + shaft.roughness * 0.7, sample.to_tunnels[tunnel]);
            if off_center.abs() >= radius {
                continue;
            }
            let (level, half) = (sample.tunnel_levels[tunnel], (radius * radius - off_center * off_center).sqrt());
            let (from, to) = (self.bottom + floor(level - half * 0.7), self.bottom + floor(level + half));
            self.hollow(index, from..to.min(shaft.ground - ROOF));
            self.hollow(index, from.max(ABOVE_SHORES)..to.min(shaft.spans[0].top));
        }
    }

    fn add_cavern(&mut self, corner: BlockPos, index: usize, shaft: &Shaft, sample: &CaveSample) {
        const DRIPSTONE_BELOW: u8 = 7;

        let (noise, materials) = (self.land.noise, self.materials);
        let (x, z) = (cell_x(index) as i32, cell_z(index) as i32);
        let half = (sample.cavern.sqrt() * 32.0).min(20.0);
        let ground = self.bottom + floor(sample.cavern_level - half * 0.55 + shaft.roughness * 1.2);
        let roof = (self.bottom + floor(sample.cavern_level + half - shaft.roughness * 3.0)).min(shaft.ground - ROOF);
        let height = roof - ground;
        let [hangs, stands, length, _] = noise.roll(Dice::Spike, corner.x + x, corner.z + z);
        let spike = |roll: u8| if roll < DRIPSTONE_BELOW { height * (1 + i32::from(length % 3)) / 9 } else { 0 };
        self.hollow(index, ground + spike(stands.saturating_mul(2))..roof - spike(hangs));
        if height < 8 {
            return;
        }
        if self.bottom == 0 && ground < POOLS + 3 + floor(shaft.roughness * 3.0) {
            self.ornaments.add(materials.moss, index, ground - 1..ground);
        }

        // A column has at most one cluster, which is tallest in its middle.
        let [east, south, kind, size] = noise.roll(Dice::Cluster, corner.x + self.bottom, corner.z);
        let from_middle = (x - 2 - i32::from(east % 12)).abs() + (z - 2 - i32::from(south % 12)).abs();
        let length = (3 + i32::from(size % 3) - 2 * from_middle + i32::from(length % 2)).min(height / 2);
        if from_middle > 2 || length <= 0 {
            return;
        }
        let colors =
            [materials.violet_crystal, materials.azure_crystal, materials.jade_crystal, materials.amber_crystal];
        // Neighbouring clusters share a colour, so that their light does not mix to white.
        let [color, ..] = noise.roll(Dice::CrystalColor, corner.x.div_euclid(32), corner.z.div_euclid(32));
        let heights = if kind % 4 == 0 { roof - length..roof } else { ground..ground + length };
        self.ornaments.add(colors[usize::from(color) % colors.len()], index, heights);
    }

    fn hollow(&mut self, index: usize, heights: Range<i32>) {
        let surface = self.bottom + POOLS;
        let fluid = if self.bottom == 0 { self.materials.water } else { self.materials.lava };
        self.hollows.add(fluid, index, heights.start..heights.end.min(surface));
        self.hollows.add(Block::AIR, index, heights.start.max(surface)..heights.end);
    }
}
