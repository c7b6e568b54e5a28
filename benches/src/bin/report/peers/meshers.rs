//! The two fastest published meshers. What each takes as its input is built before the clock starts.

use bevy::math::IVec3;
use binary_greedy_meshing::{Mesher, compute_opaque_mask, compute_transparent_mask};
use block_mesh::{MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility, ndshape::ConstShape3u32};
use block_mesh_bgm::{BinaryGreedyQuadsBuffer, binary_greedy_quads_ao_safe};
use std::{collections::BTreeSet, hint::black_box};

pub const WIDTH: usize = 32;
const PADDED: u32 = WIDTH as u32 + 2;

/// A block as the peers see it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cube(u16);

impl Cube {
    pub const AIR: Self = Self(0);
    pub const SEE_THROUGH: Self = Self(1);

    pub fn opaque(kind: usize) -> Self {
        Self(kind as u16 + 2)
    }
}

impl Voxel for Cube {
    #[inline]
    fn get_visibility(&self) -> VoxelVisibility {
        match *self {
            Self::AIR => VoxelVisibility::Empty,
            Self::SEE_THROUGH => VoxelVisibility::Translucent,
            _ => VoxelVisibility::Opaque,
        }
    }
}

impl MergeVoxel for Cube {
    type MergeValue = Self;

    #[inline]
    fn merge_value(&self) -> Self {
        *self
    }
}

/// A mesher that keeps its scratch space from one subchunk to the next.
pub trait PeerMesher: Default {
    /// A subchunk, in the form that the mesher takes.
    type Input;

    /// Offsets count from the subchunk's lowest corner, and reach one block past it.
    fn prepare(cube_at: impl Fn(IVec3) -> Cube) -> Self::Input;

    fn mesh(&mut self, input: &Self::Input);

    /// The area of each quad of the latest mesh.
    fn quad_areas(&self) -> Vec<u64>;
}

/// The offsets of a padded subchunk, with `axes` listed fastest first.
fn padded_offsets(axes: [IVec3; 3]) -> impl Iterator<Item = IVec3> {
    let side = PADDED as i32;
    (0..side.pow(3)).map(move |index| {
        axes[0] * (index % side) + axes[1] * (index / side % side) + axes[2] * (index / side / side) - 1
    })
}

/// `block-mesh-bgm`, merging only where ambient occlusion allows. It builds its own masks, inside the clock.
#[derive(Default)]
pub struct AoSafe {
    buffer: BinaryGreedyQuadsBuffer,
}

impl PeerMesher for AoSafe {
    type Input = Vec<Cube>;

    fn prepare(cube_at: impl Fn(IVec3) -> Cube) -> Self::Input {
        padded_offsets(IVec3::AXES).map(cube_at).collect()
    }

    fn mesh(&mut self, cubes: &Self::Input) {
        let (shape, faces) = (ConstShape3u32::<PADDED, PADDED, PADDED> {}, RIGHT_HANDED_Y_UP_CONFIG.faces);
        binary_greedy_quads_ao_safe(black_box(&cubes[..]), &shape, [0; 3], [PADDED - 1; 3], &faces, &mut self.buffer);
        black_box(&self.buffer);
    }

    fn quad_areas(&self) -> Vec<u64> {
        self.buffer.quads.groups.iter().flatten().map(|quad| u64::from(quad.width * quad.height)).collect()
    }
}

/// `binary-greedy-meshing`, by its `fast_mesh`, which is handed its masks.
pub struct FastMesh {
    mesher: Mesher<WIDTH>,
}

pub struct MaskedCubes {
    cubes: Vec<u16>,
    opaque: Box<[u64]>,
    see_through: Box<[u64]>,
}

impl Default for FastMesh {
    fn default() -> Self {
        Self { mesher: Mesher::new() }
    }
}

impl PeerMesher for FastMesh {
    type Input = MaskedCubes;

    fn prepare(cube_at: impl Fn(IVec3) -> Cube) -> Self::Input {
        let see_through_kinds = BTreeSet::from([Cube::SEE_THROUGH.0]);
        let cubes: Vec<u16> = padded_offsets([IVec3::Z, IVec3::X, IVec3::Y]).map(|offset| cube_at(offset).0).collect();
        let opaque = compute_opaque_mask::<WIDTH>(&cubes, &see_through_kinds);
        let see_through = compute_transparent_mask::<WIDTH>(&cubes, &see_through_kinds);
        MaskedCubes { cubes, opaque, see_through }
    }

    fn mesh(&mut self, input: &Self::Input) {
        self.mesher.clear();
        self.mesher.fast_mesh(black_box(&input.cubes[..]), &input.opaque, &input.see_through);
        black_box(&self.mesher);
    }

    fn quad_areas(&self) -> Vec<u64> {
        self.mesher.quads.iter().flatten().map(|quad| quad.width() * quad.height()).collect()
    }
}
