//! Draws the edges of a block's shape.

use super::{OnBlock, edges, on_block::world_of};
use crate::{
    access::{ReadVoxels, Voxels},
    world::InWorld,
};
use bevy::{light::NotShadowCaster, math::bounding::Aabb3d, prelude::*};

/// Outlines the shape that rays hit of the block that this entity is [on](OnBlock), as that is in each frame.
///
/// It takes over the entity's [`Mesh3d`] and material.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(OnBlock, NotShadowCaster)]
#[cfg_attr(feature = "picking", require(Pickable = Pickable::IGNORE))]
#[non_exhaustive]
pub struct BlockOutline {
    /// No light changes it. Default: black.
    pub color: Color,
    /// Of a line, in blocks. Default: 0.015.
    pub width: f32,
}

impl Default for BlockOutline {
    fn default() -> Self {
        Self::new(Color::BLACK, 0.015)
    }
}

impl BlockOutline {
    /// Lines of this colour, which are `width` blocks wide.
    pub fn new(color: impl Into<Color>, width: f32) -> Self {
        Self { color: color.into(), width }
    }
}

/// What an outline's mesh and material were made from.
#[derive(Component)]
pub(super) struct Fitted {
    boxes: Vec<Aabb3d>,
    style: BlockOutline,
}

pub(super) fn fit(
    outlines: Query<(Entity, &BlockOutline, &OnBlock, Option<&InWorld>, Option<&Fitted>)>,
    voxels: Voxels,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut commands: Commands,
) {
    for (entity, &style, on_block, in_world, fitted) in &outlines {
        let boxes = on_block.0.and_then(|pos| world_of(&voxels, in_world).shape_boxes(pos).ok()).unwrap_or_default();
        let has_mesh = fitted.is_some_and(|fitted| fitted.boxes == boxes && fitted.style.width == style.width);
        let has_material = fitted.is_some_and(|fitted| fitted.style.color == style.color);
        if has_mesh && has_material {
            continue;
        }
        let mut outline = commands.entity(entity);
        if !has_mesh {
            outline.try_insert(Mesh3d(meshes.add(bars(&edges::of(&boxes), style.width))));
        }
        if !has_material {
            let ink = StandardMaterial { unlit: true, ..style.color.into() };
            outline.try_insert(MeshMaterial3d(materials.add(ink)));
        }
        outline.try_insert(Fitted { boxes, style });
    }
}

/// Without edges it is a point, which draws nothing.
fn bars(edges: &[[Vec3; 2]], width: f32) -> Mesh {
    let bar =
        |&[from, to]: &[Vec3; 2]| Mesh::from(Cuboid::from_size(to - from + width)).translated_by(from.midpoint(to));
    let join = |mut all: Mesh, bar: Mesh| {
        all.merge(&bar).expect("all cuboids have the same attributes");
        all
    };
    edges.iter().map(bar).reduce(join).unwrap_or_else(|| Cuboid::from_length(0.0).into())
}

pub(super) fn clear(removed: On<Remove, BlockOutline>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<(Mesh3d, MeshMaterial3d<StandardMaterial>, Fitted)>();
}
