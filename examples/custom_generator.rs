//! A generator of your own: dunes and pools, crossed by arches, out to a far horizon.

#[path = "common/fly.rs"]
mod fly;

use bevy::prelude::*;
use bevy_strata::{
    generation::{Surface, Survey},
    prelude::*,
};
use fly::{FlyCamera, FlyCameraPlugin};

const WATER_LEVEL: i32 = 35;

struct Dunes;

/// The height of the highest sand. It depends on the seed and the position alone.
fn sand_height(seed: u64, x: i32, z: i32) -> i32 {
    let (x, z) = (f64::from(x) + (seed % 4096) as f64, f64::from(z));
    let crests = (x / 17.0 + 1.5 * (z / 41.0).sin()).sin();
    let swell = (x / 113.0).sin() * (z / 89.0).cos();
    (42.0 + 4.0 * crests + 9.0 * swell) as i32
}

impl Generator for Dunes {
    /// Shapes one 16×16 column. Later writes replace earlier ones.
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let context = column.context().clone();
        let (blocks, seed) = (context.registry(), context.seed());
        column.fill_layers(0..WATER_LEVEL + 1, blocks.get("water")?);
        column.fill_to_heights(blocks.get("sand")?, |x, z| sand_height(seed, x, z) + 1);
        column.fill_to_heights(blocks.get("sandstone")?, |x, z| sand_height(seed, x, z) - 3);
        Ok(())
    }

    /// Builds an arch that is wider than a chunk. Its parts meet whichever chunk loads first.
    fn decorate(&self, area: &mut FeatureArea) -> Result {
        if !area.chance(0.06) {
            return Ok(());
        }
        let blocks = area.context().registry();
        let (bricks, lamp) = (blocks.get("bricks")?, blocks.get("lamp")?);
        let corner = area.pos().corner(0);
        let (x, z, radius) = (corner.x + area.random(0..16), corner.z + area.random(0..16), area.random(9..15));
        let Some(center) = area.surface(x, z) else { return Ok(()) };
        // A whole ring, whose lower half the sand hides.
        for pos in
            BlockBox::new(center + IVec3::new(-radius, -radius, -1), center + IVec3::new(radius, radius, 1)).iter()
        {
            let distance = (pos.center() - center.center()).xy().length().round() as i32;
            if (radius - 1..=radius).contains(&distance) {
                area.set(pos, bricks);
            }
        }
        area.set(center + IVec3::Y * (radius - 2), lamp);
        Ok(())
    }

    /// Gives the horizon its heights directly, which spares filling thousands of far columns.
    fn survey(&self, survey: &mut Survey) -> Result {
        let (blocks, seed) = (survey.context().registry(), survey.context().seed());
        let (sand, water) = (blocks.get("sand")?, blocks.get("water")?);
        survey.answer(|x, z| {
            let land = Surface::new(sand_height(seed, x, z), sand);
            Some(if land.y < WATER_LEVEL { land.under_fluid(WATER_LEVEL, water) } else { land })
        });
        Ok(())
    }
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins.set(task_pools_for_terrain()), VoxelPlugins, VoxelSkyPlugins, FlyCameraPlugin))
        .insert_resource(VoxelSettings::default().with_view_distance(192).with_horizon_distance(1000))
        .insert_on_default_world(WorldSource::generator(Dunes))
        .add_systems(Startup, spawn_camera)
        .run();
}

fn spawn_camera(mut commands: Commands) {
    commands.spawn((
        Camera3d::default(),
        FlyCamera::default(),
        ChunkLoader::default(),
        Transform::from_xyz(0.0, 75.0, 0.0).looking_at(Vec3::new(30.0, 50.0, -90.0), Vec3::Y),
    ));
}
