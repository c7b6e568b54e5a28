//! A small built scene that shows every block and model, materials, water, a torch-lit cave and a sunset.

#[path = "../common/capture.rs"]
mod capture;
mod cave;
mod cottage;
mod crypt;
mod exhibits;
mod falls;
#[path = "../common/fly.rs"]
mod fly;
mod landscape;
mod market;
mod materials;
mod plan;
mod props;
mod viewpoints;

use bevy::{camera::Hdr, post_process::bloom::Bloom, prelude::*};
use bevy_strata::prelude::*;
use clap::Parser;
use fly::{FlyCamera, FlyCameraPlugin};
use landscape::Landscape;
use plan::Plan;
use std::{
    error::Error,
    path::{Path, PathBuf},
};
use viewpoints::{Current, VIEWPOINTS};

const FALLBACK_FOLDER: &str = "target/gallery";

/// Shows every block and model. Number keys jump between viewpoints.
#[derive(Parser)]
struct Options {
    /// Write one PNG per viewpoint into this folder, without a window [default with no display: target/gallery]
    #[arg(long, value_name = "DIR")]
    screenshots: Option<PathBuf>,
}

fn main() -> AppExit {
    let folder = Options::parse().screenshots.or_else(|| (!capture::has_display()).then(|| FALLBACK_FOLDER.into()));
    show(folder.as_deref()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        AppExit::error()
    })
}

fn show(folder: Option<&Path>) -> Result<AppExit, Box<dyn Error>> {
    capture::check_adapter()?;
    let mut app = App::new();
    let Some(folder) = folder else {
        add_scene(app.add_plugins(DefaultPlugins.set(task_pools_for_terrain())))?;
        return Ok(app.add_plugins((FlyCameraPlugin, viewpoints::menu)).run());
    };
    add_scene(app.add_plugins(capture::plugins()))?;
    for (index, viewpoint) in VIEWPOINTS.iter().enumerate() {
        let path = folder.join(viewpoint.name).with_extension("png");
        app.insert_resource(Current(index));
        capture::save_png(&mut app, &path)?;
        println!("{}", path.display());
    }
    Ok(AppExit::Success)
}

fn add_scene(app: &mut App) -> Result<(), Box<dyn Error>> {
    app.add_plugins((VoxelPlugins, VoxelLookPlugins, viewpoints::plugin));
    let registry = app.world().resource::<BlockRegistry>();
    let mut plan = Plan::default();
    exhibits::every_block(&mut plan, registry);
    exhibits::every_model(&mut plan);
    exhibits::glass_in_water(&mut plan, registry)?;
    materials::build(&mut plan, registry)?;
    props::build(&mut plan, registry)?;
    falls::build(&mut plan);
    cottage::build(&mut plan);
    cave::dig(&mut plan);
    crypt::build(&mut plan);
    market::build(&mut plan, app)?;
    let landscape = Landscape::new(plan.by_column(app.world().resource::<BlockRegistry>())?);
    app.insert_resource(
        VoxelSettings::default().with_chunk_size(32, 128).with_view_distance(160).with_horizon_distance(1024),
    )
    .insert_on_default_world(WorldSource::generator(landscape))
    .add_systems(Startup, spawn_camera);
    Ok(())
}

fn spawn_camera(mut commands: Commands) {
    let start = VIEWPOINTS[0].transform();
    commands.spawn((
        Camera3d::default(),
        Hdr,
        Bloom::NATURAL,
        FlyCamera { speed: 10.0 },
        ChunkLoader::default(),
        start,
    ));
}
