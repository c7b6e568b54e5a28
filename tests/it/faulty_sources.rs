//! A source that fails, hangs or gives the wrong blocks costs only its own column, and is named in the log.

use crate::support::{Game, WIDTHS, logged, record, recorded, settings};
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{coords::ColumnPos, generation::ChunkSource, prelude::*, streaming::ColumnFailed};
use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver},
    },
    time::Duration,
};

const FAULTY: BlockPos = BlockPos::new(0, 5, 0);
const SOUND: BlockPos = BlockPos::new(16, 5, 0);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Load,
    Fill,
    Decorate,
}

const STAGES: [Stage; 3] = [Stage::Load, Stage::Fill, Stage::Decorate];

/// Air, except for what `block` gives at [`FAULTY`] in one stage.
struct OneBlock<F> {
    stage: Stage,
    block: F,
}

impl<F: Fn(&BlockRegistry) -> Result<Block> + Send + Sync + 'static> OneBlock<F> {
    fn source(self) -> WorldSource {
        if self.stage == Stage::Load { WorldSource::new(self) } else { WorldSource::generator(self) }
    }
}

impl<F: Fn(&BlockRegistry) -> Result<Block> + Send + Sync + 'static> Generator for OneBlock<F> {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        if self.stage != Stage::Decorate && column.pos() == FAULTY.column() {
            let block = (self.block)(column.context().registry())?;
            column.set(FAULTY, block);
        }
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        if self.stage == Stage::Decorate && area.pos() == FAULTY.column() {
            let block = (self.block)(area.context().registry())?;
            area.set(FAULTY, block);
        }
        Ok(())
    }
}

impl<F: Fn(&BlockRegistry) -> Result<Block> + Send + Sync + 'static> ChunkSource for OneBlock<F> {
    fn load(&self, column: &mut ColumnBuilder) -> Result {
        self.fill(column)
    }
}

fn assert_only_one_column_failed(game: &mut Game, cause: &str) {
    let failures = recorded::<ColumnFailed>(game);
    assert!(matches!(&failures[..], [one] if one.pos == FAULTY.column() && one.error.contains(cause)), "{failures:?}");
    let blocks = game.read(|voxels| [FAULTY, SOUND].map(|pos| voxels.block(pos)));
    assert_eq!(blocks, [Err(AccessError::Damaged(FAULTY)), Ok(Block::AIR)]);
}

#[test]
fn a_column_loads_once_the_cause_of_its_error_is_mended() {
    for (stage, width) in STAGES.into_iter().flat_map(|stage| WIDTHS.map(|width| (stage, width))) {
        let is_mended = Arc::new(AtomicBool::new(false));
        let seen = is_mended.clone();
        let block = move |registry: &BlockRegistry| -> Result<Block> {
            if seen.load(Ordering::Relaxed) { Ok(registry.get("planks")?) } else { Err("not mended yet".into()) }
        };
        let mut game = Game::with(settings(width), OneBlock { stage, block }.source(), record::<ColumnFailed>);
        let hold = game.hold(BlockBox::new(FAULTY, SOUND));
        assert_only_one_column_failed(&mut game, "not mended yet");

        is_mended.store(true, Ordering::Relaxed);
        game.release(hold);
        game.hold(FAULTY.into());
        assert_eq!(game.state_at(FAULTY), "planks", "{stage:?} at width {width}");
    }
}

#[test]
fn a_block_of_another_registry_fails_its_column() {
    let other = BlockRegistry::default();
    other.define(BlockDefinition::new("stranger")).unwrap();
    let stranger = other.get("stranger").unwrap();
    for stage in STAGES {
        let block = move |_: &BlockRegistry| -> Result<Block> { Ok(stranger) };
        let mut game = Game::with(settings(16), OneBlock { stage, block }.source(), record::<ColumnFailed>);
        game.hold(BlockBox::new(FAULTY, SOUND));
        assert_only_one_column_failed(&mut game, "another BlockRegistry");
    }
}

#[test]
fn a_source_that_hangs_is_reported_once() {
    /// No other test loads it, and all share one log.
    const STUCK: ColumnPos = ColumnPos::new(7001, -7001);

    /// Waits until the sender is dropped, so even a failing test gives the worker back.
    struct Hanging(Mutex<Receiver<()>>);

    impl ChunkSource for Hanging {
        fn load(&self, column: &mut ColumnBuilder) -> Result {
            if column.pos() == STUCK {
                _ = self.0.lock().unwrap().recv();
            }
            Ok(())
        }
    }

    let (sender, receiver) = mpsc::channel();
    let mut game = Game::new(settings(16), WorldSource::new(Hanging(Mutex::new(receiver))));
    game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1)));
    game.world_mut().spawn(KeepLoaded(STUCK.corner(0).into()));
    let warnings = || logged(&format!("the chunk at column {STUCK} "));
    game.until("the hang is reported", |_| !warnings().is_empty());
    (0..30).for_each(|_| game.update());
    assert!(matches!(&warnings()[..], [one] if one.contains("may hang")), "{:?}", warnings());

    drop(sender);
    game.settle();
    assert_eq!(game.state_at(STUCK.corner(0)), "air");
}
