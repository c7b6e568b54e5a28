//! What a run does. The seed alone decides it, however the tasks are timed.

use super::source::{Features, column_box};
use crate::support::WIDTHS;
use bevy::prelude::*;
use bevy_strata::{coords::ColumnPos, prelude::*};
use fastrand::Rng;
use std::collections::BTreeMap;

const ROUNDS: usize = 60;
/// What sources and edits both place. None has a shape that blocks light, which the model does not know.
const LAND: [&str; 7] = ["air", "air", "stone", "glass", "leaves", "lamp", "torch"];
/// The blocks that get entities. No source places them, so a revision ends every entity in its column.
/// Two share a name, so one can take the other's place and keep its entity.
const OWNERS: [&str; 3] = ["log[axis=x]", "log[axis=z]", "bricks"];
const LONGEST_SIDE: i32 = 14;
const MOST_BATCH_EDITS: usize = 12;
const MOST_FEATURES: usize = 3;
const MOST_FRAMES: u8 = 4;
/// From the ends of this range, the loader keeps nothing of the arena at the smallest chunk width.
const LOADER_RANGE: i32 = 128;

/// Where blocks change: whole columns, on both sides of chunk borders, from under the ground to the world's top.
pub fn arena() -> BlockBox {
    BlockBox::new((-32, 20, -16), (31, 47, 15))
}

#[derive(Clone, Copy, Debug)]
pub enum Ending {
    Exit,
    DespawnWorld,
    DropAfterUpdate,
}

#[derive(Debug)]
pub enum Step {
    Set(BlockPos, &'static str),
    Fill(BlockBox, &'static str),
    Batch(BTreeMap<BlockPos, &'static str>),
    /// Places a block, and gives it an entity with this many coins.
    Attach(BlockPos, &'static str, u32),
    /// `nth` counts round the block entities that there are.
    ChangeCoins {
        nth: usize,
        coins: u32,
    },
    ReplaceOwner {
        nth: usize,
        state: &'static str,
    },
    Revise(ColumnPos, Features),
    Hold(BlockBox),
    /// Holds an area, and waits only until it can be edited. If it can be already, no frame passes.
    Reach(BlockBox),
    ReleaseOldest,
    MoveLoader(Vec3),
    /// Releases every hold, and sends the loader far away.
    Leave,
    RequestSave,
    SetWidth(u32),
    Reopen(Ending),
    Frames(u8),
    /// Compares what is loaded, without a frame.
    Check,
    Settle,
    /// Loads everything, settles, and compares light too.
    Audit,
}

pub fn script(seed: u64) -> Vec<Step> {
    let mut script = Script { rng: Rng::with_seed(seed), steps: Vec::new() };
    (0..ROUNDS).for_each(|_| script.add_round());
    let ending = script.ending();
    script.steps.extend([Step::Audit, Step::Reopen(ending), Step::Reach(arena()), Step::Settle]);
    script.steps
}

struct Script {
    rng: Rng,
    steps: Vec<Step>,
}

impl Script {
    fn add_round(&mut self) {
        let step = match self.rng.u8(..100) {
            0..38 => {
                let (area, edit) = self.edit(arena());
                self.mostly_reach(area);
                edit
            }
            38..44 => {
                self.mostly_reach(arena());
                Step::ChangeCoins { nth: self.rng.u8(..).into(), coins: self.coins() }
            }
            44..49 => {
                self.mostly_reach(arena());
                Step::ReplaceOwner { nth: self.rng.u8(..).into(), state: self.state() }
            }
            49..56 => {
                let column = self.pos(arena()).column();
                self.revision(column)
            }
            56..60 => {
                // An edit in the frame of a revision is too rare to leave to chance.
                let column = self.pos(arena()).column();
                let revision = self.revision(column);
                self.steps.extend([Step::Reach(arena_in(column)), revision]);
                self.edit(arena_in(column)).1
            }
            60..63 => Step::Hold(self.area(arena())),
            63..67 => Step::ReleaseOldest,
            67..73 => Step::MoveLoader(ivec3(self.rng.i32(-LOADER_RANGE..=LOADER_RANGE), 0, 0).as_vec3()),
            73..75 => Step::Leave,
            75..78 => {
                self.steps.push(Step::Leave);
                Step::Settle
            }
            78..82 => Step::RequestSave,
            82..85 => Step::SetWidth(self.pick(&WIDTHS)),
            85..90 => Step::Reopen(self.ending()),
            90..94 => Step::Check,
            94..98 => Step::Settle,
            _ => Step::Audit,
        };
        self.steps.push(step);
        if self.rng.bool() {
            self.steps.push(Step::Frames(self.rng.u8(1..=MOST_FRAMES)));
        }
    }

    /// The other edits meet the world as it happens to be, and may be refused.
    fn mostly_reach(&mut self, area: BlockBox) {
        if self.rng.u8(..4) > 0 {
            self.steps.push(Step::Reach(area));
        }
    }

    /// An edit, and a box around it.
    fn edit(&mut self, within: BlockBox) -> (BlockBox, Step) {
        let pos = self.pos(within);
        match self.rng.u8(..10) {
            0..3 => (pos.into(), Step::Set(pos, self.state())),
            3..5 => {
                let area = self.area(within);
                (area, Step::Fill(area, self.state()))
            }
            5..7 => {
                let count = self.rng.usize(1..=MOST_BATCH_EDITS);
                (within, Step::Batch((0..count).map(|_| (self.pos(within), self.state())).collect()))
            }
            _ => (pos.into(), Step::Attach(pos, self.pick(&OWNERS), self.coins())),
        }
    }

    /// One without features may equal the source's older blocks, and must undo edits all the same.
    fn revision(&mut self, column: ColumnPos) -> Step {
        let count = self.rng.usize(..=MOST_FEATURES);
        Step::Revise(column, (0..count).map(|_| (self.area(arena_in(column)), self.pick(&LAND))).collect())
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn ending(&mut self) -> Ending {
        self.pick(&[Ending::Exit, Ending::DespawnWorld, Ending::DropAfterUpdate])
    }

    fn state(&mut self) -> &'static str {
        if self.rng.u8(..3) == 0 { self.pick(&OWNERS) } else { self.pick(&LAND) }
    }

    fn coins(&mut self) -> u32 {
        self.rng.u16(..).into()
    }

    fn pos(&mut self, within: BlockBox) -> BlockPos {
        let (min, max) = (within.min(), within.max());
        BlockPos::new(self.coordinate(min.x, max.x), self.coordinate(min.y, max.y), self.coordinate(min.z, max.z))
    }

    /// Half of all coordinates lie next to a border, where the faults are.
    fn coordinate(&mut self, low: i32, high: i32) -> i32 {
        let anywhere = self.rng.i32(low..=high);
        let beside_border = anywhere - anywhere.rem_euclid(16) - self.rng.i32(0..2);
        if self.rng.bool() { anywhere } else { beside_border.clamp(low, high) }
    }

    fn area(&mut self, within: BlockBox) -> BlockBox {
        let corner = self.pos(within);
        let size = IVec3::from_array([(); 3].map(|()| self.rng.i32(1 - LONGEST_SIDE..LONGEST_SIDE)));
        BlockBox::new(corner, corner + size).intersection(within).unwrap()
    }
}

fn arena_in(column: ColumnPos) -> BlockBox {
    column_box(column).intersection(arena()).unwrap()
}
