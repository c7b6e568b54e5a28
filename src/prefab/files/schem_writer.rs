//! Writes Sponge schematics, version 3.

use super::{
    MAX_BYTES, Parsed, TOO_MANY_BYTES, block_entity, cell_number,
    schem::{MORE, NEWEST_VERSION},
    tags::Writer,
};
use crate::prefab::{
    Prefab,
    blueprint::check_dense,
    palette::{TOO_MANY_STATES, VOID},
};
use bevy::{math::IVec3, platform::collections::HashMap};
use flate2::{Compression, write::GzEncoder};
use std::io::Write;

/// Minecraft 1.21.
const DATA_VERSION: i32 = 3953;

pub(super) fn write(prefab: &Prefab) -> Parsed<Vec<u8>> {
    let mut out = Writer(Vec::new());
    out.begin("");
    out.begin("Schematic");
    out.int("Version", NEWEST_VERSION);
    out.int("DataVersion", DATA_VERSION);
    for (name, side) in ["Width", "Height", "Length"].into_iter().zip(prefab.size().to_array()) {
        out.short(name, side as u16);
    }
    out.vector("Offset", prefab.offset());
    write_blocks(&mut out, prefab)?;
    out.end();
    out.end();
    if out.0.len() > MAX_BYTES {
        return Err(TOO_MANY_BYTES);
    }
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    packed.write_all(&out.0)?;
    Ok(packed.finish()?)
}

fn write_blocks(out: &mut Writer, prefab: &Prefab) -> Parsed<()> {
    let (states, indices) = number_cells(prefab)?;
    out.begin("Blocks");
    out.begin("Palette");
    for (index, state) in (0..).zip(states) {
        out.int(state, index);
    }
    out.end();
    out.bytes("Data", &varints(&indices));
    out.begin_list("BlockEntities", prefab.entities().count());
    for (pos, data) in prefab.entities() {
        block_entity::write(out, pos.into(), data)?;
    }
    out.end();
    Ok(())
}

/// The distinct states, and each cell's index among them.
fn number_cells(prefab: &Prefab) -> Parsed<(Vec<&str>, Vec<u16>)> {
    let volume = check_dense(prefab.area().volume())?;
    let used = prefab.used_states();
    let runs = || prefab.runs().filter(|&(.., entry)| used[usize::from(entry)].is_some());
    let has_unset = runs().map(|(_, _, heights, _)| heights.len()).sum::<usize>() < volume;

    // The void comes first, so that it is what the cells start as.
    let mut states = if has_unset { vec![VOID] } else { Vec::new() };
    let mut known: HashMap<&str, usize> = HashMap::default();
    let mut index_of_entry = vec![0; used.len()];
    for (index, state) in index_of_entry.iter_mut().zip(used.iter().copied()) {
        let Some(state) = state else { continue };
        let place = *known.entry(state.text()).or_insert(states.len());
        if place == states.len() {
            states.push(state.text());
        }
        *index = u16::try_from(place).map_err(|_| TOO_MANY_STATES)?;
    }

    let mut indices = vec![0; volume];
    for (x, z, heights, entry) in runs() {
        for y in heights {
            indices[cell_number(IVec3::new(x, y, z), prefab.size())] = index_of_entry[usize::from(entry)];
        }
    }
    Ok((states, indices))
}

fn varints(indices: &[u16]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(indices.len());
    for mut rest in indices.iter().copied() {
        while rest >= u16::from(MORE) {
            bytes.push(rest as u8 | MORE);
            rest /= u16::from(MORE);
        }
        bytes.push(rest as u8);
    }
    bytes
}
