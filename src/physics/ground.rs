//! Keeps collider entities for the tiles that bodies are near.

use super::{
    bodies::Bodies,
    shapes::{Shape, build_shapes},
};
use crate::{
    block::{BlockRegistry, Tables},
    coords::{BlockBox, BlockPos, Face, TilePos, cell_offset},
    schedule::{Demand, FrameClock, Jobs, Spot},
    storage::{BlockTile, CellMask},
    world::{Terrain, WorldView},
};
use bevy::{
    math::{Affine3A, bounding::Aabb3d},
    platform::collections::{HashMap, HashSet},
    prelude::*,
    transform::helper::TransformHelper,
};
use bevy_rapier3d::prelude::*;
use std::sync::Arc;

/// Physics steps for which a collider outlives the last body that needed it.
const LINGER_STEPS: u64 = 120;

/// Marks a collider as part of a world's terrain, and finds the block behind a contact or ray hit.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct TerrainCollider {
    world: Entity,
    tile: TilePos,
    cells: CellMask,
    global_to_tile: Affine3A,
}

impl TerrainCollider {
    /// The world it belongs to.
    pub fn world(&self) -> Entity {
        self.world
    }

    /// The block at `point`, given in global space with the `normal` that points out of the terrain.
    pub fn block_at(&self, point: Vec3, normal: Vec3) -> BlockPos {
        let inside = self.global_to_tile.transform_point3(point)
            - self.global_to_tile.transform_vector3(normal).normalize_or_zero() * 0.05;
        // The nearest of its own blocks, because a contact on an edge can lie just beside them.
        let gap = |cell: &usize| (cell_offset(*cell).as_vec3() + 0.5).distance_squared(inside);
        self.tile.block(self.cells.cells().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0))
    }
}

/// Ties a collider's life to its world without making it a child, which rapier would attach to
/// any body above it and move a step late.
#[derive(Component)]
#[relationship(relationship_target = GroundColliders)]
struct GroundOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = GroundOf, linked_spawn)]
struct GroundColliders(Vec<Entity>);

#[derive(Component, Default)]
pub(super) struct Ground {
    patches: HashMap<TilePos, Patch>,
    jobs: Jobs<TilePos, (Inputs, Vec<Shape>)>,
    placement: Transform,
    /// The world's restarts, the registry's look, and the scale that shapes are built for.
    basis: (u32, u64, Vec3),
    edit_count: u64,
    step: u64,
}

struct Patch {
    /// None once the shapes are known to be out of date.
    inputs: Option<Inputs>,
    colliders: Vec<(Entity, TerrainCollider)>,
    /// Whether rapier's queries see it yet. Character controllers rely on those.
    is_live: bool,
    last_needed: u64,
}

/// A tile's blocks and those of its six neighbours.
struct Inputs(BlockTile, [Option<BlockTile>; 6]);

impl Inputs {
    fn of(view: WorldView, tile: TilePos) -> Option<Self> {
        Some(Self(view.blocks(tile)?.clone(), Face::ALL.map(|face| view.blocks(tile.offset(face.normal())).cloned())))
    }

    /// Whether nothing has changed that the shapes depend on.
    fn matches(&self, newer: &Self) -> bool {
        let border_is_same = |face: Face| match (&self.1[face as usize], &newer.1[face as usize]) {
            (Some(old), Some(new)) => {
                old.is_shared_with(new) || (old.difference(new) & CellMask::side(face.opposite())).is_empty()
            }
            _ => true,
        };
        self.0.difference(&newer.0).is_empty() && Face::ALL.into_iter().all(border_is_same)
    }
}

/// What one world's update works with.
struct Site<'a, 'w, 's> {
    world: Entity,
    view: WorldView<'a, 'a>,
    tables: Arc<Tables>,
    link: Option<RapierContextEntityLink>,
    commands: &'a mut Commands<'w, 's>,
}

