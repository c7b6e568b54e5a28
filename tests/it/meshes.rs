//! Reads a world's meshes back in forms that are easy to compare.

use crate::support::Game;
use bevy::prelude::*;
use bevy_strata::{
    meshing::{Quad, TerrainMesh},
    prelude::*,
};
use std::{collections::HashSet, fmt::Debug, sync::Arc};

/// A quad with everything that shows, in whole numbers so that it can be sorted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Drawn {
    /// The lowest corner of its subchunk.
    pub origin: BlockPos,
    /// In 64ths of a block from `origin`.
    corners: [[i32; 3]; 4],
    texture: Arc<str>,
    /// Sky and block light, in half levels.
    light: [[u8; 4]; 2],
    occlusion: [u8; 4],
}

/// Every quad of the default world's meshes that pass `filter`, with its mesh's origin.
pub fn quads(game: &mut Game, filter: impl Fn(&TerrainMesh) -> bool) -> Vec<(BlockPos, Quad)> {
    let (world, ecs) = (game.world_entity(), game.world_mut());
    let mut meshes = ecs.query::<&TerrainMesh>();
    let registry = ecs.resource::<BlockRegistry>();
    let mut quads = Vec::new();
    for mesh in meshes.iter(ecs).filter(|mesh| mesh.world() == world && filter(mesh)) {
        quads.extend(mesh.quads(registry).into_iter().map(|quad| (mesh.origin(), quad)));
    }
    quads
}

/// The lowest and highest corner of a quad, rounded to whole blocks.
pub fn extent(origin: BlockPos, quad: &Quad) -> [IVec3; 2] {
    let corners = quad.corners.map(|corner| origin.as_ivec3() + corner.round().as_ivec3());
    [corners.into_iter().fold(IVec3::MAX, IVec3::min), corners.into_iter().fold(IVec3::MIN, IVec3::max)]
}

fn quads_near(game: &mut Game, area: BlockBox) -> Vec<(BlockPos, Quad)> {
    let last = IVec3::splat(game.status(|status| status.layout()).unwrap().width() as i32 - 1);
    quads(game, |mesh| {
        !mesh.is_horizon() && BlockBox::new(mesh.origin(), mesh.origin() + last).intersection(area).is_some()
    })
}

/// The quads of the subchunks that `area` reaches into, sorted.
pub fn drawn(game: &mut Game, area: BlockBox) -> Vec<Drawn> {
    let convert = |(origin, quad): (BlockPos, Quad)| Drawn {
        origin,
        corners: quad.corners.map(|corner| (corner * 64.0).round().as_ivec3().to_array()),
        light: [quad.sky_light, quad.block_light].map(|levels| levels.map(|level| (level * 2.0) as u8)),
        occlusion: quad.occlusion,
        texture: quad.texture,
    };
    let mut drawn: Vec<_> = quads_near(game, area).into_iter().map(convert).collect();
    drawn.sort();
    drawn
}

/// The single faces that the cubes in `area` show. Torches, water and lava are left out.
pub fn cube_faces(game: &mut Game, area: BlockBox) -> HashSet<(BlockPos, Face)> {
    let mut faces = HashSet::new();
    for (origin, quad) in quads_near(game, area.grown(1)) {
        if ["torch", "water", "lava"].contains(&&*quad.texture) {
            continue;
        }
        let ([low, high], normal) = (extent(origin, &quad), quad.normal.round().as_ivec3());
        for normal in [Some(normal), quad.two_sided.then_some(-normal)].into_iter().flatten() {
            let face = Face::ALL.into_iter().find(|face| face.normal() == normal).unwrap();
            let behind = BlockBox::new(low - normal.max(IVec3::ZERO), high - 1 - normal.min(IVec3::ZERO));
            for pos in behind.iter().filter(|&pos| area.contains(pos)) {
                assert!(faces.insert((pos, face)), "face {face} of {pos} is drawn twice");
            }
        }
    }
    faces
}

/// `assert_eq!` for long lists: it shows only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(found: &[T], expected: &[T], context: &str) {
    let difference = found.iter().zip(expected).enumerate().find(|(_, (found, expected))| found != expected);
    assert_eq!(difference, None, "{context}");
    assert_eq!(found.len(), expected.len(), "{context}");
}
