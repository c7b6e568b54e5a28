use super::{Orientation, PrefabError, PrefabState, palette::Palette, shafts::Shafts};
use crate::{
    access::BlockEntityData,
    coords::{BlockBox, BlockPos, ChunkLayout},
};
use bevy::{math::I64Vec3, prelude::*};
use core::{fmt, ops::Range};
use std::{collections::BTreeMap, sync::Arc};

const MAX_SIDE: i64 = 4096;
const MAX_FOOTPRINT: i64 = 1 << 22;
const MAX_DENSE_CELLS: u64 = 1 << 26;

/// A box of states and block entities, apart from any world. Its lowest corner is at (0, 0, 0).
///
/// A cell that holds air clears the world, and one that is *unset* leaves it alone. Clones share their cells until one
/// is changed. To place it, make a [`Stamp`](super::Stamp).
#[derive(Asset, TypePath, Clone)]
pub struct Prefab {
    size: IVec3,
    offset: IVec3,
    pub(super) palette: Arc<Palette>,
    pub(super) shafts: Arc<Shafts>,
    pub(super) entities: Arc<BTreeMap<BlockPos, BlockEntityData>>,
}

impl Prefab {
    /// A box in which every cell is unset.
    pub fn new(size: impl Into<IVec3>) -> Result<Self, PrefabError> {
        let size: IVec3 = size.into();
        Self::of_declared_size(size.as_i64vec3())
    }

    pub(super) fn of_declared_size(size: I64Vec3) -> Result<Self, PrefabError> {
        if size.min_element() < 1 || size.max_element() > MAX_SIDE || size.x * size.z > MAX_FOOTPRINT {
            return Err(PrefabError::Size(size));
        }
        Ok(Self {
            size: size.as_ivec3(),
            offset: IVec3::ZERO,
            palette: default(),
            shafts: default(),
            entities: default(),
        })
    }

    /// The number of cells along each axis.
    pub fn size(&self) -> IVec3 {
        self.size
    }

    /// Its cells.
    pub fn area(&self) -> BlockBox {
        BlockBox::new(IVec3::ZERO, self.size - 1)
    }

    /// From the point that its maker chose to paste it by, to its lowest corner. Placing does not apply it.
    pub fn offset(&self) -> IVec3 {
        self.offset
    }

    /// Sets [`Self::offset`], within the range of a world's coordinates.
    pub fn with_offset(self, offset: IVec3) -> Self {
        let limit = IVec3::splat(ChunkLayout::MAX_COORDINATE);
        Self { offset: offset.clamp(-limit, limit), ..self }
    }

    /// The state at `pos`. None where it is unset, and outside the box.
    pub fn get(&self, pos: impl Into<BlockPos>) -> Option<&PrefabState> {
        self.palette.get(self.shafts.get(pos.into())?)
    }

    /// Every cell that is set; y runs fastest, then x.
    pub fn cells(&self) -> impl Iterator<Item = (BlockPos, &PrefabState)> {
        self.runs().flat_map(move |(x, z, heights, entry)| {
            let state = self.palette.get(entry);
            heights.filter_map(move |y| Some((BlockPos::new(x, y, z), state?)))
        })
    }

    /// The states that its cells hold. One may come more than once.
    pub fn states(&self) -> impl Iterator<Item = &PrefabState> {
        self.used_states().into_iter().flatten()
    }

    /// Sets one cell to a state such as `"log[axis=x]"`.
    pub fn set(&mut self, pos: impl Into<BlockPos>, state: &str) -> Result<(), PrefabError> {
        self.fill(BlockBox::from(pos.into()), state)
    }

    /// Sets every cell of `area`, and drops their block entities.
    pub fn fill(&mut self, area: BlockBox, state: &str) -> Result<(), PrefabError> {
        self.check_inside(area)?;
        let entry = Arc::make_mut(&mut self.palette).entry(state)?;
        self.paint(area, entry);
        Ok(())
    }

