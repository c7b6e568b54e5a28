//! What a chunk attaches to single blocks: block entities and scheduled ticks.

use crate::{
    anvil::{
        chunk::AnvilChunk,
        names::NAMES,
        nbt::{self, Compound},
        palette::{NAMESPACE, Paletted, block_name},
        section::AIR,
    },
    coords::{BlockPos, ColumnPos},
};
use fastnbt::Value;
use std::collections::BTreeMap;

const BLOCK_ENTITIES: &str = "block_entities";
/// The lists whose entries have an `x`, a `y` and a `z`.
const ATTACHED_LISTS: [&str; 3] = [BLOCK_ENTITIES, "block_ticks", "fluid_ticks"];

/// Drops what belonged to replaced blocks, and gives each new block the empty block entity that it needs.
///
/// A block whose properties alone have changed keeps what it has.
pub(super) fn update(level: &mut Compound, column: ColumnPos, old: &AnvilChunk, new: &BTreeMap<i32, Paletted>) {
    let is_replaced = |pos: BlockPos| {
        let y = pos.tile().0.y;
        let before = old.section(y).map_or(AIR, |section| section.blocks.name(pos.cell()));
        new.get(&y).is_some_and(|blocks| block_name(blocks.name(pos.cell())) != block_name(before))
    };
    for list in ATTACHED_LISTS {
        if let Some(Value::List(entries)) = level.get_mut(list) {
            entries.retain(|entry| !position(entry).is_some_and(is_replaced));
        }
    }
    for (&y, blocks) in new {
        let ids: Vec<_> = blocks.palette.iter().map(|state| block_entity_id(state)).collect();
        for (cell, &index) in blocks.indices.iter().enumerate() {
            let Some(id) = ids[usize::from(index)] else { continue };
            let pos = column.tile(y).block(cell);
            if is_replaced(pos) {
                nbt::list_mut(level, BLOCK_ENTITIES).push(empty_block_entity(id, pos));
            }
        }
    }
}

fn position(entry: &Value) -> Option<BlockPos> {
    let tags = nbt::compound(Some(entry))?;
    let [x, y, z] = ["x", "y", "z"].map(|axis| nbt::int(tags.get(axis)));
    Some(BlockPos::new(x?, y?, z?))
}

/// Without its namespace. None for a block that has no block entity, or is a mod's.
fn block_entity_id(state: &str) -> Option<&'static str> {
    let block = block_name(state).strip_prefix(NAMESPACE)?;
    let fits = |pattern: &String| match pattern.strip_prefix('*') {
        Some(ending) => block.ends_with(ending),
        None => pattern == block,
    };
    NAMES.block_entities.iter().find(|(_, patterns)| patterns.iter().any(fits)).map(|(id, _)| id.as_str())
}

fn empty_block_entity(id: &str, pos: BlockPos) -> Value {
    Value::Compound(nbt::build([
        ("id", Value::String(format!("{NAMESPACE}{id}"))),
        ("x", Value::Int(pos.x)),
        ("y", Value::Int(pos.y)),
        ("z", Value::Int(pos.z)),
        ("keepPacked", Value::Byte(0)),
    ]))
}
