//! The built-in terrain.

mod caves;
mod land;
mod materials;
mod plants;

use super::{ColumnBuilder, FeatureArea, Generator, Surface, Survey};
use crate::storage::BiomeTile;
use bevy::prelude::*;
use land::{Land, Site};
use materials::Materials;

/// Oceans, beaches, rivers, plains, forests, deserts and snowy mountains, over caves, ores and lava.
///
/// The sea's surface is at y = 64 whatever the world's height. Peaks stay under y = 190, and at
/// least 12 blocks below the ceiling. There is always low land at the origin.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct NoiseTerrain;

impl NoiseTerrain {
    /// The height of the sea's surface: the top of its highest block of water.
    pub const SEA_LEVEL: i32 = 64;
}

const SEA_LEVEL: i32 = NoiseTerrain::SEA_LEVEL;

impl Generator for NoiseTerrain {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let materials = Materials::new(column.context().registry())?;
        let sites = Land::new(column.context()).column(column.pos());
        let (floor, corner) = (column.context().y_range().start, column.pos().corner(0));
        let site = |x: i32, z: i32| &sites[((z - corner.z) * 16 + x - corner.x) as usize];
        column.fill_to_heights(materials.stone, |x, z| site(x, z).height);
        for (x, z) in column.footprint() {
            let Site { height, .. } = *site(x, z);
            let (top, soil) = materials.ground(site(x, z));
            column.fill_run(x, z, height - 4..height - 1, soil);
            column.set((x, height - 1, z), top);
            column.fill_run(x, z, height..SEA_LEVEL, materials.water);
        }
        caves::add_ores(column, &materials);
        caves::carve(column, &sites, &materials);
        column.fill_layers(floor..floor + i32::from(floor < SEA_LEVEL - 40), materials.bedrock);
        // Biomes are the same at every height, so all tiles share one array.
        let patch = |patch: usize| materials.biome(&sites[BiomeTile::middle_of(patch)]);
        let biomes = BiomeTile::from_patches(core::array::from_fn(patch));
        column.column.tiles.iter_mut().for_each(|tile| tile.biomes = biomes.clone());
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        plants::decorate(area, &Materials::new(area.context().registry())?);
        Ok(())
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        let (materials, land) = (Materials::new(survey.context().registry())?, Land::new(survey.context()));
        let (seed, heights, cell_size) = (survey.context().seed(), survey.context().y_range(), survey.cell_size());
        survey.answer(|x, z| {
            let site = land.site(x, z);
            let ground = Surface::new(site.height - 1, materials.ground(&site).0).in_biome(materials.biome(&site));
            let surface = if site.height < SEA_LEVEL {
                ground.under_fluid(SEA_LEVEL.min(heights.end) - 1, materials.water)
            } else {
                plants::canopy(ground, &materials, seed, IVec2::new(x, z), cell_size)
            };
            (site.height > heights.start).then_some(surface)
        });
        Ok(())
    }
}

/// The same noise without the coarse grid, for the benchmarks: returns how many cells it carves.
#[cfg(feature = "internals")]
pub(crate) fn sample_densely(column: &ColumnBuilder) -> usize {
    let (land, caves) = (Land::new(column.context()), caves::CaveNoise::new(column.context().seed()));
    let floor = column.context().y_range().start;
    let shaft = |(x, z)| {
        (floor..land.fields(x, z).x as i32).filter(|&y| caves::is_hollow(caves.at(IVec3::new(x, y, z)))).count()
    };
    column.footprint().map(shaft).sum()
}