pub(super) fn update(
    mut worlds: Query<(Entity, &mut Ground, &mut Demand, Option<&RapierContextEntityLink>)>,
    mut bodies: ResMut<Bodies>,
    (terrain, registry, clock, transforms): (Terrain, Res<BlockRegistry>, Res<FrameClock>, TransformHelper),
    (rapier, default_context): (ReadRapierContext<()>, Query<Entity, With<DefaultRapierContext>>),
    mut commands: Commands,
) {
    for (world, mut ground, mut demand, link) in &mut worlds {
        let bodies = bodies.0.iter_mut().filter(|body| body.world.is_none_or(|own| own == world));
        let Some(view) = terrain.view(world) else {
            bodies.for_each(|body| body.lacks_ground = true);
            continue;
        };
        let placement = transforms.compute_global_transform(world).unwrap_or_default();
        let (to_local, mut bodies) = (placement.affine().inverse(), bodies.collect::<Vec<_>>());
        let in_bounds = |area: BlockBox| area.intersection(view.layout.bounds());
        let imminent: HashSet<_> = bodies
            .iter()
            .flat_map(|body| body.imminent(to_local))
            .filter_map(in_bounds)
            .flat_map(BlockBox::tiles)
            .collect();
        let upcoming: Vec<_> = bodies.iter().flat_map(|body| body.upcoming(to_local)).filter_map(in_bounds).collect();
        let chunks: HashSet<_> = upcoming
            .iter()
            .flat_map(|&area| view.layout.chunks_in(area))
            .chain(imminent.iter().map(|tile| view.layout.chunk_of(tile.column())))
            .collect();
        demand.extra_spots = chunks.into_iter().map(|chunk| Spot::covering(view.layout.chunk_box(chunk))).collect();

        let mut site = Site { world, view, tables: registry.tables(), link: link.copied(), commands: &mut commands };
        ground.step += 1;
        ground.follow(placement.compute_transform(), &mut site);
        ground.take_results(&mut site);
        ground.expire(&imminent, &mut site);
        for tile in imminent.iter().copied().chain(upcoming.into_iter().flat_map(BlockBox::tiles)) {
            ground.request(tile, clock.max_tasks, &mut site);
        }
        if let Some((simulation, colliders, joints, rigidbody_set)) = link
            .map(|link| link.0)
            .or(default_context.iter().next())
            .and_then(|context| rapier.rapier_context.get(context).ok())
        {
            ground.confirm(&RapierContext { simulation, colliders, joints, rigidbody_set });
        }
        for body in &mut bodies {
            let is_live = |tile| ground.patches.get(&tile).is_some_and(|patch| patch.is_live && patch.inputs.is_some());
            body.lacks_ground |= !body.imminent(to_local).filter_map(in_bounds).flat_map(BlockBox::tiles).all(is_live);
        }
    }
}

impl Ground {
    fn place(&self, tile: TilePos) -> Transform {
        self.placement * Transform::from_translation(tile.origin().as_ivec3().as_vec3())
    }

    /// Keeps up with the world's transform, and with whatever makes every shape stale.
    fn follow(&mut self, placement: Transform, site: &mut Site) {
        // A scale taken from a turning matrix wobbles in its last digits.
        let scale = if placement.scale.abs_diff_eq(self.basis.2, 1e-4) { self.basis.2 } else { placement.scale };
        let basis = (site.view.setup.restarts, site.tables.look_revision, scale);
        if core::mem::replace(&mut self.basis, basis) != basis {
            self.jobs = Jobs::default();
            self.patches.values_mut().for_each(|patch| patch.inputs = None);
        }
        if core::mem::replace(&mut self.placement, placement) != placement {
            for (entity, marker) in self.patches.values().flat_map(|patch| &patch.colliders) {
                site.commands.entity(*entity).try_insert(self.placed(marker.clone()));
            }
        }
    }

    fn placed(&self, marker: TerrainCollider) -> impl Bundle + use<> {
        let placed = self.place(marker.tile);
        let unscaled = placed.with_scale(Vec3::ONE);
        (
            TerrainCollider { global_to_tile: placed.compute_affine().inverse(), ..marker },
            unscaled,
            GlobalTransform::from(unscaled),
        )
    }

    fn take_results(&mut self, site: &mut Site) {
        while let Some((tile, (inputs, shapes))) = self.jobs.take_finished() {
            if let Some(current) = Inputs::of(site.view, tile).filter(|current| inputs.matches(current)) {
                self.install(tile, current, shapes, site);
            }
        }
    }

