//! Prefabs: real files where `PREFAB_SAMPLES` has them, and made-up ones always.

#[cfg(feature = "prefab_files")]
mod damage;
#[cfg(feature = "prefab_files")]
mod files;
#[cfg(feature = "prefab_files")]
mod formats;
mod generating;
mod mapping;
mod pasting;
#[cfg(feature = "prefab_files")]
mod samples;

use crate::support::Game;
use bevy::prelude::*;
use bevy_strata::{prefab::Prefab, prelude::*};
use fastrand::Rng;
use std::collections::BTreeMap;

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
struct Loot {
    coins: u32,
    prize: Block,
}

impl Loot {
    fn new(coins: u32, registry: &BlockRegistry) -> Self {
        Self { coins, prize: registry.get("gold_ore").unwrap() }
    }
}

fn register_loot(app: &mut App) {
    app.register_type::<Loot>();
}

/// The coins of the block entity at `pos`.
fn coins_at(game: &mut Game, pos: impl Into<BlockPos>) -> Option<u32> {
    let entity = game.read(|voxels| voxels.block_entity(pos)).unwrap()?;
    let loot = game.world().get::<Loot>(entity).expect("the entity has loot");
    assert_eq!(loot.prize, game.block("gold_ore"));
    Some(loot.coins)
}

type Cells = BTreeMap<BlockPos, String>;

fn cells_of(prefab: &Prefab) -> Cells {
    prefab.cells().map(|(pos, state)| (pos, state.text().to_owned())).collect()
}

/// Random boxes of blocks, air and nothing, and the same as a plain map.
fn scribble(rng: &mut Rng, longest_side: i32) -> (Prefab, Cells) {
    const STATES: [&str; 5] = [
        "air",
        "bricks",
        "log[axis=x]",
        "stairs[facing=west,half=top,shape=inner_left,waterlogged=false]",
        "door[facing=south,half=lower,hinge=right,open=true]",
    ];
    let size = IVec3::from_array([(); 3].map(|()| rng.i32(1..=longest_side)));
    let (mut prefab, mut cells) = (Prefab::new(size).unwrap(), Cells::new());
    for _ in 0..12 {
        let [a, b] = [(); 2].map(|()| IVec3::from_array(size.to_array().map(|side| rng.i32(0..side))));
        let area = BlockBox::new(a, b);
        if let Some(&state) = STATES.get(rng.usize(..=STATES.len())) {
            prefab.fill(area, state).unwrap();
            cells.extend(area.iter().map(|pos| (pos, state.to_owned())));
        } else {
            prefab.unset(area).unwrap();
            cells.retain(|&pos, _| !area.contains(pos));
        }
    }
    (prefab, cells)
}

/// Checks `area` of a world that is stone below y = 8 but for `placed`.
#[track_caller]
fn assert_shows(game: &mut Game, area: BlockBox, placed: &Cells) {
    let snapshot = game.read(|voxels| voxels.snapshot(area)).unwrap();
    for pos in area.iter() {
        let land = if pos.y < 8 { "stone" } else { "air" };
        assert_eq!(snapshot.info(pos).unwrap().state(), placed.get(&pos).map_or(land, String::as_str), "at {pos}");
    }
}

fn moved(cells: Cells, corner: BlockPos) -> Cells {
    cells.into_iter().map(|(pos, state)| (corner + pos.as_ivec3(), state)).collect()
}
