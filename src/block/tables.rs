//! The registry's contents at one moment, which tasks read without a lock.

use super::{Block, BlockInfo, Layer, TextureOptions, Tint, Traits};
use crate::coords::{BlockPos, Face};
use bevy::{
    color::LinearRgba,
    math::{IVec3, Vec2, Vec3, bounding::Aabb3d},
};
use std::sync::Arc;

/// No list shrinks, so an id stays valid in all later tables. The id of a face or a fluid that nothing uses any more
/// can pass to another, but only after `look_revision` has risen.
#[derive(Clone, Default)]
pub(crate) struct Tables {
    pub(super) states: Vec<Arc<BlockInfo>>,
    pub(super) traits: Vec<Traits>,
    pub faces: Vec<FaceDef>,
    pub textures: Vec<TextureEntry>,
    pub fluids: Vec<FluidEntry>,
    pub biomes: Vec<BiomeEntry>,
    /// The lowest and the highest offset from its own cell of any cell that an outline has ever reached into.
    pub outline_reach: [IVec3; 2],
    /// Counts every change.
    pub revision: u64,
    /// Counts the sets and the models that have been defined.
    pub definitions: u64,
    /// Counts the changes to the shape or look of existing states.
    pub look_revision: u64,
    /// Counts the changes to how existing states give or stop light.
    pub light_revision: u64,
}

/// A textured parallelogram or triangle, placed from the corner of a cell. Quads refer to one by index.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct FaceDef {
    pub origin: [f32; 3],
    pub texture: u32,
    pub edge_u: [f32; 3],
    pub flags: u32,
    pub edge_v: [f32; 3],
    pub emission: f32,
    pub uv_edges: [[f32; 2]; 2],
    pub uv_origin: [f32; 2],
    pub padding: [f32; 2],
    pub color: [f32; 4],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TextureEntry {
    pub name: Arc<str>,
    /// The first block to use it, for error messages.
    pub used_by: Arc<str>,
    pub options: Arc<TextureOptions>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FluidEntry {
    pub name: Arc<str>,
    pub layer: Layer,
    /// One for each [`Face`] of a source, and then of a cell that flows or falls.
    pub faces: [u32; 12],
}

impl FluidEntry {
    #[inline]
    pub fn face(&self, face: Face, is_running: bool) -> u32 {
        self.faces[Self::index_of(face, is_running)]
    }

    #[inline]
    pub(super) fn index_of(face: Face, is_running: bool) -> usize {
        face as usize + Face::ALL.len() * usize::from(is_running)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct BiomeEntry {
    pub name: Arc<str>,
    /// Indexed by [`Tint`].
    pub colors: [LinearRgba; 3],
}

impl FaceDef {
    /// The normal is `edge_v × edge_u`, not `edge_u × edge_v`.
    pub const REVERSED: u32 = 1;
    pub const TWO_SIDED: u32 = 2;
    /// A quad's corner values lower its vertices, instead of darkening them.
    pub const FLUID: u32 = 4;
    pub const PLANT: u32 = 8;
    /// The side of a fluid that flows or falls, down which its texture runs. The renderer has the bits from 12 on.
    pub const RUNNING: u32 = 16;
    /// Two bits hold a tint, plus one, that takes the place of its texture's.
    const TINT_SHIFT: u32 = 5;
    /// It lacks the corner opposite its origin. It is never [`Self::REVERSED`].
    pub const TRIANGLE: u32 = 1 << 7;
    /// It is lit as if it faced up.
    pub const UNSHADED: u32 = 1 << 8;

    pub(super) fn tint_bits(tint: Option<Tint>) -> u32 {
        tint.map_or(0, |tint| tint as u32 + 1) << Self::TINT_SHIFT
    }

    pub fn tint(&self) -> Option<Tint> {
        let code = (self.flags >> Self::TINT_SHIFT) & 3;
        [None, Some(Tint::Grass), Some(Tint::Foliage), Some(Tint::Water)][code as usize]
    }

    /// How far along its edges each corner lies, anticlockwise from the front. A triangle repeats its last.
    pub fn corner_steps(&self) -> [Vec2; 4] {
        match (self.has(Self::TRIANGLE), self.has(Self::REVERSED)) {
            (true, _) => [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::Y],
            (false, false) => [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y],
            (false, true) => [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X],
        }
    }

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub fn normal(&self) -> Vec3 {
        let normal = Vec3::from(self.edge_u).cross(self.edge_v.into()).normalize_or_zero();
        if self.has(Self::REVERSED) { -normal } else { normal }
    }

    /// The point `steps` edges from the origin.
    pub fn point(&self, steps: Vec2) -> Vec3 {
        Vec3::from(self.origin) + Vec3::from(self.edge_u) * steps.x + Vec3::from(self.edge_v) * steps.y
    }
}

impl Tables {
    /// The texture that is drawn for anything undefined or missing.
    pub const PLACEHOLDER_TEXTURE: u32 = 0;

    #[inline]
    pub fn info(&self, block: Block) -> &Arc<BlockInfo> {
        &self.states[block.index()]
    }

    #[inline]
    pub fn traits(&self, block: Block) -> &Traits {
        &self.traits[block.index()]
    }

    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block> + use<> {
        (0..self.states.len() as u16).map(Block::from_index)
    }

    /// Whether this registry issued `block`.
    pub fn contains(&self, block: Block) -> bool {
        block.index() < self.states.len()
    }

    pub(super) fn note_outline(&mut self, info: &BlockInfo) {
        let [low, high] = &mut self.outline_reach;
        for part in &info.boxes {
            *low = (*low).min(part.min.floor().as_ivec3().max(IVec3::NEG_ONE));
            *high = (*high).max((part.max.ceil().as_ivec3() - 1).min(IVec3::ONE));
        }
    }

    /// The boxes of the block at `pos` that bodies collide with, from the corner of its cell.
    pub fn collision_boxes(&self, pos: BlockPos, block_at: impl Fn(BlockPos) -> Block) -> Vec<Aabb3d> {
        self.info(block_at(pos)).collision_boxes(|face| self.info(block_at(pos.neighbor(face)))).collect()
    }

    /// Whether the shapes of two neighbours together close the side between them to light.
    pub fn closes_light(&self, from: Block, face: Face, to: Block) -> bool {
        (self.traits(from).shaped || self.traits(to).shaped)
            && self.info(from).light_cover(face).union(self.info(to).light_cover(face.opposite())).is_full()
    }
}
