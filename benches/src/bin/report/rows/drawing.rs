//! The CPU time of a whole drawn frame, and what it submits: the main world and the render world, one after the other.
//!
//! The clock stops when the commands are encoded. They are then dropped, because a software adapter would take seconds
//! to draw them, and empty every cache.

mod dropped;

use crate::{
    game::Game,
    row::{Row, ensure},
    timing::{Pace, percentile},
    trial::{Figures, Trial, figures},
};
use bevy::{
    camera::RenderTarget,
    core_pipeline::tonemapping::Tonemapping,
    light::CascadeShadowConfigBuilder,
    log::LogPlugin,
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{PollType, TextureFormat},
        renderer::{PendingCommandBuffers, RenderDevice, RenderGraph, RenderGraphSystems},
    },
    window::ExitCondition,
};
use bevy_strata::{prelude::*, render::DrawStats};
use std::{f32::consts::TAU, time::Instant};

/// How Bevy's panic begins when it finds no adapter.
const NO_ADAPTER: &str = "Unable to find a GPU";
const VIEW_DISTANCES: [u32; 3] = [128, 512, 1024];
const CASCADES: usize = 4;
const SUNLIGHT: Vec3 = Vec3::new(1.0, -0.8, 0.1);
/// Frames in which pipelines are compiled and buffers grow.
const WARM_UP_FRAMES: usize = 20;
const FRAMES_PER_TURN: usize = 90;
const TURNS: usize = 9;

#[derive(Resource)]
struct Encoded(Instant);

pub fn whole_frame() -> Result<Vec<Row>> {
    let figures = match Trial::Frames.run_apart(2, false) {
        Err(error) if error.to_string().contains(NO_ADAPTER) => {
            println!("frame_turning_1024_vs_128: skipped, because there is no graphics adapter");
            return Ok(Vec::new());
        }
        result => result?,
    };
    let empty = figures["empty_millis"];
    let added = [figures["turning_millis_1024"] - empty, figures["turning_millis_128"] - empty];
    ensure(added.iter().all(|&millis| millis > 0.0), || format!("terrain adds {added:?} ms, which is noise"))?;
    Ok(vec![
        Row::ratio("frame_turning_1024_vs_128", added, "ms")
            .at_most(2.0)
            .noting(format!("what terrain adds to an empty frame of {empty:.2} ms, turning, with four cascades")),
        Row::figure("frame_draws", figures["draws_512"], "draws")
            .at_most(32.0)
            .noting("at view distance 512, for the camera and four cascades"),
        Row::figure("frame_quads_submitted", figures["quads_512"], "quads")
            .at_most(760_000.0)
            .noting(format!("in those draws, which have no padding; {} are for shadows", figures["shadow_quads_512"])),
        Row::figure("frame_cpu_ms", figures["turning_millis_512"], "ms")
            .beside(empty)
            .noting("a turning frame at view distance 512, against the same app with no chunks"),
        Row::figure("frame_draws_dropped_blocks", figures["dropped_draws"], "draws")
            .at_most(1.0)
            .noting("for 1,000 models of one block, in the camera's opaque pass"),
    ])
}

/// Each view has an app of its own, and they take turns, so that a slow spell of the machine falls on all alike.
pub fn draw_frames() -> Result<Figures> {
    let mut all = Figures::new();
    let mut stages = vec![("empty_millis".to_owned(), Stage::new())];
    for distance in VIEW_DISTANCES {
        let mut stage = Stage::new();
        stage.game.app.world_mut().resource_mut::<VoxelSettings>().view_distance = distance;
        stage.game.app.world_mut().spawn(ChunkLoader::default());
        stage.settle()?;
        all.extend(stage.submitted()?.into_iter().map(|(name, value)| (format!("{name}_{distance}"), value)));
        stages.push((format!("turning_millis_{distance}"), stage));
    }
    for _ in 0..TURNS {
        stages.iter_mut().try_for_each(|(_, stage)| stage.turn())?;
    }
    all.extend(stages.into_iter().map(|(name, stage)| (name, stage.turning_millis())));
    all.extend(figures([("dropped_draws", dropped::draws()?)]));
    Ok(all)
}

/// A world under a sun, and a camera with a tiny target.
struct Stage {
    game: Game,
    camera: Entity,
    millis_by_heading: Vec<Vec<f64>>,
}

