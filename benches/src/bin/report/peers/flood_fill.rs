//! Light by a plain queue on flat arrays. It is handed its heightmap, and reuses its memory.

use bevy_strata::prelude::*;
use std::collections::VecDeque;

const FULL_LIGHT: u8 = 15;
/// Emitters are looked for this many cells at a time, which keeps the search from outweighing the flood.
const SEARCH_RUN: usize = 32;

/// What a block does to light.
#[derive(Clone, Copy)]
pub struct Optics {
    pub opacity: u8,
    pub emission: u8,
}

/// It stands around the area, so that a step sideways needs no test for the edge.
const WALL: Optics = Optics { opacity: FULL_LIGHT, emission: 0 };

/// The cells from one to the next along z and y. Along x it is 1.
#[derive(Clone, Copy)]
struct Strides {
    row: usize,
    layer: usize,
}

impl Strides {
    #[inline(always)]
    fn beside(self, cell: usize) -> [usize; 4] {
        [cell - 1, cell + 1, cell - self.row, cell + self.row]
    }
}

pub struct FloodFill {
    /// The lowest corner of the walls.
    origin: BlockPos,
    strides: Strides,
    opacity: Vec<u8>,
    emission: Vec<u8>,
    /// The cells of the lowest layer that are not walls.
    shafts: Vec<usize>,
    /// For each cell of a layer, the lowest height under open sky. It is 0 in the walls, which cast no shade.
    heights: Vec<u16>,
    queue: VecDeque<u32>,
    sky: Vec<u8>,
    block: Vec<u8>,
}

impl FloodFill {
    pub fn new(area: BlockBox, optics_at: impl Fn(BlockPos) -> Optics) -> Self {
        let (min, max) = (area.min(), area.max());
        let walled = BlockBox::new((min.x - 1, min.y, min.z - 1), (max.x + 1, max.y, max.z + 1));
        let size = (walled.max().as_ivec3() - walled.min().as_ivec3() + 1).as_uvec3();
        let strides = Strides { row: size.x as usize, layer: (size.x * size.z) as usize };
        let optics = walled.iter().map(|pos| if area.contains(pos) { optics_at(pos) } else { WALL });
        let (opacity, emission): (Vec<u8>, Vec<u8>) = optics.map(|cell| (cell.opacity, cell.emission)).unzip();

        let lowest_layer = walled.iter().take(strides.layer).enumerate();
        let shafts: Vec<usize> = lowest_layer.filter(|&(_, pos)| area.contains(pos)).map(|(shaft, _)| shaft).collect();
        let mut heights = vec![0; strides.layer];
        for &shaft in &shafts {
            let top = opacity.chunks(strides.layer).rposition(|layer| layer[shaft] > 0);
            heights[shaft] = top.map_or(0, |y| y as u16 + 1);
        }
        let (sky, block) = (vec![0; opacity.len()], vec![0; opacity.len()]);
        Self { origin: walled.min(), strides, opacity, emission, shafts, heights, queue: VecDeque::new(), sky, block }
    }

    pub fn light(&mut self) {
        self.light_open_sky();
        self.queue_edges_of_shade();
        spread(&mut self.sky, &self.opacity, self.strides, &mut self.queue);
        self.seed_emitters();
        spread(&mut self.block, &self.opacity, self.strides, &mut self.queue);
    }

    /// The sky light and the block light.
    pub fn levels_at(&self, pos: BlockPos) -> (u8, u8) {
        let at = (pos.as_ivec3() - self.origin.as_ivec3()).as_uvec3();
        let cell = at.y as usize * self.strides.layer + at.z as usize * self.strides.row + at.x as usize;
        (self.sky[cell], self.block[cell])
    }

    fn light_open_sky(&mut self) {
        let highest = usize::from(self.heights.iter().copied().fold(0, u16::max));
        let (among_land, above_land) = self.sky.split_at_mut(highest * self.strides.layer);
        above_land.fill(FULL_LIGHT);
        for (y, layer) in (0_u16..).zip(among_land.chunks_mut(self.strides.layer)) {
            for (level, &height) in layer.iter_mut().zip(&self.heights) {
                *level = if y >= height { FULL_LIGHT } else { 0 };
            }
        }
    }

    /// Queues only those cells under open sky that touch one that is not.
    fn queue_edges_of_shade(&mut self) {
        let layer = self.strides.layer;
        let ceiling = self.sky.len() / layer;
        for &shaft in &self.shafts {
            let height = usize::from(self.heights[shaft]);
            if height == ceiling {
                let cell = (ceiling - 1) * layer + shaft;
                self.sky[cell] = FULL_LIGHT - self.opacity[cell];
                self.queue.push_back(cell as u32);
                continue;
            }
            let heights_beside = self.strides.beside(shaft).map(|neighbor| usize::from(self.heights[neighbor]));
            let shaded_below = heights_beside.into_iter().fold(height + 1, usize::max);
            self.queue.extend((height..shaded_below).map(|y| (y * layer + shaft) as u32));
        }
    }

    fn seed_emitters(&mut self) {
        self.block.copy_from_slice(&self.emission);
        let (runs, rest) = self.emission.as_chunks::<SEARCH_RUN>();
        assert!(rest.is_empty(), "an area of whole tiles is made of whole runs");
        for (run, levels) in runs.iter().enumerate().filter(|(_, levels)| **levels != [0; SEARCH_RUN]) {
            let emitters = (0..SEARCH_RUN).filter(|&index| levels[index] > 1);
            self.queue.extend(emitters.map(|index| (run * SEARCH_RUN + index) as u32));
        }
    }
}

fn spread(light: &mut [u8], opacity: &[u8], strides: Strides, queue: &mut VecDeque<u32>) {
    let cells = light.len();
    while let Some(cell) = queue.pop_front() {
        let cell = cell as usize;
        let level = light[cell];
        let mut offer = |neighbor: usize| {
            let offered = level.saturating_sub(opacity[neighbor].max(1));
            if offered > light[neighbor] {
                light[neighbor] = offered;
                if offered > 1 {
                    queue.push_back(neighbor as u32);
                }
            }
        };
        for neighbor in strides.beside(cell) {
            offer(neighbor);
        }
        if cell >= strides.layer {
            offer(cell - strides.layer);
        }
        if cell + strides.layer < cells {
            offer(cell + strides.layer);
        }
    }
}
