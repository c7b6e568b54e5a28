//! Keeps loaded what a client wants and may see.

use super::view::Scope;
use crate::{
    coords::{BlockBox, ColumnPos, Placement},
    replication::{error::ProtocolError, limits, protocol::COLUMN_WIDTH},
    schedule::{ChunkLoader, KeepLoaded},
    world::InWorld,
};
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use std::sync::{Arc, Weak};

/// Columns along the edge of what one `KeepLoaded` covers.
const REGION_COLUMNS: i32 = 4;

#[derive(Default)]
pub struct Loading {
    /// For a client that sees from one place. A loader brings the nearest chunks first.
    loader: Option<Loader>,
    /// For one that sees everywhere.
    regions: HashMap<IVec2, Lease>,
}

struct Loader {
    lease: Lease,
    center: ColumnPos,
    reach: u32,
    /// The translation and the distance that its entity has.
    placed: Option<(Vec3, u32)>,
}

/// An entity that is despawned once this is dropped, in whichever way a client or a world goes.
struct Lease {
    entity: Entity,
    _alive: Arc<()>,
}

#[derive(Component)]
pub struct Leased(Weak<()>);

impl Lease {
    fn new(bundle: impl Bundle, commands: &mut Commands) -> Self {
        let alive = Arc::new(());
        Self { entity: commands.spawn((bundle, Leased(Arc::downgrade(&alive)))).id(), _alive: alive }
    }
}

impl Loading {
    /// Covers those of `wanted` that are in `scope`.
    pub fn cover(
        &mut self,
        wanted: impl Iterator<Item = ColumnPos>,
        scope: Scope,
        world: Entity,
        commands: &mut Commands,
    ) -> Result<(), ProtocolError> {
        let seen = wanted.filter(|&column| scope.contains(column));
        let Scope::Around { center, .. } = scope else {
            self.loader = None;
            return self.cover_regions(seen, world, commands);
        };
        self.regions.clear();
        let old = self.loader.take();
        self.loader = seen.map(|column| scope.distance_squared(column)).max().map(|farthest| {
            let lease = old.map_or_else(|| Lease::new(InWorld(world), commands), |old| old.lease);
            Loader { lease, center, reach: farthest.isqrt() as u32, placed: None }
        });
        Ok(())
    }

    /// Moves the loader with its client and its world. As the world's child it would make Bevy visit every chunk.
    pub fn place(&mut self, placement: &Placement, commands: &mut Commands) {
        let Some(loader) = &mut self.loader else { return };
        let middle = (loader.center.corner(0).as_ivec3() + IVec3::new(1, 0, 1) * COLUMN_WIDTH / 2).as_dvec3();
        let translation = placement.to_global(middle).as_vec3();
        // Far out, `f32` cannot name every column.
        let error = placement.to_local(translation).distance(middle) as u32;
        let distance = loader.reach.saturating_add(error.saturating_mul(3));
        if loader.placed.replace((translation, distance)) != Some((translation, distance)) {
            let parts = (ChunkLoader::headless().with_distance(distance), Transform::from_translation(translation));
            commands.entity(loader.lease.entity).try_insert(parts);
        }
    }

    fn cover_regions(
        &mut self,
        columns: impl Iterator<Item = ColumnPos>,
        world: Entity,
        commands: &mut Commands,
    ) -> Result<(), ProtocolError> {
        let region_of = |column: ColumnPos| IVec2::new(column.x, column.z).div_euclid(IVec2::splat(REGION_COLUMNS));
        let needed: HashSet<_> = columns.map(region_of).collect();
        ProtocolError::check_limit(needed.len(), limits::REGIONS, "squares of 64 by 64 blocks in view")?;
        self.regions.retain(|region, _| needed.contains(region));
        for region in needed {
            self.regions.entry(region).or_insert_with(|| {
                let corner = ColumnPos::new(region.x * REGION_COLUMNS, region.y * REGION_COLUMNS).corner(0);
                let area = BlockBox::new(corner, corner + IVec3::new(1, 0, 1) * (REGION_COLUMNS * COLUMN_WIDTH - 1));
                Lease::new((KeepLoaded(area), InWorld(world)), commands)
            });
        }
        Ok(())
    }
}

pub fn drop_unused(leased: Query<(Entity, &Leased)>, mut commands: Commands) {
    for (entity, lease) in &leased {
        if lease.0.strong_count() == 0 {
            commands.entity(entity).try_despawn();
        }
    }
}