    /// Unsets every cell of `area`, and drops their block entities.
    pub fn unset(&mut self, area: BlockBox) -> Result<(), PrefabError> {
        self.check_inside(area)?;
        self.paint(area, None);
        Ok(())
    }

    /// The same with other states. `rename` is called for each of [`Self::states`], and unsets its cells with `None`.
    pub fn map_states(&self, mut rename: impl FnMut(&PrefabState) -> Option<String>) -> Result<Self, PrefabError> {
        let mut palette = Palette::default();
        for old in self.used_states() {
            let new = match old.and_then(|old| Some((rename(old)?, old.material()))) {
                Some((text, material)) => PrefabState::parse(&text)?.map(|new| new.with_material(material)),
                None => None,
            };
            palette.push(new)?;
        }
        Ok(Self { palette: Arc::new(palette), ..self.clone() })
    }

    /// A copy that is turned or mirrored, with its states. To place one, [`Stamp::oriented`](super::Stamp::oriented)
    /// does the same without copying, and also turns the properties that a state leaves to their defaults.
    pub fn oriented(&self, orientation: Orientation) -> Result<Self, PrefabError> {
        let mut palette = Palette::default();
        for state in self.palette.states() {
            palette.push(state.as_ref().map(|state| state.oriented(orientation)).transpose()?)?;
        }
        let mut shafts = Shafts::default();
        for (x, z, shaft) in self.shafts.through(self.area()) {
            let to = orientation.cell((x, 0, z), self.size);
            shafts.shaft_mut(to.x, to.z).clone_from(shaft);
        }
        let entities = self.entities().map(|(pos, data)| {
            (orientation.cell(pos, self.size), data.clone().with_transform(orientation.transform(data.transform())))
        });
        Ok(Self {
            size: orientation.size(self.size),
            offset: orientation.vector(self.offset).min(orientation.vector(self.offset + self.size - 1)),
            palette: Arc::new(palette),
            shafts: Arc::new(shafts),
            entities: Arc::new(entities.collect()),
        })
    }

    /// Each run's x, z, heights and palette entry.
    pub(super) fn runs(&self) -> impl Iterator<Item = (i32, i32, Range<i32>, u16)> {
        let shafts = self.shafts.through(self.area());
        shafts.flat_map(|(x, z, shaft)| shaft.runs().map(move |run| (x, z, run.heights(), run.entry)))
    }

    /// The palette, with None for the entries that no cell has.
    pub(super) fn used_states(&self) -> Vec<Option<&PrefabState>> {
        let mut states = vec![None; self.palette.states().len()];
        for (.., entry) in self.runs() {
            states[usize::from(entry)] = self.palette.get(entry);
        }
        states
    }

    pub(super) fn check_inside(&self, area: BlockBox) -> Result<(), PrefabError> {
        match [area.min(), area.max()].into_iter().find(|&pos| !self.area().contains(pos)) {
            Some(pos) => Err(PrefabError::Outside { pos, size: self.size }),
            None => Ok(()),
        }
    }

    fn paint(&mut self, area: BlockBox, entry: Option<u16>) {
        self.drop_entities(area);
        let (min, max, shafts) = (area.min(), area.max(), Arc::make_mut(&mut self.shafts));
        for z in min.z..=max.z {
            for x in min.x..=max.x {
                shafts.shaft_mut(x, z).paint(min.y..max.y + 1, entry);
            }
        }
    }
}

impl fmt::Debug for Prefab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prefab").field("size", &self.size).field("offset", &self.offset).finish_non_exhaustive()
    }
}

/// For what visits every cell of a box, set or not.
pub(super) fn check_dense(cells: u64) -> Result<usize, PrefabError> {
    if cells > MAX_DENSE_CELLS {
        return Err(PrefabError::TooLarge("a schematic or a snapshot may have 67,108,864 cells; split it"));
    }
    Ok(cells as usize)
}
