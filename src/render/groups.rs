//! Decides which layer meshes are drawn together.
//!
//! Bevy visits every drawable entity in every frame, so far from the cameras a square of subchunks shares one.
//! Squares are flat, which keeps caves apart from the surface for culling.

use super::eyes::Eyes;
use crate::{
    block::Layer,
    coords::{BlockPos, ColumnPos, TILE},
    meshing::TerrainMesh,
    schedule::FrameClock,
    world::ChunkMap,
};
use bevy::{
    ecs::entity::EntityHashMap,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use smallvec::SmallVec;

/// The width of a square, in blocks. `find_quad` in the shader relies on it.
const SQUARE: i32 = 64;
/// A square that is drawn apart stays so for this many blocks more.
const HYSTERESIS: f32 = 32.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct GroupKey {
    pub world: Entity,
    /// Keeps the meshes from before a restart apart, while they wait to be despawned.
    pub restarts: u32,
    pub layer: Layer,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// Holds its lowest corner.
    Square(BlockPos),
    /// A subchunk that is sorted against others.
    Sorted(Entity),
    Horizon(Entity),
}

impl GroupKey {
    pub fn of(source: Entity, mesh: &TerrainMesh, layer: Layer) -> Self {
        let place = match layer {
            _ if mesh.is_horizon() => Place::Horizon(source),
            Layer::Translucent => Place::Sorted(source),
            _ => Place::Square(BlockPos::new(mesh.origin.x & -SQUARE, mesh.origin.y, mesh.origin.z & -SQUARE)),
        };
        Self { world: mesh.world, restarts: mesh.restarts, layer, place }
    }
}

pub(super) struct Group {
    pub sources: SmallVec<[Entity; 2]>,
    /// Whether they are drawn together.
    pub is_far: bool,
}

/// What decides whether the squares of one world are far.
#[derive(PartialEq)]
struct Outlook {
    eyes: SmallVec<[ColumnPos; 2]>,
    distance: u32,
}

impl Outlook {
    fn is_far(&self, place: Place, was_far: bool) -> bool {
        let Place::Square(corner) = place else { return false };
        let reach = self.distance as f32 + if was_far { 0.0 } else { HYSTERESIS };
        self.eyes.iter().all(|eye| {
            let offset = (eye.corner(0).as_ivec3().saturating_sub(corner.as_ivec3())).xz().as_vec2();
            (offset - SQUARE as f32).max(-offset - TILE as f32).max(Vec2::ZERO).length() >= reach
        })
    }
}

#[derive(Resource, Default)]
pub(super) struct Groups {
    by_key: HashMap<GroupKey, Group>,
    /// The groups whose proxies are out of date.
    pub stale: HashSet<GroupKey>,
    outlooks: EntityHashMap<Outlook>,
    /// Whether some squares have yet to follow the outlooks.
    is_behind: bool,
}

impl Groups {
    pub fn get(&self, key: GroupKey) -> Option<&Group> {
        self.by_key.get(&key)
    }

    pub fn join(&mut self, key: GroupKey, source: Entity) {
        let is_far = || self.outlooks.get(&key.world).is_some_and(|outlook| outlook.is_far(key.place, true));
        let group = self.by_key.entry(key).or_insert_with(|| Group { sources: SmallVec::new(), is_far: is_far() });
        group.sources.push(source);
        self.stale.insert(key);
    }

    pub fn leave(&mut self, key: GroupKey, source: Entity) {
        let Some(group) = self.by_key.get_mut(&key) else { return };
        group.sources.retain(|other| *other != source);
        if group.sources.is_empty() {
            self.by_key.remove(&key);
        }
        self.stale.insert(key);
    }
}

pub(super) fn follow_cameras(
    groups: ResMut<Groups>,
    worlds: Query<(Entity, &ChunkMap)>,
    (eyes, clock): (Eyes, Res<FrameClock>),
) {
    let outlook = |(world, map): (Entity, &ChunkMap)| {
        let distance = map.active.as_ref()?.settings.grouping_distance;
        Some((world, Outlook { eyes: eyes.all(world).map(BlockPos::column).collect(), distance }))
    };
    let (groups, outlooks) = (groups.into_inner(), worlds.iter().filter_map(outlook).collect());
    if !groups.is_behind && groups.outlooks == outlooks {
        return;
    }
    groups.outlooks = outlooks;
    let mut crossed = groups.by_key.iter_mut().filter(|(key, group)| {
        groups.outlooks.get(&key.world).is_some_and(|outlook| outlook.is_far(key.place, group.is_far) != group.is_far)
    });
    // Each costs the renderer more than it costs here, so they are counted, not timed.
    for (&key, group) in crossed.by_ref().take(clock.max_untimed_steps()) {
        group.is_far = !group.is_far;
        groups.stale.insert(key);
    }
    groups.is_behind = crossed.next().is_some();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_is_far_from_all_cameras_and_does_not_flip_at_the_border() {
        let verdicts = |eyes: &[(i32, i32)]| {
            let eyes = eyes.iter().map(|&(x, z)| BlockPos::new(x, 0, z).column()).collect();
            let (outlook, square) = (Outlook { eyes, distance: 128 }, Place::Square(BlockPos::new(-64, 900, 0)));
            [true, false].map(|was_far| outlook.is_far(square, was_far))
        };
        for (near, between, far) in [((127, 5), (128, 5), (160, 5)), ((-5, -128), (-5, -129), (-5, -161))] {
            assert_eq!(verdicts(&[near]), [false, false]);
            assert_eq!(verdicts(&[between]), [true, false]);
            assert_eq!(verdicts(&[far]), [true, true]);
            assert_eq!(verdicts(&[far, near]), [false, false]);
        }
        assert_eq!(verdicts(&[(i32::MIN, i32::MAX)]), [true, true]);
    }
}
