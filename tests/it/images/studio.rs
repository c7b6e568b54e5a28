//! A windowless app that draws a world, with an asset folder of its own.

use super::{capture, picture::Pixel};
use crate::support::{Game, flat, install_log, settings};
use bevy::{
    app::TerminalCtrlCHandlerPlugin,
    light::{DirectionalLightShadowMap, PointLightShadowMap},
    log::LogPlugin,
    prelude::*,
    render::{
        RenderPlugin,
        error_handler::RenderErrorHandler,
        pipelined_rendering::PipelinedRenderingPlugin,
        settings::{WgpuLimits, WgpuSettings, WgpuSettingsPriority},
    },
    tasks::{AsyncComputeTaskPool, TaskPool, block_on},
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_strata::{prelude::*, schedule::FrameBudget};
use std::{
    io::{self, Write},
    ops::{Deref, DerefMut},
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
    thread,
};
use tempfile::TempDir;

/// A software renderer takes every core, so studios take turns.
static TURN: Mutex<()> = Mutex::new(());

/// None without an adapter.
static ADAPTER_LIMITS: LazyLock<Option<WgpuLimits>> = LazyLock::new(|| {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    block_on(instance.request_adapter(&default())).ok().map(|adapter| adapter.limits())
});

/// What a studio starts with. The default is a world of air, loaded from -16 to 31 along x and z.
pub struct Setup {
    pub settings: VoxelSettings,
    pub source: WorldSource,
    /// Where the loader stands.
    pub loader: Vec3,
    pub pipelined: bool,
    /// Chooses the device, given the adapter's limits.
    pub gpu: fn(WgpuLimits) -> WgpuSettings,
    /// Runs after `VoxelPlugins` is added.
    pub plugins: fn(&mut App),
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            settings: settings(16),
            source: flat(0),
            loader: Vec3::splat(8.0),
            pipelined: false,
            gpu: |_| default(),
            plugins: |_| {},
        }
    }
}

/// A device with no more features and no higher limits than WebGPU guarantees.
pub fn webgpu(adapter: WgpuLimits) -> WgpuSettings {
    let limits = WgpuLimits::default().or_worse_values_from(&adapter);
    WgpuSettings { priority: WgpuSettingsPriority::WebGPU, limits, ..default() }
}

/// Time stands still in it, it has no Bevy light, and any render error fails the test.
pub struct Studio {
    game: Game,
    pub first_loader: Entity,
    pub assets: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Studio {
    /// A studio with the default setup.
    pub fn empty() -> Option<Self> {
        Self::open(Setup::default())
    }

    /// Loads the world. None if the test has to be skipped.
    pub fn open(setup: Setup) -> Option<Self> {
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(limits) = ADAPTER_LIMITS.clone() else {
            assert!(
                std::env::var_os("STRATA_REQUIRE_GPU").is_none(),
                "STRATA_REQUIRE_GPU is set, but there is no adapter"
            );
            // The test harness would hide what `eprintln!` writes.
            _ = writeln!(io::stderr(), "skipped {}: no graphics adapter", thread::current().name().unwrap_or("a test"));
            return None;
        };
        install_log();
        AsyncComputeTaskPool::get_or_init(TaskPool::new);
        let assets = TempDir::new().unwrap();
        let mut plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(AssetPlugin {
                file_path: assets.path().to_str().unwrap().to_owned(),
                watch_for_changes_override: Some(false),
                ..default()
            })
            .set(RenderPlugin {
                render_creation: (setup.gpu)(limits).into(),
                synchronous_pipeline_compilation: true,
                ..default()
            })
            .disable::<LogPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>()
            .disable::<WinitPlugin>();
        if !setup.pipelined {
            plugins = plugins.disable::<PipelinedRenderingPlugin>();
        }
        let mut app = App::new();
        app.add_plugins((plugins, VoxelPlugins, capture::watch_renderer))
            .insert_resource(setup.settings)
            .insert_on_default_world(setup.source)
            .insert_resource(FrameBudget::generous())
            .insert_resource(ClearColor(Srgba::from_u8_array_no_alpha(Pixel::SKY.0).into()))
            .insert_resource(GlobalAmbientLight::NONE)
            .insert_resource(DirectionalLightShadowMap { size: 1024 })
            .insert_resource(PointLightShadowMap { size: 256 })
            .insert_resource(RenderErrorHandler(|error, _, _| panic!("render error: {error:?}")));
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        (setup.plugins)(&mut app);
        app.finish();
        app.cleanup();
        let first_loader =
            app.world_mut().spawn((ChunkLoader::default(), Transform::from_translation(setup.loader))).id();
        let mut studio = Self { game: Game { app }, first_loader, assets, _turn: turn };
        studio.define_plain_blocks();
        studio.settle();
        Some(studio)
    }
}

impl Deref for Studio {
    type Target = Game;

    fn deref(&self) -> &Game {
        &self.game
    }
}

impl DerefMut for Studio {
    fn deref_mut(&mut self) -> &mut Game {
        &mut self.game
    }
}
