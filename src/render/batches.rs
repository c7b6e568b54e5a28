//! What one proxy draws: a layer mesh, or a directory of layer meshes.
//!
//! A directory lies in the same page as its layer meshes, so grouping copies no quads. Its words are the quad count,
//! the layer mesh count and [`DIRECTORY`]. Then each layer mesh has two: the quads before it << 4 | z << 2 | x, in
//! tiles from the square's corner, and its first word.

use super::{
    QuadPool, TerrainDraw,
    groups::{Group, GroupKey, Place},
    pool::Lease,
    residents::{Resident, Residents},
};
use crate::coords::{BlockPos, TILE};
use bevy::prelude::*;
use std::sync::Arc;

/// Stands where a layer mesh has its kind.
const DIRECTORY: u32 = 1 << 30;

#[derive(PartialEq)]
pub(super) struct Batch {
    pub draw: TerrainDraw,
    pub origin: BlockPos,
    /// Relative to `origin`.
    pub bounds: [Vec3; 2],
    pub page: usize,
    pub first_word: u32,
}

pub(super) struct Directory {
    pub lease: Lease,
    pub words: Arc<[u32]>,
}

type Member<'a> = (Entity, &'a Resident);

/// The batches of a group. Those with several layer meshes add their directory to `directories`.
pub(super) fn batches(
    (key, group): (GroupKey, &Group),
    residents: &Residents,
    pool: &mut QuadPool,
    directories: &mut Vec<Directory>,
) -> Vec<Batch> {
    let mut members: Vec<Member> =
        group.sources.iter().filter_map(|&source| Some((source, residents.get(source, key.layer)?))).collect();
    members.sort_by_key(|(_, resident)| (resident.lease.page, resident.origin));
    let mut batches = Vec::new();
    for members in members.chunk_by(|(_, a), (_, b)| group.is_far && a.lease.page == b.lease.page) {
        // If their page has no room for a directory, they are drawn apart.
        if let (Place::Square(corner), [_, _, ..]) = (key.place, members)
            && let Some(directory) = Directory::write(corner, members, pool)
        {
            batches.push(Batch::new(key, corner, &directory.lease, members));
            directories.push(directory);
        } else {
            batches.extend(members.iter().map(|&member| Batch::new(key, member.1.origin, &member.1.lease, &[member])));
        }
    }
    batches
}

impl Batch {
    fn new(key: GroupKey, origin: BlockPos, lease: &Lease, members: &[Member]) -> Self {
        let mut bounds = [Vec3::INFINITY, Vec3::NEG_INFINITY];
        for (_, resident) in members {
            let [min, max] = resident.layer_mesh.bounds.map(|corner| corner + resident.offset_from(origin).as_vec3());
            bounds = [bounds[0].min(min), bounds[1].max(max)];
        }
        let subchunks = members.iter().filter(|_| !matches!(key.place, Place::Horizon(_)));
        let draw = TerrainDraw {
            sources: members.iter().map(|&(source, _)| source).collect(),
            layer: key.layer,
            quad_count: members.iter().map(|(_, resident)| resident.layer_mesh.len()).sum(),
            world: key.world,
            corners: subchunks.map(|(_, resident)| resident.origin).collect(),
        };
        Self { draw, origin, bounds, page: lease.page, first_word: lease.first_word() }
    }
}

impl Directory {
    fn write(corner: BlockPos, members: &[Member], pool: &mut QuadPool) -> Option<Self> {
        let mut words = vec![0, members.len() as u32, DIRECTORY];
        for (_, resident) in members {
            let tiles = (resident.offset_from(corner) / TILE).as_uvec3();
            words.extend([words[0] << 4 | tiles.z << 2 | tiles.x, resident.lease.first_word()]);
            words[0] += resident.layer_mesh.len() as u32;
        }
        let directory = Self { lease: pool.lease_in(members[0].1.lease.page, words.len())?, words: words.into() };
        pool.write(&directory.lease, directory.words.clone());
        Some(directory)
    }
}

impl Resident {
    fn offset_from(&self, corner: BlockPos) -> IVec3 {
        self.origin.as_ivec3() - corner.as_ivec3()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        block::{BlockRegistry, Layer},
        meshing::{LayerMesh, LayerMeshKind, TerrainMesh},
        render::{groups::Groups, residents},
    };
    use bevy::{ecs::system::RunSystemOnce, render::storage::ShaderBuffer};

    #[test]
    fn a_group_is_split_by_page_and_falls_apart_where_a_page_is_full() {
        let mut ecs = World::new();
        ecs.insert_resource(QuadPool::new(1 << 16));
        ecs.init_resource::<Residents>();
        ecs.init_resource::<Groups>();
        ecs.init_resource::<Assets<ShaderBuffer>>();
        ecs.init_resource::<BlockRegistry>();
        ecs.add_observer(residents::note_inserted);
        // Three of these fill most of a page.
        let layer_mesh =
            LayerMesh::new(LayerMeshKind::Near { span: 0 }, &[], &[[0; 2]; 2500], &[0], [Vec3::ZERO, Vec3::ONE]);
        let mesh = |index: i32| {
            let origin = BlockPos::new(index % 4 * 16 - 64, 16, index / 4 * 16);
            TerrainMesh { world: Entity::PLACEHOLDER, restarts: 0, origin, layers: [layer_mesh.clone(), None, None] }
        };
        let sources = (0..6).map(|index| ecs.spawn(mesh(index)).id()).collect();
        ecs.run_system_once(residents::update).unwrap();
        let (key, group) =
            (GroupKey::of(Entity::PLACEHOLDER, &mesh(0), Layer::Opaque), Group { sources, is_far: true });
        let mut pool = ecs.remove_resource::<QuadPool>().unwrap();
        let drawn = |pool: &mut QuadPool| {
            let batches = batches((key, &group), ecs.resource(), pool, &mut Vec::new());
            batches.iter().map(|batch| (batch.page, batch.draw.quad_count)).collect::<Vec<_>>()
        };
        assert_eq!(drawn(&mut pool), [(0, 7500), (1, 7500)]);
        while pool.lease_in(0, 9).is_some() {}
        assert_eq!(drawn(&mut pool), [(0, 2500), (0, 2500), (0, 2500), (1, 7500)]);
    }
}
