use super::{Fit, Piece, PlacedPiece, Plan, StructureError, fitting};
use crate::{
    block::Block,
    coords::{BlockBox, BlockPos},
    generation::{GroundMap, SourceContext, Surface},
    prefab::{BlockMap, Orientation, Prefab, Stamp},
    split_mix::Random,
    store::{ComponentError, component_text},
};
use bevy::{prelude::*, reflect::Reflectable};
use core::{fmt, ops::Range};
use std::sync::Arc;

pub(super) const MAX_PIECES: usize = 4096;

/// The place at which one [`Structure`](super::Structure) is laid out. Positions are in world coordinates.
pub struct Site<'a> {
    context: &'a SourceContext,
    ground: &'a GroundMap<'a>,
    start: IVec2,
    extent: BlockBox,
    random: Random,
    /// The structures of earlier kinds that reach into the extent.
    neighbors: Vec<Arc<Plan>>,
    stamps: Vec<(Arc<(Prefab, BlockMap)>, Stamp)>,
    pieces: Vec<PlacedPiece>,
    markers: Vec<(Arc<str>, BlockPos)>,
    attached: Vec<(BlockPos, &'static str, String)>,
}

impl<'a> Site<'a> {
    pub(super) fn new(
        context: &'a SourceContext,
        ground: &'a GroundMap<'a>,
        start: IVec2,
        extent: BlockBox,
        random: Random,
        neighbors: Vec<Arc<Plan>>,
    ) -> Self {
        let (stamps, pieces, markers, attached) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        Self { context, ground, start, extent, random, neighbors, stamps, pieces, markers, attached }
    }