impl Stage {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins(
            DefaultPlugins
                .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
                .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
                .disable::<PipelinedRenderingPlugin>()
                .disable::<LogPlugin>(),
        );
        let stop_clock = drop_commands.after(RenderGraphSystems::Render).before(RenderGraphSystems::Submit);
        app.sub_app_mut(RenderApp).insert_resource(Encoded(Instant::now())).add_systems(RenderGraph, stop_clock);

        let mut game = Game::in_app(app, VoxelSettings::default(), WorldSource::default());
        let ecs = game.app.world_mut();
        ecs.spawn((
            DirectionalLight { shadow_maps_enabled: true, ..default() },
            CascadeShadowConfigBuilder { num_cascades: CASCADES, ..default() }.build(),
            Transform::default().looking_to(SUNLIGHT, Vec3::Y),
        ));
        let image = Image::new_target_texture(64, 36, TextureFormat::Rgba8UnormSrgb, None);
        let target = RenderTarget::Image(ecs.resource_mut::<Assets<Image>>().add(image).into());
        let camera = ecs.spawn((Camera3d::default(), target, eye(0), Tonemapping::None, Msaa::Off)).id();
        Self { game, camera, millis_by_heading: vec![Vec::new(); FRAMES_PER_TURN] }
    }

    /// Runs a frame, and returns its milliseconds.
    fn frame(&mut self, heading: usize) -> Result<f64> {
        let app = &mut self.game.app;
        app.world_mut().get_mut::<Transform>(self.camera).ok_or("the camera is gone")?.set_if_neq(eye(heading));
        let start = Instant::now();
        app.update();
        let took = app.sub_app(RenderApp).world().resource::<Encoded>().0 - start;
        app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
        Ok(took.as_secs_f64() * 1e3)
    }

    /// Waits until all is meshed and drawn, and cave culling has caught up.
    fn settle(&mut self) -> Result {
        let mut quiet_frames = 0;
        Pace::Display.until(|| {
            self.frame(0)?;
            let camera = self.game.app.world().resource::<DrawStats>().camera(self.camera);
            let is_drawn = camera.is_some_and(|camera| camera.draws > 0 && !camera.awaits_cave_culling);
            quiet_frames = if is_drawn && self.game.is_settled()? { quiet_frames + 1 } else { 0 };
            Ok(quiet_frames >= WARM_UP_FRAMES)
        })?;
        Ok(())
    }

    /// What the latest frame has submitted.
    fn submitted(&self) -> Result<Figures> {
        let views = self.game.app.world().resource::<DrawStats>().views();
        let shadow_quads: usize = views.iter().filter(|view| view.is_shadow).map(|view| view.quads).sum();
        ensure(views.len() == 1 + CASCADES && shadow_quads > 0, || format!("shadows are missing: {views:?}"))?;
        Ok(figures([
            ("draws", views.iter().map(|view| view.draws as f64).sum()),
            ("quads", views.iter().map(|view| view.quads as f64).sum()),
            ("shadow_quads", shadow_quads as f64),
        ]))
    }

    fn turn(&mut self) -> Result {
        for heading in FRAMES_PER_TURN - WARM_UP_FRAMES..FRAMES_PER_TURN {
            self.frame(heading)?;
        }
        for heading in 0..FRAMES_PER_TURN {
            let millis = self.frame(heading)?;
            self.millis_by_heading[heading].push(millis);
        }
        Ok(())
    }

    /// The mean over a whole turn. Each heading counts with its median, which drops the frames that were disturbed.
    fn turning_millis(mut self) -> f64 {
        self.millis_by_heading.iter_mut().map(|millis| percentile(millis, 0.5)).sum::<f64>() / FRAMES_PER_TURN as f64
    }
}

/// The camera after so many frames of turning.
fn eye(heading: usize) -> Transform {
    let mut eye = Transform::from_xyz(0.0, 100.0, 0.0).looking_at(Vec3::new(200.0, 64.0, 200.0), Vec3::Y);
    eye.rotate_y(TAU * heading as f32 / FRAMES_PER_TURN as f32);
    eye
}

fn drop_commands(mut pending: ResMut<PendingCommandBuffers>, mut encoded: ResMut<Encoded>) {
    let commands = pending.take();
    encoded.0 = Instant::now();
    drop(commands);
}
