//! Works out which tiles of each world the bodies need, and which bodies lack theirs.

use super::{
    TerrainGroups,
    bodies::Bodies,
    contexts::Contexts,
    tiles::{Site, Tiles},
};
use crate::{
    block::BlockRegistry,
    coords::{BlockBox, Placement},
    journal::Journal,
    schedule::{BudgetStage, Demand, FrameClock, LoadArea},
    world::Terrain,
};
use bevy::{platform::collections::HashSet, prelude::*, transform::helper::TransformHelper};
use bevy_rapier3d::prelude::{RapierContext, ReadRapierContext};

/// Colliders beside a body cannot wait for a later frame.
const URGENT: BudgetStage = BudgetStage::new("edited_colliders");

/// A world's side of the physics.
#[derive(Component, Default)]
pub(super) struct Ground {
    /// The rapier context that its colliders are in. Without one it has none.
    pub context: Option<Entity>,
    pub tiles: Tiles,
}

pub(super) fn update(
    mut worlds: Query<(Entity, &mut Ground, &mut Demand, &Journal, Option<&TerrainGroups>)>,
    mut bodies: ResMut<Bodies>,
    (terrain, registry, clock, transforms): (Terrain, Res<BlockRegistry>, Res<FrameClock>, TransformHelper),
    (rapier, contexts): (ReadRapierContext<()>, Contexts),
    mut commands: Commands,
) {
    for (world, mut ground, mut demand, journal, groups) in &mut worlds {
        let context = contexts.of(world);
        if ground.context != context {
            ground.context = context;
            ground.tiles.clear(&mut commands);
        }
        let Some(context) = context else {
            demand.extra_areas.clear();
            continue;
        };
        let mut bodies: Vec<_> = bodies.0.iter_mut().filter(|body| body.needs(world, context)).collect();
        let Some(view) = terrain.view(world) else {
            bodies.into_iter().for_each(|body| body.lacks_ground = true);
            continue;
        };

        let transform = transforms.compute_global_transform(world).unwrap_or_default();
        let placement = Placement::new(&transform);
        let in_bounds = |area: BlockBox| area.intersection(view.layout.bounds());
        let imminent: HashSet<_> = bodies
            .iter()
            .flat_map(|body| body.imminent(&placement))
            .filter_map(in_bounds)
            .flat_map(BlockBox::tiles)
            .collect();
        let upcoming: Vec<_> = bodies.iter().flat_map(|body| body.upcoming(&placement)).filter_map(in_bounds).collect();
        let chunks: HashSet<_> = bodies
            .iter()
            .filter(|body| body.loads_chunks)
            .flat_map(|body| body.upcoming(&placement).chain(body.imminent(&placement)))
            .filter_map(in_bounds)
            .flat_map(|area| view.layout.chunks_in(area))
            .collect();
        demand.extra_areas = chunks.into_iter().map(|chunk| LoadArea::covering(view.layout.chunk_box(chunk))).collect();

        let mut site = Site { world, context, view, tables: registry.tables(), commands: &mut commands };
        let tiles = &mut ground.tiles;
        tiles.follow(transform.compute_transform(), groups.copied().unwrap_or_default(), &mut site);
        tiles.take_results(&mut site);
        tiles.expire(&imminent, &mut site);
        clock.charge(URGENT, || tiles.follow_edits(journal, &imminent, &mut site));
        for tile in imminent.iter().copied().chain(upcoming.into_iter().flat_map(BlockBox::tiles)) {
            tiles.request(tile, clock.max_tasks, &mut site);
        }
        if let Ok((simulation, colliders, joints, rigidbody_set)) = rapier.rapier_context.get(context) {
            tiles.confirm(&RapierContext { simulation, colliders, joints, rigidbody_set });
        }
        for body in &mut bodies {
            let mut needed = body.imminent(&placement).filter_map(in_bounds).flat_map(BlockBox::tiles);
            body.lacks_ground |= !needed.all(|tile| tiles.is_ready(tile));
        }
    }
}
