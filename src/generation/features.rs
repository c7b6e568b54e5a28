use super::{attached::Attached, builder::SourceContext};
use crate::{
    block::{Biome, Block},
    coords::{BlockBox, BlockPos, ColumnPos, Face},
    split_mix::{Random, hash},
    storage::{Column, Heightmap, Tile},
    store::{ComponentError, component_text},
};
use bevy::{ecs::component::Component, platform::collections::HashMap, reflect::Reflectable};
use core::{cell::OnceCell, ops::Range};
use std::sync::Arc;

/// One column and its eight neighbours, for placing the features that start in the middle one.
///
/// Reads see the land as [`Generator::fill`](super::Generator::fill) left it, never other features,
/// which is what makes the result independent of order. Positions are in world coordinates.
pub struct FeatureArea<'a> {
    pos: ColumnPos,
    context: &'a SourceContext,
    random: Random,
    fetch: &'a dyn Fn(ColumnPos) -> Option<Arc<BareColumn>>,
    land: [OnceCell<Option<Arc<BareColumn>>>; 9],
    pub(super) features: Features,
    /// The last block that the first `indexed_writes` writes give each cell. Only attaching needs it.
    written: HashMap<BlockPos, Block>,
    indexed_writes: usize,
    reserved: Vec<BlockBox>,
}

/// All that the features of one column add to the nine around it.
#[derive(Default)]
pub(super) struct Features {
    pub writes: Vec<Write>,
    pub attached: Vec<Attached>,
}

/// A column before features.
pub(super) struct BareColumn {
    pub column: Column,
    pub heights: Heightmap,
    pub is_absent: bool,
    pub attached: Vec<Attached>,
}

#[derive(Clone, Copy)]
pub(super) struct Write {
    pub pos: BlockPos,
    pub block: Block,
    pub only_into_air: bool,
}

impl<'a> FeatureArea<'a> {
    pub(super) fn new(
        pos: ColumnPos,
        context: &'a SourceContext,
        fetch: &'a dyn Fn(ColumnPos) -> Option<Arc<BareColumn>>,
    ) -> Self {
        let random = Random(hash(context.seed, pos.x, pos.z));
        let (features, written) = (Features::default(), HashMap::default());
        Self {
            pos,
            context,
            random,
            fetch,
            land: Default::default(),
            features,
            written,
            indexed_writes: 0,
            reserved: Vec::new(),
        }
    }

    /// The middle column.
    pub fn pos(&self) -> ColumnPos {
        self.pos
    }

    /// The registry, seed and height of the world.
    pub fn context(&self) -> &'a SourceContext {
        self.context
    }

    /// The next number from a sequence that the seed and the middle column decide.
    pub fn random(&mut self, range: Range<i32>) -> i32 {
        self.random.range(range)
    }

    /// Draws from the same sequence, and is true with this probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.random.chance(probability)
    }

    fn index(&self, column: ColumnPos) -> Option<usize> {
        let (x, z) = (column.x - self.pos.x + 1, column.z - self.pos.z + 1);
        ((0..3).contains(&x) && (0..3).contains(&z)).then(|| (z * 3 + x) as usize)
    }

    fn land(&self, column: ColumnPos) -> Option<&BareColumn> {
        self.land[self.index(column)?].get_or_init(|| (self.fetch)(column)).as_deref()
    }

    fn tile(&self, pos: BlockPos) -> Option<&Tile> {
        let level = pos.tile().0.y - self.context.layout.tile_range().start;
        self.land(pos.column())?.column.tiles.get(usize::try_from(level).ok()?)
    }

    /// The undecorated block at `pos`; air outside the area.
    pub fn block(&self, pos: impl Into<BlockPos>) -> Block {
        let pos = pos.into();
        self.tile(pos).map_or(Block::AIR, |tile| tile.blocks.get(pos.cell()))
    }

    /// The biome at `pos`; the default one outside the area.
    pub fn biome(&self, pos: impl Into<BlockPos>) -> Biome {
        let pos = pos.into();
        self.tile(pos).map_or_else(Biome::default, |tile| tile.biomes.get(pos.cell()))
    }

    /// The highest undecorated block at `(x, z)` that is not air. None if the cell above it is
    /// [reserved](Self::reserve).
    pub fn surface(&self, x: i32, z: i32) -> Option<BlockPos> {
        let pos = BlockPos::new(x, 0, z);
        let height = self.land(pos.column())?.heights.top(pos)?;
        let top = BlockPos::new(x, self.context.y_range().start + i32::from(height), z);
        self.is_free(top.neighbor(Face::PosY).into()).then_some(top)
    }

    /// Keeps this call's later features out of `bounds`: writes there are dropped, and nothing finds a
    /// [surface](Self::surface) there. The pieces of [structures](crate::structure) are reserved already.
    pub fn reserve(&mut self, bounds: BlockBox) {
        self.reserved.push(bounds);
    }

    /// Whether no part of `bounds` is reserved. A feature that asks first is never cut.
    pub fn is_free(&self, bounds: BlockBox) -> bool {
        self.reserved.iter().all(|reserved| reserved.intersection(bounds).is_none())
    }

    /// Sets a block. One outside the nine columns is dropped, with a warning.
    pub fn set(&mut self, pos: impl Into<BlockPos>, block: Block) {
        self.write(Write { pos: pos.into(), block, only_into_air: false });
    }

    /// Sets a block, unless land is there, or an earlier [`Self::set`] of any feature has put a block or air there.
    pub fn set_if_air(&mut self, pos: impl Into<BlockPos>, block: Block) {
        self.write(Write { pos: pos.into(), block, only_into_air: true });
    }

    /// Adds a component to the entity of the block that this area has last set at `pos`, or else of the land there.
    ///
    /// The entity is spawned when its column loads, unless another block has the place by then. The app must register
    /// `C`, with `#[reflect(Component)]`.
    pub fn attach<C: Component + Reflectable>(
        &mut self,
        pos: impl Into<BlockPos>,
        component: C,
    ) -> Result<(), ComponentError> {
        let text = component_text(&component, &self.context.registry)?;
        self.attach_text(pos, C::type_path(), &text);
        Ok(())
    }

    /// [`Self::attach`] for a component in its saved form: its type path, and its value in RON.
    pub fn attach_text(&mut self, pos: impl Into<BlockPos>, type_path: &str, text: &str) {
        let pos = pos.into();
        if self.reaches(pos) {
            let owner = self.last_written(pos).unwrap_or_else(|| self.block(pos));
            let (type_path, text) = (type_path.to_owned(), text.to_owned());
            self.features.attached.push(Attached { pos, owner, type_path, text });
        }
    }

    fn last_written(&mut self, pos: BlockPos) -> Option<Block> {
        let new = &self.features.writes[self.indexed_writes..];
        self.written.extend(new.iter().map(|write| (write.pos, write.block)));
        self.indexed_writes += new.len();
        self.written.get(&pos).copied()
    }

    fn write(&mut self, write: Write) {
        if self.reaches(write.pos) {
            self.features.writes.push(write);
        }
    }

    fn reaches(&self, pos: BlockPos) -> bool {
        let is_near = self.index(pos.column()).is_some();
        if !is_near {
            bevy::log::warn_once!(
                "a feature of column {} is cut off at {pos}: it may reach only 16 blocks past its column",
                self.pos
            );
        }
        is_near && self.context.y_range().contains(&pos.y) && self.is_free(pos.into())
    }
}
