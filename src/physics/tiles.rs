//! Keeps collider entities for the tiles that bodies are near.

use super::{
    TerrainCollider, TerrainGroups,
    shapes::{Role, Shape, build_shapes},
};
use crate::{
    block::Tables,
    coords::{BlockBox, Face, Placement, TilePos},
    journal::{Journal, JournalCursor},
    schedule::Jobs,
    storage::{BlockTile, CellMask},
    world::WorldView,
};
use bevy::{
    math::bounding::Aabb3d,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use bevy_rapier3d::prelude::*;
use std::sync::Arc;

/// Physics steps for which a collider outlives the last body that needed it.
const LINGER_STEPS: u64 = 120;
/// A scale taken from a turning matrix wobbles by less than this.
const SCALE_WOBBLE: f32 = 1e-4;
/// From a tile's middle to a side, and to a corner, in blocks.
const HALF_SIDE: f64 = 8.0;
const HALF_DIAGONAL: f32 = 14.0;

/// Ties a collider's life to its world without making it a child, which rapier would attach to
/// any body above it and move a step late.
#[derive(Component)]
#[relationship(relationship_target = GroundColliders)]
pub(super) struct GroundOf(pub Entity);

#[derive(Component)]
#[relationship_target(relationship = GroundOf, linked_spawn)]
pub(super) struct GroundColliders(Vec<Entity>);

/// The colliders of one world.
#[derive(Default)]
pub(super) struct Tiles {
    built: HashMap<TilePos, TileColliders>,
    jobs: Jobs<TilePos, (Inputs, Vec<Shape>)>,
    /// The world's global transform.
    pub transform: Transform,
    pub groups: TerrainGroups,
    basis: Basis,
    cursor: JournalCursor,
    step: u64,
}

/// What every shape is built for, so that a change makes them all stale.
#[derive(Clone, Copy, Default, PartialEq)]
struct Basis {
    restarts: u32,
    look_revision: u64,
    scale: Vec3,
}

struct TileColliders {
    /// None once the shapes are known to be out of date.
    inputs: Option<Inputs>,
    parts: Vec<Part>,
    /// Whether rapier's queries see them yet. Character controllers rely on those.
    is_live: bool,
    last_needed: u64,
}

/// One collider entity.
struct Part {
    entity: Entity,
    marker: TerrainCollider,
    role: Role,
}

/// A tile's blocks and those of its six neighbours.
struct Inputs {
    blocks: BlockTile,
    neighbors: [Option<BlockTile>; 6],
}

/// What one world's update works with.
pub(super) struct Site<'a, 'w, 's> {
    pub world: Entity,
    pub context: Entity,
    /// The rigid body that a carrier's colliders are children of.
    pub mount: Option<Entity>,
    pub view: WorldView<'a, 'a>,
    pub tables: Arc<Tables>,
    pub commands: &'a mut Commands<'w, 's>,
}

impl Tiles {
    /// Whether the tile's colliders are up to date, and rapier has them.
    pub fn is_ready(&self, tile: TilePos) -> bool {
        self.built.get(&tile).is_some_and(|built| built.is_live && built.inputs.is_some())
    }

    /// Whether the tile's colliders are up to date.
    pub fn is_built(&self, tile: TilePos) -> bool {
        self.built.get(&tile).is_some_and(|built| built.inputs.is_some())
    }

    pub fn clear(&mut self, commands: &mut Commands) {
        for (_, built) in self.built.drain() {
            despawn(built.parts, commands);
        }
    }

    /// Begins a step: keeps up with the world's transform and groups, and with whatever makes every shape stale.
    pub fn follow(&mut self, transform: Transform, groups: TerrainGroups, site: &mut Site) {
        self.step += 1;
        let is_same_scale = transform.scale.abs_diff_eq(self.basis.scale, SCALE_WOBBLE);
        let scale = if is_same_scale { self.basis.scale } else { transform.scale };
        let basis = Basis { restarts: site.view.active.restarts, look_revision: site.tables.look_revision, scale };
        if self.basis != basis {
            self.basis = basis;
            self.jobs = Jobs::default();
            self.built.values_mut().for_each(|built| built.inputs = None);
        }
        if self.transform != transform {
            self.transform = transform;
            for part in self.built.values().flat_map(|built| &built.parts) {
                part.place(transform, site);
            }
        }
        if self.groups != groups {
            self.groups = groups;
            for part in self.built.values().flat_map(|built| &built.parts) {
                site.commands.entity(part.entity).try_insert(part.grouped(groups));
            }
        }
    }

