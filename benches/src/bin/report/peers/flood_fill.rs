//! Light by a plain queue on flat arrays. It is handed its heightmap, and reuses its memory.

use std::collections::VecDeque;

const WIDTH: usize = 16;
const LAYER: usize = WIDTH * WIDTH;

/// One chunk, 16 blocks wide. In every array x runs fastest, then z.
pub struct FloodFill {
    opacity: Vec<u8>,
    emission: Vec<u8>,
    /// For each x and z, the lowest height under open sky.
    heights: [usize; LAYER],
    queue: VecDeque<u32>,
    pub sky: Vec<u8>,
    pub block: Vec<u8>,
}

impl FloodFill {
    pub fn new(opacity: Vec<u8>, emission: Vec<u8>) -> Self {
        let height = |xz: usize| opacity.chunks(LAYER).rposition(|layer| layer[xz] > 0).map_or(0, |y| y + 1);
        let (heights, dark) = (std::array::from_fn(height), vec![0; opacity.len()]);
        Self { opacity, emission, heights, queue: VecDeque::new(), sky: dark.clone(), block: dark }
    }

    pub fn light(&mut self) {
        self.seed_sky();
        spread(&mut self.sky, &self.opacity, &mut self.queue);
        self.seed_emitters();
        spread(&mut self.block, &self.opacity, &mut self.queue);
    }

    /// Lights every cell under open sky, but queues only those that touch one that is not.
    fn seed_sky(&mut self) {
        let (ceiling, highest) = (self.sky.len() / LAYER, self.heights.into_iter().fold(0, usize::max));
        self.sky[..highest * LAYER].fill(0);
        self.sky[highest * LAYER..].fill(15);
        for (xz, &height) in self.heights.iter().enumerate() {
            if height == ceiling {
                let cell = (ceiling - 1) * LAYER + xz;
                self.sky[cell] = 15 - self.opacity[cell];
                self.queue.push_back(cell as u32);
                continue;
            }
            (height..highest).for_each(|y| self.sky[y * LAYER + xz] = 15);
            let mut shaded_below = height + 1;
            for_each_beside(xz, |neighbor| shaded_below = shaded_below.max(self.heights[neighbor]));
            self.queue.extend((height..shaded_below).map(|y| (y * LAYER + xz) as u32));
        }
    }

    fn seed_emitters(&mut self) {
        self.block.copy_from_slice(&self.emission);
        // Testing a row at a time keeps the search from outweighing the flood.
        let rows = self.emission.as_chunks::<WIDTH>().0.iter().enumerate();
        for (row, levels) in rows.filter(|(_, levels)| **levels != [0; WIDTH]) {
            self.queue.extend((0..WIDTH).filter(|&x| levels[x] > 1).map(|x| (row * WIDTH + x) as u32));
        }
    }
}

#[inline(always)]
fn for_each_beside(cell: usize, mut visit: impl FnMut(usize)) {
    for (along, stride) in [(cell % WIDTH, 1), (cell / WIDTH % WIDTH, WIDTH)] {
        if along > 0 {
            visit(cell - stride);
        }
        if along < WIDTH - 1 {
            visit(cell + stride);
        }
    }
}

fn spread(light: &mut [u8], opacity: &[u8], queue: &mut VecDeque<u32>) {
    while let Some(cell) = queue.pop_front() {
        let (cell, cells) = (cell as usize, light.len());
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
        for_each_beside(cell, &mut offer);
        if cell >= LAYER {
            offer(cell - LAYER);
        }
        if cell + LAYER < cells {
            offer(cell + LAYER);
        }
    }
}
