//! The stored input of the rows that need one: the jungle sample, or else generated terrain.

use crate::{game::Game, row::ensure};
use bevy::prelude::*;
use bevy_strata::{
    access::Snapshot, anvil::AnvilSource, block::InnerFaces, coords::ColumnPos, prelude::*, streaming::WorldStats,
};
use std::{env, path::PathBuf, sync::OnceLock};

pub struct Sample {
    pub settings: VoxelSettings,
    pub source: WorldSource,
    pub registry: BlockRegistry,
    /// The columns that exist.
    pub columns: Vec<ColumnPos>,
    /// Covers them all, over the world's whole height.
    pub snapshot: Snapshot,
    pub stats: WorldStats,
    /// A cube that hides only its own kind, which is how the peers treat water and leaves.
    pub see_through: Block,
}

impl Sample {
    pub fn folder() -> Option<PathBuf> {
        env::var_os("ANVIL_SAMPLES").map(|samples| PathBuf::from(samples).join("1.21-jungle"))
    }

    /// Loads it on first use.
    pub fn shared() -> Result<&'static Self> {
        static SAMPLE: OnceLock<Result<Sample>> = OnceLock::new();
        SAMPLE.get_or_init(Self::load).as_ref().map_err(|error| error.to_string().into())
    }

    fn load() -> Result<Self> {
        let square = |side: i32| BlockBox::new((0, 0, 0), (side - 1, 0, side - 1)).columns();
        let Some(folder) = Self::folder() else {
            return Self::of(VoxelSettings::default(), WorldSource::default(), square(192).collect());
        };
        let (source, mut columns) = (AnvilSource::open(folder)?, Vec::new());
        for column in square(512) {
            columns.extend(source.sections(column)?.map(|_| column));
        }
        Self::of(source.settings(), WorldSource::new(source), columns)
    }

    fn of(settings: VoxelSettings, source: WorldSource, columns: Vec<ColumnPos>) -> Result<Self> {
        ensure(!columns.is_empty(), || "the sample has no finished chunk in region 0, 0".to_owned())?;
        let heights = settings.layout()?.y_range();
        let corners = || columns.iter().map(|column| column.corner(heights.start).as_ivec3());
        let area = BlockBox::new(
            corners().fold(IVec3::MAX, IVec3::min),
            (corners().fold(IVec3::MIN, IVec3::max) + 15).with_y(heights.end - 1),
        );
        let mut game = Game::new(settings.clone(), source.clone());
        game.hold(area)?;
        let (snapshot, stats, registry) =
            (game.voxels(|voxels| voxels.snapshot(area))?, game.stats()?, game.registry());
        registry.define(BlockDefinition::new("see_through").layer(Layer::Cutout).inner_faces(InnerFaces::Hidden))?;
        let see_through = registry.get("see_through")?;
        Ok(Self { settings, source, registry, columns, snapshot, stats, see_through })
    }

    /// The rows of columns up to the first that has a gap.
    pub fn gapless_area(&self) -> Result<BlockBox> {
        let (min, max) = (self.snapshot.area().min(), self.snapshot.area().max());
        let down_to = |z: i32| BlockBox::new(min, BlockPos { z, ..max });
        let is_gapless = |area: &BlockBox| area.columns().all(|column| self.columns.contains(&column));
        let area = (min.z + 15..=max.z).step_by(16).map(down_to).take_while(is_gapless).last();
        area.ok_or_else(|| "the sample's first row of chunks has a gap".into())
    }

    /// The chunks of this width whose columns all exist.
    pub fn chunks(&self, width: i32) -> impl Iterator<Item = BlockBox> {
        let area = self.snapshot.area();
        self.columns
            .iter()
            .map(move |column| column.corner(area.min().y))
            .filter(move |corner| corner.x % width == 0 && corner.z % width == 0)
            .map(move |corner| BlockBox::new(corner, (corner.x + width - 1, area.max().y, corner.z + width - 1)))
            .filter(move |chunk| chunk.columns().all(|column| self.columns.contains(&column)))
    }

    /// Every subchunk of those chunks.
    pub fn subchunks(&self, width: i32) -> impl Iterator<Item = BlockBox> {
        self.chunks(width).flat_map(move |chunk| {
            let corners = (chunk.min().y..chunk.max().y).step_by(width as usize);
            corners.map(move |y| cube(BlockPos::new(chunk.min().x, y, chunk.min().z), width))
        })
    }
}

pub fn cube(corner: BlockPos, width: i32) -> BlockBox {
    BlockBox::new(corner, corner + IVec3::splat(width - 1))
}

/// One column, over the heights of `area`.
pub fn column_box(column: ColumnPos, area: BlockBox) -> BlockBox {
    BlockBox::new(column.corner(area.min().y), column.corner(area.max().y) + IVec3::new(15, 0, 15))
}
