//! Works out which tiles of each world the bodies need, and which bodies lack theirs.

use super::{
    TerrainGroups, WaitingForGround,
    bodies::{Bodies, Body},
    carriers::{Mount, Placed},
    contexts::Contexts,
    tiles::{Site, Tiles},
};
use crate::{
    block::BlockRegistry,
    coords::{BlockBox, ChunkLayout, Placement, TilePos},
    journal::Journal,
    motion::Carrier,
    schedule::{BudgetStage, Demand, FrameClock, LoadArea},
    world::Terrain,
};
use bevy::{platform::collections::HashSet, prelude::*, transform::helper::TransformHelper};
use bevy_rapier3d::prelude::{RapierContext, ReadRapierContext, RigidBody};

/// Colliders beside a body cannot wait for a later frame.
const URGENT: BudgetStage = BudgetStage::new("edited_colliders");

/// A world's side of the physics.
#[derive(Component, Default)]
pub(super) struct Ground {
    /// The rapier context that its colliders are in. Without one it has none.
    pub context: Option<Entity>,
    pub mount: Mount,
    pub tiles: Tiles,
}

/// What is wanted of one world in one step.
#[derive(Default)]
struct Needs {
    imminent: HashSet<TilePos>,
    upcoming: Vec<BlockBox>,
    to_load: Vec<LoadArea>,
}

pub(super) fn update(
    mut worlds: Query<(
        Entity,
        (&mut Ground, &mut Demand, &Journal, Option<&TerrainGroups>),
        (Option<&Carrier>, Has<WaitingForGround>),
    )>,
    mut bodies: ResMut<Bodies>,
    (terrain, registry, clock, transforms): (Terrain, Res<BlockRegistry>, Res<FrameClock>, TransformHelper),
    (rapier, contexts): (ReadRapierContext<()>, Contexts),
    rigid_bodies: Query<(&GlobalTransform, &RigidBody)>,
    mut commands: Commands,
) {
    for (world, (mut ground, mut demand, journal, groups), (carrier, is_held)) in &mut worlds {
        let context = contexts.of(world);
        if ground.context != context {
            ground.context = context;
            ground.clear(&mut commands);
        }
        let Some(context) = context else {
            demand.extra_areas.clear();
            continue;
        };
        let Some(view) = terrain.view(world) else {
            bodies.0.iter_mut().filter(|body| body.needs(world, context)).for_each(|body| body.lacks_ground = true);
            continue;
        };

        let transform = transforms.compute_global_transform(world).unwrap_or_default();
        let hull = carrier.and_then(|carrier| carrier.area(view.layout));
        let is_body = rigid_bodies.contains(world);
        let placed = Placed { world, context, transform, is_carrier: hull.is_some(), is_body };
        if !ground.mount.suits(&placed) {
            ground.clear(&mut commands);
            ground.mount = Mount::new(&placed, &mut commands);
        }
        ground.mount.follow(&placed, &rigid_bodies, &mut commands);

        let placement = Placement::new(&transform);
        let visitors = || bodies.0.iter().filter(|body| body.is_in_range && body.needs(world, context));
        let needs = match hull {
            // A carrier has all of its colliders all the time, and loads its blocks itself.
            Some(area) => Needs { imminent: area.tiles().collect(), ..default() },
            None => Needs::of(&visitors().collect::<Vec<_>>(), &placement, view.layout),
        };
        demand.extra_areas = needs.to_load;

        let (mount, tables) = (ground.mount.body(), registry.tables());
        let mut site = Site { world, context, mount, view, tables, commands: &mut commands };
        let tiles = &mut ground.tiles;
        tiles.follow(transform.compute_transform(), groups.copied().unwrap_or_default(), &mut site);
        tiles.take_results(&mut site);
        tiles.expire(&needs.imminent, &mut site);
        clock.charge(URGENT, || tiles.follow_edits(journal, &needs.imminent, &mut site));
        for tile in needs.imminent.iter().copied().chain(needs.upcoming.into_iter().flat_map(BlockBox::tiles)) {
            tiles.request(tile, clock.max_tasks, &mut site);
        }
        if let Ok((simulation, colliders, joints, rigidbody_set)) = rapier.rapier_context.get(context) {
            tiles.confirm(&RapierContext { simulation, colliders, joints, rigidbody_set });
        }

        for body in &mut bodies.0 {
            let reach = hull.unwrap_or(view.layout.bounds());
            let areas = body.imminent(&placement).filter_map(|area| area.intersection(reach));
            let mut needed = areas.flat_map(BlockBox::tiles);
            body.lacks_ground |= if hull.is_none() {
                body.needs(world, context) && !needed.all(|tile| tiles.is_ready(tile))
            } else if body.entity == world {
                // Rapier's queries do not see its colliders until it is released.
                !reach.tiles().all(|tile| tiles.is_built(tile))
            } else {
                // Two carriers side by side would wait for each other for ever.
                !body.is_carrier && body.is_in(context) && !needed.all(|tile| !is_held && tiles.is_ready(tile))
            };
        }
    }
}

impl Ground {
    fn clear(&mut self, commands: &mut Commands) {
        self.tiles.clear(commands);
        self.mount.release(commands);
    }
}

impl Needs {
    fn of(bodies: &[&Body], placement: &Placement, layout: ChunkLayout) -> Self {
        let in_bounds = |area: BlockBox| area.intersection(layout.bounds());
        let imminent = bodies.iter().flat_map(|body| body.imminent(placement)).filter_map(in_bounds);
        let chunks: HashSet<_> = bodies
            .iter()
            .filter(|body| body.loads_chunks)
            .flat_map(|body| body.upcoming(placement).chain(body.imminent(placement)))
            .filter_map(in_bounds)
            .flat_map(|area| layout.chunks_in(area))
            .collect();
        Self {
            imminent: imminent.flat_map(BlockBox::tiles).collect(),
            upcoming: bodies.iter().flat_map(|body| body.upcoming(placement)).filter_map(in_bounds).collect(),
            to_load: chunks.into_iter().map(|chunk| LoadArea::covering(layout.chunk_box(chunk))).collect(),
        }
    }
}
