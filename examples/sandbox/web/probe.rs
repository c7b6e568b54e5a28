//! With `?probe=true`, tells the page what is in the world, for `scripts/check_web`. It changes nothing.

use crate::{
    aim::Target,
    player::{Lost, Player},
    view::Eye,
};
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    render::VoxelTextures,
    store::{SaveFailed, WorldSaved},
};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "./probe.js")]
extern "C" {
    #[wasm_bindgen(js_name = reportLoading)]
    fn report_loading(fraction: f32, is_ready: bool);
    #[wasm_bindgen(js_name = reportSight)]
    fn report_sight(rise: f32, target: &[i32]);
    #[wasm_bindgen(js_name = reportSaves)]
    fn report_saves(saves: usize, failures: usize);
    #[wasm_bindgen(js_name = watchedCells)]
    fn watched_cells() -> Vec<i32>;
    #[wasm_bindgen(js_name = reportBlock)]
    fn report_block(index: usize, state: Option<&str>);
}

pub fn plugin(app: &mut App) {
    app.add_systems(Last, (tell_loading, tell_sight, tell_saves, tell_blocks));
}

fn tell_loading(status: WorldStatus, textures: Res<VoxelTextures>, is_lost: Single<Has<Lost>, With<Player>>) {
    let progress = status.default_world().progress();
    report_loading(progress.fraction(), progress.is_complete() && textures.is_loaded() && !*is_lost);
}

fn tell_sight(eye: Single<&GlobalTransform, With<Eye>>, target: Res<Target>) {
    let cell = target.within_reach().map(|(_, hit)| vec![hit.pos.x, hit.pos.y, hit.pos.z]);
    report_sight(eye.forward().y, &cell.unwrap_or_default());
}

fn tell_saves(mut saves: MessageReader<WorldSaved>, mut failures: MessageReader<SaveFailed>) {
    report_saves(saves.read().count(), failures.read().count());
}

fn tell_blocks(voxels: Voxels) {
    for (index, cell) in watched_cells().chunks_exact(3).enumerate() {
        let info = voxels.block(IVec3::from_slice(cell)).ok().map(|block| voxels.registry().info(block));
        report_block(index, info.as_ref().map(|info| info.state()));
    }
}
