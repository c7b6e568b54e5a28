//! A market stall, all of whose blocks come from the resource pack in the folder `pack`.

use crate::plan::Plan;
use bevy::prelude::*;
use bevy_strata::{
    block::BlockSet,
    pack::{ResourcePacks, VoxelPackPlugin},
    prelude::*,
};
use std::error::Error;

const PACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/gallery/pack");
/// The height of the lawn.
const GROUND: i32 = 32;
const Y: i32 = GROUND + 1;

/// What a pack cannot say.
const RULES: &str = r#"(rules: [
    (names: ["market:lantern"], emission: (14, 11, 6)),
    (names: ["market:toadstools"], collides: false),
])"#;

pub fn build(plan: &mut Plan, app: &mut App) -> Result<(), Box<dyn Error>> {
    let (packs, registry) = (ResourcePacks::new([PACK]), app.world().resource::<BlockRegistry>());
    packs.check()?;
    // The plan looks its blocks up before the app runs. The plugin then brings the textures, and follows changes.
    packs.clone().without_images().load().define(registry)?;
    registry.define(BlockSet::from_ron(RULES)?)?;
    app.add_plugins(VoxelPackPlugin::default()).insert_resource(packs);

    plan.fill((45, Y, 27), (55, Y + 5, 36), "air");
    stall(plan);
    garden(plan);
    Ok(())
}

fn stall(plan: &mut Plan) {
    plan.fill((48, Y, 28), (52, Y, 29), "market:tiles");
    plan.fill((48, Y, 30), (52, Y, 30), "market:tile_stairs[facing=north]");
    plan.fill((47, Y, 28), (47, Y, 29), "market:tile_stairs[facing=east]");
    plan.fill((53, Y, 28), (53, Y, 29), "market:tile_stairs[facing=west]");
    for x in [48, 52] {
        plan.fill((x, Y + 1, 29), (x, Y + 2, 29), "market:railing");
    }
    plan.fill((48, Y + 3, 29), (52, Y + 3, 29), "market:awning[facing=south]");
    for (x, axis) in [(49, "z"), (50, "y"), (51, "x")] {
        plan.set((x, Y + 1, 28), &format!("market:barrel[axis={axis}]"));
    }
    plan.set((50, Y + 1, 29), "market:lantern");
}

fn garden(plan: &mut Plan) {
    for (x, arms) in [(45, "east=true"), (46, "west=true"), (54, "east=true"), (55, "west=true")] {
        plan.set((x, Y, 29), &format!("market:railing[{arms}]"));
    }
    plan.set((46, Y + 1, 29), "market:lantern");
    plan.fill((46, Y, 31), (48, Y, 32), "market:toadstools");
    plan.fill((52, Y, 31), (54, Y, 32), "market:herbs");
}
