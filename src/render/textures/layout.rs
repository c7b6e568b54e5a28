//! Gives every cell a place in the texture array, which `shaders/texels.wgsl` finds from the cell's number.
//!
//! Where it can, each cell has a layer of its own, so that the sampler repeats and filters it. Otherwise they are
//! *packed*: each keeps its own width, and a layer holds a grid of cells that have the same.

use super::cells::MIN_WIDTH;
use bevy::math::UVec2;
use std::collections::BTreeMap;

/// The bits of a packed cell's number from here on count the doublings of [`MIN_WIDTH`].
const SIZE_SHIFT: u32 = 29;
/// Up to this many texels, which take 256 MiB, it does not matter that small textures are scaled up to the largest.
const SMALL_ARRAY: u64 = 1 << 26;
/// A larger array is packed if that makes it this many times smaller.
const MOST_WASTE: u64 = 4;

/// The cells of one texture. Their numbers are consecutive.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub width: u32,
    pub count: u32,
}

pub(super) struct Layout {
    /// The width of a layer.
    pub side: u32,
    pub layers: u32,
    pub is_packed: bool,
    /// The number of each run's first cell. The narrowest come first, in their order.
    pub firsts: Vec<u32>,
}

/// Where a cell is, in the texels of the largest mipmap.
pub(super) struct Place {
    pub layer: u32,
    pub corner: UVec2,
    pub width: u32,
}

impl Run {
    pub fn texels(self) -> u64 {
        u64::from(self.count) * u64::from(self.width).pow(2)
    }
}

impl Layout {
    pub fn new(runs: &[Run], max_layers: u32) -> Self {
        let widest = runs.iter().map(|run| run.width).fold(MIN_WIDTH, u32::max);
        let own_texels: u64 = runs.iter().map(|run| run.texels()).sum();
        let scaled_texels: u64 = runs.iter().map(|&run| Run { width: widest, ..run }.texels()).sum();
        let plain = Self::plain(runs, widest);
        if plain.layers <= max_layers && scaled_texels <= SMALL_ARRAY.max(own_texels * MOST_WASTE) {
            return plain;
        }
        (widest.ilog2()..u16::BITS)
            .map(|doublings| Self::packed(runs, 1 << doublings))
            .find(|layout| layout.layers <= max_layers)
            .expect("every GPU that draws terrain has the layers for all the texels that are allowed")
    }

    fn plain(runs: &[Run], side: u32) -> Self {
        let (mut layers, mut firsts) = (0, Vec::with_capacity(runs.len()));
        for run in runs {
            firsts.push(layers);
            layers += run.count;
        }
        Self { side, layers, is_packed: false, firsts }
    }

    fn packed(runs: &[Run], side: u32) -> Self {
        let mut by_width = BTreeMap::<u32, Vec<usize>>::new();
        for (index, run) in runs.iter().enumerate() {
            by_width.entry(run.width).or_default().push(index);
        }
        let (mut layers, mut firsts) = (0_u32, vec![0; runs.len()]);
        for (width, members) in by_width {
            let per_layer = (side / width).pow(2);
            let mut next = layers * per_layer;
            for index in members {
                firsts[index] = ((width / MIN_WIDTH).ilog2() << SIZE_SHIFT) | next;
                next += runs[index].count;
            }
            layers = next.div_ceil(per_layer);
        }
        Self { side, layers, is_packed: true, firsts }
    }

    pub fn place(&self, cell: u32) -> Place {
        let width = if self.is_packed { MIN_WIDTH << (cell >> SIZE_SHIFT) } else { self.side };
        let (index, across) = (cell % (1 << SIZE_SHIFT), self.side / width);
        let corner = UVec2::new(index % across, index / across % across) * width;
        Place { layer: index / across.pow(2), corner, width }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use bevy::platform::collections::HashSet;

    const WEBGPU_LAYERS: u32 = 256;

    #[test]
    fn cells_fit_the_layers_and_never_overlap() {
        let mut rng = fastrand::Rng::with_seed(4);
        for textures in [1, 20, 60, 130, 700, 2500] {
            let runs: Vec<Run> =
                (0..textures).map(|_| Run { width: MIN_WIDTH << rng.u32(..3), count: rng.u32(1..7) }).collect();
            let layout = Layout::new(&runs, WEBGPU_LAYERS);
            assert!(layout.layers <= WEBGPU_LAYERS);
            assert_eq!(layout.is_packed, runs.iter().map(|run| run.count).sum::<u32>() > WEBGPU_LAYERS);
            let mut taken = HashSet::new();
            for (run, &first) in runs.iter().zip(&layout.firsts) {
                for Place { layer, corner, width } in (first..first + run.count).map(|cell| layout.place(cell)) {
                    assert!(layer < layout.layers && width >= run.width && corner.max_element() + width <= layout.side);
                    let across = width / MIN_WIDTH;
                    for part in 0..across * across {
                        let square = corner / MIN_WIDTH + UVec2::new(part % across, part / across);
                        assert!(taken.insert((layer, square)), "two of {textures} textures overlap");
                    }
                }
            }
        }
    }

    #[test]
    fn thousands_of_any_width_fit() {
        for width in [16, 32, 64, 128, 256, 512] {
            let layout = Layout::new(&[Run { width: 16, count: 2 }, Run { width, count: 4096 }], WEBGPU_LAYERS);
            assert!(layout.layers <= WEBGPU_LAYERS && layout.side <= 4096, "at width {width}");
        }
    }

    #[test]
    fn one_large_texture_does_not_scale_up_a_thousand() {
        let layout = Layout::new(&[Run { width: 16, count: 1000 }, Run { width: 512, count: 1 }], 2048);
        assert_eq!((layout.side, layout.layers), (512, 2));
    }
}
