use super::{status::WorldStatus, stream::Stream};
use crate::{
    light::Relighting,
    meshing::MeshQueue,
    schedule::{BudgetStage, FrameClock},
};
use bevy::{
    diagnostic::{
        Diagnostic, DiagnosticMeasurement, DiagnosticPath, Diagnostics, DiagnosticsStore, RegisterDiagnostic,
    },
    platform::time::Instant,
    prelude::*,
    time::common_conditions::on_real_timer,
};
use core::time::Duration;

/// Reports queue lengths, memory and frame time as Bevy diagnostics, summed over all worlds.
///
/// It is not part of [`VoxelPlugins`](crate::VoxelPlugins), because measuring memory visits every
/// mesh twice a second.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelDiagnosticsPlugin;

impl VoxelDiagnosticsPlugin {
    /// Milliseconds that [`VoxelUpdate`](crate::schedule::VoxelUpdate) took.
    pub const UPDATE_TIME: DiagnosticPath = DiagnosticPath::const_new("voxel/update_time");
    /// Chunks waiting to be loaded or lit.
    pub const LOAD_QUEUE: DiagnosticPath = DiagnosticPath::const_new("voxel/load_queue");
    /// Columns waiting for light after an edit.
    pub const LIGHT_QUEUE: DiagnosticPath = DiagnosticPath::const_new("voxel/light_queue");
    /// Chunks waiting to be meshed.
    pub const MESH_QUEUE: DiagnosticPath = DiagnosticPath::const_new("voxel/mesh_queue");
    /// Chunks in memory.
    pub const CHUNKS: DiagnosticPath = DiagnosticPath::const_new("voxel/chunks");
    /// Bytes of blocks, light and biomes.
    pub const STORAGE_BYTES: DiagnosticPath = DiagnosticPath::const_new("voxel/storage_bytes");
    /// Quads in all meshes.
    pub const QUADS: DiagnosticPath = DiagnosticPath::const_new("voxel/quads");
    /// Bytes of those quads.
    pub const QUAD_BYTES: DiagnosticPath = DiagnosticPath::const_new("voxel/quad_bytes");

    /// Milliseconds that one stage of the budget took, as `voxel/stage/NAME`. It appears once the stage has run.
    pub fn stage_time(stage: BudgetStage) -> DiagnosticPath {
        DiagnosticPath::from_components(["voxel", "stage", &stage.name().replace('/', "_")])
    }
}

impl Plugin for VoxelDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        app.register_diagnostic(Diagnostic::new(Self::UPDATE_TIME).with_suffix("ms"));
        for path in [
            Self::LOAD_QUEUE,
            Self::LIGHT_QUEUE,
            Self::MESH_QUEUE,
            Self::CHUNKS,
            Self::STORAGE_BYTES,
            Self::QUADS,
            Self::QUAD_BYTES,
        ] {
            app.register_diagnostic(Diagnostic::new(path).with_smoothing_factor(0.0));
        }
        app.add_systems(
            Last,
            (measure_queues, measure_stages, measure_memory.run_if(on_real_timer(Duration::from_millis(500)))).chain(),
        );
    }
}

type Paths = VoxelDiagnosticsPlugin;

fn measure_queues(
    mut diagnostics: Diagnostics,
    worlds: Query<(&Stream, &Relighting, &MeshQueue)>,
    clock: Res<FrameClock>,
) {
    diagnostics.add_measurement(&Paths::UPDATE_TIME, || clock.last_update().as_secs_f64() * 1e3);
    diagnostics.add_measurement(&Paths::LOAD_QUEUE, || worlds.iter().map(|world| world.0.backlog() as f64).sum());
    diagnostics.add_measurement(&Paths::LIGHT_QUEUE, || worlds.iter().map(|world| world.1.backlog() as f64).sum());
    diagnostics.add_measurement(&Paths::MESH_QUEUE, || worlds.iter().map(|world| world.2.backlog() as f64).sum());
}

fn measure_stages(mut store: ResMut<DiagnosticsStore>, clock: Res<FrameClock>) {
    for report in clock.last_frame() {
        let path = Paths::stage_time(report.stage);
        if store.get(&path).is_none() {
            store.add(Diagnostic::new(path.clone()).with_suffix("ms"));
        }
        let measurement = DiagnosticMeasurement { time: Instant::now(), value: report.spent.as_secs_f64() * 1e3 };
        store.get_mut(&path).expect("it was just added").add_measurement(measurement);
    }
}

fn measure_memory(mut diagnostics: Diagnostics, worlds: Query<Entity, With<Stream>>, status: WorldStatus) {
    let stats: Vec<_> = worlds.iter().map(|world| status.world(world).stats()).collect();
    diagnostics.add_measurement(&Paths::CHUNKS, || stats.iter().map(|stats| stats.chunks as f64).sum());
    diagnostics.add_measurement(&Paths::STORAGE_BYTES, || stats.iter().map(|stats| stats.storage_bytes as f64).sum());
    diagnostics.add_measurement(&Paths::QUADS, || stats.iter().map(|stats| stats.quads as f64).sum());
    diagnostics.add_measurement(&Paths::QUAD_BYTES, || stats.iter().map(|stats| stats.quad_bytes as f64).sum());
}
