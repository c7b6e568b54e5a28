//! The game as a web page: its options come from the address, and its saves are in the browser's storage.

mod page;
mod probe;

use crate::{add_game, default_settings};
use bevy::{
    app::PanicHandlerPlugin,
    asset::io::{AssetSourceBuilder, AssetSourceId, memory::MemoryAssetReader},
    prelude::*,
};
use bevy_strata::{prelude::*, sky::Sky};
use std::{error::Error, fmt::Display, str::FromStr};

/// The part of a frame that loading may take. All of that work is on the page's one thread.
pub const STREAMING_SHARE: f32 = 0.33;

/// The store of the boat's blocks. It is opened before the game starts, since a system cannot wait for the browser.
#[derive(Resource)]
pub struct BoatSave(Option<WorldStore>);

impl BoatSave {
    pub fn open(&mut self) -> Result<WorldStore> {
        Ok(self.0.take().ok_or("it fell out of the world; reload the page to launch it again")?)
    }
}

pub fn main() {
    std::panic::set_hook(Box::new(|panic| page::show_failure(&format!("The game has crashed: {panic}"))));
    wasm_bindgen_futures::spawn_local(async {
        if let Err(error) = play().await {
            page::show_failure(&format!("The game cannot start: {error}"));
        }
    });
}

async fn play() -> Result<(), Box<dyn Error>> {
    let settings =
        default_settings().with_view_distance(option("view", 128)?).with_horizon_distance(option("horizon", 1024)?);
    settings.layout()?;
    let (has_shadows, has_probe) = (option("shadows", true)?, option("probe", false)?);
    let save = option("save", "sandbox".to_owned())?;
    let store = WorldStore::open_in_browser(&save).await?;
    let boat_save = BoatSave(Some(WorldStore::open_in_browser(&format!("{save}.boat")).await?));

    let mut app = App::new();
    // Every texture is built in, so the server need not be asked for a file that would replace it.
    let no_files = AssetSourceBuilder::new(|| Box::new(MemoryAssetReader::default()));
    app.register_asset_source(AssetSourceId::Default, no_files);
    // Bevy's panic hook would replace the one that tells the player.
    app.add_plugins(DefaultPlugins.set(page::canvas()).disable::<PanicHandlerPlugin>());
    add_game(&mut app, settings, store, boat_save);
    app.world_mut().resource_mut::<Sky>().shadows = has_shadows;
    app.add_plugins(page::plugin);
    if has_probe {
        app.add_plugins(probe::plugin);
    }
    // It returns at once, and the browser calls for each frame.
    app.run();
    Ok(())
}

/// The value of `name` in the query of the page's address.
fn option<T: FromStr<Err: Display>>(name: &str, default: T) -> Result<T, String> {
    let Some(text) = page::query_value(name) else { return Ok(default) };
    text.parse().map_err(|error| format!("{name}={text} in the address is not valid ({error}); correct or remove it"))
}
