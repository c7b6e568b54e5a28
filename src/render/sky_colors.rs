//! What a sky tells the renderer about itself.

use bevy::prelude::*;

/// The colours of the sky just now, for surfaces that mirror it. The default is a clear day with no sun.
///
/// The crate's own sky keeps it up to date, and a game that draws another sets it. The colours are as they are drawn:
/// exposure is not applied to them, and they may exceed 1.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelSkyColors {
    /// Straight up.
    pub zenith: LinearRgba,
    /// At the horizon.
    pub horizon: LinearRgba,
    /// The disc of the sun, or at night of the moon. It is black where there is neither.
    pub sun: LinearRgba,
    /// The way to that disc, in global space.
    pub towards_sun: Dir3,
}

impl Default for VoxelSkyColors {
    fn default() -> Self {
        Self {
            zenith: LinearRgba::rgb(0.03, 0.26, 1.2),
            horizon: LinearRgba::rgb(0.72, 1.2, 2.0),
            sun: LinearRgba::BLACK,
            towards_sun: Dir3::Y,
        }
    }
}
