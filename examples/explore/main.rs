//! Fly over endless terrain, or over a Minecraft world.
//!
//! ```text
//! cargo run --release --example explore
//! cargo run --release --example explore -- --anvil "saves/My World" --screenshot world.png
//! ```

#[path = "../common/capture.rs"]
mod capture;
#[path = "../common/fly.rs"]
mod fly;
mod network;
#[path = "../common/options.rs"]
mod options;
mod overlay;
mod viewpoint;

use bevy::{math::DVec3, prelude::*, time::common_conditions::on_real_timer};
use bevy_strata::{
    anvil::AnvilSource,
    prelude::*,
    render::{VoxelVariation, VoxelWind},
    settings::Terrain,
    sky::TimeOfDay,
    streaming::WorldStats,
};
use clap::Parser;
use options::{ChosenWorld, WorldOptions};
use std::{
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
    time::{Duration, Instant},
};
use viewpoint::Viewpoint;

const FALLBACK_PICTURE: &str = "explore.png";
const HOURS_PER_SECOND: f32 = 2.0;

/// Fly over a block world, or take a picture of it.
#[derive(Parser)]
#[command(name = "explore")]
struct Flags {
    #[command(flatten)]
    world: WorldOptions,
    /// Put the camera here, instead of above the ground
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    camera: Option<DVec3>,
    /// Turn the camera towards this point
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    look_at: Option<DVec3>,
    /// Save one frame without opening a window, and print statistics as JSON
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    /// Join a server, which decides the terrain and the height
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["anvil", "save"])]
    connect: Option<String>,
}

fn parse_point(text: &str) -> Result<DVec3, String> {
    let farthest = f64::from(bevy_strata::coords::ChunkLayout::MAX_COORDINATE);
    let number = |word: &str| word.trim().parse::<f64>().ok().filter(|value| value.abs() <= farthest);
    match text.split(',').map(number).collect::<Vec<_>>()[..] {
        [Some(x), Some(y), Some(z)] => Ok(DVec3::new(x, y, z)),
        _ => Err(format!("expected three numbers from -{farthest} to {farthest}, such as -20,90.5,0")),
    }
}

fn main() -> ExitCode {
    options::exit_code(run(&Flags::parse()))
}

fn run(flags: &Flags) -> Result<(), String> {
    let started = Instant::now();
    if flags.camera.is_some() && flags.camera == flags.look_at {
        return Err("--look-at must differ from --camera".to_owned());
    }
    let far_view =
        VoxelSettings::default().with_terrain(Terrain::Highlands).with_chunk_size(32, 256).with_horizon_distance(4096);
    let world = flags.world.open(if flags.screenshot.is_some() { default() } else { far_view })?;
    capture::check_adapter()?;
    match &flags.screenshot {
        Some(path) => photograph(flags, world, path, started),
        None if capture::has_display() => fly_around(flags, world),
        None => {
            eprintln!("There is no display, so the view is written to {FALLBACK_PICTURE} instead.");
            photograph(flags, world, Path::new(FALLBACK_PICTURE), started)
        }
    }
}

fn build_scene(plugins: impl PluginGroup, flags: &Flags, world: ChosenWorld) -> Result<App, String> {
    let landmark = world.anvil.as_ref().and_then(AnvilSource::landmark);
    let viewpoint = Viewpoint { camera: flags.camera, look_at: flags.look_at, landmark };
    let mut app = App::new();
    app.add_plugins(plugins)
        .add_plugins((VoxelPlugins, VoxelLookPlugins, viewpoint))
        .insert_resource(TimeOfDay::at(12.0).paused());
    world.install(&mut app)?;
    if let Some(address) = &flags.connect {
        network::connect(&mut app, address)?;
    }
    Ok(app)
}

fn photograph(flags: &Flags, world: ChosenWorld, path: &Path, started: Instant) -> Result<(), String> {
    let mut app = build_scene(capture::plugins(), flags, world)?;
    // So that a block is drawn in the same place and the same colour wherever it stands.
    app.world_mut().remove_resource::<VoxelWind>();
    app.world_mut().remove_resource::<VoxelVariation>();
    capture::save_png(&mut app, path)?;
    let stats: WorldStats = app.world_mut().run_system_cached(measure).map_err(|error| error.to_string())?;
    let report = serde_json::json!({
        "chunks": stats.chunks,
        "subchunks": stats.subchunks,
        "blocks": stats.blocks,
        "storage_bytes": stats.storage_bytes,
        "quads": stats.quads,
        "quad_bytes": stats.quad_bytes,
        "seconds": started.elapsed().as_secs_f64(),
    });
    writeln!(std::io::stdout(), "Wrote {}\n{report}", path.display())
        .map_err(|error| format!("cannot write to standard output: {error}"))
}

fn measure(status: WorldStatus) -> WorldStats {
    status.default_world().stats()
}

fn fly_around(flags: &Flags, world: ChosenWorld) -> Result<(), String> {
    let window = Window { title: "bevy_strata: explore".to_owned(), ..default() };
    let plugins =
        DefaultPlugins.set(task_pools_for_terrain()).set(WindowPlugin { primary_window: Some(window), ..default() });
    let mut app = build_scene(plugins, flags, world)?;
    app.add_plugins((fly::FlyCameraPlugin, overlay::OverlayPlugin)).add_systems(Update, turn_clock);
    if let Some(path) = flags.world.settings.clone() {
        app.add_systems(Update, follow_settings(path).run_if(on_real_timer(Duration::from_millis(500))));
    }
    match app.run() {
        AppExit::Success => Ok(()),
        AppExit::Error(_) => Err("the app stopped early; the log above has the cause".to_owned()),
    }
}

fn turn_clock(keys: Res<ButtonInput<KeyCode>>, time: Res<Time>, mut clock: ResMut<TimeOfDay>) {
    let turn = f32::from(keys.pressed(KeyCode::KeyE)) - f32::from(keys.pressed(KeyCode::KeyQ));
    let hour = clock.hour() + turn * HOURS_PER_SECOND * time.delta_secs();
    clock.set_hour(hour);
}

/// Polls the file instead of using `SettingsFile`, because it may lie outside the asset folder.
fn follow_settings(path: PathBuf) -> impl FnMut(ResMut<VoxelSettings>) {
    let mut last_error = None;
    move |mut settings: ResMut<VoxelSettings>| {
        let error = VoxelSettings::from_file(&path).map(|read| settings.set_if_neq(read)).err();
        let error = error.map(|error| error.to_string());
        if error != last_error
            && let Some(error) = &error
        {
            error!("{error}");
        }
        last_error = error;
    }
}
