//! Tells the shader where hulls keep the sea out, so that it draws no fluid there.

use super::eyes::Eyes;
use crate::{
    access::{ReadVoxels, Voxels},
    coords::Placement,
    motion::{Hull, middle_and_half_size},
    world::InWorld,
};
use bevy::{
    math::{DAffine3, DVec3},
    prelude::*,
    transform::helper::TransformHelper,
};

/// As in the shaders, where each box takes three rows.
const MOST_BOXES: usize = 32;
/// Boxes reach this far into the walls, which hides that physics may move a hull later in the frame.
const OVERLAP: DVec3 = DVec3::new(0.25, 0.0, 0.25);

/// A row that starts with the number of boxes. Then, for each, the matrix that takes global space to the cube from -1
/// to 1.
#[derive(Resource, Clone, PartialEq)]
pub(super) struct HoldRows(pub [[f32; 4]; 1 + 3 * MOST_BOXES]);

impl Default for HoldRows {
    fn default() -> Self {
        Self([[0.0; 4]; 1 + 3 * MOST_BOXES])
    }
}

pub(super) fn gather(
    hulls: Query<(Entity, &Hull, Option<&InWorld>)>,
    (voxels, eyes, transforms): (Voxels, Eyes, TransformHelper),
    mut rows: ResMut<HoldRows>,
) {
    let mut boxes = Vec::new();
    for (world, hull, in_world) in &hulls {
        let (Ok(transform), Some(eye)) = (transforms.compute_global_transform(world), eyes.main(world)) else {
            continue;
        };
        let sea = in_world.map_or(voxels.view(), |sea| voxels.in_world(sea.0));
        for cells in hull.holds_at_surface(&Placement::new(&transform), sea) {
            let (middle, half_size) = middle_and_half_size(cells);
            let prominence = half_size.x * half_size.z / (1.0 + middle.distance_squared(eye.as_ivec3().as_dvec3()));
            let local_from_cube = DAffine3::from_translation(middle) * DAffine3::from_scale(half_size + OVERLAP);
            boxes.push((prominence, (transform.affine().as_daffine3() * local_from_cube).inverse()));
        }
    }
    boxes.sort_by(|a, b| b.0.total_cmp(&a.0));
    boxes.truncate(MOST_BOXES);

    let mut new = HoldRows::default();
    new.0[0][0] = boxes.len() as f32;
    for ((_, cube_from_global), three) in boxes.iter().zip(new.0[1..].chunks_mut(3)) {
        for (axis, row) in three.iter_mut().enumerate() {
            *row = cube_from_global.matrix3.row(axis).extend(cube_from_global.translation[axis]).as_vec4().to_array();
        }
    }
    rows.set_if_neq(new);
}
