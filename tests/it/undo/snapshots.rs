//! Seeded edits, undos and redos, against a plain stack of copies of the whole world.

use super::*;
use crate::support::WIDTHS;
use bevy_strata::{access::AreaCopy, undo::Conflicts, world::BlockEntity};
use fastrand::Rng;
use std::collections::BTreeMap;

const ROUNDS: usize = 100;
const STATES: [&str; 7] = ["air", "stone", "chest", "log[axis=x]", "log[axis=z]", "glass", "lamp"];
/// The width of what is copied and pasted.
const COPY_SIZE: i32 = 6;

/// A second component, so that an undo must also take one away.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component)]
struct Lock(u8);

struct WholeWorld {
    blocks: Vec<Block>,
    entities: BTreeMap<BlockPos, (Option<Coins>, Option<Lock>, Vec3)>,
}

impl WholeWorld {
    fn of(game: &mut Game) -> Self {
        let snapshot = game.read(|voxels| voxels.snapshot(site())).unwrap();
        let ecs = game.world_mut();
        let mut owners = ecs.query::<(&BlockEntity, Option<&Coins>, Option<&Lock>, &Transform)>();
        let mut entities = BTreeMap::new();
        for (owner, coins, lock, transform) in owners.iter(ecs) {
            let twin = entities.insert(owner.pos(), (coins.copied(), lock.copied(), transform.translation));
            assert!(twin.is_none(), "{} has two entities", owner.pos());
        }
        Self { blocks: site().iter().map(|pos| snapshot.block(pos).unwrap()).collect(), entities }
    }
}

/// A game, and every world that its history should be able to reach.
struct Trial {
    game: Game,
    hold: Entity,
    rng: Rng,
    worlds: Vec<WholeWorld>,
    present: usize,
    max_bytes: Option<usize>,
}

impl Trial {
    fn run(width: u32, seed: u64, conflicts: Conflicts, max_bytes: Option<usize>) -> Self {
        let limited = UndoHistory::default().with_max_bytes(max_bytes.unwrap_or(usize::MAX));
        let (mut game, hold) = editor(width, limited.with_conflicts(conflicts));
        game.register_type::<Lock>();
        let worlds = vec![WholeWorld::of(&mut game)];
        let mut trial = Self { game, hold, rng: Rng::with_seed(seed), worlds, present: 0, max_bytes };
        for round in 0..ROUNDS {
            let context = format!("in round {round} of seed {seed} at width {width}");
            match trial.rng.u8(..25) {
                0..16 => trial.edit(),
                16..24 => trial.wander(),
                _ => {
                    trial.game.release(trial.hold);
                    trial.wander();
                    trial.hold = trial.game.hold(site());
                }
            }
            trial.check(&context);
        }
        trial
    }

    /// Records a step of a few edits. Often no frame passes before whatever comes next.
    fn edit(&mut self) {
        let corner = spot(&mut self.rng) + IVec3::splat(-3);
        let area = BlockBox::new(corner, corner + IVec3::splat(COPY_SIZE - 1));
        let mut state = SystemState::<(&World, Voxels)>::new(self.game.world_mut());
        let (ecs, voxels) = state.get(self.game.world()).unwrap();
        let copy = AreaCopy::of(ecs, &voxels, area).unwrap();

        let rng = &mut self.rng;
        let edits = rng.usize(1..=4);
        step(&mut self.game, "edit", |voxels| (0..edits).try_for_each(|_| random_edit(voxels, &copy, rng)));
        if self.rng.bool() {
            self.game.update();
        }
        self.worlds.truncate(self.present + 1);
        self.worlds.push(WholeWorld::of(&mut self.game));
        self.present += 1;
    }

    /// Asks for a few undos and redos at once.
    fn wander(&mut self) {
        for _ in 0..self.rng.usize(1..=4) {
            if self.rng.u8(..5) < 3 {
                self.undo();
            } else {
                self.redo();
            }
        }
        catch_up(&mut self.game);
    }

