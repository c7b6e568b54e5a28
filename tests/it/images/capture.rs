//! Cameras, and getting their frames back from the GPU.

use super::{
    picture::{HEIGHT, Picture, WIDTH},
    studio::Studio,
};
use bevy::{
    camera::{RenderTarget, ScalingMode},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        render_resource::{CachedPipelineState, PipelineCache, PollType, TextureFormat},
        renderer::RenderDevice,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
};
use bevy_strata::render::{DrawStats, ViewStats, VoxelTextures};
use std::{
    sync::{Arc, Mutex, OnceLock},
    time::{Duration, Instant},
};

const HANG_GUARD: Duration = Duration::from_secs(90);

/// The renderer's state after its latest frame.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub frames: usize,
    pipelines: usize,
    waiting: usize,
    /// A pipeline that is still waiting may have an error that goes away.
    errors: Vec<String>,
}

/// Shared, because pipelined rendering takes the render world out of reach.
#[derive(Resource, Clone, Default)]
struct LatestReport(Arc<Mutex<Report>>);

impl Report {
    pub fn of(app: &App) -> Self {
        app.world().resource::<LatestReport>().0.lock().unwrap().clone()
    }
}

pub fn watch_renderer(app: &mut App) {
    let latest = LatestReport::default();
    app.insert_resource(latest.clone());
    app.sub_app_mut(RenderApp).insert_resource(latest).add_systems(Render, finish_frame.in_set(RenderSystems::Cleanup));
}

fn finish_frame(device: Res<RenderDevice>, cache: Res<PipelineCache>, latest: Res<LatestReport>) {
    // Without a window to pace them, frames would pile up.
    device.poll(PollType::wait_indefinitely()).unwrap();
    let errors = cache.pipelines().filter_map(|pipeline| match &pipeline.state {
        CachedPipelineState::Err(error) => Some(error.to_string()),
        _ => None,
    });
    let mut report = latest.0.lock().unwrap();
    *report = Report {
        frames: report.frames + 1,
        pipelines: cache.pipelines().count(),
        waiting: cache.waiting_pipelines().count(),
        errors: errors.collect(),
    };
}

/// Looks from `eye` at `target`. Looking straight up or down, +x is to the right.
pub fn view(eye: Vec3, target: Vec3) -> Transform {
    let forward = target - eye;
    let up = if forward.xz() == Vec2::ZERO { Vec3::Z * forward.y.signum() } else { Vec3::Y };
    Transform::from_translation(eye).looking_to(forward, up)
}

/// Looks straight down from `eye`.
pub fn view_down(eye: Vec3) -> Transform {
    view(eye, eye - Vec3::Y)
}

/// A perspective that is `radians` high.
pub fn lens(radians: f32) -> Projection {
    PerspectiveProjection { fov: radians, far: 4000.0, ..default() }.into()
}

/// An orthographic projection that is `blocks` high.
pub fn parallel_lens(blocks: f32) -> Projection {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: blocks };
    OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }.into()
}

impl Studio {
    /// Spawns a camera with a target of its own, and nothing that would alter a colour.
    pub fn camera(&mut self, view: Transform) -> Entity {
        let target = self.add(Image::new_target_texture(WIDTH, HEIGHT, TextureFormat::Rgba8UnormSrgb, None));
        self.spawn((
            Camera3d::default(),
            RenderTarget::from(target),
            view,
            Msaa::Off,
            Tonemapping::None,
            DebandDither::Disabled,
        ))
    }

    /// Captures each of the next frames. `direct` runs before each, with its number.
    pub fn film(&mut self, camera: Entity, frames: usize, mut direct: impl FnMut(&mut Self, usize)) -> Vec<Picture> {
        let mut shots = Vec::new();
        for frame in 0..frames {
            direct(self, frame);
            let target = self.world().get::<RenderTarget>(camera).unwrap().clone();
            let image = Arc::new(OnceLock::<Image>::new());
            let slot = image.clone();
            self.world_mut().spawn(Screenshot(target)).observe(move |shot: On<ScreenshotCaptured>| {
                slot.get_or_init(|| shot.image.clone());
            });
            self.update();
            let camera = self.world().entity(camera);
            let view_from_world = camera.get::<GlobalTransform>().unwrap().to_matrix().inverse();
            shots.push((image, camera.get::<Camera>().unwrap().clip_from_view() * view_from_world));
        }
        self.until("the frames are read back", |_| shots.iter().all(|(image, _)| image.get().is_some()));
        shots.into_iter().map(|(image, matrix)| Picture::new(image.get().unwrap().clone(), matrix)).collect()
    }

    /// Captures the very next frame, finished or not.
    pub fn frame(&mut self, camera: Entity, name: &str) -> Picture {
        let picture = self.film(camera, 1, |_, _| {}).remove(0);
        picture.save(name);
        picture
    }

    /// What a camera submits once cave culling has caught up.
    pub fn submitted(&mut self, camera: Entity) -> ViewStats {
        let stats = self.world().resource::<DrawStats>().clone();
        self.update();
        self.until("cave culling catches up", |_| stats.camera(camera).is_some_and(|view| !view.awaits_cave_culling));
        stats.camera(camera).unwrap()
    }

    /// The picture once everything has loaded and compiled, and frames have stopped changing.
    #[track_caller]
    pub fn picture(&mut self, camera: Entity, name: &str) -> Picture {
        self.picture_showing(camera, name, |_| true)
    }

    /// Waits for a still picture that passes `test`, as after a change that is made in the background.
    #[track_caller]
    pub fn picture_showing(&mut self, camera: Entity, what: &str, test: impl Fn(&Picture) -> bool) -> Picture {
        self.wait_for(camera, what, |frames| {
            frames.iter().all(|frame| frame.differences(&frames[0], 0) == 0) && test(&frames[0])
        })
    }

    /// Films three frames at a time until they need no new pipeline and pass `test`, and returns the last.
    #[track_caller]
    pub fn wait_for(&mut self, camera: Entity, what: &str, test: impl Fn(&[Picture]) -> bool) -> Picture {
        let started = Instant::now();
        loop {
            self.settle();
            self.until("the textures load", |game| game.world().resource::<VoxelTextures>().is_loaded());
            let before = Report::of(self);
            let mut frames = self.film(camera, 3, |_, _| {});
            let after = Report::of(self);
            assert!(after.waiting > 0 || after.errors.is_empty(), "{what}: pipelines failed: {:#?}", after.errors);
            let is_done = before.waiting + after.waiting == 0 && before.pipelines == after.pipelines && test(&frames);
            let last = frames.remove(2);
            last.save(what);
            if is_done {
                return last;
            }
            assert!(started.elapsed() < HANG_GUARD, "never saw {what}; the centre is {:?}; {after:?}", last.center());
        }
    }
}
