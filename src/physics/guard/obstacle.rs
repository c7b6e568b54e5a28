//! The blocks of one world, as a point in global space meets them.

use super::solids::{Entry, Solid, first_entry};
use crate::{
    block::Tables,
    coords::{BlockPos, Placement},
    physics::tiles::Tiles,
    world::WorldView,
};
use bevy::{
    math::{DMat3, DVec3, bounding::Aabb3d},
    prelude::*,
};
use bevy_rapier3d::rapier::geometry::Collider;

#[derive(Clone, Copy)]
pub(super) struct Obstacle<'a> {
    world: Entity,
    /// Whether the body loads this world and waits for it. Any other stops it only where it has colliders.
    is_awaited: bool,
    view: WorldView<'a, 'a>,
    tables: &'a Tables,
    tiles: &'a Tiles,
    placement: Placement,
}

impl<'a> Obstacle<'a> {
    /// None for a world that is scaled down to nothing.
    pub fn new(world: Entity, view: WorldView<'a, 'a>, tables: &'a Tables, tiles: &'a Tiles) -> Option<Self> {
        let placement = Placement::new(&tiles.transform.into());
        placement.to_local(DVec3::ONE).is_finite().then_some(Self {
            world,
            is_awaited: true,
            view,
            tables,
            tiles,
            placement,
        })
    }

    /// The same world, for a body with this `InWorld`.
    pub fn for_body_in(mut self, own_world: Option<Entity>) -> Self {
        self.is_awaited = own_world.is_none_or(|own| own == self.world);
        self
    }

    /// Whether rapier's solver would stop `collider` at this world's colliders.
    pub fn stops(&self, collider: &Collider) -> bool {
        collider.collision_groups().test(self.tiles.groups.collision.into())
            && collider.solver_groups().test(self.tiles.groups.solver.into())
    }

    /// The edges of a block, in global space.
    pub fn block_edges(&self) -> DMat3 {
        self.placement.block_edges()
    }

    pub fn first_entry(&self, from: DVec3, travel: DVec3) -> Option<Entry> {
        let (from, travel) = (self.placement.to_local(from), self.placement.vector_to_local(travel));
        let entry = first_entry(from, travel, |cell| self.solids_in(cell))?;
        let normal = self.placement.normal_to_global(entry.normal);
        Some(Entry { normal, ..entry })
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.solid_around(self.placement.to_local(point)).is_some()
    }

    /// How far along `direction` the box around `point` ends, if it is in one.
    pub fn way_through(&self, point: DVec3, direction: DVec3) -> Option<f64> {
        let point = self.placement.to_local(point);
        let solid = self.solid_around(point)?;
        Some(solid.exits(point, self.placement.vector_to_local(direction)).min_element())
    }

    fn solid_around(&self, local: DVec3) -> Option<Solid> {
        self.solids_in(local.floor().as_ivec3()).into_iter().find(|solid| solid.contains(local))
    }

    fn solids_in(&self, cell: IVec3) -> Vec<Solid> {
        let pos = BlockPos::from(cell);
        let is_there = self.view.layout.bounds().contains(pos) && (self.is_awaited || self.tiles.is_ready(pos.tile()));
        if !is_there {
            return Vec::new();
        }
        let Some(blocks) = self.view.blocks(pos.tile()) else {
            // What has not loaded may be rock. A body that stops at its border is held there until it is known.
            return vec![Solid::cell(cell)];
        };
        if !self.tables.info(blocks.get(pos.cell())).is_solid() {
            return Vec::new();
        }
        let corner = cell.as_dvec3();
        let placed = |part: Aabb3d| Solid { min: corner + part.min.as_dvec3(), max: corner + part.max.as_dvec3() };
        self.tables.collision_boxes(pos, |pos| self.view.block_or_air(pos)).into_iter().map(placed).collect()
    }
}
