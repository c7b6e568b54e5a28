//! Names the plugins that an app has left out, and that its worlds cannot do without.

use bevy::prelude::*;

/// A plugin whose absence would otherwise show only as a world that stays empty, dark or out of date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CorePlugin {
    Schedule,
    Store,
    Light,
    Streaming,
    Access,
}

#[derive(Resource, Default)]
struct Added(Vec<CorePlugin>);

impl CorePlugin {
    const ALL: [Self; 5] = [Self::Schedule, Self::Store, Self::Light, Self::Streaming, Self::Access];

    /// Notes that the app has this plugin. The first to do so has the others looked for at start-up.
    pub fn announce(self, app: &mut App) {
        if !app.world().contains_resource::<Added>() {
            app.init_resource::<Added>().add_systems(PreStartup, report_missing);
        }
        app.world_mut().resource_mut::<Added>().0.push(self);
    }

    pub fn is_in(self, ecs: &World) -> bool {
        ecs.get_resource::<Added>().is_some_and(|added| added.0.contains(&self))
    }

    fn name_and_loss(self) -> (&'static str, &'static str) {
        match self {
            Self::Schedule => ("VoxelSchedulePlugin", "no world starts"),
            Self::Store => ("VoxelStorePlugin", "no world starts"),
            Self::Streaming => ("VoxelStreamingPlugin", "no world starts"),
            Self::Light => ("VoxelLightPlugin", "edits are neither lit nor drawn"),
            Self::Access => ("VoxelAccessPlugin", "edits send no messages, and revisions of sources are ignored"),
        }
    }
}

fn report_missing(added: Res<Added>) {
    for plugin in CorePlugin::ALL.into_iter().filter(|plugin| !added.0.contains(plugin)) {
        let (name, loss) = plugin.name_and_loss();
        error!("{name} is missing, so {loss}; add it, or leave it enabled in VoxelPlugins");
    }
}