    fn undo(&mut self) -> bool {
        let has_moved = history(&mut self.game).undo().is_ok();
        assert!(has_moved || self.present == 0 || self.max_bytes.is_some());
        self.present -= usize::from(has_moved);
        has_moved
    }

    fn redo(&mut self) -> bool {
        let has_moved = history(&mut self.game).redo().is_ok();
        assert!(has_moved || self.present + 1 == self.worlds.len() || self.max_bytes.is_some());
        self.present += usize::from(has_moved);
        has_moved
    }

    /// Repeats `request` until the history refuses, and returns where that is.
    fn go_to_the_end(&mut self, request: fn(&mut Self) -> bool) -> usize {
        while request(self) {}
        catch_up(&mut self.game);
        self.game.update();
        assert!(history(&mut self.game).bytes() <= self.max_bytes.unwrap_or(usize::MAX));
        self.game.settle();
        self.game.assert_consistent();
        self.check("at an end of the history");
        self.present
    }

    fn check(&mut self, context: &str) {
        let (found, expected) = (WholeWorld::of(&mut self.game), &self.worlds[self.present]);
        assert_eq!(found.entities, expected.entities, "{context}");
        let wrong = site().iter().zip(found.blocks.iter().zip(&expected.blocks)).find(|(_, (a, b))| a != b);
        assert_eq!(wrong, None, "{context}");
    }
}

/// One of a few places on the borders of tiles and chunks, so that edits often meet.
fn spot(rng: &mut Rng) -> BlockPos {
    BlockPos::new(rng.i32(-1..=0), [GROUND, 15][rng.usize(..2)], rng.i32(-1..=0))
}

fn random_edit(voxels: &mut VoxelsMut, copy: &AreaCopy, rng: &mut Rng) -> Result<(), AccessError> {
    let [block, other] = [(); 2].map(|()| voxels.registry().get(STATES[rng.usize(..STATES.len())]).unwrap());
    let pos = spot(rng);
    let area = BlockBox::new(pos, (rng.i32(-12..12), rng.i32(4..20), rng.i32(-12..12)));
    let corner = pos + IVec3::splat(-3);
    match rng.u8(..12) {
        0 | 1 => voxels.set(pos, block).map(drop),
        2 => voxels.fill(area, block).map(drop),
        3 => voxels.fill_sphere(pos, rng.f32() * 4.0, block).map(drop),
        4 => voxels.replace(site(), other, block).map(drop),
        5..=7 => voxels.attach(pos, Coins(rng.u32(..))).map(drop),
        8 => voxels.attach(pos, Lock(rng.u8(..))).map(drop),
        9 => voxels.detach(pos).map(drop),
        10 => voxels.paste_copy(copy, corner).map(drop),
        _ => voxels.paste_copy_where(copy, corner, |pasted| pasted != block).map(drop),
    }
}

#[test]
fn a_history_equals_a_stack_of_worlds() {
    for width in WIDTHS {
        let mut trial = Trial::run(width, width.into(), Conflicts::Overwrite, None);
        assert!(trial.worlds.iter().any(|world| world.entities.len() > 1));
        assert_eq!(trial.go_to_the_end(Trial::undo), 0);
        assert_eq!(trial.go_to_the_end(Trial::redo), trial.worlds.len() - 1);
    }
}

#[test]
fn keeping_conflicts_changes_nothing_where_there_are_none() {
    let mut trial = Trial::run(16, 1, Conflicts::Keep, None);
    assert_eq!(trial.go_to_the_end(Trial::undo), 0);
    assert_eq!(trial.go_to_the_end(Trial::redo), trial.worlds.len() - 1);
}

#[test]
fn a_limited_history_reaches_less_far_but_only_worlds_of_the_stack() {
    for (seed, max_bytes) in [(2, 5_000), (3, 15_000), (4, 30_000)] {
        let mut trial = Trial::run(16, seed, Conflicts::Overwrite, Some(max_bytes));
        assert!(trial.go_to_the_end(Trial::undo) > 0);
        trial.go_to_the_end(Trial::redo);
    }
}
