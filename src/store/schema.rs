//! The stored and sent formats, as described in `docs/save-format.md`.
//!
//! Fields are encoded by position, so these types must never change. A new version adds new ones.

use serde::{Deserialize, Serialize, Serializer};
use std::borrow::Cow;

pub(super) const NEWEST_VERSION: u8 = 2;

/// The type inside an envelope.
pub(crate) trait Payload: Serialize {
    const KIND: u8;
    /// The version that brought it. Columns and edits stay at 1, so that every release can read them.
    const VERSION: u8 = 1;
}

#[derive(Serialize, Deserialize)]
pub(super) struct HeaderV1 {
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ColumnV1<'a> {
    pub x: i32,
    pub z: i32,
    pub block_names: Vec<String>,
    pub biome_names: Vec<String>,
    #[serde(borrow)]
    pub tiles: Vec<TileV1<'a>>,
    pub entities: Vec<EntityV1>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ColumnWithDataV1<'a> {
    #[serde(borrow)]
    pub column: ColumnV1<'a>,
    pub data: Vec<(String, Vec<u8>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TileV1<'a> {
    pub y: i32,
    #[serde(borrow)]
    pub blocks: PalettedV1<'a>,
    #[serde(borrow)]
    pub biomes: PalettedV1<'a>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PalettedV1<'a> {
    /// Indices into the record's names.
    pub palette: Vec<u32>,
    /// Bit 0 of every cell's index, then bit 1, and so on.
    #[serde(borrow, serialize_with = "all_at_once")]
    pub planes: Cow<'a, [u8]>,
}

/// Postcard encodes a run of bytes exactly as it does a list of `u8`, but with one copy.
fn all_at_once<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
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

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct HeaderV2 {
    pub seed: u64,
    pub terrain: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ValueV2 {
    pub key: String,
    /// In RON. None for a value that has been removed.
    pub text: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct EntitiesV2 {
    pub x: i32,
    pub z: i32,
    pub entities: Vec<EntityV2>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct EntityV2 {
    pub pose: PoseV2,
    pub components: Vec<(String, String)>,
}

/// A transform in the frame of a world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct PoseV2 {
    pub position: [f64; 3],
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
    /// Whether the entity is a child of its world.
    pub is_child: bool,
}

impl Payload for HeaderV1 {
    const KIND: u8 = b'H';
}

impl Payload for ColumnV1<'_> {
    const KIND: u8 = b'C';
}

impl Payload for ColumnWithDataV1<'_> {
    const KIND: u8 = b'D';
}

impl Payload for EditsV1 {
    const KIND: u8 = b'E';
}

impl Payload for HeaderV2 {
    const KIND: u8 = b'H';
    const VERSION: u8 = 2;
}

impl Payload for ValueV2 {
    const KIND: u8 = b'V';
    const VERSION: u8 = 2;
}

impl Payload for EntitiesV2 {
    const KIND: u8 = b'N';
    const VERSION: u8 = 2;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn planes_are_encoded_as_a_plain_list_and_read_without_a_copy() {
        let mut rng = fastrand::Rng::with_seed(33);
        for length in [0, 8, 127, 128, 512, 20_000] {
            let planes: Vec<u8> = (0..length).map(|_| rng.u8(..)).collect();
            let palette = vec![rng.u32(..), 0];
            let expected = postcard::to_stdvec(&(&palette, &planes)).unwrap();
            let written = postcard::to_stdvec(&PalettedV1 { palette, planes: Cow::Borrowed(&planes[..]) }).unwrap();
            assert_eq!(written, expected);
            let read: PalettedV1 = postcard::from_bytes(&written).unwrap();
            assert!(matches!(read.planes, Cow::Borrowed(bytes) if *bytes == planes[..]));
        }
    }
}
