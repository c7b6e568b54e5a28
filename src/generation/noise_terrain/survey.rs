//! The land and its trees, as the horizon shows them.

use super::{
    far_trees::{Tree, canopy, trees_of},
    land::{Land, SEA_LEVEL, Sample, Site},
    lattice::STEP,
    materials::Materials,
};
use crate::{
    coords::{BlockPos, TILE},
    generation::{Profile, Span, Surface, Survey},
};
use bevy::prelude::*;
use core::ops::Range;

/// Up to this width, cells have the land and trees that their columns will, but for rounding.
const WIDEST_EXACT_CELL: i32 = STEP as i32;

pub(super) fn answer(survey: &mut Survey, materials: &Materials) {
    let context = survey.context().clone();
    let (land, heights) = (Land::new(&context), context.y_range());
    let (corner, cell_size) = (survey.corner(), survey.cell_size() as i32);
    if cell_size > WIDEST_EXACT_CELL {
        let mut sites = land.sites(&survey.middles().collect::<Vec<_>>()).into_iter();
        survey.answer(|x, z| {
            let ground = surface_of(&sites.next().expect("each cell has a site"), &heights, materials)?;
            Some(canopy(ground, materials, context.seed(), IVec2::new(x, z), cell_size))
        });
        return;
    }

    let width = Survey::SIDE * cell_size;
    let mut woods = Woods { corner, cell_size, cells: vec![Wooded::default(); Survey::SIDE.pow(2) as usize] };
    // A crown reaches in from the columns around by less than a cell, unless cells are of the finest.
    let margin = i32::from(cell_size < WIDEST_EXACT_CELL);
    let lattice = WideLattice::new(&land, corner - margin * TILE, width + 2 * margin * TILE);
    let first = BlockPos::new(corner.x, 0, corner.y).column().offset(-margin, -margin);
    for column in first.square(width / TILE + 2 * margin) {
        trees_of(column, &context, materials, |x, z| lattice.site(x, z), |tree| woods.plant(&tree));
    }
    let mut wooded = woods.cells.iter();
    survey.answer_profiles(|x, z| {
        let &Wooded { trunk, crown } = wooded.next().expect("the woods have each cell");
        let Some(ground) = surface_of(&lattice.site(x, z), &heights, materials) else { return Profile::default() };
        let Some(crown) = crown else { return Profile::from(ground) };
        let mut profile = Profile::from(ground);
        if let Some(trunk) = trunk {
            profile.push(Span { top: crown.bottom, ..trunk });
        }
        profile.push(crown);
        profile
    });
}

fn surface_of(site: &Site, heights: &Range<i32>, materials: &Materials) -> Option<Surface> {
    if site.height <= heights.start {
        return None;
    }
    let (top, _) = materials.ground(site);
    let ground = Surface::new(site.height - 1, top).in_biome(materials.biome(site));
    let sea_surface = SEA_LEVEL.min(heights.end) - 1;
    Some(if site.height < SEA_LEVEL { ground.under_fluid(sea_surface, materials.water) } else { ground })
}

/// The lattices of many columns as one.
struct WideLattice<'a> {
    land: &'a Land,
    corner: IVec2,
    samples_per_edge: usize,
    samples: Vec<Sample>,
}

impl<'a> WideLattice<'a> {
    fn new(land: &'a Land, corner: IVec2, width: i32) -> Self {
        let samples_per_edge = width as usize / STEP + 1;
        let edge = samples_per_edge as i32;
        let place_of = |index: i32| corner + IVec2::new(index % edge, index / edge) * STEP as i32;
        let samples = land.samples(&(0..edge * edge).map(place_of).collect::<Vec<_>>());
        Self { land, corner, samples_per_edge, samples }
    }

    #[inline(always)]
    fn site(&self, x: i32, z: i32) -> Site {
        let square = (IVec2::new(x, z) - self.corner).as_uvec2() / STEP as u32;
        let north = square.y as usize * self.samples_per_edge + square.x as usize;
        let (samples, south) = (&self.samples, north + self.samples_per_edge);
        self.land.site_between([samples[north], samples[north + 1], samples[south], samples[south + 1]], x, z)
    }
}

/// The trees in each cell of a survey.
struct Woods {
    corner: IVec2,
    cell_size: i32,
    cells: Vec<Wooded>,
}

#[derive(Clone, Copy, Default)]
struct Wooded {
    /// It starts on whatever ground the cell has.
    trunk: Option<Span>,
    crown: Option<Span>,
}

impl Woods {
    fn index(&self, cell: IVec2) -> usize {
        (cell.y * Survey::SIDE + cell.x) as usize
    }

    fn plant(&mut self, tree: &Tree) {
        let trunk = IVec2::new(tree.root.x, tree.root.z) - self.corner;
        let cell_of = |block: IVec2| block.div_euclid(IVec2::splat(self.cell_size));
        let own = cell_of(trunk);
        let first = cell_of(trunk - Tree::REACH).max(IVec2::ZERO);
        let last = cell_of(trunk + Tree::REACH).min(IVec2::splat(Survey::SIDE - 1));
        for cell in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z))) {
            let to_middle = (cell * self.cell_size - trunk).as_vec2() + (self.cell_size - 1) as f32 / 2.0;
            let Some(crown) = tree.crown(if cell == own { 0.0 } else { to_middle.length() }) else { continue };
            let index = self.index(cell);
            let wooded = &mut self.cells[index];
            let joined =
                |other: Span| Span { bottom: other.bottom.min(crown.bottom), top: other.top.max(crown.top), ..other };
            wooded.crown = Some(wooded.crown.map_or(crown, joined));
            if cell == own {
                wooded.trunk = Some(Span::post(i32::MIN..crown.bottom, tree.log));
            }
        }
    }
}
