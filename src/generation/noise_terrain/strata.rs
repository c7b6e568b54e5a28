//! Rock, soil and sea, painted a layer of cells at a time.

use super::{
    land::{SEA_LEVEL, Sites},
    materials::Materials,
};
use crate::{
    block::Block,
    generation::canvas::{Canvas, cells_below, stack_layers},
    storage::{CellMask, EMPTY_LAYER, LayerMask, WORD_CELLS},
};

/// The blocks of soil under the top block.
pub(super) const SOIL_DEPTH: i32 = 3;

/// Where a column has land, before any caves.
pub(super) struct Relief {
    /// The height of the first of `layers`.
    base: i32,
    /// The shafts that have land at each height, from the last layer that is full to the first that is empty.
    layers: Vec<LayerMask>,
}

impl Relief {
    pub fn of(sites: &Sites) -> Self {
        let heights = sites.iter().map(|site| site.height);
        let base = heights.clone().fold(i32::MAX, i32::min) - 1;
        let highest = heights.clone().fold(i32::MIN, i32::max);
        let mut layers = vec![EMPTY_LAYER; (highest - base + 1) as usize];
        for (shaft, height) in heights.enumerate() {
            let top_y = height - 1;
            add_shaft(&mut layers[(top_y - base) as usize], shaft);
        }
        // So far each shaft is marked only at its top block. It also has land all the way down from there.
        let mut above = EMPTY_LAYER;
        for layer in layers.iter_mut().rev() {
            above = core::array::from_fn(|word| above[word] | layer[word]);
            *layer = above;
        }
        Self { base, layers }
    }

    /// The first height above all the land.
    pub fn highest(&self) -> i32 {
        self.base + self.layers.len() as i32 - 1
    }

    /// The cells of land in a tile that have at least `depth` more blocks of land above them.
    pub fn buried(&self, bottom: i32, depth: i32) -> CellMask {
        let last = self.layers.len() as i32 - 1;
        stack_layers(bottom, |y| self.layers[(y + depth - self.base).clamp(0, last) as usize])
    }
}

/// The shafts that share a top block and a soil.
struct Cover {
    top: Block,
    soil: Block,
    shafts: LayerMask,
}

fn covers(sites: &Sites, materials: &Materials) -> Vec<Cover> {
    let mut covers: Vec<Cover> = Vec::new();
    for (shaft, site) in sites.iter().enumerate() {
        let (top, soil) = materials.ground(site);
        let index = covers.iter().position(|cover| cover.top == top && cover.soil == soil).unwrap_or(covers.len());
        if index == covers.len() {
            covers.push(Cover { top, soil, shafts: EMPTY_LAYER });
        }
        add_shaft(&mut covers[index].shafts, shaft);
    }
    covers
}

#[inline(always)]
fn add_shaft(layer: &mut LayerMask, shaft: usize) {
    layer[shaft / WORD_CELLS] |= 1 << (shaft % WORD_CELLS);
}

pub(super) fn paint_land_and_sea(canvas: &mut Canvas, sites: &Sites, relief: &Relief, materials: &Materials) {
    let covers = covers(sites, materials);
    for bottom in canvas.bottoms_below(relief.highest().max(SEA_LEVEL)) {
        let rock = relief.buried(bottom, 1 + SOIL_DEPTH);
        canvas.paint(bottom, &rock, materials.stone);
        if rock == CellMask::FULL {
            continue;
        }
        let land = relief.buried(bottom, 0);
        let under_top = relief.buried(bottom, 1);
        let top = land & !under_top;
        let soil = under_top & !rock;
        for cover in &covers {
            let shafts = stack_layers(bottom, |_| cover.shafts);
            canvas.paint(bottom, &(soil & shafts), cover.soil);
            canvas.paint(bottom, &(top & shafts), cover.top);
        }
        canvas.paint(bottom, &(cells_below(bottom, SEA_LEVEL) & !land), materials.water);
    }
}
