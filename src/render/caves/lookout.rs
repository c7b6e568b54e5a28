//! Keeps the sight of one camera into one world fresh, by walking in the background.

use super::{
    passages::PassageMap,
    sight::{Sight, Trust},
    walk::Walk,
};
use crate::{
    coords::{BlockBox, BlockPos},
    schedule::{spawn_task, work_span},
};
use bevy::{
    math::IVec2,
    platform::time::Instant,
    tasks::{Task, futures::check_ready},
};
use core::time::Duration;

/// Blocks that the eye may move along each axis before a walk stops holding. A wider margin hides less.
const LEAST_MARGIN: u32 = 2;
const MOST_MARGIN: u32 = 32;
/// A margin lasts for this many walks, at the pace that the eye had during the last one.
const WALKS_PER_MARGIN: u32 = 3;
/// A walk is followed by a rest this many times as long, which leaves the workers to loading.
const REST_PER_WALK: u32 = 7;

pub(super) struct Lookout {
    sight: Option<Sight>,
    state: State,
    /// Where the eye was when the latest walk began, and how far from there that walk holds.
    origin: BlockPos,
    margin: u32,
    /// Whether the passages have changed since then.
    is_outdated: bool,
}

enum State {
    Idle,
    Walking { task: Task<(Walk, Duration)>, trust: Trust },
    Resting { until: Instant },
}

impl Default for Lookout {
    fn default() -> Self {
        Self { sight: None, state: State::Idle, origin: BlockPos::default(), margin: LEAST_MARGIN, is_outdated: true }
    }
}

impl Lookout {
    /// None while no walk holds for `eye`.
    pub fn sight_from(&self, eye: BlockPos) -> Option<&Sight> {
        self.sight.as_ref().filter(|sight| sight.holds_for(eye))
    }

    /// Whether a better sight may be on its way.
    pub fn is_busy(&self) -> bool {
        !matches!(self.state, State::Idle)
    }

    /// `opened` are the columns through which more may be visible now.
    pub fn note_change(&mut self, opened: &[IVec2]) {
        self.is_outdated = true;
        for &column in opened {
            if let Some(sight) = &mut self.sight {
                sight.trust.note_opening(column);
            }
            if let State::Walking { trust, .. } = &mut self.state {
                trust.note_opening(column);
            }
        }
    }

    /// Takes in a finished walk, and starts the next when that is due. It covers `reach` blocks around the eye.
    pub fn advance(&mut self, eye: BlockPos, passages: &PassageMap, reach: u32) {
        let strayed = eye.as_ivec3().chebyshev_distance(self.origin.as_ivec3());
        let margin = match &mut self.state {
            State::Walking { task, trust } => {
                if let Some((walk, took)) = check_ready(task) {
                    self.sight = Some(Sight::new(walk, *trust));
                    self.state = State::Resting { until: Instant::now() + took * REST_PER_WALK };
                }
                return;
            }
            State::Resting { until } if Instant::now() < *until => return,
            State::Resting { .. } => (LEAST_MARGIN + strayed.min(MOST_MARGIN) * WALKS_PER_MARGIN).min(MOST_MARGIN),
            State::Idle => self.margin,
        };
        let nears_the_edge = strayed > self.margin / 2;
        let has_slowed = margin < self.margin;
        if self.is_outdated || nears_the_edge || has_slowed {
            self.start(eye, margin, passages.clone(), reach);
        } else {
            self.state = State::Idle;
        }
    }

    fn start(&mut self, eye: BlockPos, margin: u32, passages: PassageMap, reach: u32) {
        let eyes = BlockBox::around(eye, margin);
        let task = spawn_task(async move {
            let began = Instant::now();
            let walk = work_span!("voxel_cave_walk").in_scope(|| passages.walk(eyes, reach));
            (walk, began.elapsed())
        });
        self.state = State::Walking { task, trust: Trust::new(eyes) };
        self.origin = eye;
        self.margin = margin;
        self.is_outdated = false;
    }
}
