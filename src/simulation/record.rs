//! The bytes that the simulation keeps with a column.

use super::{
    cells::index_of,
    pending::{Pending, Subject, Timer},
};
use crate::{
    access::EditVoxels,
    coords::{ColumnPos, TilePos},
    storage::CellSet,
};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

const TICKS_KEY: &str = "strata/ticks";

/// A new version is a new variant.
#[derive(Serialize, Deserialize)]
enum TickRecord<'a> {
    V1 {
        /// The world's count of ticks when it was written.
        written_at: u64,
        changed: Vec<CellSet>,
        woken: Vec<CellSet>,
        #[serde(borrow)]
        scheduled: Vec<(Subject<'a>, u64, CellSet)>,
    },
}

/// What is pending in a column, or none if the column cannot be read.
pub(super) fn load(voxels: &mut impl EditVoxels, column: ColumnPos, now: u64) -> Option<Pending> {
    read(voxels, column, TICKS_KEY, |bytes| decode(bytes, column, now))
}

pub(super) fn store(voxels: &mut impl EditVoxels, column: ColumnPos, pending: &Pending, now: u64) {
    let bytes = if pending.is_empty() { Vec::new() } else { encode(pending, now) };
    write(voxels, column, TICKS_KEY, &bytes);
}

fn encode(pending: &Pending, written_at: u64) -> Vec<u8> {
    let (changed, woken) = (pending.changed.sets().to_vec(), pending.woken.sets().to_vec());
    let record = TickRecord::V1 { written_at, changed, woken, scheduled: pending.scheduled().collect() };
    postcard::to_stdvec(&record).expect("it holds only numbers, names and lists")
}

pub(super) fn decode(bytes: &[u8], column: ColumnPos, now: u64) -> Result<Pending, String> {
    let TickRecord::V1 { written_at, changed, woken, scheduled } = parse(bytes)?;
    let sets = changed.iter().chain(&woken).chain(scheduled.iter().map(|(.., cells)| cells));
    if sets.map(CellSet::tile).map(TilePos::column).any(|other| other != column) {
        return Err("they belong to another column".to_owned());
    }
    let mut pending = Pending::default();
    changed.iter().for_each(|cells| pending.changed.add(cells));
    woken.iter().for_each(|cells| pending.woken.add(cells));
    // A column from a world whose clock was ahead must not wait for this one to catch up.
    let lead = written_at.saturating_sub(now);
    for (subject, due, cells) in scheduled {
        let due = due.saturating_sub(lead);
        pending.schedule(cells.tile(), subject, cells.iter().map(|pos| Timer { cell: index_of(pos), due }));
    }
    Ok(pending)
}

pub(super) fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, String> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        Ok(_) => Err("there are bytes past their end".to_owned()),
        Err(error) => Err(error.to_string()),
    }
}

/// Decodes what a column holds under `key`. Bytes that make no sense move to a key of their own, and count as none.
pub(super) fn read<T: Default>(
    voxels: &mut impl EditVoxels,
    column: ColumnPos,
    key: &str,
    decode: impl FnOnce(&[u8]) -> Result<T, String>,
) -> Option<T> {
    let Some(bytes) = voxels.column_data(column, key).ok()? else { return Some(T::default()) };
    let cause = match decode(bytes) {
        Ok(value) => return Some(value),
        Err(cause) => cause,
    };
    let damaged = bytes.to_vec();
    let is_free = |key: &String| matches!(voxels.column_data(column, key), Ok(None));
    let refuge = (1..).map(|number| format!("{key}/damaged-{number}")).find(is_free)?;
    error!("column {column}: `{key}` is damaged ({cause}), so it is left out; its bytes are kept as `{refuge}`");
    // In this order the column never holds more than it did.
    write(voxels, column, key, &[]);
    write(voxels, column, &refuge, &damaged);
    Some(T::default())
}

pub(super) fn write(voxels: &mut impl EditVoxels, column: ColumnPos, key: &str, bytes: &[u8]) {
    let is_loaded = voxels.column_data(column, key).is_ok();
    if is_loaded && let Err(error) = voxels.set_column_data(column, key, bytes) {
        error!("`{key}` is not kept: {error}");
    }
}
