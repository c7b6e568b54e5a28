//! Draws a fully loaded world into a PNG, without a window.

use bevy::{
    app::{PluginGroupBuilder, PluginsState},
    camera::RenderTarget,
    image::ImageFormat,
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{CachedPipelineState, PipelineCache, PollType, TextureFormat},
        renderer::RenderDevice,
        view::screenshot::{CapturedScreenshots, Screenshot},
    },
    tasks::{block_on, tick_global_task_pools_on_main_thread},
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_strata::{prelude::*, render::VoxelTextures, schedule::FrameBudget};
use std::{
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

const PICTURE_SIZE: UVec2 = UVec2::new(1280, 720);
/// The same shape as the picture, so that the same things are in view and get their pipelines.
const WARM_UP_SIZE: UVec2 = UVec2::new(64, 36);
/// A scene that never stands still, as under temporal anti-aliasing, is taken after this many frames.
const MOST_FRAMES: usize = 16;
/// Frames that loading must stay finished, since a game's systems may answer it with edits or moves.
const CALM_FRAMES: u32 = 5;
/// How long to wait without any sign of progress.
const PATIENCE: Duration = Duration::from_secs(180);
/// Leaves the processor to the worker threads between frames.
const REST: Duration = Duration::from_millis(2);

/// `DefaultPlugins` without a window or an event loop.
pub fn plugins() -> PluginGroupBuilder {
    DefaultPlugins
        .set(task_pools_for_terrain())
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>()
}

/// Looks for a graphics adapter. Call it before adding Bevy's renderer, which panics without one.
pub fn check_adapter() -> Result<(), String> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    block_on(instance.request_adapter(&default())).map(drop).map_err(|error| {
        format!("there is no graphics adapter; install a driver, or run scripts/setup for a software one ({error})")
    })
}

/// Whether a window can be opened. On Linux the examples are built for X11, which includes Xwayland.
pub fn has_display() -> bool {
    cfg!(any(windows, target_os = "macos")) || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty())
}

/// Loads all that the loaders want, and saves what the app's `Camera3d` sees, with virtual time paused.
///
/// The app needs [`plugins`]. Its cameras are left switched off, so that further updates are quick.
pub fn save_png(app: &mut App, path: &Path) -> Result<(), String> {
    let cannot_write = |cause: String| format!("cannot write {}: {cause}", path.display());
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| cannot_write(error.to_string()))?;
    finish_plugins(app);

    let was_paused = app.world().resource::<Time<Virtual>>().is_paused();
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    let budget = std::mem::replace(&mut *app.world_mut().resource_mut::<FrameBudget>(), FrameBudget::generous());
    let picture = take_picture(app);
    aim_cameras(app, None);
    app.insert_resource(budget);
    if !was_paused {
        app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    }

    let pixels = picture?.try_into_dynamic().map_err(|error| error.to_string())?.to_rgb8();
    let png = ImageFormat::Png.as_image_crate_format().ok_or("this build of Bevy cannot write PNG files")?;
    pixels.save_with_format(path, png).map_err(|error| cannot_write(error.to_string()))
}

fn finish_plugins(app: &mut App) {
    while app.plugins_state() == PluginsState::Adding {
        tick_global_task_pools_on_main_thread();
    }
    if app.plugins_state() == PluginsState::Ready {
        app.finish();
    }
    if app.plugins_state() == PluginsState::Finished {
        app.cleanup();
    }
}

fn take_picture(app: &mut App) -> Result<Image, String> {
    let [small, full] = [WARM_UP_SIZE, PICTURE_SIZE].map(|size| {
        let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
        app.world_mut().resource_mut::<Assets<Image>>().add(image)
    });
    load(app)?;
    // Lights and materials can arrive a frame after the last pipeline, hence three frames.
    draw_until_steady(app, &small, 3)?;
    draw_until_steady(app, &full, 1)
}

