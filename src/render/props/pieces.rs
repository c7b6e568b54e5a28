//! Finds the faces that a block is drawn with, and their corners.

use crate::{
    access::{ReadVoxels, VoxelView},
    block::{Block, BlockInfo, FaceDef, Layer, Tables},
    coords::{BlockPos, Face},
};
use bevy::prelude::*;

/// One face of a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Piece {
    /// An index into [`Tables::faces`].
    pub face: u32,
    pub layer: Layer,
}

/// Those of a block that is in no world. A block from another registry has none.
pub(super) fn alone(tables: &Tables, block: Block) -> Vec<Piece> {
    if !tables.contains(block) {
        return Vec::new();
    }
    let info = tables.info(block);
    // A fence or a pane without arms is a mere post, so it shows those of a straight run.
    let pieces = with_arms(info, None, |side| matches!(side, Face::NegX | Face::PosX));
    match usize::from(info.traits.fluid).checked_sub(1) {
        Some(fluid) if pieces.is_empty() => {
            let fluid = &tables.fluids[fluid];
            Face::ALL.map(|side| Piece { face: fluid.face(side, false), layer: fluid.layer }).into()
        }
        _ => pieces,
    }
}

/// Those of the block at `pos`, without its fluid. There are none where nothing is loaded.
pub(super) fn in_world(world: VoxelView, tables: &Tables, pos: BlockPos) -> Vec<Piece> {
    let Ok(block) = world.block(pos) else { return Vec::new() };
    let info = tables.info(block);
    with_arms(info, Some(pos), |side| world.block(pos.neighbor(side)).is_ok_and(|next| info.joins(tables.info(next))))
}

fn with_arms(info: &BlockInfo, pos: Option<BlockPos>, has_arm: impl Fn(Face) -> bool) -> Vec<Piece> {
    let shown = info.drawn_faces(pos).into_iter().filter(|drawn| drawn.toward.is_none_or(&has_arm));
    shown.map(|drawn| Piece { face: drawn.id, layer: drawn.layer }).collect()
}

/// A face's three or four corners, in steps along its edges, anticlockwise from the front.
pub(super) fn corners(face: &FaceDef) -> impl Iterator<Item = Vec2> + use<> {
    face.corner_steps().into_iter().take(if face.has(FaceDef::TRIANGLE) { 3 } else { 4 })
}

pub(super) fn uv_at(face: &FaceDef, steps: Vec2) -> Vec2 {
    Vec2::from(face.uv_origin) + Mat2::from_cols_array_2d(&face.uv_edges) * steps
}

/// The top of a fluid has a back for the sake of swimmers, and nobody swims in a prop.
pub(super) fn has_back(face: &FaceDef) -> bool {
    face.has(FaceDef::TWO_SIDED) && !face.has(FaceDef::FLUID)
}
