//! Edits, block entities and revisions must last exactly as long as they should, through loads, saves and restarts.
//!
//! - Every edit that returned `Ok` is in the save, however the app ends.
//! - A revision replaces its whole column, loaded or not, and so undoes the earlier edits in it.
//! - An edit made after the source announced a revision lands on top of it.
//! - A revision is no edit, so every later revision shows too.
//! - A block entity goes when a block of another name takes its place.

mod expected;
mod source;
mod steps;

use crate::support::{Game, WIDTHS, settings};
use bevy::prelude::*;
use bevy_strata::{access::EditBatch, coords::ColumnPos, prelude::*, schedule::FrameBudget};
use expected::{Coins, Expected, lit_area};
use source::{HEIGHT, MIN_Y, RevisedLand, column_box};
use std::{
    collections::{HashSet, VecDeque},
    mem, thread,
    time::Duration,
};
use steps::{Ending, Step, arena, script};
use tempfile::TempDir;

/// Enough for every pair of a first chunk width and a budget.
const SEEDS: usize = 12;
const TIGHT_BUDGET: Duration = Duration::from_micros(200);
const LOADER_DISTANCE: u32 = 16;
const FAR_AWAY: Vec3 = Vec3::new(1000.0, 0.0, 1000.0);
/// With more, the arena would seldom unload.
const MOST_HOLDS: usize = 2;

/// The seed and the steps so far, which a failure prints.
struct Transcript(Vec<String>);

impl Drop for Transcript {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}", self.0.join("\n"));
        }
    }
}

/// What each app of a run starts from.
struct Setup {
    width: u32,
    budget: FrameBudget,
    land: RevisedLand,
    folder: TempDir,
}

impl Setup {
    fn settings(&self) -> VoxelSettings {
        settings(self.width).with_chunk_size(self.width, HEIGHT).with_min_y(MIN_Y)
    }

    /// It has no save yet, because the app before it may still have the file.
    fn game(&self) -> Game {
        Game::with(self.settings(), WorldSource::new(self.land.clone()), |app| {
            app.register_type::<Coins>().insert_resource(self.budget.clone());
        })
    }

    fn open_save(&self, game: &mut Game) {
        let store = WorldStore::open(self.folder.path().join("world.strata")).unwrap();
        game.insert_on_default_world(store.with_autosave(None));
    }
}

struct Run {
    game: Game,
    setup: Setup,
    loader: Entity,
    /// Oldest first.
    holds: VecDeque<Entity>,
    expected: Expected,
    /// The columns revised since the world last settled. Reads may still show their older blocks.
    outdated: HashSet<ColumnPos>,
}

impl Run {
    fn new(width: u32, budget: FrameBudget) -> Self {
        let setup = Setup { width, budget, land: RevisedLand::default(), folder: tempfile::tempdir().unwrap() };
        let mut game = setup.game();
        setup.open_save(&mut game);
        let (loader, expected) = (game.loader(Vec3::ZERO, LOADER_DISTANCE), Expected::new(&game));
        Self { game, setup, loader, holds: VecDeque::new(), expected, outdated: HashSet::new() }
    }

    /// The error is that of an edit which the world refused.
    fn take(&mut self, step: Step) -> Result<(), AccessError> {
        match step {
            Step::Set(pos, state) => self.set(pos, state)?,
            Step::Fill(area, state) => {
                let block = self.game.block(state);
                self.edit(&[(area, state)], |mut voxels| voxels.fill(area, block))?;
            }
            Step::Batch(cells) => {
                let (mut batch, mut writes) = (EditBatch::default(), Vec::new());
                for (pos, state) in cells {
                    batch.set(pos, self.game.block(state));
                    writes.push((BlockBox::from(pos), state));
                }
                self.edit(&writes, |mut voxels| voxels.apply(&batch))?;
            }
            Step::Attach(pos, state, coins) => {
                self.set(pos, state)?;
                self.game.edit(|mut voxels| voxels.attach(pos, Coins(coins))).expect("the block was just set");
                self.expected.set_coins(pos, coins);
            }
            Step::ChangeCoins { nth, coins } => {
                if let Some(pos) = self.expected.owner(nth) {
                    self.change_coins(pos, coins)?;
                }
            }
            Step::ReplaceOwner { nth, state } => {
                if let Some(pos) = self.expected.owner(nth) {
                    self.set(pos, state)?;
                }
            }
            Step::Revise(column, features) => {
                self.expected.revise(column, &features);
                self.setup.land.revise(column, features);
                self.outdated.insert(column);
            }
            Step::Hold(area) => self.hold(area),
            Step::Reach(area) => self.reach(area),
            Step::ReleaseOldest => self.keep_newest_holds(self.holds.len().saturating_sub(1)),
            Step::MoveLoader(to) => self.game.teleport(self.loader, to),
            Step::Leave => {
                self.keep_newest_holds(0);
                self.game.teleport(self.loader, FAR_AWAY);
            }
            Step::RequestSave => {
                let world = self.game.world_entity();
                self.game.world_mut().get_mut::<WorldStore>(world).unwrap().request_save();
            }
            Step::SetWidth(width) => {
                self.setup.width = width;
                self.game.insert_resource(self.setup.settings());
            }
            Step::Reopen(ending) => self.reopen(ending),
            Step::Frames(count) => (0..count).for_each(|_| self.game.update()),
            Step::Check => self.check(),
            Step::Settle => self.settle(),
            Step::Audit => self.audit(),
        }
        Ok(())
    }

