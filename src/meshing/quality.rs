//! The settings that meshes depend on.

use crate::settings::VoxelSettings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Quality {
    pub ambient_occlusion: bool,
    pub smooth_lighting: bool,
}

impl Quality {
    pub fn of(settings: &VoxelSettings) -> Self {
        Self { ambient_occlusion: settings.ambient_occlusion, smooth_lighting: settings.smooth_lighting }
    }

    /// Whether a face's shade depends on more than the cell in front of it.
    pub(super) fn reads_neighbors(self) -> bool {
        self.ambient_occlusion || self.smooth_lighting
    }
}
