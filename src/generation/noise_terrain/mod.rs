//! The built-in terrain.
//!
//! Saves hold only the edited columns, so the land around them must never change by one block. Every constant here,
//! the order of the floating-point operations and the order of the random draws are therefore fixed.

mod cave_fields;
mod caves;
mod far_trees;
mod land;
mod land_batch;
mod lattice;
mod materials;
#[cfg(feature = "internals")]
pub(crate) mod noise_alone;
mod ores;
mod perlin;
mod perlin_batch;
mod perlin_stack;
mod plants;
#[cfg(test)]
mod reference;
mod strata;
mod survey;

use super::{
    builder::ColumnBuilder,
    canvas::{Canvas, cells_below},
    features::FeatureArea,
    source::Generator,
    survey::Survey,
};
use bevy::prelude::*;
use land::{Land, SEA_LEVEL, Sites};
use materials::Materials;
use strata::Relief;

/// Only a floor below this height is made of bedrock.
const BEDROCK_BELOW: i32 = SEA_LEVEL - 40;

/// Oceans, beaches, rivers, plains, forests, deserts and snowy mountains, over caves, ores and lava.
///
/// The sea's surface is at y = 64 whatever the world's height. Peaks stay under y = 190, and at
/// least 12 blocks below the ceiling. There is always low land at the origin.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct NoiseTerrain;

impl NoiseTerrain {
    /// The height of the sea's surface: the top of its highest block of water.
    pub const SEA_LEVEL: i32 = SEA_LEVEL;
}

impl Generator for NoiseTerrain {
    fn terrain_name(&self) -> Option<&str> {
        Some("bevy_strata:noise")
    }

    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let materials = Materials::new(column.context().registry())?;
        let sites = Land::new(column.context()).column(column.pos());
        fill_blocks(column, &sites, &materials);
        column.fill_flat_biomes(|shaft| materials.biome(&sites[shaft]));
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        plants::decorate(area, &Materials::new(area.context().registry())?);
        Ok(())
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        let materials = Materials::new(survey.context().registry())?;
        survey::answer(survey, &materials);
        Ok(())
    }
}

fn fill_blocks(column: &mut ColumnBuilder, sites: &Sites, materials: &Materials) {
    let pos = column.pos();
    let context = column.context().clone();
    let relief = Relief::of(sites);
    let mut canvas = Canvas::new(column);
    strata::paint_land_and_sea(&mut canvas, sites, &relief, materials);
    ores::walk_veins(pos, &context, materials, |at, ore| canvas.replace(at, materials.stone, ore));
    caves::carve(&mut canvas, &relief, materials);
    let floor = context.y_range().start;
    if floor < BEDROCK_BELOW {
        canvas.paint(floor, &cells_below(floor, floor + 1), materials.bedrock);
    }
    canvas.finish();
}