    fn is_loaded(&mut self, area: BlockBox) -> bool {
        self.game.status(|status| status.is_loaded(area))
    }

    /// Makes an edit that returns how many blocks it changed. Unless it is refused, the model gets `writes`.
    fn edit(
        &mut self,
        writes: &[(BlockBox, &str)],
        edit: impl FnOnce(VoxelsMut) -> Result<u64, AccessError>,
    ) -> Result<(), AccessError> {
        let is_loaded = writes.iter().all(|&(area, _)| self.is_loaded(area));
        let result = self.game.edit(edit);
        assert!(result.is_ok() || !is_loaded, "an edit of loaded blocks was refused: {result:?}");
        let changed = result?;
        let expected: u64 = writes.iter().map(|&(area, state)| self.expected.fill(area, state)).sum();
        if writes.iter().flat_map(|&(area, _)| area.columns()).all(|column| !self.outdated.contains(&column)) {
            assert_eq!(changed, expected, "the number of blocks that changed");
        }
        Ok(())
    }

    fn set(&mut self, pos: BlockPos, state: &str) -> Result<(), AccessError> {
        let block = self.game.block(state);
        self.edit(&[(BlockBox::from(pos), state)], |mut voxels| {
            voxels.set(pos, block).map(|old| u64::from(old != block))
        })
    }

    fn change_coins(&mut self, pos: BlockPos, coins: u32) -> Result<(), AccessError> {
        let entity = self.game.read(|voxels| voxels.block_entity(pos))?.expect("the block has an entity");
        self.game.world_mut().get_mut::<Coins>(entity).expect("the entity has its data").0 = coins;
        self.expected.set_coins(pos, coins);
        Ok(())
    }

    fn hold(&mut self, area: BlockBox) {
        self.holds.push_back(self.game.world_mut().spawn(KeepLoaded(area)).id());
        self.keep_newest_holds(MOST_HOLDS);
    }

    fn keep_newest_holds(&mut self, count: usize) {
        let surplus = self.holds.len().saturating_sub(count);
        for hold in self.holds.drain(..surplus) {
            self.game.world_mut().despawn(hold);
        }
    }

    fn reach(&mut self, area: BlockBox) {
        self.hold(area);
        if !self.is_loaded(area) {
            self.game.until("the area is loaded", |game| game.status(|status| status.is_loaded(area)));
            self.check();
        }
    }

    fn reopen(&mut self, ending: Ending) {
        let place = self.game.world().get::<Transform>(self.loader).unwrap().translation;
        let mut old = mem::replace(&mut self.game, self.setup.game());
        match ending {
            Ending::Exit => {
                old.world_mut().write_message(AppExit::Success);
                old.update();
                drop(old);
            }
            // The old app lives until the save is open again, so that only the despawn can have written it.
            Ending::DespawnWorld => {
                let world = old.world_entity();
                old.world_mut().despawn(world);
            }
            Ending::DropAfterUpdate => {
                old.update();
                drop(old);
            }
        }
        self.setup.open_save(&mut self.game);
        self.loader = self.game.loader(place, LOADER_DISTANCE);
        self.holds.clear();
    }

    fn check(&mut self) {
        self.game.assert_consistent();
        for column in arena().columns() {
            if !self.outdated.contains(&column) && self.is_loaded(column_box(column)) {
                self.expected.assert_column(&mut self.game, column);
            }
        }
    }

    fn settle(&mut self) {
        self.game.settle();
        self.outdated.clear();
        self.check();
    }

    fn audit(&mut self) {
        self.hold(lit_area());
        self.settle();
        self.expected.assert_whole(&mut self.game);
    }
}

fn budgets() -> [FrameBudget; 4] {
    let [none, tight] = [Duration::ZERO, TIGHT_BUDGET].map(|time| {
        let mut budget = FrameBudget::generous();
        budget.time = time;
        budget
    });
    [none, tight, FrameBudget::default(), FrameBudget::generous()]
}

#[test]
fn edits_entities_and_revisions_equal_a_model_through_loads_saves_and_restarts() {
    let pairs = WIDTHS.into_iter().cycle().zip(budgets().into_iter().cycle());
    for (seed, (width, budget)) in pairs.take(SEEDS).enumerate() {
        let mut transcript = Transcript(vec![format!("seed {seed}, first width {width}, budget {:?}:", budget.time)]);
        let mut run = Run::new(width, budget);
        for step in script(seed as u64) {
            transcript.0.push(format!("  {step:?}"));
            if let Err(error) = run.take(step) {
                assert!(matches!(error, AccessError::Unloaded(_)), "{error}");
                transcript.0.push("    refused: not loaded".to_owned());
            }
        }
    }
}
