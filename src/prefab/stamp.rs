use super::{BlockMap, Orientation, Prefab, PrefabError, PrefabState};
use crate::{
    access::BlockEntityData,
    block::{Block, BlockRegistry},
    coords::{BlockBox, BlockPos},
};
use bevy::math::IVec3;
use core::{fmt, ops::Range};
use std::sync::{Arc, OnceLock};

/// A [`Prefab`] with the blocks of one registry, and an [`Orientation`]. Cloning and turning it copy nothing.
///
/// Wherever it is placed, `corner` is where the lowest corner of its box goes, after the turn.
#[derive(Clone)]
pub struct Stamp {
    prefab: Prefab,
    blocks: Arc<Blocks>,
    orientation: Orientation,
}

/// The block of each entry of the prefab's palette. None leaves the world alone.
struct Blocks {
    registry: BlockRegistry,
    unturned: Vec<Option<Block>>,
    /// Made on first use, since a turned state may be new to the registry, which never forgets one.
    turned: [OnceLock<Vec<Option<Block>>>; Orientation::ALL.len()],
}

/// Equal blocks above each other.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockRun {
    /// East.
    pub x: i32,
    /// South.
    pub z: i32,
    /// Never empty.
    pub heights: Range<i32>,
    /// What they are.
    pub block: Block,
}

impl Prefab {
    /// Looks its states up under their own names.
    pub fn stamp(&self, registry: &BlockRegistry) -> Result<Stamp, PrefabError> {
        self.stamp_with(registry, &BlockMap::default())
    }

    /// Looks its states up through `map`.
    pub fn stamp_with(&self, registry: &BlockRegistry, map: &BlockMap) -> Result<Stamp, PrefabError> {
        let look_up = |state: Option<&PrefabState>| match state {
            Some(state) => map
                .block(state, registry)
                .map_err(|cause| PrefabError::Unmapped { state: state.text().to_owned(), cause }),
            None => Ok(None),
        };
        let blocks = self.used_states().into_iter().map(look_up).collect::<Result<_, _>>()?;
        Ok(Stamp { prefab: self.clone(), blocks: Blocks::new(registry, blocks), orientation: Orientation::IDENTITY })
    }
}

impl Blocks {
    fn new(registry: &BlockRegistry, unturned: Vec<Option<Block>>) -> Arc<Self> {
        Arc::new(Self { registry: registry.clone(), unturned, turned: Default::default() })
    }

    fn oriented(&self, orientation: Orientation) -> &[Option<Block>] {
        if orientation == Orientation::IDENTITY {
            return &self.unturned;
        }
        let turn = |block: Block| {
            let turned = orientation.state(self.registry.info(block).state());
            // A block that cannot face that way stays as it is.
            turned.and_then(|state| self.registry.get(&state)).unwrap_or(block)
        };
        self.turned[orientation.index()].get_or_init(|| self.unturned.iter().map(|block| block.map(turn)).collect())
    }
}

impl Stamp {
    /// The same, turned or mirrored further.
    pub fn oriented(&self, orientation: Orientation) -> Self {
        Self { orientation: self.orientation.then(orientation), ..self.clone() }
    }

    /// The same with its air unset, so that it adds to the world and clears nothing.
    pub fn without_air(&self) -> Self {
        let Blocks { registry, unturned, .. } = &*self.blocks;
        let kept = unturned.iter().map(|block| block.filter(|&block| !registry.info(block).is_air()));
        Self { blocks: Blocks::new(registry, kept.collect()), ..self.clone() }
    }

    /// What it was made from, which is not turned.
    pub fn prefab(&self) -> &Prefab {
        &self.prefab
    }

    /// How it is turned from its prefab.
    pub fn orientation(&self) -> Orientation {
        self.orientation
    }

    /// The size of its box, after the turn.
    pub fn size(&self) -> IVec3 {
        self.orientation.size(self.prefab.size())
    }

    /// Its box, placed at `corner`.
    pub fn bounds(&self, corner: impl Into<BlockPos>) -> BlockBox {
        let corner: BlockPos = corner.into();
        BlockBox::new(corner, corner + (self.size() - 1))
    }

    /// The block at a position in its turned box. None where it leaves the world alone.
    pub fn get(&self, pos: impl Into<BlockPos>) -> Option<Block> {
        let pos: BlockPos = pos.into();
        let in_prefab = self.part_in(BlockPos::default(), pos.into())?;
        self.block_of_prefab(in_prefab.min())
    }

    /// The blocks that it writes within `area` when placed at `corner`. The cost is that of this part alone.
    pub fn runs(&self, corner: BlockPos, area: BlockBox) -> impl Iterator<Item = BlockRun> {
        let blocks = self.blocks.oriented(self.orientation);
        self.part_in(corner, area).into_iter().flat_map(move |part| {
            let (bottom, top) = (part.min().y, part.max().y + 1);
            self.prefab.shafts.through(part).flat_map(move |(x, z, shaft)| {
                let BlockPos { x, z, .. } = self.placed(corner, BlockPos::new(x, 0, z));
                shaft.runs().filter_map(move |run| {
                    let block = blocks[usize::from(run.entry)]?;
                    let [start, end] =
                        [run.heights().start, run.heights().end].map(|y| corner.y.saturating_add(y.clamp(bottom, top)));
                    (start < end).then_some(BlockRun { x, z, heights: start..end, block })
                })
            })
        })
    }

    /// The block entities of those blocks, with their transforms turned.
    pub fn entities(&self, corner: BlockPos, area: BlockBox) -> impl Iterator<Item = (BlockPos, BlockEntityData)> {
        let inside = self.part_in(corner, area).into_iter().flat_map(move |part| self.prefab.entities_in(part));
        inside.filter(move |&(pos, _)| self.block_of_prefab(pos).is_some()).map(move |(pos, data)| {
            (self.placed(corner, pos), data.clone().with_transform(self.orientation.transform(data.transform())))
        })
    }

    /// The cells of the prefab that land in `area`.
    fn part_in(&self, corner: BlockPos, area: BlockBox) -> Option<BlockBox> {
        let shared = self.bounds(corner).intersection(area)?;
        let [min, max] = [shared.min(), shared.max()].map(|pos| pos.as_ivec3() - corner.as_ivec3());
        Some(self.orientation.inverse().area(BlockBox::new(min, max), self.size()))
    }

    /// Where a cell of the prefab lands.
    fn placed(&self, corner: BlockPos, pos: BlockPos) -> BlockPos {
        corner + self.orientation.cell(pos, self.prefab.size()).as_ivec3()
    }

    fn block_of_prefab(&self, pos: BlockPos) -> Option<Block> {
        self.blocks.oriented(self.orientation)[usize::from(self.prefab.shafts.get(pos)?)]
    }
}

impl fmt::Debug for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stamp").field("prefab", &self.prefab).field("orientation", &self.orientation).finish()
    }
}
