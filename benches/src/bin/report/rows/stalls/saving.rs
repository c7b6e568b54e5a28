//! The stall from a save that has nothing to write.

use super::frames::{Stall, is_at_rest};
use crate::{
    game::Game,
    row::{Row, ensure},
    timing::Pace,
};
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    save::SaveFile,
    store::{ChunkStore, StoreKey},
};
use tempfile::tempdir;

/// The chests stand in a square this wide.
const SIDE: i32 = 100;
const CHEST_Y: i32 = 120;
const VIEW_DISTANCE: u32 = 128;

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Chest {
    coins: u32,
    items: Vec<String>,
}

fn place_chests(game: &mut Game, area: BlockBox) -> Result {
    let block = game.registry().get("chest")?;
    game.voxels(|mut voxels| {
        voxels.fill(area, block)?;
        for (coins, pos) in (0_u32..).zip(area.iter()) {
            voxels.attach(pos, Chest { coins, items: vec!["torch".to_owned(), "planks".to_owned()] })?;
        }
        Ok(())
    })
}

fn request_save(game: &mut Game) -> Result {
    let mut store = game.app.world_mut().query::<&mut WorldStore>();
    store.single_mut(game.app.world_mut())?.request_save();
    Ok(())
}

pub fn unchanged_block_entities() -> Result<Vec<Row>> {
    let folder = tempdir()?;
    let path = folder.path().join("world.save");
    let area = BlockBox::new((-SIDE / 2, CHEST_Y, -SIDE / 2), (SIDE / 2 - 1, CHEST_Y, SIDE / 2 - 1));
    let mut game = Game::new(VoxelSettings::default().with_view_distance(VIEW_DISTANCE), WorldSource::default());
    game.app.register_type::<Chest>().insert_on_default_world(WorldStore::open(&path)?.with_autosave(None));
    game.load_view(Pace::Brisk)?;
    place_chests(&mut game, area)?;
    request_save(&mut game)?;
    Pace::Brisk.until(|| {
        game.app.update();
        is_at_rest(&mut game)
    })?;

    let stall = Stall::after(&mut game, request_save)?;
    drop(game);
    let file = SaveFile::open(&path)?;
    for column in area.columns() {
        ensure(file.read(StoreKey::Column(column))?.is_some(), || format!("column {column} was not saved"))?;
    }
    let action = format!("a save with {} block entities that have not changed since the last", area.volume());
    Ok(vec![stall.row("stalls_save_block_entities", &action)])
}
