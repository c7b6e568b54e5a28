//! The land: a level clearing with a frozen pond, lanterns and a hut, among pines on snowy hills.

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_strata::{prelude::*, simulation::KeepSimulated};

use crate::{hut, lanterns::LANTERNS};

/// The height at which things stand in the clearing.
pub const SHORE: i32 = 32;
const POND_RADIUS: f32 = 6.5;
const CLEARING_RADIUS: i32 = 22;
/// No pine grows within this, so none comes between the camera and a lantern.
const WOOD_RADIUS: f32 = 29.0;

/// The systems that only the host runs. They may count on the clearing being loaded.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub struct HostSystems;

pub fn plugin(app: &mut App) {
    app.insert_on_default_world(WorldSource::generator(Winter));
    app.configure_sets(Update, HostSystems.run_if(in_state(ServerState::Running)).run_if(clearing_is_loaded));
    // Berries go on growing when the players roll far away.
    app.world_mut().spawn(KeepSimulated(clearing()));
}

pub fn clearing() -> BlockBox {
    BlockBox::new((-CLEARING_RADIUS, SHORE, -CLEARING_RADIUS), (CLEARING_RADIUS, SHORE, CLEARING_RADIUS))
}

fn clearing_is_loaded(status: WorldStatus) -> bool {
    status.default_world().is_loaded(clearing())
}

fn distance_from_middle(x: i32, z: i32) -> f32 {
    ops::hypot(x as f32, z as f32)
}

/// Never steeper than half a block in one, which an ember can roll up.
fn height(x: i32, z: i32) -> f32 {
    let rise = ((distance_from_middle(x, z) - CLEARING_RADIUS as f32) / 40.0).clamp(0.0, 1.0);
    let hills = ops::sin(x as f32 / 13.0) + ops::cos(z as f32 / 17.0);
    SHORE as f32 + rise * (5.0 + 2.5 * hills)
}

struct Winter;

impl Generator for Winter {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let registry = column.context().registry();
        let (snow, drift, ice) = (registry.get("powder")?, registry.get("drift")?, registry.get("pond_ice")?);
        let (post, lantern) = (registry.get("lantern_post")?, registry.get("paper_lantern")?);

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
        // Writes outside the column are clipped, so there is no need to ask what is in it.
        for pos in LANTERNS {
            column.set(pos - IVec3::Y, post);
            column.set(pos, lantern);
        }
        Ok(())
    }

    // The hut and the pines belong here and not in `fill`, because they reach into the neighbouring columns.
    fn decorate(&self, area: &mut FeatureArea) -> Result {
        let registry = area.context().registry();
        if area.pos() == hut::CORNER.column() {
            hut::build(registry)?.place_in(area, hut::CORNER);
        }
        let (trunk, needles) = (registry.get("pine_trunk")?, registry.get("pine_needles")?);
        let corner = area.pos().corner(0);
        for _ in 0..2 {
            let (x, z) = (corner.x + area.random(0..16), corner.z + area.random(0..16));
            if distance_from_middle(x, z) < WOOD_RADIUS {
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