    pub fn take_results(&mut self, site: &mut Site) {
        while let Some((tile, (inputs, shapes))) = self.jobs.take_finished() {
            if let Some(current) = Inputs::of(site.view, tile).filter(|current| inputs.matches(current)) {
                self.install(tile, current, shapes, site);
            }
        }
    }

    /// Drops what no body needs.
    pub fn expire(&mut self, imminent: &HashSet<TilePos>, site: &mut Site) {
        let step = self.step;
        for (_, built) in
            self.built.extract_if(|tile, built| built.last_needed + LINGER_STEPS < step && !imminent.contains(tile))
        {
            despawn(built.parts, site.commands);
        }
    }

    /// Marks what edits have changed as stale, and rebuilds it at once where a body is next to it.
    pub fn follow_edits(&mut self, journal: &Journal, imminent: &HashSet<TilePos>, site: &mut Site) {
        if self.built.is_empty() {
            self.cursor = journal.end();
        }
        let mut edited = HashSet::new();
        let has_lagged = journal.visit(&mut self.cursor, |entry| edited.extend(entry.change.edited_tile())).is_err();
        if edited.is_empty() && !has_lagged {
            return;
        }
        let is_beside_edit =
            |tile: TilePos| Face::ALL.into_iter().any(|face| edited.contains(&tile.offset(face.normal())));
        let mut urgent = Vec::new();
        for (&tile, built) in &mut self.built {
            if !has_lagged && !edited.contains(&tile) && !is_beside_edit(tile) {
                continue;
            }
            let Some(old) = built.inputs.take() else { continue };
            built.inputs = Inputs::of(site.view, tile).filter(|current| old.matches(current));
            if built.inputs.is_none() && imminent.contains(&tile) {
                urgent.push(tile);
            }
        }
        for tile in urgent {
            if let Some(work) = self.prepare(tile, site) {
                let (inputs, shapes) = work();
                self.install(tile, inputs, shapes, site);
            }
        }
    }

    pub fn request(&mut self, tile: TilePos, max_tasks: usize, site: &mut Site) {
        if let Some(built) = self.built.get_mut(&tile) {
            built.last_needed = self.step;
            if built.inputs.is_some() {
                return;
            }
        }
        if self.jobs.contains(&tile) {
            return;
        }
        let Some(inputs) = Inputs::of(site.view, tile) else { return };
        if !inputs.blocks.holds(|block| site.tables.info(block).is_solid()) {
            self.install(tile, inputs, Vec::new(), site);
        } else if self.jobs.len() < max_tasks
            && let Some(work) = self.prepare(tile, site)
        {
            self.jobs.start(tile, work);
        }
    }

    /// Notes which of the new colliders rapier's queries have begun to see.
    pub fn confirm(&mut self, rapier: &RapierContext) {
        let reach = Vec3::splat(self.transform.scale.abs().max_element() * HALF_DIAGONAL);
        let placement = Placement::new(&self.transform.into());
        for (tile, built) in self.built.iter_mut().filter(|(_, built)| !built.is_live) {
            let middle = placement.to_global(tile.origin().as_ivec3().as_dvec3() + HALF_SIDE).as_vec3();
            rapier.intersect_aabb_conservative(Aabb3d::new(middle, reach), QueryFilter::default(), |entity| {
                built.is_live = built.parts.iter().any(|part| part.entity == entity);
                !built.is_live
            });
        }
    }

