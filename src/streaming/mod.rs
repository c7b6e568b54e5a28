//! The life cycle of a chunk: its blocks load, it becomes ready once its neighbours have too, and it unloads.

mod census;
mod checks;
mod configure;
mod diagnostics;
mod discarded;
mod entities;
mod inputs;
mod join;
mod load;
mod loaded;
mod messages;
mod revisions;
mod status;
mod stream;
mod unload;

pub use checks::{Inconsistency, check_consistency};
pub use diagnostics::VoxelDiagnosticsPlugin;
pub use messages::{ChunkLoaded, ChunkUnloaded, ColumnFailed, EntitiesFailed};
pub use status::{Progress, StatusView, WorldStats, WorldStatus};

pub(crate) use inputs::WorldInputs;
pub(crate) use status::HorizonBacklog;
pub(crate) use stream::Stream;

use crate::{
    block::BlockRegistry,
    generation::WorldSource,
    journal::{Journal, JournalLimits},
    light::{RelightEdits, Relighting},
    meshing::MeshQueue,
    schedule::{BudgetStage, CorePlugin, FrameClock, Step, VoxelSystems, VoxelUpdate},
    settings::VoxelSettings,
    store::{EntityIndex, locate_moved, note_moves},
    world::{RequireLate, VoxelWorld},
};
use bevy::{platform::time::Instant, prelude::*};

const TRIMMING: BudgetStage = BudgetStage::new("trim_journal").with_weight(0.25);

/// Starts worlds, and loads and unloads their chunks as loaders move.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelStreamingPlugin;

impl Plugin for VoxelStreamingPlugin {
    fn build(&self, app: &mut App) {
        CorePlugin::Streaming.announce(app);
        // Between light and meshing, so that the meshes which come with a join are shown in the same frame.
        let finish_joins =
            (stream::follow_demand, join::finish).chain().in_set(VoxelSystems::Light).after(RelightEdits);
        // Each finished task comes before the start of what has waited for it.
        let stream = (
            load::finish,
            join::start,
            unload::unload,
            note_moves,
            locate_moved,
            entities::stream_entities,
            load::start,
            load::report_hangs.run_if(resource_exists::<Time<Real>>),
            census::measure,
            trim_journals,
            checks::check_one_chunk.run_if(|| cfg!(debug_assertions)),
        );
        let configure = (configure::configure, census::copy_settings);
        // Worlds also run without the plugins that own some of these.
        app.init_resource::<VoxelSettings>()
            .init_resource::<BlockRegistry>()
            .init_resource::<JournalLimits>()
            .init_resource::<EntityIndex>()
            .require_late::<VoxelWorld, WorldSource>()
            .require_late::<VoxelWorld, Relighting>()
            .require_late::<VoxelWorld, MeshQueue>()
            .require_late::<VoxelWorld, HorizonBacklog>()
            .require_late::<VoxelWorld, census::Census>()
            .require_late::<VoxelWorld, Stream>()
            .register_type::<WorldSource>()
            .register_type::<JournalLimits>()
            .add_message::<ChunkLoaded>()
            .add_message::<ChunkUnloaded>()
            .add_message::<ColumnFailed>()
            .add_message::<EntitiesFailed>()
            .add_systems(VoxelUpdate, configure.chain().in_set(VoxelSystems::Configure))
            .add_systems(VoxelUpdate, (finish_joins, stream.chain().in_set(VoxelSystems::Stream)))
            .add_observer(unload::unload_dismantled);
    }
}

fn trim_journals(
    journals: Query<&Journal>,
    limits: Res<JournalLimits>,
    clock: Res<FrameClock>,
    mut first_frame: Local<Option<Instant>>,
) {
    let time = first_frame.get_or_insert_with(Instant::now).elapsed();
    for journal in &journals {
        journal.end_frame(time, &limits);
        clock.run(TRIMMING, || if journal.free_some() { Step::Worked } else { Step::Idle });
    }
}
