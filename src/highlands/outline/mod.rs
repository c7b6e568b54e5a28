//! The land at single places, without filling their columns: for the horizon, and for planning structures.

mod pieces;

use super::{
    Wilds,
    land::{Land, SEA_LEVEL, Sample},
    materials::Materials,
    plants::bears_trees,
    shaft::Shaft,
    strata::Bed,
    trees::{PLOT, Plot, WIDEST_CROWN, thickness},
};
use crate::{
    block::{Biome, Block},
    generation::{Profile, SourceContext, Span, Surface},
    structure::WithStructures,
};
use bevy::prelude::*;
use core::ops::Range;
use smallvec::SmallVec;

/// In wider cells, single trees and houses do not show.
const WIDEST_DETAILED_CELL: u32 = 8;

/// What is solid at one x and z.
pub(super) struct Solids {
    /// From the bottom up. They lie within the world, and leave out the caves.
    pub spans: SmallVec<[Span; 3]>,
    /// The height and block of the top of the sea, if that lies over the first span.
    pub sea: Option<(i32, Block)>,
    pub biome: Biome,
}

impl Solids {
    /// As seen from above.
    pub fn surface(&self) -> Option<Surface> {
        let highest = self.spans.last()?;
        let surface = Surface::new(highest.top - 1, highest.block).in_biome(self.biome);
        let sea = self.sea.filter(|&(y, _)| y >= highest.top);
        Some(sea.map_or(surface, |(y, water)| surface.under_fluid(y, water)))
    }

    /// With the sea in every gap under its surface.
    pub fn profile(&self) -> Profile {
        let mut profile = Profile::default().in_biome(self.biome);
        let flood = |profile: &mut Profile, up_to: i32| {
            if let Some((y, water)) = self.sea {
                profile.push(Span::ground(up_to.min(y + 1), water));
            }
        };
        for &span in &self.spans {
            if !profile.spans().is_empty() {
                flood(&mut profile, span.bottom);
            }
            profile.push(span);
        }
        flood(&mut profile, i32::MAX);
        profile
    }

    /// Adds a span on top, without the part that is not above the others.
    fn push(&mut self, span: Span, world: &Range<i32>) {
        let lowest = self.spans.last().map_or(world.start, |below| below.top);
        let span = Span { bottom: span.bottom.max(lowest), top: span.top.min(world.end), ..span };
        if span.bottom < span.top {
            self.spans.push(span);
        }
    }
}

pub(super) struct Outline {
    context: SourceContext,
    land: Land,
    materials: Materials,
}

impl Outline {
    pub fn new(wilds: &Wilds, context: &SourceContext) -> Result<Self> {
        let materials = Materials::new(context.registry())?;
        Ok(Self { context: context.clone(), land: Land::new(context, wilds.settings), materials })
    }

    /// The land alone.
    pub fn land_at(&self, x: i32, z: i32) -> Solids {
        self.solids_of(&self.land.shaft(x, z).0)
    }

    /// The land, with the trees and houses that show in a cell of this size.
    pub fn solids_at(&self, x: i32, z: i32, cell_size: u32, structures: &WithStructures<Wilds>) -> Solids {
        let (shaft, sample) = self.land.shaft(x, z);
        let mut solids = self.solids_of(&shaft);
        let is_detailed = cell_size <= WIDEST_DETAILED_CELL;
        let is_built_on = is_detailed && self.add_pieces(&mut solids, IVec2::new(x, z), cell_size, structures);
        let is_fertile = solids.spans.last().is_some_and(|span| bears_trees(span.block, &self.materials));
        if is_built_on || !is_fertile {
            return solids;
        }
        if is_detailed {
            self.add_tree(&mut solids, IVec2::new(x, z), &sample, shaft.highest().top, cell_size);
        } else {
            self.add_canopy(&mut solids, IVec2::new(x, z), &sample, &shaft);
        }
        solids
    }

    fn solids_of(&self, shaft: &Shaft) -> Solids {
        let world = &self.land.heights;
        let sea_surface = SEA_LEVEL.min(world.end) - 1;
        let sea = (shaft.spans[0].top <= sea_surface).then_some((sea_surface, self.materials.water));
        let mut solids = Solids { spans: SmallVec::new(), sea, biome: self.materials.biome(shaft.region) };
        for &span in &shaft.spans {
            // The bed at each span's own height would stripe a cliff from top to bottom.
            let rock = self.materials.rock(Bed::Common, shaft.is_arid);
            solids.push(Span::new(span.bottom..span.top, self.materials.top_of(span, shaft)).over(rock), world);
        }
        solids
    }

    /// The tallest of the trees that reach here. They are taken to share this place's height and climate.
    fn add_tree(&self, solids: &mut Solids, at: IVec2, sample: &Sample, height: i32, cell_size: u32) {
        let plot_of = |place: IVec2| place.div_euclid(IVec2::splat(PLOT));
        let (first, last) = (plot_of(at - WIDEST_CROWN), plot_of(at + WIDEST_CROWN));
        let plots = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
        let crowns = plots.filter_map(|plot| {
            let plot = Plot::new(&self.land, plot);
            let offset = at - plot.trunk;
            if offset.length_squared() > WIDEST_CROWN * WIDEST_CROWN {
                return None;
            }
            let tree = plot.tree(&self.land, sample, height, &self.materials)?;
            // A shrub would swell to fill the cell.
            let crown = tree.crown(offset).filter(|_| 2 * tree.reach + 1 >= cell_size as i32)?;
            let half = cell_size as i32 / 2;
            let holds_trunk = offset.min_element() > -half && offset.max_element() <= half;
            Some((crown, tree.leaves, holds_trunk.then_some(tree.wood)))
        });
        if let Some((crown, leaves, wood)) = crowns.max_by_key(|(crown, ..)| crown.end) {
            if let Some(wood) = wood {
                solids.push(Span::post(height..height + crown.start, wood), &self.land.heights);
            }
            solids.push(Span::new(height + crown.start..height + crown.end, leaves), &self.land.heights);
        }
    }

    /// From far away a wood's gaps do not show, and lone trees would swell into boulders.
    fn add_canopy(&self, solids: &mut Solids, at: IVec2, sample: &Sample, shaft: &Shaft) {
        const THINNEST_WOOD: f32 = 0.3;
        const CANOPY_HEIGHT: i32 = 8;

        if thickness(&self.land, sample, shaft.region) < THINNEST_WOOD {
            return;
        }
        let (height, own) = (shaft.highest().top, at.div_euclid(IVec2::splat(PLOT)));
        // A crown spreads over about two plots.
        let tree_in = |plot: IVec2| Plot::new(&self.land, plot).tree(&self.land, sample, height, &self.materials);
        if let Some(tree) = [own, own + IVec2::X].into_iter().filter_map(tree_in).find(|tree| tree.trunk_height > 4) {
            // As one span with the ground it takes half the walls.
            let Some(ground) = solids.spans.pop() else { return };
            solids.push(Span { top: height + CANOPY_HEIGHT, block: tree.leaves, ..ground }, &self.land.heights);
        }
    }
}
