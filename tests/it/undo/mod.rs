//! Undo and redo.

mod entities;
mod limits;
mod snapshots;
mod steps;

use crate::support::{Game, flat, settings};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    prelude::*,
    undo::{UndoHistory, VoxelUndoPlugin},
};

const GROUND: i32 = 8;
/// Three places in the air, in different chunks at any width.
const A: BlockPos = BlockPos::new(-1, GROUND, 3);
const B: BlockPos = BlockPos::new(2, GROUND, 3);
const C: BlockPos = BlockPos::new(2, GROUND, -4);

#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component)]
struct Coins(u32);

/// The events of one kind so far.
#[derive(Resource)]
struct Heard<E: Send + Sync + 'static>(Vec<E>);

/// What [`editor`] loads.
fn site() -> BlockBox {
    BlockBox::new((-12, 4, -12), (11, 19, 11))
}

/// A flat world with one history, and the entity that keeps [`site`] loaded.
fn editor(width: u32, history: UndoHistory) -> (Game, Entity) {
    let mut game = Game::with(settings(width), flat(GROUND), |app| {
        app.add_plugins(VoxelUndoPlugin::default()).register_type::<Coins>();
    });
    game.world_mut().spawn(history);
    let hold = game.hold(site());
    (game, hold)
}

/// Runs `work` as a system would, and applies its commands. No frame passes.
fn with_history<T>(game: &mut Game, work: impl FnOnce(&mut UndoHistory, &mut VoxelsMut) -> T) -> T {
    let ecs = game.world_mut();
    let mut state = SystemState::<(Query<&mut UndoHistory>, VoxelsMut)>::new(ecs);
    let (mut histories, mut voxels) = state.get_mut(ecs).unwrap();
    let result = work(histories.single_mut().unwrap().into_inner(), &mut voxels);
    state.apply(ecs);
    result
}

fn history(game: &mut Game) -> &mut UndoHistory {
    let ecs = game.world_mut();
    let mut histories = ecs.query::<&mut UndoHistory>();
    histories.single_mut(ecs).unwrap().into_inner()
}

fn step<T>(game: &mut Game, name: &str, edit: impl FnOnce(&mut VoxelsMut) -> Result<T, AccessError>) {
    with_history(game, |history, voxels| history.record(voxels, name, edit)).unwrap();
}

/// Fills `area` in a step that is named after the block.
fn build(game: &mut Game, area: impl Into<BlockBox>, state: &str) {
    let (area, block) = (area.into(), game.block(state));
    step(game, state, |voxels| voxels.fill(area, block));
}

fn catch_up(game: &mut Game) {
    game.until("the world has followed its history", |game| !history(game).is_busy());
}

#[track_caller]
fn undo(game: &mut Game) {
    history(game).undo().unwrap();
    catch_up(game);
}

#[track_caller]
fn redo(game: &mut Game) {
    history(game).redo().unwrap();
    catch_up(game);
}

fn undo_names(game: &mut Game) -> Vec<String> {
    history(game).undo_names().map(str::to_owned).collect()
}

/// The blocks at [`A`], [`B`] and [`C`].
fn states(game: &mut Game) -> [String; 3] {
    [A, B, C].map(|pos| game.state_at(pos))
}

fn listen<E: Event + Clone>(game: &mut Game) {
    game.insert_resource(Heard::<E>(Vec::new()));
    game.add_observer(|event: On<E>, mut heard: ResMut<Heard<E>>| heard.0.push(event.event().clone()));
}

fn heard<E: Event>(game: &Game) -> &[E] {
    &game.world().resource::<Heard<E>>().0
}