    /// The registry, seed and height of the world.
    pub fn context(&self) -> &'a SourceContext {
        self.context
    }

    /// The middle of the site, at height `y`.
    pub fn start(&self, y: i32) -> BlockPos {
        BlockPos::new(self.start.x, y, self.start.y)
    }

    /// The box that every piece must lie in.
    pub fn extent(&self) -> BlockBox {
        self.extent
    }

    /// The height, block and biome of the ground, anywhere in the world.
    pub fn ground(&self, x: i32, z: i32) -> Result<Option<Surface>> {
        self.ground.at(x, z)
    }

    /// The next number from a sequence that the seed and the site decide.
    pub fn random(&mut self, range: Range<i32>) -> i32 {
        self.random.range(range)
    }

    /// Draws from the same sequence, and is true with this probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.random.chance(probability)
    }

    /// The pieces so far.
    pub fn pieces(&self) -> &[PlacedPiece] {
        &self.pieces
    }

    /// Where the [markers](Piece::with_marker) of this name have gone.
    pub fn markers(&self, name: &str) -> Vec<BlockPos> {
        self.markers.iter().filter(|marker| &*marker.0 == name).map(|marker| marker.1).collect()
    }

    /// Places one piece with its entrance at `entrance`, or for a piece on the surface at the ground there.
    ///
    /// None if it would leave the extent, overlap a piece of any structure, exceed its count or not fit the ground.
    pub fn place(
        &mut self,
        piece: &Piece,
        entrance: impl Into<BlockPos>,
        orientation: Orientation,
    ) -> Result<Option<&PlacedPiece>> {
        piece.check()?;
        let (entrance, size): (BlockPos, IVec3) = (entrance.into(), piece.prefab().size());
        let corner = entrance + -orientation.cell(piece.entrance.0, size).as_ivec3();
        let unfitted = BlockBox::new(corner, corner + (orientation.size(size) - 1));
        // The ground costs the most, so it is asked last.
        if self.has_enough_of(piece) || !self.has_ground_plan_for(unfitted, &piece.fit) {
            return Ok(None);
        }
        let fitted = fitting::fit(&piece.fit, unfitted, entrance, self.ground)?;
        let Some(fitted) = fitted.filter(|fitted| self.has_room_for(fitted.bounds)) else { return Ok(None) };
        if self.pieces.len() == MAX_PIECES {
            return Err(StructureError::TooManyPieces.into());
        }
        let placed = PlacedPiece {
            name: piece.name.clone(),
            fit: piece.fit.clone(),
            stamp: self.stamp(piece)?.oriented(orientation),
            corner: corner + IVec3::Y * fitted.rise,
            entrance: entrance + IVec3::Y * fitted.rise,
            bounds: fitted.bounds,
            foundation: self.foundation(piece)?,
        };
        self.markers.extend(piece.markers.iter().map(|(name, pos)| (name.clone(), placed.cell(*pos))));
        self.pieces.push(placed);
        Ok(self.pieces.last())
    }

    /// Adds a component to the entity of the block that the structure has at `pos`.
    ///
    /// The app must register `C`, with `#[reflect(Component)]`.
    pub fn attach<C: Component + Reflectable>(
        &mut self,
        pos: impl Into<BlockPos>,
        component: C,
    ) -> Result<(), ComponentError> {
        self.attached.push((pos.into(), C::type_path(), component_text(&component, self.context.registry())?));
        Ok(())
    }

    /// Takes back all that was placed, as when too little has fitted.
    pub fn clear(&mut self) {
        self.pieces.clear();
        self.markers.clear();
        self.attached.clear();
    }

    pub(super) fn into_plan(self, name: &str) -> Option<Plan> {
        let bounds = self.pieces.iter().map(PlacedPiece::bounds).reduce(BlockBox::union)?;
        Some(Plan { name: name.into(), bounds, pieces: self.pieces, attached: self.attached })
    }

    fn has_enough_of(&self, piece: &Piece) -> bool {
        self.pieces.iter().filter(|placed| placed.name == piece.name).count() >= piece.at_most
    }

    fn taken(&self) -> impl Iterator<Item = &PlacedPiece> {
        self.pieces.iter().chain(self.neighbors.iter().flat_map(|plan| plan.pieces()))
    }

    /// Seen from above, it is within the extent, and no two pieces on the surface overlap.
    fn has_ground_plan_for(&self, bounds: BlockBox, fit: &Fit) -> bool {
        let flat = |area: BlockBox| BlockBox::new(BlockPos { y: 0, ..area.min() }, BlockPos { y: 0, ..area.max() });
        let is_in_the_way =
            |other: &PlacedPiece| other.fit.is_on_surface() && flat(other.bounds).intersection(flat(bounds)).is_some();
        let is_blocked = fit.is_on_surface() && self.taken().any(is_in_the_way);
        !is_blocked && flat(self.extent).intersection(flat(bounds)) == Some(flat(bounds))
    }

    fn has_room_for(&self, bounds: BlockBox) -> bool {
        self.extent.intersection(bounds) == Some(bounds)
            && self.taken().all(|other| other.bounds.intersection(bounds).is_none())
    }

    /// Equal pieces share one stamp, so that their states are looked up and turned once.
    fn stamp(&mut self, piece: &Piece) -> Result<Stamp, StructureError> {
        if let Some((_, stamp)) = self.stamps.iter().find(|(blocks, _)| Arc::ptr_eq(blocks, &piece.blocks)) {
            return Ok(stamp.clone());
        }
        let (prefab, map) = &*piece.blocks;
        let stamp = prefab.stamp_with(self.context.registry(), map);
        let stamp = stamp.map_err(|cause| StructureError::Blocks { piece: piece.name.to_string(), cause })?;
        self.stamps.push((piece.blocks.clone(), stamp.clone()));
        Ok(stamp)
    }

    fn foundation(&self, piece: &Piece) -> Result<Option<Block>, StructureError> {
        let Fit::Level { foundation, .. } = &piece.fit else { return Ok(None) };
        let block = self.context.registry().get(foundation);
        block.map(Some).map_err(|cause| StructureError::Foundation { piece: piece.name.to_string(), cause })
    }
}

impl fmt::Debug for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Site").field("extent", &self.extent).field("pieces", &self.pieces).finish_non_exhaustive()
    }
}
