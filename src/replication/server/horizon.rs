//! Answers a client's requests for patches of the horizon, and tells it when they change.

use super::{peer::Link, view::Scope, worlds::ServedWorld};
use crate::{
    block::BlockRegistry,
    coords::ColumnPos,
    generation::Survey,
    horizon::Surveyor,
    replication::{
        codec::encode_patch,
        error::ProtocolError,
        limits,
        protocol::{PatchArea, ToClient},
    },
    schedule::spawn_task,
};
use bevy::{
    math::DVec2,
    platform::collections::HashSet,
    prelude::*,
    tasks::{Task, block_on},
};
use core::time::Duration;
use std::collections::VecDeque;

const TASKS_PER_CLIENT: usize = 4;
/// A client asks for cells of one size out to this many times that size.
const CELLS_IN_SIGHT: f64 = 384.0;
/// It asks ahead, and from a position that the server learns late.
const MARGIN: f64 = 256.0;
/// Each notice has the client fetch its patches again, so edits are gathered for this long.
const NOTICE_PERIOD: Duration = Duration::from_secs(2);
const MOST_NOTED_COLUMNS: usize = 16_384;

#[derive(Default)]
pub struct FarView {
    wanted: VecDeque<PatchArea>,
    tasks: VecDeque<(PatchArea, Task<Vec<u8>>)>,
    /// Whether the client has a horizon at all.
    has_asked: bool,
    edited: HashSet<ColumnPos>,
    last_notice: Duration,
}

impl FarView {
    pub fn want(&mut self, area: PatchArea) -> Result<(), ProtocolError> {
        self.has_asked = true;
        self.wanted.push_back(area);
        ProtocolError::check_limit(self.wanted.len() + self.tasks.len(), limits::OPEN_PATCHES, "open patches")
    }

    pub fn note_edit(&mut self, column: ColumnPos, scope: Scope, horizon_distance: u32) {
        let is_in_sight =
            scope.center().is_some() && scope.distance_squared(column) <= u64::from(horizon_distance).pow(2);
        if self.has_asked && is_in_sight && self.edited.len() < MOST_NOTED_COLUMNS {
            self.edited.insert(column);
        }
    }

    pub fn serve(
        &mut self,
        link: &mut Link,
        scope: Scope,
        world: &ServedWorld,
        surveyor: &Surveyor,
        registry: &BlockRegistry,
        now: Duration,
    ) {
        let id = world.facts.id;
        while link.room() > 0 && self.tasks.front().is_some_and(|(_, task)| task.is_finished()) {
            let (area, task) = self.tasks.pop_front().expect("it was just seen");
            link.wire.send(&ToClient::Patch { world: id, area, bytes: Some(block_on(task)) });
        }
        while link.room() > 0
            && self.tasks.len() < TASKS_PER_CLIENT
            && let Some(area) = self.wanted.pop_front()
        {
            let is_allowed = may_see(area, scope, world.facts.horizon_distance);
            let survey = is_allowed.then(|| surveyor.profiles(world.entity, area.corner.into(), area.cell_size));
            let Some(survey) = survey.flatten() else {
                link.wire.send(&ToClient::Patch { world: id, area, bytes: None });
                continue;
            };
            let (heights, registry) = (world.facts.heights, registry.clone());
            let encode = async move { encode_patch(&survey.await, heights, &registry) };
            self.tasks.push_back((area, spawn_task(encode)));
        }
        if link.room() > 0 && !self.edited.is_empty() && now >= self.last_notice + NOTICE_PERIOD {
            link.wire.send(&ToClient::FarEdits { world: id, columns: self.edited.drain().collect() });
            self.last_notice = now;
        }
    }
}

/// The further a patch is, the coarser it must be.
fn may_see(area: PatchArea, scope: Scope, horizon_distance: u32) -> bool {
    let center = match scope {
        Scope::Nothing => return false,
        Scope::Everywhere { .. } => return horizon_distance > 0,
        Scope::Around { center, .. } => center.corner(0).as_ivec3().xz().as_dvec2(),
    };
    let (corner, cell_size) = (IVec2::from(area.corner).as_dvec2(), f64::from(area.cell_size));
    let nearest = center.clamp(corner, corner + DVec2::splat(cell_size * f64::from(Survey::SIDE)));
    let farthest_allowed = (cell_size * CELLS_IN_SIGHT).min(horizon_distance.into()) + MARGIN;
    horizon_distance > 0 && center.distance(nearest) <= farthest_allowed
}
