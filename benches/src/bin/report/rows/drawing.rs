//! The CPU time of a whole drawn frame: the main world and the render world, one after the other.
//!
//! The target is tiny. The clock stops when the commands are encoded, because a software adapter draws the
//! frame while they are submitted.

use crate::{
    game::Game,
    row::{Row, ensure},
    timing::{Pace, percentile},
    trial::{Figures, Trial, figures},
};
use bevy::{
    camera::{RenderTarget, visibility::VisibleEntities},
    core_pipeline::tonemapping::Tonemapping,
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{PollType, TextureFormat},
        renderer::{RenderDevice, RenderGraph, RenderGraphSystems},
    },
    window::ExitCondition,
};
use bevy_strata::{prelude::*, render::TerrainDraw};
use std::{
    any::TypeId,
    collections::HashSet,
    time::{Duration, Instant},
};

/// How Bevy's panic begins when it finds no adapter.
const NO_ADAPTER: &str = "Unable to find a GPU";
/// Frames in which pipelines are compiled and buffers grow.
const WARM_UP_FRAMES: usize = 4;
/// Enough for every subchunk to follow a new `grouping_distance`.
const REGROUPING_FRAMES: usize = 200;
const ROUNDS: usize = 2;
const MOST_FRAMES: usize = 200;
/// A software adapter takes seconds for each frame.
const PATIENCE: Duration = Duration::from_secs(12);

#[derive(Resource)]
struct Encoded(Instant);

pub fn whole_frame() -> Result<Vec<Row>> {
    let figures = match Trial::Frames.run_apart(2, false) {
        Err(error) if error.to_string().contains(NO_ADAPTER) => {
            println!("frame_cpu_ms: skipped, because there is no graphics adapter");
            return Ok(Vec::new());
        }
        result => result?,
    };
    let rows = [("", "grouped"), ("_ungrouped", "apart")].into_iter().flat_map(|(suffix, side)| {
        let figure = |name: &str| figures[&format!("{side}_{name}")];
        [
            Row::figure(format!("frame_cpu_ms{suffix}"), figure("millis"), "ms")
                .beside(figures["empty_millis"])
                .noting("the median settled frame at view distance 512, against the same app with no chunks"),
            Row::figure(format!("frame_drawn_proxies{suffix}"), figure("drawn"), "proxies")
                .beside(figure("proxies"))
                .noting(format!(
                    "those left to draw after culling, against all; {} quads in {} indirect draws",
                    figure("quads"),
                    figure("draws")
                )),
        ]
    });
    Ok(rows.collect())
}

pub fn draw_frames() -> Result<Figures> {
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<PipelinedRenderingPlugin>(),
    );
    let note_time = |mut encoded: ResMut<Encoded>| encoded.0 = Instant::now();
    app.sub_app_mut(RenderApp)
        .insert_resource(Encoded(Instant::now()))
        .add_systems(RenderGraph, note_time.after(RenderGraphSystems::Render).before(RenderGraphSystems::Submit));
    let mut game = Game::in_app(app, VoxelSettings::default().with_view_distance(512), WorldSource::default());
    let ecs = game.app.world_mut();
    let image = Image::new_target_texture(64, 36, TextureFormat::Rgba8UnormSrgb, None);
    let target = RenderTarget::Image(ecs.resource_mut::<Assets<Image>>().add(image).into());
    let eye = Transform::from_xyz(0.0, 100.0, 0.0).looking_at(Vec3::new(200.0, 64.0, 200.0), Vec3::Y);
    let camera = ecs.spawn((Camera3d::default(), target, eye, Tonemapping::None, Msaa::Off)).id();
    let mut all = figures([("empty_millis", median_frame(&mut game.app)?)]);

    set_active(&mut game.app, camera, false)?;
    game.load_view(Pace::Display)?;
    let sides = [("grouped", VoxelSettings::default().grouping_distance), ("apart", u32::MAX)];
    for (side, distance) in sides.into_iter().cycle().take(ROUNDS * sides.len()) {
        game.app.world_mut().resource_mut::<VoxelSettings>().grouping_distance = distance;
        (0..REGROUPING_FRAMES).for_each(|_| game.app.update());
        set_active(&mut game.app, camera, true)?;
        for (name, value) in measure(&mut game.app, camera)? {
            let best = all.entry(format!("{side}_{name}")).or_insert(value);
            *best = if name == "millis" { best.min(value) } else { value };
        }
        set_active(&mut game.app, camera, false)?;
    }
    Ok(all)
}

fn measure(app: &mut App, camera: Entity) -> Result<Figures> {
    let (millis, ecs) = (median_frame(app)?, app.world_mut());
    let proxies = ecs.query::<&TerrainDraw>().iter(ecs).count();
    let visible = ecs.get::<VisibleEntities>(camera).ok_or("the camera is gone")?.get(TypeId::of::<Mesh3d>()).iter();
    let drawn: Vec<_> = visible.clone().filter_map(|&proxy| ecs.get::<TerrainDraw>(proxy)).collect();
    // Proxies that share a size class are instances of one draw, except where they are sorted.
    let draw_of = |&proxy: &Entity| {
        let layer = ecs.get::<TerrainDraw>(proxy)?.layer();
        Some((ecs.get::<Mesh3d>(proxy)?.id(), layer, (layer == Layer::Translucent).then_some(proxy)))
    };
    let draws = visible.filter_map(draw_of).collect::<HashSet<_>>().len();
    ensure(!drawn.is_empty(), || "no terrain was drawn".to_owned())?;
    Ok(figures([
        ("millis", millis),
        ("proxies", proxies as f64),
        ("draws", draws as f64),
        ("drawn", drawn.len() as f64),
        ("quads", drawn.iter().map(|proxy| proxy.quad_count() as f64).sum()),
    ]))
}

fn set_active(app: &mut App, camera: Entity, is_active: bool) -> Result {
    app.world_mut().get_mut::<Camera>(camera).ok_or("the camera is gone")?.is_active = is_active;
    Ok(())
}

/// In milliseconds.
fn median_frame(app: &mut App) -> Result<f64> {
    let (start, mut millis) = (Instant::now(), Vec::new());
    while millis.len() < WARM_UP_FRAMES + 3 || (millis.len() < MOST_FRAMES && start.elapsed() < PATIENCE) {
        let frame_start = Instant::now();
        app.update();
        millis.push((app.sub_app(RenderApp).world().resource::<Encoded>().0 - frame_start).as_secs_f64() * 1e3);
        app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    }
    Ok(percentile(&mut millis[WARM_UP_FRAMES..], 0.5))
}
