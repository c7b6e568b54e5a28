//! The second built-in terrain. See [the manual](crate::manual::generation).

// Saves hold only the edited columns, so the land around them must never change by one block. Every constant here, the
// order of the floating-point operations and the order of the random draws are therefore fixed. So that all platforms
// agree, the only such operations are those that IEEE 754 rounds exactly: `+`, `-`, `*`, `/` and the square root.

mod arches;
mod buildings;
mod caves;
mod climate;
mod land;
mod lattice;
mod materials;
mod noise;
mod outline;
mod plants;
#[cfg(test)]
mod reference;
mod rock;
mod shaft;
mod stencil;
mod strata;
mod trees;

use crate::{
    generation::{
        Canvas, ColumnBuilder, FeatureArea, Generator, GroundMap, MakeHighlands, SourceContext, Survey, WorldSource,
        cells_below,
    },
    settings::{HighlandsSettings, SettingsError},
    structure::{Loot, WithStructures},
};
use bevy::prelude::*;
use buildings::{Dungeon, Village};
use core::any::Any;
use land::{Land, SEA_LEVEL};
use materials::Materials;
use outline::Outline;

/// Only a floor below this height is made of bedrock.
const BEDROCK_BELOW: i32 = SEA_LEVEL - 40;

/// Lets settings and saves choose [`Highlands`], and lets block entities hold the [`Loot`] of its chests.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelHighlandsPlugin;

impl Plugin for VoxelHighlandsPlugin {
    fn build(&self, app: &mut App) {
        let make = |settings| WorldSource::generator(Highlands::new(settings).expect("the settings are valid"));
        app.insert_resource(MakeHighlands(make)).register_type::<Loot>();
    }
}

/// Jagged ranges, river gorges and plateaus, with layered cliffs, overhangs and arches. Woods, moors and canyons blend
/// into each other, over caverns that crystals light. It has the structures `village` and `dungeon`.
///
/// A world gets it from the setting [`terrain`](crate::settings::VoxelSettings::terrain), and a game's own generator
/// can wrap it. The sea's surface is at y = 64, and the origin is dry land. It is the same on every platform.
#[derive(Debug)]
pub struct Highlands {
    inner: WithStructures<Wilds>,
    name: String,
}

impl Highlands {
    /// The height of the sea's surface: the top of its highest block of water.
    pub const SEA_LEVEL: i32 = SEA_LEVEL;

    /// Checks the numbers.
    pub fn new(settings: HighlandsSettings) -> Result<Self, SettingsError> {
        const VALID: &str = "the spacings are checked, and the names differ";

        settings.check()?;
        let mut inner = WithStructures::new(Wilds { settings });
        if settings.village_spacing > 0 {
            inner = inner.with(Village { spacing: settings.village_spacing }).expect(VALID);
        }
        if settings.dungeon_spacing > 0 {
            inner = inner.with(Dungeon { spacing: settings.dungeon_spacing }).expect(VALID);
        }
        Ok(Self { inner, name: settings.terrain_name() })
    }

    /// The numbers that a save was made with, from the [name of its terrain](crate::store::WorldStore::terrain).
    /// None if that is another terrain.
    pub fn settings_of(terrain_name: &str) -> Option<HighlandsSettings> {
        HighlandsSettings::from_terrain_name(terrain_name)
    }
}

impl Default for Highlands {
    fn default() -> Self {
        Self::new(HighlandsSettings::default()).expect("the defaults are valid")
    }
}

impl Generator for Highlands {
    fn terrain_name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        self.inner.fill(column)
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        self.inner.decorate(area)
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        let (outline, cell_size) = (Outline::new(self.inner.generator(), survey.context())?, survey.cell_size());
        survey.answer_profiles(|x, z| outline.solids_at(x, z, cell_size, &self.inner).profile());
        Ok(())
    }

    fn ground_map(&self, context: &SourceContext) -> Result<GroundMap<'_>> {
        self.inner.ground_map(context)
    }

    fn answer(&self, context: &SourceContext, question: &mut dyn Any) -> Result {
        self.inner.answer(context, question)
    }
}

/// Highlands without its structures.
struct Wilds {
    settings: HighlandsSettings,
}

impl Generator for Wilds {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let materials = Materials::new(column.context().registry())?;
        let land = Land::new(column.context(), self.settings);
        let shafts = land.column(column.pos());
        let highest = shafts.iter().fold(i32::MIN, |highest, shaft| highest.max(shaft.highest().top));

        let mut canvas = Canvas::new(column);
        rock::paint_land_and_sea(&mut canvas, &shafts, &materials);
        rock::add_ores(&mut canvas, &land, highest, &materials);
        caves::carve(&mut canvas, &land, &shafts, &materials);
        let floor = land.heights.start;
        if floor < BEDROCK_BELOW {
            canvas.paint(floor, &cells_below(floor, floor + 1), materials.bedrock);
        }
        canvas.finish();

        column.fill_flat_biomes(|shaft| materials.biome(shafts[shaft].region));
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        let context = area.context();
        plants::decorate(area, &Land::new(context, self.settings), &Materials::new(context.registry())?);
        Ok(())
    }

    fn ground_map(&self, context: &SourceContext) -> Result<GroundMap<'_>> {
        let outline = Outline::new(self, context)?;
        Ok(GroundMap::new(move |x, z| outline.land_at(x, z).surface()))
    }
}
