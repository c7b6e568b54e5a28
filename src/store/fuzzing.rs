//! Leads arbitrary bytes past the checksum, and into the store's decoders.

use super::{
    backend::StoreKey,
    codec::{CHECKSUM_BYTES, wrap},
    contents::Contents,
    fields::Fields,
    game_records::decode_page,
    record::ColumnRecord,
    schema::{ColumnV1, ColumnWithDataV1, EditsV1, EntitiesV2, HeaderV1, HeaderV2, Payload, ValueV2},
};
use crate::{
    block::{Biome, Block, BlockRegistry},
    coords::ColumnPos,
};
use bevy::{prelude::*, reflect::TypeRegistry};
use core::any::TypeId;

/// It has each kind of field that a save writes in a way of its own.
#[derive(Reflect)]
struct Sample(Block, Biome, Name, Vec<Option<Entity>>);

/// `bytes` as a whole record with its checksum mended, and as the payload of each kind of record.
pub(crate) fn records_from(bytes: &[u8]) -> [Vec<u8>; 8] {
    [
        with_mended_checksum(bytes),
        in_envelope::<HeaderV1>(bytes),
        in_envelope::<HeaderV2>(bytes),
        in_envelope::<ColumnV1>(bytes),
        in_envelope::<ColumnWithDataV1>(bytes),
        in_envelope::<EditsV1>(bytes),
        in_envelope::<ValueV2>(bytes),
        in_envelope::<EntitiesV2>(bytes),
    ]
}

/// Reads `record` as if it lay under each kind of key. A column that is accepted must survive being saved again.
pub(crate) fn parse_record(record: &[u8], registry: &BlockRegistry) {
    for key in [StoreKey::Header, StoreKey::Data(0)] {
        _ = Contents::read(vec![key], |asked| Ok((asked == key).then(|| record.to_vec())));
    }
    _ = decode_page(ColumnPos::new(0, 0), record);
    if let Ok(column) = ColumnRecord::from_bytes(record, registry)
        && let Ok(written) = column.to_bytes(&registry.tables())
    {
        let read = ColumnRecord::from_bytes(&written, registry).expect("its own record is valid");
        assert_eq!((read.pos, &read.entities, &read.data), (column.pos, &column.entities, &column.data));
    }
}

/// Reads `bytes` as the text of a component.
pub(crate) fn parse_component(bytes: &[u8], registry: &BlockRegistry) {
    let Ok(text) = core::str::from_utf8(bytes) else { return };
    let mut types = TypeRegistry::empty();
    types.register::<Sample>();
    let registration = types.get(TypeId::of::<Sample>()).expect("it was just registered");
    _ = Fields::outside_any_run(registry).read(text, registration, &types);
}

fn in_envelope<T: Payload>(plain: &[u8]) -> Vec<u8> {
    wrap(T::VERSION, T::KIND, plain)
}

fn with_mended_checksum(bytes: &[u8]) -> Vec<u8> {
    let mut record = bytes.to_vec();
    if let Some((body, checksum)) = record.split_last_chunk_mut::<CHECKSUM_BYTES>() {
        *checksum = crc32fast::hash(body).to_le_bytes();
    }
    record
}