/// Points every camera at `target`, or switches them all off.
fn aim_cameras(app: &mut App, target: Option<&Handle<Image>>) {
    let world = app.world_mut();
    let mut cameras = world.query_filtered::<(&mut Camera, &mut RenderTarget, &mut Projection), With<Camera3d>>();
    for (mut camera, mut render_target, mut projection) in cameras.iter_mut(world) {
        camera.is_active = target.is_some();
        if let Some(target) = target {
            *render_target = target.clone().into();
            // Makes Bevy measure the target again.
            projection.set_changed();
        }
    }
}

fn update(app: &mut App) -> Result<(), String> {
    app.update();
    wait_for_device(app)?;
    app.should_exit().map_or(Ok(()), |_| Err("the app exited before the picture was drawn".to_owned()))
}

fn wait_for_device(app: &App) -> Result<(), String> {
    let device = app.world().resource::<RenderDevice>();
    device.poll(PollType::wait_indefinitely()).map(drop).map_err(|error| error.to_string())
}

fn load(app: &mut App) -> Result<(), String> {
    let (mut calm_frames, mut last_count, mut last_advance) = (0, 0, Instant::now());
    while calm_frames < CALM_FRAMES {
        // Every frame, because a system may spawn a camera at any time.
        aim_cameras(app, None);
        update(app)?;
        let (is_loaded, count) = app.world_mut().run_system_cached(loading_state).map_err(|error| error.to_string())?;
        calm_frames = if is_loaded { calm_frames + 1 } else { 0 };
        if std::mem::replace(&mut last_count, count) != count {
            last_advance = Instant::now();
        } else if last_advance.elapsed() > PATIENCE {
            return Err("the world did not finish loading; does the camera have a ChunkLoader?".to_owned());
        }
        sleep(REST);
    }
    Ok(())
}

/// Whether every world is all there, and a count that changes as loading advances.
fn loading_state(
    worlds: Query<Entity, With<VoxelWorld>>,
    status: WorldStatus,
    textures: Res<VoxelTextures>,
) -> (bool, usize) {
    let progress: Vec<_> = worlds.iter().map(|world| status.world(world).progress()).collect();
    let is_loaded = textures.is_loaded()
        && worlds.iter().all(|world| status.world(world).is_idle())
        && progress.iter().any(|progress| progress.is_complete())
        && progress.iter().all(|progress| progress.is_complete() || progress.wanted == 0);
    (is_loaded, progress.iter().map(|progress| progress.done + progress.horizon_pending).sum())
}

/// Draws until no pipeline is waiting and `repeats` frames in a row are the same.
fn draw_until_steady(app: &mut App, target: &Handle<Image>, repeats: u32) -> Result<Image, String> {
    aim_cameras(app, Some(target));
    let (mut picture, mut alike) = (Image::default(), 0);
    for _ in 0..MOST_FRAMES {
        let next = draw(app, target)?;
        let is_compiling = pipelines(app).waiting_pipelines().next().is_some();
        alike = if next.data == picture.data { alike + 1 } else { 1 };
        picture = next;
        if alike >= repeats && !is_compiling {
            break;
        }
    }
    for pipeline in pipelines(app).pipelines() {
        if let CachedPipelineState::Err(error) = &pipeline.state {
            return Err(format!("a shader did not compile: {error}"));
        }
    }
    Ok(picture)
}

fn pipelines(app: &App) -> &PipelineCache {
    app.sub_app(RenderApp).world().resource::<PipelineCache>()
}

/// Takes the frame straight from Bevy's channel, because an observer would see it only after drawing another.
fn draw(app: &mut App, target: &Handle<Image>) -> Result<Image, String> {
    let request = app.world_mut().spawn(Screenshot::image(target.clone())).id();
    update(app)?;
    let (captured, started) = (app.world().resource::<CapturedScreenshots>().0.clone(), Instant::now());
    while started.elapsed() < PATIENCE {
        wait_for_device(app)?;
        if let Ok((_, image)) = captured.lock().map_err(|error| error.to_string())?.recv_timeout(REST) {
            app.world_mut().despawn(request);
            return Ok(image);
        }
    }
    Err("the renderer did not deliver the frame".to_owned())
}