    /// The work of building a tile's shapes, if its blocks are ready.
    fn prepare(&self, tile: TilePos, site: &Site) -> Option<impl FnOnce() -> (Inputs, Vec<Shape>) + use<>> {
        if !site.view.is_ready(site.view.layout.chunk_of(tile.column())) {
            return None;
        }
        let inputs = Inputs::of(site.view, tile)?;
        let grid = site.view.grid(BlockBox::of_tile(tile).grown(1))?;
        let (tables, scale) = (site.tables.clone(), self.basis.scale);
        Some(move || (inputs, build_shapes(&grid, tile, &tables, scale)))
    }

    /// Reuses the tile's entities, since rapier wakes whatever touches a collider that changes.
    fn install(&mut self, tile: TilePos, inputs: Inputs, shapes: Vec<Shape>, site: &mut Site) {
        let (spare, was_live) = self.built.remove(&tile).map_or((Vec::new(), false), |old| (old.parts, old.is_live));
        let mut spare = spare.into_iter();
        let mut parts = Vec::new();
        for Shape { collider, role, cells } in shapes {
            let entity = match spare.next() {
                Some(part) => part.entity,
                None => site.spawn_collider(tile),
            };
            let marker =
                TerrainCollider { world: site.world, tile, cells, placement: Placement::new(&self.transform.into()) };
            let part = Part { entity, marker, role };
            part.place(self.transform, site);
            let mut commands = site.commands.entity(entity);
            commands.try_insert((collider, part.grouped(self.groups)));
            if let Role::Surface { friction } = role {
                commands.try_insert(Friction::coefficient(friction));
            }
            parts.push(part);
        }
        despawn(spare, site.commands);
        let is_live = was_live || parts.is_empty();
        self.built.insert(tile, TileColliders { inputs: Some(inputs), parts, is_live, last_needed: self.step });
    }
}

fn despawn(parts: impl IntoIterator<Item = Part>, commands: &mut Commands) {
    for part in parts {
        commands.entity(part.entity).try_despawn();
    }
}

impl Site<'_, '_, '_> {
    fn spawn_collider(&mut self, tile: TilePos) -> Entity {
        let link = RapierContextEntityLink(self.context);
        let Some(body) = self.mount else { return self.commands.spawn((link, GroundOf(self.world))).id() };
        let corner = Transform::from_translation(tile.origin().as_ivec3().as_vec3());
        let as_built = (ColliderScale::Absolute(Vec3::ONE), ColliderMassProperties::Density(0.0));
        self.commands.spawn((link, ChildOf(body), corner, as_built)).id()
    }
}

impl Part {
    fn place(&self, world: Transform, site: &mut Site) {
        let placement = Placement::new(&world.into());
        let mut commands = site.commands.entity(self.entity);
        commands.try_insert(TerrainCollider { placement, ..self.marker.clone() });
        if site.mount.is_none() {
            let corner = placement.to_global(self.marker.tile.origin().as_ivec3());
            // The shapes have the scale built in.
            let unscaled = Transform::from_translation(corner.as_vec3()).with_rotation(world.rotation);
            commands.try_insert((unscaled, GlobalTransform::from(unscaled)));
        }
    }

    /// The boxes for casts share the collision groups, so that a filtered query sees all of the terrain or none.
    fn grouped(&self, groups: TerrainGroups) -> (CollisionGroups, SolverGroups) {
        match self.role {
            Role::Surface { .. } => (groups.collision, groups.solver),
            Role::ForCasts => (groups.collision, SolverGroups::new(Group::NONE, Group::NONE)),
        }
    }
}

impl Inputs {
    fn of(view: WorldView, tile: TilePos) -> Option<Self> {
        let blocks = view.blocks(tile)?.clone();
        Some(Self { blocks, neighbors: Face::ALL.map(|face| view.blocks(tile.offset(face.normal())).cloned()) })
    }

    /// Whether nothing has changed that the shapes depend on.
    fn matches(&self, newer: &Self) -> bool {
        let border_is_same = |face: Face| match (&self.neighbors[face as usize], &newer.neighbors[face as usize]) {
            (Some(old), Some(new)) => {
                old.is_shared_with(new) || (old.difference(new) & CellMask::side(face.opposite())).is_empty()
            }
            _ => true,
        };
        self.blocks.difference(&newer.blocks).is_empty() && Face::ALL.into_iter().all(border_is_same)
    }
}
