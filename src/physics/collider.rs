//! What a game sees of the terrain's colliders.

use crate::{
    coords::{BlockPos, Placement, TilePos, cell_offset},
    storage::CellMask,
};
use bevy::prelude::*;
use bevy_rapier3d::prelude::{CharacterCollision, CollisionGroups, ShapeCastHit, ShapeCastOptions, SolverGroups};

/// How far behind a surface its block is looked for, in blocks.
const LOOKUP_DEPTH: f32 = 0.05;

/// Marks a collider as part of a world's terrain, and finds the block behind a contact or a hit.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct TerrainCollider {
    pub(super) world: Entity,
    pub(super) tile: TilePos,
    pub(super) cells: CellMask,
    pub(super) placement: Placement,
}

impl TerrainCollider {
    /// The world it belongs to.
    pub fn world(&self) -> Entity {
        self.world
    }

    /// The block at `point`, given in global space with the `normal` that points out of the terrain.
    ///
    /// This is for rays and contacts. A shape cast's `witness1` is not such a point: use
    /// [`Self::block_hit_by_shape`] or [`Self::block_hit_by_character`].
    pub fn block_at(&self, point: Vec3, normal: Vec3) -> BlockPos {
        let outward = self.placement.vector_to_local(normal).normalize_or_zero().as_vec3();
        let within_tile = (self.placement.to_local(point) - self.tile.origin().as_ivec3().as_dvec3()).as_vec3();
        let inside = within_tile - outward * LOOKUP_DEPTH;
        // The nearest of its own blocks, because a contact on an edge can lie just beside them.
        let gap = |cell: &usize| (cell_offset(*cell).as_vec3() + 0.5).distance_squared(inside);
        self.tile.block(self.cells.cells().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0))
    }

    /// The block that rapier's `cast_shape` hit, given the arguments of that call. None if `hit` has no details.
    pub fn block_hit_by_shape(
        &self,
        position: Vec3,
        rotation: Quat,
        velocity: Vec3,
        options: ShapeCastOptions,
        hit: &ShapeCastHit,
    ) -> Option<BlockPos> {
        self.block_touched(position + velocity * hit.time_of_impact, rotation, options.target_distance, hit)
    }

    /// The block that a character ran into. None if the collision's `hit` has no details.
    pub fn block_hit_by_character(&self, collision: &CharacterCollision) -> Option<BlockPos> {
        // A collision does not tell the controller's offset, and the search for the nearest block bridges it.
        self.block_touched(collision.character_translation, collision.character_rotation, 0.0, &collision.hit)
    }

    /// The block that lies `gap` away from a shape that has stopped at `position`.
    fn block_touched(&self, position: Vec3, rotation: Quat, gap: f32, hit: &ShapeCastHit) -> Option<BlockPos> {
        let details = hit.details?;
        // The point on the moving shape, because parry leaves the terrain's own in the frame of one voxel.
        let on_shape = position + rotation * details.witness2;
        Some(self.block_at(on_shape - details.normal1 * gap, details.normal1))
    }
}

/// On a world, the rapier groups of all its colliders. Without it, they are in every group and meet every group.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TerrainGroups {
    /// Which colliders touch the terrain, and which queries and characters see it.
    pub collision: CollisionGroups,
    /// Which of the colliders that touch the terrain are stopped by it.
    pub solver: SolverGroups,
}

impl TerrainGroups {
    /// These collision groups, and every solver group.
    pub fn new(collision: CollisionGroups) -> Self {
        Self { collision, solver: SolverGroups::default() }
    }

    /// Sets [`Self::solver`].
    #[must_use]
    pub fn with_solver(self, solver: SolverGroups) -> Self {
        Self { solver, ..self }
    }
}
