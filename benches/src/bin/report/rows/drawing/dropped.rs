//! The draw calls of many loose blocks.

use super::{Stage, WARM_UP_FRAMES, eye};
use crate::row::ensure;
use bevy::{
    core_pipeline::core_3d::Opaque3d,
    prelude::*,
    render::{RenderApp, render_phase::ViewBinnedRenderPhases, view::NoIndirectDrawing},
};
use bevy_strata::prelude::*;

const BLOCKS: usize = 1000;

/// Those of the camera's opaque pass. It draws directly, since one indirect call can stand for any number of draws.
pub(super) fn draws() -> Result<f64> {
    let mut stage = Stage::new();
    let ecs = stage.game.app.world_mut();
    ecs.entity_mut(stage.camera).insert(NoIndirectDrawing);
    let stone = ecs.resource::<BlockRegistry>().get("stone")?;
    for index in 0..BLOCKS {
        let ahead = Vec3::new((index % 40) as f32 - 20.0, (index / 40) as f32 - 12.0, -60.0);
        ecs.spawn((BlockModel(stone), VoxelLit, Transform::from_translation(eye(0) * ahead)));
    }
    for _ in 0..WARM_UP_FRAMES {
        stage.frame(0)?;
    }
    let phases = stage.game.app.sub_app(RenderApp).world().resource::<ViewBinnedRenderPhases<Opaque3d>>();
    let mut instances_by_draw: Vec<usize> = Vec::new();
    for phase in phases.values() {
        instances_by_draw.extend(phase.batchable_meshes.values().map(|bin| bin.entities().len()));
        instances_by_draw.extend(phase.unbatchable_meshes.values().flat_map(|bin| bin.entities.keys().map(|_| 1)));
    }
    let drawn: usize = instances_by_draw.iter().sum();
    ensure(drawn == BLOCKS, || format!("{drawn} of {BLOCKS} dropped blocks are drawn"))?;
    Ok(instances_by_draw.len() as f64)
}
