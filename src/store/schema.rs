//! Version 1 of the stored and sent formats, as described in `docs/save-format.md`.
//!
//! Fields are encoded by position, so these types must never change. A new version adds new ones.

use serde::{Deserialize, Serialize};

pub(super) const VERSION: u8 = 1;

/// The type inside an envelope.
pub(crate) trait Payload: Serialize + for<'de> Deserialize<'de> {
    const KIND: u8;
}

#[derive(Serialize, Deserialize)]
pub(super) struct HeaderV1 {
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ColumnV1 {
    pub x: i32,
    pub z: i32,
    pub block_names: Vec<String>,
    pub biome_names: Vec<String>,
    pub tiles: Vec<TileV1>,
    pub entities: Vec<EntityV1>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ColumnWithDataV1 {
    pub column: ColumnV1,
    pub data: Vec<(String, Vec<u8>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TileV1 {
    pub y: i32,
    pub blocks: PalettedV1,
    pub biomes: PalettedV1,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PalettedV1 {
    /// Indices into the record's names.
    pub palette: Vec<u32>,
    /// Bit 0 of every cell's index, then bit 1, and so on.
    pub planes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct EntityV1 {
    pub pos: [i32; 3],
    pub components: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct EditsV1 {
    pub block_names: Vec<String>,
    pub patches: Vec<PatchV1>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PatchV1 {
    pub tile: [i32; 3],
    pub runs: Vec<RunV1>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RunV1 {
    pub first_cell: u16,
    pub cells: u16,
    pub name: u32,
}

impl Payload for HeaderV1 {
    const KIND: u8 = b'H';
}

impl Payload for ColumnV1 {
    const KIND: u8 = b'C';
}

impl Payload for ColumnWithDataV1 {
    const KIND: u8 = b'D';
}

impl Payload for EditsV1 {
    const KIND: u8 = b'E';
}
