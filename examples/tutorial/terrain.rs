//! The land: a frozen pond, a ring of lanterns, and pines on snowy hills.

use bevy::prelude::*;
use bevy_strata::prelude::*;

/// The height of the ice, and the lowest that the ground gets.
pub const SHORE: i32 = 32;
const POND_RADIUS: f32 = 11.0;
const RING_RADIUS: f32 = 18.0;
/// No pine grows within this, so none comes between the camera and a lantern.
const CLEARING_RADIUS: f32 = 36.0;
pub const LANTERNS: usize = 12;

pub fn plugin(app: &mut App) {
    app.insert_on_default_world(WorldSource::generator(Winter));
}

/// Where the lanterns are, clockwise from north. The generator and the goal both go by this.
pub fn lantern_positions() -> impl Iterator<Item = IVec3> {
    (0..LANTERNS).map(|index| {
        let (sin, cos) = ops::sin_cos(index as f32 / LANTERNS as f32 * std::f32::consts::TAU);
        let (x, z) = ((sin * RING_RADIUS).round() as i32, (-cos * RING_RADIUS).round() as i32);
        IVec3::new(x, height(x, z) as i32 + 2, z)
    })
}

fn distance_from_middle(x: i32, z: i32) -> f32 {
    ops::hypot(x as f32, z as f32)
}

/// Never steeper than half a block in one, which the ember can roll up.
fn height(x: i32, z: i32) -> f32 {
    let rise = ((distance_from_middle(x, z) - POND_RADIUS) / 40.0).clamp(0.0, 1.0);
    let hills = ops::sin(x as f32 / 13.0) + ops::cos(z as f32 / 17.0);
    SHORE as f32 + rise * (5.0 + 2.5 * hills)
}

struct Winter;

impl Generator for Winter {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let registry = column.context().registry();
        let (snow, drift, ice) = (registry.get("powder")?, registry.get("drift")?, registry.get("pond_ice")?);
        let post = registry.get("lantern_post")?;
        let (dark, lit) = (registry.get("paper_lantern")?, registry.get("paper_lantern[lit=true]")?);

        column.fill_to_heights(snow, |x, z| height(x, z) as i32);
        for (x, z) in column.footprint() {
            let ground = height(x, z);
            if distance_from_middle(x, z) < POND_RADIUS {
                column.fill_run(x, z, SHORE - 2..SHORE, ice);
            } else if ground.fract() >= 0.5 {
                // A slab turns one tall step into two low ones.
                column.set((x, ground as i32, z), drift);
            }
        }
        // Writes outside the column are clipped, so there is no need to ask which lanterns are in it.
        for (index, pos) in lantern_positions().enumerate() {
            column.set(pos - 2 * IVec3::Y, snow);
            column.set(pos - IVec3::Y, post);
            // One burns already, to show the player what to do.
            column.set(pos, if index == 0 { lit } else { dark });
        }
        Ok(())
    }

    // Pines belong here and not in `fill`, because their branches reach into the neighbouring columns.
    fn decorate(&self, area: &mut FeatureArea) -> Result {
        let registry = area.context().registry();
        let (trunk, needles) = (registry.get("pine_trunk")?, registry.get("pine_needles")?);
        let corner = area.pos().corner(0);
        for _ in 0..2 {
            let (x, z) = (corner.x + area.random(0..16), corner.z + area.random(0..16));
            if distance_from_middle(x, z) < CLEARING_RADIUS {
                continue;
            }
            let (foot, tall) = (IVec3::new(x, height(x, z) as i32, z), area.random(7..12));
            for up in 0..tall - 2 {
                area.set(foot + IVec3::Y * up, trunk);
            }
            for up in 3..=tall {
                // Wider toward the ground, with every other layer drawn in to make tiers.
                let depth: i32 = tall - up;
                let reach = if depth % 2 == 0 { depth / 2 } else { depth / 3 };
                for offset in (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |z| IVec3::new(x, up, z))) {
                    if offset.xz().length_squared() <= reach * reach {
                        area.set_if_air(foot + offset, needles);
                    }
                }
            }
        }
        Ok(())
    }
}