    /// Drops what no body needs, and rebuilds at once what an edit has changed next to one.
    fn expire(&mut self, imminent: &HashSet<TilePos>, site: &mut Site) {
        for (_, patch) in self
            .patches
            .extract_if(|tile, patch| patch.last_needed + LINGER_STEPS < self.step && !imminent.contains(tile))
        {
            patch.colliders.into_iter().for_each(|(entity, _)| site.commands.entity(entity).try_despawn());
        }
        if core::mem::replace(&mut self.edit_count, site.view.map.edit_count) == site.view.map.edit_count {
            return;
        }
        let mut urgent = Vec::new();
        for (&tile, patch) in self.patches.iter_mut().filter(|(_, patch)| patch.inputs.is_some()) {
            patch.inputs = Inputs::of(site.view, tile)
                .filter(|current| patch.inputs.as_ref().is_some_and(|old| old.matches(current)));
            urgent.extend(Some(tile).filter(|tile| patch.inputs.is_none() && imminent.contains(tile)));
        }
        for tile in urgent {
            if let Some((inputs, shapes)) = self.prepare(tile, site).map(|work| work()) {
                self.install(tile, inputs, shapes, site);
            }
        }
    }

    fn prepare(&self, tile: TilePos, site: &Site) -> Option<impl FnOnce() -> (Inputs, Vec<Shape>) + use<>> {
        site.view.chunk(site.view.layout.chunk_of(tile.column())).filter(|chunk| chunk.ready)?;
        let (inputs, grid) = (Inputs::of(site.view, tile)?, site.view.grid(BlockBox::of_tile(tile).grown(1))?);
        let (tables, scale) = (site.tables.clone(), self.basis.2);
        Some(move || (inputs, build_shapes(&grid, tile, &tables, scale)))
    }

    fn request(&mut self, tile: TilePos, max_tasks: usize, site: &mut Site) {
        if let Some(patch) = self.patches.get_mut(&tile) {
            patch.last_needed = self.step;
            if patch.inputs.is_some() {
                return;
            }
        }
        let Some(inputs) = Inputs::of(site.view, tile).filter(|_| !self.jobs.contains(&tile)) else { return };
        if !inputs.0.holds(|block| site.tables.info(block).is_solid()) {
            self.install(tile, inputs, Vec::new(), site);
        } else if let Some(work) = (self.jobs.len() < max_tasks).then(|| self.prepare(tile, site)).flatten() {
            self.jobs.start(tile, work);
        }
    }

    /// Reuses the tile's entities, since rapier wakes whatever touches a collider that changes.
    fn install(&mut self, tile: TilePos, inputs: Inputs, shapes: Vec<Shape>, site: &mut Site) {
        let (mut spare, was_live) =
            self.patches.remove(&tile).map_or((Vec::new(), false), |old| (old.colliders, old.is_live));
        let mut colliders = Vec::new();
        spare.reverse();
        for Shape { collider, friction, cells } in shapes {
            let entity =
                spare.pop().map_or_else(|| site.commands.spawn(GroundOf(site.world)).id(), |(entity, _)| entity);
            let marker = TerrainCollider { world: site.world, tile, cells, global_to_tile: Affine3A::IDENTITY };
            let mut commands = site.commands.entity(entity);
            commands.try_insert((collider, self.placed(marker.clone())));
            match friction {
                Some(friction) => commands.try_insert(Friction::coefficient(friction)),
                None => commands.try_insert((
                    CollisionGroups::new(Group::NONE, Group::NONE),
                    SolverGroups::new(Group::NONE, Group::NONE),
                )),
            };
            if let Some(link) = site.link {
                commands.try_insert(link);
            }
            colliders.push((entity, marker));
        }
        spare.into_iter().for_each(|(entity, _)| site.commands.entity(entity).try_despawn());
        let is_live = was_live || colliders.is_empty();
        self.patches.insert(tile, Patch { inputs: Some(inputs), colliders, is_live, last_needed: self.step });
    }

    fn confirm(&mut self, rapier: &RapierContext) {
        let (placement, reach) = (self.placement, self.placement.scale.abs().max_element() * 14.0);
        for (tile, patch) in self.patches.iter_mut().filter(|(_, patch)| !patch.is_live) {
            let middle = placement.transform_point(tile.origin().as_ivec3().as_vec3() + 8.0);
            rapier.intersect_aabb_conservative(
                Aabb3d::new(middle, Vec3::splat(reach)),
                QueryFilter::default(),
                |entity| {
                    patch.is_live = patch.colliders.iter().any(|collider| collider.0 == entity);
                    !patch.is_live
                },
            );
        }
    }
}
