use super::{
    builder::{FOREIGN, SourceContext},
    profile::{Profile, Span},
};
use crate::block::{Biome, Block};
use bevy::math::IVec2;

/// What is seen from above at one place. A [`Profile`] also says what lies under it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// The height of the highest cube, which may be a treetop.
    pub y: i32,
    /// That cube.
    pub block: Block,
    /// The height and block of the top of any fluid above it.
    pub fluid: Option<(i32, Block)>,
    /// The biome, for its colours.
    pub biome: Biome,
}

impl Surface {
    /// Dry land in the default biome.
    pub fn new(y: i32, block: Block) -> Self {
        Self { y, block, fluid: None, biome: Biome::default() }
    }

    /// Sets `fluid`.
    pub fn under_fluid(self, y: i32, fluid: Block) -> Self {
        Self { fluid: Some((y, fluid)), ..self }
    }

    /// Sets `biome`.
    pub fn in_biome(self, biome: Biome) -> Self {
        Self { biome, ..self }
    }
}

/// A request for a square grid of coarse samples.
pub struct Survey {
    pub(crate) context: SourceContext,
    /// The lowest x and z, in blocks.
    pub(crate) corner: IVec2,
    pub(crate) cell_size: u32,
    /// x runs fastest. Empty until it is answered.
    pub(crate) cells: Vec<Profile>,
}

impl Survey {
    /// Cells along each edge.
    pub const SIDE: i32 = 32;

    /// The registry, seed and height of the world.
    pub fn context(&self) -> &SourceContext {
        &self.context
    }

    /// The lowest x and z that it covers, in blocks.
    pub fn corner(&self) -> IVec2 {
        self.corner
    }

    /// The width in blocks that each sample stands for.
    pub fn cell_size(&self) -> u32 {
        self.cell_size
    }

    /// Answers the request for land without overhangs. `surface_at(x, z)` is called for the middle of each cell, and
    /// returns `None` where there is nothing.
    pub fn answer(&mut self, mut surface_at: impl FnMut(i32, i32) -> Option<Surface>) {
        self.answer_profiles(|x, z| surface_at(x, z).map(Profile::from).unwrap_or_default());
    }

    /// Answers the request for land of any shape. `profile_at(x, z)` is called for the middle of each cell, x running
    /// fastest. What lies outside the world's height is cut off.
    pub fn answer_profiles(&mut self, mut profile_at: impl FnMut(i32, i32) -> Profile) {
        let heights = self.context.y_range();
        self.cells = self.middles().map(|at| profile_at(at.x, at.y)).collect();
        self.cells.iter_mut().for_each(|profile| profile.clip(&heights));
    }

    /// Refuses an answer that names what the world's registry does not have.
    pub(crate) fn check(&mut self) -> Result<(), &'static str> {
        let tables = self.context.registry.tables();
        let has_own_blocks = |span: &Span| tables.contains(span.block) && tables.contains(span.body);
        let is_own = |profile: &Profile| {
            profile.spans().iter().all(has_own_blocks) && profile.biome().index() < tables.biomes.len()
        };
        if self.cells.iter().all(is_own) {
            return Ok(());
        }
        self.cells.clear();
        Err(FOREIGN)
    }

    /// The x and z of the middle of each cell, in blocks, x running fastest.
    #[inline]
    pub(crate) fn middles(&self) -> impl Iterator<Item = IVec2> + use<> {
        let (corner, size) = (self.corner, self.cell_size as i32);
        let cells = (0..Self::SIDE.pow(2)).map(|index| IVec2::new(index % Self::SIDE, index / Self::SIDE));
        cells.map(move |cell| corner + cell * size + size / 2)
    }
}
