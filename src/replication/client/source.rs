//! The source of a replica's terrain: a mailbox between the world and the connection.

use crate::{
    coords::ColumnPos,
    generation::{ChunkSource, ColumnBuilder, Survey},
    replication::{
        codec::{EncodedColumn, decode_patch},
        error::ProtocolError,
        limits,
        protocol::{Heights, PatchArea},
    },
    sync::lock,
};
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
};

/// Patches that the horizon has lost interest in are dropped once there are more than this.
const MOST_UNCLAIMED_PATCHES: usize = 256;
const MOST_FAR_EDITS: usize = 1 << 16;

/// A clone is a handle to the same mailbox.
#[derive(Clone)]
pub struct ReplicaSource {
    heights: Heights,
    mailbox: Arc<Mutex<Mailbox>>,
}

#[derive(Default)]
pub struct Mailbox {
    /// Every column that the world wants.
    pub columns: HashMap<ColumnPos, Slot>,
    pub interests: Vec<Interest>,
    pub patches_to_ask: Vec<PatchArea>,
    open_patches: HashSet<PatchArea>,
    arrived_patches: VecDeque<(PatchArea, Vec<u8>)>,
    far_edits: Vec<ColumnPos>,
    /// What a task has found wrong with the server's bytes.
    pub fault: Option<ProtocolError>,
}

#[derive(Clone)]
pub enum Slot {
    Waiting,
    /// As it first came. Whatever comes later is written into the world as edits.
    Arrived(EncodedColumn),
    Failed,
}

pub enum Interest {
    Wanted(ColumnPos),
    Released(ColumnPos),
}

impl ReplicaSource {
    pub fn new(heights: Heights) -> Self {
        Self { heights, mailbox: default() }
    }

    pub fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        lock(&self.mailbox)
    }

    fn blame_server(&self, error: &ProtocolError) {
        self.mailbox().fault = Some(error.clone());
    }
}

impl Mailbox {
    /// A patch that was refused is asked for again when it is next polled.
    pub fn deliver_patch(&mut self, area: PatchArea, bytes: Option<Vec<u8>>) {
        if self.open_patches.remove(&area)
            && let Some(bytes) = bytes
        {
            self.arrived_patches.push_back((area, bytes));
            if self.arrived_patches.len() > MOST_UNCLAIMED_PATCHES {
                self.arrived_patches.pop_front();
            }
        }
    }

    /// Nobody takes them while the horizon is off, so there is a limit.
    pub fn note_far_edits(&mut self, columns: impl Iterator<Item = ColumnPos>) {
        let room = MOST_FAR_EDITS - self.far_edits.len();
        self.far_edits.extend(columns.take(room));
    }

    fn take_patch(&mut self, area: PatchArea) -> Option<Vec<u8>> {
        let index = self.arrived_patches.iter().position(|(arrived, _)| *arrived == area)?;
        self.arrived_patches.remove(index).map(|(_, bytes)| bytes)
    }
}

impl ChunkSource for ReplicaSource {
    fn load(&self, builder: &mut ColumnBuilder) -> Result {
        let slot = self.mailbox().columns.get(&builder.pos()).cloned();
        match slot {
            Some(Slot::Failed) => Err("the server could not load it".into()),
            Some(Slot::Arrived(encoded)) if builder.context().y_range() == self.heights.range() => {
                let decoded = encoded.decode(self.heights, builder.context().registry());
                decoded.inspect_err(|error| self.blame_server(error))?.fill(builder);
                Ok(())
            }
            // The load has been cancelled, or the world is about to start over with the server's heights.
            _ => Ok(()),
        }
    }

    fn poll(&self, column: ColumnPos) -> bool {
        let Mailbox { columns, interests, .. } = &mut *self.mailbox();
        let slot = columns.entry(column).or_insert_with(|| {
            interests.push(Interest::Wanted(column));
            Slot::Waiting
        });
        !matches!(slot, Slot::Waiting)
    }

    fn release(&self, column: ColumnPos) {
        let mut mailbox = self.mailbox();
        if mailbox.columns.remove(&column).is_some() {
            mailbox.interests.push(Interest::Released(column));
        }
    }

    fn is_authoritative(&self) -> bool {
        true
    }

    fn poll_survey(&self, corner: IVec2, cell_size: u32) -> bool {
        let area = PatchArea { corner: corner.into(), cell_size };
        let mut mailbox = self.mailbox();
        let has_arrived = mailbox.arrived_patches.iter().any(|(arrived, _)| *arrived == area);
        if !has_arrived && mailbox.open_patches.len() < limits::OPEN_PATCHES && mailbox.open_patches.insert(area) {
            mailbox.patches_to_ask.push(area);
        }
        has_arrived
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        let (corner, cell_size) = (survey.corner(), survey.cell_size());
        let bytes = self.mailbox().take_patch(PatchArea { corner: corner.into(), cell_size });
        let cells = decode_patch(&bytes.ok_or("the patch has not arrived")?, self.heights, survey.context().registry());
        let mut cells = cells.inspect_err(|error| self.blame_server(error))?;
        survey.answer_profiles(|x, z| {
            let cell = (IVec2::new(x, z) - corner) / cell_size as i32;
            core::mem::take(&mut cells[(cell.y * Survey::SIDE + cell.x) as usize])
        });
        Ok(())
    }

    fn take_revised_surveys(&self) -> Vec<ColumnPos> {
        core::mem::take(&mut self.mailbox().far_edits)
    }
}
