//! The terrain: dunes at dusk, with a crystal spire here and there.

use bevy::prelude::*;
use bevy_strata::prelude::*;

pub fn plugin(app: &mut App) {
    app.insert_on_default_world(WorldSource::generator(Dunes))
        .insert_resource(ClearColor(Color::srgb(0.16, 0.12, 0.28)))
        .add_systems(Startup, |mut lighting: ResMut<VoxelLighting>| lighting.sky_brightness = 250.0);
}

struct Dunes;

impl Generator for Dunes {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let dust = column.context().registry().get("dust")?;
        column.fill_to_heights(dust, |x, z| {
            let wave = (x as f32 / 23.0).sin() + (z as f32 / 31.0).cos();
            32 + (wave * 2.5).round() as i32
        });
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        let crystal = area.context().registry().get("crystal")?;
        let corner = area.pos().corner(0);
        let (x, z) = (corner.x + area.random(0..16), corner.z + area.random(0..16));
        if area.chance(0.5)
            && let Some(ground) = area.surface(x, z)
        {
            for up in 1..=area.random(1..4) {
                area.set(ground + IVec3::Y * up, crystal);
            }
        }
        Ok(())
    }
}
