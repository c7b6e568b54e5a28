//! Answers "where is the nearest?".

use super::{Grid, Plan};
use crate::{
    block::BlockRegistry,
    coords::BlockPos,
    generation::{SourceContext, WorldSource},
    store::WorldStore,
    world::{DefaultWorld, VoxelWorld},
};
use bevy::{ecs::system::SystemParam, prelude::*};
use std::sync::Arc;

/// Gives a [`StructureFinder`] for a world. It reads the worlds' [`WorldStore`], for the seed and terrain of a save.
#[derive(SystemParam)]
pub struct WorldStructures<'w, 's> {
    worlds: Query<'w, 's, (&'static VoxelWorld, &'static WorldSource, &'static WorldStore)>,
    default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
    registry: Res<'w, BlockRegistry>,
}

impl WorldStructures<'_, '_> {
    /// For the default world. None until it has started.
    pub fn finder(&self) -> Option<StructureFinder> {
        self.finder_in(self.default_world.single().ok()?)
    }

    /// For any world. None until it has started, and while its settings are invalid.
    pub fn finder_in(&self, world: Entity) -> Option<StructureFinder> {
        let (VoxelWorld { settings, .. }, source, store) = self.worlds.get(world).ok()?;
        let context = SourceContext {
            registry: BlockRegistry::clone(&self.registry),
            layout: settings.layout().ok()?,
            seed: store.seed()?,
            has_sky: settings.has_sky,
        };
        Some(StructureFinder { source: source.resolve(settings, store), context })
    }
}

/// Finds the structures of one world, loaded or not. It can move to a task, which a wide search should.
#[derive(Clone, Debug)]
pub struct StructureFinder {
    source: WorldSource,
    context: SourceContext,
}

impl StructureFinder {
    /// The structure of this name whose start is nearest to `from` along the ground, and at most `within` blocks away.
    ///
    /// It is the structure as it was planned, whatever players have done to it since.
    pub fn nearest(&self, name: &str, from: impl Into<BlockPos>, within: u32) -> Result<Option<Arc<Plan>>> {
        self.source.0.nearest_structure(&self.context, &Search { name: name.to_owned(), from: from.into(), within })
    }
}

/// What [`StructureFinder::nearest`] asks of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Search {
    /// The kind of structure.
    pub name: String,
    /// Its height does not matter.
    pub from: BlockPos,
    /// The greatest distance, in blocks.
    pub within: u32,
}

impl Search {
    /// The largest `within`.
    pub const MAX_DISTANCE: u32 = 16_384;

    /// Plans rings of squares, outwards, until the next ring can hold nothing nearer.
    pub(super) fn run(
        &self,
        grid: Grid,
        plan_in: impl Fn(IVec2) -> Result<Option<Arc<Plan>>>,
    ) -> Result<Option<Arc<Plan>>> {
        let middle = grid.square_of(self.from);
        let mut nearest = None;
        // Both distances are squared.
        let mut limit = i64::from(self.within).pow(2);
        for radius in 0_i32.. {
            let to_ring = (i64::from((radius - 1).max(0)) * i64::from(grid.spacing)).pow(2);
            if to_ring > limit {
                break;
            }
            for offset in ring(radius) {
                let Some(plan) = plan_in(middle + offset)? else { continue };
                let offset = plan.start().as_ivec3() - self.from.as_ivec3().with_y(plan.start().y);
                let distance = offset.as_i64vec3().length_squared();
                if distance <= limit {
                    (nearest, limit) = (Some(plan), distance);
                }
            }
        }
        Ok(nearest)
    }
}

/// The edge of the square that reaches `radius` each way.
fn ring(radius: i32) -> impl Iterator<Item = IVec2> {
    (-radius..=radius).flat_map(move |z| {
        let step = if z.abs() == radius { 1 } else { 2 * radius };
        (-radius..=radius).step_by(step as usize).map(move |x| IVec2::new(x, z))
    })
}
